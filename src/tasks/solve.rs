//! One solution of a puzzle, within a time limit.

use std::time::Instant;

use crate::base::{Error, Progress};
use crate::board::{self, Board, Puzzle};
use crate::run::{Executor, Options};

/// Finds one solution of `puzzle` by search, or proves that it has none. The same `seed` gives the
/// same board on every machine.
///
/// It runs on the calling thread. Of `options` it uses the time limit and the token.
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
/// [`Error::Unfinished`] if it is cancelled or runs out of time. Then nothing is known.
pub fn solve(puzzle: &Puzzle, seed: u64, options: &Options) -> Result<Option<Board>, Error> {
    let (started, executor) = (Instant::now(), Executor::without_checkpoint(options)?);
    let unfinished = |_| {
        Error::Unfinished(Progress {
            chunks_total: 1,
            elapsed: started.elapsed(),
            ..Progress::default()
        })
    };
    board::solve(puzzle, seed, &|| executor.must_stop()).map_err(unfinished)
}
