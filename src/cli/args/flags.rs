//! Flags that several commands share.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use queens::{Method, Options, PlanVersion, Simd};

use super::parse;
use crate::cli::output::table::Format;

/// How to count.
#[derive(clap::Args)]
pub struct Engine {
    /// Counting method
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: MethodName,

    /// Plan: backtrack/1, colour/1, colour/2 or colour/3 [default: that of the journal, or else the fastest]
    #[arg(long, value_name = "NAME/VERSION")]
    plan: Option<PlanVersion>,

    /// Vector path
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    simd: SimdName,

    #[command(flatten)]
    threads: Threads,
}

impl Engine {
    /// The library's options for these flags.
    pub fn options(&self) -> Options {
        let method = match self.method {
            MethodName::Auto => Method::Auto,
            MethodName::Backtrack => Method::Backtrack,
            MethodName::Colour => Method::Colour,
        };
        let options = self.threads.options().method(method).simd(self.simd.into());
        self.plan.into_iter().fold(options, Options::plan)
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
    /// Record each finished chunk here, and resume from it: a folder (DIR/) that any number of runs may share, or one journal
    #[arg(long, value_name = "DIR/|FILE")]
    pub checkpoint: Option<PathBuf>,

    /// Also take the records and drops of this journal or folder as done, without writing to it
    #[arg(long, value_name = "PATH", requires = "checkpoint")]
    with: Vec<PathBuf>,
}

impl Saving {
    /// `options`, with these flags.
    pub fn apply(&self, options: Options) -> Options {
        self.checkpoint.iter().fold(options, Options::checkpoint).also_read(&self.with)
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

#[derive(Clone, Copy, Default, ValueEnum)]
enum MethodName {
    /// The fastest that applies
    #[default]
    Auto,
    /// Bitmask backtracking, many boards at a time
    Backtrack,
    /// Count the two colours apart and multiply
    #[value(alias = "color")]
    Colour,
}

/// The values of `--simd`.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum SimdName {
    #[default]
    Auto,
    Avx512,
    Avx2,
    Neon,
    Portable,
}

impl From<SimdName> for Simd {
    fn from(name: SimdName) -> Self {
        match name {
            SimdName::Auto => Simd::Auto,
            SimdName::Avx512 => Simd::Avx512,
            SimdName::Avx2 => Simd::Avx2,
            SimdName::Neon => Simd::Neon,
            SimdName::Portable => Simd::Portable,
        }
    }
}
