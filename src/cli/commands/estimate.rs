//! `queens estimate`.

use std::io;
use std::time::Duration;

use queens::board::Puzzle;
use queens::estimates::{Estimate, Interval};
use queens::limits::MAX_COUNT_N;
use queens::parts::PlanVersion;
use queens::{Method, Simd};
use serde::Serialize;

use crate::cli::args::flags::{Engine, Output, Seed};
use crate::cli::args::parse;
use crate::cli::args::puzzle::PuzzleFlags;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::{escape, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::{Console, warn};

/// How far past its budget an estimate goes before it says why.
const GRACE: Duration = Duration::from_millis(700);

/// Predict a count's time, memory and result from a sample of its work
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens estimate 25 --budget 1m --threads 192 --job-time 2h\n  queens estimate 30 --gpu --budget 5m"
)]
pub struct Args {
    /// Board size, 0 to 32, or to 10000 with at most 32 rows free
    #[arg(value_parser = parse::puzzle_size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: u32,

    /// How long to sample for. Every class of work gets one sample, however long that takes
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse::duration, allow_hyphen_values = true)]
    budget: Duration,

    /// Suggest how many shards let each finish in one job of this length, on --threads threads
    #[arg(long, value_name = "TIME", value_parser = parse::duration, allow_hyphen_values = true)]
    job_time: Option<Duration>,

    #[command(flatten)]
    puzzle: PuzzleFlags,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    output: Output,
}

/// An estimate, for scripts.
#[derive(Serialize)]
struct EstimateRow {
    n: u32,
    cpu_seconds: f64,
    cpu_seconds_low: f64,
    cpu_seconds_high: f64,
    wall_seconds: f64,
    wall_seconds_low: f64,
    wall_seconds_high: f64,
    solutions_estimate: f64,
    solutions_low: f64,
    solutions_high: f64,
    memory_bytes: u64,
    method: AsText<Method>,
    simd: AsText<Simd>,
    threads: usize,
    chunks: u64,
    samples: u64,
    seed: u64,
    plan: AsText<PlanVersion>,
    longest_chunk_seconds: f64,
    too_wide: bool,
    shards: Option<u32>,
    given: Option<String>,
    blocked: Option<String>,
    #[serde(flatten)]
    gpus: Option<GpuFigures>,
}

/// What `--gpu` adds. The times are those of the GPUs counting together, without the CPU.
#[derive(Serialize)]
struct GpuFigures {
    gpus: usize,
    gpu_seconds: Option<f64>,
    gpu_seconds_low: Option<f64>,
    gpu_seconds_high: Option<f64>,
}

impl GpuFigures {
    fn of(estimate: &Estimate) -> Self {
        let together = estimate.gpus_alone();
        Self {
            gpus: estimate.gpu_seconds.len(),
            gpu_seconds: together.map(|seconds| seconds.estimate),
            gpu_seconds_low: together.map(|seconds| seconds.low),
            gpu_seconds_high: together.map(|seconds| seconds.high),
        }
    }
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let check = |puzzle: &Puzzle| args.engine.problem(puzzle.clone()).check();
    let (puzzle, seed) = (args.puzzle.read(Some(args.n), console, check)?, args.seed.or_new());
    let supervisor = Supervisor::new(console, args.engine.options(), None)?;
    let label =
        format!("n = {}: sampling for up to about {}", args.n, units::duration(args.budget));
    console.log(&label);
    let late = "note: this will overrun its budget: every class of work needs a sample, and from n = 28 each can take many seconds";
    let estimate = console
        .wait(&label, (args.budget.saturating_add(GRACE), late), || {
            supervisor.call(|options| {
                queens::estimate(args.engine.problem(puzzle.clone()), args.budget, seed, options)
            })
        })
        .map_err(|error| {
            Failure::from(error).if_unfinished(|_| "interrupted, so there is no estimate".into())
        })?;
    let Estimate { cpu_seconds: cpu, wall_seconds: wall, solutions, .. } = estimate;
    let row = EstimateRow {
        n: estimate.n,
        cpu_seconds: cpu.estimate,
        cpu_seconds_low: cpu.low,
        cpu_seconds_high: cpu.high,
        wall_seconds: wall.estimate,
        wall_seconds_low: wall.low,
        wall_seconds_high: wall.high,
        solutions_estimate: solutions.estimate,
        solutions_low: solutions.low,
        solutions_high: solutions.high,
        memory_bytes: estimate.memory_bytes,
        method: AsText(estimate.plan.method()),
        simd: AsText(estimate.simd),
        threads: estimate.threads,
        chunks: estimate.chunks,
        samples: estimate.samples,
        seed,
        plan: AsText(estimate.plan),
        longest_chunk_seconds: estimate.longest_chunk_seconds,
        too_wide: estimate.is_too_wide(),
        shards: args.job_time.and_then(|length| estimate.shards_for(length)),
        given: units::squares(puzzle.given()),
        blocked: units::squares(puzzle.blocked()),
        gpus: args.engine.gpu.is_given().then(|| GpuFigures::of(&estimate)),
    };
    let mut text = text(&estimate, seed);
    text.extend(args.job_time.map(|length| shards(&estimate, length)));
    Table::single(io::stdout(), args.output.format).row_or_text(&row, text)?;
    if row.too_wide {
        let budget = units::flag_time(args.budget.saturating_mul(4).max(Duration::from_secs(60)));
        warn(format_args!(
            "warning: the intervals are too wide to use, from only {}; try --budget {budget}",
            units::plural(estimate.samples, "sample")
        ));
    }
    Ok(())
}

/// The line on jobs of this `length`.
fn shards(estimate: &Estimate, length: Duration) -> String {
    let job = format!(
        "a job of {} on {}",
        units::duration(length),
        units::processors(estimate.threads, estimate.gpu_seconds.len())
    );
    match estimate.shards_for(length) {
        Some(shards) => format!("\nshards     {shards}, so that each fits {job}"),
        None => format!("\nshards     no number will do: {job} is too short"),
    }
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
    let processors = units::processors(estimate.threads, estimate.gpu_seconds.len());
    let on_gpus = estimate.gpu_seconds.iter().map(|(gpu, seconds)| {
        format!(
            "\nGPU time   {} on {} alone",
            range(*seconds, units::seconds),
            escape::line(&gpu.to_string())
        )
    });
    let on_gpus: String = on_gpus.collect();
    let alone = if on_gpus.is_empty() { "" } else { ", on the CPU alone" };
    let lines = [
        format!(
            "Estimate for n = {} by {} on {}, with 95% intervals",
            estimate.n,
            estimate.plan.method(),
            estimate.simd
        ),
        format!(
            "CPU time   {}{core_hours}{alone}{on_gpus}",
            range(estimate.cpu_seconds, units::seconds)
        ),
        format!("wall time  {} on {processors}", range(estimate.wall_seconds, units::seconds)),
        format!("memory     at most {} on {threads}", units::bytes(estimate.memory_bytes)),
        format!("solutions  about {}", range(estimate.solutions, units::figure)),
        format!(
            "sample     {} from {}, seed {seed}",
            estimate.samples,
            units::plural(estimate.chunks, "chunk")
        ),
        format!(
            "plan       {}, whose slowest chunks take about {}",
            estimate.plan,
            units::seconds(estimate.longest_chunk_seconds)
        ),
    ];
    lines.join("\n")
}
