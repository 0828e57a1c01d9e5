//! The partial sums of other counters, computed by the core join, so that the published ones check it.
//!
//! A part's cells are not a box. They are covered by boxes, in which the other cells weigh nothing.

#[cfg(test)]
mod tests;
mod weights;

use std::time::Duration;

use self::weights::Weights;
use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::{ColumnSet, Parity, RowSet, least_moment, mirror, subsets_of};
use super::tile::{Choice, Tile};
use super::torus::{Solver, Strip};
use super::{memory_per_thread, reference};
use crate::base::{Error, PeerSum};
use crate::count::{Chunk, Halt, Hardware, Plan, Stop, Worker};

/// Row sets on each side of a box. More make fuller stars, and add cells that weigh nothing.
const ROW_SETS: usize = 64;
/// Sets of even columns in a box. More make fewer and longer chunks.
const COLUMN_SETS: usize = 16;

/// A part, cut into chunks. They are never journalled, so the cutting is free to change.
pub(crate) struct PeerPlan {
    weights: Weights,
    /// For each chunk, its rows and its sets of even columns.
    chunks: Vec<(RowBox, Vec<u32>)>,
    lattices: Lattices,
}

/// Sets of black rows: each even set with each odd one.
#[derive(Clone)]
struct RowBox {
    even: Vec<u32>,
    odd: Vec<u32>,
    /// The box has only the row sets with this weight.
    weight: u32,
}

/// The cells of a chunk, by their black lines.
struct Cells<'a> {
    weights: Weights,
    rows: &'a RowBox,
    even_columns: &'a [u32],
    /// Each with 2 if it also stands for its mirror image, and otherwise 1.
    odd_columns: Vec<(u32, u32)>,
}

impl RowBox {
    /// The least box within these sets that has all of their row sets of one `weight`.
    fn new(weights: Weights, even: &[u32], odd: &[u32], weight: u32) -> Option<Self> {
        let used = |own: &[u32], others: &[u32]| -> Vec<u32> {
            let is_used =
                |set: &u32| others.iter().any(|other| weights.of_rows(set | other) == weight);
            own.iter().copied().filter(is_used).collect()
        };
        Some(Self { even: used(even, odd), odd: used(odd, even), weight })
            .filter(|rows| !rows.even.is_empty())
    }

    /// The rank of a row set, if the box has it.
    fn rank(&self, weights: Weights, rows: u32) -> Option<u64> {
        (weights.of_rows(rows) == self.weight).then(|| weights.rank(rows))
    }
}

impl PeerPlan {
    pub(crate) fn new(n: u32, part: PeerSum) -> Result<Self, Error> {
        let weights = Weights::new(n, part)?;
        let (fixed, free) = weights.fixed_and_free_rows();
        let row_sets = |parity: Parity, size: u32| {
            let (fixed, free) = (fixed & parity.lines(n), free & parity.lines(n));
            let sizes = size.checked_sub(fixed.count_ones()).into_iter();
            let mut sets: Vec<u32> =
                sizes.flat_map(|more| subsets_of(free, more)).map(|more| fixed | more).collect();
            // A set's mirror image decides its weight, so this order keeps alike weights together.
            sets.sort_unstable_by_key(|set| set.reverse_bits());
            sets
        };
        let mut chunks = Vec::new();
        for odd_queens in 0..=n / 2 {
            let (even_queens, black) = (odd_queens + n % 2, 2 * odd_queens + n % 2);
            let (even, odd) =
                (row_sets(Parity::Even, even_queens), row_sets(Parity::Odd, odd_queens));
            let has_room = 2 * (least_moment(black) + least_moment(n - black)) <= least_moment(n);
            if !has_room || even.is_empty() || odd.is_empty() {
                continue;
            }
            let mut columns: Vec<u32> = subsets_of(Parity::Even.lines(n), even_queens).collect();
            // Columns that rank too low then fill whole chunks, which are skipped.
            columns.sort_by_cached_key(|&set| weights.rank(set));
            for even in even.chunks(ROW_SETS) {
                for odd in odd.chunks(ROW_SETS) {
                    for rows in [1, 2, 4]
                        .into_iter()
                        .filter_map(|weight| RowBox::new(weights, even, odd, weight))
                    {
                        chunks.extend(
                            columns
                                .chunks(COLUMN_SETS)
                                .map(|columns| (rows.clone(), columns.to_vec())),
                        );
                    }
                }
            }
        }
        Ok(Self { weights, chunks, lattices: Lattices::default() })
    }

