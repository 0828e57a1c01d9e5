//! Timing counts.

use std::time::{Duration, Instant};

use queens::{Method, Options, PlanVersion, published, reference};

use super::measurement::Measurement;
use super::series::{Contender, Series};
use super::textbook;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::units;
use crate::cli::output::verdict::verdict;
use crate::cli::supervisor::Supervisor;

/// About how many times longer each size takes than the one before.
const GROWTH: f64 = 6.5;
/// A plain baseline cannot be interrupted in good order, so it starts no higher than this and
/// works its way up to the sizes that were asked for.
const SCOUTED_FROM: u32 = 11;

/// How to time.
pub struct Stopwatch<'a> {
    pub supervisor: &'a Supervisor,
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
                    running.push((
                        Measurement { series, n, solutions: 0, plan: None, times: Vec::new() },
                        latest,
                    ));
                }
            }
            for round in 0..self.warmup + self.repeats {
                for (measurement, _) in &mut running {
                    let seconds;
                    ((measurement.solutions, measurement.plan), seconds) =
                        self.time(measurement.series, n)?;
                    measurement.times.extend((round >= self.warmup).then_some(seconds));
                }
            }
            for (mut measurement, latest) in running {
                measurement.times.sort_by(f64::total_cmp);
                *latest = Some((n, measurement.times[0]));
                self.supervisor.console.note(format_args!(
                    "n = {n}: {}: {}",
                    measurement.series,
                    units::seconds(measurement.median())
                ));
                measurements.push(measurement);
            }
        }
        for (series, latest) in all.iter().zip(latest) {
            if let Some(n) = sizes.iter().find(|&&n| latest.is_none_or(|(last, _)| last < n)) {
                self.supervisor.console.note(format_args!(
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

    /// Counts once, checks the count, and gives it and its plan with the seconds that it took.
    fn time(&self, series: Series, n: u32) -> Outcome<((u128, Option<PlanVersion>), f64)> {
        self.supervisor.rest();
        let started = Instant::now();
        let tuned = |method: Method| -> Outcome<_> {
            let simd = series.simd.unwrap_or_default();
            let count = self.supervisor.call(|options| {
                let options = options.clone().method(method).simd(simd).threads(series.threads);
                queens::count(n, &series.plan.into_iter().fold(options, Options::plan))
            })?;
            verdict(&count).map(|_| (count.solutions, Some(count.plan)))
        };
        let (solutions, plan) = match series.method {
            Contender::Textbook => (textbook::count(n), None),
            Contender::Bitmask => (reference::count(n)?, None),
            Contender::Backtrack => tuned(Method::Backtrack)?,
            Contender::Colour => tuned(Method::Colour)?,
        };
        let seconds = started.elapsed().as_secs_f64().max(1e-9);
        if published::get(n).is_some_and(|row| row.solutions != solutions) {
            return Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: {series} gives {solutions}"
            )));
        }
        Ok(((solutions, plan), seconds))
    }
}
