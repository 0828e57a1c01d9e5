//! How far work has got.

use std::time::{Duration, Instant};

use super::Options;

/// The least time between two reports.
const INTERVAL: Duration = Duration::from_millis(100);

/// How far a count, a shard or an audit has got. Chunks and times include what its journal held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Chunks that are finished.
    pub chunks_done: u64,
    /// Chunks in all.
    pub chunks_total: u64,
    /// Time by the clock.
    pub elapsed: Duration,
    /// CPU time spent on the finished chunks.
    pub cpu_time: Duration,
    /// An estimate of the time left by the clock, once there is a pace to go by.
    pub remaining: Option<Duration>,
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

    /// The time that the rest would take if `chunks` take `time`.
    pub(super) fn remaining_at(&self, chunks: f64, time: Duration) -> Option<Duration> {
        if self.is_complete() {
            return Some(Duration::ZERO);
        }
        Duration::try_from_secs_f64(
            (self.chunks_total - self.chunks_done) as f64 / chunks * time.as_secs_f64(),
        )
        .ok()
    }
}

/// Keeps the progress of one call, and reports it.
pub(super) struct Tracker<'a> {
    options: &'a Options,
    threads: usize,
    /// What earlier calls had done.
    before: Progress,
    now: Progress,
    started: Instant,
    reported: Instant,
}

impl<'a> Tracker<'a> {
    pub(super) fn start(options: &'a Options, threads: usize, before: Progress) -> Self {
        let started = Instant::now();
        let mut tracker =
            Self { options, threads, before, now: before, started, reported: started };
        tracker.report();
        tracker
    }

    /// Notes a finished chunk.
    pub(super) fn add(&mut self, cpu_time: Duration) {
        self.now.chunks_done += 1;
        self.now.cpu_time = self.now.cpu_time.saturating_add(cpu_time);
    }

    /// Reports, unless it has just done so.
    pub(super) fn tick(&mut self) {
        if self.reported.elapsed() >= INTERVAL {
            self.report();
        }
    }

    pub(super) fn report(&mut self) -> Progress {
        self.reported = Instant::now();
        let elapsed = self.reported - self.started;
        self.now.elapsed = self.before.elapsed.saturating_add(elapsed);
        // The pace is this call's own, since earlier ones may have run elsewhere. Each thread is
        // on average half way through a chunk.
        let done = self.now.chunks_done - self.before.chunks_done;
        let under_way = if done == 0 { 0.0 } else { self.threads as f64 / 2.0 };
        self.now.remaining = self.now.remaining_at(done as f64 + under_way, elapsed);
        self.options.report_progress(&self.now);
        self.now
    }
}
