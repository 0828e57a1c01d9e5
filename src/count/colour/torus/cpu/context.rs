//! The state that the steps of a slab share, and the sampling of those steps for an estimate.

use std::time::Duration;

use crate::count::colour::join::Join;
use crate::count::colour::lattice::Lattices;
use crate::count::colour::limits::Limits;
use crate::count::{Halt, Stop, cpu_timed};

/// A systematic sample of a tile's joins and multiplications, from which its time is estimated.
pub(in crate::count::colour) struct Sample {
    /// One join or multiplication in every `step` is run, and the others are skipped.
    pub step: u64,
    /// The number of joins and multiplications so far, including the skipped ones.
    pub seen: u64,
    /// The CPU time of the joins and multiplications that were run.
    pub time: Duration,
}

/// The state that every step of a slab needs.
pub(super) struct Context<'a> {
    pub(super) n: u32,
    pub(super) limits: Limits,
    pub(super) lattices: &'a Lattices,
    pub(super) stop: &'a Stop,
    pub(super) join: &'a mut Join,
    pub(super) sample: &'a mut Option<Sample>,
}

impl Context<'_> {
    /// Runs `work`, unless a sample is being taken and skips it.
    pub(super) fn run_if_sampled(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.stop.check()?;
        let Some(sample) = self.sample else { return work(self) };
        sample.seen += 1;
        if !sample.seen.is_multiple_of(sample.step) {
            return Ok(());
        }
        let (outcome, time) = cpu_timed(|| work(self));
        if let Some(sample) = self.sample {
            sample.time += time;
        }
        outcome
    }
}
