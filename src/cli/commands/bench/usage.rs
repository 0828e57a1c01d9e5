//! What a run takes: time by the clock, CPU time and memory.

use std::fs;
use std::time::Instant;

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
        let (started, cpu_started) = (Instant::now(), queens::process_cpu_time());
        let result = work();
        let seconds = started.elapsed().as_secs_f64();
        let cpu_seconds = (queens::process_cpu_time() - cpu_started).as_secs_f64();
        (
            result,
            Self {
                seconds,
                cpu_seconds,
                gpu_seconds: 0.0,
                peak_memory: peak_memory().filter(|_| is_reset),
            },
        )
    }

    /// What the children of this process took, which were `started` then and have just ended.
    pub fn of_children(started: Instant) -> Self {
        let seconds = started.elapsed().as_secs_f64();
        #[cfg(unix)]
        if let Ok(used) =
            nix::sys::resource::getrusage(nix::sys::resource::UsageWho::RUSAGE_CHILDREN)
        {
            let micros = nix::sys::time::TimeValLike::num_microseconds(
                &(used.user_time() + used.system_time()),
            );
            let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
            let peak_memory = Some(used.max_rss() as u64 * unit);
            return Self {
                seconds,
                cpu_seconds: micros as f64 / 1e6,
                gpu_seconds: 0.0,
                peak_memory,
            };
        }
        Self { seconds, cpu_seconds: seconds, gpu_seconds: 0.0, peak_memory: None }
    }
}

/// The most bytes that this process has had resident, on Linux.
fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}
