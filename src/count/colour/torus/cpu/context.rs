//! What the parts of a tile's work have in common.

use std::time::Duration;

use super::counts::Strip;
use crate::count::colour::join::Join;
use crate::count::colour::lattice::Lattices;
use crate::count::colour::limits::Limits;
use crate::count::{Halt, Stop, cpu_timed};

/// Every so many joins and multiplications of a tile.
pub(in crate::count::colour) struct Sample {
    pub(in crate::count::colour) step: u64,
    /// How many have come up, done or not.
    pub(in crate::count::colour) seen: u64,
    /// The CPU time of those that were done.
    pub(in crate::count::colour) time: Duration,
}

/// What every part of a tile's work needs.
pub(super) struct Context<'a> {
    pub(super) n: u32,
    pub(super) limits: Limits,
    pub(super) lattices: &'a Lattices,
    pub(super) stop: &'a Stop,
    pub(super) join: &'a mut Join,
    pub(super) sample: &'a mut Option<Sample>,
}

impl Context<'_> {
    /// Does `work`, unless a sample passes over it.
    pub(super) fn unless_passed_over(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.stop.check()?;
        let Some(sample) = self.sample else { return work(self) };
        sample.seen += 1;
        if !sample.seen.is_multiple_of(sample.step) {
            return Ok(());
        }
        let (done, time) = cpu_timed(|| work(self));
        self.sample.iter_mut().for_each(|sample| sample.time += time);
        done
    }
}

/// Adds up two strips in place of their product. It is given the numbers of their X, Y and V.
pub(in crate::count::colour) type Product<'a> = &'a dyn Fn([usize; 3], [Strip<'_>; 2]) -> u128;
