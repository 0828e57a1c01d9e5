//! A tile of `colour/1` as the solver sees it: its two colours, and parts of it.

use crate::count::colour::lines::{ColumnSet, Parity, RowSet, least_moment};
use crate::count::colour::side::{Colour, Side};
use crate::count::colour::v1::{Choice, Tile};

/// A cell, as positions in the four lists of its tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub(super) even_rows: usize,
    pub(super) odd_rows: usize,
    pub(super) even_columns: usize,
    pub(super) odd_columns: usize,
}

/// Which of the two colours a square has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shade {
    Black,
    White,
}

impl Tile {
    /// The light colour, which has no more queens than the other, and then the heavy one.
    pub(super) fn colours(&self) -> [Colour; 2] {
        let black = self.even_rows[0].set.0.count_ones() + self.odd_rows[0].set.0.count_ones();
        let shades = if 2 * black >= self.n {
            [Shade::White, Shade::Black]
        } else {
            [Shade::Black, Shade::White]
        };
        shades.map(|shade| self.colour(shade))
    }

    /// The sub-lattices of one colour.
    fn colour(&self, shade: Shade) -> Colour {
        let (with_even_columns, with_odd_columns) = match shade {
            Shade::Black => (Parity::Even, Parity::Odd),
            Shade::White => (Parity::Odd, Parity::Even),
        };
        Colour {
            indexed: self.side(shade, with_even_columns, Parity::Even),
            streamed: self.side(shade, with_odd_columns, Parity::Odd),
        }
    }

    /// The choices of rows of one parity.
    pub(super) fn rows(&self, parity: Parity) -> &[Choice<RowSet>] {
        match parity {
            Parity::Even => &self.even_rows,
            Parity::Odd => &self.odd_rows,
        }
    }

    fn side(&self, shade: Shade, row_parity: Parity, column_parity: Parity) -> Side {
        let rows = self.rows(row_parity);
        let columns =
            if column_parity == Parity::Even { &self.even_columns } else { &self.odd_columns };
        Side {
            n: self.n,
            row_parity,
            column_parity,
            rows: rows.iter().map(|row| RowSet(self.held(shade, row_parity, row.set.0))).collect(),
            columns: columns
                .iter()
                .map(|column| ColumnSet(self.held(shade, column_parity, column.set.0)))
                .collect(),
        }
    }

    /// The lines of one parity that `shade` holds, when black holds `black`.
    fn held(&self, shade: Shade, parity: Parity, black: u32) -> u32 {
        match shade {
            Shade::Black => black,
            Shade::White => black ^ parity.lines(self.n),
        }
    }

    /// The tile of one of this one's cells.
    pub(super) fn only(&self, cell: Cell) -> Tile {
        Tile {
            even_rows: vec![self.even_rows[cell.even_rows]],
            odd_rows: vec![self.odd_rows[cell.odd_rows]],
            even_columns: vec![self.even_columns[cell.even_columns]],
            odd_columns: vec![self.odd_columns[cell.odd_columns]],
            ..*self
        }
    }

    /// A fair sample of the tile: every row set, with one of each parity at random first, and at
    /// most so many column sets, evenly spaced.
    pub(super) fn thinned(&self, even_columns: usize, odd_columns: usize, seed: u64) -> Tile {
        fn spaced<T: Copy>(choices: &[T], most: usize, start: u16) -> Vec<T> {
            let (len, kept) = (choices.len(), most.min(choices.len()));
            (0..kept).map(|i| choices[(usize::from(start) + i * len / kept) % len]).collect()
        }
        Tile {
            even_rows: spaced(&self.even_rows, usize::MAX, seed as u16),
            odd_rows: spaced(&self.odd_rows, usize::MAX, (seed >> 16) as u16),
            even_columns: spaced(&self.even_columns, even_columns, (seed >> 32) as u16),
            odd_columns: spaced(&self.odd_columns, odd_columns, (seed >> 48) as u16),
            ..*self
        }
    }

    /// Drops the sets that leave the heavy colour too few diagonals, whatever they are combined
    /// with. `None` when no cell is left.
    pub(super) fn trimmed(mut self) -> Option<Tile> {
        let (queens, moments) = self.heavy_moments();
        let spare = moments
            .iter()
            .map(|edge| greatest(edge))
            .sum::<u32>()
            .checked_sub(least_moment(queens))?;
        keep_within(&mut self.even_rows, &moments[0], spare);
        keep_within(&mut self.odd_rows, &moments[1], spare);
        keep_within(&mut self.even_columns, &moments[2], spare);
        keep_within(&mut self.odd_columns, &moments[3], spare);
        Some(self)
    }
}

fn greatest(moments: &[u32]) -> u32 {
    moments.iter().copied().max().unwrap_or(0)
}

fn keep_within<Set>(choices: &mut Vec<Choice<Set>>, moments: &[u32], spare: u32) {
    let least = greatest(moments).saturating_sub(spare);
    let mut moments = moments.iter();
    choices.retain(|_| moments.next().is_some_and(|&moment| moment >= least));
}
