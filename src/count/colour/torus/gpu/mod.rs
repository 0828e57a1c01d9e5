//! The executor that carries out a tile's schedule on a GPU, or on any other OpenCL device.
//!
//! The host sends each slab's trees of rows and a series of kernel launches, and only the slab's
//! sum comes back. The device holds these buffers:
//!
//! | Buffer | Contents |
//! |---|---|
//! | status | The sum so far, failed checks, and any overflow |
//! | job | The slab's trees, columns, and the terms to be multiplied |
//! | tables | The lattices of column sets |
//! | arena | The lists of placements, and the *extent* (start and length) of each |
//! | counts | For each colour, the matrices of counts from its latest join |
//!
//! A *window* is some consecutive nodes of one depth of a tree, whose lists are made together. The
//! part of the arena for a window's lists is divided into *pools*, from which warps allocate.
//!
//! | Files | Purpose |
//! |---|---|
//! | `job.rs`, `job_words.rs`, `tree.rs`, `levels.rs` | Encoding a slab for the kernels |
//! | `walk.rs`, `launch.rs`, `timing.rs` | Cutting a slab into short launches that fit in memory |
//! | `device.rs`, `session.rs`, `tables.rs` | Opening a device, and keeping its queue full |
//! | `limits.rs` | The sizes of buffers and launches |
//! | `kernels/`, `abi.rs` | The kernels, and the layout of their arguments |

mod abi;
mod device;
mod job;
mod job_words;
mod launch;
mod levels;
mod limits;
mod session;
mod tables;
#[cfg(test)]
mod tests;
mod timing;
mod tree;
mod walk;

use std::time::Duration;

use self::abi::MAX_FREE_COLUMNS;
pub(crate) use self::device::{Build, Device};
use self::job::Job;
use self::limits::Limits;
use super::Executor;
use super::schedule::{Slab, SlabSize};
use crate::count::colour::lattice::{Lattice, Lattices, MOST_GAP};
use crate::count::colour::tile::Tile;
use crate::count::{Halt, Stop};

/// A slab is sized to leave room for lattices with this gap, which is enough for all but the
/// longest ranges of cuts.
const USUAL_GAP: u32 = 2;

/// Returns whether the kernels can compute the cells of a board of size `n` in which one colour has
/// `queens` queens. Each colour needs three streamed queens, which `finish` adds together.
pub(in crate::count::colour) fn suits_gpu(n: u32, queens: u32) -> bool {
    (queens / 2).min(n / 2 - queens / 2) >= 3
}

/// Computes tiles on one device.
pub(in crate::count::colour) struct GpuSolver<'a> {
    pub(in crate::count::colour) device: &'a Device,
    pub(in crate::count::colour) lattices: &'a Lattices,
}

impl GpuSolver<'_> {
    /// Returns the sum of weight × ways over the cells of `tile` and their shifts, and the time
    /// that the device took.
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

    /// Opens the device if necessary, and returns an executor for one tile.
    fn executor(&self, stop: &Stop) -> Result<GpuExecutor<'_>, Halt> {
        let limits = &self.device.open(stop)?.limits;
        Ok(GpuExecutor { solver: self, limits, time: Duration::ZERO, slabs: 0, overflows: 0 })
    }
}

/// The state of a [`GpuSolver`] while it computes one tile.
struct GpuExecutor<'a> {
    solver: &'a GpuSolver<'a>,
    limits: &'a Limits,
    /// The time that the device has spent on the tile so far.
    time: Duration,
    /// The number of slabs so far, by which tests confirm that a low limit had an effect.
    slabs: u64,
    /// The number of windows that have overflowed, which tests check for the same reason.
    overflows: u64,
}

impl Executor for GpuExecutor<'_> {
    /// Returns no cost, because any number of lanes fills a warp equally well, and annealing the
    /// stars saves under 0.1% of the lists.
    fn star_cost(&self) -> Option<fn(usize) -> f32> {
        None
    }

    fn slab_size(&self, tile: &Tile) -> SlabSize {
        let on_torus = tile.shifts.is_some();
        let queens = [tile.heavy(), tile.n - tile.heavy()];
        let sets_that_fit = |gap: u32| {
            let mut counts_per_set = 1;
            for (queens, streamed) in queens.into_iter().zip(tile.streamed_queens()) {
                // On the torus, the rows of a colour with k queens take k shapes.
                let shapes = if on_torus { queens as usize } else { 1 };
                let lines = Lattice::count_lines(tile.n / 2, gap, streamed) + 1;
                counts_per_set = counts_per_set.max(shapes * tile.y.len() * lines);
            }
            self.limits.counts as usize / counts_per_set
        };
        let usual_gap = if on_torus { USUAL_GAP } else { 0 };
        SlabSize { usual: sets_that_fit(usual_gap), most: sets_that_fit(0) }
    }

    fn widest_gap(&self, tile: &Tile, slots: usize, queens: u32) -> u32 {
        let span = tile.n / 2;
        let free_columns = span - (queens - 2);
        let widest = (MAX_FREE_COLUMNS - free_columns).min(MOST_GAP as u32);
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
