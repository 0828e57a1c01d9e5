//! The timed runs of one series at one size.

use super::series::Series;
use super::trial::Answer;
use super::usage::Usage;

/// The runs of one series at one size.
pub struct Measurement<'a> {
    pub series: &'a Series,
    pub n: u32,
    pub answer: Answer,
    /// In the order in which they ran. There is at least one.
    pub runs: Vec<Usage>,
}

/// The times of repeated runs, in seconds.
#[derive(Clone, Copy)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl Spread {
    /// There must be at least one time.
    fn of(times: impl Iterator<Item = f64>) -> Self {
        let mut times: Vec<f64> = times.collect();
        times.sort_by(f64::total_cmp);
        let last = times.len() - 1;
        Self {
            least: times[0],
            median: times[last / 2].midpoint(times[last.div_ceil(2)]),
            most: times[last],
        }
    }

    /// The slowest less the fastest, as a percentage of the median.
    pub fn percent(self) -> f64 {
        100.0 * (self.most - self.least) / self.median
    }

    pub fn times(self, factor: f64) -> Self {
        Self { least: self.least * factor, median: self.median * factor, most: self.most * factor }
    }

    /// How many times as fast it is as `other`, from the pair of runs that favours it least to the
    /// pair that favours it most.
    pub fn speedup_over(self, other: Self) -> Self {
        Self {
            least: other.least / self.most,
            median: other.median / self.median,
            most: other.most / self.least,
        }
    }
}

impl Measurement<'_> {
    /// Time by the clock.
    pub fn seconds(&self) -> Spread {
        Spread::of(self.runs.iter().map(|run| run.seconds))
    }

    /// The median CPU time.
    pub fn cpu_seconds(&self) -> f64 {
        Spread::of(self.runs.iter().map(|run| run.cpu_seconds)).median
    }

    /// How many times the work that was timed the whole count is.
    pub fn scale(&self) -> f64 {
        match &self.answer {
            Answer::Count(..) => 1.0,
            Answer::Share(_, share, _) => share.fraction.recip(),
        }
    }

    /// Time by the clock for the whole count. For a share it is an estimate.
    pub fn whole_seconds(&self) -> Spread {
        self.seconds().times(self.scale())
    }
}
