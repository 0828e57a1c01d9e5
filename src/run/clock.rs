//! Time by the clock, without the pauses of Control-Z, a suspended job or a laptop's sleep.

use std::time::{Duration, Instant, SystemTime};

use crate::base::process_cpu_time;

/// A gap between two looks at the clock that is at least this long may be a pause.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// It is one if the process had a CPU for under one part in this many. So a wait for a slow disk,
/// during which the workers go on, is not.
const IDLE_PART: u32 = 4;

/// The time that a process has been at work. It must be looked at several times a second.
pub(super) struct WorkClock {
    started: SystemTime,
    worked: Duration,
    /// When it was last looked at, and the process's CPU time then.
    seen: (Instant, Duration),
}

impl WorkClock {
    pub(super) fn start() -> Self {
        Self { started: SystemTime::now(), worked: Duration::ZERO, seen: now() }
    }

    /// The time at work so far.
    pub(super) fn worked(&mut self) -> Duration {
        let (before, cpu_before) = std::mem::replace(&mut self.seen, now());
        let (gap, cpu_time) = (self.seen.0 - before, self.seen.1.saturating_sub(cpu_before));
        let is_pause = gap >= SHORTEST_PAUSE && cpu_time * IDLE_PART < gap;
        self.worked += if is_pause { Duration::ZERO } else { gap };
        self.worked
    }

    /// The rest of the time since the start, up to the last look.
    pub(super) fn paused(&self) -> Duration {
        self.started
            .elapsed()
            .unwrap_or_default()
            .saturating_sub(self.worked + self.seen.0.elapsed())
    }
}

fn now() -> (Instant, Duration) {
    (Instant::now(), process_cpu_time())
}
