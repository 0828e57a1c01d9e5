//! What a run takes: time by the clock, CPU time and memory.

use std::process::{Child, ExitStatus};
use std::time::Instant;
use std::{fs, io};

/// What one run took.
#[derive(Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The most bytes that were resident at once, where the system tells.
    pub peak_memory: Option<u64>,
}

impl Usage {
    /// Does `work` in this process, and measures it.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let is_reset = reset_peak_memory();
        let (started, cpu_started) = (Instant::now(), cpu_time::ProcessTime::now().as_duration());
        let result = work();
        let (seconds, cpu_seconds) = (
            started.elapsed().as_secs_f64(),
            (cpu_time::ProcessTime::now().as_duration() - cpu_started).as_secs_f64(),
        );
        (result, Self { seconds, cpu_seconds, peak_memory: peak_memory().filter(|_| is_reset) })
    }
}

/// Waits for `child`, and gives its CPU time and memory.
pub fn wait(child: &mut Child) -> io::Result<(ExitStatus, Usage)> {
    let used = wait4::Wait4::wait4(child)?;
    let cpu_seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok((used.status, Usage { seconds: 0.0, cpu_seconds, peak_memory: Some(used.rusage.maxrss) }))
}

/// Makes Linux forget this process's peak so far, which a child would also start from.
pub fn reset_peak_memory() -> bool {
    cfg!(target_os = "linux") && fs::write("/proc/self/clear_refs", "5").is_ok()
}

fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}
