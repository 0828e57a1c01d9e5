//! The interface between a method and the runner: numbered chunks whose values add up to the count.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Build, Device};
use crate::base::{Error, Gpu, GpuProblem, thread_cpu_time};
use crate::simd::InstructionSet;

/// A chunk's number within its plan, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Chunk(pub(crate) u64);

impl fmt::Display for Chunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A count that is divided into chunks.
///
/// A chunk's value depends only on the [`PlanId`](super::PlanId) and the chunk's number, and never
/// on the threads, the instruction set or the machine. Every `chunk` argument must be below
/// [`Plan::chunks`].
pub(crate) trait Plan: Send + Sync {
    /// Returns the number of chunks.
    fn chunks(&self) -> u64;

    /// Returns ranges of similar chunks, which cover the plan in order.
    fn classes(&self) -> Vec<ChunkClass> {
        vec![ChunkClass { name: "all".to_owned(), chunks: 0..self.chunks() }]
    }

    /// Returns roughly the CPU time of the slowest chunks on a server of 2021, for advice to users.
    fn longest_chunk(&self) -> Duration;

    /// Returns roughly the cost of a chunk, in an arbitrary unit. Chunks are assigned to shards by
    /// their effort, so it must be the same on every machine and in every release.
    fn effort(&self, _chunk: Chunk) -> u64 {
        1
    }

    /// Returns the most bytes of memory that one worker needs.
    fn memory_per_thread(&self) -> u64 {
        1 << 20
    }

    /// Returns a worker that runs the optimised kernels on one thread.
    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_>;

    /// Computes a chunk's value with the reference implementation, which shares no search code with
    /// the workers.
    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt>;

    /// Returns the interface through which GPUs compute the plan, or `None` if it is only for CPUs.
    fn on_gpu(&self) -> Option<&dyn GpuPlan> {
        None
    }
}

/// The operations with which a GPU computes the chunks of a plan.
pub(crate) trait GpuPlan: Sync {
    /// Returns whether `chunk` is suitable for a GPU.
    fn takes(&self, chunk: Chunk) -> bool;

    /// Opens `device`, and fails unless the device passes the known-answer tests for this board
    /// size.
    fn qualify(&self, device: &Device, stop: &Stop) -> Result<Build, Halt>;

    /// Computes the value of a chunk that [`GpuPlan::takes`] accepts. Also returns the time that
    /// `device` spent on the chunk.
    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt>;
}

/// The hardware that one thread computes with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    pub(crate) instruction_set: InstructionSet,
    /// The bytes of cache that the thread has to itself.
    pub(crate) cache: usize,
}

#[cfg(test)]
impl Hardware {
    /// Returns the hardware of one core of a fully loaded server, with the given instruction set.
    pub(crate) fn on(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, cache: 3 << 20 }
    }
}

/// A range of similar chunks.
pub(crate) struct ChunkClass {
    /// The class's name. For the method `colour` it is the number of queens on each colour, such as
    /// `13+12`.
    pub(crate) name: String,
    pub(crate) chunks: Range<u64>,
}

/// Computes chunks on one thread, and keeps its buffers from one chunk to the next.
pub(crate) trait Worker {
    /// Computes the exact value of a chunk.
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt>;

    /// Predicts a chunk's time and value by computing the chunk, or, if that would be slow, a part
    /// of it that the seed chooses.
    fn sample(&mut self, chunk: Chunk, _seed: u64, stop: &Stop) -> Result<Prediction, Halt> {
        self.sample_whole(chunk, stop)
    }

    /// Computes a whole chunk, and returns its measured time and value as a prediction.
    fn sample_whole(&mut self, chunk: Chunk, stop: &Stop) -> Result<Prediction, Halt> {
        let (value, time) = cpu_timed(|| self.value(chunk, stop));
        Ok(Prediction { seconds: time.as_secs_f64(), value: value? as f64, whole: true })
    }
}

/// The expected time and value of a whole chunk.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Prediction {
    /// The time on the thread or the GPU that made the prediction.
    pub(crate) seconds: f64,
    pub(crate) value: f64,
    /// Whether the whole chunk was computed, so that the time and the value are measurements.
    pub(crate) whole: bool,
}

/// A flag that tells workers to abandon their chunks. Workers poll it several times a second.
#[derive(Default)]
pub(crate) struct Stop {
    is_raised: AtomicBool,
    /// The number of polls so far.
    #[cfg(test)]
    polls: std::sync::atomic::AtomicU64,
    /// The number of the poll that raises the flag. A test sets it to stop a chunk midway without
    /// depending on a clock.
    #[cfg(test)]
    raised_at_poll: Option<u64>,
}

impl Stop {
    /// Tells every worker that polls this flag to stop.
    pub(crate) fn raise(&self) {
        self.is_raised.store(true, Ordering::Relaxed);
    }

    /// Polls the flag, and returns [`Halt::Stopped`] if it has been raised.
    #[inline(always)]
    pub(crate) fn check(&self) -> Result<(), Halt> {
        #[cfg(test)]
        if self.raised_at_poll == Some(self.polls.fetch_add(1, Ordering::Relaxed)) {
            self.raise();
        }
        if self.is_raised.load(Ordering::Relaxed) { Err(Halt::Stopped) } else { Ok(()) }
    }
}

#[cfg(test)]
impl Stop {
    /// Returns a flag that raises itself at poll number `poll`, counting from 0.
    pub(super) fn at_poll(poll: u64) -> Self {
        Self { raised_at_poll: Some(poll), ..Self::default() }
    }

    /// Returns the number of times that the flag was polled.
    pub(super) fn polls(self) -> u64 {
        self.polls.into_inner()
    }
}

/// The reason why a chunk was not finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The worker was told to stop.
    Stopped,
    /// An internal check failed, which means faulty hardware or a bug.
    Fault(&'static str),
    /// The worker's GPU failed.
    Gpu(Box<GpuProblem>),
}

impl Halt {
    /// Converts the halt into the result of the work on `gpu`, or on the CPU if `gpu` is `None`.
    /// Being stopped is not an error.
    pub(crate) fn ending(self, gpu: Option<&Gpu>) -> Result<(), Error> {
        match (self, gpu) {
            (Halt::Stopped, _) => Ok(()),
            (Halt::Fault(fault), None) => Err(Error::Fault(fault)),
            (Halt::Fault(fault), Some(gpu)) => Err(GpuProblem::Wrong(fault.to_owned()).on(gpu)),
            (Halt::Gpu(problem), None) => Err((*problem).into()),
            (Halt::Gpu(problem), Some(gpu)) => Err(problem.on(gpu)),
        }
    }
}

impl From<GpuProblem> for Halt {
    fn from(problem: GpuProblem) -> Self {
        Halt::Gpu(Box::new(problem))
    }
}

/// Runs `work`, and returns its output and the CPU time that this thread spent on it.
pub(crate) fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = thread_cpu_time();
    let output = work();
    (output, thread_cpu_time().saturating_sub(start))
}
