//! Carrying out a schedule on a GPU, or on any other OpenCL device.
//!
//! The host sends a slab's trees and a queue of launches, and only a sum comes back.
//!
//! | File | Job |
//! |---|---|
//! | `job.rs`, `tree.rs`, `levels.rs` | A slab as the kernels read it, made by the thread that feeds the device |
//! | `walk.rs`, `launch.rs`, `pace.rs` | Cutting that into launches that fit the memory and are short |
//! | `device.rs`, `session.rs`, `tables.rs` | Opening a device, and keeping its queue full |
//! | `kernels/`, `abi.rs` | The kernels, and the layout of their arguments |

mod abi;
mod device;
mod job;
mod launch;
mod levels;
mod limits;
mod pace;
mod plan_words;
mod session;
mod tables;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use std::time::Duration;

use self::abi::MOST_FREE_COLUMNS;
pub(crate) use self::device::{Build, Device};
use self::job::Job;
use self::limits::Limits;
use super::Executor;
use super::schedule::{Slab, SlabSize};
use crate::count::colour::lattice::{Lattice, Lattices, MOST_GAP};
use crate::count::colour::tile::Tile;
use crate::count::{Halt, Stop};

/// A slab is sized to leave room for lattices with this gap, which serve all but the longest stretches.
const USUAL_GAP: u32 = 2;

/// Whether the kernels can compute a board of size `n` where one colour has so many `queens`. They add the last
/// three streamed queens of each colour together.
pub(in crate::count::colour) fn suits_gpu(n: u32, queens: u32) -> bool {
    (queens / 2).min(n / 2 - queens / 2) >= 3
}

/// Computes tiles on one device.
pub(in crate::count::colour) struct GpuSolver<'a> {
    pub(in crate::count::colour) device: &'a Device,
    pub(in crate::count::colour) lattices: &'a Lattices,
}

impl GpuSolver<'_> {
    /// The sum over the cells of `tile` and their shifts of weight × ways, and the device's time for it.
    pub(in crate::count::colour) fn sum(
        &self,
        tile: &Tile,
        stop: &Stop,
    ) -> Result<(u128, Duration), Halt> {
        let mut executor = self.executor(stop)?;
        assert!(suits_gpu(tile.n, tile.heavy()));
        let sum = super::sum(tile, self.lattices, &mut executor, stop)?;
        Ok((sum, executor.time))
    }

    fn executor(&self, stop: &Stop) -> Result<GpuExecutor<'_>, Halt> {
        let limits = &self.device.open(stop)?.limits;
        Ok(GpuExecutor { solver: self, limits, time: Duration::ZERO, slabs: 0, overflows: 0 })
    }
}

/// A solver at work on one tile.
struct GpuExecutor<'a> {
    solver: &'a GpuSolver<'a>,
    limits: &'a Limits,
    /// The device's time so far.
    time: Duration,
    /// How many slabs it has had, and how many windows have overflowed. The tests make sure that some do.
    slabs: u64,
    overflows: u64,
}

impl Executor for GpuExecutor<'_> {
    /// A warp is as full with any number of lanes, and annealing saves under 0.1% of its lists.
    fn star_cost(&self) -> Option<fn(usize) -> f32> {
        None
    }

    fn slab_size(&self, tile: &Tile) -> SlabSize {
        let fitting = |gap: u32| {
            let queens = [tile.heavy(), tile.n - tile.heavy()];
            let per_set =
                queens.into_iter().zip(tile.streamed_queens()).map(|(queens, streamed)| {
                    // On the torus, the rows of a colour with k queens take k shapes.
                    let shapes = if tile.shifts.is_some() { queens as usize } else { 1 };
                    shapes * tile.y.len() * (Lattice::count_lines(tile.n / 2, gap, streamed) + 1)
                });
            self.limits.counts as usize / per_set.fold(1, usize::max)
        };
        SlabSize {
            usual: fitting(if tile.shifts.is_some() { USUAL_GAP } else { 0 }),
            most: fitting(0),
        }
    }

    fn widest_gap(&self, tile: &Tile, slots: usize, queens: u32) -> u32 {
        let span = tile.n / 2;
        let free_columns = span - (queens - 2);
        let widest = (MOST_FREE_COLUMNS - free_columns).min(MOST_GAP as u32);
        let fits = |&gap: &u32| {
            (Lattice::count_lines(span, gap, queens) + 1) * slots <= self.limits.counts as usize
        };
        (1..=widest).rev().find(fits).unwrap_or(0)
    }

    fn execute(&mut self, slab: &Slab<'_>, stop: &Stop) -> Result<u128, Halt> {
        let GpuSolver { device, lattices } = self.solver;
        let outcome = device.run(Job::new(slab, lattices, self.limits)?, stop)?;
        self.time += outcome.time;
        self.slabs += 1;
        self.overflows += outcome.overflows;
        outcome.sum()
    }
}
