//! Computing what other programs have published parts of.

use std::time::Duration;

use super::Check;
use crate::base::{Error, PeerSum, Progress, Simd};
use crate::count::colour::peers::PeerPlan;
use crate::published;
use crate::run::{Executor, Options, Runner, Sequence};

/// The sum of one [`PeerSum`].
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

/// Computes another program's part by the join that counts at that size. That checks the code
/// against outside data at sizes where a whole count takes core-years.
///
/// ```
/// use queens::{Check, Options, PeerSum};
///
/// let found = queens::crosscheck(25, PeerSum::ColorSplitChunk(4088), &Options::new())?;
/// assert_eq!((found.sum, found.check), (208, Check::Match));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::Unsupported`] if the board has no such part.
pub fn crosscheck(n: u32, part: PeerSum, options: &Options) -> Result<Crosscheck, Error> {
    let (executor, plan) = (&Executor::without_checkpoint(options)?, &PeerPlan::new(n, part)?);
    let (values, progress) = Runner { plan, executor, options }.values(&Sequence::whole(plan))?;
    let sum = values.iter().map(|(_, value)| value).sum();
    let published = match part {
        PeerSum::RowSet(_) => None,
        PeerSum::ColorSplitChunk(chunk) => published::colorsplit_chunk(n, chunk),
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
