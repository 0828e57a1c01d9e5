//! `queens estimate`.

use std::io;
use std::time::Duration;

use queens::{Estimate, Interval, MAX_COUNT_N};
use serde_json::json;

use crate::cli::console::Console;
use crate::cli::failure::Outcome;
use crate::cli::flags::{Engine, Output, Seed};
use crate::cli::parse;
use crate::cli::report::Report;
use crate::cli::supervisor::Supervisor;
use crate::cli::units;

/// Predict a count's time, memory and result from a sample of its work
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens estimate 25 --budget 1m --threads 192")]
pub struct Args {
    /// Board size, 0 to 32
    #[arg(value_parser = parse::size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: u32,

    /// How long to sample for. Every class of work gets one sample, however long that takes
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse::duration, allow_hyphen_values = true)]
    budget: Duration,

    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let (supervisor, seed) =
        (Supervisor::new(console, args.engine.options(), None)?, args.seed.or_new());
    let label =
        format!("n = {}: sampling for up to about {}", args.n, units::duration(args.budget));
    let estimate = console
        .wait(label, || {
            supervisor.call(|options| queens::estimate(args.n, args.budget, seed, options))
        })
        .map_err(|failure| {
            failure.if_unfinished(|_| "interrupted, so there is no estimate".into())
        })?;
    let Estimate { cpu_seconds: cpu, wall_seconds: wall, solutions, .. } = estimate;
    let row = json!({
        "n": estimate.n,
        "cpu_seconds": cpu.estimate,
        "cpu_seconds_low": cpu.low,
        "cpu_seconds_high": cpu.high,
        "wall_seconds": wall.estimate,
        "wall_seconds_low": wall.low,
        "wall_seconds_high": wall.high,
        "solutions_estimate": solutions.estimate,
        "solutions_low": solutions.low,
        "solutions_high": solutions.high,
        "memory_bytes": estimate.memory_bytes,
        "method": estimate.method.to_string(),
        "simd": estimate.simd.to_string(),
        "threads": estimate.threads,
        "chunks": estimate.chunks,
        "samples": estimate.samples,
        "seed": seed,
        "plan": estimate.plan.to_string(),
        "longest_chunk_seconds": estimate.longest_chunk_seconds,
    });
    Ok(Report::single(io::stdout(), args.output.format).row_or_text(&row, text(&estimate, seed))?)
}

fn text(estimate: &Estimate, seed: u64) -> String {
    let range = |interval: Interval, unit: fn(f64) -> String| {
        let [estimate, low, high] = [interval.estimate, interval.low, interval.high].map(unit);
        if low == high { estimate } else { format!("{estimate} ({low} to {high})") }
    };
    let core_hours = match estimate.cpu_seconds.estimate / 3600.0 {
        ..0.1 => String::new(),
        hours => format!(", or {} core-hours", units::figure(hours)),
    };
    let threads = units::plural(estimate.threads as u64, "thread");
    let lines = [
        format!(
            "Estimate for n = {} by {} on {}, with 95% intervals",
            estimate.n, estimate.method, estimate.simd
        ),
        format!("CPU time   {}{core_hours}", range(estimate.cpu_seconds, units::seconds)),
        format!("wall time  {} on {threads}", range(estimate.wall_seconds, units::seconds)),
        format!("memory     at most {} on {threads}", units::bytes(estimate.memory_bytes)),
        format!("solutions  about {}", range(estimate.solutions, units::figure)),
        format!(
            "sample     {} from {}, seed {seed}",
            estimate.samples,
            units::plural(estimate.chunks, "chunk")
        ),
        format!(
            "plan       {}, whose dearest chunks take about {}",
            estimate.plan,
            units::seconds(estimate.longest_chunk_seconds)
        ),
    ];
    lines.join("\n")
}
