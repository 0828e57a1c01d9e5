//! `queens bench`, which has three modes.
//!
//! - By default it times counts: [`schedule`] takes each [`series`] through the board sizes, and
//!   [`runner`] makes and checks each run.
//! - With `--score` it times the fixed workload of [`score`].
//! - With `--compare` it times nothing, and reads [`saved`] exports.
//!
//! Every mode produces [`measurement`]s, which [`comparison`] compares with a baseline and
//! [`summary`] writes.

mod answer;
mod comparison;
pub mod launcher;
mod measurement;
mod program;
mod runner;
mod saved;
mod schedule;
mod score;
mod series;
mod summary;
mod textbook;
mod usage;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use queens::machine::Gpu;
use queens::{Gpus, Options, PlanVersion, Shard, Simd, published};

use self::measurement::Measurement;
use self::program::{Program, ProgramFlags};
use self::runner::Runner;
use self::schedule::{Schedule, Timings};
use self::score::{Scorecard, Scoring};
use self::series::{Choices, MethodName, Series};
use self::summary::Summary;
use crate::cli::args::flags::{self, GpuFlag};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::exports::{Exports, Results};
use crate::cli::output::machine::{self, Machine};
use crate::cli::output::units;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Without `--max-time`, `--work` or `--gpu`, a size is skipped if a run is predicted to take
/// longer than this. The value keeps the default benchmark under a minute.
const DEFAULT_SKIP_ABOVE: Duration = Duration::from_millis(1500);
/// Without `--max-time`, `--work` or `--gpu`, a run is stopped after this long.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "\
Examples:
  queens bench --score --export-json here.json
  queens bench --score --duration 1h
  queens bench
  queens bench 18..20 --method colour --simd avx2,portable -j 1,8 --max-time 1m --chart time.svg
  queens bench 25..26 --work 1/5000 --export-json here.json
  queens bench 28 --work 1/5000 --gpu -j 1
  queens bench --compare here.json there.json --chart both.svg
  queens bench 17 -j 1 --program 'other=./other {N}'
  queens bench 17 --program 'old=./old {N}' --program 'new=./new {N}' --baseline old --format latex";

/// Score this machine, time methods and other programs, or compare saved results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Board sizes, as MIN..MAX or a list such as 16,18 [default: 10..20, or 25 with --work, or
    /// else 22..24 with --gpu]
    #[arg(value_parser = parse_sizes, allow_negative_numbers = true)]
    sizes: Option<Sizes>,

    /// Give this machine a score, by timing a fixed workload for about a minute
    #[arg(long, conflicts_with_all = [
        "sizes", "method", "plan", "work", "program", "repeats", "warmup", "max_time", "compare",
    ])]
    score: bool,

    /// Read these JSON or CSV exports instead of timing anything. Scores are ranked, and times are
    /// compared with those in the first file
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = [
        "sizes", "method", "plan", "simd", "threads", "gpu", "work", "program", "repeats", "warmup",
        "max_time",
    ])]
    compare: Vec<PathBuf>,

    /// Compare every result with this program, method, export or CPU [default: the first]
    #[arg(long, value_name = "NAME", conflicts_with = "score")]
    baseline: Option<String>,

    /// Thread counts to time, such as 1,8 [default: 1 and the number of CPUs that this process may
    /// use, or only the latter with --work]
    #[arg(short = 'j', long, value_name = "T", value_delimiter = ',')]
    #[arg(value_parser = parse::threads, allow_negative_numbers = true)]
    threads: Vec<usize>,

    #[command(flatten)]
    gpu: GpuFlag,
    #[command(flatten, next_help_heading = "Output")]
    exports: Exports,
    #[command(flatten, next_help_heading = "What to time")]
    selection: SelectionFlags,
    #[command(flatten, next_help_heading = "Repeats and time limit")]
    timing: TimingFlags,
    #[command(flatten, next_help_heading = "With --score")]
    scoring: ScoreFlags,
    #[command(flatten, next_help_heading = "Other programs")]
    programs: ProgramFlags,
}

/// The flags that choose which of the built-in counters are timed, and on what work.
#[derive(clap::Args)]
struct SelectionFlags {
    /// Methods to time [default: all but queens; colour with --work or --gpu; queens with one
    /// --program, and none with several]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    method: Vec<MethodName>,

    /// Instruction sets to time
    #[arg(long, value_parser = flags::simd(), value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = "auto")]
    simd: Vec<Simd>,

    /// Time only this shard of each count, such as 1/5000, and estimate the whole time from it
    #[arg(long, value_name = "I/K", conflicts_with = "program")]
    work: Option<Shard>,

    /// Plans to time, such as colour/1,colour/2, in place of their method's fastest plan. Without
    /// --method, only these plans are timed
    #[arg(long, value_name = "NAME/VERSION", value_delimiter = ',')]
    plan: Vec<PlanVersion>,
}

