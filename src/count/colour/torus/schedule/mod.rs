//! A tile's schedule: everything that is decided before any queen is placed. It is plain data, in
//! the same format for every executor.
//!
//! ```text
//! cover the row sets with stars, and distribute the stars of X among slabs    (stars.rs, cover.rs)
//! for each slab:
//!     list the shapes that each colour's rows take                            (shapes.rs)
//!     for each set V, and each cut of the columns:                            (steps.rs)
//!         if a colour's cut range has ended: join the colour for its next cut range
//!         for each X, Y and shift of the rows: add up heavy count × light count over U
//! ```

mod cover;
mod shapes;
mod stars;
mod steps;

use std::ops::Range;

use self::cover::SlabStars;
pub(super) use self::cover::{Cover, SlabSize};
pub(super) use self::shapes::{Rows, Shape, Shapes};
use self::stars::Star;
#[cfg(test)]
pub(super) use self::stars::stars;
#[cfg(test)]
pub(super) use self::steps::Columns;
pub(super) use self::steps::{Cut, CutRange, Step};
use super::Executor;
use crate::count::colour::lattice::Lattices;
use crate::count::colour::tile::Tile;

/// The part of a tile whose counts are in memory at once: some of its sets X, with all its other sets.
///
/// In each array of two, the heavy colour comes first and the light colour second. The methods take
/// `x` as an index into the slab's sets X, and `y` as an index into the tile's sets Y.
pub(super) struct Slab<'a> {
    pub(super) tile: &'a Tile,
    /// The index in the tile of each of the slab's sets X.
    pub(super) x: &'a [usize],
    /// For each of the slab's sets X and each Y, the row shifts at which they are counted.
    shifts: Vec<Range<u32>>,
    pub(super) shapes: [Shapes; 2],
    pub(super) steps: Vec<Step>,
}

impl<'a> Slab<'a> {
    /// Schedules the slab of `tile` whose sets X are those of `stars`.
    pub(super) fn new(
        tile: &'a Tile,
        stars: &'a SlabStars,
        light_stars: &[Star],
        lattices: &Lattices,
        executor: &dyn Executor,
    ) -> Self {
        let n = tile.n;
        let shifts: Vec<Range<u32>> =
            stars.x.iter().flat_map(|&x| tile.row_shifts(tile.x[x].set, &tile.y)).collect();
        let heavy = Rows {
            n,
            indexed: tile.y.iter().map(|y| y.set.0).collect(),
            streamed: stars.x.iter().map(|&x| tile.x[x].set.0).collect(),
            stars: &stars.stars,
            shifts: if tile.shifts.is_some() { n } else { 1 },
            counted: &|y, x| shifts[x * tile.y.len() + y].clone(),
        };
        let light = Rows {
            indexed: heavy.streamed.iter().map(|x| x ^ tile.x_parity.lines(n)).collect(),
            streamed: cover::light_streamed_rows(tile),
            stars: light_stars,
            counted: &|x, y| shifts[x * tile.y.len() + y].clone(),
            ..heavy
        };
        let shapes = [Shapes::new(&heavy), Shapes::new(&light)];
        let widest_gaps = [0, 1].map(|colour| {
            executor.widest_gap(tile, shapes[colour].slots, tile.streamed_queens()[colour])
        });
        let steps = steps::steps(tile, widest_gaps, lattices);
        Self { tile, x: &stars.x, shifts, shapes, steps }
    }

    /// Returns the row shifts at which the sets `x` and `y` are counted.
    #[inline(always)]
    pub(super) fn shifts_of(&self, x: usize, y: usize) -> Range<u32> {
        self.shifts[x * self.tile.y.len() + y].clone()
    }

    /// Returns each colour's slot for the sets `x` and `y` at each row shift. The slot of a shift
    /// outside [`Self::shifts_of`] may be out of bounds.
    #[inline(always)]
    pub(super) fn slots_of(&self, x: usize, y: usize) -> [&[u32]; 2] {
        [self.shapes[0].slots_of(y, x), self.shapes[1].slots_of(x, y)]
    }

    /// Returns the joint weight of the sets `x` and `y`.
    #[inline(always)]
    pub(super) fn weight_of(&self, x: usize, y: usize) -> u32 {
        self.tile.x[self.x[x]].weight_with(&self.tile.y[y])
    }
}