    fn cells(&self, chunk: Chunk) -> Cells<'_> {
        let (Self { weights, .. }, (rows, even_columns)) = (self, &self.chunks[chunk.0 as usize]);
        let row_sets = rows.even.iter().flat_map(|even| rows.odd.iter().map(move |odd| even | odd));
        let least_rank = row_sets.filter_map(|set| rows.rank(*weights, set)).min().unwrap_or(0);
        let counts = |odd: &u32| {
            even_columns
                .iter()
                .any(|even| weights.of_columns(least_rank, weights.rank(odd | even)) > 0)
        };
        // On an odd board the mirror keeps the colours, and so each cell's ways and rank.
        let with_images = |set: u32| {
            let image = if weights.n % 2 == 1 { mirror(weights.n, set) } else { set };
            (set <= image).then_some((set, 1 + u32::from(set < image)))
        };
        let odd_columns = subsets_of(Parity::Odd.lines(weights.n), rows.odd[0].count_ones());
        Cells {
            weights: *weights,
            rows,
            even_columns,
            odd_columns: odd_columns.filter(counts).filter_map(with_images).collect(),
        }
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
        let (rows, columns) = &self.chunks[chunk.0 as usize];
        (rows.even.len() * rows.odd.len() * columns.len()) as u64
    }

    fn memory_per_thread(&self) -> u64 {
        memory_per_thread(self.weights.n)
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        let limits = Limits::new(self.weights.n, hardware.cache);
        Box::new(PeerWorker {
            plan: self,
            solver: Solver::new(hardware.path, limits, &self.lattices),
        })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let Cells { weights, rows, even_columns, odd_columns } = self.cells(chunk);
        let (evens, odds) = (Parity::Even.lines(weights.n), Parity::Odd.lines(weights.n));
        let [black, white] = [(0, 0), (evens, odds)].map(|(flip_even, flip_odd)| {
            let even = even_columns.iter().map(|set| set ^ flip_even).collect();
            reference::Columns::new(
                even,
                odd_columns.iter().map(|(set, _)| set ^ flip_odd).collect(),
            )
        });
        let mut total = 0;
        for (&even, &odd) in
            rows.even.iter().flat_map(|even| rows.odd.iter().map(move |odd| (even, odd)))
        {
            let Some(rank) = rows.rank(weights, even | odd).filter(|_| !odd_columns.is_empty())
            else {
                continue;
            };
            let ways = black.ways(&[even], odd, stop)?.into_iter().zip(white.ways(
                &[odd ^ odds],
                even ^ evens,
                stop,
            )?);
            let columns =
                odd_columns.iter().flat_map(|odd| even_columns.iter().map(move |even| (even, odd)));
            for ((even, (odd, images)), (black, white)) in columns.zip(ways) {
                let weight =
                    rows.weight * images * weights.of_columns(rank, weights.rank(even | odd));
                total += u128::from(weight) * u128::from(black) * u128::from(white);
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
        let Cells { weights, rows, even_columns, odd_columns } = self.plan.cells(chunk);
        if odd_columns.is_empty() {
            return Ok(0);
        }
        // The solver need not be told which colour is heavy, so black takes that place.
        let row_choices =
            |sets: &[u32]| sets.iter().map(|&set| Choice::new(RowSet(set), 1)).collect();
        let tile = Tile {
            n: weights.n,
            x_parity: Parity::Odd,
            x: row_choices(&rows.odd),
            y: row_choices(&rows.even),
            u: odd_columns
                .iter()
                .map(|&(set, images)| Choice::new(ColumnSet(set), images))
                .collect(),
            v: even_columns.iter().map(|&set| Choice::new(ColumnSet(set), rows.weight)).collect(),
            shifts: None,
            divisor: 1,
        };
        let ranks_with =
            |even: &u32| odd_columns.iter().map(|(odd, _)| weights.rank(even | odd)).collect();
        let column_ranks: Vec<Vec<u64>> = even_columns.iter().map(ranks_with).collect();
        let product = |[x, y, v]: [usize; 3], [black, white]: [Strip<'_>; 2]| {
            let Some(rank) = rows.rank(weights, rows.odd[x] | rows.even[y]) else { return 0 };
            let weighted = |(u, &column_rank): (usize, &u64)| {
                u128::from(
                    black.get(u) * white.get(u) * u64::from(weights.of_columns(rank, column_rank)),
                )
            };
            column_ranks[v].iter().enumerate().map(weighted).sum()
        };
        self.solver.sum(&tile, Some(&product), stop)
    }
}
