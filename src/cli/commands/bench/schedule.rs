//! Decides which runs a benchmark makes and in what order, and collects their times.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::measurement::Measurement;
use super::runner::{Runner, TimedRun};
use super::series::Series;
use super::usage::Usage;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::spread::Spread;
use crate::cli::output::{escape, units};
use crate::cli::terminal::warn;

/// The factor by which the time is assumed to grow from one board size to the next.
const GROWTH: f64 = 6.5;
/// The factor that is assumed for each further size when a list such as `17,22` has a gap. An error
/// compounds over a gap, so this is below the growth of the fastest method. A run that is predicted
/// too short meets the time limit, but one that is predicted too long is never tried.
const GROWTH_ACROSS_GAP: f64 = 3.0;
/// The size at which a scalar counter starts to probe. Before a size that was asked for, it runs
/// once at each smaller size from here up, which quickly shows whether that size would be too slow.
const FIRST_PROBE_SIZE: u32 = 11;
/// A run that computes for less than this many seconds is mostly start-up and waiting, so it does
/// not predict the time of a larger size.
const MIN_PREDICTIVE_SECONDS: f64 = 0.05;

/// The settings that decide which runs are made.
pub struct Schedule<'a> {
    pub runner: Runner<'a>,
    /// The number of untimed runs of each series at each size.
    pub warmup: u32,
    /// The number of timed runs of each series at each size.
    pub repeats: u32,
    /// A size is skipped if a smaller size predicts that a run would take longer than this.
    pub skip_above: Option<Duration>,
    /// Whether the benchmark continues after another program has given a wrong or unclear answer.
    pub keep_going: bool,
    /// The models of the GPUs, if `--gpu` was given.
    pub gpu_models: Option<String>,
}

/// The results of a benchmark, which may have ended early.
pub struct Timings {
    /// The measurements that finished, ordered by series and then by size.
    pub rows: Vec<Measurement>,
    /// The verdict on each other program at each size, if there are several programs.
    pub verdicts: Vec<ProgramVerdict>,
    pub outcome: Outcome,
}

/// The verdict on one other program at one size.
#[derive(Serialize)]
pub struct ProgramVerdict {
    program: String,
    n: u32,
    verdict: Verdict,
}

/// The possible verdicts on a program, in increasing order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    #[strum(to_string = "not finished in time")]
    Skipped,
    #[strum(to_string = "right")]
    Right,
    #[strum(to_string = "UNCLEAR: it needs --answer, or could not be started")]
    Unclear,
    #[strum(to_string = "WRONG")]
    Wrong,
}

/// The progress of one series through the sizes.
struct SeriesState<'a> {
    series: &'a Series,
    /// The runs at each size, or the verdict for which the size has no time.
    results: BTreeMap<u32, Result<RightRuns, Verdict>>,
    /// The largest size that the series has finished, and its fastest run at that size.
    latest: Option<(u32, Usage)>,
    /// Whether the series has been skipped or stopped, after which it tries no larger size.
    has_dropped_out: bool,
}

/// The runs of one series at one size, all of which gave the right answer.
struct RightRuns {
    /// The first run, which may be a warm-up. It says what was computed.
    first: TimedRun,
    /// The resources that each timed run used.
    timed: Vec<Usage>,
}

