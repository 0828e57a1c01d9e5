//! Wall-clock time without the pauses of Control-Z, a suspended job or a laptop's sleep.

use std::time::{Duration, Instant, SystemTime};

use crate::base::process_cpu_time;

/// A gap between two polls of the clock may be a pause if it is at least this long.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// Such a gap is a pause if the process's CPU time in it is less than the gap divided by this. So a
/// wait for a slow disk, during which the workers go on, is not a pause.
const IDLE_RATIO: u32 = 4;

/// Measures how long the process has been at work. It must be polled several times a second.
pub(super) struct WorkClock {
    started: SystemTime,
    worked: Duration,
    last_poll: Instant,
    cpu_time_at_last_poll: Duration,
}

impl WorkClock {
    pub(super) fn start() -> Self {
        Self {
            started: SystemTime::now(),
            worked: Duration::ZERO,
            last_poll: Instant::now(),
            cpu_time_at_last_poll: process_cpu_time(),
        }
    }

    /// Polls the clock, and returns the time at work so far.
    pub(super) fn worked(&mut self) -> Duration {
        let now = Instant::now();
        let cpu_time = process_cpu_time();
        let gap = now - self.last_poll;
        let cpu_time_in_gap = cpu_time.saturating_sub(self.cpu_time_at_last_poll);
        let is_pause = gap >= SHORTEST_PAUSE && cpu_time_in_gap * IDLE_RATIO < gap;
        if !is_pause {
            self.worked += gap;
        }
        self.last_poll = now;
        self.cpu_time_at_last_poll = cpu_time;
        self.worked
    }

    /// Returns the time spent in pauses, from the start to the last poll.
    pub(super) fn paused(&self) -> Duration {
        let since_start = self.started.elapsed().unwrap_or_default();
        since_start.saturating_sub(self.worked + self.last_poll.elapsed())
    }
}
