//! A class of an odd board, reduced by the board's eight symmetries as in `colour/2`.
//!
//! The list of even sets follows the stars, so the full stars go with many sets V and the thin ones
//! with few. A chunk has every X, so that its stars can share their first levels.

use std::ops::Range;

use super::effort::effort;
use super::{Sizes, light_stars, stars};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{Parity, mirror, subsets};
use crate::count::colour::segments::Segments;
use crate::count::colour::tile::Tile;
use crate::count::colour::v2::OddLists;

/// The cells of an odd board that have a given number of heavy queens.
pub(super) struct OddClass {
    lists: OddLists,
    /// The length of the list that X comes from.
    x_sets: usize,
    /// Ranges of the list that Y comes from, each of which consists of whole stars.
    y_bins: Vec<Range<usize>>,
    blocks: Vec<Block>,
}

/// The chunks that share one segment of the sets V. There is a chunk for each bin of Y that has a
/// set to go with them.
struct Block {
    chunks: Range<u64>,
    v: Range<usize>,
}

/// Packs whole `stars` in order into bins of at most `limit` sets. Returns each bin's positions in
/// the concatenation of the stars.
fn next_fit_bins(stars: &[Vec<u32>], limit: usize) -> Vec<Range<usize>> {
    let mut bins = Vec::<Range<usize>>::new();
    let mut position = 0;
    for star in stars {
        match bins.last_mut() {
            Some(bin) if bin.len() + star.len() <= limit => bin.end += star.len(),
            _ => bins.push(position..position + star.len()),
        }
        position += star.len();
    }
    bins
}

impl OddClass {
    pub(super) fn new(n: u32, heavy: u32, sizes: Sizes) -> Self {
        let [even_width, odd_width] = Parity::BOTH.map(|parity| parity.width(n));
        let mirror_pairs: Vec<Vec<u32>> = subsets(even_width, heavy.div_ceil(2))
            .filter(|&set| set <= mirror(even_width, set))
            .map(|set| vec![set, mirror(even_width, set)])
            .collect();
        let singletons: Vec<Vec<u32>> =
            subsets(odd_width, heavy / 2).map(|set| vec![set]).collect();

        let x_parity = OddLists::x_parity(heavy);
        let (x_stars, y_stars) = match x_parity {
            Parity::Even => (
                stars(even_width, &mirror_pairs, usize::MAX),
                light_stars(odd_width, &singletons, sizes.y),
            ),
            // Every chunk has all of the odd sets X, so their order does not matter.
            Parity::Odd => (singletons, light_stars(even_width, &mirror_pairs, sizes.y)),
        };
        let unpacked = |parity: Parity, stars: &[Vec<u32>]| -> Vec<u32> {
            stars.iter().flatten().map(|&set| parity.unpack(set)).collect()
        };
        let x_list = unpacked(x_parity, &x_stars);
        let y_list = unpacked(x_parity.moved(1), &y_stars);
        let x_sets = x_list.len();
        let lists = match x_parity {
            Parity::Even => OddLists { n, heavy, even: x_list, odd: y_list },
            Parity::Odd => OddLists { n, heavy, even: y_list, odd: x_list },
        };

        let y_bins = next_fit_bins(&y_stars, sizes.y);
        let mut blocks = Vec::new();
        let mut first_chunk = 0;
        for v in Segments::new(lists.even.len(), sizes.v).iter() {
            let bins = match x_parity {
                Parity::Even => y_bins.len(),
                // Y has even rows, and those stop where the sets V do.
                Parity::Odd => y_bins.partition_point(|bin| bin.start < v.end),
            };
            blocks.push(Block { chunks: first_chunk..first_chunk + bins as u64, v });
            first_chunk += bins as u64;
        }
        Self { lists, x_sets, y_bins, blocks }
    }
}

impl Class for OddClass {
    fn queens(&self) -> u32 {
        self.lists.heavy
    }

    fn chunks(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.chunks.end)
    }

    fn tile(&self, chunk: u64) -> Tile {
        let block = &self.blocks[self.blocks.partition_point(|block| block.chunks.end <= chunk)];
        let y_bin = &self.y_bins[(chunk - block.chunks.start) as usize];
        self.lists.tile(0..self.x_sets, y_bin.clone(), block.v.clone())
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
