//! The library's ways to count.

use super::crew::Crew;
use super::runner::Finished;
use super::verdict::judge;
use super::{Count, Options, Progress, Shard, runner};
use crate::count::backtrack::BacktrackPlan;
use crate::{Error, PlanVersion};

/// Counts the solutions on a board of size `n`, and checks the count. One that fails its check is
/// still returned, as evidence: look at [`Count::check`].
///
/// ```
/// use queens::{Check, Options};
///
/// let count = queens::count(10, &Options::new().unique(true))?;
/// assert_eq!((count.solutions, count.unique, count.check), (724, Some(92), Check::Match));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// [`Error::Unfinished`] if it is cancelled or runs out of time. Bad options, too little memory
/// and an unusable journal are all found before any work starts.
pub fn count(n: u32, options: &Options) -> Result<Count, Error> {
    let (id, crew) = (options.plan_id(n)?, Crew::new(options)?);
    let Finished { id, records, progress } = runner::run(id, Shard::WHOLE, &crew, options)?;
    judge(&id, &records, &progress, &crew, options)
}

/// Computes one shard of a count into the journal that [`Options::checkpoint`] names.
/// [`Journals`](crate::Journals) adds the shards up, and has an example.
///
/// # Errors
/// As for [`count()`], and [`Error::Unsupported`] without a checkpoint.
pub fn count_shard(n: u32, shard: Shard, options: &Options) -> Result<Progress, Error> {
    let (id, crew) = (options.plan_id(n)?, Crew::new(options)?);
    if options.checkpoint.is_none() {
        return Err(Error::Unsupported("a shard needs a checkpoint to keep its results in"));
    }
    Ok(runner::run(id, shard, &crew, options)?.progress)
}

/// The solutions that begin with two particular queens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtree {
    /// The columns, from 0, of the queens in the first two rows that have no given queen.
    pub columns: [u32; 2],
    /// 2 if it also stands for its mirror image, and otherwise 1.
    pub weight: u32,
    /// Its own solutions.
    pub solutions: u128,
}

/// Counts by [`PlanVersion::Backtrack1`], and also gives each two-row subtree that it searches.
///
/// ```
/// let (count, subtrees) = queens::count_by_prefix(6, &queens::Options::new())?;
/// let sum: u128 = subtrees.iter().map(|tree| u128::from(tree.weight) * tree.solutions).sum();
/// assert_eq!((count.solutions, sum, subtrees.len()), (4, 4, 10));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// As for [`count()`], and [`Error::Unsupported`] with another method or under two free rows.
pub fn count_by_prefix(n: u32, options: &Options) -> Result<(Count, Vec<Subtree>), Error> {
    if !options.allows(PlanVersion::Backtrack1) {
        return Err(Error::Unsupported("only the backtrack method has two-row subtrees"));
    }
    let options = &options.clone().plan(PlanVersion::Backtrack1);
    let (id, crew) = (options.plan_id(n)?, Crew::new(options)?);
    if id.given.len() + 2 > n as usize {
        return Err(Error::Unsupported("there are no two-row subtrees without two free rows"));
    }
    let plan = BacktrackPlan::new(n, &id.given);
    let Finished { id, records, progress } = runner::run(id, Shard::WHOLE, &crew, options)?;
    let count = judge(&id, &records, &progress, &crew, options)?;

    let openings = plan.openings().iter();
    let mut subtrees: Vec<Subtree> = openings
        .map(|opening| Subtree { columns: opening.columns, weight: opening.weight, solutions: 0 })
        .collect();
    for record in records.iter() {
        if let Some(subtree) = subtrees.get_mut(plan.opening_of(record.chunk)) {
            subtree.solutions += record.value / u128::from(subtree.weight);
        }
    }
    Ok((count, subtrees))
}
