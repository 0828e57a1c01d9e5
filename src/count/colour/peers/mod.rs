//! The partial sums that other programs have published, computed here as a check on the core join.
//!
//! The cells of such a sum are not a Cartesian product. They are covered by tiles, in which every
//! cell that is not in the sum has weight 0.

#[cfg(test)]
mod tests;
mod weights;

use std::time::Duration;

use self::weights::Weights;
use super::classes::passes_moment_bound;
use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::{ColumnSet, Parity, RowSet, mirror, subsets_of};
use super::tile::{Choice, Tile};
use super::torus::{Solver, Strip};
use super::{memory_per_thread, reference};
use crate::base::{Error, PeerSum};
use crate::count::{Chunk, Halt, Hardware, Plan, Stop, Worker};

/// The most sets of even rows, and of odd rows, in a chunk. More make fuller stars, but add cells
/// of weight 0.
const ROW_SETS: usize = 64;
/// The most sets of even columns in a chunk. More make fewer and longer chunks.
const COLUMN_SETS: usize = 16;

/// A partial sum, cut into chunks. They are never saved in a journal, so the cutting may change.
pub(crate) struct PeerPlan {
    weights: Weights,
    chunks: Vec<PeerChunk>,
    lattices: Lattices,
}

/// The black lines of a chunk's cells, except for the odd columns, which follow from these.
struct PeerChunk {
    rows: RowProduct,
    even_columns: Vec<u32>,
}

/// The unions of one set of even rows and one set of odd rows that have a given weight.
#[derive(Clone)]
struct RowProduct {
    even: Vec<u32>,
    odd: Vec<u32>,
    weight: u32,
}

impl RowProduct {
    /// Keeps the sets of `even` and `odd` that are in some union of this `weight`. Returns `None`
    /// if there is no such union.
    fn new(weights: Weights, even: &[u32], odd: &[u32], weight: u32) -> Option<Self> {
        let used = |sets: &[u32], partners: &[u32]| -> Vec<u32> {
            let is_used =
                |set: &u32| partners.iter().any(|partner| weights.of_rows(set | partner) == weight);
            sets.iter().copied().filter(is_used).collect()
        };
        let product = Self { even: used(even, odd), odd: used(odd, even), weight };
        (!product.even.is_empty()).then_some(product)
    }

    /// Returns the rank of the union `rows`, or `None` if it has another weight.
    fn rank(&self, weights: Weights, rows: u32) -> Option<u64> {
        (weights.of_rows(rows) == self.weight).then(|| weights.rank(rows))
    }
}

/// Returns the sets of `size` black rows of one parity that the cells of a partial sum may have.
fn row_sets(weights: Weights, parity: Parity, size: u32) -> Vec<u32> {
    let fixed = weights.fixed_rows() & parity.lines(weights.n);
    let free = weights.free_rows() & parity.lines(weights.n);
    let Some(missing) = size.checked_sub(fixed.count_ones()) else { return Vec::new() };
    let mut sets: Vec<u32> = subsets_of(free, missing).map(|chosen| fixed | chosen).collect();
    // A set's mirror image decides its weight, so this order keeps equal weights together.
    sets.sort_unstable_by_key(|set| set.reverse_bits());
    sets
}

impl PeerPlan {
    /// Cuts `sum` into chunks. Fails if a board of size `n` has no such sum.
    pub(crate) fn new(n: u32, sum: PeerSum) -> Result<Self, Error> {
        let weights = Weights::new(n, sum)?;
        let mut chunks = Vec::new();
        for odd_queens in 0..=n / 2 {
            let even_queens = odd_queens + n % 2;
            let even_rows = row_sets(weights, Parity::Even, even_queens);
            let odd_rows = row_sets(weights, Parity::Odd, odd_queens);
            let has_rows = !even_rows.is_empty() && !odd_rows.is_empty();
            if !has_rows || !passes_moment_bound(n, even_queens + odd_queens) {
                continue;
            }
            let mut columns: Vec<u32> = subsets_of(Parity::Even.lines(n), even_queens).collect();
            // In this order, the column sets that rank too low fill whole chunks, which are skipped.
            columns.sort_by_cached_key(|&set| weights.rank(set));
            for even in even_rows.chunks(ROW_SETS) {
                for odd in odd_rows.chunks(ROW_SETS) {
                    for weight in [1, 2, 4] {
                        let Some(rows) = RowProduct::new(weights, even, odd, weight) else {
                            continue;
                        };
                        chunks.extend(columns.chunks(COLUMN_SETS).map(|columns| PeerChunk {
                            rows: rows.clone(),
                            even_columns: columns.to_vec(),
                        }));
                    }
                }
            }
        }
        Ok(Self { weights, chunks, lattices: Lattices::default() })
    }

