//! One machine's score, as it is exported and read back.

use serde::{Deserialize, Serialize};

use super::workload::WORKLOAD;
use crate::cli::commands::bench::measurement::{Measurement, ScoreFields};
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// Rounds that are further apart than this are not those of a quiet machine.
pub const STEADY_PERCENT: f64 = 3.0;

/// `docs/benchmarks.md` says what each field means. CSV has none of the lists.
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
    /// Each number of threads, the fewest first.
    #[serde(default)]
    pub scaling: Vec<ThreadScore>,
    #[serde(skip_deserializing)]
    pub pace: Vec<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_score: Option<f64>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub gpus: Vec<DeviceScore>,
}

/// The rounds on one number of threads.
#[derive(Default, Serialize, Deserialize)]
pub struct ThreadScore {
    pub threads: usize,
    pub score: f64,
    pub efficiency: f64,
    pub rounds: Vec<f64>,
}

/// The rounds of one GPU.
#[derive(Default, Serialize)]
pub struct DeviceScore {
    pub number: usize,
    pub gpu: String,
    pub score: f64,
    pub spread_percent: f64,
    pub rounds: Vec<f64>,
}

/// The score of a stretch of a burn-in, which ends so many seconds from the start.
#[derive(Serialize)]
pub struct Span {
    pub seconds: f64,
    pub score: f64,
}

impl Score {
    /// Works out every figure from the rounds. It gives `None` unless each number of threads and each GPU has had one.
    pub fn summarised(mut self) -> Option<Self> {
        let mut spread_of = |rounds: &[f64]| {
            let spread = (!rounds.is_empty()).then(|| Spread::of(rounds.iter().copied()))?;
            self.spread_percent = self.spread_percent.max(spread.percent());
            Some(spread)
        };
        let ideal = spread_of(&self.scaling[0].rounds)?.median / self.scaling[0].threads as f64;
        for step in &mut self.scaling {
            step.score = spread_of(&step.rounds)?.median;
            step.efficiency = step.score / step.threads as f64 / ideal;
        }
        for device in &mut self.gpus {
            let spread = spread_of(&device.rounds)?;
            (device.score, device.spread_percent) = (spread.median, spread.percent());
        }
        let (fewest, most) = (self.scaling.first()?, self.scaling.last()?);
        let has_gpus = !self.gpus.is_empty();
        let models: Vec<&str> = self.gpus.iter().map(|device| device.gpu.as_str()).collect();
        Some(Self {
            workload: WORKLOAD.version,
            score: most.score,
            score_one_thread: (fewest.threads == 1).then_some(fewest.score),
            threads: most.threads,
            steady: (fewest.rounds.len() > 1).then_some(self.spread_percent <= STEADY_PERCENT),
            q27_seconds_estimate: 3600.0 * WORKLOAD.passes_for_27 / most.score,
            gpu: has_gpus.then(|| models.join(" + ")),
            gpu_score: has_gpus.then(|| self.gpus.iter().map(|device| device.score).sum()),
            ..self
        })
    }

    /// The score as the time of one pass over the workload. The machine is left for the caller to fill in.
    pub fn measurement(&self) -> Measurement {
        let steps = self.scaling.iter().filter(|step| !step.rounds.is_empty());
        let mut by_threads: Vec<_> =
            steps.map(|step| (step.threads, Spread::of(step.rounds.clone()))).collect();
        if by_threads.is_empty() {
            let alone = self.score_one_thread.filter(|_| self.threads > 1).map(|score| (1, score));
            let medians = alone.into_iter().chain([(self.threads, self.score)]);
            by_threads = medians.map(|(threads, score)| (threads, Spread::of([score]))).collect();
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

    /// The score in words, a line at a time.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "Score, on workload {} and {}. Higher is better.",
            self.workload, self.simd
        )];
        for (at, ThreadScore { threads, score, efficiency, .. }) in self.scaling.iter().enumerate()
        {
            let share = if at == 0 {
                String::new()
            } else {
                format!(", which is {:.0}% of ideal", 100.0 * efficiency)
            };
            lines.push(format!(
                "  On {}: {}{share}",
                units::plural(*threads as u64, "thread"),
                units::figure(*score)
            ));
        }
        for DeviceScore { number, gpu, score, .. } in &self.gpus {
            lines.push(format!("  On device {number}, {gpu}: {}", units::figure(*score)));
        }
        if let [first, .., last] = &self.pace[..] {
            let lowest = self.pace.iter().map(|span| span.score).fold(f64::MAX, f64::min);
            let [began, ended, lowest] = [first.score, last.score, lowest].map(units::figure);
            let time = units::seconds(last.seconds);
            lines.push(format!("Over {time}, the score began at {began} and ended at {ended}. Its lowest was {lowest}."));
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
                "Every value was right, but the rounds differ by {spread:.1}%, which is more than {STEADY_PERCENT}%. \
                 The machine is busy or is being throttled, so do not quote this score."
            ),
            None => "Every value was right. One round cannot show whether the score is steady.".to_owned(),
        });
        lines
    }
}
