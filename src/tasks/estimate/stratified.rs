//! A stratified sample of a plan's chunks, and the totals that it predicts.
//!
//! Each stratum is a range of similar chunks. It is sampled in scattered order from a random start,
//! and gets samples in proportion to the time that it seems to need. The totals and their errors
//! follow the usual formulas for stratified sampling.

use std::ops::Range;

use distrs::StudentsT;

use crate::base::random;
use crate::count::{Chunk, Prediction};
use crate::run::Scatter;

/// The number of chunks of each stratum whose efforts are compared to find the slowest. A larger
/// number can find a slower chunk, and takes longer.
const EFFORTS_SEEN: u64 = 200;

/// A prediction, with a 95% confidence interval for its sampling error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The best single estimate.
    pub estimate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Interval {
    pub(super) fn map(self, each: impl Fn(f64) -> f64) -> Self {
        Self { estimate: each(self.estimate), low: each(self.low), high: each(self.high) }
    }
}

/// One range of similar chunks, and the samples that have been taken from it.
struct Stratum {
    chunks: Range<u64>,
    scatter: Scatter,
    seed: u64,
    /// The number of samples that have been drawn, including those that are still being computed.
    begun: u64,
    samples: Vec<Prediction>,
    /// The chunk of each of the `samples`.
    sampled: Vec<Chunk>,
}

impl Stratum {
    fn new(chunks: Range<u64>, seed: u64) -> Self {
        Self {
            scatter: Scatter::new(chunks.end - chunks.start),
            chunks,
            seed,
            begun: 0,
            samples: Vec::new(),
            sampled: Vec::new(),
        }
    }

    fn size(&self) -> u64 {
        self.chunks.end - self.chunks.start
    }

    /// Returns whether every sample so far has computed its whole chunk.
    fn is_sampled_whole(&self) -> bool {
        self.samples.iter().all(|sample| sample.whole)
    }

    /// Returns the mean of `figure` over the samples, and the variance of that mean.
    fn mean(&self, figure: impl Fn(&Prediction) -> f64) -> (f64, f64) {
        let count = self.samples.len() as f64;
        let mean = self.samples.iter().map(&figure).sum::<f64>() / count.max(1.0);
        let squares: f64 = self.samples.iter().map(|sample| (figure(sample) - mean).powi(2)).sum();
        // One sample gives no variance, so its standard deviation is assumed to equal the mean.
        let variance = if count < 2.0 { mean * mean } else { squares / (count - 1.0) };
        // The finite population correction applies only if the samples are exact values.
        let unseen = if self.is_sampled_whole() { 1.0 - count / self.size() as f64 } else { 1.0 };
        (mean, variance / count.max(1.0) * unseen)
    }
}

/// A chunk that has been chosen as the next sample.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    stratum: usize,
    pub(super) chunk: Chunk,
    /// The seed that chooses which share of the chunk is computed, if the whole chunk would be too
    /// slow.
    pub(super) seed: u64,
}

/// The strata of a plan, each with the samples that have been taken so far.
pub(super) struct StratifiedSample(Vec<Stratum>);

impl StratifiedSample {
    pub(super) fn new(strata: Vec<Range<u64>>, seed: u64) -> Self {
        let stratum = |(number, chunks)| Stratum::new(chunks, random(seed, number));
        Self((0..).zip(strata).map(stratum).collect())
    }

    /// Adds the `prediction` that was computed for `draw`.
    pub(super) fn add(&mut self, draw: Draw, prediction: Prediction) {
        self.0[draw.stratum].samples.push(prediction);
        self.0[draw.stratum].sampled.push(draw.chunk);
    }

    /// Counts the samples that have been added.
    pub(super) fn samples(&self) -> u64 {
        self.0.iter().map(|stratum| stratum.samples.len() as u64).sum()
    }

    /// Chooses the next sample, or returns `None` if no more are needed. When it is `late`, only a
    /// stratum that has no sample yet gets one.
    pub(super) fn draw(&mut self, late: bool) -> Option<Draw> {
        let seconds = |stratum: &Stratum| stratum.mean(|sample| sample.seconds).0;
        let typical = self.0.iter().map(seconds).sum::<f64>() / self.0.len() as f64 + 1e-9;
        // Every stratum first gets two samples. After that, the next sample goes to the stratum
        // with the most time for each sample. The typical time is added to a stratum's own mean
        // with a falling weight, so that a few quick samples cannot starve it.
        let samples_owed = |stratum: &Stratum| 2u64.saturating_sub(stratum.begun);
        let priority = |stratum: &Stratum| {
            let next = stratum.begun as f64 + 1.0;
            stratum.size() as f64 * (seconds(stratum) + typical / next) / next
        };
        let is_open = |stratum: &Stratum| {
            if late {
                stratum.begun == 0
            } else {
                stratum.begun < stratum.size() || !stratum.is_sampled_whole()
            }
        };
        let open = self.0.iter().enumerate().filter(|(_, stratum)| is_open(stratum));
        let (_, _, number) = open
            .map(|(number, stratum)| (samples_owed(stratum), priority(stratum), number))
            .max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;

        let stratum = &mut self.0[number];
        let chunk = stratum.chunks.start
            + stratum.scatter.at(stratum.seed % stratum.size() + stratum.begun);
        stratum.begun += 1;
        Some(Draw {
            stratum: number,
            chunk: Chunk(chunk),
            seed: random(stratum.seed, stratum.begun),
        })
    }

