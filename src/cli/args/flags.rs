//! Flags that several commands share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use queens::{Gpus, Method, Options, PlanVersion, Problem, Simd};
use strum::VariantNames;

use super::parse;
use crate::cli::output::table::Format;

/// The flags that choose the hardware and the method of a count.
#[derive(clap::Args)]
pub struct Engine {
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    pub gpu: GpuFlag,

    /// Count by this method
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: Method,

    /// Use this instruction set
    #[arg(long, value_parser = simd(), default_value_t, ignore_case = true)]
    simd: Simd,

    /// Cut the count into chunks by this plan: backtrack/1, colour/1, colour/2 or colour/3. This is
    /// rarely needed [default: the plan of the journal being resumed, or else the method's newest]
    #[arg(long, value_name = "NAME/VERSION")]
    plan: Option<PlanVersion>,
}

impl Engine {
    /// Returns the library options for the threads, GPUs and instruction set that were chosen.
    pub fn options(&self) -> Options {
        let options = self.threads.options().simd(self.simd);
        match self.gpu.gpus() {
            Some(gpus) => options.gpu(gpus),
            None => options,
        }
    }

    /// Returns the problem of counting `board` by the method and the plan that were chosen.
    pub fn problem(&self, board: impl Into<Problem>) -> Problem {
        let problem = board.into().method(self.method);
        match self.plan {
            Some(plan) => problem.plan(plan),
            None => problem,
        }
    }
}

/// The `--threads` flag.
#[derive(clap::Args)]
pub struct Threads {
    /// Use this many threads [default: one for each CPU that this process may use]
    #[arg(short = 'j', long, value_name = "T")]
    #[arg(value_parser = parse::threads, allow_negative_numbers = true)]
    threads: Option<usize>,
}

impl Threads {
    /// Returns the default library options, with the number of threads if it was given.
    pub fn options(&self) -> Options {
        match self.threads {
            Some(threads) => Options::new().threads(threads),
            None => Options::new(),
        }
    }
}

/// The `--gpu` flag.
#[derive(clap::Args)]
pub struct GpuFlag {
    /// Use every GPU as well as the CPU, or with --gpu=0,2 only those devices.
    /// `queens self-test --gpu` lists the devices' numbers
    #[arg(long, value_name = "NUMBERS", num_args = 0..=1, require_equals = true)]
    #[arg(value_delimiter = ',', value_parser = parse::device)]
    gpu: Option<Vec<usize>>,
}

/// Whether this process has requested GPUs, and so may have loaded a driver.
static GPUS_REQUESTED: AtomicBool = AtomicBool::new(false);

impl GpuFlag {
    /// Returns whether `--gpu` was given.
    pub fn is_given(&self) -> bool {
        self.gpu.is_some()
    }

    /// Returns the devices that `--gpu` chooses, if it was given. Each result opens its devices
    /// separately from any other.
    pub fn gpus(&self) -> Option<Gpus> {
        let numbers = self.gpu.as_ref()?;
        GPUS_REQUESTED.store(true, Ordering::Relaxed);
        Some(if numbers.is_empty() { Gpus::all() } else { Gpus::numbered(numbers.iter().copied()) })
    }

    /// Returns whether [`Self::gpus`] has returned devices at any time in this process.
    pub fn was_used() -> bool {
        GPUS_REQUESTED.load(Ordering::Relaxed)
    }
}

/// The `--format` flag of the commands that print figures.
#[derive(clap::Args)]
pub struct Output {
    /// Print the result in this format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

/// The `--time-limit` flag.
#[derive(clap::Args)]
pub struct TimeLimit {
    /// Stop after this long, with exit status 3. Write a time as 30s, 90m, 1d or 2:00:00
    #[arg(long, value_name = "TIME", value_parser = parse::duration, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
}

/// The `--no-host` flag.
#[derive(clap::Args)]
pub struct NoHost {
    /// Leave host names out of the output and the journals, so that they can be published
    #[arg(long)]
    pub no_host: bool,
}

/// The `--limit` flag.
#[derive(clap::Args)]
pub struct Limit {
    /// Stop after this many results
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| parse::whole(text, "the limit", 0..=u64::MAX))]
    limit: Option<u64>,
}

impl Limit {
    /// Returns the number of results to take, which is `usize::MAX` if there is no limit.
    pub fn get(&self) -> usize {
        self.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
    }
}

/// The `--seed` flag.
#[derive(clap::Args)]
pub struct Seed {
    /// Choose the random sample with this seed [default: a new seed each time]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<u64>,
}

impl Seed {
    /// Returns the seed, if one was given.
    pub fn get(&self) -> Option<u64> {
        self.seed
    }

    /// Returns the seed that was given, or else one from the clock that is short enough to retype.
    pub fn or_new(&self) -> u64 {
        let clock =
            || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() % 1_000_000_000;
        self.seed.unwrap_or_else(|| clock() as u64)
    }
}

/// Returns the parser for the value of `--checkpoint`, which refuses `-`.
pub fn checkpoint() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if path.as_os_str() == "-" {
            return Err(
                "a checkpoint must be read back, so it cannot be stdout; name a folder, such as q26/",
            );
        }
        Ok(path)
    })
}

/// Returns the parser for the value of `--simd`.
pub fn simd() -> impl TypedValueParser<Value = Simd> {
    PossibleValuesParser::new(Simd::VARIANTS).try_map(|name| name.parse::<Simd>())
}
