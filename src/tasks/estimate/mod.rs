//! Predicting a count from a sample of its own work.

mod stratified;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use self::stratified::Interval;
use self::stratified::{Draw, StratifiedSample};
use crate::base::{Error, Gpu, PlanVersion, Progress, Shard, Simd};
use crate::count::{Chunk, Halt, Prediction, Problem, Stop};
use crate::run::machine::{self, Memory};
use crate::run::{Executor, Options, ReadyGpu, ready_gpus};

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
    /// The threads that `wall_seconds` and `memory_bytes` are for, each with a core of its own. One of them
    /// feeds each GPU.
    pub threads: usize,
    /// CPU time, if the CPU computes all of it.
    pub cpu_seconds: Interval,
    /// Each GPU that would count, with its time if it computes all of it.
    pub gpu_seconds: Vec<(Gpu, Interval)>,
    /// Time by the clock, with the GPUs and the threads together.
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
    /// Whether the interval of the CPU's time or of a GPU's is too wide to plan by: its ends are over three times apart.
    pub fn is_too_wide(&self) -> bool {
        let gpus = self.gpu_seconds.iter().map(|(_, seconds)| seconds);
        gpus.chain([&self.cpu_seconds]).any(|seconds| seconds.high > 3.0 * seconds.low)
    }

    /// The seconds by the clock that its GPUs would take together, without the CPU. `None` if it has none.
    pub fn gpus_alone(&self) -> Option<Interval> {
        (!self.gpu_seconds.is_empty()).then(|| together(0, self.cpu_seconds, &self.gpu_seconds))
    }

    /// How many shards let each finish in one job of this `length` on [`Estimate::threads`] and the GPUs, even at
    /// the upper end of the interval. `None` if that would take more than there can be, or if such a
    /// job could not fit two of the slowest chunks.
    pub fn shards_for(&self, length: Duration) -> Option<u32> {
        // A job ends with threads that wait for a last chunk, and shards differ by about a tenth.
        let usable = (length.as_secs_f64() - self.longest_chunk_seconds) / 1.1;
        let spare = self.threads.saturating_sub(self.gpu_seconds.len());
        let seconds = together(spare, self.cpu_seconds, &self.gpu_seconds).high;
        let shards = (seconds / usable).ceil().clamp(1.0, self.chunks as f64);
        (length.as_secs_f64() >= 2.0 * self.longest_chunk_seconds && shards <= Shard::MOST.into())
            .then_some(shards as u32)
    }
}

