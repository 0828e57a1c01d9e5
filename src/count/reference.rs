//! Plain, safe counters: the oracle for the tuned code, and the baselines that it is timed against.
//!
//! They run on one thread and cannot be cancelled, so keep `n` below about 18.
//!
//! ```
//! assert_eq!(queens::reference::bitmask(8)?, 92);
//! assert_eq!(queens::reference::textbook(8)?, 92);
//! # Ok::<(), queens::Error>(())
//! ```

use super::{Method, PlanId};
use crate::Error;

/// Counts by the textbook method: an array of columns, and a test against each earlier queen.
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_COUNT_N`](crate::MAX_COUNT_N).
pub fn textbook(n: u32) -> Result<u128, Error> {
    fn completions(n: u32, columns: &mut Vec<u32>) -> u128 {
        let row = columns.len() as u32;
        if row == n {
            return 1;
        }
        let mut total = 0;
        for column in 0..n {
            let attacks = |(above, &other): (u32, &u32)| {
                other == column || other.abs_diff(column) == row - above
            };
            if !(0..).zip(columns.iter()).any(attacks) {
                columns.push(column);
                total += completions(n, columns);
                columns.pop();
            }
        }
        total
    }
    PlanId::new(n, Method::Backtrack, &[])?;
    Ok(completions(n, &mut Vec::new()))
}

/// Counts by scalar bitmask backtracking, with mirror symmetry on the first row.
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_COUNT_N`](crate::MAX_COUNT_N).
pub fn bitmask(n: u32) -> Result<u128, Error> {
    fn completions(free: u32, left: u32, right: u32) -> u128 {
        if free == 0 {
            return 1;
        }
        let (mut open, mut total) = (free & !(left | right), 0);
        while open != 0 {
            let queen = open & open.wrapping_neg();
            total += completions(free ^ queen, (left | queen) << 1, (right | queen) >> 1);
            open ^= queen;
        }
        total
    }
    PlanId::new(n, Method::Backtrack, &[])?;
    let columns = ((1u64 << n) - 1) as u32;
    let from_column = |column: u32| {
        let (queen, images) = (1 << column, if 2 * column + 1 == n { 1 } else { 2 });
        images * completions(columns ^ queen, queen << 1, queen >> 1)
    };
    Ok(if n == 0 { completions(0, 0, 0) } else { (0..n.div_ceil(2)).map(from_column).sum() })
}
