//! The small-board join, for boards on which the core join's lists are too short to fill a vector.
//!
//! A group is every placement of a sub-lattice on one row set and one column set. For each streamed
//! group and each indexed group, the join counts the pairs of placements that share no diagonal. A
//! placement is stored as a `u64` mask with a bit for each diagonal that its queens are on.
//!
//! The module uses five terms:
//!
//! - The **tail** of a streamed placement is its last few queens, usually three or four.
//! - The **head** is the rest of the placement. Many placements share a head, and a head attacks
//!   nearly every indexed placement.
//! - A **lane** is the byte of a vector that holds the count of one indexed group.
//! - A **block** is as many indexed groups as a vector has lanes.
//! - A **layer** is a vector of bits, each of which stands for an indexed placement that survives a
//!   head. Each square has its own copy, whose set bits are the placements that it does not attack.
//!
//! ```text
//! for each batch of heads, each with the tails that complete it:
//!     for each block, and each head:
//!         keep the block's placements that the head does not attack
//!         transpose those survivors into layers, for each square that a tail can use
//!         for each tail: AND the layers of its squares, and count the bits of each lane
//! ```
//!
//! Where few pairs are compatible, [`sparse`] replaces the last two steps.
//!
//! # Example
//!
//! On a 10 × 10 board, the indexed group on the rows {0, 4, 8} and the columns {0, 2, 8} has four
//! placements. Their columns, row by row, are A = (0, 8, 2), B = (2, 0, 8), C = (2, 8, 0) and
//! D = (8, 0, 2). Take the streamed group on the rows {1, 5, 9} and the columns {1, 7, 9}, and the
//! head that is a single queen in row 5 and column 1. The head attacks B and D, so the lane needs
//! only two bits, for A and C. The head has two tails:
//!
//! | Tail, as (row, column) | Not attacked by its first queen | By its second | AND |
//! |---|---|---|---|
//! | (1, 7) and (9, 9) | A | C | none |
//! | (1, 9) and (9, 7) | C | A, C | C |
//!
//! So this head adds 1 to the ways of the two groups. The other lanes of the vector do the same for
//! the other groups of the block.

mod batch;
mod blocks;
mod dense;
mod encoding;
mod groups;
mod layers;
mod layout;
mod limits;
mod matrix;
mod moment_bound;
mod row_split;
mod solver;
mod sparse;
mod sub_lattice;
mod tails;
#[cfg(test)]
mod tests;
mod transpose;

use self::batch::{Batch, BatchBuilder};
use self::blocks::{BlockFilter, Blocks};
use self::dense::{AddToMatrix, CountSink, DotProduct};
use self::layers::Layers;
pub(super) use self::limits::Limits;
use self::matrix::Matrix;
use self::moment_bound::MomentBound;
use self::row_split::RowSplit;
pub(super) use self::solver::Solver;
use self::sparse::{Job, SparseSum};
use self::sub_lattice::Colour;
use crate::count::{Halt, Stop};
use crate::simd::Backend;

/// The buffers of the small-board join.
struct SmallJoin {
    limits: Limits,
    blocks: Blocks,
    batches: BatchBuilder,
    layers: Layers,
    sparse: SparseSum,
}

impl SmallJoin {
    fn new(limits: Limits) -> Self {
        Self {
            limits,
            blocks: Blocks::default(),
            batches: BatchBuilder::default(),
            layers: Layers::new(limits.layouts),
            sparse: SparseSum::default(),
        }
    }

    /// Fills `matrix` with the ways of each cell of `colour`, saturating at `u16::MAX`.
    fn fill<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        matrix: &mut Matrix,
        stop: &Stop,
    ) -> Result<(), Halt> {
        matrix.reshape(colour.streamed.groups(), colour.indexed.groups());
        matrix.clear();
        let weights = vec![1; colour.streamed.columns.len()];
        self.join(backend, colour, &weights, &mut AddToMatrix(matrix), stop)
    }

    /// Returns the sum, over the cells of `colour`, of the cell's ways × its entry in `matrix` ×
    /// the weight of its streamed column set. Every entry must be below 2^15.
    fn sum<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        matrix: &Matrix,
        weights: &[u32],
        stop: &Stop,
    ) -> Result<u128, Halt> {
        assert_eq!(matrix.rows(), colour.streamed.groups());
        assert_eq!(matrix.lanes(), colour.indexed.groups());
        let mut product = DotProduct::new(matrix, self.limits.tails_per_sum);
        self.join(backend, colour, weights, &mut product, stop)?;
        Ok(product.total)
    }

    /// Gives `sink` the counts of every cell of `colour` whose streamed column set has a non-zero
    /// entry in `weights`.
    fn join<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        weights: &[u32],
        sink: &mut impl CountSink,
        stop: &Stop,
    ) -> Result<(), Halt> {
        let Self { limits, blocks, batches, layers, sparse } = self;
        let Colour { indexed, streamed } = colour;
        assert!(streamed.groups() <= encoding::MAX_MATRIX_ROWS);

        let bound = MomentBound::new(colour);
        let mut weights = weights.to_vec();
        for (column_set, weight) in weights.iter_mut().enumerate() {
            if !bound.allows_streamed_columns(column_set) {
                *weight = 0;
            }
        }
        let column_sets = weights.iter().filter(|&&weight| weight > 0).count();
        let splits = RowSplit::cover(streamed, &bound, column_sets, limits);
        if splits.is_empty() {
            return Ok(());
        }

        batches.set_column_weights(streamed, &weights);
        blocks.build(backend, indexed, &bound, stop)?;
        let mut filters: Vec<BlockFilter> = blocks.iter().map(BlockFilter::new).collect();
        let queens = indexed.queens() + streamed.queens();
        let is_lopsided = 2 * queens >= streamed.n + limits.sparse_lead;
        for split in &splits {
            layers.prepare(streamed, split);
            let mut count_batch = |batch: &Batch| {
                let mut heads_done = 0;
                if is_lopsided && let Some((matrix, total)) = sink.as_dot_product() {
                    let job = Job { batch, matrix, pair_cost: limits.pair_cost, stop };
                    heads_done =
                        sparse.add_while_cheaper(backend, &job, &mut filters, layers, total)?;
                }
                count_dense(backend, batch, heads_done, &mut filters, layers, sink, stop)
            };
            batches.for_each(backend, streamed, split, limits.batch_tails, &mut count_batch)?;
        }
        Ok(())
    }
}

/// Gives `sink` the counts of every block with the heads of `batch`, from `first_head` on.
///
/// # Panics
/// Panics if the batch's tails can name a row that the sink's matrix does not have.
#[allow(unsafe_code)]
fn count_dense<B: Backend>(
    backend: B,
    batch: &Batch,
    first_head: usize,
    filters: &mut [BlockFilter<'_>],
    layers: &mut Layers,
    sink: &mut impl CountSink,
    stop: &Stop,
) -> Result<(), Halt> {
    assert!(batch.matrix_rows() <= sink.matrix().rows(), "the matrix has a row for every tail");
    for filter in filters {
        let first_lane = filter.first_lane();
        for head in batch.heads().skip(first_head) {
            stop.check()?;
            if let Some(survivors) = filter.survivors(backend, head.queens) {
                // SAFETY: Every tail of the batch names a row below `batch.matrix_rows()`, and the
                // assertion above checked that the sink's matrix has that many rows.
                unsafe { layers.count_block(backend, survivors, &head, first_lane, sink) };
            }
        }
    }
    Ok(())
}
