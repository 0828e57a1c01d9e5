//! Timing a device, and learning how much work makes a short launch on it.

use std::time::{Duration, Instant};

/// The work for each second that any device is first taken to manage. A single CPU core does about this.
const SLOWEST_PACE: f64 = 2e7;
/// A longer gap between two looks at the clock is a pause of the process, and counts as only so long.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// The work that a device does in a second. It starts low and at most doubles with each batch, so that no
/// launch is ever much longer than one that has been timed.
#[derive(Clone, Copy)]
pub(super) struct Pace(f64);

impl Default for Pace {
    fn default() -> Self {
        Self(SLOWEST_PACE)
    }
}

impl Pace {
    /// The work that should take `time`.
    pub(super) fn work_in(self, time: Duration) -> f64 {
        self.0 * time.as_secs_f64()
    }

    /// Learns that a batch of `work` took `time`, where a launch should take `launch_time`.
    pub(super) fn learn(&mut self, work: f64, time: Duration, launch_time: Duration) {
        let measured = work / time.as_secs_f64().max(1e-6);
        // A short batch may have been slow only for its launches' fixed cost, so it never lowers the pace.
        let least = if time > 2 * launch_time { SLOWEST_PACE } else { self.0 };
        self.0 = measured.clamp(least, 2.0 * self.0);
    }
}

/// Time by the clock, without the pauses of Control-Z or a suspended job. It must be read often.
pub(super) struct Stopwatch {
    elapsed: Duration,
    last_read: Instant,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { elapsed: Duration::ZERO, last_read: Instant::now() }
    }

    /// The time since the start.
    pub(super) fn read(&mut self) -> Duration {
        let now = Instant::now();
        self.elapsed += (now - self.last_read).min(LONGEST_GAP);
        self.last_read = now;
        self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_grow_to_their_time_on_any_device_and_shrink_at_once_when_it_slows() {
        let target = Duration::from_millis(20);
        let mut pace = Pace::default();
        let mut launch = |speed: f64| {
            let work = pace.work_in(target);
            let time = Duration::from_secs_f64(work / speed + 1e-5);
            pace.learn(work, time, target);
            time
        };
        let times: Vec<Duration> = (0..30).map(|_| launch(1e12)).collect();
        assert!(
            times.is_sorted() && (target / 2..target * 11 / 10).contains(&times[29]),
            "{times:?}"
        );
        assert!(launch(1e11) > 9 * target);
        assert!(launch(1e11) < target * 11 / 10);
    }
}
