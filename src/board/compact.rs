//! A puzzle with at most 32 free rows, as bitmasks over its free columns alone.
//!
//! Those columns are not side by side, so a diagonal is no shift. A table says what each queen attacks.

use super::Square;
use super::remainder::Remainder;

/// The most free rows.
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
            let mask = |&row: &u32| {
                (0..)
                    .zip(columns)
                    .filter(|&(_, &column)| is_set(Square::new(row, column)))
                    .map(|(at, _)| 1 << at)
                    .sum()
            };
            std::array::from_fn(|at| rows.get(at).map_or(0, mask))
        };
        let queens = rows
            .iter()
            .flat_map(|&row| columns.iter().map(move |&column| Square::new(row, column)));
        let attacks =
            queens.map(|queen| masks(&|square| square == queen || queen.attacks(square))).collect();
        Self { open: masks(&|square| remainder.is_open(square)), attacks, remainder }
    }

    /// How many rows are free.
    pub(crate) fn size(&self) -> usize {
        self.remainder.rows.len()
    }

    /// The square of the whole board.
    pub(crate) fn square(&self, row: usize, column: u32) -> Square {
        Square::new(self.remainder.rows[row], self.remainder.columns[column as usize])
    }

    /// What is open after queens in these columns of the first rows.
    pub(crate) fn after_prefix(&self, columns: &[u8]) -> OpenSquares {
        columns
            .iter()
            .enumerate()
            .fold(self.open, |open, (row, &column)| self.after(&open, row, column.into()))
    }

    /// What a queen leaves `open`. Her own row is left empty.
    #[inline]
    pub(crate) fn after(&self, open: &OpenSquares, row: usize, column: u32) -> OpenSquares {
        let attacks = &self.attacks[row * self.size() + column as usize];
        std::array::from_fn(|row| open[row] & !attacks[row])
    }
}

/// Whether `open` has a square in each of so many unfilled rows, and in as many columns.
#[inline]
pub(crate) fn may_be_filled(open: &OpenSquares, unfilled: usize) -> bool {
    let (rows, columns) = open
        .iter()
        .fold((0, 0), |(rows, columns), &row| (rows + u32::from(row != 0), columns | row));
    rows as usize == unfilled && columns.count_ones() as usize == unfilled
}
