//! The timed runs of one series at one size.

use super::series::Series;
use super::trial::Answer;
use super::usage::Usage;
use crate::cli::output::spread::Spread;

/// The runs of one series at one size.
pub struct Measurement<'a> {
    pub series: &'a Series,
    pub n: u32,
    pub answer: Answer,
    /// In the order in which they ran. There is at least one.
    pub runs: Vec<Usage>,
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

    /// The median time of GPUs.
    pub fn gpu_seconds(&self) -> f64 {
        Spread::of(self.runs.iter().map(|run| run.gpu_seconds)).median
    }

    /// How many times the work that was timed the whole count is.
    pub fn scale(&self) -> f64 {
        match &self.answer {
            Answer::Count(..) => 1.0,
            Answer::Shard(_, shard, _) => shard.fraction.recip(),
        }
    }

    /// Time by the clock for the whole count. For a shard it is an estimate.
    pub fn whole_seconds(&self) -> Spread {
        self.seconds().times(self.scale())
    }
}
