//! The peak memory of one thread of each plan, beside the limit that `estimate` and `status` give.
//!
//! `cargo bench --bench memory -- [SECONDS]` counts each size for that long, 5 s by default, in a
//! process of its own. It needs Linux, and fails if a limit is exceeded.

use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use queens::{Error, Options, PlanVersion, Problem};

/// The largest size that each memory limit applies to, and the largest boards.
const SIZES: [u32; 9] = [16, 20, 22, 25, 28, 29, 30, 31, 32];

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let args: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if let [seconds, plan, n] = &args[..] {
        return measure(Duration::from_secs(seconds.parse()?), plan.parse()?, n.parse()?);
    }
    let seconds = args.first().map_or("5", String::as_str);
    let mut status = ExitCode::SUCCESS;
    for plan in [PlanVersion::Colour3, PlanVersion::Colour2, PlanVersion::Colour1] {
        for n in SIZES {
            let mut child = Command::new(env::current_exe()?);
            child.args([seconds, &plan.to_string(), &n.to_string()]);
            if !child.status()?.success() {
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn measure(
    time: Duration,
    plan: PlanVersion,
    n: u32,
) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let problem = Problem::new(n).plan(plan);
    let options = Options::new().threads(1);
    let before = peak_bytes()?;
    match queens::count(problem.clone(), &options.clone().time_limit(time)) {
        Ok(_) | Err(Error::Unfinished(_)) => {}
        Err(error) => return Err(error.into()),
    }
    // An estimate visits every class, which a short count may not reach.
    let limit = queens::estimate(problem, time, 1, &options)?.memory_bytes;
    let used = peak_bytes()? - before;
    println!("{plan}, n = {n}: {} MiB of {} MiB", used >> 20, limit >> 20);
    Ok(if used <= limit { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn peak_bytes() -> Result<u64, Box<dyn std::error::Error>> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? << 10)
}
