//! Timing a device, and estimating how much work makes a short launch on it.

use std::time::{Duration, Instant};

/// The work per second that every device is assumed to manage. One CPU core does about this much.
const MIN_RATE: f64 = 2e7;
/// A longer gap between two readings of the clock means that the process was suspended, and counts
/// as only this long.
const MAX_GAP: Duration = Duration::from_secs(1);

/// An estimate of the work that a device does per second. It starts low and at most doubles after
/// each batch, so that no launch is much longer than one that has already been timed.
#[derive(Clone, Copy)]
pub(super) struct WorkRate(f64);

impl Default for WorkRate {
    fn default() -> Self {
        Self(MIN_RATE)
    }
}

impl WorkRate {
    /// Returns the amount of work that should take `time`.
    pub(super) fn work_in(self, time: Duration) -> f64 {
        self.0 * time.as_secs_f64()
    }

    /// Updates the estimate after a batch of `work` took `time`. A launch should take
    /// `launch_time`.
    pub(super) fn learn(&mut self, work: f64, time: Duration, launch_time: Duration) {
        let measured = work / time.as_secs_f64().max(1e-6);
        // A short batch may have been slow only because of the fixed cost of its launches, so it
        // never lowers the rate.
        let least = if time > 2 * launch_time { MIN_RATE } else { self.0 };
        self.0 = measured.clamp(least, 2.0 * self.0);
    }
}

/// A wall clock that leaves out the time for which the process is suspended, as by Control-Z. It
/// must be read more often than every [`MAX_GAP`].
pub(super) struct Stopwatch {
    elapsed: Duration,
    last_read: Instant,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { elapsed: Duration::ZERO, last_read: Instant::now() }
    }

    /// Returns the time that has elapsed since the start.
    pub(super) fn read(&mut self) -> Duration {
        let now = Instant::now();
        self.elapsed += (now - self.last_read).min(MAX_GAP);
        self.last_read = now;
        self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_grow_to_the_target_time_and_shrink_at_once_when_the_device_slows() {
        let target = Duration::from_millis(20);
        let mut rate = WorkRate::default();
        let mut launch = |speed: f64| {
            let work = rate.work_in(target);
            let time = Duration::from_secs_f64(work / speed + 1e-5);
            rate.learn(work, time, target);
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
