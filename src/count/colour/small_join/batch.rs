//! Lists the streamed placements of a [`RowSplit`] in batches of heads, each head with its tails.
//!
//! ```text
//! for each head, by backtracking over the head rows:
//!     for each set of other columns that completes the head's columns to a streamed column set:
//!         keep the tails on that set that the head does not attack
//! ```

use std::ops::Range;

use super::encoding::{PREFETCH_DISTANCE, TailSquare, WeightedTails, encode_matrix_row};
use super::row_split::RowSplit;
use super::sub_lattice::SubLattice;
use super::tails::{Completion, Tails};
use crate::count::Halt;
use crate::count::colour::lines::{members, packed, subsets_of};
use crate::simd::{Backend, vectorised};

/// Some heads with their tails, in the order in which backtracking finds them.
#[derive(Default)]
pub(super) struct Batch {
    heads: Vec<HeadRanges>,
    queens: Vec<u64>,
    squares: Vec<TailSquare>,
    /// The ranges of `tails` that have one head and one weight.
    spans: Vec<Span>,
    /// The encoded tails of every span, followed by at least [`PREFETCH_DISTANCE`] other values.
    tails: Vec<u64>,
    /// Every tail of a span names a matrix row below this. Unsafe code relies on that.
    matrix_rows: usize,
}

/// The ranges of a [`Batch`]'s lists that belong to one head.
struct HeadRanges {
    queens: Range<usize>,
    squares: Range<usize>,
    spans: Range<usize>,
}

/// A range of a list in which every item has the same weight.
struct Span {
    weight: u32,
    range: Range<usize>,
}

/// One head of a batch, with its tails.
pub(super) struct Head<'a> {
    /// The diagonals of each of the head's queens.
    pub(super) queens: &'a [u64],
    /// The squares of the tail rows that the head does not attack.
    pub(super) squares: &'a [TailSquare],
    spans: &'a [Span],
    /// The tails of the whole batch, which `spans` refers to.
    tails: &'a [u64],
}

impl Head<'_> {
    /// Returns the head's tails, grouped by weight.
    #[inline(always)]
    pub(super) fn tails(&self) -> impl Iterator<Item = WeightedTails<'_>> {
        self.spans.iter().map(|Span { weight, range }| WeightedTails {
            weight: *weight,
            padded: &self.tails[range.start..range.end + PREFETCH_DISTANCE],
        })
    }
}

impl Batch {
    pub(super) fn heads(&self) -> impl Iterator<Item = Head<'_>> {
        self.heads.iter().map(|HeadRanges { queens, squares, spans }| Head {
            squares: &self.squares[squares.clone()],
            queens: &self.queens[queens.clone()],
            spans: &self.spans[spans.clone()],
            tails: &self.tails,
        })
    }

    /// Returns the number of tails of all the heads together.
    pub(super) fn tail_count(&self) -> usize {
        self.spans.last().map_or(0, |span| span.range.end)
    }

    /// Returns a number of matrix rows that is enough for every tail of the batch.
    pub(super) fn matrix_rows(&self) -> usize {
        self.matrix_rows
    }

    fn clear(&mut self) {
        self.heads.clear();
        self.queens.clear();
        self.squares.clear();
        self.spans.clear();
    }
}

/// The place in the matrix and the weight of a streamed column set.
#[derive(Clone, Copy, Default)]
struct StreamedColumns {
    /// The matrix row of this column set with the first row set. The other row sets follow it.
    first_row: u32,
    /// The weight, which is zero for a set that is not streamed.
    weight: u32,
}

/// A square that a tail may use, with the masks that tell whether a head attacks it.
struct Candidate {
    square: TailSquare,
    diagonals: u64,
    column_bit: u32,
}

/// Builds batches, and keeps its buffers from one [`RowSplit`] to the next.
#[derive(Default)]
pub(super) struct BatchBuilder {
    /// An entry for each packed column set.
    column_sets: Vec<StreamedColumns>,
    /// The union of the packed column sets that are streamed.
    columns: u32,
    /// The largest `first_row` in `column_sets`.
    largest_first_row: usize,
    tails: Tails,
    candidates: Vec<Candidate>,
    /// The diagonals of each queen of the head that has been placed so far.
    queens: Vec<u64>,
    /// The completions of each column set that a head has had so far, each set's in order of
    /// weight.
    completions: Vec<Completion>,
    /// The ranges of `completions` that have one head column set and one weight.
    spans: Vec<Span>,
    /// For each packed column set of a head, the start and the end of its `spans`, once listed.
    spans_by_columns: Vec<Option<[u32; 2]>>,
    batch: Batch,
}

/// The arguments that stay the same while the heads of one [`RowSplit`] are placed.
struct Search<'a> {
    streamed: &'a SubLattice,
    split: &'a RowSplit,
    /// The number of tails at which a batch is full.
    batch_tails: usize,
    consume: &'a mut dyn FnMut(&Batch) -> Result<(), Halt>,
}

impl BatchBuilder {
    /// Sets the weight of each column set of `streamed`. A set of weight zero is skipped.
    pub(super) fn set_column_weights(&mut self, streamed: &SubLattice, weights: &[u32]) {
        self.column_sets.clear();
        self.column_sets.resize(1 << streamed.width(), StreamedColumns::default());
        self.columns = 0;
        self.largest_first_row = 0;
        for (number, (columns, &weight)) in streamed.columns.iter().zip(weights).enumerate() {
            if weight > 0 {
                let columns = packed(columns.0);
                self.largest_first_row = number * streamed.rows.len();
                let first_row = self.largest_first_row as u32;
                self.column_sets[columns as usize] = StreamedColumns { first_row, weight };
                self.columns |= columns;
            }
        }
    }

