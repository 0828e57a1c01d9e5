//! A tile: a box of cells, with their weights.

use crate::count::colour::lines::{ColumnSet, Parity, RowSet, moment};

/// One candidate along an edge of a tile.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Choice<Set> {
    /// The lines that hold black queens.
    pub(in crate::count::colour) set: Set,
    /// Multiplies the weight of every cell with this set. It is 1 for odd column sets.
    pub(in crate::count::colour) weight: u16,
    /// A cell whose column sets are both below the band also stands for its transpose.
    pub(in crate::count::colour) below: bool,
}

/// Every combination of one choice from each of four lists, none of them empty.
#[derive(Clone, Debug)]
pub(in crate::count::colour) struct Tile {
    pub(in crate::count::colour) n: u32,
    /// Multiplies the weight of every cell.
    pub(in crate::count::colour) factor: u32,
    pub(in crate::count::colour) even_rows: Vec<Choice<RowSet>>,
    pub(in crate::count::colour) odd_rows: Vec<Choice<RowSet>>,
    pub(in crate::count::colour) even_columns: Vec<Choice<ColumnSet>>,
    pub(in crate::count::colour) odd_columns: Vec<Choice<ColumnSet>>,
}

impl Tile {
    /// The weight of the cell with these positions in the four lists.
    pub(in crate::count::colour) fn weight(&self, [a, b, c, d]: [usize; 4]) -> u128 {
        let (c, d) = (&self.even_columns[c], &self.odd_columns[d]);
        let sets = self.even_rows[a].weight * self.odd_rows[b].weight * c.weight;
        (u128::from(self.factor) * u128::from(sets)) << u32::from(c.below && d.below)
    }

    /// The heavy colour's queens, and the moments of its lines for each choice of the four lists.
    pub(in crate::count::colour) fn heavy_moments(&self) -> (u32, [Vec<u32>; 4]) {
        let black = self.even_rows[0].set.0.count_ones() + self.odd_rows[0].set.0.count_ones();
        let heavy_moment = |parity: Parity, lines: u32| {
            moment(self.n, if 2 * black >= self.n { lines } else { lines ^ parity.lines(self.n) })
        };
        let moments = [
            self.even_rows.iter().map(|rows| heavy_moment(Parity::Even, rows.set.0)).collect(),
            self.odd_rows.iter().map(|rows| heavy_moment(Parity::Odd, rows.set.0)).collect(),
            self.even_columns
                .iter()
                .map(|columns| heavy_moment(Parity::Even, columns.set.0))
                .collect(),
            self.odd_columns
                .iter()
                .map(|columns| heavy_moment(Parity::Odd, columns.set.0))
                .collect(),
        ];
        (black.max(self.n - black), moments)
    }

    /// Roughly what the tile costs: its cells, times how spread out the heavy colour is against
    /// the average, to the power of that colour's lead in queens. The power is a fit to n = 22.
    pub(in crate::count::colour) fn effort(&self) -> u64 {
        let (queens, moments) = self.heavy_moments();
        let spread: u32 =
            moments.iter().map(|edge| edge.iter().sum::<u32>() / edge.len() as u32).sum();
        let average = (2 * queens * (self.n * self.n).saturating_sub(1) / 3).max(1);
        let cells: u64 = moments.iter().map(|edge| edge.len() as u64).product();
        (self.n..2 * queens)
            .fold(cells, |effort, _| effort * u64::from(spread) / u64::from(average))
    }
}
