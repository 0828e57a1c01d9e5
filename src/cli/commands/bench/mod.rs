//! `queens bench`.
//!
//! [`stopwatch`] takes each [`series`] through the sizes, one [`trial`] at a time, and [`score`] times a fixed
//! workload. Those and [`saved`] exports all give [`measurement`]s, which [`comparison`] sets against a baseline and
//! [`page`] writes.

mod answer;
mod comparison;
pub mod launcher;
mod measurement;
mod page;
mod program;
mod saved;
mod score;
mod series;
mod stopwatch;
mod textbook;
mod trial;
mod usage;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use queens::machine::Gpu;
use queens::parts::PlanVersion;
use queens::{Gpus, Options, Shard, Simd, published};

use self::measurement::Measurement;
use self::page::Page;
use self::program::Programs;
use self::score::{Scorecard, Scoring};
use self::series::{Choices, MethodName, Series};
use self::stopwatch::Stopwatch;
use self::trial::Trial;
use crate::cli::args::flags::{self, GpuFlag};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::exports::{Exports, Results};
use crate::cli::output::machine::{self, Machine};
use crate::cli::output::units;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Without `--max-time`, `--work` or `--gpu`: the longest run that is planned, which keeps the default
/// benchmark under a minute, and the longest that is allowed.
const DEFAULT_PATIENCE: Duration = Duration::from_millis(1500);
const DEFAULT_LIMIT: Duration = Duration::from_secs(60);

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

/// Score this machine, time methods and other programs, or compare saved runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Sizes, as MIN..MAX or a list such as 16,18 [default: 10..20, or 25 with --work, or else 22..24 with --gpu]
    #[arg(value_parser = sizes, allow_negative_numbers = true)]
    sizes: Option<Sizes>,

    /// Methods. The first two are scalar, on one thread [default: the first four; colour with --work or --gpu; queens with one --program, and none with more]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    method: Vec<MethodName>,

    /// Plans, such as colour/1,colour/2. Each takes the place of its method's fastest, and without --method only these are timed
    #[arg(long, value_name = "NAME/VERSION", value_delimiter = ',')]
    plan: Vec<PlanVersion>,

    /// Vector paths
    #[arg(long, value_parser = flags::simd(), value_delimiter = ',', ignore_case = true, default_value = "auto")]
    simd: Vec<Simd>,

    /// Thread counts [default: the CPUs that this process may use, and 1 too without --work]
    #[arg(short = 'j', long, value_name = "T", value_delimiter = ',', value_parser = parse::threads, allow_negative_numbers = true)]
    threads: Vec<usize>,

    #[command(flatten)]
    gpu: GpuFlag,

    /// Time only this shard of each count, such as 1/5000, and scale it to the whole
    #[arg(long, value_name = "I/K", conflicts_with = "program")]
    work: Option<Shard>,

    /// Give this machine one score, on fixed work, in about a minute
    #[arg(long, conflicts_with_all = ["sizes", "method", "plan", "work", "program", "repeats", "warmup", "max_time", "compare"])]
    score: bool,

    /// Score it on 1, 2, 4 and more threads, or on those of --threads
    #[arg(long, requires = "score")]
    scaling: bool,

    /// Keep scoring it on all threads for this long, show the pace, and exit 1 at a wrong value
    #[arg(long, value_name = "TIME", requires = "score", conflicts_with = "scaling", value_parser = parse::duration, allow_hyphen_values = true)]
    duration: Option<Duration>,

    /// Time nothing, and rank these saved scores, or compare these JSON or CSV exports with the first
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["sizes", "method", "plan", "simd", "threads", "gpu", "work", "program", "repeats", "warmup", "max_time"])]
    compare: Vec<PathBuf>,

    /// Timed runs of each
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000), allow_negative_numbers = true)]
    repeats: u32,

    /// Untimed runs before those [default: 1, or 0 with --work]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(0..=1000), allow_negative_numbers = true)]
    warmup: Option<u32>,

    /// Stop a run after this long, and skip sizes that would take longer [default: skip past 1500ms and stop at 1m; no limit with --work or --gpu]
    #[arg(long, value_name = "TIME", value_parser = parse::duration, allow_hyphen_values = true)]
    max_time: Option<Duration>,

    /// Give the ratios against this program, method, plan, saved file or CPU [default: the first]
    #[arg(long, value_name = "NAME", conflicts_with = "score")]
    baseline: Option<String>,

    #[command(flatten)]
    programs: Programs,
    #[command(flatten)]
    exports: Exports,
}

