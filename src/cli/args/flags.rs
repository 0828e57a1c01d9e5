//! Flags that several commands share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use queens::parts::PlanVersion;
use queens::{Checkpoint, Gpus, Method, Options, Problem, Simd};
use strum::VariantNames;

use super::parse;
use crate::cli::output::table::Format;

/// How to count.
#[derive(clap::Args)]
pub struct Engine {
    /// Counting method
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: Method,

    /// Plan: backtrack/1, colour/1, colour/2 or colour/3 [default: that of the journal, or else the fastest]
    #[arg(long, value_name = "NAME/VERSION")]
    plan: Option<PlanVersion>,

    /// Vector path
    #[arg(long, value_parser = simd(), default_value_t, ignore_case = true)]
    simd: Simd,

    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    pub gpu: GpuFlag,
}

impl Engine {
    /// How these flags run a count.
    pub fn options(&self) -> Options {
        self.gpu.gpus().into_iter().fold(self.threads.options().simd(self.simd), Options::gpu)
    }

    /// The count of `board`, by the method and the plan of these flags.
    pub fn problem(&self, board: impl Into<Problem>) -> Problem {
        self.plan.into_iter().fold(board.into().method(self.method), Problem::plan)
    }
}

/// The `--threads` flag.
#[derive(clap::Args)]
pub struct Threads {
    /// Threads [default: the CPUs that this process may use]
    #[arg(short = 'j', long, value_name = "T", value_parser = parse::threads, allow_negative_numbers = true)]
    threads: Option<usize>,
}

impl Threads {
    /// The library's options for this flag.
    pub fn options(&self) -> Options {
        self.threads.into_iter().fold(Options::new(), Options::threads)
    }
}

/// The `--gpu` flag.
#[derive(clap::Args)]
pub struct GpuFlag {
    /// Use every GPU too, or with --gpu=0,2 the devices that `queens self-test --gpu` lists under those numbers
    #[arg(long, value_name = "NUMBERS", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = parse::device)]
    gpu: Option<Vec<usize>>,
}

/// Whether this process may have loaded a driver.
static HAS_ASKED_FOR_GPUS: AtomicBool = AtomicBool::new(false);

impl GpuFlag {
    /// Whether it was given.
    pub fn is_given(&self) -> bool {
        self.gpu.is_some()
    }

    /// The devices that it chooses, if it was given. Each call's are opened apart.
    pub fn gpus(&self) -> Option<Gpus> {
        let numbers = self.gpu.as_ref()?;
        HAS_ASKED_FOR_GPUS.store(true, Ordering::Relaxed);
        Some(if numbers.is_empty() { Gpus::all() } else { Gpus::numbered(numbers.iter().copied()) })
    }

    /// Whether any command has taken devices from such a flag.
    pub fn was_used() -> bool {
        HAS_ASKED_FOR_GPUS.load(Ordering::Relaxed)
    }
}

/// The `--format` flag of the commands that give figures.
#[derive(clap::Args)]
pub struct Output {
    /// Output format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

/// The `--time-limit` flag.
#[derive(clap::Args)]
pub struct TimeLimit {
    /// Stop after this long and exit 3, such as 30s, 90m, 1d or 2:00:00
    #[arg(long, value_name = "TIME", value_parser = parse::duration, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
}

/// The `--no-host` flag.
#[derive(clap::Args)]
pub struct NoHost {
    /// Leave host names out of what is written, as for publishing it
    #[arg(long)]
    pub no_host: bool,
}

/// The flags that keep work in journals.
#[derive(clap::Args)]
pub struct Saving {
    /// Record each finished chunk here, and resume from it: a folder (DIR/), in which any number of runs share the work, or one journal
    #[arg(long, value_name = "DIR/|FILE", value_parser = checkpoint())]
    pub checkpoint: Option<PathBuf>,

    /// Also take the records and drops of this journal or folder as done, without writing to it
    #[arg(long, value_name = "PATH", requires = "checkpoint")]
    pub with: Vec<PathBuf>,
}

impl Saving {
    /// The checkpoint, if there is one.
    pub fn get(&self) -> Option<Checkpoint> {
        self.checkpoint.as_ref().map(|path| Checkpoint::new(path).also_read(&self.with))
    }
}

/// The `--limit` flag.
#[derive(clap::Args)]
pub struct Limit {
    /// Stop after this many
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| parse::whole(text, "the limit", 0..=u64::MAX))]
    limit: Option<u64>,
}

impl Limit {
    /// How many to take.
    pub fn get(&self) -> usize {
        self.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
    }
}

/// The `--seed` flag.
#[derive(clap::Args)]
pub struct Seed {
    /// Chooses the sample [default: a new one each time]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<u64>,
}

impl Seed {
    /// The seed, if one was given.
    pub fn get(&self) -> Option<u64> {
        self.seed
    }

    /// The seed that was given, or a short new one.
    pub fn or_new(&self) -> u64 {
        let clock =
            || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() % 1_000_000_000;
        self.seed.unwrap_or_else(|| clock() as u64)
    }
}

/// Reads a value of `--checkpoint`.
pub fn checkpoint() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if path.as_os_str() == "-" {
            return Err(
                "a checkpoint is read back, so it cannot be stdout; name a folder, such as q26/",
            );
        }
        Ok(path)
    })
}

/// Reads a value of `--simd`.
pub fn simd() -> impl TypedValueParser<Value = Simd> {
    PossibleValuesParser::new(Simd::VARIANTS).try_map(|name| name.parse::<Simd>())
}
