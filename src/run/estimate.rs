//! Predicting a count from a sample of its own work.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::survey::{Interval, Survey};
use super::{Options, Progress, memory};
use crate::count::Stopped;
use crate::{Error, Method, PlanVersion, Simd};

/// What a count is expected to take and give on this machine, as loaded while it was sampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The board's size.
    pub n: u32,
    /// The method, never [`Method::Auto`].
    pub method: Method,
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
    /// CPU time of the dearest chunks: the most that a job needs to finish any, and that a crash loses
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
pub fn estimate(n: u32, budget: Duration, seed: u64, options: &Options) -> Result<Estimate, Error> {
    let started = Instant::now();
    let (id, crew) = (options.plan_id(n)?, Crew::new(options)?);
    let plan = id.plan();
    memory::check(&*plan, 1)?;
    // The prediction may be for more threads than this machine can run.
    let fitting = memory::available().map_or(u64::MAX, |bytes| bytes / plan.memory_per_thread());
    let samplers = crew.at_most(fitting.min(num_cpus::get() as u64));

    let survey = Mutex::new(Survey::new(plan.strata(), seed));
    let lock = || survey.lock().unwrap_or_else(PoisonError::into_inner);
    samplers.run(
        u64::MAX,
        || plan.worker(crew.path),
        |worker, _, stop| {
            let draw = lock().draw(started.elapsed() >= budget).ok_or(Stopped)?;
            let prediction = worker.sample(draw.chunk, draw.seed, stop)?;
            lock().add(draw, prediction);
            Ok(())
        },
        |_| Ok(()),
    )?;
    if crew.must_stop() {
        let (chunks_total, elapsed) = (plan.chunks(), started.elapsed());
        return Err(Error::Unfinished(Progress { chunks_total, elapsed, ..Progress::default() }));
    }

    let survey = lock();
    let threads = crew.at_most(plan.chunks()).threads;
    let cpu_seconds = survey.total(|sample| sample.cpu_seconds);
    let longest_chunk_seconds = survey.longest_chunk(|chunk| plan.effort(chunk));
    Ok(Estimate {
        n,
        method: id.version.method(),
        plan: id.version,
        simd: crew.path.simd(),
        threads: crew.threads,
        cpu_seconds,
        wall_seconds: cpu_seconds
            .map(|seconds| (seconds / threads as f64).max(longest_chunk_seconds.min(seconds))),
        longest_chunk_seconds,
        solutions: survey.total(|sample| sample.value),
        memory_bytes: plan.memory_per_thread() * threads as u64,
        chunks: plan.chunks(),
        samples: survey.samples(),
    })
}
