//! Timing counts, and the figures that compare the timings.

use std::fmt;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use queens::{Error, Method, Simd, published, reference};
use serde_json::{Value, json};

use crate::cli::args::SimdName;
use crate::cli::commands::count::verdict;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::session::Session;
use crate::cli::units;

/// About how many times longer each size takes than the one before.
const GROWTH: f64 = 6.5;
/// A plain baseline cannot be interrupted in good order, so it starts no higher than this and
/// works its way up to the sizes that were asked for.
const SCOUTED_FROM: u32 = 11;

/// What can be timed, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Contender {
    /// An array of columns, with a test against each earlier queen
    Textbook,
    /// Scalar bitmasks, with mirror symmetry
    Bitmask,
    /// The vector backtracker
    Backtrack,
    /// The colour split
    #[value(alias = "color")]
    Colour,
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One way to count, to be timed at each size.
#[derive(Clone, Copy, PartialEq)]
pub struct Series {
    pub method: Contender,
    /// `None` for the scalar baselines.
    pub simd: Option<Simd>,
    pub threads: usize,
}

impl Series {
    /// Each combination that makes sense, once.
    pub fn all(
        methods: &[Contender],
        paths: &[SimdName],
        threads: &[usize],
    ) -> Result<Vec<Series>, Error> {
        let (available, mut all) = (Simd::available(), Vec::new());
        for &method in methods {
            for simd in paths.iter().map(|&name| Simd::from(name)) {
                let simd = *available
                    .iter()
                    .find(|&&path| simd == Simd::Auto || path == simd)
                    .ok_or(Error::SimdUnavailable(simd))?;
                for &threads in threads {
                    let tuned = Series { method, simd: Some(simd), threads };
                    let series = if method < Contender::Backtrack {
                        Series { method, simd: None, threads: 1 }
                    } else {
                        tuned
                    };
                    if !all.contains(&series) {
                        all.push(series);
                    }
                }
            }
        }
        Ok(all)
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.simd {
            Some(simd) => write!(
                f,
                "{}, {simd}, {}",
                self.method,
                units::plural(self.threads as u64, "thread")
            ),
            None => write!(f, "{}", self.method),
        }
    }
}

/// The timed runs of one series at one size.
pub struct Measurement {
    pub series: Series,
    pub n: u32,
    solutions: u128,
    /// In seconds by the clock, quickest first. There is at least one.
    times: Vec<f64>,
}

impl Measurement {
    pub fn median(&self) -> f64 {
        (self.times[(self.times.len() - 1) / 2] + self.times[self.times.len() / 2]) / 2.0
    }

    /// Its row in a report, compared with `all` the measurements.
    pub fn fields(&self, all: &[Measurement]) -> Value {
        let time = |series: Series, n: u32| {
            all.iter().find(|other| (other.series, other.n) == (series, n)).map(Self::median)
        };
        let (median, series, fastest, slowest) =
            (self.median(), self.series, self.times[0], self.times[self.times.len() - 1]);
        let baseline = all.iter().find(|other| other.n == self.n);
        let parallel = time(Series { threads: 1, ..series }, self.n)
            .filter(|_| series.threads > 1)
            .map(|alone| alone / median);
        json!({
            "method": series.method.to_string(),
            "simd": series.simd.map(|simd| simd.to_string()),
            "threads": series.threads,
            "n": self.n,
            "solutions": self.solutions.to_string(),
            "repeats": self.times.len(),
            "seconds": median,
            "seconds_min": fastest,
            "seconds_max": slowest,
            "spread_percent": 100.0 * (slowest - fastest) / median,
            "baseline": baseline.map(|baseline| baseline.series.to_string()),
            "speedup": baseline.map(|baseline| baseline.median() / median),
            "parallel_speedup": parallel,
            "efficiency": parallel.map(|speedup| speedup / series.threads as f64),
            "growth": self.n.checked_sub(1).and_then(|smaller| time(series, smaller)).map(|smaller| median / smaller),
        })
    }
}

