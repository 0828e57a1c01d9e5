//! CPU time. Where the system is not Unix, wall-clock time stands in for it.

use std::time::Duration;

/// Returns the CPU time that this process has used so far.
pub fn process_cpu_time() -> Duration {
    read(true)
}

/// Returns the CPU time that this thread has used so far.
pub(crate) fn thread_cpu_time() -> Duration {
    read(false)
}

#[cfg(unix)]
fn read(of_process: bool) -> Duration {
    use nix::time::{ClockId, clock_gettime};
    let clock = if of_process {
        ClockId::CLOCK_PROCESS_CPUTIME_ID
    } else {
        ClockId::CLOCK_THREAD_CPUTIME_ID
    };
    clock_gettime(clock).map_or(Duration::ZERO, Duration::from)
}

#[cfg(not(unix))]
fn read(_: bool) -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}
