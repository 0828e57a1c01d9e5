//! Which runs to make, and in what order.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::measurement::Measurement;
use super::series::Series;
use super::trial::{Timed, Trial};
use super::usage::Usage;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::spread::Spread;
use crate::cli::output::{escape, units};
use crate::cli::terminal::warn;

/// About how many times longer each size takes than the one before.
const GROWTH: f64 = 6.5;
/// A scalar baseline starts no higher than this and works its way up to the sizes that were asked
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
    /// The models of the devices of `--gpu`.
    pub gpus: Option<String>,
}

/// What became of one program at one size.
#[derive(Serialize)]
pub struct Verdict {
    program: String,
    n: u32,
    verdict: Judgement,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
enum Judgement {
    #[strum(to_string = "not finished in time")]
    Skipped,
    #[strum(to_string = "right")]
    Right,
    #[strum(to_string = "UNCLEAR: it needs --answer, or could not be started")]
    Unclear,
    #[strum(to_string = "WRONG")]
    Wrong,
}

/// How far one series has got.
struct Entrant<'a> {
    series: &'a Series,
    /// At each size, what it computed and its timed runs, or else why it has no time there.
    results: BTreeMap<u32, Result<(Timed, Vec<Usage>), Judgement>>,
    /// The last size that it did, and its quickest time there.
    latest: Option<(u32, f64)>,
    /// Whether it has been skipped or stopped, and so takes no larger size.
    is_out: bool,
}

