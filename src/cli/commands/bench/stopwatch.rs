//! Which runs to make, and in what order.

use std::collections::BTreeMap;
use std::time::Duration;

use super::measurement::Measurement;
use super::series::{Counter, Series};
use super::trial::{Answer, Trial};
use super::verdicts::{Judgement, Verdict};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::units;
use crate::cli::terminal::warn;

/// About how many times longer each size takes than the one before.
const GROWTH: f64 = 6.5;
/// A plain baseline starts no higher than this and works its way up to the sizes that were asked
/// for, which shows in a moment that one is out of its reach.
const SCOUTED_FROM: u32 = 11;
/// A run that is shorter than this is mostly starting threads, and says little of a larger one.
const TELLING_SECONDS: f64 = 0.01;

/// How to time.
pub struct Stopwatch<'a> {
    pub trial: Trial<'a>,
    pub warmup: u32,
    pub repeats: u32,
    /// A size is skipped if a smaller one shows that a run would take longer than this.
    pub patience: Option<Duration>,
    /// Whether the others go on when a program is wrong.
    pub goes_on: bool,
}

/// How far one series has got.
struct Entrant<'a> {
    series: &'a Series,
    /// The last size that it did, and its quickest time there.
    latest: Option<(u32, f64)>,
    /// Whether it has been skipped or stopped, and so takes no larger size.
    is_out: bool,
    /// The sizes at which its answer was wrong or unclear.
    faults: Vec<(u32, Judgement)>,
}

