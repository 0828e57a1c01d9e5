//! The tuned value of a tile.
//!
//! A colour's ways depend only on the shape of its rows and columns. When the top row of an even
//! board goes round to the bottom, the colour that does not own it only slides up, and keeps its
//! count. So the n² shifts of a cell need k² counts of a colour with k queens. A tile that does not
//! turn has one cut each way, and the same code serves.
//!
//! A tile is first shifted into a [`schedule`], which is plain data. An [`Executor`] then carries that
//! out, on the [`cpu`]'s vector kernels or on a [`gpu`].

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

/// What carries out a tile's schedule. It also says how the tile is best cut, and no sum depends on that.
trait Executor {
    /// Roughly what a star of so many sets costs it, in any unit, if some sizes of star suit it better than others.
    fn star_cost(&self) -> Option<fn(usize) -> f32>;

    /// How many of the sets X of `tile` it takes at once.
    fn slab_size(&self, tile: &Tile) -> SlabSize;

    /// The widest gap that it has room for in the lattice of a colour with so many `slots`, and so many
    /// streamed `queens`. A stretch that would need a wider one is cut short.
    fn widest_gap(&self, tile: &Tile, slots: usize, queens: u32) -> u32;

    /// Takes the steps of `slab`, and gives the sum over its cells of weight × ways.
    fn execute(&mut self, slab: &Slab<'_>, stop: &Stop) -> Result<u128, Halt>;
}

/// The sum over the cells of `tile` and their shifts of weight × ways.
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
