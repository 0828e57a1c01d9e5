//! Weighing chunks by the plan's effort, so that the first few predict the rest.

use super::order::Sequence;
use crate::count::{Chunk, Plan};

/// So many finished chunks predict the rest, however little they weigh.
const ENOUGH: u64 = 10;

/// The work of some chunks, in units of their mean.
pub(crate) struct Weights<'a> {
    plan: &'a dyn Plan,
    mean_effort: f64,
    /// The weight of the slowest chunks.
    heaviest: f64,
    chunks: u64,
    /// How many finished chunks have been weighed, and their weight in all.
    weighed: u64,
    finished: f64,
}

impl<'a> Weights<'a> {
    /// The mean effort is taken from so many chunks, and so many finished ones are weighed. Any more are a fair
    /// sample by their number alone.
    pub(crate) const MOST: u64 = 500;

    /// Whether so many finished `chunks` of this `weight` in all predict the rest. The first to finish are the quickest.
    pub(crate) fn is_enough(chunks: u64, weight: f64) -> bool {
        chunks >= ENOUGH || weight >= 1.0
    }

    /// The seconds of a thread for a chunk of the mean effort, by the plan's rule of thumb.
    pub(crate) fn seconds_by_rule(&self) -> f64 {
        self.plan.longest_chunk().as_secs_f64() / self.heaviest
    }

    pub(crate) fn new(plan: &'a dyn Plan, sequence: &Sequence) -> Self {
        let sample = (0..sequence.len().min(Self::MOST)).map(|position| sequence.get(position));
        let efforts: Vec<f64> = sample.map(|chunk| (plan.effort(chunk) + 1) as f64).collect();
        let mean_effort = efforts.iter().sum::<f64>() / efforts.len() as f64;
        let heaviest = efforts.into_iter().fold(0.0, f64::max) / mean_effort;
        Self { plan, mean_effort, heaviest, chunks: sequence.len(), weighed: 0, finished: 0.0 }
    }

    /// The weight of a chunk that has been finished.
    pub(crate) fn finish(&mut self, chunk: Chunk) -> f64 {
        if self.weighed >= Self::MOST {
            return 1.0;
        }
        let weight = (self.plan.effort(chunk) + 1) as f64 / self.mean_effort;
        self.weighed += 1;
        self.finished += weight;
        weight
    }

    /// The weight of so many of the chunks that have not been weighed.
    pub(crate) fn of_rest(&self, chunks: u64) -> f64 {
        let mean = (self.chunks as f64 - self.finished)
            / self.chunks.saturating_sub(self.weighed).max(1) as f64;
        // The mean effort of a sample may be off, and the rest must still weigh something.
        chunks as f64 * if self.chunks <= Self::MOST { mean.max(0.0) } else { mean.clamp(0.5, 2.0) }
    }
}
