//! Choosing the join, the panel and the slab for a tile, from samples of its sides. No count depends on the choice.

use super::dense::MAX_STREAMED_QUEENS;
use super::matrix::STRIP;
use super::sample::Sample;
use super::sparse::TREE_PLACEMENTS;
use crate::count::colour::evenly;
use crate::count::colour::family::Family;
use crate::count::colour::lines::Parity;
use crate::count::colour::side::Colour;
use crate::count::colour::v1::Tile;
use crate::count::{Stop, Stopped};
use crate::simd::Backend;

/// The most even column sets in a panel. More lanes share a filter, and take more of L2.
const PANEL: usize = 128;
/// The most placements that the dense join indexes, at some 40 bytes each.
const DENSE_PLACEMENTS: f32 = 4e6;
/// The most odd column sets in a slab. Fewer keep the matrix small, but the sparse join builds its
/// tree anew for each slab.
const DENSE_SLAB: usize = 256;
const SPARSE_SLAB: usize = 1024;
/// With 256-bit registers, the two joins cost the same when a cell of p pairs has p^⅔ divided by
/// this many peaceful ones. The dense join gains more than the sparse one from wider registers.
const BREAK_EVEN: f32 = 115.0;
/// A larger tree filters better, and takes longer to grow. So the odd columns are indexed only if
/// their groups are this many times as large as the even columns', and the streamed placements have
/// few enough queens.
const ODD_TREE_RATIO: f32 = 2.0;
const ODD_TREE_QUEENS: u32 = 8;

/// How the heavy colour is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    Dense,
    /// With the columns of this parity in the tree.
    Sparse(Parity),
}

/// Which join a tile gets, and how it is cut up for that join.
pub(super) struct JoinSettings {
    pub(super) join: Join,
    /// Of each colour's streamed side.
    pub(super) light: Sample,
    pub(super) heavy: Sample,
    /// Placements in an indexed group of the heavy colour.
    pub(super) heavy_group_size: f32,
    /// Even column sets in a panel, and odd ones in a slab.
    pub(super) panel: usize,
    pub(super) slab: usize,
}

impl JoinSettings {
    /// The join is the `forced` one if there is one and it can be, and otherwise the cheaper.
    pub(super) fn choose<B: Backend>(
        backend: B,
        tile: &Tile,
        forced: Option<Join>,
        family: &mut Family,
        stop: &Stop,
    ) -> Result<Self, Stopped> {
        let [light, heavy] = tile.colours();
        let mut sample = |side| Sample::new(backend, side, family, stop);
        let (light_stream, even, odd) =
            (sample(&light.streamed)?, sample(&heavy.indexed)?, sample(&heavy.streamed)?);
        let pairs = even.group_size * odd.group_size;
        let break_even = pairs.powf(2.0 / 3.0) / BREAK_EVEN * (1 + B::PARTS) as f32 / 3.0;
        let join = match forced {
            _ if heavy.streamed.queens() > MAX_STREAMED_QUEENS => Join::Sparse(Parity::Even),
            Some(join) => join,
            None if odd.peaceful_pairs(backend, &even) < break_even => {
                Join::Sparse(tree_columns(&heavy, even.group_size, odd.group_size))
            }
            None => Join::Dense,
        };
        let (heavy_index, heavy_stream) =
            if join == Join::Sparse(Parity::Odd) { (odd, even) } else { (even, odd) };

        // The light colour's two sides have about as many queens as each other.
        let (largest_group, slab) = match join {
            Join::Dense => (heavy_index.group_size.max(light_stream.group_size), DENSE_SLAB),
            Join::Sparse(_) => (light_stream.group_size, SPARSE_SLAB),
        };
        let rows = tile.even_rows.len().max(tile.odd_rows.len());
        let panel = (DENSE_PLACEMENTS / (largest_group * rows as f32)) as usize / STRIP * STRIP;
        Ok(Self {
            join,
            light: light_stream,
            heavy: heavy_stream,
            heavy_group_size: heavy_index.group_size,
            panel: evenly(tile.even_columns.len(), panel.clamp(STRIP, PANEL))
                .next_multiple_of(STRIP),
            slab: evenly(tile.odd_columns.len(), slab),
        })
    }

    /// The light and the heavy colour of `tile`, each with the side indexed that this calls for.
    pub(super) fn colours(&self, tile: &Tile) -> [Colour; 2] {
        let [light, mut heavy] = tile.colours();
        if self.join == Join::Sparse(Parity::Odd) {
            std::mem::swap(&mut heavy.indexed, &mut heavy.streamed);
        }
        [light, heavy]
    }
}

/// Which columns the sparse join should index, given the mean size of a group on each.
fn tree_columns(heavy: &Colour, even_group: f32, odd_group: f32) -> Parity {
    let (even, odd) = (&heavy.indexed, &heavy.streamed);
    let even_tree = even_group * (even.rows.len() * even.columns.len().min(PANEL)) as f32;
    let odd_tree = odd_group * (odd.rows.len() * odd.columns.len().min(SPARSE_SLAB)) as f32;
    let pays = odd_tree.min(TREE_PLACEMENTS as f32) >= ODD_TREE_RATIO * even_tree;
    if pays && even.queens() <= ODD_TREE_QUEENS { Parity::Odd } else { Parity::Even }
}