impl Schedule<'_> {
    /// Times each series at each of `sizes` that it can finish in time.
    pub fn measure_all(&self, all: &[Series], sizes: &[u32]) -> Timings {
        let start = |series| SeriesState {
            series,
            results: BTreeMap::new(),
            latest: None,
            has_dropped_out: false,
        };
        let mut states: Vec<SeriesState<'_>> = all.iter().map(start).collect();
        let mut outcome = sizes.iter().try_for_each(|&n| self.measure_size(n, &mut states));
        let verdicts = if self.keep_going { program_verdicts(&states, sizes) } else { Vec::new() };

        let mut rows = Vec::new();
        for result in states.into_iter().flat_map(|state| state.results.into_values()) {
            if let Ok(RightRuns { first, timed }) = result
                && !timed.is_empty()
            {
                let mut row = first.measurement;
                row.set_times(&timed, first.scale, self.gpu_models.as_deref());
                rows.push(row);
            }
        }
        if outcome.is_ok() && rows.is_empty() {
            let advice = "raise --max-time, or time a shard of the count, as with --work 1/5000";
            outcome =
                Err(Failure::Unfinished(format!("unfinished: no run ended in time; {advice}")));
        }
        // A wrong program matters more than whatever ended the timing.
        let outcome = self.report_verdicts(&verdicts).and(outcome);
        Timings { rows, verdicts, outcome }
    }

    /// Times every series at size `n`. Their runs are interleaved, so that a period in which the
    /// machine is slow affects all series alike.
    fn measure_size(&self, n: u32, states: &mut [SeriesState<'_>]) -> Outcome {
        let console = self.runner.supervisor.console;
        for state in states.iter_mut().filter(|state| !state.has_dropped_out) {
            if !self.should_try(state, n)? {
                state.has_dropped_out = true;
                let series = state.series;
                console.note(format_args!(
                    "{series}: skipped from n = {n} up; --max-time allows longer runs"
                ));
            }
        }

        let mut digest_of_plan = BTreeMap::new();
        for iteration in 0..self.warmup + self.repeats {
            // Other programs are last in the list. They run first, so that a missing program is
            // noticed at once.
            for state in states.iter_mut().rev() {
                let Some(run) = self.run_once(state, n)? else { continue };
                // All runs of one shard must agree, even if no known digest covers the shard.
                if let Some(new) = &run.measurement.digest
                    && let Some(old) =
                        digest_of_plan.insert(run.measurement.plan.clone(), new.clone())
                    && old != *new
                {
                    state.results.remove(&n);
                    let why =
                        format!("n = {n}: MISMATCH: two runs give the digests {old} and {new}");
                    return Err(Failure::Negative(why));
                }
                let usage = run.usage;
                let runs = RightRuns { first: run, timed: Vec::new() };
                if let Ok(runs) = state.results.entry(n).or_insert(Ok(runs))
                    && iteration >= self.warmup
                {
                    runs.timed.push(usage);
                }
            }
        }

        for state in states {
            if let Some(Ok(RightRuns { timed, .. })) = state.results.get(&n)
                && let Some(&fastest) = timed.iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            {
                let median = Spread::of(timed.iter().map(|run| run.seconds)).median;
                console.note(format_args!("n = {n}: {}: {}", state.series, units::seconds(median)));
                state.latest = Some((n, fastest));
            }
        }
        Ok(())
    }

    /// Runs a series once at size `n`, unless it has dropped out or has already failed at that
    /// size. A wrong or unclear answer discards all of the series' times at that size.
    fn run_once(&self, state: &mut SeriesState<'_>, n: u32) -> Outcome<Option<TimedRun>> {
        let series = state.series;
        if state.has_dropped_out || state.results.get(&n).is_some_and(Result::is_err) {
            return Ok(None);
        }
        let result = self.runner.run(series, n);
        let (verdict, why) = match &result {
            Ok(None) => {
                state.has_dropped_out = true;
                let limit = units::duration(self.runner.time_limit.unwrap_or_default());
                self.runner.supervisor.console.note(format_args!(
                    "n = {n}: {series}: stopped after {limit}; --max-time allows longer runs"
                ));
                return Ok(None);
            }
            Err(Failure::Negative(why)) => (Verdict::Wrong, why),
            Err(Failure::Unusable(why)) => (Verdict::Unclear, why),
            _ => return result,
        };
        state.results.insert(n, Err(verdict));
        if self.keep_going && series.program().is_some() {
            warn(why);
            return Ok(None);
        }
        result
    }

    /// Returns whether a series should run at size `n`. A scalar counter first probes the smaller
    /// sizes that it has not run yet.
    fn should_try(&self, state: &mut SeriesState<'_>, n: u32) -> Outcome<bool> {
        let is_program = state.series.program().is_some();
        let is_too_slow = |latest: Option<(u32, Usage)>, n: u32| match (latest, self.skip_above) {
            (Some((last, run)), Some(limit)) => {
                is_predictive(run, is_program)
                    && predicted_seconds(run.seconds, n - last) > limit.as_secs_f64()
            }
            _ => false,
        };
        if state.series.counter.is_scalar() {
            let first_probe = state.latest.map_or(FIRST_PROBE_SIZE, |(last, _)| last + 1);
            for probe in first_probe..n {
                if is_too_slow(state.latest, probe) {
                    return Ok(false);
                }
                let Some(run) = self.runner.run(state.series, probe)? else { return Ok(false) };
                state.latest = Some((probe, run.usage));
            }
        }
        Ok(!is_too_slow(state.latest, n))
    }

    /// Prints `verdicts`, or returns them as a failure if any program was wrong or unclear.
    fn report_verdicts(&self, verdicts: &[ProgramVerdict]) -> Outcome {
        let line = |ProgramVerdict { program, n, verdict }: &ProgramVerdict| {
            format!("{}, n = {n}: {verdict}", escape::line(program))
        };
        let text = verdicts.iter().map(line).collect::<Vec<_>>().join("\n");
        match verdicts.iter().map(|each| each.verdict).max() {
            Some(Verdict::Wrong) => Err(Failure::Negative(text)),
            Some(Verdict::Unclear) => {
                Err(Failure::Unusable(format!("not every answer could be checked\n{text}")))
            }
            Some(Verdict::Right | Verdict::Skipped) => {
                self.runner.supervisor.console.note(text);
                Ok(())
            }
            None => Ok(()),
        }
    }
}

