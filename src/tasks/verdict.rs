//! A finished count, and the checks on it.

use std::time::{Duration, Instant};

use super::compute::compute_all;
use super::{Provenance, Source};
use crate::base::{Error, PlanVersion, Progress, Simd, Symmetry};
use crate::board::Puzzle;
use crate::count::{PlanId, Problem};
use crate::journal::{Contents, Records};
use crate::published::{self, Published};
use crate::run::{Executor, Options};

/// A finished count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The board, with any given queens and blocked squares.
    pub puzzle: Puzzle,
    /// A rotation that leaves every counted solution unchanged. There is usually none.
    pub symmetry: Option<Symmetry>,
    /// The solutions, as computed.
    pub solutions: u128,
    /// The solutions up to rotation and reflection, if [`Problem::unique`] asked for them.
    pub unique: Option<u128>,
    /// Whether the counts are right, as far as can be told.
    pub check: Check,
    /// The plan.
    pub plan: PlanVersion,
    /// The vector path of this call, never [`Simd::Auto`]. [`Count::provenance`] has that of the work.
    pub simd: Simd,
    /// The threads that this call computed on, or 1 if it had nothing to compute.
    pub threads: usize,
    /// The time by the clock, added up over the runs that did the work.
    pub elapsed: Duration,
    /// The CPU time of those runs.
    pub cpu_time: Duration,
    /// Their time on GPUs. It is no part of the CPU time.
    pub gpu_time: Duration,
    /// Those runs, and whether this call was one of them.
    pub provenance: Provenance,
}

/// What checking a count showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// It equals the published count.
    Match,
    /// It is wrong: it differs from the published count, or fails the check modulo 8.
    Mismatch,
    /// No count is published. Unless squares were given or blocked, it passed the check modulo 8: with the
    /// symmetric solutions, it makes a whole number of symmetry classes. That misses an error
    /// that is a multiple of 8, as nearly any in a chunk of a large board is. What guards against
    /// those is [counting again](crate::Checkpoint::again) and an [audit](crate::Journals::audit_shard).
    Unpublished,
}

impl Check {
    pub(super) fn against(computed: u128, published: Option<u128>) -> Self {
        match published {
            Some(published) if published == computed => Check::Match,
            Some(_) => Check::Mismatch,
            None => Check::Unpublished,
        }
    }
}

/// Adds up a whole plan and checks the total.
pub(super) fn judge(
    contents: &Contents,
    progress: &Progress,
    unique: bool,
    executor: &Executor,
    options: &Options,
) -> Result<Count, Error> {
    let (id, records) = (contents.id(), &contents.records);
    // The sum is of the chunks that are done now, whatever the caller has counted.
    let chunks_done = records.chunks(id.symmetry).count() as u64;
    if chunks_done != progress.chunks_total {
        return Err(Error::Unfinished(Progress { chunks_done, ..*progress }));
    }
    let provenance = Provenance::of(records, id.symmetry);
    // Time that this call spent reading or checking must not pass for that of another machine's work.
    let is_own_work = provenance.source == Source::Computed;
    let mut count = Count {
        puzzle: id.puzzle(),
        symmetry: id.symmetry,
        solutions: total(records, id.symmetry),
        unique: None,
        check: Check::Unpublished,
        plan: id.version,
        simd: executor.path.simd(),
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
    // Burnside's lemma adds up the solutions that each of the eight symmetries fixes. The
    // reflections fix the one solution below n = 2, and none from there on.
    let (mut eightfold, mut is_sound) = (count.solutions + if id.n < 2 { 4 } else { 0 }, true);
    for (symmetry, rotations) in [(Symmetry::HalfTurn, 1), (Symmetry::QuarterTurn, 2)] {
        let expected = published::symmetric(id.n, symmetry);
        let fixed = match (symmetric_total(records, id.n, symmetry), expected) {
            (Some(journalled), _) => journalled,
            // The published figure serves to check a total, but no result is made from it.
            (None, Some(expected)) if !unique => expected,
            (None, _) => {
                let started = Instant::now();
                let (fixed, cpu_time) = search(id.n, symmetry, progress, executor, options)?;
                if is_own_work {
                    count.cpu_time = count.cpu_time.saturating_add(cpu_time);
                    count.elapsed = count.elapsed.saturating_add(started.elapsed());
                }
                fixed
            }
        };
        is_sound &= Check::against(fixed, expected) != Check::Mismatch;
        eightfold = eightfold.saturating_add(fixed.saturating_mul(rotations));
    }
    count.unique = unique.then_some(eightfold / 8);
    count.check = if is_sound {
        check(count.solutions, eightfold, published::get(id.n))
    } else {
        Check::Mismatch
    };
    Ok(count)
}

/// The sum of the recorded chunks of the count with `symmetry`.
pub(super) fn total(records: &Records, symmetry: Option<Symmetry>) -> u128 {
    records.chunks(symmetry).fold(0, |total, records| total.saturating_add(records.first().value))
}

/// A symmetric count of size `n`, if `records` have all of it.
pub(super) fn symmetric_total(records: &Records, n: u32, symmetry: Symmetry) -> Option<u128> {
    let chunks = PlanId::symmetric(n, symmetry).plan().chunks();
    (records.chunks(Some(symmetry)).count() as u64 == chunks)
        .then(|| total(records, Some(symmetry)))
}

/// Computes a symmetric count, and gives its CPU time. Progress is reported as that of the
/// `finished` count, with the search's time left.
fn search(
    n: u32,
    symmetry: Symmetry,
    finished: &Progress,
    executor: &Executor,
    options: &Options,
) -> Result<(u128, Duration), Error> {
    let (finished, caller) = (*finished, options.clone());
    let options = Options::new().on_progress(move |search| {
        let elapsed = finished.elapsed.saturating_add(search.elapsed);
        caller.on_progress.call(&Progress { elapsed, remaining: search.remaining, ..finished });
    });
    match compute_all(&Problem::new(n).symmetry(symmetry), executor, &options) {
        Ok(done) => {
            Ok((total(&done.ledger.contents.records, Some(symmetry)), done.progress.cpu_time))
        }
        Err(Error::Unfinished(_)) => Err(Error::Unfinished(finished)),
        Err(error) => Err(error),
    }
}

/// `eightfold` is eight times the unique count.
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
    fn a_count_is_held_to_everything_that_is_known() {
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
