//! Predicting a count from a sample of its own work.

mod stratified;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use self::stratified::Interval;
use self::stratified::StratifiedSample;
use crate::base::{Error, PlanVersion, Progress, Shard, Simd};
use crate::count::{Halt, Problem};
use crate::run::machine::{self, Memory};
use crate::run::{Executor, Options};

/// What a count is expected to take and give on this machine, as loaded while it was sampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The board's size.
    pub n: u32,
    /// The plan.
    pub plan: PlanVersion,
    /// The vector path, never [`Simd::Auto`].
    pub simd: Simd,
    /// The threads that `wall_seconds` and `memory_bytes` are for, each with a core of its own.
    pub threads: usize,
    /// CPU time.
    pub cpu_seconds: Interval,
    /// Time by the clock.
    pub wall_seconds: Interval,
    /// CPU time of the slowest chunks: the most that a job needs to finish any, and that a crash loses
    /// for each thread.
    pub longest_chunk_seconds: f64,
    /// The count.
    pub solutions: Interval,
    /// The most memory that the threads need together.
    pub memory_bytes: u64,
    /// Chunks in the plan.
    pub chunks: u64,
    /// Samples taken.
    pub samples: u64,
}

impl Estimate {
    /// Whether the interval of the CPU time is too wide to plan by: its ends are over three times apart.
    pub fn is_too_wide(&self) -> bool {
        self.cpu_seconds.high > 3.0 * self.cpu_seconds.low
    }

    /// How many shards let each finish in one job of this `length` on [`Estimate::threads`], even at
    /// the upper end of the interval. `None` if that would take more than there can be, or if such a
    /// job could not fit two of the slowest chunks.
    pub fn shards_for(&self, length: Duration) -> Option<u32> {
        // A job ends with threads that wait for a last chunk, and shards differ by about a tenth.
        let usable = (length.as_secs_f64() - self.longest_chunk_seconds) / 1.1;
        let shards = (self.cpu_seconds.high / (usable * self.threads as f64))
            .ceil()
            .clamp(1.0, self.chunks as f64);
        (length.as_secs_f64() >= 2.0 * self.longest_chunk_seconds && shards <= Shard::MOST.into())
            .then_some(shards as u32)
    }
}

/// Predicts a count by doing a sample of its work for about `budget`. `seed` chooses the sample.
///
/// It goes over the budget by one sample for each thread, or until every class of chunks has had
/// one, and ends early if it has sampled everything. It uses no journal, and reports no progress.
///
/// ```
/// use std::time::Duration;
///
/// let estimate = queens::estimate(15, Duration::from_secs(60), 1, &queens::Options::new())?;
/// assert_eq!(estimate.solutions.estimate, 2_279_184.0); // There was time for every chunk.
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// As for [`count()`](crate::count()).
pub fn estimate(
    problem: impl Into<Problem>,
    budget: Duration,
    seed: u64,
    options: &Options,
) -> Result<Estimate, Error> {
    let started = Instant::now();
    let (id, executor) = (problem.into().id()?, Executor::without_checkpoint(options)?);
    let plan = id.plan();
    let memory = Memory::available();
    memory.check(1, plan.memory_per_thread())?;
    // The prediction may be for more threads than this machine can run.
    let samplers = executor
        .at_most(memory.threads_that_fit(plan.memory_per_thread()).min(machine::cpus() as u64));

    let strata = plan.classes().into_iter().map(|class| class.chunks).collect();
    let sample = Mutex::new(StratifiedSample::new(strata, seed));
    let lock = || sample.lock().unwrap_or_else(PoisonError::into_inner);
    let hardware = executor.hardware(samplers.threads);
    samplers.run(
        u64::MAX,
        || plan.worker(hardware),
        |worker, _, stop| {
            let draw = lock().draw(started.elapsed() >= budget).ok_or(Halt::Stopped)?;
            let prediction = worker.sample(draw.chunk, draw.seed, stop)?;
            lock().add(draw, prediction);
            Ok(())
        },
        |_| Ok(()),
    )?;
    if executor.must_stop() {
        let (chunks_total, elapsed) = (plan.chunks(), started.elapsed());
        return Err(Error::Unfinished(Progress { chunks_total, elapsed, ..Progress::default() }));
    }

    let sample = lock();
    let threads = executor.at_most(plan.chunks()).threads;
    let cpu_seconds = sample.total(|prediction| prediction.cpu_seconds);
    let longest_chunk_seconds = sample.longest_chunk(|chunk| plan.effort(chunk));
    Ok(Estimate {
        n: id.n,
        plan: id.version,
        simd: executor.path.simd(),
        threads: executor.threads,
        cpu_seconds,
        wall_seconds: cpu_seconds
            .map(|seconds| (seconds / threads as f64).max(longest_chunk_seconds.min(seconds))),
        longest_chunk_seconds,
        solutions: sample.total(|prediction| prediction.value),
        memory_bytes: plan.memory_per_thread() * threads as u64,
        chunks: plan.chunks(),
        samples: sample.samples(),
    })
}
