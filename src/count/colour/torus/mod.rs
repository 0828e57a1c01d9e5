//! The tuned value of a tile.
//!
//! A colour's ways depend only on the shape of its rows and columns. When the top row of an even
//! board goes round to the bottom, the colour that does not own it only slides up, and keeps its
//! count. So the n² turns of a cell need k² counts of a colour with k queens. A tile that does not
//! turn has one cut each way, and the same code serves.
//!
//! ```text
//! cover the row sets with stars                                          (stars.rs)
//! for each slab of the sets X:
//!     list the shapes that each colour's rows take                       (shapes.rs)
//!     for each set V, and each cut of the columns:
//!         where a colour's stretch has ended, count it for the next one  (stretch.rs)
//!         for each X, Y and turn of the rows: multiply the counts over U (units.rs)
//! ```

mod context;
mod counts;
mod shapes;
mod stars;
mod stretch;
#[cfg(test)]
mod tests;
mod units;

use std::ops::Range;

use self::context::Context;
pub(super) use self::context::{Product, Sample};
pub(super) use self::counts::Strip;
use self::shapes::{Rows, Shapes};
use self::stars::{Star, stars};
use self::stretch::Stretch;
use self::units::Units;
use super::join::{Join, Lattices};
use super::limits::Limits;
use super::lines::{members, moment};
use super::tile::Tile;
use crate::count::{Halt, Stop};
use crate::simd::{Backend, Kernel, VectorPath};

/// The buffers for a tile, kept from one to the next.
pub(super) struct Solver<'a> {
    path: VectorPath,
    limits: Limits,
    lattices: &'a Lattices,
    join: Join,
    /// Of the heavy colour, and of the light one.
    stretches: [Stretch; 2],
    /// With one, only a share of the work is done, and sums mean nothing.
    pub(super) sample: Option<Sample>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(path: VectorPath, limits: Limits, lattices: &'a Lattices) -> Self {
        Self {
            path,
            limits,
            lattices,
            join: Join::new(limits),
            stretches: Default::default(),
            sample: None,
        }
    }

    /// Roughly the bytes that it has had to find room for so far.
    pub(super) fn footprint(&self) -> usize {
        self.join.footprint()
            + self.lattices.footprint()
            + self.stretches.iter().map(Stretch::footprint).sum::<usize>()
    }

    /// The sum over the cells of `tile` and their turns of weight × ways, or else of weight × `product`.
    pub(super) fn sum(
        &mut self,
        tile: &Tile,
        product: Option<Product<'_>>,
        stop: &Stop,
    ) -> Result<u128, Halt> {
        let folded = tile.folded();
        let tile = folded.as_ref().unwrap_or(tile);
        self.path.dispatch(Solve { solver: self, tile, product, stop })
    }
}

/// Some stars of a tile's sets X, whose counts are in memory at once.
struct Slab {
    /// The numbers of its sets in the tile.
    x: Vec<usize>,
    /// They have the positions of their sets in `x`.
    stars: Vec<Star>,
}

/// Deals `stars` to slabs of about so many `sets`, keeping those whose hubs begin alike together.
fn slabs(n: u32, mut stars: Vec<Star>, sets: usize) -> Vec<Slab> {
    stars.sort_by_cached_key(|star| {
        let mut rows: Vec<(u32, u32)> =
            members(star.hub).map(|row| (moment(n, 1 << row), row)).collect();
        rows.sort_unstable();
        rows
    });
    let all: usize = stars.iter().map(|star| star.sets.len()).sum();
    let (sets, mut slabs) = (all.div_ceil(all.div_ceil(sets)), Vec::<Slab>::new());
    for Star { hub, sets: numbers } in stars {
        if slabs.last().is_none_or(|slab| slab.x.len() + numbers.len() / 2 > sets) {
            slabs.push(Slab { x: Vec::new(), stars: Vec::new() });
        }
        let last = slabs.len() - 1;
        let Slab { x, stars } = &mut slabs[last];
        stars.push(Star { hub, sets: (x.len()..x.len() + numbers.len()).collect() });
        x.extend(numbers);
    }
    slabs
}

struct Solve<'a, 'plan> {
    solver: &'a mut Solver<'plan>,
    tile: &'a Tile,
    product: Option<Product<'a>>,
    stop: &'a Stop,
}

impl Kernel for Solve<'_, '_> {
    type Output = Result<u128, Halt>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self {
            solver: Solver { limits, lattices, join, stretches, sample, .. },
            tile,
            product,
            stop,
        } = self;
        let (n, y_parity) = (tile.n, tile.x_parity.moved(1));
        let context = &mut Context { n, limits: *limits, lattices, stop, join, sample };
        let x: Vec<u32> = tile.x.iter().map(|x| x.set.0).collect();
        let light_y: Vec<u32> = tile.y.iter().map(|y| y.set.0 ^ y_parity.lines(n)).collect();
        let light_stars = stars(n, y_parity, &light_y, B::PIECES);
        let shapes = tile.turns.as_ref().map_or(1, |turns| turns.arc.len().div_ceil(2));
        let sets = (limits.slab_bytes / (2 * shapes * tile.y.len() * tile.u.len())).max(1);
        let mut total = 0;
        for slab in slabs(n, stars(n, tile.x_parity, &x, B::PIECES), sets) {
            let turns: Vec<Vec<Range<u32>>> =
                slab.x.iter().map(|&x| tile.row_turns(tile.x[x].set, &tile.y).collect()).collect();
            let heavy = Rows {
                n,
                indexed: tile.y.iter().map(|y| y.set.0).collect(),
                streamed: slab.x.iter().map(|&at| x[at]).collect(),
                stars: &slab.stars,
                turns: if tile.turns.is_some() { n } else { 1 },
                counted: &|y, x| turns[x][y].clone(),
            };
            let light = Rows {
                indexed: heavy.streamed.iter().map(|x| x ^ tile.x_parity.lines(n)).collect(),
                streamed: light_y.clone(),
                stars: &light_stars,
                counted: &|x, y| turns[x][y].clone(),
                ..heavy
            };
            let shapes = &[Shapes::new::<B>(&heavy), Shapes::new::<B>(&light)];
            let units = Units { tile, x: &slab.x, turns: &turns, shapes };
            total += units.sum(backend, context, stretches, product)?;
        }
        Ok(total)
    }
}
