//! The light colour's weighted count for each cell of a slab, which the heavy colour is summed
//! against. A slab is a tile narrowed to a run of its odd column sets.
//!
//! Entries are 16 bits wide and saturate. [`Matrix::take_saturated`] takes those cells out, for the
//! caller to count exactly.

use std::ops::Range;

use crate::count::colour::leaf::parts::Cell;
use crate::count::colour::lines::{ColumnSet, Parity};
use crate::count::colour::side::Side;
use crate::count::colour::v1::Tile;

/// Cells in a strip. The even column sets of a tile are padded to whole strips.
pub(super) const STRIP: usize = 16;

/// The entries of cells that differ only in their even column set.
pub(super) type Strip = [u16; STRIP];

/// Strips by even rows, then odd rows, odd columns and even columns. A strip's number is the sum
/// of a part from the indexed side and a part from the streamed side.
#[derive(Default)]
pub(super) struct Matrix {
    pub(super) strips: Vec<Strip>,
    /// The odd column sets of the tile that are in the slab.
    pub(super) slab: Range<usize>,
    /// Strips from one odd column set to the next.
    pub(super) odd_column_stride: usize,
    odd_row_stride: usize,
    even_row_stride: usize,
}

impl Matrix {
    /// Turns to a slab of `tile`. The entries are stale until they are filled.
    pub(super) fn select(&mut self, tile: &Tile, slab: Range<usize>) {
        self.odd_column_stride = tile.even_columns.len().div_ceil(STRIP);
        // Odd strides keep the rows of a slab out of one another's cache sets.
        self.odd_row_stride = (self.odd_column_stride * slab.len()) | 1;
        self.even_row_stride = (self.odd_row_stride * tile.odd_rows.len()) | 1;
        let strips = self.even_row_stride * tile.even_rows.len();
        if self.strips.len() < strips {
            // The old entries go first, so that both are never held at once.
            self.strips = Vec::new();
            self.strips = vec![[0; STRIP]; strips];
        }
        self.slab = slab;
    }

    /// Sets every entry for `tile` to zero.
    pub(super) fn clear(&mut self, tile: &Tile) {
        self.select(tile, 0..tile.odd_columns.len());
        self.strips[..self.even_row_stride * tile.even_rows.len()].fill([0; STRIP]);
    }

    /// The part of a strip's number that comes from row set number `row_set` of `side`.
    #[inline(always)]
    pub(super) fn row_start(&self, side: &Side, row_set: usize) -> usize {
        match side.row_parity {
            Parity::Even => row_set * self.even_row_stride,
            Parity::Odd => row_set * self.odd_row_stride,
        }
    }

    /// The column sets of `side` that are in the slab.
    pub(super) fn column_sets<'a>(&self, side: &'a Side) -> &'a [ColumnSet] {
        match side.column_parity {
            Parity::Even => &side.columns,
            Parity::Odd => &side.columns[self.slab.clone()],
        }
    }

    /// Entries from one of those to the next.
    pub(super) fn column_stride(&self, side: &Side) -> usize {
        match side.column_parity {
            Parity::Even => 1,
            Parity::Odd => self.odd_column_stride * STRIP,
        }
    }

    /// The part of the strip number of each 16 lanes that comes from the `indexed` side.
    pub(super) fn lane_strips(&self, indexed: &Side) -> Vec<usize> {
        let starts = (0..indexed.rows.len()).map(|row_set| self.row_start(indexed, row_set));
        starts.flat_map(|start| start..start + self.odd_column_stride).collect()
    }

    /// Sets the entries of `limit` or more to zero, and returns their cells.
    pub(super) fn take_saturated(&mut self, tile: &Tile, limit: u16) -> Vec<Cell> {
        let mut cells = Vec::new();
        for even_rows in 0..tile.even_rows.len() {
            for odd_rows in 0..tile.odd_rows.len() {
                let start = even_rows * self.even_row_stride + odd_rows * self.odd_row_stride;
                let runs = self.strips[start..].chunks_mut(self.odd_column_stride);
                for (odd_columns, run) in self.slab.clone().zip(runs) {
                    for (even_columns, entry) in run.as_flattened_mut().iter_mut().enumerate() {
                        if *entry >= limit {
                            *entry = 0;
                            cells.push(Cell { even_rows, odd_rows, even_columns, odd_columns });
                        }
                    }
                }
            }
        }
        cells
    }
}
