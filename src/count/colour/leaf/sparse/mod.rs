//! The sparse join: finds each peaceful pair, for a heavy colour where very few pairs are.
//!
//! ```text
//! for each streamed row set:
//!     walk the tree, filtering the stream on the way down
//!     at each leaf, fill the tables and add the matrix entry of each surviving pair
//! ```

mod probe;
mod stream;
mod tree;

use self::probe::{Prober, Weights};
use self::stream::{Crossings, Streams};
use self::tree::{Step, Tree};
use super::matrix::{Matrix, STRIP};
use super::phase::{Phase, PhaseListener};
use super::sample::Sample;
use super::table::{MAX_LOOKUPS, Squares, Table, lookups};
use crate::count::colour::family::Family;
use crate::count::colour::side::{Colour, Side};
use crate::count::{Stop, Stopped};
use crate::simd::Backend;

/// Placements after which a tree is closed. Larger trees filter better, at 20 bytes each.
pub(super) const TREE_PLACEMENTS: usize = 8 << 20;
/// Placements after which a stream is closed. Longer streams share the tables' cost.
pub(super) const STREAM_PLACEMENTS: usize = 1 << 20;

/// The buffers of the sparse join.
#[derive(Default)]
pub(super) struct Sparse {
    indexed: Family,
    streamed: Family,
    tree: Tree,
    streams: Streams,
    table: Table,
    prober: Prober,
}

/// What one join works on.
struct Job<'a> {
    side: &'a Side,
    sample: &'a Sample,
    matrix: &'a Matrix,
    stop: &'a Stop,
}

impl Sparse {
    /// The sum over the cells of `matrix` of the entry times the number of peaceful pairs.
    /// `sample` is of the streamed side.
    pub(super) fn join<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        sample: &Sample,
        matrix: &Matrix,
        enter: PhaseListener<'_>,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        enter(Phase::Indexing);
        let job = Job { side: &colour.streamed, sample, matrix, stop };
        let mut total = 0;
        self.tree.clear();
        for (row_set, &rows) in colour.indexed.rows.iter().enumerate() {
            self.indexed.select(&colour.indexed, rows);
            let first_cell = matrix.row_start(&colour.indexed, row_set) * STRIP;
            let cells = (first_cell..).step_by(matrix.column_stride(&colour.indexed));
            for (cell, &columns) in cells.zip(matrix.column_sets(&colour.indexed)) {
                stop.check()?;
                if self.tree.len() >= TREE_PLACEMENTS {
                    total += self.join_tree(backend, &job, enter)?;
                    self.tree.clear();
                }
                self.tree.push(self.indexed.group(backend, columns).masks, cell);
            }
        }
        Ok(total + self.join_tree(backend, &job, enter)?)
    }

    fn join_tree<B: Backend>(
        &mut self,
        backend: B,
        job: &Job<'_>,
        enter: PhaseListener<'_>,
    ) -> Result<u128, Stopped> {
        self.tree.grow(backend, job.sample, job.stop)?;
        enter(Phase::Streaming);
        let total = self.stream_all(backend, job)?;
        enter(Phase::Indexing);
        Ok(total)
    }

    fn stream_all<B: Backend>(&mut self, backend: B, job: &Job<'_>) -> Result<u128, Stopped> {
        let mut total = 0;
        for (row_set, &rows) in job.side.rows.iter().enumerate() {
            self.streamed.select(job.side, rows);
            self.streams.clear();
            for (group, &columns) in (0..).zip(job.matrix.column_sets(job.side)) {
                job.stop.check()?;
                if self.streams.at(0).len() >= STREAM_PLACEMENTS {
                    total += self.walk(backend, job, row_set)?;
                    self.streams.clear();
                }
                self.streams.push(self.streamed.group(backend, columns).codes, group);
            }
            total += self.walk(backend, job, row_set)?;
        }
        Ok(total)
    }

    fn walk<B: Backend>(
        &mut self,
        backend: B,
        job: &Job<'_>,
        row_set: usize,
    ) -> Result<u128, Stopped> {
        let Job { side, matrix, .. } = *job;
        let crossings = Crossings::all(side, side.rows[row_set]);
        let group_stride = matrix.column_stride(side) as u32;
        let matrix = matrix.strips[matrix.row_start(side, row_set)..].as_flattened();
        let (mut total, mut leaf) = (0, 0);
        for &step in &self.tree.steps {
            job.stop.check()?;
            match step {
                Step::Filter { depth, diagonal } => {
                    self.streams.filter(backend, depth, crossings[diagonal as usize]);
                }
                Step::Probe { depth, pattern } => {
                    let squares = Squares::new(side, side.rows[row_set], pattern);
                    self.table.fill(backend, &self.tree.leaves[leaf], &squares);
                    let weights = Weights { matrix, group_stride, cells: self.tree.cells(leaf) };
                    leaf += 1;
                    self.tree.prefetch(leaf, side.n);
                    let (table, stream) = (self.table.entries(), self.streams.at(depth));
                    let prober = &mut self.prober;
                    total += match lookups(side.queens()) {
                        1 => prober.sum::<B, 1>(backend, table, stream, weights),
                        2 => prober.sum::<B, 2>(backend, table, stream, weights),
                        3 => prober.sum::<B, 3>(backend, table, stream, weights),
                        4 => prober.sum::<B, 4>(backend, table, stream, weights),
                        5 => prober.sum::<B, 5>(backend, table, stream, weights),
                        _ => prober.sum::<B, MAX_LOOKUPS>(backend, table, stream, weights),
                    };
                }
            }
        }
        Ok(total)
    }
}
