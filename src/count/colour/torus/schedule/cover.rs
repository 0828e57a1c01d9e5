//! Covers a tile's row sets with stars, and distributes the stars among slabs.

use super::stars::{Star, stars};
use crate::count::colour::lines::{members, moment};
use crate::count::colour::tile::Tile;
use crate::count::colour::torus::Executor;

/// The number of sets X that a slab should have.
#[derive(Clone, Copy)]
pub(in crate::count::colour::torus) struct SlabSize {
    /// The preferred number. A slab may have more, so that a star stays whole.
    pub usual: usize,
    /// The strict limit, at which a larger star is split. A limit of 0 counts as 1.
    pub most: usize,
}

/// The heavy colour's stars in one slab.
#[derive(Default)]
pub(in crate::count::colour::torus) struct SlabStars {
    /// The index in the tile of each of the slab's sets X.
    pub(super) x: Vec<usize>,
    /// The stars, which refer to their sets by indices into `x`.
    pub(super) stars: Vec<Star>,
}

/// All the stars of a tile.
pub(in crate::count::colour::torus) struct Cover {
    /// The stars of the heavy colour, whose streamed rows are the sets X, divided into slabs.
    pub slabs: Vec<SlabStars>,
    /// The stars of the light colour. Every slab uses all of them.
    pub light_stars: Vec<Star>,
}

impl Cover {
    /// Returns a cover of `tile` that suits `executor`.
    pub fn new(tile: &Tile, executor: &dyn Executor) -> Self {
        let cost = executor.star_cost();
        let x: Vec<u32> = tile.x.iter().map(|x| x.set.0).collect();
        let heavy_stars = stars(tile.n, tile.x_parity, &x, cost);
        Self {
            slabs: distribute(tile.n, heavy_stars, executor.slab_size(tile)),
            light_stars: stars(tile.n, tile.x_parity.moved(1), &light_streamed_rows(tile), cost),
        }
    }
}

/// Returns the light colour's streamed row sets: for each set Y, the other rows of its parity.
pub(super) fn light_streamed_rows(tile: &Tile) -> Vec<u32> {
    let lines = tile.x_parity.moved(1).lines(tile.n);
    tile.y.iter().map(|y| y.set.0 ^ lines).collect()
}

/// Distributes `stars` among slabs of about equal size. Stars whose hubs have the same central rows
/// stay together, because they can share the levels of those rows.
fn distribute(n: u32, mut stars: Vec<Star>, size: SlabSize) -> Vec<SlabStars> {
    stars.sort_by_cached_key(|star| {
        let mut rows: Vec<(u32, u32)> =
            members(star.hub).map(|row| (moment(n, 1 << row), row)).collect();
        rows.sort_unstable();
        rows
    });
    let set_count: usize = stars.iter().map(|star| star.sets.len()).sum();
    let slab_count = set_count.div_ceil(size.usual.max(1));
    let equal_share = set_count.div_ceil(slab_count);
    let mut slabs = Vec::<SlabStars>::new();
    for star in &stars {
        for sets in star.sets.chunks(size.most.max(1)) {
            let is_full = |slab: &SlabStars| {
                slab.x.len() + sets.len() / 2 > equal_share || slab.x.len() + sets.len() > size.most
            };
            if slabs.last().is_none_or(is_full) {
                slabs.push(SlabStars::default());
            }
            let last = slabs.len() - 1;
            let SlabStars { x, stars } = &mut slabs[last];
            stars.push(Star { hub: star.hub, sets: (x.len()..x.len() + sets.len()).collect() });
            x.extend(sets);
        }
    }
    slabs
}
