//! Method `backtrack`: row-by-row search, split on the first two rows and halved by the mirror.

mod kernel;
mod puzzle;
mod reference;
#[cfg(test)]
mod tests;
mod v1;

use std::time::Duration;

use self::kernel::{Search, Stacks};
pub(crate) use self::puzzle::PuzzlePlan;
pub(crate) use self::v1::BacktrackPlan;
use self::v1::{CUT, cut};
use super::{Chunk, Halt, Hardware, Plan, Prediction, Stop, Worker, cpu_timed};
use crate::simd::InstructionSet;

/// A sample is a chunk cut further, by one row for each free row past this many.
const SAMPLED_ROWS: usize = 19;

impl Plan for BacktrackPlan {
    fn chunks(&self) -> u64 {
        self.len()
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(if self.open_rows.len() < 22 { 3 } else { 60 })
    }

    /// The boards that the chunk's own rows allow.
    fn effort(&self, chunk: Chunk) -> u64 {
        let rows = self.cut_rows().last().map_or(0, |row| row + 1);
        reference::count(&self.squares(chunk).0[..rows], &Stop::default())
            .map_or(0, |boards| boards as u64)
    }

    fn worker(&self, Hardware { path, .. }: Hardware) -> Box<dyn Worker + '_> {
        Box::new(BacktrackWorker { plan: self, path, stacks: Stacks::default() })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let (allowed, weight) = self.squares(chunk);
        Ok(weight * reference::count(&allowed, stop)?)
    }
}

struct BacktrackWorker<'a> {
    plan: &'a BacktrackPlan,
    path: InstructionSet,
    stacks: Stacks,
}

impl BacktrackWorker<'_> {
    fn count(&mut self, allowed: &[u32], stop: &Stop) -> Result<u128, Halt> {
        self.path.dispatch(Search { stacks: &mut self.stacks, allowed, stop })
    }
}

impl Worker for BacktrackWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let (allowed, weight) = self.plan.squares(chunk);
        Ok(weight * self.count(&allowed, stop)?)
    }

    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Halt> {
        let (mut allowed, weight) = self.plan.squares(chunk);
        let (rows, cuts) = (&self.plan.open_rows, self.plan.cuts as usize);
        let further =
            rows.get(2 + cuts..2 + rows.len().saturating_sub(SAMPLED_ROWS)).unwrap_or_default();
        cut(&mut allowed, further, seed);
        let (count, time) = cpu_timed(|| self.count(&allowed, stop));
        let scale = CUT.pow(further.len() as u32) as f64;
        Ok(Prediction {
            seconds: time.as_secs_f64() * scale,
            value: (weight * count?) as f64 * scale,
            whole: further.is_empty(),
        })
    }
}
