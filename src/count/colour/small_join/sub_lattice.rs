//! The input of the small-board join: the two sub-lattices of one colour.
//!
//! A sub-lattice has every other column of the board. This module and its siblings number columns
//! within the sub-lattice, so the board's column `c` is `c / 2`, except in a [`ColumnSet`].

use crate::count::colour::lines::{ColumnSet, Parity, RowSet};

/// The groups to be joined on one sub-lattice: each of the row sets with each of the column sets.
#[derive(Clone, Debug)]
pub(super) struct SubLattice {
    pub(super) n: u32,
    pub(super) column_parity: Parity,
    pub(super) rows: Vec<RowSet>,
    pub(super) columns: Vec<ColumnSet>,
}

impl SubLattice {
    /// Returns the number of queens in each placement.
    pub(super) fn queens(&self) -> u32 {
        self.rows[0].0.count_ones()
    }

    /// Returns the number of groups.
    pub(super) fn groups(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// Returns the number of columns that the sub-lattice has.
    pub(super) fn width(&self) -> u32 {
        self.column_parity.width(self.n)
    }

    /// Returns the numbers of the two diagonals through a square, among the diagonals of its
    /// colour. The rising diagonal is below 32, and the falling diagonal is from 32 up.
    #[inline(always)]
    pub(super) fn diagonal_numbers(&self, row: u32, column: u32) -> [u32; 2] {
        let board_column = 2 * column + self.column_parity as u32;
        [(row + board_column) / 2, 32 + (row + self.n - 1 - board_column) / 2]
    }

    /// Returns the mask of the two diagonals through a square.
    #[inline(always)]
    pub(super) fn diagonals(&self, row: u32, column: u32) -> u64 {
        let [rising, falling] = self.diagonal_numbers(row, column);
        1 << rising | 1 << falling
    }
}

/// The two sub-lattices of one colour.
#[derive(Clone, Debug)]
pub(super) struct Colour {
    pub(super) indexed: SubLattice,
    pub(super) streamed: SubLattice,
}
