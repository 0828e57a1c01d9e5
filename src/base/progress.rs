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
    /// Time by the clock, without any pauses of the process.
    pub elapsed: Duration,
    /// CPU time spent on the finished chunks.
    pub cpu_time: Duration,
    /// An estimate of the time left by the clock, once enough chunks are finished to support one.
    pub remaining: Option<Duration>,
    /// Those of the finished chunks that the journal already held when the call began.
    pub chunks_before: u64,
    /// Roughly the CPU time of the plan's slowest chunks, by a rule of thumb. A run must last this
    /// long to be sure of finishing any. [`estimate`](crate::estimate()) measures it.
    pub longest_chunk: Duration,
    /// The threads that the call computes on.
    pub threads: usize,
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

    /// Whether a sample of so many `chunks`, which took `cpu_time`, is fair enough to predict the
    /// rest by. The first to finish are the quickest, and may be a thousand times below the mean.
    pub(crate) fn supports_estimate(&self, chunks: u64, cpu_time: Duration) -> bool {
        let all = chunks + self.chunks_total - self.chunks_done;
        let is_large_share = chunks >= (all / 10).max(5).min(all.div_ceil(2));
        is_large_share || (chunks >= 30 && cpu_time >= 10 * self.longest_chunk)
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
