//! The streamed placements of a sheaf, as batches of prefixes, each with a probe for every suffix.
//!
//! ```text
//! for each prefix:
//!     for each set of the other columns that makes a streamed column set:
//!         keep the suffixes on it that the prefix does not attack
//! ```

use std::ops::Range;

use super::probe::{AHEAD, ProbeSquare, Probes};
use super::sheaves::Sheaf;
use super::side::Side;
use super::suffixes::{Completion, Suffixes};
use crate::count::Halt;
use crate::count::colour::lines::{members, packed, subsets_of};
use crate::simd::{Backend, vectorised};

/// Prefixes in the order of the search.
#[derive(Default)]
pub(super) struct Batch {
    /// For each prefix, its ranges of `queens`, of `squares` and of `spans`.
    prefixes: Vec<[Range<usize>; 3]>,
    queens: Vec<u64>,
    squares: Vec<ProbeSquare>,
    /// A weight, and the range of `probes` that has it.
    spans: Vec<(u32, Range<usize>)>,
    /// The probes of every span, followed by spare words for the sweep to read ahead.
    probes: Vec<u64>,
}

/// One prefix of a batch.
pub(super) struct Prefix<'a> {
    /// The diagonals of each of its queens.
    pub(super) queens: &'a [u64],
    /// The squares of the suffix rows that it leaves.
    pub(super) squares: &'a [ProbeSquare],
    spans: &'a [(u32, Range<usize>)],
    probes: &'a [u64],
}

impl Prefix<'_> {
    /// Its probes, in spans of one weight. Each names the matrix row of its streamed group.
    #[inline(always)]
    pub(super) fn spans(&self) -> impl Iterator<Item = Probes<'_>> {
        self.spans.iter().map(|(weight, span)| Probes {
            weight: *weight,
            padded: &self.probes[span.start..span.end + AHEAD],
        })
    }
}

impl Batch {
    pub(super) fn prefixes(&self) -> impl Iterator<Item = Prefix<'_>> {
        self.prefixes.iter().map(|[queens, squares, spans]| Prefix {
            squares: &self.squares[squares.clone()],
            queens: &self.queens[queens.clone()],
            spans: &self.spans[spans.clone()],
            probes: &self.probes,
        })
    }

    /// How many probes there are.
    pub(super) fn len(&self) -> usize {
        self.spans.last().map_or(0, |(_, span)| span.end)
    }

    fn clear(&mut self) {
        self.prefixes.clear();
        self.queens.clear();
        self.squares.clear();
        self.spans.clear();
    }
}

/// A streamed column set.
#[derive(Clone, Copy, Default)]
struct Target {
    /// The matrix row of this column set with the first row set. The other row sets follow it.
    first_row: u32,
    /// Zero for a set that is not streamed.
    weight: u32,
}

/// Lists batches. It keeps its buffers from one sheaf to the next.
#[derive(Default)]
pub(super) struct Lister {
    /// By packed column set.
    targets: Vec<Target>,
    /// The half columns that any target has. Column `c` of the board is half column `c / 2`.
    columns: u32,
    suffixes: Suffixes,
    /// Each square that a suffix may have, with its diagonals, and its half column as a bit.
    squares: Vec<(ProbeSquare, u64, u32)>,
    /// The diagonals of each queen placed so far.
    queens: Vec<u64>,
    /// The suffixes that complete a prefix to a target, in order of weight. Prefixes on the same
    /// columns have the same ones.
    completions: Vec<Completion>,
    /// A weight, and the range of `completions` that has it.
    spans: Vec<(u32, Range<usize>)>,
    /// Indexed by a prefix's packed columns: its range of `spans`, once they are listed.
    spans_of: Vec<Option<[u32; 2]>>,
    batch: Batch,
}

/// What stays the same while the prefixes of one sheaf are placed.
struct Search<'a> {
    side: &'a Side,
    sheaf: &'a Sheaf,
    /// Probes after which the batch is handed on.
    most_probes: usize,
    take: &'a mut dyn FnMut(&Batch) -> Result<(), Halt>,
}

impl Lister {
    /// Prepares to list `side`, whose column sets have these weights: zero, or a power of two.
    pub(super) fn select(&mut self, side: &Side, weights: &[u32]) {
        self.targets.clear();
        self.targets.resize(1 << side.width(), Target::default());
        self.columns = 0;
        for (number, (columns, &weight)) in side.columns.iter().zip(weights).enumerate() {
            if weight > 0 {
                let (columns, first_row) = (packed(columns.0), (number * side.rows.len()) as u32);
                self.targets[columns as usize] = Target { first_row, weight };
                self.columns |= columns;
            }
        }
    }

