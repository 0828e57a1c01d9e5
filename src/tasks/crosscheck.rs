//! Computing what other programs have published parts of.

use std::time::Duration;

use super::Check;
use crate::base::{Error, Progress, Shard, Simd, Unit, Work};
use crate::count::Plan;
use crate::count::colour::peers::UnitPlan;
use crate::published;
use crate::run::{Executor, Options, Queue, Runner, ShardMap};

/// The sum of one [`Unit`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crosscheck {
    /// The sum, as computed.
    pub sum: u128,
    /// What its program published, if that is [kept here](published::colorsplit_chunk).
    pub published: Option<u128>,
    /// How the two compare.
    pub check: Check,
    /// The vector path, never [`Simd::Auto`].
    pub simd: Simd,
    /// Time by the clock.
    pub elapsed: Duration,
    /// CPU time.
    pub cpu_time: Duration,
}

/// Computes another program's unit by the join that counts at that size. That checks the code
/// against outside data at sizes where a whole count takes core-years.
///
/// Of `options` it uses the vector path, the threads, the time limit, the token and the progress callback.
///
/// ```
/// use queens::{Check, Options, Unit};
///
/// let found = queens::crosscheck(25, Unit::ColorSplitChunk(4088), &Options::new())?;
/// assert_eq!((found.sum, found.check), (208, Check::Match));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::Unsupported`] if the board has no such unit.
pub fn crosscheck(n: u32, unit: Unit, options: &Options) -> Result<Crosscheck, Error> {
    let (executor, plan) = (&Executor::new(options)?, &UnitPlan::new(n, unit)?);
    let sequence = ShardMap::new(plan, Shard::WHOLE).sequence(Shard::WHOLE);
    let queue = Queue::new(plan, sequence, executor.threads_for(plan.chunks()), Vec::new());
    let (start, mut sum) = (Progress { chunks_total: plan.chunks(), ..Progress::default() }, 0);
    let progress =
        Runner { plan, work: Work::Count, executor, options }.run(&queue, start, |computed| {
            sum += computed.map_or(0, |computed| computed.value);
            Ok(())
        })?;
    if !progress.is_complete() {
        return Err(Error::Unfinished(progress));
    }
    let published = match unit {
        Unit::RowSet(_) => None,
        Unit::ColorSplitChunk(chunk) => published::colorsplit_chunk(n, chunk),
    };
    let Progress { elapsed, cpu_time, .. } = progress;
    Ok(Crosscheck {
        sum,
        published,
        check: Check::against(sum, published),
        simd: executor.path.simd(),
        elapsed,
        cpu_time,
    })
}
