//! How far work has got.

use std::time::Duration;

/// How far a count, a shard or an audit has got. Chunks and times include what its journal held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Chunks that are finished.
    pub chunks_done: u64,
    /// Chunks in all.
    pub chunks_total: u64,
    /// Wall-clock time, without any pauses of the process.
    pub elapsed: Duration,
    /// CPU time spent on the finished chunks that CPUs computed.
    pub cpu_time: Duration,
    /// The finished chunks that GPUs computed.
    pub chunks_on_gpus: u64,
    /// GPU time spent on the finished chunks that GPUs computed.
    pub gpu_time: Duration,
    /// An estimate of the wall-clock time left, which allows for the help of other runs. It is
    /// `None` for at most about the first 15 seconds.
    pub remaining: Option<Duration>,
    /// The finished chunks that the journal already held when the call began.
    pub chunks_before: u64,
    /// Roughly the CPU time of the plan's slowest chunks, by a rule of thumb. A run must last this
    /// long to be sure of finishing any. [`estimate`](crate::estimate()) measures it.
    pub longest_chunk: Duration,
    /// The threads that the call computes on.
    pub threads: usize,
    /// The GPUs that the call computes on.
    pub gpus: usize,
}

impl Progress {
    /// Returns the fraction of the chunks that is done, from 0 to 1. Chunks run in scattered order,
    /// so this is also about the fraction of the time.
    pub fn fraction(&self) -> f64 {
        if self.chunks_total == 0 {
            1.0
        } else {
            self.chunks_done as f64 / self.chunks_total as f64
        }
    }

    /// Returns whether every chunk is finished.
    pub fn is_complete(&self) -> bool {
        self.chunks_done == self.chunks_total
    }

    /// Counts one more chunk as finished, in this much `time` on a GPU or on the CPU.
    pub(crate) fn add_chunk(&mut self, time: Duration, is_on_gpu: bool) {
        self.chunks_done += 1;
        self.chunks_on_gpus += u64::from(is_on_gpu);
        let total = if is_on_gpu { &mut self.gpu_time } else { &mut self.cpu_time };
        *total = total.saturating_add(time);
    }

    pub(crate) fn chunks_left(&self) -> u64 {
        self.chunks_total - self.chunks_done
    }

    /// Copies the finished chunks and their times from `done`.
    pub(crate) fn set_done(&mut self, done: &Progress) {
        self.chunks_done = done.chunks_done;
        self.chunks_on_gpus = done.chunks_on_gpus;
        self.cpu_time = done.cpu_time;
        self.gpu_time = done.gpu_time;
        // Chunks are no longer done once their host has been outvoted.
        self.chunks_before = self.chunks_before.min(done.chunks_done);
    }
}
