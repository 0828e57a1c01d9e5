//! Measures the wall-clock time, the CPU time and the memory of a run.

use std::fs;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// The resources that one run used.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    /// The wall-clock time.
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The time that GPUs spent computing. It is not measured for other programs, and is then zero.
    pub gpu_seconds: f64,
    /// The peak resident memory in bytes, if the system reports it.
    pub peak_memory: Option<u64>,
}

impl Usage {
    /// Runs `work` in this process, and returns its result and the resources that it used.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        // This write resets Linux's record of the peak memory, which would include earlier runs.
        let is_reset = cfg!(target_os = "linux") && fs::write("/proc/self/clear_refs", "5").is_ok();
        let started = Instant::now();
        let cpu_started = queens::machine::process_cpu_time();
        let result = work();
        // The time must not be zero, because ratios divide by it.
        let seconds = started.elapsed().as_secs_f64().max(1e-9);
        let cpu_seconds = (queens::machine::process_cpu_time() - cpu_started).as_secs_f64();
        let peak_memory = if is_reset { peak_memory() } else { None };
        (result, Self { seconds, cpu_seconds, gpu_seconds: 0.0, peak_memory })
    }

    /// Returns the resources used by the children that this process has waited for, which ran for
    /// `time`. Where the system does not report their CPU time, `time` is used in its place.
    pub fn of_children(time: Duration) -> Self {
        let seconds = time.as_secs_f64();
        let usage = Self { seconds, cpu_seconds: seconds, gpu_seconds: 0.0, peak_memory: None };
        #[cfg(unix)]
        if let Ok(used) =
            nix::sys::resource::getrusage(nix::sys::resource::UsageWho::RUSAGE_CHILDREN)
        {
            use nix::sys::time::TimeValLike;
            let cpu_seconds =
                (used.user_time() + used.system_time()).num_microseconds() as f64 / 1e6;
            // Apple reports the memory in bytes, and the other systems in KiB.
            let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
            return Self { cpu_seconds, peak_memory: Some(used.max_rss() as u64 * unit), ..usage };
        }
        usage
    }
}

/// Runs `work` until it completes without the process having been suspended, as by Control-Z. An
/// error is returned at once, because a suspension spoils a time but cannot cause a wrong answer.
pub fn repeat_if_suspended<T, E>(work: impl Fn() -> Result<T, E>) -> Result<T, E> {
    #[cfg(unix)]
    {
        use std::sync::Arc;
        use std::sync::atomic::{AtomicBool, Ordering};

        let was_resumed = Arc::new(AtomicBool::new(false));
        if let Ok(handler) =
            signal_hook::flag::register(signal_hook::consts::SIGCONT, Arc::clone(&was_resumed))
        {
            let mut result = work();
            while result.is_ok() && was_resumed.swap(false, Ordering::Relaxed) {
                result = work();
            }
            signal_hook::low_level::unregister(handler);
            return result;
        }
    }
    work()
}

/// Returns the peak resident memory of this process in bytes. Only Linux reports it.
fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

#[cfg(all(test, unix))]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_failed_run_is_not_repeated_after_a_suspension() {
        let is_first = Cell::new(true);
        let outcome = repeat_if_suspended(|| {
            if !is_first.replace(false) {
                return Ok(());
            }
            signal_hook::low_level::raise(signal_hook::consts::SIGCONT).unwrap();
            Err("MISMATCH")
        });
        assert_eq!(outcome, Err("MISMATCH"));
    }
}
