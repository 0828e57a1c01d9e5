//! Counts all the solutions of a problem.

use super::compute::{Computation, compute_all};
use super::total::{Count, checked_total};
use crate::base::Error;
use crate::count::Problem;
use crate::run::{Executor, Options};

/// Counts the solutions of a [`Problem`], which may be just a board's size, and checks the result.
///
/// A count that fails its check is still returned, so that it can be examined. Always look at
/// [`Count::check`]. With [`Options::checkpoint`], finished chunks are saved, and a later call
/// resumes from them.
///
/// ```
/// use queens::{Check, Options};
///
/// let count = queens::count(10, &Options::new())?;
/// assert_eq!((count.solutions, count.check), (724, Check::Match));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
///
/// These errors are found before any chunk is computed:
///
/// - [`Error::TooLarge`], [`Error::TooManyFreeRows`] or [`Error::Unsupported`] if the problem
///   cannot be counted.
/// - [`Error::Threads`], [`Error::SimdUnavailable`], [`Error::Memory`] or [`Error::ThreadStart`] if
///   this machine cannot count with these options.
/// - [`Error::Journal`] if the checkpoint cannot be used.
///
/// These errors can also come later, and leave the finished chunks in the checkpoint:
///
/// - [`Error::Unfinished`] if the count is cancelled or reaches its time limit.
/// - [`Error::Write`] if the checkpoint cannot be written, as on a full disk.
/// - [`Error::TooManyRecords`] if the records do not fit in memory.
/// - [`Error::Gpu`] if a GPU is missing or fails.
/// - [`Error::Fault`] if a check inside a chunk fails.
/// - [`Error::Disagreement`] if there is a dispute that this host cannot settle.
/// - [`Error::Distrusted`] if this host has been outvoted or dropped.
/// - [`Error::Journal`] if a damaged line or an unreadable file still blocks the total.
pub fn count(problem: impl Into<Problem>, options: &Options) -> Result<Count, Error> {
    let problem = problem.into();
    let executor = Executor::new(options)?;
    let Computation { ledger, progress, .. } = compute_all(&problem, &executor, options)?;
    checked_total(&ledger.contents, &progress, problem.unique, &executor, options)
}
