//! Flags that several commands share, and the parsing of values.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use queens::{MAX_COUNT_N, MAX_THREADS, Method, Options, Shard, Simd};

use super::report::Format;

/// How to count.
#[derive(clap::Args)]
pub struct Engine {
    /// Counting method
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: MethodName,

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
        self.threads.options().method(method).simd(self.simd.into())
    }
}

/// The `--threads` flag.
#[derive(clap::Args)]
pub struct Threads {
    /// Threads [default: the CPUs that this process may use]
    #[arg(short = 'j', long, value_name = "T", value_parser = threads, allow_negative_numbers = true)]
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
    /// Stop after this long and exit 3, such as 30s, 90m, 2h or 1d
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
}

/// The `--limit` flag.
#[derive(clap::Args)]
pub struct Limit {
    /// Stop after this many
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| whole(text, "the limit", 0..=u64::MAX))]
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

/// A whole number within `range`, which the error calls `what`.
pub fn whole(text: &str, what: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!("{what} must be a whole number from {} to {}", range.start(), range.end())
    })
}

/// A board size of at most `MAX`.
pub fn size<const MAX: u32>(text: &str) -> Result<u32, String> {
    whole(text, "n", 0..=MAX.into()).map(|n| n as u32)
}

/// A number of threads.
pub fn threads(text: &str) -> Result<usize, String> {
    whole(text, "the number of threads", 1..=MAX_THREADS as u64).map(|threads| threads as usize)
}

/// `MIN..MAX`, with both ends included. `None` for text that is no range.
pub fn range(text: &str) -> Option<Result<RangeInclusive<u32>, String>> {
    let (min, max) = text.split_once("..=").or_else(|| text.split_once(".."))?;
    Some(
        size::<MAX_COUNT_N>(min)
            .and_then(|min| Ok(min..=size::<MAX_COUNT_N>(max)?))
            .and_then(nonempty),
    )
}

/// `sizes`, if it has any.
pub fn nonempty(sizes: RangeInclusive<u32>) -> Result<RangeInclusive<u32>, String> {
    if sizes.is_empty() {
        return Err(format!(
            "the range {}..{} is empty: put the smaller size first",
            sizes.start(),
            sizes.end()
        ));
    }
    Ok(sizes)
}

/// A length of time. It needs a unit, since Slurm would read a bare number as minutes and `sleep`
/// as seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    // In lower case, as `90M` would otherwise be 90 months.
    humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| "give a time with its unit, such as 30s, 90m, 2h or 1d".to_owned())
}

/// `I/K`.
pub fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let (index, count) =
        numbers.ok_or("write shard I of K as I/K, counting from 1, such as 3/64")?;
    Shard::new(index, count).map_err(|error| error.to_string())
}
