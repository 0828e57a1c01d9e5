//! `queens bench`.
//!
//! [`stopwatch`] takes each [`series`] through the sizes, one [`trial`] at a time, and [`export`]
//! writes what it measured. [`compare`] sets [`saved`] exports side by side.

mod answer;
mod compare;
mod export;
mod files;
pub mod launcher;
mod measurement;
mod program;
mod saved;
mod score;
mod series;
mod stopwatch;
mod summary;
mod textbook;
mod trial;
mod usage;
mod verdicts;

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use queens::{Gpu, Gpus, Options, PlanVersion, Shard, Simd, published};

use self::compare::Comparison;
use self::export::Export;
use self::files::Files;
use self::program::Programs;
use self::score::{Ranking, Scoring};
use self::series::{Choices, Counter, MethodName, Series};
use self::stopwatch::Stopwatch;
use self::trial::Trial;
use crate::cli::args::flags::{self, GpuFlag, Output};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::machine;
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
  queens bench 17 -j 1 --program 'other=./other {N}'";

/// Score this machine, time methods and other programs, or compare saved runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Sizes, as MIN..MAX or a list such as 16,18 [default: 10..20, or 25 with --work, or else 22..24 with --gpu]
    #[arg(value_parser = sizes, allow_negative_numbers = true)]
    sizes: Option<Sizes>,

    /// Methods. The first two are plain scalar baselines, on one thread [default: all, or colour with --work, --gpu or --program]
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

    #[command(flatten)]
    programs: Programs,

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

    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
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
    args.files.check(&args.compare)?;
    match args.compare[..] {
        [] if args.score => args.scoring()?.run(&args.files, args.output.format, console),
        [] => measure(args, console),
        _ => compare(args, console),
    }
}

fn measure(args: &Args, console: Console) -> Outcome {
    let (sizes, is_whole) = (args.sizes(), args.work.is_none());
    let series = args.series(&sizes)?;
    let gpus = args.gpu.gpus();
    let devices = chosen(gpus.as_ref())?;
    let is_quick = is_whole && gpus.is_none();
    for Series { counter, threads, .. } in &series {
        if let Counter::Program(program) = counter {
            for &n in &sizes {
                args.files.check(&program.paths(n, *threads, &args.files.paths()))?;
            }
        }
    }
    let supervisor = &Supervisor::new(console, Options::new(), None)?;
    let stopwatch = Stopwatch {
        trial: Trial {
            supervisor,
            limit: args.max_time.or(is_quick.then_some(DEFAULT_LIMIT)),
            work: args.work,
            gpus,
        },
        warmup: args.warmup.unwrap_or(is_whole.into()),
        repeats: args.repeats,
        goes_on: series
            .iter()
            .filter(|series| matches!(series.counter, Counter::Program(_)))
            .map(|series| series.counter.name())
            .collect::<HashSet<_>>()
            .len()
            > 1,
        patience: args.max_time.or(is_quick.then_some(DEFAULT_PATIENCE)),
    };
    let (measurements, mut verdicts, mut ending) = stopwatch.measure_all(&series, &sizes);
    verdicts.retain(|_| stopwatch.goes_on);
    // A wrong program matters more than whatever ended the timing.
    ending = verdicts::conclude(&verdicts, console).and(ending);
    if measurements.is_empty() {
        return ending;
    }
    let export = Export::new(&measurements, &verdicts, &devices);
    // The results are printed even if they cannot be saved, since they may have taken hours.
    let saved = args.files.save(|out, format| export.write(out, format), &export.chart());
    verdict_first(saved.and(ending), export.write(&mut io::stdout(), args.output.format))
}

/// The devices that `gpus` choose, if there are any to choose.
fn chosen(gpus: Option<&Gpus>) -> Outcome<Vec<Gpu>> {
    Ok(gpus.map(Gpus::chosen).transpose()?.unwrap_or_default())
}

fn compare(args: &Args, console: Console) -> Outcome {
    let (mut times, mut scores) = (Vec::new(), Vec::new());
    for path in &args.compare {
        match saved::read(path)? {
            saved::Export::Times(saved) => times.push(saved),
            saved::Export::Score(saved) => scores.push(saved),
        }
    }
    if let Some((times, score)) = times.first().zip(scores.first()) {
        return Err(Failure::Unusable(format!(
            "{} is a score, but {} has times; compare each kind by itself",
            score.file, times.file
        )));
    } else if times.is_empty() {
        let ranking = Ranking::new(scores)?;
        args.files.save(|out, format| ranking.write(out, format), &ranking.chart())?;
        return Ok(ranking.write(&mut io::stdout(), args.output.format)?);
    }
    let comparison = Comparison::new(&times);
    args.files.save(|out, format| comparison.write(out, format), &comparison.chart())?;
    let written = comparison.write(&mut io::stdout(), args.output.format);
    verdict_first(comparison.verdict(console), written)
}

impl Args {
    fn scoring(&self) -> Outcome<Scoring> {
        let [simd] = self.simd[..] else {
            return Err(Failure::Unusable("--score takes one --simd".to_owned()));
        };
        let most = self.threads.iter().copied().max().unwrap_or_else(machine::usable_cpus);
        let mut threads = [&self.threads[..], &[1, most]].concat();
        threads.extend(
            (0..most.ilog2() + 1)
                .map(|power| 1 << power)
                .filter(|_| self.scaling && self.threads.len() < 2),
        );
        threads.retain(|&threads| self.duration.is_none() || threads == most);
        threads.sort_unstable();
        threads.dedup();
        Ok(Scoring {
            threads,
            simd,
            gpus: chosen(self.gpu.gpus().as_ref())?,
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
        let methods: &[MethodName] = match &self.method[..] {
            [] if !self.plan.is_empty() => &[],
            [] if self.work.is_some() || self.gpu.is_given() || self.programs.is_any() => {
                &[MethodName::Colour]
            }
            [] => clap::ValueEnum::value_variants(),
            named => named,
        };
        let defaults = [1, machine::usable_cpus()];
        let threads = if self.threads.is_empty() {
            &defaults[usize::from(self.work.is_some())..]
        } else {
            &self.threads
        };
        let all = Choices {
            methods,
            plans: &self.plan,
            paths: &self.simd,
            programs: &self.programs.all()?,
            threads,
            has_gpus: self.gpu.is_given(),
        }
        .series()?;

        let has_twin =
            |(at, a): &(usize, &Series)| all[..*at].iter().any(|b| a.to_string() == b.to_string());
        let unpublished =
            sizes.iter().find(|&&n| published::get(n).is_none() && self.programs.is_any());
        let fault = if self.work.is_some() && all.iter().any(|series| series.counter.is_baseline())
        {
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
