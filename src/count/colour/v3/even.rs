//! A class of an even board, reduced by the shifts of the torus and the board's eight symmetries.
//!
//! Shifts and mirrors reduce X and V each to one set of its bracelet. Transposing the board and
//! swapping the two sub-lattices can move any of X, Y, U and V to V's place, so only the cells in
//! which V has the greatest rank are counted. Ranks follow the stars of X, so the full stars go
//! with many sets V and the thin ones with few.
//!
//! Sets in this file are packed until they go into a tile.

use std::ops::Range;
use std::sync::OnceLock;

use super::effort::effort;
use super::{Sizes, light_stars, stars};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, shifted, subsets};
use crate::count::colour::tile::{Choice, Shifts, Tile, is_symmetric, shifts_up_to_mirror};

/// The entry in [`EvenClass::rank_of`] for a set that has no rank.
const UNRANKED: u16 = u16::MAX;

/// The cells of an even board that have a given number of heavy queens.
pub(super) struct EvenClass {
    n: u32,
    heavy: u32,
    sizes: Sizes,
    /// The sets of each bracelet. The bracelets are in order of rank.
    bracelets: Vec<Vec<u32>>,
    /// The rank of each set of the class's size, indexed by the set.
    rank_of: Vec<u16>,
    /// The chunks of each rank.
    blocks: Vec<Block>,
}

/// The chunks in which V has one rank.
struct Block {
    chunks: Range<u64>,
    /// V, which is the least set of the rank's first bracelet.
    v: u32,
    /// The weight of V: 1 if its bracelet is its own complement, and otherwise 2.
    weight: u32,
    /// How many bracelets have this rank or a lower one.
    bracelets: usize,
    /// The bins of X and of Y. They are made on first use, since numbering does not need them.
    bins: OnceLock<[Vec<Vec<u32>>; 2]>,
}

/// Returns every shift of `set` and of its mirror image, possibly with repeats.
fn shifts_and_mirrors(width: u32, set: u32) -> impl Iterator<Item = u32> {
    let images = [set, mirror(width, set)];
    (0..width).flat_map(move |by| images.map(|image| shifted(width, image, by)))
}

/// Returns the sets in the bracelet of `set`, in increasing order.
fn bracelet(width: u32, set: u32) -> Vec<u32> {
    let mut sets: Vec<u32> = shifts_and_mirrors(width, set).collect();
    sets.sort_unstable();
    sets.dedup();
    sets
}

/// Distributes whole `stars` over one bin for every `limit` sets.
///
/// The number of bins does not depend on the cover, so chunks can be numbered without it. The stars
/// go to the bins forwards and then backwards, which evens out the bins' sizes.
fn snake_bins(stars: Vec<Vec<u32>>, limit: usize) -> Vec<Vec<u32>> {
    let count = stars.iter().map(Vec::len).sum::<usize>().div_ceil(limit);
    let mut bins = vec![Vec::new(); count];
    let snake_order = (0..count).chain((0..count).rev()).cycle();
    for (star, bin) in stars.into_iter().zip(snake_order) {
        bins[bin].extend(star);
    }
    bins
}

/// Splits the shifts of the even columns `v` into this many `parts`, and returns one `part`.
///
/// Each part but the first starts just after a line of `v`, so that the heavy colour's cut ranges
/// stay whole.
fn column_shifts(n: u32, v: u32, part: usize, parts: usize) -> Range<u32> {
    let mut shifts = shifts_up_to_mirror(n, v);
    if !is_symmetric(n, v) {
        shifts = shifts.start + 1..shifts.end + 1;
    }
    let is_boundary = |&shift: &u32| shift == shifts.start || v >> (shift - 1) & 1 == 1;
    let boundaries: Vec<u32> = shifts.clone().filter(is_boundary).collect();
    let start_of = |part: usize| {
        boundaries.get(part * boundaries.len() / parts).copied().unwrap_or(shifts.end)
    };
    start_of(part)..start_of(part + 1)
}

