//! Adds up the chunks of a finished count, and checks the total.

use std::time::{Duration, Instant};

use super::compute::compute_all;
use super::provenance::{Provenance, Source};
use crate::base::{Error, PlanVersion, Progress, Simd, Symmetry};
use crate::board::Puzzle;
use crate::count::{PlanId, Problem};
use crate::journal::{Contents, Records};
use crate::published::{self, Published};
use crate::run::{Executor, Options};

/// The result of a finished count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The board, with any given queens and blocked squares.
    pub puzzle: Puzzle,
    /// The rotation that leaves every counted solution unchanged, if this is a [symmetric
    /// count](Problem::symmetry).
    pub symmetry: Option<Symmetry>,
    /// The number of solutions that was computed. [`Count::check`] says whether it can be believed.
    pub solutions: u128,
    /// The number of solutions up to rotation and reflection, if [`Problem::unique`] asked for it.
    pub unique: Option<u128>,
    /// The result of checking `solutions` and `unique` against what is known about them.
    pub check: Check,
    /// The plan, which defines how the count was cut into chunks.
    pub plan: PlanVersion,
    /// The instruction set that this library call selected, which is never [`Simd::Auto`].
    /// [`Provenance::simd`] gives that of the runs that did the work.
    pub simd: Simd,
    /// The number of threads that this library call computed on, or 1 if it had nothing to compute.
    pub threads: usize,
    /// The wall time, added up over the processes that did the work.
    pub elapsed: Duration,
    /// The CPU time of the runs that did the work.
    pub cpu_time: Duration,
    /// The time that GPUs spent on the work, which is not included in `cpu_time`.
    pub gpu_time: Duration,
    /// The runs that did the work, and whether they belong to this library call.
    pub provenance: Provenance,
}

/// The result of checking a count against what is known about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// The count equals the published count.
    Match,
    /// The count is wrong: it differs from the published count, or it fails the check modulo 8.
    Mismatch,
    /// No count has been published to compare with.
    ///
    /// A count of all the solutions of a board has then passed the check modulo 8: together with
    /// the symmetric solutions, it makes a whole number of symmetry classes. That check misses any
    /// error that is a multiple of 8, as nearly every error in a chunk of a large board is. To
    /// guard against such errors, [count again](crate::Checkpoint::again) and
    /// [audit](crate::Journals::audit_shard) the count.
    Unpublished,
}

impl Check {
    /// Compares a `computed` figure with the `published` one, if there is any.
    pub(super) fn against(computed: u128, published: Option<u128>) -> Self {
        match published {
            Some(published) if published == computed => Check::Match,
            Some(_) => Check::Mismatch,
            None => Check::Unpublished,
        }
    }
}

/// Adds up all the chunks of a count, and checks the total. With `unique` it also finds the number
/// of solutions up to symmetry, for which it may have to compute the symmetric counts.
pub(super) fn checked_total(
    contents: &Contents,
    progress: &Progress,
    unique: bool,
    executor: &Executor,
    options: &Options,
) -> Result<Count, Error> {
    let id = contents.id();
    let records = &contents.records;
    // The chunks are counted again, so that a stale `progress` cannot let a partial sum pass for
    // the total.
    let chunks_done = records.chunks(id.symmetry).count() as u64;
    if chunks_done != progress.chunks_total {
        return Err(Error::Unfinished(Progress { chunks_done, ..*progress }));
    }
    let provenance = Provenance::of(records, id.symmetry);
    // If other runs did any of the work, the time that this call spends on reading and checking
    // must not be added to theirs.
    let is_own_work = provenance.source == Source::Computed;
    let mut count = Count {
        puzzle: id.puzzle(),
        symmetry: id.symmetry,
        solutions: total(records, id.symmetry),
        unique: None,
        check: Check::Unpublished,
        plan: id.version,
        simd: executor.instruction_set.simd(),
        threads: progress.threads.max(1),
        elapsed: if is_own_work { progress.elapsed } else { provenance.elapsed },
        cpu_time: progress.cpu_time,
        gpu_time: progress.gpu_time,
        provenance,
    };
    if let Some(symmetry) = id.symmetry {
        count.check = Check::against(count.solutions, published::symmetric(id.n, symmetry));
    }
    if id.is_constrained() {
        return Ok(count);
    }
    // By Burnside's lemma, the numbers of solutions that each of the eight symmetries leaves
    // unchanged add up to eight times the unique count. The four reflections leave the one solution
    // unchanged below n = 2, and no solution of any larger board.
    let mut eightfold = count.solutions + if id.n < 2 { 4 } else { 0 };
    let mut symmetric_counts_agree = true;
    for (symmetry, rotations) in [(Symmetry::HalfTurn, 1), (Symmetry::QuarterTurn, 2)] {
        let expected = published::symmetric(id.n, symmetry);
        let fixed = match (symmetric_total(records, id.n, symmetry), expected) {
            (Some(journalled), _) => journalled,
            // A published figure is used to check a total, but never to produce a result.
            (None, Some(expected)) if !unique => expected,
            (None, _) => {
                let started = Instant::now();
                let (fixed, cpu_time) =
                    compute_symmetric(id.n, symmetry, progress, executor, options)?;
                if is_own_work {
                    count.cpu_time = count.cpu_time.saturating_add(cpu_time);
                    count.elapsed = count.elapsed.saturating_add(started.elapsed());
                }
                fixed
            }
        };
        symmetric_counts_agree &= Check::against(fixed, expected) != Check::Mismatch;
        eightfold = eightfold.saturating_add(fixed.saturating_mul(rotations));
    }
    count.unique = unique.then_some(eightfold / 8);
    count.check = if symmetric_counts_agree {
        check(count.solutions, eightfold, published::get(id.n))
    } else {
        Check::Mismatch
    };
    Ok(count)
}