    /// Calls `consume` with each batch of the placements of `split`. A batch ends with the head
    /// that brings it to at least `batch_tails` tails.
    pub(super) fn for_each<B: Backend>(
        &mut self,
        backend: B,
        streamed: &SubLattice,
        split: &RowSplit,
        batch_tails: usize,
        consume: &mut dyn FnMut(&Batch) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.tails.build(backend, streamed, split, self.columns);
        let tail_rows = split.tail_rows.iter().fold(0, |union, set| union | set.rows);
        self.candidates.clear();
        for row in members(tail_rows) {
            self.candidates.extend(members(self.columns).map(|column| Candidate {
                square: TailSquare::new(streamed, row, column),
                diagonals: streamed.diagonals(row, column),
                column_bit: 1 << column,
            }));
        }
        self.completions.clear();
        self.spans.clear();
        self.spans_by_columns.clear();
        self.spans_by_columns.resize(1 << streamed.width(), None);
        self.queens.clear();
        self.batch.clear();
        // A tail's matrix row is the first row of its column set plus the number of its row set.
        let largest_row_set = split.tail_rows.iter().map(|set| set.row_set).max().unwrap_or(0);
        self.batch.matrix_rows = self.largest_first_row + largest_row_set + 1;

        self.place(backend, &mut Search { streamed, split, batch_tails, consume }, 0, 0)?;
        consume(&self.batch)
    }

    /// Adds every head that begins with `self.queens`, which occupy these columns and diagonals.
    fn place<B: Backend>(
        &mut self,
        backend: B,
        search: &mut Search<'_>,
        columns: u32,
        diagonals: u64,
    ) -> Result<(), Halt> {
        let Some(&row) = search.split.head_rows.get(self.queens.len()) else {
            if self.batch.tail_count() >= search.batch_tails {
                (search.consume)(&self.batch)?;
                self.batch.clear();
            }
            vectorised!(backend, self.push_head(backend, search.split, columns, diagonals));
            return Ok(());
        };
        for column in members(self.columns & !columns) {
            let queen = search.streamed.diagonals(row, column);
            if queen & diagonals == 0 {
                self.queens.push(queen);
                self.place(backend, search, columns | 1 << column, diagonals | queen)?;
                self.queens.pop();
            }
        }
        Ok(())
    }

    /// Adds the head `self.queens`, which occupies these columns and diagonals, to the batch. A
    /// head with no tails is skipped.
    #[inline(always)]
    fn push_head<B: Backend>(&mut self, backend: B, split: &RowSplit, columns: u32, head: u64) {
        let [first, past] = match self.spans_by_columns[columns as usize] {
            Some(range) => range,
            None => self.list_completions(split, columns),
        };
        let Self { batch, tails, completions, spans, .. } = self;
        let first_span = batch.spans.len();
        for Span { weight, range } in &spans[first as usize..past as usize] {
            let completions = &completions[range.clone()];
            let start = batch.tail_count();
            let needed = start + completions.len() * tails.longest_range + PREFETCH_DISTANCE;
            batch.tails.resize(batch.tails.len().max(needed), 0);
            let len = tails.select(backend, completions, head, &mut batch.tails[start..]);
            if len > 0 {
                batch.spans.push(Span { weight: *weight, range: start..start + len });
            }
        }
        if batch.spans.len() > first_span {
            let first_queen = batch.queens.len();
            batch.queens.extend_from_slice(&self.queens);
            let first_square = batch.squares.len();
            let mut kept = 0;
            let mut open = [TailSquare::default(); TailSquare::MOST];
            // Every candidate is written and only an open one is counted, which avoids a branch.
            for &Candidate { square, diagonals, column_bit } in &self.candidates {
                open[kept % TailSquare::MOST] = square;
                kept += usize::from(diagonals & head | u64::from(column_bit & columns) == 0);
            }
            batch.squares.extend_from_slice(&open[..kept]);
            batch.heads.push(HeadRanges {
                queens: first_queen..batch.queens.len(),
                squares: first_square..batch.squares.len(),
                spans: first_span..batch.spans.len(),
            });
        }
    }

    /// Lists the completions of a head on `columns`. Returns the start and the end of their
    /// `spans`.
    #[inline(never)]
    fn list_completions(&mut self, split: &RowSplit, columns: u32) -> [u32; 2] {
        let mut found = Vec::new();
        for set in subsets_of(self.columns & !columns, split.tail_queens() as u32) {
            let StreamedColumns { first_row, weight } = self.column_sets[(set | columns) as usize];
            let tails = self.tails.range(set);
            if weight > 0 && tails[0] < tails[1] {
                found.push((weight, Completion { tails, first_row: encode_matrix_row(first_row) }));
            }
        }
        found.sort_by_key(|&(weight, _)| weight);
        let first_span = self.spans.len();
        for same_weight in found.chunk_by(|a, b| a.0 == b.0) {
            let start = self.completions.len();
            self.completions.extend(same_weight.iter().map(|&(_, completion)| completion));
            let range = start..self.completions.len();
            self.spans.push(Span { weight: same_weight[0].0, range });
        }
        let spans = [first_span as u32, self.spans.len() as u32];
        self.spans_by_columns[columns as usize] = Some(spans);
        spans
    }
}
