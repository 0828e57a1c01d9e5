//! Timings, and the figures that compare them.

use queens::PlanVersion;
use serde_json::{Value, json};

use super::series::Series;

/// The timed runs of one series at one size.
pub struct Measurement {
    pub series: Series,
    pub n: u32,
    pub solutions: u128,
    /// The plan that ran. The scalar baselines have none.
    pub plan: Option<PlanVersion>,
    /// In seconds by the clock, quickest first. There is at least one.
    pub times: Vec<f64>,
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
            "plan": self.plan.map(|plan| plan.to_string()),
        })
    }
}