/// The flags that say how often each count runs, and for how long it may.
#[derive(clap::Args)]
struct TimingFlags {
    /// Stop a run after this long, and skip sizes that would take longer [default: skip above
    /// 1500ms and stop at 1m; no limit with --work or --gpu]
    #[arg(long, value_name = "TIME", value_parser = parse::duration, allow_hyphen_values = true)]
    max_time: Option<Duration>,

    /// Time each count this many times
    #[arg(long, value_name = "K", default_value_t = 3, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: u32,

    /// Run each count this many times before timing it [default: 1, or 0 with --work]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=1000))]
    warmup: Option<u32>,
}

/// The flags that vary `--score`.
#[derive(clap::Args)]
struct ScoreFlags {
    /// Score the machine on 1, 2, 4, ... threads, or on the thread counts that --threads lists
    #[arg(long, requires = "score")]
    scaling: bool,

    /// Run a burn-in: score on all threads for this long, show the speed over time, and exit 1 at
    /// the first wrong value
    #[arg(long, value_name = "TIME", requires = "score", conflicts_with = "scaling")]
    #[arg(value_parser = parse::duration, allow_hyphen_values = true)]
    duration: Option<Duration>,
}

/// The board sizes that were asked for.
#[derive(Clone)]
struct Sizes(BTreeSet<u32>);

fn parse_sizes(text: &str) -> Result<Sizes, String> {
    let mut sizes = BTreeSet::new();
    for part in text.split(',') {
        match parse::range(part) {
            Some(range) => sizes.extend(range?),
            None => sizes.extend([parse::range_end(part)?]),
        }
    }
    Ok(Sizes(sizes))
}

pub fn run(args: &Args, console: Console) -> Outcome {
    args.exports.check(&args.compare)?;
    let supervisor = &Supervisor::new(console, Options::new(), None)?;
    if args.score {
        match args.scoring(supervisor)?.run() {
            (Some(score), outcome) => {
                finish(args, supervisor, Some(&Scorecard::new(score)), outcome)
            }
            (None, outcome) => finish(args, supervisor, None, outcome),
        }
    } else if args.compare.is_empty() {
        time_counts(args, supervisor)
    } else {
        let summary = compare_saved(args)?;
        finish(args, supervisor, Some(&summary), comparison::check_work(&summary.rows, console))
    }
}

/// Prints and exports any `results`. Returns the `outcome` of the work, or the failure to write.
fn finish(
    args: &Args,
    supervisor: &Supervisor,
    results: Option<&dyn Results>,
    outcome: Outcome,
) -> Outcome {
    supervisor.wind_down();
    let Some(results) = results else { return outcome };
    let saved = args.exports.save(results, args.exports.stdout_format());
    // A failed export matters more than an interruption, and a wrong answer more than either.
    match (outcome, saved) {
        (Err(Failure::Unfinished(_)), Err(unsaved @ Failure::Unusable(_))) => Err(unsaved),
        (outcome, saved) => outcome.and(saved),
    }
}

/// Times the counts that `args` choose, and writes whatever finished, however the timing ended.
fn time_counts(args: &Args, supervisor: &Supervisor) -> Outcome {
    let sizes = args.sizes();
    let all_series = args.series(&sizes)?;
    let untimed: Vec<Measurement> = all_series.iter().map(|series| series.measurement(0)).collect();
    let baseline = comparison::resolve_baseline(&untimed, args.baseline.as_deref())?;
    // No export may replace a file that another program needs.
    for series in &all_series {
        let Some(program) = series.program() else { continue };
        for &n in &sizes {
            args.exports.check(&program.files(n, series.threads, &args.exports.paths()))?;
        }
    }

    let gpus = args.gpu.gpus();
    let devices = chosen_devices(gpus.as_ref())?;
    let work = args.selection.work;
    let (skip_above, time_limit) = match args.timing.max_time {
        None if work.is_none() && gpus.is_none() => {
            (Some(DEFAULT_SKIP_ABOVE), Some(DEFAULT_TIME_LIMIT))
        }
        max_time => (max_time, max_time),
    };
    let schedule = Schedule {
        gpu_models: gpus.is_some().then(|| machine::models(&devices)),
        runner: Runner { supervisor, time_limit, work, gpus },
        warmup: args.timing.warmup.unwrap_or(if work.is_some() { 0 } else { 1 }),
        repeats: args.timing.repeats,
        keep_going: args.programs.count() > 1,
        skip_above,
    };
    let machine = Machine::this();
    let date = units::utc(SystemTime::now());
    let Timings { mut rows, verdicts, outcome } = schedule.measure_all(&all_series, &sizes);
    if rows.is_empty() {
        return finish(args, supervisor, None, outcome);
    }
    for row in &mut rows {
        row.date = date.clone();
        row.set_machine(&machine);
    }
    comparison::compare(&mut rows, args.baseline.as_deref());
    let description = format!("{machine}\n{}", machine::devices(&devices));
    let summary = Summary {
        rows,
        sources: description.lines().map(str::to_owned).collect(),
        baseline,
        machine: Some(machine),
        verdicts,
    };
    finish(args, supervisor, Some(&summary), outcome)
}