    /// Gives `take` the placements of `sheaf` that have a weight, in batches of at most about
    /// `most_probes`.
    pub(super) fn for_each_batch<B: Backend>(
        &mut self,
        backend: B,
        side: &Side,
        sheaf: &Sheaf,
        most_probes: usize,
        take: &mut dyn FnMut(&Batch) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.suffixes.list(backend, side, sheaf, self.columns);
        let rows = sheaf.suffix_rows.iter().fold(0, |all, (_, rows)| all | rows);
        self.squares.clear();
        for row in members(rows) {
            let square = |column: u32| {
                (ProbeSquare::new(side, row, column), side.diagonals(row, column), 1 << column)
            };
            self.squares.extend(members(self.columns).map(square));
        }
        self.completions.clear();
        self.spans.clear();
        self.spans_of.clear();
        self.spans_of.resize(1 << side.width(), None);
        self.queens.clear();
        self.batch.clear();
        self.place(backend, &mut Search { side, sheaf, most_probes, take }, 0, 0)?;
        take(&self.batch)
    }

    /// Places the rest of a prefix whose queens so far have these half columns and diagonals.
    fn place<B: Backend>(
        &mut self,
        backend: B,
        search: &mut Search<'_>,
        columns: u32,
        held: u64,
    ) -> Result<(), Halt> {
        let Some(&row) = search.sheaf.prefix_rows.get(self.queens.len()) else {
            if self.batch.len() >= search.most_probes {
                (search.take)(&self.batch)?;
                self.batch.clear();
            }
            vectorised!(backend, self.push(backend, search.sheaf, columns, held));
            return Ok(());
        };
        for column in members(self.columns & !columns) {
            let queen = search.side.diagonals(row, column);
            if queen & held == 0 {
                self.queens.push(queen);
                self.place(backend, search, columns | 1 << column, held | queen)?;
                self.queens.pop();
            }
        }
        Ok(())
    }

    /// Adds a whole prefix to the batch, unless it has no probe.
    #[inline(always)]
    fn push<B: Backend>(&mut self, backend: B, sheaf: &Sheaf, columns: u32, held: u64) {
        let [first, past] = match self.spans_of[columns as usize] {
            Some(range) => range,
            None => self.list_completions(sheaf, columns),
        };
        let Self { batch, suffixes, completions, spans, .. } = self;
        let first_span = batch.spans.len();
        for (weight, alike) in &spans[first as usize..past as usize] {
            let (alike, start) = (&completions[alike.clone()], batch.len());
            let room = start + alike.len() * suffixes.most + AHEAD;
            batch.probes.resize(batch.probes.len().max(room), 0);
            let len = suffixes.select(backend, alike, held, &mut batch.probes[start..]);
            batch.spans.extend((len > 0).then_some((*weight, start..start + len)));
        }
        if batch.spans.len() > first_span {
            let first_queen = batch.queens.len();
            batch.queens.extend_from_slice(&self.queens);
            let (first_square, mut kept) = (batch.squares.len(), 0);
            let mut left = [ProbeSquare::default(); ProbeSquare::MOST];
            for &(square, diagonals, column) in &self.squares {
                left[kept % ProbeSquare::MOST] = square;
                kept += usize::from(diagonals & held | u64::from(column & columns) == 0);
            }
            batch.squares.extend_from_slice(&left[..kept]);
            batch.prefixes.push([
                first_queen..batch.queens.len(),
                first_square..batch.squares.len(),
                first_span..batch.spans.len(),
            ]);
        }
    }

    /// Lists the completions of a prefix on `columns`, and gives their range of `spans`.
    #[inline(never)]
    fn list_completions(&mut self, sheaf: &Sheaf, columns: u32) -> [u32; 2] {
        let (format, mut found) = (self.suffixes.format(), Vec::new());
        for set in subsets_of(self.columns & !columns, sheaf.suffix_queens() as u32) {
            let (target, suffixes) =
                (self.targets[(set | columns) as usize], self.suffixes.range(set));
            if target.weight > 0 && suffixes[0] < suffixes[1] {
                let in_first_row = format.in_row(target.first_row);
                found.push((target.weight, Completion { suffixes, in_first_row }));
            }
        }
        found.sort_by_key(|&(weight, _)| weight);
        let first_span = self.spans.len();
        for alike in found.chunk_by(|a, b| a.0 == b.0) {
            let first = self.completions.len();
            self.completions.extend(alike.iter().map(|&(_, completion)| completion));
            self.spans.push((alike[0].0, first..self.completions.len()));
        }
        *self.spans_of[columns as usize].insert([first_span as u32, self.spans.len() as u32])
    }
}
