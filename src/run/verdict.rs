//! A finished count, and the checks on it.

use std::fmt;
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::journal::Records;
use super::progress::Tracker;
use super::{Options, Progress};
use crate::board::Square;
use crate::count::symmetric::{Symmetric, Turn};
use crate::count::{PlanId, cpu_timed};
use crate::published::{self, Published};
use crate::{Error, Method, PlanVersion, Simd};

/// A finished count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The board's size.
    pub n: u32,
    /// The queens that every counted solution has, in order. There are usually none.
    pub given: Vec<Square>,
    /// The solutions, as computed.
    pub solutions: u128,
    /// The solutions up to rotation and reflection, if [`Options::unique`] asked for them.
    pub unique: Option<u128>,
    /// Whether the counts are right, as far as can be told.
    pub check: Check,
    /// The method, never [`Method::Auto`].
    pub method: Method,
    /// The plan.
    pub plan: PlanVersion,
    /// The vector path of this call, never [`Simd::Auto`].
    pub simd: Simd,
    /// The threads that this call could use.
    pub threads: usize,
    /// Time by the clock, with that of every run in its journal.
    pub elapsed: Duration,
    /// CPU time, likewise.
    pub cpu_time: Duration,
}

/// What checking a count showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// It equals the published count.
    Match,
    /// It is wrong: it differs from the published count, or fails the check modulo 8.
    Mismatch,
    /// No count is published. Unless queens were given, it passed the check modulo 8: with the
    /// symmetric solutions, it makes a whole number of symmetry classes.
    Unpublished,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Check::Match => "match",
            Check::Mismatch => "mismatch",
            Check::Unpublished => "unpublished",
        })
    }
}

/// Adds up a whole plan and checks the total.
pub(super) fn judge(
    id: &PlanId,
    records: &Records,
    progress: &Progress,
    crew: &Crew,
    options: &Options,
) -> Result<Count, Error> {
    let started = Instant::now();
    let mut count = Count {
        n: id.n,
        given: id.given.clone(),
        solutions: records.total(),
        unique: None,
        check: Check::Unpublished,
        method: id.version.method(),
        plan: id.version,
        simd: crew.path.simd(),
        threads: crew.threads,
        elapsed: progress.elapsed,
        cpu_time: progress.cpu_time,
    };
    if !id.given.is_empty() {
        return Ok(count);
    }
    let published = published::get(id.n);
    let mut eightfold = None;
    if options.unique || published.is_none() {
        let unfinished = || Error::Unfinished(*progress);
        let mut tracker = Tracker::start(options, crew.threads, *progress);
        let (fixed, cpu_time) =
            fixed_by_symmetries(id.n, crew, &mut tracker)?.ok_or_else(unfinished)?;
        eightfold = Some(count.solutions + fixed);
        count.cpu_time = count.cpu_time.saturating_add(cpu_time);
        count.elapsed = count.elapsed.saturating_add(started.elapsed());
    }
    count.unique = eightfold.filter(|_| options.unique).map(|eightfold| eightfold / 8);
    count.check = check(count.solutions, eightfold, published);
    Ok(count)
}

/// `eightfold` is eight times the unique count, if that was found.
fn check(solutions: u128, eightfold: Option<u128>, published: Option<Published>) -> Check {
    let unique = published.and_then(|row| row.unique);
    if eightfold.is_some_and(|sum| sum % 8 != 0 || unique.is_some_and(|unique| sum / 8 != unique)) {
        return Check::Mismatch;
    }
    match published {
        Some(row) if row.solutions == solutions => Check::Match,
        Some(_) => Check::Mismatch,
        None => Check::Unpublished,
    }
}

/// The sum, over the seven symmetries that move something, of the solutions that each fixes, and
/// the CPU time to find it. `None` if the crew was stopped.
fn fixed_by_symmetries(
    n: u32,
    crew: &Crew,
    tracker: &mut Tracker<'_>,
) -> Result<Option<(u128, Duration)>, Error> {
    if n < 2 {
        // All seven fix the one solution.
        return Ok(Some((7, Duration::ZERO)));
    }
    let (mut fixed, mut cpu_time) = (0, Duration::ZERO);
    for (turn, symmetries) in [(Turn::Half, 1), (Turn::Quarter, 2)] {
        let search = Symmetric { n, turn };
        let mut left = search.parts();
        crew.run(
            left,
            || (),
            |(), part, stop| {
                let (value, time) = cpu_timed(|| search.value(part, stop));
                Ok((value?, time))
            },
            |result| {
                if let Some((value, time)) = result {
                    fixed += symmetries * value;
                    cpu_time += time;
                    left -= 1;
                }
                tracker.tick();
                Ok(())
            },
        )?;
        if left > 0 {
            return Ok(None);
        }
    }
    Ok(Some((fixed, cpu_time)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_held_to_everything_that_is_known() {
        let both = published::get(8);
        let only_all = both.map(|row| Published { unique: None, ..row });
        assert_eq!(check(92, None, both), Check::Match);
        assert_eq!(check(92, Some(96), both), Check::Match);
        assert_eq!(check(92, Some(96), only_all), Check::Match);
        assert_eq!(check(92, Some(104), both), Check::Mismatch);
        assert_eq!(check(92 + (1 << 32), None, both), Check::Mismatch);
        assert_eq!(check(92, Some(96), None), Check::Unpublished);
        assert_eq!(check(94, Some(98), None), Check::Mismatch);
    }
}
