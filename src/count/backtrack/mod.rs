//! The method `backtrack`, which places one queen in each row, from the top. The search is divided
//! by the queens of the first rows, and mirror symmetry halves it.

mod kernel;
mod puzzle;
mod reference;
#[cfg(test)]
mod tests;
mod v1;

use std::time::Duration;

use self::kernel::Counter;
pub(crate) use self::puzzle::PuzzlePlan;
pub(crate) use self::v1::BacktrackPlan;
use self::v1::{RADIX, apply_digits};
use super::{Chunk, Halt, Hardware, Plan, Prediction, Stop, Worker, cpu_timed};

/// A sample of a chunk has one digit for each free row past this many. Where that is more digits
/// than the chunk has, the sample is only a part of the chunk.
const SAMPLED_ROWS: usize = 19;

/// Returns roughly the CPU time of the slowest chunk of a board with this many free rows.
fn longest_chunk(free_rows: usize) -> Duration {
    Duration::from_secs(if free_rows < 22 { 3 } else { 60 })
}

impl Plan for BacktrackPlan {
    fn chunks(&self) -> u64 {
        self.len()
    }

    fn longest_chunk(&self) -> Duration {
        longest_chunk(self.free_rows.len())
    }

    /// Returns the number of ways to fill the rows up to the chunk's last digit, or 1 if the chunk
    /// has no digits.
    fn effort(&self, chunk: Chunk) -> u64 {
        let rows = self.digit_rows().last().map_or(0, |row| row + 1);
        reference::count(&self.squares(chunk).0[..rows], &Stop::default())
            .map_or(0, |boards| boards as u64)
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        Box::new(BacktrackWorker { plan: self, counter: Counter::new(hardware.instruction_set) })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let (allowed, weight) = self.squares(chunk);
        Ok(weight * reference::count(&allowed, stop)?)
    }
}

struct BacktrackWorker<'a> {
    plan: &'a BacktrackPlan,
    counter: Counter,
}

impl Worker for BacktrackWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let (allowed, weight) = self.plan.squares(chunk);
        Ok(weight * self.counter.count(&allowed, stop)?)
    }

    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Halt> {
        let (mut allowed, weight) = self.plan.squares(chunk);
        let free_rows = &self.plan.free_rows;
        let chunk_digits = self.plan.digits as usize;
        let sample_digits = free_rows.len().saturating_sub(SAMPLED_ROWS);
        // The digits follow the two rows of the prefix.
        let extra_rows = free_rows.get(2 + chunk_digits..2 + sample_digits).unwrap_or_default();
        apply_digits(&mut allowed, extra_rows, seed);
        let (count, time) = cpu_timed(|| self.counter.count(&allowed, stop));
        let scale = RADIX.pow(extra_rows.len() as u32) as f64;
        Ok(Prediction {
            seconds: time.as_secs_f64() * scale,
            value: (weight * count?) as f64 * scale,
            whole: extra_rows.is_empty(),
        })
    }
}
