//! One solution for any size, by formula.

use std::iter::FusedIterator;

/// An iterator over the columns of one solution, top row first. It takes constant memory.
#[derive(Clone, Debug)]
pub struct Construction {
    /// Ranges of columns in steps of 2, counting from 1 and with both ends included.
    ranges: [(u64, u64); 5],
    current_range: usize,
    rows_left: u32,
}

/// Builds a solution of size `n` in O(n) time. Returns `None` for 2 and 3, which have no solution.
///
/// ```
/// let columns: Vec<u32> = queens::board::construct(8).unwrap().map(|column| column + 1).collect();
/// assert_eq!(columns, [4, 6, 8, 2, 7, 1, 3, 5]);
/// ```
pub fn construct(n: u32) -> Option<Construction> {
    const EMPTY: (u64, u64) = (1, 0);
    let n = u64::from(n);
    let k = n / 2;
    let m = 2 * k;
    let corner = if n % 2 == 1 { (n, n) } else { EMPTY };
    let ranges = match n % 6 {
        2 | 3 if n < 4 => return None,
        2 | 3 if k % 2 == 0 => [(k, m), (2, k - 2), (k + 3, m - 1), (1, k + 1), corner],
        2 | 3 => [(k, m - 1), (1, k - 2), (k + 3, m), (2, k + 1), corner],
        _ => [(2, n), (1, n), EMPTY, EMPTY, EMPTY],
    };
    Some(Construction { ranges, current_range: 0, rows_left: n as u32 })
}

impl Iterator for Construction {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        loop {
            let (next, last) = self.ranges.get_mut(self.current_range)?;
            if next <= last {
                let column = *next - 1;
                *next += 2;
                self.rows_left -= 1;
                return Some(column as u32);
            }
            self.current_range += 1;
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rows_left as usize, Some(self.rows_left as usize))
    }
}

impl ExactSizeIterator for Construction {}
impl FusedIterator for Construction {}
