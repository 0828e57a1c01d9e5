//! A board that is to be completed.

use super::Square;
use crate::base::{Error, MAX_COMPLETION_N};

/// A board with some queens given, and some squares blocked.
///
/// The given queens may attack each other or stand on blocked squares. Such a puzzle has no solution.
///
/// ```
/// use queens::board::{Puzzle, Square};
///
/// let puzzle = Puzzle::new(6, &[], &[Square::new(0, 1), Square::new(0, 2)])?;
/// assert_eq!(puzzle.solutions()?.count(), 2);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Puzzle {
    n: u32,
    given: Vec<Square>,
    blocked: Vec<Square>,
}

impl Puzzle {
    /// Makes a puzzle on a board of size `n`.
    ///
    /// # Errors
    /// Returns [`Error::TooLarge`] if `n` is above [`MAX_COMPLETION_N`], and [`Error::OffBoard`] if
    /// a square is off the board.
    pub fn new(n: u32, given: &[Square], blocked: &[Square]) -> Result<Self, Error> {
        Error::check_size(n, MAX_COMPLETION_N)?;
        let sorted = |squares: &[Square]| {
            let mut squares = squares.to_vec();
            squares.sort_unstable();
            squares.dedup();
            Square::all_within(&squares, n).map(|()| squares)
        };
        Ok(Self { n, given: sorted(given)?, blocked: sorted(blocked)? })
    }

    /// Returns the board's size.
    pub fn n(&self) -> u32 {
        self.n
    }

    /// Returns the given queens, in order and without repeats.
    pub fn given(&self) -> &[Square] {
        &self.given
    }

    /// Returns the blocked squares, in order and without repeats.
    pub fn blocked(&self) -> &[Square] {
        &self.blocked
    }

    /// Returns two given queens that attack each other, if any do.
    pub fn conflict(&self) -> Option<[Square; 2]> {
        super::board::first_attack(self.n, self.given.iter().copied())
    }

    /// Returns the number of rows that have no given queen.
    pub(crate) fn free_rows(&self) -> u32 {
        self.n - self.given.chunk_by(|a, b| a.row == b.row).count() as u32
    }

    /// Fails if the board is larger than `max`, unless at most `max_free` of its rows are free.
    pub(crate) fn check_size(&self, max: u32, max_free: u32) -> Result<(), Error> {
        match self.free_rows() {
            free if self.n <= max || free <= max_free => Ok(()),
            _ if self.given.is_empty() => Error::check_size(self.n, max),
            free => Err(Error::TooManyFreeRows { n: self.n, free, max: max_free }),
        }
    }
}
