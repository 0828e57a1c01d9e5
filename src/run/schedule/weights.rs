//! Weighing chunks by the plan's effort, so that the first few predict the rest.

use super::order::Sequence;
use crate::count::{Chunk, Plan};

/// This many finished chunks predict the rest, however little they weigh.
const ENOUGH: u64 = 10;

/// The weights of a sequence's chunks. A chunk's weight is its effort divided by the mean effort.
pub(crate) struct Weights<'a> {
    plan: &'a dyn Plan,
    mean_effort: f64,
    /// The weight of the slowest chunks.
    heaviest: f64,
    chunks: u64,
    /// How many finished chunks have been weighed.
    weighed: u64,
    /// The total weight of the finished chunks that have been weighed.
    finished: f64,
}

impl<'a> Weights<'a> {
    /// At most this many chunks are sampled for the mean effort, and at most this many finished
    /// chunks are weighed. Beyond that, the finished chunks are a fair sample without weights.
    pub(crate) const MOST: u64 = 500;

    /// Returns whether this many finished `chunks`, of this total `weight`, predict the rest. A few
    /// light ones do not, because the quickest chunks finish first.
    pub(crate) fn is_enough(chunks: u64, weight: f64) -> bool {
        chunks >= ENOUGH || weight >= 1.0
    }

    /// Returns the CPU seconds for a chunk of weight 1, by the plan's rule of thumb.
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

    /// Notes that `chunk` is finished, and returns its weight.
    pub(crate) fn finish(&mut self, chunk: Chunk) -> f64 {
        if self.weighed >= Self::MOST {
            return 1.0;
        }
        let weight = (self.plan.effort(chunk) + 1) as f64 / self.mean_effort;
        self.weighed += 1;
        self.finished += weight;
        weight
    }

    /// Estimates the total weight of this many of the `chunks` that have not been weighed.
    pub(crate) fn of_rest(&self, chunks: u64) -> f64 {
        let mean = (self.chunks as f64 - self.finished)
            / self.chunks.saturating_sub(self.weighed).max(1) as f64;
        // The mean effort of a sample may be off, and the rest must still weigh something.
        let mean = if self.chunks <= Self::MOST { mean.max(0.0) } else { mean.clamp(0.5, 2.0) };
        chunks as f64 * mean
    }
}