/// How to time.
pub struct Stopwatch<'a> {
    pub session: &'a Session,
    pub warmup: u32,
    pub repeats: u32,
    pub max_time: Duration,
}

impl Stopwatch<'_> {
    /// Times each series at each size that it can do in time. At one size the series take turns,
    /// so that a slow spell of the machine falls on all of them alike.
    pub fn measure_all(&self, all: &[Series], sizes: &[u32]) -> Outcome<Vec<Measurement>> {
        // For each series, the last size that it did and its quickest time there.
        let mut latest: Vec<Option<(u32, f64)>> = vec![None; all.len()];
        let mut measurements = Vec::new();
        for &n in sizes {
            let mut running = Vec::new();
            for (&series, latest) in all.iter().zip(&mut latest) {
                if self.is_in_reach(series, n, latest)? {
                    running
                        .push((Measurement { series, n, solutions: 0, times: Vec::new() }, latest));
                }
            }
            for round in 0..self.warmup + self.repeats {
                for (measurement, _) in &mut running {
                    let seconds;
                    (measurement.solutions, seconds) = self.time(measurement.series, n)?;
                    measurement.times.extend((round >= self.warmup).then_some(seconds));
                }
            }
            for (mut measurement, latest) in running {
                measurement.times.sort_by(f64::total_cmp);
                *latest = Some((n, measurement.times[0]));
                self.session.console.note(format_args!(
                    "n = {n}: {}: {}",
                    measurement.series,
                    units::seconds(measurement.median())
                ));
                measurements.push(measurement);
            }
        }
        for (series, latest) in all.iter().zip(latest) {
            if let Some(n) = sizes.iter().find(|&&n| latest.is_none_or(|(last, _)| last < n)) {
                self.session.console.note(format_args!(
                    "{series}: skipped from n = {n} up; --max-time allows longer runs"
                ));
            }
        }
        measurements
            .sort_by_key(|measurement| all.iter().position(|&series| series == measurement.series));
        Ok(measurements)
    }

    fn is_in_reach(
        &self,
        series: Series,
        n: u32,
        latest: &mut Option<(u32, f64)>,
    ) -> Outcome<bool> {
        let in_time = |latest: Option<(u32, f64)>, n: u32| {
            latest.is_none_or(|(last, seconds)| {
                seconds * GROWTH.powi((n - last) as i32) <= self.max_time.as_secs_f64()
            })
        };
        if series.simd.is_none() {
            for smaller in latest.map_or(SCOUTED_FROM, |(last, _)| last + 1)..n {
                if !in_time(*latest, smaller) {
                    return Ok(false);
                }
                *latest = Some((smaller, self.time(series, smaller)?.1));
            }
        }
        // A run of a few milliseconds is mostly starting threads, and says little of a larger one.
        Ok(in_time(*latest, n)
            || (series.simd.is_some() && latest.is_some_and(|(_, seconds)| seconds < 0.01)))
    }

    /// Counts once, checks the count, and gives it with the seconds that it took.
    fn time(&self, series: Series, n: u32) -> Outcome<(u128, f64)> {
        self.session.rest();
        let started = Instant::now();
        let tuned = |method: Method| -> Outcome<u128> {
            let simd = series.simd.unwrap_or_default();
            let count = self.session.call(|options| {
                queens::count(n, &options.clone().method(method).simd(simd).threads(series.threads))
            })?;
            verdict(&count, false).map(|_| count.solutions)
        };
        let solutions = match series.method {
            Contender::Textbook => reference::textbook(n)?,
            Contender::Bitmask => reference::bitmask(n)?,
            Contender::Backtrack => tuned(Method::Backtrack)?,
            Contender::Colour => tuned(Method::Colour)?,
        };
        let seconds = started.elapsed().as_secs_f64().max(1e-9);
        if published::get(n).is_some_and(|row| row.solutions != solutions) {
            return Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: {series} gives {solutions}"
            )));
        }
        Ok((solutions, seconds))
    }
}
