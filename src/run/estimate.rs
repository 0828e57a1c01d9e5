//! Predicting a count from a sample of its own work.
//!
//! Each stratum of the plan is sampled in scattered order from a random start, and gets samples in
//! proportion to the time that it seems to need. Totals and their errors are the usual ones for a
//! stratified sample.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::order::{Scatter, random};
use super::{Options, Progress, memory};
use crate::count::{Chunk, Prediction, Stopped};
use crate::{Error, Method, Simd};

/// A prediction, with a 95% confidence interval for its sampling error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The best guess.
    pub estimate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Interval {
    fn map(self, each: impl Fn(f64) -> f64) -> Self {
        Self { estimate: each(self.estimate), low: each(self.low), high: each(self.high) }
    }
}

/// What a count is expected to take and give on this machine, as loaded while it was sampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The board's size.
    pub n: u32,
    /// The method, never [`Method::Auto`].
    pub method: Method,
    /// The vector path, never [`Simd::Auto`].
    pub simd: Simd,
    /// The threads that `wall_seconds` and `memory_bytes` are for, each with a core of its own.
    pub threads: usize,
    /// CPU time.
    pub cpu_seconds: Interval,
    /// Time by the clock.
    pub wall_seconds: Interval,
    /// The count.
    pub solutions: Interval,
    /// The most memory that the threads need together.
    pub memory_bytes: u64,
    /// Chunks in the plan.
    pub chunks: u64,
    /// Samples taken.
    pub samples: u64,
}

/// Predicts a count by doing a sample of its work for about `budget`. `seed` chooses the sample.
///
/// It goes over the budget by one sample for each thread, or until every class of chunks has had
/// one, and ends early if it has sampled everything. Progress is in milliseconds of the budget.
///
/// ```
/// use std::time::Duration;
///
/// let estimate = queens::estimate(15, Duration::from_secs(60), 1, &queens::Options::new())?;
/// assert_eq!(estimate.solutions.estimate, 2_279_184.0); // There was time for every chunk.
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// As for [`count()`](crate::count()).
pub fn estimate(n: u32, budget: Duration, seed: u64, options: &Options) -> Result<Estimate, Error> {
    let started = Instant::now();
    let (id, crew) = (options.plan_id(n)?, Crew::new(options)?);
    let plan = id.plan();
    memory::check(&*plan, 1)?;
    // The prediction may be for more threads than this machine can run.
    let fitting = memory::available().map_or(u64::MAX, |bytes| bytes / plan.memory_per_thread());
    let samplers = crew.at_most(fitting.min(num_cpus::get() as u64));

    let strata = plan
        .strata()
        .into_iter()
        .zip(0..)
        .map(|(chunks, number)| Stratum::new(chunks, random(seed, number)));
    let survey = Mutex::new(Survey(strata.collect()));
    let lock = || survey.lock().unwrap_or_else(PoisonError::into_inner);
    let progress = || {
        let (elapsed, millis) =
            (started.elapsed(), |time: Duration| time.as_millis().try_into().unwrap_or(u64::MAX));
        let (chunks_done, chunks_total) = (millis(elapsed.min(budget)), millis(budget));
        Progress {
            chunks_done,
            chunks_total,
            elapsed,
            remaining: budget.checked_sub(elapsed),
            ..Progress::default()
        }
    };
    samplers.run(
        u64::MAX,
        || plan.worker(crew.path),
        |worker, _, stop| {
            let (stratum, chunk, seed) = lock().next(started.elapsed() >= budget).ok_or(Stopped)?;
            let prediction = worker.sample(chunk, seed, stop)?;
            lock().0[stratum].samples.push(prediction);
            Ok(())
        },
        |_| Ok(()),
    )?;
    if crew.must_stop() {
        return Err(Error::Unfinished(progress()));
    }

    let survey = lock();
    let threads = crew.at_most(plan.chunks()).threads;
    let cpu_seconds = survey.total(|sample| sample.cpu_seconds);
    let chunk_seconds = cpu_seconds.estimate / plan.chunks() as f64;
    Ok(Estimate {
        n,
        method: id.method,
        simd: crew.path.simd(),
        threads: crew.threads,
        cpu_seconds,
        wall_seconds: cpu_seconds.map(|seconds| (seconds / threads as f64).max(chunk_seconds)),
        solutions: survey.total(|sample| sample.value),
        memory_bytes: plan.memory_per_thread() * threads as u64,
        chunks: plan.chunks(),
        samples: survey.0.iter().map(|stratum| stratum.samples.len() as u64).sum(),
    })
}

struct Stratum {
    chunks: Range<u64>,
    scatter: Scatter,
    seed: u64,
    /// Samples begun.
    begun: u64,
    samples: Vec<Prediction>,
}

impl Stratum {
    fn new(chunks: Range<u64>, seed: u64) -> Self {
        Self {
            scatter: Scatter::new(chunks.end - chunks.start),
            chunks,
            seed,
            begun: 0,
            samples: Vec::new(),
        }
    }

    fn size(&self) -> u64 {
        self.chunks.end - self.chunks.start
    }

    fn is_sampled_whole(&self) -> bool {
        self.samples.iter().all(|sample| sample.whole)
    }

