//! Recomputes the partial sums that other programs have published.

use std::time::Duration;

use super::total::Check;
use crate::base::{Error, PeerSum, Progress, Simd};
use crate::count::colour::peers::PeerPlan;
use crate::published;
use crate::run::{Executor, Options, Runner, Sequence};

/// The result of [`crosscheck()`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crosscheck {
    /// The sum that was computed.
    pub sum: u128,
    /// The sum that the other program published, if this library [has
    /// it](published::colorsplit_chunk).
    pub published: Option<u128>,
    /// Whether the computed sum equals the published sum.
    pub check: Check,
    /// The instruction set that was used, which is never [`Simd::Auto`].
    pub simd: Simd,
    /// The wall time that the computation took.
    pub elapsed: Duration,
    /// The CPU time of all threads together.
    pub cpu_time: Duration,
}

/// Computes a partial sum of the count of size `n`, as another program defines it, and compares it
/// with the published value if this library has that.
///
/// It uses the optimised kernel at the core of a count of that size. So it tests that kernel
/// against outside data, at sizes where a whole count is too slow to repeat.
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
///
/// [`Error::Unsupported`] if a board of size `n` has no such `part`, or if `options` have a
/// checkpoint. The other errors are those of a [`count()`](crate::count()) without a checkpoint.
pub fn crosscheck(n: u32, part: PeerSum, options: &Options) -> Result<Crosscheck, Error> {
    let executor = &Executor::without_checkpoint(options)?;
    let plan = &PeerPlan::new(n, part)?;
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
        simd: executor.instruction_set.simd(),
        elapsed,
        cpu_time,
    })
}
