//! A tile: a box of cells, with their weights, and the two colours' views of it.

use super::lines::{ColumnSet, Parity, RowSet, least_moment, moment};

/// One candidate along an edge of a tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice<Set> {
    /// The lines that hold black queens.
    pub(super) set: Set,
    /// Multiplies the weight of every cell with this set. It is 1 for odd column sets.
    pub(super) weight: u16,
    /// A cell whose column sets are both below the band also stands for its transpose.
    pub(super) below: bool,
}

/// Every combination of one choice from each of four lists, none of them empty.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub(super) n: u32,
    /// Multiplies the weight of every cell.
    pub(super) factor: u32,
    pub(super) even_rows: Vec<Choice<RowSet>>,
    pub(super) odd_rows: Vec<Choice<RowSet>>,
    pub(super) even_columns: Vec<Choice<ColumnSet>>,
    pub(super) odd_columns: Vec<Choice<ColumnSet>>,
}

/// A cell, as positions in the four lists of its tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub(super) even_rows: usize,
    pub(super) odd_rows: usize,
    pub(super) even_columns: usize,
    pub(super) odd_columns: usize,
}

/// The colour of a square, and of the queens on such squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Colour {
    Black,
    White,
}

/// The groups of one sub-lattice that a tile needs: each row set with each column set.
pub(super) struct Side {
    pub(super) n: u32,
    pub(super) row_parity: Parity,
    pub(super) column_parity: Parity,
    pub(super) rows: Vec<RowSet>,
    pub(super) columns: Vec<ColumnSet>,
}

impl Side {
    /// Queens in each placement.
    pub(super) fn queens(&self) -> u32 {
        self.rows[0].0.count_ones()
    }
}

/// The two sub-lattices of one colour. The dense join indexes the one on even columns, so that
/// both colours lay the even column sets along their vectors. The sparse join can index either.
pub(super) struct Half {
    pub(super) indexed: Side,
    pub(super) streamed: Side,
}

impl Tile {
    /// The light colour, which has no more queens than the other, and then the heavy one.
    pub(super) fn halves(&self) -> [Half; 2] {
        let black = self.even_rows[0].set.0.count_ones() + self.odd_rows[0].set.0.count_ones();
        let colours = if 2 * black >= self.n {
            [Colour::White, Colour::Black]
        } else {
            [Colour::Black, Colour::White]
        };
        colours.map(|colour| self.half(colour))
    }

    /// The sub-lattices of one colour.
    fn half(&self, colour: Colour) -> Half {
        let (with_even_columns, with_odd_columns) = match colour {
            Colour::Black => (Parity::Even, Parity::Odd),
            Colour::White => (Parity::Odd, Parity::Even),
        };
        Half {
            indexed: self.side(colour, with_even_columns, Parity::Even),
            streamed: self.side(colour, with_odd_columns, Parity::Odd),
        }
    }

    /// The choices of rows of one parity.
    pub(super) fn rows(&self, parity: Parity) -> &[Choice<RowSet>] {
        match parity {
            Parity::Even => &self.even_rows,
            Parity::Odd => &self.odd_rows,
        }
    }

    fn side(&self, colour: Colour, row_parity: Parity, column_parity: Parity) -> Side {
        let rows = self.rows(row_parity);
        let columns =
            if column_parity == Parity::Even { &self.even_columns } else { &self.odd_columns };
        Side {
            n: self.n,
            row_parity,
            column_parity,
            rows: rows.iter().map(|row| RowSet(self.held(colour, row_parity, row.set.0))).collect(),
            columns: columns
                .iter()
                .map(|column| ColumnSet(self.held(colour, column_parity, column.set.0)))
                .collect(),
        }
    }

    /// The lines of one parity that `colour` holds, when black holds `black`.
    fn held(&self, colour: Colour, parity: Parity, black: u32) -> u32 {
        match colour {
            Colour::Black => black,
            Colour::White => black ^ parity.lines(self.n),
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

    /// The heavy colour's queens, and the moments of its lines for each choice of the four lists.
    fn heavy_moments(&self) -> (u32, [Vec<u32>; 4]) {
        let [_, Half { indexed, streamed }] = self.halves();
        let (even, odd) = match indexed.row_parity {
            Parity::Even => (&indexed, &streamed),
            Parity::Odd => (&streamed, &indexed),
        };
        let moments = [
            even.rows.iter().map(|set| moment(self.n, set.0)).collect(),
            odd.rows.iter().map(|set| moment(self.n, set.0)).collect(),
            indexed.columns.iter().map(|set| moment(self.n, set.0)).collect(),
            streamed.columns.iter().map(|set| moment(self.n, set.0)).collect(),
        ];
        (indexed.queens() + streamed.queens(), moments)
    }

    /// Roughly what the tile costs: its cells, times how spread out the heavy colour is against
    /// the average, to the power of that colour's lead in queens. The power is a fit to n = 22.
    pub(super) fn effort(&self) -> u64 {
        let (queens, moments) = self.heavy_moments();
        let spread: u32 =
            moments.iter().map(|edge| edge.iter().sum::<u32>() / edge.len() as u32).sum();
        let average = (2 * queens * (self.n * self.n).saturating_sub(1) / 3).max(1);
        let cells: u64 = moments.iter().map(|edge| edge.len() as u64).product();
        (self.n..2 * queens)
            .fold(cells, |effort, _| effort * u64::from(spread) / u64::from(average))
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
