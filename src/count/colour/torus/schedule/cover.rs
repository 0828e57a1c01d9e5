//! Covering a tile's row sets with stars, and dealing those to slabs.

use super::stars::{Star, stars};
use crate::count::colour::lines::{members, moment};
use crate::count::colour::tile::Tile;
use crate::count::colour::torus::Executor;

/// How many sets X a slab has.
#[derive(Clone, Copy)]
pub(in crate::count::colour::torus) struct SlabSize {
    /// About so many. A slab may have more, so that a star stays whole.
    pub(in crate::count::colour::torus) usual: usize,
    /// Never more than so many, or than one. A larger star is cut.
    pub(in crate::count::colour::torus) most: usize,
}

/// The stars of one slab.
pub(in crate::count::colour::torus) struct SlabStars {
    /// The numbers of its sets X in the tile.
    pub(super) x: Vec<usize>,
    /// They have the positions of their sets in `x`.
    pub(super) stars: Vec<Star>,
}

/// The stars of a tile.
pub(in crate::count::colour::torus) struct Cover {
    /// The heavy colour's, whose streamed rows are the sets X.
    pub(in crate::count::colour::torus) slabs: Vec<SlabStars>,
    /// The light colour's, which every slab has all of.
    pub(in crate::count::colour::torus) light_stars: Vec<Star>,
}

impl Cover {
    /// The cover of `tile` that suits `executor`.
    pub(in crate::count::colour::torus) fn new(tile: &Tile, executor: &dyn Executor) -> Self {
        let cost = executor.star_cost();
        let x: Vec<u32> = tile.x.iter().map(|x| x.set.0).collect();
        let heavy_stars = stars(tile.n, tile.x_parity, &x, cost);
        Self {
            slabs: deal(tile.n, heavy_stars, executor.slab_size(tile)),
            light_stars: stars(tile.n, tile.x_parity.moved(1), &light_streamed_rows(tile), cost),
        }
    }
}

/// For each set Y, the other rows of its parity.
pub(super) fn light_streamed_rows(tile: &Tile) -> Vec<u32> {
    let lines = tile.x_parity.moved(1).lines(tile.n);
    tile.y.iter().map(|y| y.set.0 ^ lines).collect()
}

/// Deals `stars` to slabs of even size, keeping those whose hubs begin alike together.
fn deal(n: u32, mut stars: Vec<Star>, size: SlabSize) -> Vec<SlabStars> {
    stars.sort_by_cached_key(|star| {
        let mut rows: Vec<(u32, u32)> =
            members(star.hub).map(|row| (moment(n, 1 << row), row)).collect();
        rows.sort_unstable();
        rows
    });
    let all: usize = stars.iter().map(|star| star.sets.len()).sum();
    let usual = all.div_ceil(all.div_ceil(size.usual.max(1)));
    let mut slabs = Vec::<SlabStars>::new();
    for star in &stars {
        for numbers in star.sets.chunks(size.most.max(1)) {
            let is_full = |slab: &SlabStars| {
                slab.x.len() + numbers.len() / 2 > usual || slab.x.len() + numbers.len() > size.most
            };
            if slabs.last().is_none_or(is_full) {
                slabs.push(SlabStars { x: Vec::new(), stars: Vec::new() });
            }
            let last = slabs.len() - 1;
            let SlabStars { x, stars } = &mut slabs[last];
            stars.push(Star { hub: star.hub, sets: (x.len()..x.len() + numbers.len()).collect() });
            x.extend(numbers);
        }
    }
    slabs
}