    /// Returns the tile that covers the cells of `chunk`, or `None` if all of them have weight 0.
    ///
    /// The tile has the black lines, whether or not black is the heavy colour. Its weights leave
    /// out the factors that depend on both the rows and the columns.
    fn tile(&self, chunk: Chunk) -> Result<Option<Tile>, Halt> {
        let weights = self.weights;
        let n = weights.n;
        let PeerChunk { rows, even_columns } = &self.chunks[chunk.0 as usize];
        let unions = rows.even.iter().flat_map(|even| rows.odd.iter().map(move |odd| even | odd));
        let least_rank = unions.filter_map(|set| rows.rank(weights, set)).min().unwrap_or(0);
        let has_weight = |odd: &u32| {
            let mut ranks = even_columns.iter().map(|even| weights.rank(odd | even));
            ranks.any(|rank| weights.of_columns(least_rank, rank) > 0)
        };
        // On an odd board the mirror keeps the colours, and therefore each cell's ways and rank.
        let up_to_mirror = |set: u32| {
            let image = if n % 2 == 1 { mirror(n, set) } else { set };
            (set <= image).then(|| Choice::new(ColumnSet(set), 1 + u32::from(set < image)))
        };
        let odd_columns = subsets_of(Parity::Odd.lines(n), rows.odd[0].count_ones());
        let u: Vec<_> = odd_columns.filter(has_weight).filter_map(up_to_mirror).collect();
        if u.is_empty() {
            return Ok(None);
        }
        let row_choices =
            |sets: &[u32]| sets.iter().map(|&set| Choice::new(RowSet(set), 1)).collect();
        let tile = Tile {
            n,
            x_parity: Parity::Odd,
            x: row_choices(&rows.odd),
            y: row_choices(&rows.even),
            u,
            v: even_columns.iter().map(|&set| Choice::new(ColumnSet(set), rows.weight)).collect(),
            shifts: None,
            divisor: 1,
        };
        tile.check()?;
        Ok(Some(tile))
    }
}

impl Plan for PeerPlan {
    fn chunks(&self) -> u64 {
        self.chunks.len() as u64
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(if self.weights.n < 28 { 10 } else { 100 })
    }

    fn effort(&self, chunk: Chunk) -> u64 {
        let PeerChunk { rows, even_columns } = &self.chunks[chunk.0 as usize];
        (rows.even.len() * rows.odd.len() * even_columns.len()) as u64
    }

    fn memory_per_thread(&self) -> u64 {
        memory_per_thread(self.weights.n)
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        let limits = Limits::new(self.weights.n, hardware.cache);
        let solver = Solver::new(hardware.instruction_set, limits, &self.lattices);
        Box::new(PeerWorker { plan: self, solver })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let Some(tile) = self.tile(chunk)? else { return Ok(0) };
        let weights = self.weights;
        let PeerChunk { rows, even_columns } = &self.chunks[chunk.0 as usize];
        let [even_lines, odd_lines] = Parity::BOTH.map(|parity| parity.lines(tile.n));
        let columns = |flip_even: u32, flip_odd: u32| {
            reference::Columns::new(
                even_columns.iter().map(|set| set ^ flip_even).collect(),
                tile.u.iter().map(|u| u.set.0 ^ flip_odd).collect(),
            )
        };
        let black = columns(0, 0);
        let white = columns(even_lines, odd_lines);
        let mut total = 0;
        for &even in &rows.even {
            for &odd in &rows.odd {
                let Some(row_rank) = rows.rank(weights, even | odd) else { continue };
                let black_ways = black.ways(&[even], odd, stop)?;
                let white_ways = white.ways(&[odd ^ odd_lines], even ^ even_lines, stop)?;
                let cells = tile.u.iter().flat_map(|u| even_columns.iter().map(move |v| (u, v)));
                for (cell, (u, v)) in cells.enumerate() {
                    let column_weight = weights.of_columns(row_rank, weights.rank(u.set.0 | v));
                    let ways = u128::from(black_ways[cell]) * u128::from(white_ways[cell]);
                    total += u128::from(rows.weight * u.weight * column_weight) * ways;
                }
            }
        }
        Ok(total)
    }
}

struct PeerWorker<'a> {
    plan: &'a PeerPlan,
    solver: Solver<'a>,
}

impl Worker for PeerWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let Some(tile) = self.plan.tile(chunk)? else { return Ok(0) };
        let weights = self.plan.weights;
        let PeerChunk { rows, even_columns } = &self.plan.chunks[chunk.0 as usize];
        let ranks_with = |v: &u32| tile.u.iter().map(|u| weights.rank(u.set.0 | v)).collect();
        let column_ranks: Vec<Vec<u64>> = even_columns.iter().map(ranks_with).collect();
        let product = |[x, y, v]: [usize; 3], [black, white]: [Strip<'_>; 2]| {
            let Some(row_rank) = rows.rank(weights, rows.odd[x] | rows.even[y]) else { return 0 };
            let mut sum = 0;
            for (u, &column_rank) in column_ranks[v].iter().enumerate() {
                let weight = u64::from(weights.of_columns(row_rank, column_rank));
                sum += u128::from(black.get(u) * white.get(u) * weight);
            }
            sum
        };
        self.solver.sum(&tile, Some(&product), stop)
    }
}
