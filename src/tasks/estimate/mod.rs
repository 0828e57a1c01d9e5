//! Predicts the cost and the result of a count from a sample of its own work.

mod stratified;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use self::stratified::Interval;
use self::stratified::{Draw, StratifiedSample};
use crate::base::{Error, Gpu, PlanVersion, Progress, Shard, Simd};
use crate::count::{Chunk, Halt, Prediction, Problem, Stop};
use crate::run::machine::{self, Memory};
use crate::run::{Executor, Options, ReadyGpu, ready_gpus};

/// The predicted cost and result of a count on this machine, under the load that the machine had
/// while the sample was taken.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The board's size.
    pub n: u32,
    /// The plan, which defines how the count would be cut into chunks.
    pub plan: PlanVersion,
    /// The instruction set that was used, which is never [`Simd::Auto`].
    pub simd: Simd,
    /// The number of threads that `wall_seconds` and `memory_bytes` assume, each with a core of its
    /// own. Each GPU takes one of these threads to feed it.
    pub threads: usize,
    /// The CPU time of all threads together, if the CPU computes the whole count.
    pub cpu_seconds: Interval,
    /// Each GPU that would take part, with the time that it would need to compute the whole count
    /// alone.
    pub gpu_seconds: Vec<(Gpu, Interval)>,
    /// The wall time, with the threads and the GPUs working together.
    pub wall_seconds: Interval,
    /// The CPU time of the slowest chunks. A job must last this long to be sure of finishing a
    /// chunk, and a crash can lose this much work for each thread.
    pub longest_chunk_seconds: f64,
    /// The number of solutions.
    pub solutions: Interval,
    /// The most memory that all the threads need together, in bytes.
    pub memory_bytes: u64,
    /// The number of chunks in the count.
    pub chunks: u64,
    /// The number of samples that the CPU took.
    pub samples: u64,
}

impl Estimate {
    /// Returns whether the estimate is too uncertain to rely on. That is so if the interval of the
    /// CPU time, or of a GPU's time, has an upper end more than three times its lower end.
    pub fn is_too_wide(&self) -> bool {
        let gpus = self.gpu_seconds.iter().map(|(_, seconds)| seconds);
        gpus.chain([&self.cpu_seconds]).any(|seconds| seconds.high > 3.0 * seconds.low)
    }

    /// Returns the wall time in seconds that the GPUs would need together, without the CPU's help.
    /// Returns `None` if there are no GPUs.
    pub fn gpus_alone(&self) -> Option<Interval> {
        (!self.gpu_seconds.is_empty())
            .then(|| combined_time(0, self.cpu_seconds, &self.gpu_seconds))
    }

    /// Returns the number of shards with which each shard finishes in one job of this `length`, on
    /// [`Estimate::threads`] threads and the GPUs, even at the upper end of the interval.
    ///
    /// Returns `None` if that is more shards than a count can have, or if the job is shorter than
    /// two of the slowest chunks.
    pub fn shards_for(&self, length: Duration) -> Option<u32> {
        // At the end of a job, threads wait for the last chunk. Shards also differ in their work by
        // about a tenth.
        let usable = (length.as_secs_f64() - self.longest_chunk_seconds) / 1.1;
        let spare = self.threads.saturating_sub(self.gpu_seconds.len());
        let seconds = combined_time(spare, self.cpu_seconds, &self.gpu_seconds).high;
        let shards = (seconds / usable).ceil().clamp(1.0, self.chunks as f64);
        (length.as_secs_f64() >= 2.0 * self.longest_chunk_seconds && shards <= Shard::MOST.into())
            .then_some(shards as u32)
    }
}

/// Predicts the time, the memory and the result of a count, by doing a sample of its work for about
/// `budget`. `seed` chooses the sample.
///
/// It can exceed the budget, since each thread finishes its current sample and every class of
/// chunks gets at least one sample. It ends early if it has computed every chunk. A GPU's samples
/// are whole chunks. It uses no journal, and reports no progress.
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
///
/// [`Error::Unsupported`] if `options` have a checkpoint, and [`Error::Memory`] if not even one
/// thread fits in memory. The other errors are those of a [`count()`](crate::count()) without a
/// checkpoint.
pub fn estimate(
    problem: impl Into<Problem>,
    budget: Duration,
    seed: u64,
    options: &Options,
) -> Result<Estimate, Error> {
    let id = problem.into().id()?;
    let executor = Executor::without_checkpoint(options)?;
    let called = Instant::now();
    let plan = id.plan();
    let memory = Memory::available();
    memory.check(1, plan.memory_per_thread())?;
    let gpus = ready_gpus(plan.on_gpu(), &executor, options, |_| false)?;
    // The time for compiling the GPUs' kernels does not count against the budget.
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
    // The first threads feed one GPU each, and the others sample on the CPU.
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
    let mut wall_seconds = combined_time(threads, cpu_seconds, &gpu_seconds);
    if gpus.is_empty() {
        // No count ends before its slowest chunk.
        wall_seconds = wall_seconds
            .map(|seconds| seconds.max(longest_chunk_seconds.min(seconds * threads as f64)));
    }
    Ok(Estimate {
        n: id.n,
        plan: id.version,
        simd: executor.instruction_set.simd(),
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

/// Draws chunks from `sample` and adds the result of `predict` for each, until the sample is
/// complete or the budget is spent.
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

/// Returns the wall time in which this many `threads` and the `gpus` finish the work together,
/// given the time that one thread (`cpu`) and each GPU would need alone.
fn combined_time(threads: usize, cpu: Interval, gpus: &[(Gpu, Interval)]) -> Interval {
    let shared = |end: fn(&Interval) -> f64| {
        let gpu_speed: f64 = gpus.iter().map(|(_, seconds)| end(seconds).recip()).sum();
        (threads as f64 / end(&cpu) + gpu_speed).recip()
    };
    Interval {
        estimate: shared(|time| time.estimate),
        low: shared(|time| time.low),
        high: shared(|time| time.high),
    }
}
