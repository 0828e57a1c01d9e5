//! The optimised computation of a tile's sum, which shares counts between shifts on the torus.
//!
//! The number of a colour's placements depends only on the shape of its rows and columns. When the
//! top row of an even board moves to the bottom, the colour that does not own that row only slides
//! up, and keeps its count. So the n² shifts of a cell need only k² counts of a colour with k queens.
//! The same code serves a tile without shifts, which has one row cut and one column cut.
//!
//! A tile is first converted into a [`schedule`], which is plain data. An [`Executor`] then carries
//! that out, on the [`cpu`]'s vector kernels or on a [`gpu`].

mod cpu;
mod gpu;
mod schedule;

pub(super) use self::cpu::{Sample, Solver, Strip};
pub(crate) use self::gpu::{Build, Device};
pub(super) use self::gpu::{GpuSolver, suits_gpu};
use self::schedule::{Slab, SlabSize};
use super::lattice::Lattices;
use super::tile::Tile;
use crate::count::{Halt, Stop};

/// A processor that carries out a tile's schedule. It also advises on how to divide the tile, and no
/// sum depends on that advice.
trait Executor {
    /// Returns a function that estimates the cost of a star from its number of sets, in any unit.
    /// Returns `None` if no size of star suits this executor better than another.
    fn star_cost(&self) -> Option<fn(usize) -> f32>;

    /// Returns how many of the sets X of `tile` a slab should have.
    fn slab_size(&self, tile: &Tile) -> SlabSize;

    /// Returns the widest lattice gap at which a colour's counts fit in memory, if the colour has
    /// `slots` slots and `queens` streamed queens. A cut range that needs a wider gap is split.
    fn widest_gap(&self, tile: &Tile, slots: usize, queens: u32) -> u32;

    /// Carries out the steps of `slab`, and returns the sum over its cells of weight × ways.
    fn execute(&mut self, slab: &Slab<'_>, stop: &Stop) -> Result<u128, Halt>;
}

/// Returns the sum of weight × ways over the cells of `tile` and their shifts.
fn sum(
    tile: &Tile,
    lattices: &Lattices,
    executor: &mut dyn Executor,
    stop: &Stop,
) -> Result<u128, Halt> {
    let folded = tile.folded();
    let tile = folded.as_ref().unwrap_or(tile);
    let cover = schedule::Cover::new(tile, executor);
    let mut total = 0;
    for stars in &cover.slabs {
        let slab = Slab::new(tile, stars, &cover.light_stars, lattices, executor);
        total += executor.execute(&slab, stop)?;
    }
    Ok(total)
}
