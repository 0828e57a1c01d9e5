//! Counting a whole board.

use super::Count;
use super::compute::{Computation, compute_all};
use super::verdict::judge;
use crate::base::Error;
use crate::count::Problem;
use crate::run::{Executor, Options};

/// Counts the solutions of a [`Problem`], which may be just a size, and checks the count. One that fails
/// its check is still returned, as evidence: look at [`Count::check`].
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
/// [`Error::Unfinished`] if it is cancelled or runs out of time. Bad options, too little memory
/// and an unusable journal are all found before any work starts.
pub fn count(problem: impl Into<Problem>, options: &Options) -> Result<Count, Error> {
    let (problem, executor) = (problem.into(), Executor::new(options)?);
    let Computation { ledger, progress, .. } = compute_all(&problem, &executor, options)?;
    judge(&ledger.contents, &progress, problem.unique, &executor, options)
}