/// Returns the devices that `--gpu` chooses, which are none if the flag was not given.
fn chosen_devices(gpus: Option<&Gpus>) -> Outcome<Vec<Gpu>> {
    match gpus {
        Some(gpus) => Ok(gpus.chosen()?),
        None => Ok(Vec::new()),
    }
}

/// Reads the exports that `--compare` names, and compares their rows with the baseline.
fn compare_saved(args: &Args) -> Outcome<Summary> {
    let mut rows = saved::read_all(&args.compare)?;
    let baseline = comparison::resolve_baseline(&rows, args.baseline.as_deref())?;
    if rows[0].score.is_some() {
        score::rank(&mut rows);
    }
    let mut sources = Vec::new();
    for row in &rows {
        let source = format!("{}: {}", row.short_file_name().unwrap_or_default(), row.machine());
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    comparison::compare(&mut rows, args.baseline.as_deref());
    rows.sort_by_key(|row| row.n);
    Ok(Summary { rows, sources, baseline, machine: None, verdicts: Vec::new() })
}

impl Args {
    /// Returns the settings of `--score`.
    fn scoring<'a>(&self, supervisor: &'a Supervisor) -> Outcome<Scoring<'a>> {
        let [simd] = self.selection.simd[..] else {
            return Err(Failure::Unusable("--score takes only one value of --simd".to_owned()));
        };
        let ScoreFlags { scaling, duration } = self.scoring;
        let max_threads = self.threads.iter().copied().max().unwrap_or_else(machine::usable_cpus);
        let mut threads = BTreeSet::from([max_threads]);
        if duration.is_none() {
            threads.insert(1);
            threads.extend(&self.threads);
            if scaling && self.threads.len() < 2 {
                threads.extend((0..=max_threads.ilog2()).map(|power| 1 << power));
            }
        }
        let gpus = chosen_devices(self.gpu.gpus().as_ref())?;
        let simd = series::resolve_simd(simd)?;
        Ok(Scoring { supervisor, threads: Vec::from_iter(threads), simd, gpus, duration })
    }

    /// Returns the board sizes to time, in increasing order.
    fn sizes(&self) -> Vec<u32> {
        match &self.sizes {
            Some(Sizes(sizes)) => sizes.iter().copied().collect(),
            None if self.selection.work.is_some() => vec![25],
            None if self.gpu.is_given() => (22..=24).collect(),
            None => (10..=20).collect(),
        }
    }

    /// Returns the methods to time beside `programs`.
    fn methods(&self, programs: &[Program]) -> Vec<MethodName> {
        use MethodName::{Backtrack, Bitmask, Colour, Queens, Textbook};
        let SelectionFlags { method, plan, work, .. } = &self.selection;
        let mut methods = match programs.len() {
            _ if !method.is_empty() || !plan.is_empty() => method.clone(),
            0 if work.is_some() || self.gpu.is_given() => vec![Colour],
            0 => vec![Textbook, Bitmask, Backtrack, Colour],
            2.. if !self.gpu.is_given() => Vec::new(),
            _ => vec![Queens],
        };
        // Naming a method as the baseline is enough to have it timed.
        if let Some(name) = &self.baseline
            && programs.iter().all(|program| program.name != *name)
            && let Ok(method) = MethodName::from_str(name, true)
        {
            methods.push(method);
        }
        methods
    }

    /// Returns the series to time. Fails if the flags do not fit together, or do not fit `sizes`.
    fn series(&self, sizes: &[u32]) -> Outcome<Vec<Series>> {
        let programs = self.programs.programs()?;
        let has_work = self.selection.work.is_some();
        let threads = match self.threads[..] {
            [] if has_work => vec![machine::usable_cpus()],
            [] => vec![1, machine::usable_cpus()],
            _ => self.threads.clone(),
        };
        let choices = Choices {
            methods: &self.methods(&programs),
            plans: &self.selection.plan,
            instruction_sets: &self.selection.simd,
            programs: &programs,
            threads: &threads,
            has_gpus: self.gpu.is_given(),
        };
        let all = choices.series()?;

        let refuse = |why: &str| Err(Failure::Unusable(why.to_owned()));
        if has_work && all.iter().any(|series| series.counter.is_scalar()) {
            return refuse("textbook and bitmask have no chunks, so --work cannot time them");
        }
        let mut names = BTreeSet::new();
        for series in &all {
            if !names.insert(series.to_string()) {
                return refuse(&format!(
                    "two counters are named {:?}; give each --program a name of its own",
                    series.counter.name()
                ));
            }
        }
        if self.gpu.is_given() && !all.iter().any(|series| series.counter.has_gpus()) {
            return refuse(
                "only the colour method runs on GPUs, so --gpu needs it among the methods",
            );
        }
        if !programs.is_empty()
            && let Some(n) = sizes.iter().find(|&&n| published::get(n).is_none())
        {
            return refuse(&format!(
                "no count of n = {n} is published, so another program's answer cannot be checked"
            ));
        }
        Ok(all)
    }
}