/// Returns whether `run` did enough work to predict the time of a larger size.
fn is_predictive(run: Usage, is_program: bool) -> bool {
    // On a busy machine the wall-clock time is inflated by waiting, and on many threads the CPU
    // time is inflated by starting them, so both must be long enough. Another program is judged by
    // the wall clock alone, because it may compute on a GPU, whose time is not measured.
    run.seconds >= MIN_PREDICTIVE_SECONDS
        && (is_program || run.cpu_seconds + run.gpu_seconds >= MIN_PREDICTIVE_SECONDS)
}

/// Predicts the time of the board that is `steps` sizes larger than one that took `seconds`.
fn predicted_seconds(seconds: f64, steps: u32) -> f64 {
    seconds * GROWTH * GROWTH_ACROSS_GAP.powi(steps as i32 - 1)
}

/// Returns the verdict on each other program at each size. Where a program ran on several thread
/// counts, the verdict of highest precedence is kept.
fn program_verdicts(states: &[SeriesState<'_>], sizes: &[u32]) -> Vec<ProgramVerdict> {
    let mut verdicts = BTreeMap::new();
    for state in states {
        let Some(program) = state.series.program() else { continue };
        for &n in sizes {
            let verdict = match state.results.get(&n) {
                Some(Ok(_)) => Verdict::Right,
                Some(Err(verdict)) => *verdict,
                None => Verdict::Skipped,
            };
            let kept = verdicts.entry((program.name.clone(), n)).or_insert(verdict);
            *kept = verdict.max(*kept);
        }
    }
    let entry = |((program, n), verdict)| ProgramVerdict { program, n, verdict };
    verdicts.into_iter().map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_run_that_computed_for_long_enough_predicts_larger_sizes() {
        let run = |seconds, cpu_seconds, gpu_seconds| Usage {
            seconds,
            cpu_seconds,
            gpu_seconds,
            peak_memory: None,
        };
        assert!(!is_predictive(run(3.0, 0.0001, 0.0), false), "a tiny board on a busy machine");
        assert!(!is_predictive(run(0.004, 0.2, 0.0), false), "starting many threads");
        assert!(!is_predictive(run(0.02, 0.02, 0.0), true), "starting an interpreter");
        assert!(is_predictive(run(2.0, 16.0, 0.0), false), "real work on eight threads");
        assert!(is_predictive(run(2.0, 0.001, 1.9), false), "real work on a GPU");
        assert!(is_predictive(run(2.0, 0.001, 0.0), true), "another program on a GPU");
    }

    #[test]
    fn a_prediction_across_a_gap_does_not_overshoot() {
        // These are measured CPU seconds of `colour/3`, whose time grows the most slowly.
        for (n, measured) in [(20, 6.99), (21, 25.1), (22, 78.8), (24, 1703.0), (26, 19_633.0)] {
            let predicted = predicted_seconds(0.077, n - 17);
            assert!((measured / 10.0..measured).contains(&predicted), "n = {n}: {predicted}");
        }
    }
}
