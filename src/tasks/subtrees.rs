//! Counts by backtracking, and reports the solutions under each two-row prefix.

use super::compute::{Computation, compute_all};
use super::total::{Count, checked_total};
use crate::base::{Error, PlanVersion};
use crate::count::Problem;
use crate::count::backtrack::BacktrackPlan;
use crate::journal::ChunkRecords;
use crate::run::{Executor, Options};

/// The solutions that begin with one two-row prefix, that is, with two particular queens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtree {
    /// The columns of the queens in the first two rows that have no given queen, counting from 0.
    pub columns: [u32; 2],
    /// The number of subtrees that this one stands for: 2 if it also stands for its mirror image,
    /// and otherwise 1.
    pub weight: u32,
    /// The number of solutions in this subtree, not multiplied by the weight.
    pub solutions: u128,
}

/// Counts the solutions of `problem` by backtracking, and also returns the count of each two-row
/// subtree that was searched.
///
/// ```
/// let (count, subtrees) = queens::count_by_prefix(6, &queens::Options::new())?;
/// let sum: u128 = subtrees.iter().map(|tree| u128::from(tree.weight) * tree.solutions).sum();
/// assert_eq!((count.solutions, sum, subtrees.len()), (4, 4, 10));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Unsupported`] if `problem` asks for another method, has a symmetry or blocked squares,
/// is larger than n = 32, or has fewer than two rows without a given queen. The other errors are
/// those of [`count()`](crate::count()).
pub fn count_by_prefix(
    problem: impl Into<Problem>,
    options: &Options,
) -> Result<(Count, Vec<Subtree>), Error> {
    let problem = problem.into();
    if !problem.allows(PlanVersion::Backtrack1) {
        return Err(Error::Unsupported("only the backtrack method has two-row subtrees"));
    }
    let problem = problem.plan(PlanVersion::Backtrack1);
    let id = problem.id()?;
    let executor = Executor::new(options)?;
    if !id.has_two_row_prefixes() {
        return Err(Error::Unsupported(
            "there are no two-row subtrees with a symmetry, with blocked squares or past n = 32",
        ));
    }
    if id.given.len() + 2 > id.n as usize {
        return Err(Error::Unsupported("there are no two-row subtrees without two free rows"));
    }
    let plan = BacktrackPlan::new(id.n, &id.given);
    let Computation { ledger, progress, .. } = compute_all(&problem, &executor, options)?;
    let count = checked_total(&ledger.contents, &progress, problem.unique, &executor, options)?;

    let prefixes = plan.prefixes().iter();
    let mut subtrees: Vec<Subtree> = prefixes
        .map(|prefix| Subtree { columns: prefix.columns, weight: prefix.weight, solutions: 0 })
        .collect();
    for record in ledger.contents.records.chunks(None).map(ChunkRecords::first) {
        if let Some(subtree) = subtrees.get_mut(plan.prefix_of(record.chunk)) {
            subtree.solutions += record.value / u128::from(subtree.weight);
        }
    }
    Ok((count, subtrees))
}