impl Stopwatch<'_> {
    /// Times each series at each size that it can do in time. It gives what finished, in order of
    /// series and then size, however the work ended.
    pub fn measure_all<'a>(
        &self,
        all: &'a [Series],
        sizes: &[u32],
    ) -> (Vec<Measurement<'a>>, Vec<Verdict>, Outcome) {
        let mut entrants: Vec<_> = all
            .iter()
            .map(|series| Entrant { series, latest: None, is_out: false, faults: Vec::new() })
            .collect();
        // Other programs go first, so that a missing one is found at once.
        entrants.sort_by_key(|entrant| !matches!(entrant.series.counter, Counter::Program(_)));
        let mut measurements = Vec::new();
        let mut ending =
            sizes.iter().try_for_each(|&n| self.measure_size(n, &mut entrants, &mut measurements));
        if ending.is_ok() && measurements.is_empty() {
            let advice = "raise --max-time, or time a shard of the count, as with --work 1/5000";
            ending =
                Err(Failure::Unfinished(format!("unfinished: no run ended in time; {advice}")));
        }
        measurements
            .sort_by_key(|measurement| all.iter().position(|series| series == measurement.series));
        let mut worst = BTreeMap::new();
        for Entrant { series, faults, .. } in
            entrants.iter().filter(|entrant| matches!(entrant.series.counter, Counter::Program(_)))
        {
            let timed = measurements
                .iter()
                .filter(|timed| timed.series == *series)
                .map(|timed| (timed.n, Judgement::Right));
            for (n, verdict) in sizes
                .iter()
                .map(|&n| (n, Judgement::Skipped))
                .chain(timed)
                .chain(faults.iter().copied())
            {
                let worst = worst.entry((series.counter.name(), n)).or_insert(verdict);
                *worst = verdict.max(*worst);
            }
        }
        (
            measurements,
            worst
                .into_iter()
                .map(|((program, n), verdict)| Verdict { program, n, verdict })
                .collect(),
            ending,
        )
    }

    /// At one size the series take turns, so that a slow spell of the machine falls on all alike.
    fn measure_size<'a>(
        &self,
        n: u32,
        entrants: &mut [Entrant<'a>],
        all: &mut Vec<Measurement<'a>>,
    ) -> Outcome {
        let (console, first) = (self.trial.supervisor.console, all.len());
        for entrant in entrants.iter_mut().filter(|entrant| !entrant.is_out) {
            if !self.is_in_reach(entrant, n)? {
                entrant.is_out = true;
                console.note(format_args!(
                    "{}: skipped from n = {n} up; --max-time allows longer runs",
                    entrant.series
                ));
            }
        }
        for round in 0..self.warmup + self.repeats {
            for entrant in entrants.iter_mut().filter(|entrant| !entrant.is_out) {
                let series = entrant.series;
                if entrant.faults.last().is_some_and(|&(size, _)| size == n) {
                    continue;
                }
                let may_fail = self.goes_on && matches!(series.counter, Counter::Program(_));
                let finished = match self.trial.run(series, n) {
                    Err(Failure::Negative(why)) if may_fail => Err((why, Judgement::Wrong)),
                    Err(Failure::Unusable(why)) if may_fail => Err((why, Judgement::Unclear)),
                    Err(failure @ Failure::Unfinished(_)) => return Err(failure),
                    Err(failure) => {
                        discard(all, first, series);
                        return Err(failure);
                    }
                    Ok(finished) => Ok(finished),
                };
                let Ok(finished) = finished.map_err(|(why, verdict)| {
                    warn(why);
                    entrant.faults.push((n, verdict));
                    discard(all, first, series);
                }) else {
                    continue;
                };
                let Some((answer, usage)) = finished else {
                    entrant.is_out = true;
                    let limit = units::duration(self.trial.limit.unwrap_or_default());
                    console.note(format_args!(
                        "n = {n}: {series}: stopped after {limit}; --max-time allows longer runs"
                    ));
                    continue;
                };
                check_agreement(n, &answer, &all[first..])?;
                match all[first..].iter_mut().find(|measurement| measurement.series == series) {
                    _ if round < self.warmup => {}
                    Some(measurement) => measurement.runs.push(usage),
                    None => all.push(Measurement { series, n, answer, runs: vec![usage] }),
                }
            }
        }
        for measurement in &all[first..] {
            let time = measurement.seconds();
            console.note(format_args!(
                "n = {n}: {}: {}",
                measurement.series,
                units::seconds(time.median)
            ));
            let entrant = entrants.iter_mut().find(|entrant| entrant.series == measurement.series);
            entrant.into_iter().for_each(|entrant| entrant.latest = Some((n, time.least)));
        }
        Ok(())
    }

    fn is_in_reach(&self, entrant: &mut Entrant<'_>, n: u32) -> Outcome<bool> {
        let in_time = |latest: Option<(u32, f64)>, n: u32| {
            latest.zip(self.patience).is_none_or(|((last, seconds), patience)| {
                seconds * GROWTH.powi((n - last) as i32) <= patience.as_secs_f64()
            })
        };
        if !entrant.series.counter.is_baseline() {
            return Ok(in_time(entrant.latest, n)
                || entrant.latest.is_some_and(|(_, seconds)| seconds < TELLING_SECONDS));
        }
        for smaller in entrant.latest.map_or(SCOUTED_FROM, |(last, _)| last + 1)..n {
            let finished = if in_time(entrant.latest, smaller) {
                self.trial.run(entrant.series, smaller)?
            } else {
                None
            };
            let Some((_, usage)) = finished else { return Ok(false) };
            entrant.latest = Some((smaller, usage.seconds));
        }
        Ok(in_time(entrant.latest, n))
    }
}

/// Removes the times of `series` from position `first` on, since it has not been right every time.
fn discard(all: &mut Vec<Measurement<'_>>, first: usize, series: &Series) {
    all.extract_if(first.., |measurement| measurement.series == series).for_each(drop);
}

/// Every run of one shard must give the same values, whether or not a digest is kept for it.
fn check_agreement(n: u32, answer: &Answer, earlier: &[Measurement<'_>]) -> Outcome {
    for measurement in earlier {
        if let (Answer::Shard(_, new, _), Answer::Shard(_, old, _)) = (answer, &measurement.answer)
            && new.plan == old.plan
            && new.digest != old.digest
        {
            return Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: two runs give the digests {} and {}",
                old.digest, new.digest
            )));
        }
    }
    Ok(())
}