impl EvenClass {
    pub(super) fn new(n: u32, heavy: u32, sizes: Sizes) -> Self {
        let width = n / 2;
        let is_balanced = 2 * heavy == n;
        let all_bracelets: Vec<Vec<u32>> = subsets(width, heavy / 2)
            .filter(|&set| shifts_and_mirrors(width, set).all(|image| set <= image))
            .map(|set| bracelet(width, set))
            .collect();

        let mut bracelets = Vec::new();
        let mut rank_of = vec![UNRANKED; 1 << width];
        let mut blocks = Vec::<Block>::new();
        let mut ranked_sets = 0;
        for x in stars(width, &all_bracelets, sizes.x).into_iter().flatten() {
            if rank_of[x as usize] != UNRANKED {
                continue;
            }
            let mut of_this_rank = vec![bracelet(width, x)];
            let complement = x ^ ((1 << width) - 1);
            if is_balanced && !of_this_rank[0].contains(&complement) {
                of_this_rank.push(bracelet(width, complement));
            }
            for &set in of_this_rank.iter().flatten() {
                rank_of[set as usize] = blocks.len() as u16;
                ranked_sets += 1;
            }
            let v = of_this_rank[0][0];
            let weight = if is_balanced { of_this_rank.len() as u32 } else { 2 };
            bracelets.extend(of_this_rank);

            let x_bins = bracelets.len().div_ceil(sizes.x);
            let y_bins = usize::div_ceil(ranked_sets, sizes.y);
            let first_chunk = blocks.last().map_or(0, |block| block.chunks.end);
            let chunks = first_chunk..first_chunk + (x_bins * y_bins * sizes.v) as u64;
            let bins = OnceLock::new();
            blocks.push(Block { chunks, v, weight, bracelets: bracelets.len(), bins });
        }
        Self { n, heavy, sizes, bracelets, rank_of, blocks }
    }

    /// Returns the bins of X, which have one set of each of `bracelets`, and the bins of Y, which
    /// have every set.
    fn bins(&self, bracelets: &[Vec<u32>]) -> [Vec<Vec<u32>>; 2] {
        let width = self.n / 2;
        let singletons: Vec<Vec<u32>> = bracelets.iter().flatten().map(|&set| vec![set]).collect();
        let x_stars = stars(width, bracelets, self.sizes.x);
        let y_stars = light_stars(width, &singletons, self.sizes.y);
        [snake_bins(x_stars, self.sizes.x), snake_bins(y_stars, self.sizes.y)]
    }
}

impl Class for EvenClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.chunks.end)
    }

    fn tile(&self, chunk: u64) -> Tile {
        let n = self.n;
        let v_rank = self.blocks.partition_point(|block| block.chunks.end <= chunk);
        let block = &self.blocks[v_rank];
        let bracelets = &self.bracelets[..block.bracelets];
        let [x_bins, y_bins] = block.bins.get_or_init(|| self.bins(bracelets));

        let offset = (chunk - block.chunks.start) as usize;
        let part = offset % self.sizes.v;
        let y_bin = &y_bins[offset / self.sizes.v % y_bins.len()];
        let x_bin = &x_bins[offset / self.sizes.v / y_bins.len()];

        let is_outranked = |set: u32| usize::from(self.rank_of[set as usize]) < v_rank;
        let row_choice = |parity: Parity, set: u32| Choice {
            set: RowSet(parity.unpack(set)),
            weight: 1,
            is_outranked: is_outranked(set),
        };
        let u_choice = |&set: &u32| {
            Choice::new(ColumnSet(Parity::Odd.unpack(set)), 1 + u32::from(is_outranked(set)))
        };
        let v = Parity::Even.unpack(block.v);
        Tile {
            n,
            x_parity: Parity::Odd,
            x: x_bin.iter().map(|&set| row_choice(Parity::Odd, set)).collect(),
            y: y_bin.iter().map(|&set| row_choice(Parity::Even, set)).collect(),
            u: bracelets.iter().flatten().map(u_choice).collect(),
            v: vec![Choice::new(ColumnSet(v), block.weight)],
            shifts: Some(Shifts { arc: 0..n, columns: column_shifts(n, v, part, self.sizes.v) }),
            divisor: 1,
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
