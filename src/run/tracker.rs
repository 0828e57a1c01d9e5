//! Keeping count of finished chunks, and telling the caller.

use std::time::{Duration, Instant};

use super::Options;
use super::clock::WorkClock;
use crate::base::Progress;

/// The least time between two reports.
const INTERVAL: Duration = Duration::from_millis(100);

/// Keeps the progress of one call, and reports it.
pub(super) struct Tracker<'a> {
    options: &'a Options,
    /// What earlier calls had done.
    before: Progress,
    now: Progress,
    pub(super) clock: WorkClock,
    reported: Instant,
    /// The time at work up to the last chunk. The wait for the check of a GPU is no part of it.
    finished_after: Option<Duration>,
}

impl<'a> Tracker<'a> {
    pub(super) fn start(options: &'a Options, before: Progress) -> Self {
        let before = Progress { chunks_before: before.chunks_done, ..before };
        let mut tracker = Self {
            options,
            before,
            now: before,
            clock: WorkClock::start(),
            reported: Instant::now(),
            finished_after: None,
        };
        tracker.report();
        tracker
    }

    /// Notes a finished chunk, which took the `time` of a GPU or else of the CPU.
    pub(super) fn add(&mut self, time: Duration, is_on_gpu: bool) {
        self.now.add_chunk(time, is_on_gpu);
        if self.now.is_complete() {
            self.finished_after = Some(self.clock.worked());
        }
    }

    /// Reports, unless it has just done so.
    pub(super) fn tick(&mut self) {
        if self.reported.elapsed() >= INTERVAL {
            self.report();
        }
    }

    pub(super) fn report(&mut self) -> Progress {
        self.reported = Instant::now();
        let elapsed = self.finished_after.unwrap_or_else(|| self.clock.worked());
        self.now.elapsed = self.before.elapsed.saturating_add(elapsed);
        // Only this call's pace is used, since earlier calls may have run on other machines. Each
        // thread is on average half way through a chunk.
        let done = self.now.chunks_done - self.before.chunks_done;
        let under_way = if done == 0 { 0.0 } else { self.now.threads as f64 / 2.0 };
        let is_supported = self.now.supports_estimate(&self.before);
        let remaining = self.now.remaining_at(done as f64 + under_way, elapsed);
        self.now.remaining = remaining.filter(|_| is_supported);
        self.options.on_progress.call(&self.now);
        self.now
    }
}
