//! What the small-board join works on: the two sub-lattices of one colour.

use crate::count::colour::lines::{ColumnSet, Parity, RowSet};

/// Some groups of one sub-lattice: each row set with each column set.
#[derive(Clone, Debug)]
pub(super) struct Side {
    pub(super) n: u32,
    pub(super) column_parity: Parity,
    pub(super) rows: Vec<RowSet>,
    pub(super) columns: Vec<ColumnSet>,
}

impl Side {
    /// Queens in each placement.
    pub(super) fn queens(&self) -> u32 {
        self.rows[0].0.count_ones()
    }

    /// How many groups there are.
    pub(super) fn groups(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// The diagonals of a queen in `row` and in half column `column`.
    #[inline(always)]
    pub(super) fn diagonals(&self, row: u32, column: u32) -> u64 {
        let [rising, falling] = diagonals(self.n, row, 2 * column + self.column_parity as u32);
        1 << rising | 1 << falling
    }

    /// How many columns the sub-lattice has.
    pub(super) fn width(&self) -> u32 {
        self.column_parity.lines(self.n).count_ones()
    }
}

/// The two sub-lattices of one colour.
#[derive(Clone, Debug)]
pub(super) struct Colour {
    pub(super) indexed: Side,
    pub(super) streamed: Side,
}

/// The two diagonals through a square, numbered among those of its colour: one below 32, and
/// one from 32 up.
#[inline(always)]
pub(super) fn diagonals(n: u32, row: u32, column: u32) -> [u32; 2] {
    [(row + column) / 2, 32 + (row + n - 1 - column) / 2]
}
