//! Finds one solution of a puzzle, within a time limit.

use std::time::Instant;

use crate::base::{Error, Progress};
use crate::board::{self, Board, Puzzle};
use crate::run::{Executor, Options};

/// Searches for one solution of `puzzle`. Returns `None` if the search proves that there is none.
/// The same `seed` gives the same board on every machine.
///
/// The search runs on the calling thread, and uses only the time limit and the cancel token of
/// `options`.
///
/// ```
/// use queens::Options;
/// use queens::board::{Puzzle, Square};
///
/// let puzzle = Puzzle::new(200, &[Square::new(1, 2)], &[])?;
/// let board = queens::solve(&puzzle, 0, &Options::new())?.unwrap();
/// assert_eq!((board.conflict(), board.columns()[1]), (None, 2));
/// assert_eq!(queens::solve(&Puzzle::new(3, &[], &[])?, 0, &Options::new())?, None);
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Unfinished`] if the search is cancelled or reaches its time limit, in which case the
/// puzzle may or may not have a solution. [`Error::Unsupported`] if `options` have a checkpoint.
/// Options that [`count()`](crate::count()) would refuse are refused here too.
pub fn solve(puzzle: &Puzzle, seed: u64, options: &Options) -> Result<Option<Board>, Error> {
    let started = Instant::now();
    let executor = Executor::without_checkpoint(options)?;
    let unfinished = |_| {
        Error::Unfinished(Progress {
            chunks_total: 1,
            elapsed: started.elapsed(),
            ..Progress::default()
        })
    };
    board::solve(puzzle, seed, &|| executor.must_stop()).map_err(unfinished)
}
