//! How far work has got.

use std::time::Duration;

/// So many chunks predict the rest, if they are not just the quickest.
const FAIR_SAMPLE: u64 = 30;

/// How far a count, a shard or an audit has got. Chunks and times include what its journal held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Chunks that are finished.
    pub chunks_done: u64,
    /// Chunks in all.
    pub chunks_total: u64,
    /// Time by the clock, without any pauses of the process.
    pub elapsed: Duration,
    /// CPU time spent on the finished chunks that CPUs computed.
    pub cpu_time: Duration,
    /// The finished chunks that GPUs computed.
    pub chunks_on_gpus: u64,
    /// The GPUs' time for those.
    pub gpu_time: Duration,
    /// An estimate of the time left by the clock, once enough chunks are finished to support one.
    pub remaining: Option<Duration>,
    /// Those of the finished chunks that the journal already held when the call began.
    pub chunks_before: u64,
    /// Roughly the CPU time of the plan's slowest chunks, by a rule of thumb. A run must last this
    /// long to be sure of finishing any. [`estimate`](crate::estimate()) measures it.
    pub longest_chunk: Duration,
    /// The threads that the call computes on.
    pub threads: usize,
    /// The GPUs that it computes on.
    pub gpus: usize,
}

impl Progress {
    /// The share that is done, from 0 to 1. Chunks run in scattered order, so it is also about the
    /// share of the time.
    pub fn fraction(&self) -> f64 {
        if self.chunks_total == 0 {
            1.0
        } else {
            self.chunks_done as f64 / self.chunks_total as f64
        }
    }

    /// Whether every chunk is finished.
    pub fn is_complete(&self) -> bool {
        self.chunks_done == self.chunks_total
    }

    /// Counts one more chunk as finished, which took the `time` of a GPU or else of the CPU.
    pub(crate) fn add_chunk(&mut self, time: Duration, is_on_gpu: bool) {
        self.chunks_done += 1;
        self.chunks_on_gpus += u64::from(is_on_gpu);
        let total = if is_on_gpu { &mut self.gpu_time } else { &mut self.cpu_time };
        *total = total.saturating_add(time);
    }

    /// Whether the chunks that were finished since `before` are a sample that is fair enough to predict the
    /// rest by. The first that threads finish are the quickest, and may be a thousand times below the mean. A
    /// GPU takes its chunks in turn, and so has no such bias.
    pub(crate) fn supports_estimate(&self, before: &Progress) -> bool {
        let chunks = self.chunks_done - before.chunks_done;
        let cpu_time = self.cpu_time - before.cpu_time;
        let all = chunks + self.chunks_total - self.chunks_done;
        let is_large_share = chunks >= (all / 10).max(5).min(all.div_ceil(2));
        is_large_share
            || self.chunks_on_gpus - before.chunks_on_gpus >= FAIR_SAMPLE
            || (chunks >= FAIR_SAMPLE && cpu_time >= 10 * self.longest_chunk)
    }

    /// The time that the rest would take if `chunks` take `time`.
    pub(crate) fn remaining_at(&self, chunks: f64, time: Duration) -> Option<Duration> {
        if self.is_complete() {
            return Some(Duration::ZERO);
        }
        let left = (self.chunks_total - self.chunks_done) as f64;
        Duration::try_from_secs_f64(left / chunks * time.as_secs_f64()).ok()
    }
}