/// In order, without repeats.
#[derive(Clone)]
struct Sizes(Vec<u32>);

fn sizes(text: &str) -> Result<Sizes, String> {
    let mut sizes = Vec::new();
    for part in text.split(',') {
        sizes.extend(parse::range(part).unwrap_or_else(|| parse::range_end(part).map(|n| n..=n))?);
    }
    sizes.sort_unstable();
    sizes.dedup();
    Ok(Sizes(sizes))
}

pub fn run(args: &Args, console: Console) -> Outcome {
    args.exports.check(&args.compare)?;
    let supervisor = &Supervisor::new(console, Options::new(), None)?;
    let publish = |results: Option<&dyn Results>, ending: Outcome| {
        supervisor.wind_down();
        let saved = results
            .map_or(Ok(()), |results| args.exports.save(results, args.exports.stdout_format()));
        // Lost results matter more than a stop, and a wrong answer more than either.
        match (ending, saved) {
            (Err(Failure::Unfinished(_)), Err(lost @ Failure::Unusable(_))) => Err(lost),
            (ending, saved) => ending.and(saved),
        }
    };
    if args.score {
        let (score, ending) = args.scoring(supervisor)?.run();
        publish(score.map(Scorecard::new).as_ref().map(|card| card as _), ending)
    } else if args.compare.is_empty() {
        let (page, ending) = measure(args, supervisor)?;
        publish((!page.rows.is_empty()).then_some(&page), ending)
    } else {
        let page = read_saved(args)?;
        publish(Some(&page), comparison::verdict(&page.rows, console))
    }
}

/// Times what `args` ask for, and gives what finished with how the timing ended.
fn measure(args: &Args, supervisor: &Supervisor) -> Outcome<(Page, Outcome)> {
    let sizes = args.sizes();
    let series = args.series(&sizes)?;
    let untimed: Vec<Measurement> = series.iter().map(|series| series.measurement(0)).collect();
    comparison::check_name(&untimed, args.baseline.as_deref())?;
    for (series, &n) in series.iter().flat_map(|series| sizes.iter().map(move |n| (series, n))) {
        if let Some(program) = series.program() {
            args.exports.check(&program.paths(n, series.threads, &args.exports.paths()))?;
        }
    }
    let gpus = args.gpu.gpus();
    let devices = chosen(gpus.as_ref())?;
    let is_quick = args.work.is_none() && gpus.is_none();
    let limit = args.max_time.or(is_quick.then_some(DEFAULT_LIMIT));
    let stopwatch = Stopwatch {
        gpus: gpus.as_ref().map(|_| machine::models(&devices)),
        trial: Trial { supervisor, limit, work: args.work, gpus },
        warmup: args.warmup.unwrap_or(args.work.is_none().into()),
        repeats: args.repeats,
        goes_on: args.programs.count() > 1,
        patience: args.max_time.or(is_quick.then_some(DEFAULT_PATIENCE)),
    };
    let (machine, date) = (Machine::this(), units::utc(SystemTime::now()));
    let (rows, verdicts, ending) = stopwatch.measure_all(&series, &sizes);
    let mut rows: Vec<_> = rows
        .into_iter()
        .map(|row| Measurement { date: date.clone(), ..row }.on(&machine))
        .collect();
    comparison::compare(&mut rows, args.baseline.as_deref());
    let sources =
        format!("{machine}\n{}", machine::devices(&devices)).lines().map(str::to_owned).collect();
    Ok((
        Page { rows, sources, baseline: args.baseline.clone(), machine: Some(machine), verdicts },
        ending,
    ))
}

/// The devices that `gpus` choose, if there are any to choose.
fn chosen(gpus: Option<&Gpus>) -> Outcome<Vec<Gpu>> {
    Ok(gpus.map(Gpus::chosen).transpose()?.unwrap_or_default())
}