/// Adds up the finished chunks of the count with this `symmetry`.
pub(super) fn total(records: &Records, symmetry: Option<Symmetry>) -> u128 {
    records.chunks(symmetry).fold(0, |total, records| total.saturating_add(records.first().value))
}

/// Returns the total of a symmetric count of size `n`, if all of its chunks are done in `records`.
pub(super) fn symmetric_total(records: &Records, n: u32, symmetry: Symmetry) -> Option<u128> {
    let chunks = PlanId::symmetric(n, symmetry).plan().chunks();
    (records.chunks(Some(symmetry)).count() as u64 == chunks)
        .then(|| total(records, Some(symmetry)))
}

/// Computes a symmetric count, and returns its total and its CPU time. Meanwhile the caller is told
/// the progress of the `finished` full count, with the symmetric count's time left.
fn compute_symmetric(
    n: u32,
    symmetry: Symmetry,
    finished: &Progress,
    executor: &Executor,
    options: &Options,
) -> Result<(u128, Duration), Error> {
    let finished = *finished;
    let caller = options.clone();
    let options = Options::new().on_progress(move |symmetric| {
        let elapsed = finished.elapsed.saturating_add(symmetric.elapsed);
        caller.on_progress.call(&Progress { elapsed, remaining: symmetric.remaining, ..finished });
    });
    match compute_all(&Problem::new(n).symmetry(symmetry), executor, &options) {
        Ok(done) => {
            Ok((total(&done.ledger.contents.records, Some(symmetry)), done.progress.cpu_time))
        }
        Err(Error::Unfinished(_)) => Err(Error::Unfinished(finished)),
        Err(error) => Err(error),
    }
}

/// Checks a full count modulo 8 and against the `published` figures. `eightfold` should be eight
/// times the unique count.
fn check(solutions: u128, eightfold: u128, published: Option<Published>) -> Check {
    let unique = published.and_then(|row| row.unique);
    if !eightfold.is_multiple_of(8) || Check::against(eightfold / 8, unique) == Check::Mismatch {
        return Check::Mismatch;
    }
    Check::against(solutions, published.map(|row| row.solutions))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_checked_against_everything_that_is_known() {
        let both = published::get(8);
        let only_all = both.map(|row| Published { unique: None, ..row });
        assert_eq!(check(92, 96, both), Check::Match);
        assert_eq!(check(92, 96, only_all), Check::Match);
        assert_eq!(check(92, 104, both), Check::Mismatch);
        assert_eq!(check(92 + (1 << 32), 96, both), Check::Mismatch);
        assert_eq!(check(92, 96, None), Check::Unpublished);
        assert_eq!(check(94, 98, None), Check::Mismatch);
    }
}
