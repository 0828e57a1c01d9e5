//! `queens estimate`: predicts the time, the memory and the result of a count.

use std::io;
use std::time::Duration;

use queens::board::Puzzle;
use queens::estimates::{Estimate, Interval};
use queens::limits::MAX_COUNT_N;
use queens::{Method, PlanVersion, Simd};
use serde::Serialize;

use crate::cli::args::flags::{Engine, Output, Seed};
use crate::cli::args::parse;
use crate::cli::args::puzzle::PuzzleFlags;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::{escape, provenance, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::{Console, warn};

/// The time by which an estimate may overrun its budget before a note explains why.
const GRACE: Duration = Duration::from_millis(700);

const EXAMPLES: &str = "\
Examples:
  queens estimate 25 --budget 1m --threads 192 --job-time 2h
  queens estimate 30 --gpu --budget 5m";

/// Predict a count's time, memory and result from a sample of its work
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The board's size, from 0 to 32, or to 10000 if given queens leave at most 32 rows free
    #[arg(value_parser = parse::puzzle_size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: u32,

    /// Sample for about this long. On a large board the smallest possible sample may take longer
    #[arg(long, value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = parse::duration, allow_hyphen_values = true)]
    budget: Duration,

    /// Suggest a number of shards such that each shard finishes within this time on --threads
    /// threads
    #[arg(long, value_name = "TIME", value_parser = parse::duration, allow_hyphen_values = true)]
    job_time: Option<Duration>,

    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Hardware and method")]
    engine: Engine,
    #[command(flatten, next_help_heading = "Given queens and blocked squares")]
    puzzle: PuzzleFlags,
}

/// The JSON and CSV fields of an estimate.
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
    gpus: Option<GpuFields>,
}

/// The fields that `--gpu` adds. The times are for all the GPUs counting together, without the CPU.
#[derive(Serialize)]
struct GpuFields {
    gpus: usize,
    gpu_seconds: Option<f64>,
    gpu_seconds_low: Option<f64>,
    gpu_seconds_high: Option<f64>,
}

impl GpuFields {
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
    let puzzle = args.puzzle.read(Some(args.n), console, check)?;
    let seed = args.seed.or_new();
    let supervisor = Supervisor::new(console, args.engine.options(), None)?;
    let label =
        format!("n = {}: sampling for up to about {}", args.n, units::duration(args.budget));
    console.log(&label);
    let overrun = "note: the estimate will overrun its budget: it needs one sample of each kind of \
                   chunk, and from n = 28 a sample can take many seconds";
    let problem = args.engine.problem(puzzle.clone());
    let sample =
        || supervisor.call(|options| queens::estimate(problem, args.budget, seed, options));
    let result = console.wait(&label, (args.budget.saturating_add(GRACE), overrun), sample);
    let estimate = result.map_err(|error| {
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
        gpus: args.engine.gpu.is_given().then(|| GpuFields::of(&estimate)),
    };
    let mut lines = text_lines(&estimate, seed);
    if let Some(job_time) = args.job_time {
        lines.push(shards_line(&estimate, job_time));
    }
    Table::single(io::stdout(), args.output.format).row_or_text(&row, lines.join("\n"))?;
    if row.too_wide {
        let budget = units::flag_time(args.budget.saturating_mul(4).max(Duration::from_secs(60)));
        warn(format_args!(
            "warning: the intervals are too wide to use, since they come from only {}; try \
             --budget {budget}",
            units::plural(estimate.samples, "sample")
        ));
    }
    Ok(())
}

/// Returns the line that suggests a number of shards for jobs of length `job_time`.
fn shards_line(estimate: &Estimate, job_time: Duration) -> String {
    let processors = units::processors(estimate.threads, estimate.gpu_seconds.len());
    let job = format!("a job of {} on {processors}", units::duration(job_time));
    match estimate.shards_for(job_time) {
        Some(shards) => format!("shards     {shards}, so that each fits {job}"),
        None => format!("shards     no number is enough: {job} is too short"),
    }
}

/// Returns the lines of an estimate in the text format.
fn text_lines(estimate: &Estimate, seed: u64) -> Vec<String> {
    let range = |interval: Interval, unit: fn(f64) -> String| {
        let [estimate, low, high] = [interval.estimate, interval.low, interval.high].map(unit);
        if low == high { estimate } else { format!("{estimate} ({low} to {high})") }
    };
    let heading = format!(
        "Estimate for n = {} by {} on {}, with 95% intervals",
        estimate.n,
        provenance::method(estimate.plan),
        estimate.simd
    );
    let mut cpu_time = range(estimate.cpu_seconds, units::seconds);
    let core_hours = estimate.cpu_seconds.estimate / 3600.0;
    if core_hours >= 0.1 {
        cpu_time += &format!(", or {} core-hours", units::figure(core_hours));
    }
    if !estimate.gpu_seconds.is_empty() {
        cpu_time += ", on the CPU alone";
    }
    let mut lines = vec![heading, format!("CPU time   {cpu_time}")];
    for (gpu, seconds) in &estimate.gpu_seconds {
        let gpu = escape::line(&gpu.to_string());
        lines.push(format!("GPU time   {} on {gpu} alone", range(*seconds, units::seconds)));
    }
    let processors = units::processors(estimate.threads, estimate.gpu_seconds.len());
    let threads = units::plural(estimate.threads as u64, "thread");
    let longest = units::seconds(estimate.longest_chunk_seconds);
    lines.extend([
        format!("wall time  {} on {processors}", range(estimate.wall_seconds, units::seconds)),
        format!("memory     at most {} on {threads}", units::bytes(estimate.memory_bytes)),
        format!("solutions  about {}", range(estimate.solutions, units::figure)),
        format!("chunks     {}, of which the slowest take about {longest}", estimate.chunks),
        format!("samples    {}, with seed {seed}", estimate.samples),
    ]);
    lines
}
