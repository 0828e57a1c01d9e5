//! What a method gives the runner: numbered chunks whose values add up to the count.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Build, Device};
use crate::base::{Error, Gpu, GpuProblem, thread_cpu_time};
use crate::simd::InstructionSet;

/// A chunk's number within its plan, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Chunk(pub(crate) u64);

impl fmt::Display for Chunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One count, cut into chunks.
///
/// A chunk's value depends only on the [`PlanId`](super::PlanId) and the chunk's number: never on
/// threads, vector path or machine. Each function here takes only chunks below [`Plan::chunks`].
pub(crate) trait Plan: Send + Sync {
    /// How many chunks there are.
    fn chunks(&self) -> u64;

    /// Ranges of alike chunks that together cover the plan, in order.
    fn classes(&self) -> Vec<ChunkClass> {
        vec![ChunkClass { name: "all".to_owned(), chunks: 0..self.chunks() }]
    }

    /// Roughly the CPU time of the slowest chunks on a server of 2021, for advice to users.
    fn longest_chunk(&self) -> Duration;

    /// Roughly what a chunk costs, in any unit. Shards are dealt by it, so it must be the same on
    /// every machine and in every release.
    fn effort(&self, _chunk: Chunk) -> u64 {
        1
    }

    /// The most bytes that one worker needs.
    fn memory_per_thread(&self) -> u64 {
        1 << 20
    }

    /// The tuned code, for one thread.
    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_>;

    /// A chunk's value by plain scalar code that shares no search with the workers.
    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt>;

    /// How GPUs compute it, unless the CPU is the faster.
    fn on_gpu(&self) -> Option<&dyn GpuPlan> {
        None
    }
}

/// The side of a plan that GPUs take.
pub(crate) trait GpuPlan: Sync {
    /// Whether a chunk is one for them.
    fn takes(&self, chunk: Chunk) -> bool;

    /// Opens `device`, and fails unless it gets some work of this size right whose values are known.
    fn qualify(&self, device: &Device, stop: &Stop) -> Result<Build, Halt>;

    /// The exact value of a chunk that it takes, and the time that `device` spent on it.
    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt>;
}

/// What one thread has to compute with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    pub(crate) path: InstructionSet,
    /// The bytes of cache that it has to itself.
    pub(crate) cache: usize,
}

#[cfg(test)]
impl Hardware {
    /// A core of a full server, on `path`.
    pub(crate) fn on(path: InstructionSet) -> Self {
        Self { path, cache: 3 << 20 }
    }
}

/// Chunks that are alike.
pub(crate) struct ChunkClass {
    /// For `colour`, the queens on each colour, as `13+12`.
    pub(crate) name: String,
    pub(crate) chunks: Range<u64>,
}

/// Computes chunks, keeping its buffers from one to the next.
pub(crate) trait Worker {
    /// The exact value of a chunk.
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt>;

    /// Predicts a chunk from real work: all of it, or a share chosen by `seed` if that would be slow.
    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Halt> {
        let _ = seed;
        self.sample_whole(chunk, stop)
    }

    /// Times the whole of a chunk.
    fn sample_whole(&mut self, chunk: Chunk, stop: &Stop) -> Result<Prediction, Halt> {
        let (value, time) = cpu_timed(|| self.value(chunk, stop));
        Ok(Prediction { seconds: time.as_secs_f64(), value: value? as f64, whole: true })
    }
}

/// What a whole chunk is expected to take and give.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Prediction {
    /// The time of the thread or of the GPU that made it.
    pub(crate) seconds: f64,
    pub(crate) value: f64,
    /// Whether the whole chunk was computed, so that these are measurements.
    pub(crate) whole: bool,
}

/// Tells workers to give up. They poll several times a second.
#[derive(Default)]
pub(crate) struct Stop {
    is_raised: AtomicBool,
    #[cfg(test)]
    polls: std::sync::atomic::AtomicU64,
    /// The poll that raises the stop. A test sets it to stop a chunk midway, with no race against a clock.
    #[cfg(test)]
    raised_at_poll: Option<u64>,
}

/// Why a chunk has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The worker was told to give up.
    Stopped,
    /// A check on the way failed, so the machine or the program is at fault.
    Fault(&'static str),
    /// The worker's device has failed.
    Gpu(Box<GpuProblem>),
}

impl Halt {
    /// How the work of the CPU, or of a `gpu`, ends after this. To be stopped is no error.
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

impl Stop {
    pub(crate) fn raise(&self) {
        self.is_raised.store(true, Ordering::Relaxed);
    }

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
    pub(super) fn at_poll(poll: u64) -> Self {
        Self { raised_at_poll: Some(poll), ..Self::default() }
    }

    pub(super) fn polls(self) -> u64 {
        self.polls.into_inner()
    }
}

/// Does `work`, and says how much CPU time this thread spent on it.
pub(crate) fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = thread_cpu_time();
    let output = work();
    (output, thread_cpu_time().saturating_sub(start))
}
