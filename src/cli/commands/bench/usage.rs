//! What a run takes: time by the clock, CPU time and memory.

use std::fs;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// What one run took.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The time of the GPUs of `queens` itself.
    pub gpu_seconds: f64,
    /// The most bytes that were resident at once, where the system tells.
    pub peak_memory: Option<u64>,
}

impl Usage {
    /// Does `work` in this process, and measures it.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        // This makes Linux forget the peak so far.
        let is_reset = cfg!(target_os = "linux") && fs::write("/proc/self/clear_refs", "5").is_ok();
        let (started, cpu_started) = (Instant::now(), queens::machine::process_cpu_time());
        let result = work();
        // The ratios divide by the time.
        let seconds = started.elapsed().as_secs_f64().max(1e-9);
        let cpu_seconds = (queens::machine::process_cpu_time() - cpu_started).as_secs_f64();
        let peak_memory = peak_memory().filter(|_| is_reset);
        (result, Self { seconds, cpu_seconds, gpu_seconds: 0.0, peak_memory })
    }

    /// What the children of this process took, which have ended after that `time`.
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
            let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
            return Self { cpu_seconds, peak_memory: Some(used.max_rss() as u64 * unit), ..usage };
        }
        usage
    }
}

/// Does some timed `work` until it gets through without the process being suspended, as by Control-Z. A failure stands,
/// since a suspension spoils a time and not an answer.
pub fn without_suspension<T, E>(work: impl Fn() -> Result<T, E>) -> Result<T, E> {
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

/// The most bytes that this process has had resident, on Linux.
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
    fn a_wrong_answer_is_not_forgiven_for_a_suspension() {
        let is_first = Cell::new(true);
        let outcome = without_suspension(|| {
            if !is_first.replace(false) {
                return Ok(());
            }
            signal_hook::low_level::raise(signal_hook::consts::SIGCONT).unwrap();
            Err("MISMATCH")
        });
        assert_eq!(outcome, Err("MISMATCH"));
    }
}
