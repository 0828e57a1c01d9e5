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
        let (started, cpu_started) = (Instant::now(), queens::process_cpu_time());
        let result = work();
        let (seconds, cpu_seconds) = (
            started.elapsed().as_secs_f64(),
            (queens::process_cpu_time() - cpu_started).as_secs_f64(),
        );
        (
            result,
            Self { seconds, cpu_seconds, peak_memory: peak_memory("self").filter(|_| is_reset) },
        )
    }
}

/// Waits for `child`, and gives its CPU time. The system keeps only the highest peak of memory among all
/// children, so it gives that only if this one has raised it.
pub fn wait(child: &mut Child) -> io::Result<(ExitStatus, Usage)> {
    let (before, status) = (of_children(), child.wait()?);
    let (cpu_seconds, peak) = of_children();
    Ok((
        status,
        Usage {
            seconds: 0.0,
            cpu_seconds: cpu_seconds - before.0,
            peak_memory: (peak > before.1).then_some(peak),
        },
    ))
}

/// The CPU seconds and the peak bytes of the children that have ended.
#[cfg(unix)]
fn of_children() -> (f64, u64) {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    let used = getrusage(UsageWho::RUSAGE_CHILDREN);
    used.map_or((0.0, 0), |used| {
        (
            (used.user_time() + used.system_time()).num_microseconds() as f64 / 1e6,
            used.max_rss() as u64 * unit,
        )
    })
}

#[cfg(not(unix))]
fn of_children() -> (f64, u64) {
    (0.0, 0)
}

/// Makes Linux forget this process's peak so far, which a child would also start from.
pub fn reset_peak_memory() -> bool {
    cfg!(target_os = "linux") && fs::write("/proc/self/clear_refs", "5").is_ok()
}

/// The most bytes that a running `process` has had resident, on Linux.
pub fn peak_memory(process: impl std::fmt::Display) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}
