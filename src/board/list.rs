//! Every solution in turn, by row-by-row backtracking.

use std::iter::FusedIterator;

use super::{Board, Square, allowed_squares};
use crate::Error;

/// The largest board that can be listed or traced: a row is a 64-bit mask.
pub const MAX_LIST_N: u32 = 64;

/// Solutions in lexicographic order. Each is searched for only when it is asked for.
#[derive(Clone, Debug)]
pub struct Solutions {
    allowed: Vec<u64>,
    /// The rows from the top down to the one being tried. Empty once the search is over.
    rows: Vec<Row>,
    unique: bool,
}

/// A row of the search: the squares that the queens above attack, and those left to try.
#[derive(Clone, Copy, Debug, Default)]
struct Row {
    down: u64,
    left: u64,
    right: u64,
    untried: u64,
}

/// The solutions on a board of size `n` that have queens on all of `given`.
///
/// ```
/// use queens::board::{Square, solutions};
///
/// assert_eq!(solutions(6, &[])?.count(), 4);
/// let completions: Vec<String> = solutions(6, &[Square::new(5, 1)])?.map(|board| board.to_string()).collect();
/// assert_eq!(completions, ["5 3 1 6 4 2"]);
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_LIST_N`], and [`Error::OffBoard`].
pub fn solutions(n: u32, given: &[Square]) -> Result<Solutions, Error> {
    Error::check_size(n, MAX_LIST_N)?;
    Square::all_within(given, n)?;
    let allowed = allowed_squares(n, given);
    let top = Row { untried: allowed.first().copied().unwrap_or(0), ..Row::default() };
    // A row with no square would otherwise be found only after trying everything above it.
    let rows = if allowed.contains(&0) { Vec::new() } else { vec![top] };
    Ok(Solutions { allowed, rows, unique: false })
}

/// The least solution of each class under rotation and reflection.
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_LIST_N`].
pub fn unique_solutions(n: u32) -> Result<Solutions, Error> {
    let mut all = solutions(n, &[])?;
    // The mirror image of a solution that starts in the right half comes before it.
    all.rows[0].untried &= (1 << n.div_ceil(2)) - 1;
    Ok(Solutions { unique: true, ..all })
}

impl Solutions {
    fn search(&mut self) -> Option<Board> {
        let mut row = self.rows.pop()?;
        let Some(last) = self.allowed.len().checked_sub(1) else {
            return Some(Board { columns: Vec::new() });
        };
        loop {
            while row.untried == 0 {
                row = self.rows.pop()?;
            }
            let queen = row.untried & row.untried.wrapping_neg();
            row.untried ^= queen;
            let depth = self.rows.len();
            let (down, left, right) =
                (row.down | queen, (row.left | queen) >> 1, (row.right | queen) << 1);
            if depth == last {
                self.rows.push(row);
                // Each queen is the column that the next row finds newly taken.
                let below = self.rows[1..].iter().map(|row| row.down).chain([down]);
                let columns = self
                    .rows
                    .iter()
                    .zip(below)
                    .map(|(row, below)| (row.down ^ below).trailing_zeros());
                return Some(Board { columns: columns.collect() });
            }
            let untried = self.allowed[depth + 1] & !(down | left | right);
            if untried != 0 {
                self.rows.push(row);
                row = Row { down, left, right, untried };
            }
        }
    }
}

impl Iterator for Solutions {
    type Item = Board;

    fn next(&mut self) -> Option<Board> {
        let unique = self.unique;
        std::iter::from_fn(|| self.search()).find(|board| !unique || board.is_least_image())
    }
}

impl FusedIterator for Solutions {}
