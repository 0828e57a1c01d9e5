//! A puzzle with at most 32 free rows, as bitmasks over its free columns alone.
//!
//! The free columns are not adjacent, so a shift cannot follow a diagonal. Instead, a table holds
//! the squares that each queen attacks.

use super::Square;
use super::remainder::Remainder;

/// The most free rows that a [`CompactBoard`] can have.
pub(crate) const COMPACT_ROWS: usize = 32;

/// For each free row, a bit for each free column that is still open there.
pub(crate) type OpenSquares = [u32; COMPACT_ROWS];

/// The open squares of a puzzle, and what a queen on each attacks. Rows and columns are numbered
/// among the free ones.
#[derive(Clone, Debug)]
pub(crate) struct CompactBoard {
    pub(crate) remainder: Remainder,
    pub(crate) open: OpenSquares,
    attacks: Vec<OpenSquares>,
}

impl CompactBoard {
    pub(crate) fn new(remainder: Remainder) -> Self {
        let Remainder { rows, columns, .. } = &remainder;
        let masks = |is_set: &dyn Fn(Square) -> bool| -> OpenSquares {
            let bit = |row, at: usize| u32::from(is_set(Square::new(row, columns[at]))) << at;
            let mask = |&row: &u32| (0..columns.len()).map(|at| bit(row, at)).sum();
            std::array::from_fn(|at| rows.get(at).map_or(0, mask))
        };
        let queens = rows
            .iter()
            .flat_map(|&row| columns.iter().map(move |&column| Square::new(row, column)));
        let attacks =
            queens.map(|queen| masks(&|square| square == queen || queen.attacks(square))).collect();
        Self { open: masks(&|square| remainder.is_open(square)), attacks, remainder }
    }

    /// Returns the number of free rows.
    pub(crate) fn size(&self) -> usize {
        self.remainder.rows.len()
    }

    /// Converts a free row and a free column to their square on the whole board.
    pub(crate) fn square(&self, row: usize, column: u32) -> Square {
        Square::new(self.remainder.rows[row], self.remainder.columns[column as usize])
    }

    /// Returns the squares that stay open when the first rows have queens in `columns`.
    pub(crate) fn after_prefix(&self, columns: &[u8]) -> OpenSquares {
        columns
            .iter()
            .enumerate()
            .fold(self.open, |open, (row, &column)| self.after(&open, row, column.into()))
    }

    /// Returns the `open` squares that a queen in `row` and `column` neither takes nor attacks.
    #[inline]
    pub(crate) fn after(&self, open: &OpenSquares, row: usize, column: u32) -> OpenSquares {
        let attacks = &self.attacks[row * self.size() + column as usize];
        std::array::from_fn(|row| open[row] & !attacks[row])
    }
}

/// Returns whether each of the `unfilled` rows, and as many columns, still has an `open` square.
#[inline]
pub(crate) fn may_be_filled(open: &OpenSquares, unfilled: usize) -> bool {
    let (rows, columns) = open
        .iter()
        .fold((0, 0), |(rows, columns), &row| (rows + u32::from(row != 0), columns | row));
    rows as usize == unfilled && columns.count_ones() as usize == unfilled
}