/// Predicts a count by doing a sample of its work for about `budget`. `seed` chooses the sample.
///
/// It goes over the budget by one sample for each thread, or until every class of chunks has had
/// one, and ends early if it has sampled everything. A GPU samples whole chunks. It uses no journal, and reports no progress.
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
    let (id, executor) = (problem.into().id()?, Executor::without_checkpoint(options)?);
    let called = Instant::now();
    let plan = id.plan();
    let memory = Memory::available();
    memory.check(1, plan.memory_per_thread())?;
    let gpus = ready_gpus(plan.on_gpu(), &executor, options, |_| false)?;
    // Building the kernels is no part of the budget.
    let started = if gpus.is_empty() { called } else { Instant::now() };
    // The prediction may be for more threads than this machine can run.
    let spare = executor.spare_threads(gpus.len());
    let samplers = memory
        .threads_that_fit(plan.memory_per_thread())
        .min(machine::cpus().min(spare) as u64)
        .max(1) as usize;

    let classes = || plan.classes().into_iter().map(|class| class.chunks);
    let cpu_sample = Mutex::new(StratifiedSample::new(classes().collect(), seed));
    let gpu_sample = |gpu: &ReadyGpu<'_>| {
        let taken = classes().filter(|chunks| gpu.plan.takes(Chunk(chunks.start)));
        Mutex::new(StratifiedSample::new(taken.collect(), seed))
    };
    let gpu_samples: Vec<_> = gpus.iter().map(gpu_sample).collect();
    let is_late = || started.elapsed() >= budget;
    let hardware = executor.hardware(samplers);
    let work = |number: usize, stop: &Stop, _: &dyn Fn(())| {
        let Some(ReadyGpu { device, plan, .. }) = gpus.get(number) else {
            let mut worker = plan.worker(hardware);
            return take_samples(&cpu_sample, &is_late, stop, |draw| {
                worker.sample(draw.chunk, draw.seed, stop)
            })
            .or_else(|halt| halt.ending(None));
        };
        let predict = |draw: Draw| {
            let (value, time) = plan.value(device, draw.chunk, stop)?;
            Ok(Prediction { seconds: time.as_secs_f64(), value: value as f64, whole: true })
        };
        take_samples(&gpu_samples[number], &is_late, stop, predict)
            .or_else(|halt| halt.ending(Some(device.gpu())))
    };
    executor.run(gpus.len() + samplers, work, |_, _| Ok(()))?;
    if executor.must_stop() {
        let (chunks_total, elapsed) = (plan.chunks(), started.elapsed());
        return Err(Error::Unfinished(Progress { chunks_total, elapsed, ..Progress::default() }));
    }

    let seconds =
        |sample: &Mutex<StratifiedSample>| lock(sample).total(|prediction| prediction.seconds);
    let cpu_seconds = seconds(&cpu_sample);
    let gpu_seconds: Vec<(Gpu, Interval)> = gpus
        .iter()
        .zip(&gpu_samples)
        .map(|(gpu, sample)| (gpu.device.gpu().clone(), seconds(sample)))
        .collect();
    let sample = lock(&cpu_sample);
    let threads = spare.min(plan.chunks().try_into().unwrap_or(usize::MAX));
    let longest_chunk_seconds = sample.longest_chunk(|chunk| plan.effort(chunk));
    let mut wall_seconds = together(threads, cpu_seconds, &gpu_seconds);
    if gpus.is_empty() {
        // No count ends before its slowest chunk.
        wall_seconds = wall_seconds
            .map(|seconds| seconds.max(longest_chunk_seconds.min(seconds * threads as f64)));
    }
    Ok(Estimate {
        n: id.n,
        plan: id.version,
        simd: executor.path.simd(),
        threads: executor.threads,
        cpu_seconds,
        gpu_seconds,
        wall_seconds,
        longest_chunk_seconds,
        solutions: sample.total(|prediction| prediction.value),
        memory_bytes: plan.memory_per_thread() * threads.max(1) as u64,
        chunks: plan.chunks(),
        samples: sample.samples(),
    })
}

/// Adds what `predict` makes of each draw to `sample`, until that wants no more.
fn take_samples(
    sample: &Mutex<StratifiedSample>,
    is_late: &dyn Fn() -> bool,
    stop: &Stop,
    mut predict: impl FnMut(Draw) -> Result<Prediction, Halt>,
) -> Result<(), Halt> {
    loop {
        stop.check()?;
        let Some(draw) = lock(sample).draw(is_late()) else { return Ok(()) };
        let prediction = predict(draw)?;
        lock(sample).add(draw, prediction);
    }
}

fn lock(sample: &Mutex<StratifiedSample>) -> MutexGuard<'_, StratifiedSample> {
    sample.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The time by the clock in which so many `threads` and the `gpus` share work that takes each its own time alone.
fn together(threads: usize, cpu: Interval, gpus: &[(Gpu, Interval)]) -> Interval {
    let shared = |end: fn(&Interval) -> f64| {
        let gpu_pace: f64 = gpus.iter().map(|(_, seconds)| end(seconds).recip()).sum();
        (threads as f64 / end(&cpu) + gpu_pace).recip()
    };
    Interval {
        estimate: shared(|time| time.estimate),
        low: shared(|time| time.low),
        high: shared(|time| time.high),
    }
}