    /// The mean of `figure`, and the variance of that mean.
    fn mean(&self, figure: impl Fn(&Prediction) -> f64) -> (f64, f64) {
        let count = self.samples.len() as f64;
        let mean = self.samples.iter().map(&figure).sum::<f64>() / count.max(1.0);
        let squares: f64 = self.samples.iter().map(|sample| (figure(sample) - mean).powi(2)).sum();
        // One sample shows no spread, so it is taken to be as wide as the mean.
        let spread = if count < 2.0 { mean * mean } else { squares / (count - 1.0) };
        let unseen = if self.is_sampled_whole() { 1.0 - count / self.size() as f64 } else { 1.0 };
        (mean, spread / count.max(1.0) * unseen)
    }
}

struct Survey(Vec<Stratum>);

impl Survey {
    /// The stratum, chunk and seed of the next sample. Once `late`, only unsampled strata get one.
    fn next(&mut self, late: bool) -> Option<(usize, Chunk, u64)> {
        let seconds = |stratum: &Stratum| stratum.mean(|sample| sample.cpu_seconds).0;
        let typical = self.0.iter().map(seconds).sum::<f64>() / self.0.len() as f64 + 1e-9;
        // A stratum's own mean is trusted more as its samples grow, so a cheap start cannot starve it.
        let need = |stratum: &Stratum| {
            let begun = stratum.begun as f64;
            let rounds_owed = 2u64.saturating_sub(stratum.begun);
            (
                rounds_owed,
                stratum.size() as f64 * (seconds(stratum) + typical / (begun + 1.0))
                    / (begun + 1.0),
            )
        };
        let open = |stratum: &Stratum| {
            if late {
                stratum.begun == 0
            } else {
                stratum.begun < stratum.size() || !stratum.is_sampled_whole()
            }
        };
        let needs = self
            .0
            .iter()
            .enumerate()
            .filter(|(_, stratum)| open(stratum))
            .map(|(number, stratum)| (need(stratum), number));
        let (_, number) = needs.max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;

        let stratum = &mut self.0[number];
        let chunk = stratum.chunks.start
            + stratum.scatter.at(stratum.seed % stratum.size() + stratum.begun);
        stratum.begun += 1;
        Some((number, Chunk(chunk), random(stratum.seed, stratum.begun)))
    }

    /// The total of `figure` over the plan. The interval is symmetric on a log scale, since neither
    /// figure can be negative.
    fn total(&self, figure: impl Fn(&Prediction) -> f64) -> Interval {
        let (mut estimate, mut variance, mut unsureness) = (0.0, 0.0, 0.0);
        for stratum in &self.0 {
            let (size, (mean, mean_variance)) = (stratum.size() as f64, stratum.mean(&figure));
            estimate += size * mean;
            variance += size * size * mean_variance;
            unsureness +=
                (size * size * mean_variance).powi(2) / (stratum.samples.len().max(2) - 1) as f64;
        }
        if variance <= 0.0 {
            return Interval { estimate, low: estimate, high: estimate };
        }
        // Satterthwaite's degrees of freedom, and a series for the 97.5% point of Student's t.
        let freedom = variance * variance / unsureness;
        let t = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 2.56 / freedom.powi(3);
        let factor = (t * variance.sqrt() / estimate).exp();
        Interval { estimate, low: estimate / factor, high: estimate * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A survey of 60 samples of chunks whose values are a known function of their numbers.
    fn survey(seed: u64, value: impl Fn(u64) -> f64) -> Survey {
        let strata = [0..5000, 5000..5600, 5600..5603].into_iter().zip(0..);
        let mut survey = Survey(
            strata.map(|(chunks, number)| Stratum::new(chunks, random(seed, number))).collect(),
        );
        for _ in 0..60 {
            let (stratum, chunk, _) = survey.next(false).unwrap();
            let value = value(chunk.0);
            survey.0[stratum].samples.push(Prediction { cpu_seconds: value, value, whole: true });
        }
        survey
    }

    #[test]
    fn intervals_hold_the_truth_about_as_often_as_they_claim() {
        let value = |chunk: u64| {
            (random(7, chunk) % 100 + 20) as f64 * if chunk < 5000 { 1.0 } else { 9.0 }
        };
        let truth: f64 = (0..5603).map(value).sum();
        let intervals: Vec<Interval> =
            (0..400).map(|seed| survey(seed, value).total(|sample| sample.value)).collect();
        let held = intervals
            .iter()
            .filter(|interval| (interval.low..=interval.high).contains(&truth))
            .count();
        assert!((368..=396).contains(&held), "{held} of 400");
        let mean = intervals.iter().map(|interval| interval.estimate).sum::<f64>() / 400.0;
        assert!((mean / truth - 1.0).abs() < 0.02, "{mean} for {truth}");
    }

    #[test]
    fn a_late_survey_still_visits_each_stratum_once() {
        let mut survey = Survey(vec![Stratum::new(0..10, 1), Stratum::new(10..30, 2)]);
        let visited: Vec<usize> =
            std::iter::from_fn(|| survey.next(true)).map(|(stratum, ..)| stratum).collect();
        assert_eq!(visited, [1, 0]);
    }
}