    /// Estimates the seconds of the slowest chunks. In each stratum, the samples' time for each
    /// unit of effort is multiplied by the greatest `effort` found there. The result is never less
    /// than the measured time of a chunk that was computed whole.
    pub(super) fn longest_chunk(&self, effort: impl Fn(Chunk) -> u64) -> f64 {
        let longest = |stratum: &Stratum| {
            let seconds = stratum.samples.iter().map(|sample| sample.seconds);
            let efforts = stratum.sampled.iter().map(|&chunk| effort(chunk) as f64);
            let seconds_per_effort = seconds.sum::<f64>() / efforts.sum::<f64>().max(1.0);
            let scattered =
                (0..stratum.size().min(EFFORTS_SEEN)).map(|position| stratum.scatter.at(position));
            let greatest =
                scattered.map(|at| effort(Chunk(stratum.chunks.start + at))).max().unwrap_or(0);
            let measured = stratum.samples.iter().filter(|sample| sample.whole);
            measured
                .map(|sample| sample.seconds)
                .fold(seconds_per_effort * greatest as f64, f64::max)
        };
        self.0.iter().map(longest).fold(0.0, f64::max)
    }

    /// Estimates the total of `figure` over the plan. The interval is symmetric on a logarithmic
    /// scale, since neither a time nor a count can be negative.
    pub(super) fn total(&self, figure: impl Fn(&Prediction) -> f64) -> Interval {
        let mut estimate = 0.0;
        let mut variance = 0.0;
        let mut variance_squares = 0.0;
        for stratum in &self.0 {
            let size = stratum.size() as f64;
            let (mean, mean_variance) = stratum.mean(&figure);
            estimate += size * mean;
            variance += size * size * mean_variance;
            variance_squares +=
                (size * size * mean_variance).powi(2) / (stratum.samples.len().max(2) - 1) as f64;
        }
        if variance <= 0.0 {
            return Interval { estimate, low: estimate, high: estimate };
        }
        // The degrees of freedom come from Satterthwaite's approximation, rounded down as is usual.
        let freedom = (variance * variance / variance_squares).floor().max(1.0);
        let t = StudentsT::ppf(0.975, freedom);
        let factor = (t * variance.sqrt() / estimate).exp();
        Interval { estimate, low: estimate / factor, high: estimate * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes a sample of 60 chunks whose values are a known function of their numbers.
    fn sample(seed: u64, value: impl Fn(u64) -> f64) -> StratifiedSample {
        let mut sample = StratifiedSample::new(vec![0..5000, 5000..5600, 5600..5603], seed);
        for _ in 0..60 {
            let draw = sample.draw(false).unwrap();
            let value = value(draw.chunk.0);
            sample.add(draw, Prediction { seconds: value, value, whole: true });
        }
        sample
    }

    #[test]
    fn intervals_contain_the_true_total_about_as_often_as_they_claim() {
        let value = |chunk: u64| {
            (random(7, chunk) % 100 + 20) as f64 * if chunk < 5000 { 1.0 } else { 9.0 }
        };
        let truth: f64 = (0..5603).map(value).sum();
        let intervals: Vec<Interval> =
            (0..400).map(|seed| sample(seed, value).total(|sample| sample.value)).collect();
        let held = intervals
            .iter()
            .filter(|interval| (interval.low..=interval.high).contains(&truth))
            .count();
        assert!((368..=396).contains(&held), "{held} of 400");
        let mean = intervals.iter().map(|interval| interval.estimate).sum::<f64>() / 400.0;
        assert!((mean / truth - 1.0).abs() < 0.02, "{mean} for {truth}");
    }

    #[test]
    fn two_samples_get_the_interval_of_one_degree_of_freedom() {
        let mut sample = StratifiedSample::new(vec![0..1000, 1000..1001], 1);
        for value in [99.0, 101.0] {
            let draw = Draw { stratum: 0, chunk: Chunk(0), seed: 0 };
            sample.add(draw, Prediction { seconds: value, value, whole: false });
        }
        let total = sample.total(|prediction| prediction.value);
        assert!(((total.high / total.estimate).ln() - 0.12706).abs() < 1e-5, "{total:?}");
    }

    #[test]
    fn a_late_sample_still_visits_each_stratum_once() {
        let mut sample = StratifiedSample::new(vec![0..10, 10..30], 1);
        let visited: Vec<usize> =
            std::iter::from_fn(|| sample.draw(true)).map(|draw| draw.stratum).collect();
        assert_eq!(visited, [1, 0]);
    }
}