impl Stopwatch<'_> {
    /// Times each series at each size that it can do in time. It gives what finished, in order of
    /// series and then size, however the work ended.
    pub fn measure_all(
        &self,
        all: &[Series],
        sizes: &[u32],
    ) -> (Vec<Measurement>, Vec<Verdict>, Outcome) {
        let entrant =
            |series| Entrant { series, results: BTreeMap::new(), latest: None, is_out: false };
        let mut entrants: Vec<Entrant<'_>> = all.iter().map(entrant).collect();
        let mut ending = sizes.iter().try_for_each(|&n| self.measure_size(n, &mut entrants));
        let mut measurements = Vec::new();
        let mut worst = BTreeMap::new();
        for Entrant { series, results, .. } in entrants {
            for &n in sizes.iter().filter(|_| self.goes_on && series.program().is_some()) {
                let result = results.get(&n).unwrap_or(&Err(Judgement::Skipped));
                let judgement = result.as_ref().err().copied().unwrap_or(Judgement::Right);
                let worst = worst.entry((series.counter.name(), n)).or_insert(judgement);
                *worst = judgement.max(*worst);
            }
            for (mut timed, runs) in
                results.into_values().flatten().filter(|(_, runs)| !runs.is_empty())
            {
                timed.measurement.set_times(&runs, timed.scale, self.gpus.as_deref());
                measurements.push(timed.measurement);
            }
        }
        if ending.is_ok() && measurements.is_empty() {
            let advice = "raise --max-time, or time a shard of the count, as with --work 1/5000";
            ending =
                Err(Failure::Unfinished(format!("unfinished: no run ended in time; {advice}")));
        }
        let verdicts: Vec<_> = worst
            .into_iter()
            .map(|((program, n), verdict)| Verdict { program, n, verdict })
            .collect();
        // A wrong program matters more than whatever ended the timing.
        let ending = self.conclude(&verdicts).and(ending);
        (measurements, verdicts, ending)
    }

    /// At one size the series take turns, so that a slow spell of the machine falls on all alike.
    fn measure_size(&self, n: u32, entrants: &mut [Entrant<'_>]) -> Outcome {
        let console = self.trial.supervisor.console;
        for entrant in entrants.iter_mut().filter(|entrant| !entrant.is_out) {
            if !self.is_in_reach(entrant, n)? {
                entrant.is_out = true;
                let series = entrant.series;
                console.note(format_args!(
                    "{series}: skipped from n = {n} up; --max-time allows longer runs"
                ));
            }
        }
        let mut digests = BTreeMap::new();
        for round in 0..self.warmup + self.repeats {
            // Other programs are last in the list and go first, so that a missing one is found at once.
            for entrant in entrants.iter_mut().rev() {
                let Some(timed) = self.run(entrant, n)? else { continue };
                // Every run of one shard must give the same values, whether or not a digest is kept for it.
                if let Some(new) = &timed.measurement.digest
                    && let Some(old) = digests.insert(timed.measurement.plan.clone(), new.clone())
                    && old != *new
                {
                    entrant.results.remove(&n);
                    let why =
                        format!("n = {n}: MISMATCH: two runs give the digests {old} and {new}");
                    return Err(Failure::Negative(why));
                }
                let usage = timed.usage;
                if let Ok((_, runs)) = entrant.results.entry(n).or_insert(Ok((timed, Vec::new()))) {
                    runs.extend((round >= self.warmup).then_some(usage));
                }
            }
        }
        for entrant in entrants {
            let Some(Ok((_, runs))) = entrant.results.get(&n) else { continue };
            if !runs.is_empty() {
                let time = Spread::of(runs.iter().map(|run| run.seconds));
                console.note(format_args!(
                    "n = {n}: {}: {}",
                    entrant.series,
                    units::seconds(time.median)
                ));
                entrant.latest = Some((n, time.least));
            }
        }
        Ok(())
    }

    /// Runs `entrant` once, unless it is out. A wrong answer takes away all of its times at that size.
    fn run(&self, entrant: &mut Entrant<'_>, n: u32) -> Outcome<Option<Timed>> {
        let series = entrant.series;
        if entrant.is_out || entrant.results.get(&n).is_some_and(Result::is_err) {
            return Ok(None);
        }
        let (judgement, why) = match self.trial.run(series, n) {
            Ok(None) => {
                entrant.is_out = true;
                let limit = units::duration(self.trial.limit.unwrap_or_default());
                let note = format!(
                    "n = {n}: {series}: stopped after {limit}; --max-time allows longer runs"
                );
                self.trial.supervisor.console.note(note);
                return Ok(None);
            }
            Err(Failure::Negative(why)) => (Judgement::Wrong, why),
            Err(Failure::Unusable(why)) => (Judgement::Unclear, why),
            other => return other,
        };
        entrant.results.insert(n, Err(judgement));
        if !self.goes_on || series.program().is_none() {
            return Err(if judgement == Judgement::Wrong {
                Failure::Negative(why)
            } else {
                Failure::Unusable(why)
            });
        }
        warn(why);
        Ok(None)
    }

    fn is_in_reach(&self, entrant: &mut Entrant<'_>, n: u32) -> Outcome<bool> {
        let in_time = |latest: Option<(u32, f64)>, n: u32| {
            latest.zip(self.patience).is_none_or(|((last, seconds), patience)| {
                seconds * GROWTH.powi((n - last) as i32) <= patience.as_secs_f64()
            })
        };
        if !entrant.series.counter.is_scalar() {
            let says_little = entrant.latest.is_some_and(|(_, seconds)| seconds < TELLING_SECONDS);
            return Ok(says_little || in_time(entrant.latest, n));
        }
        for smaller in entrant.latest.map_or(SCOUTED_FROM, |(last, _)| last + 1)..n {
            if !in_time(entrant.latest, smaller) {
                return Ok(false);
            }
            let Some(timed) = self.trial.run(entrant.series, smaller)? else { return Ok(false) };
            entrant.latest = Some((smaller, timed.usage.seconds));
        }
        Ok(in_time(entrant.latest, n))
    }

    /// Lists the `verdicts`, and fails if any program was wrong or unclear.
    fn conclude(&self, verdicts: &[Verdict]) -> Outcome {
        let line = |Verdict { program, n, verdict }: &Verdict| {
            format!("{}, n = {n}: {verdict}", escape::line(program))
        };
        let text = verdicts.iter().map(line).collect::<Vec<_>>().join("\n");
        match verdicts.iter().map(|each| each.verdict).max() {
            Some(Judgement::Wrong) => return Err(Failure::Negative(text)),
            Some(Judgement::Unclear) => {
                return Err(Failure::Unusable(format!(
                    "not every answer could be checked\n{text}"
                )));
            }
            Some(_) => self.trial.supervisor.console.note(text),
            None => {}
        }
        Ok(())
    }
}
