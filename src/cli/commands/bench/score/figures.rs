//! The figures of one machine's score, in the form in which they are exported and read back.

use serde::{Deserialize, Serialize};

use super::workload::WORKLOAD;
use crate::cli::commands::bench::measurement::{Measurement, ScoreFields};
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// A score is steady if the spread of its rounds is at most this percentage, as on an idle machine.
pub const MAX_STEADY_SPREAD_PERCENT: f64 = 3.0;

/// One machine's score. `docs/benchmarks.md` defines the fields. CSV leaves out the lists.
#[derive(Default, Serialize, Deserialize)]
pub struct Score {
    workload: u32,
    score: f64,
    score_one_thread: Option<f64>,
    threads: usize,
    spread_percent: f64,
    #[serde(skip_deserializing)]
    steady: Option<bool>,
    q27_seconds_estimate: f64,
    pub simd: String,
    pub date: Option<String>,
    /// The score on each thread count, in increasing order of threads.
    #[serde(default)]
    pub scaling: Vec<ThreadScore>,
    /// The score in each interval of a burn-in.
    #[serde(skip_deserializing)]
    pub pace: Vec<Interval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_score: Option<f64>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub gpus: Vec<DeviceScore>,
}

/// The score on one thread count, with the score of each round.
#[derive(Default, Serialize, Deserialize)]
pub struct ThreadScore {
    pub threads: usize,
    pub score: f64,
    pub efficiency: f64,
    pub rounds: Vec<f64>,
}

/// The score of one GPU, with the score of each round.
#[derive(Default, Serialize)]
pub struct DeviceScore {
    pub number: usize,
    pub gpu: String,
    pub score: f64,
    pub spread_percent: f64,
    pub rounds: Vec<f64>,
}

/// The score during one interval of a burn-in.
#[derive(Serialize)]
pub struct Interval {
    /// The end of the interval, measured from the start of the burn-in.
    pub seconds: f64,
    pub score: f64,
}

impl Score {
    /// Computes every other figure from the rounds. Returns `None` unless each thread count and
    /// each GPU has finished a round.
    pub fn summarised(mut self) -> Option<Self> {
        let spread_of =
            |rounds: &[f64]| (!rounds.is_empty()).then(|| Spread::of(rounds.iter().copied()));
        let fewest = self.scaling.first()?;
        let ideal_per_thread = spread_of(&fewest.rounds)?.median / fewest.threads as f64;
        for step in &mut self.scaling {
            let spread = spread_of(&step.rounds)?;
            step.score = spread.median;
            step.efficiency = step.score / step.threads as f64 / ideal_per_thread;
            self.spread_percent = self.spread_percent.max(spread.percent());
        }
        for device in &mut self.gpus {
            let spread = spread_of(&device.rounds)?;
            device.score = spread.median;
            device.spread_percent = spread.percent();
            self.spread_percent = self.spread_percent.max(spread.percent());
        }
        let fewest = self.scaling.first()?;
        let most = self.scaling.last()?;
        let has_gpus = !self.gpus.is_empty();
        let models: Vec<&str> = self.gpus.iter().map(|device| device.gpu.as_str()).collect();
        Some(Self {
            workload: WORKLOAD.version,
            score: most.score,
            score_one_thread: (fewest.threads == 1).then_some(fewest.score),
            threads: most.threads,
            steady: (fewest.rounds.len() > 1)
                .then_some(self.spread_percent <= MAX_STEADY_SPREAD_PERCENT),
            q27_seconds_estimate: 3600.0 * WORKLOAD.q27_ratio / most.score,
            gpu: has_gpus.then(|| models.join(" + ")),
            gpu_score: has_gpus.then(|| self.gpus.iter().map(|device| device.score).sum()),
            ..self
        })
    }

    /// Converts the score to a measurement of the time for one copy of the workload. The caller
    /// fills in the machine.
    pub fn measurement(&self) -> Measurement {
        let mut by_threads = Vec::new();
        for step in self.scaling.iter().filter(|step| !step.rounds.is_empty()) {
            by_threads.push((step.threads, Spread::of(step.rounds.iter().copied())));
        }
        // A CSV export has no rounds, but only the medians on one thread and on all threads.
        if by_threads.is_empty() {
            if let Some(score) = self.score_one_thread
                && self.threads > 1
            {
                by_threads.push((1, Spread::of([score])));
            }
            by_threads.push((self.threads, Spread::of([self.score])));
        }
        by_threads.sort_by_key(|&(threads, _)| threads);
        let seconds = 3600.0 / self.score;
        let half_spread = 1.0 + self.spread_percent / 200.0;
        Measurement {
            method: "score".to_owned(),
            simd: Some(self.simd.clone()),
            threads: self.threads,
            n: WORKLOAD.n,
            repeats: self.scaling.last().map_or(1, |step| step.rounds.len()),
            seconds,
            seconds_min: seconds / half_spread,
            seconds_max: seconds * half_spread,
            spread_percent: self.spread_percent,
            work: Some(format!("workload {}", self.workload)),
            date: self.date.clone(),
            score: Some(ScoreFields {
                rank: 0,
                score: self.score,
                score_one_thread: self.score_one_thread,
                workload: self.workload,
                gpu_score: self.gpu_score,
                by_threads,
            }),
            ..Measurement::default()
        }
    }

    /// Describes the score in lines of text.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "Score on workload {}, with {}. Higher is better.",
            self.workload, self.simd
        )];
        for (index, step) in self.scaling.iter().enumerate() {
            let threads = units::plural(step.threads as u64, "thread");
            let mut line = format!("  On {threads}: {}", units::figure(step.score));
            if index > 0 {
                line += &format!(", which is {:.0}% of ideal", 100.0 * step.efficiency);
            }
            lines.push(line);
        }
        for DeviceScore { number, gpu, score, .. } in &self.gpus {
            lines.push(format!("  On device {number}, {gpu}: {}", units::figure(*score)));
        }
        if let [first, .., last] = &self.pace[..] {
            let lowest = self.pace.iter().map(|interval| interval.score).fold(f64::MAX, f64::min);
            let [began, ended, lowest] = [first.score, last.score, lowest].map(units::figure);
            let time = units::seconds(last.seconds);
            lines.push(format!(
                "Over {time}, the score began at {began} and ended at {ended}. \
                 Its lowest was {lowest}."
            ));
        }
        let place = if self.gpus.is_empty() { "here" } else { "on the CPU alone" };
        lines.push(format!(
            "Q(27) would take an estimated {} {place}.",
            units::seconds(self.q27_seconds_estimate)
        ));
        let spread = self.spread_percent;
        lines.push(match self.steady {
            Some(true) => format!("Every value was right, and the rounds agree within {spread:.1}%."),
            Some(false) => format!(
                "Every value was right, but the rounds differ by {spread:.1}%, which is more than \
                 {MAX_STEADY_SPREAD_PERCENT}%. The machine is busy or is being throttled, so do not \
                 quote this score."
            ),
            None => "Every value was right. One round cannot show whether the score is steady."
                .to_owned(),
        });
        lines
    }
}