/// The exports of `--compare`, set against their baseline.
fn read_saved(args: &Args) -> Outcome<Page> {
    // Tables leave out the folder that all the files are in.
    let mut folders = args.compare[0].ancestors().skip(1);
    let shared = folders.find(|folder| args.compare.iter().all(|path| path.starts_with(folder)));
    let files = args.compare.iter().map(|path| saved::read(path, shared.unwrap_or(Path::new(""))));
    let mut rows = files.collect::<Outcome<Vec<_>>>()?.concat();
    let kind = |row: &Measurement| row.score.as_ref().map(|score| score.workload);
    if let Some(other) = rows.iter().find(|row| kind(row) != kind(&rows[0])) {
        let [a, b] = [&rows[0], other].map(|row| {
            let what = kind(row)
                .map_or("times".to_owned(), |workload| format!("a score of workload {workload}"));
            format!("{} has {what}", row.file.as_deref().unwrap_or_default())
        });
        return Err(Failure::Unusable(format!(
            "{a} and {b}, which cannot be compared; compare each kind by itself"
        )));
    }
    comparison::check_name(&rows, args.baseline.as_deref())?;
    if rows[0].score.is_some() {
        score::rank(&mut rows);
    }
    let mut sources = Vec::new();
    for row in &rows {
        // The name of one of several machines in a file already describes it.
        let machine = format!(": {}", row.machine());
        let source = row.origin.as_deref().unwrap_or_default().replace(&machine, "") + &machine;
        sources.extend((!sources.contains(&source)).then_some(source));
    }
    comparison::compare(&mut rows, args.baseline.as_deref());
    rows.sort_by_key(|row| row.n);
    Ok(Page { rows, sources, baseline: args.baseline.clone(), machine: None, verdicts: Vec::new() })
}

impl Args {
    fn scoring<'a>(&self, supervisor: &'a Supervisor) -> Outcome<Scoring<'a>> {
        let [simd] = self.simd[..] else {
            return Err(Failure::Unusable("--score takes one --simd".to_owned()));
        };
        let most = self.threads.iter().copied().max().unwrap_or_else(machine::usable_cpus);
        let mut threads = [&self.threads[..], &[1, most]].concat();
        if self.scaling && self.threads.len() < 2 {
            threads.extend((0..=most.ilog2()).map(|power| 1 << power));
        }
        threads.retain(|&threads| self.duration.is_none() || threads == most);
        threads.sort_unstable();
        threads.dedup();
        let gpus = chosen(self.gpu.gpus().as_ref())?;
        Ok(Scoring {
            supervisor,
            threads,
            simd: series::vector_path(simd)?,
            gpus,
            duration: self.duration,
        })
    }

    fn sizes(&self) -> Vec<u32> {
        match &self.sizes {
            Some(Sizes(sizes)) => sizes.clone(),
            None if self.work.is_some() => vec![25],
            None if self.gpu.is_given() => (22..=24).collect(),
            None => (10..=20).collect(),
        }
    }

    /// What to time, if it can all be timed at these `sizes`.
    fn series(&self, sizes: &[u32]) -> Outcome<Vec<Series>> {
        use MethodName::{Backtrack, Bitmask, Colour, Queens, Textbook};
        let programs = self.programs.all()?;
        let mut methods = match programs.len() {
            _ if !self.method.is_empty() || !self.plan.is_empty() => self.method.clone(),
            0 if self.work.is_some() || self.gpu.is_given() => vec![Colour],
            0 => vec![Textbook, Bitmask, Backtrack, Colour],
            2.. if !self.gpu.is_given() => Vec::new(),
            _ => vec![Queens],
        };
        // A method that is named as the baseline has been asked for too.
        let baseline = self
            .baseline
            .iter()
            .filter(|&name| programs.iter().all(|program| program.name != *name));
        methods.extend(baseline.filter_map(|name| MethodName::from_str(name, true).ok()));
        let defaults = [1, machine::usable_cpus()];
        let threads = if self.threads.is_empty() {
            &defaults[usize::from(self.work.is_some())..]
        } else {
            &self.threads
        };
        let all = Choices {
            methods: &methods,
            plans: &self.plan,
            paths: &self.simd,
            programs: &programs,
            threads,
            has_gpus: self.gpu.is_given(),
        }
        .series()?;

        let has_twin =
            |(at, a): &(usize, &Series)| all[..*at].iter().any(|b| a.to_string() == b.to_string());
        let unpublished =
            sizes.iter().find(|&&n| published::get(n).is_none() && !programs.is_empty());
        let fault = if self.work.is_some() && all.iter().any(|series| series.counter.is_scalar()) {
            "textbook and bitmask have no chunks, so --work cannot time them".to_owned()
        } else if let Some((_, series)) = all.iter().enumerate().find(has_twin) {
            format!(
                "two counters are named {:?}; give each --program a name of its own",
                series.counter.name()
            )
        } else if self.gpu.is_given() && !all.iter().any(|series| series.counter.has_gpus()) {
            "only the colour method runs on GPUs, so --gpu needs it among the methods".to_owned()
        } else if let Some(n) = unpublished {
            format!(
                "no count of n = {n} is published, so another program's answer cannot be checked"
            )
        } else {
            return Ok(all);
        };
        Err(Failure::Unusable(fault))
    }
}
