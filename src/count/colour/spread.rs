//! The moment bound, about a cell's own centre.
//!
//! The *spread* of k numbers is k times the sum of their squared distances from their mean. That of
//! a colour's rows plus that of its columns is twice the spread of its diagonal numbers, both ways
//! together. So a cell fixes what its diagonals must come to, and different diagonals cannot be
//! bunched up without limit.

use super::lines::members;
use super::side::Colour;

/// So many numbers, their sum and the sum of their squares.
#[derive(Clone, Copy)]
struct Moments(u32, u32, u32);

impl Moments {
    fn of(set: u32) -> Self {
        Self(set.count_ones(), members(set).sum(), members(set).map(|number| number * number).sum())
    }

    /// The spread of these and `other` together.
    fn spread_with(self, other: Self) -> u32 {
        (self.0 + other.0) * (self.2 + other.2) - (self.1 + other.1).pow(2)
    }
}

/// The least spread of the lines of so many queens: their diagonals are consecutive both ways.
fn least_spread(queens: u32) -> u32 {
    queens.pow(2) * (queens.pow(2) - 1) / 3
}

/// For each set of a box of cells, the widest spread that it reaches with any set of the other
/// side. If even that is too narrow for the queens, no cell with the set has a solution.
pub(super) struct Room {
    /// Of the indexed side, and of the streamed one.
    rows: [Vec<u32>; 2],
    columns: [Vec<u32>; 2],
    /// The widest spread of any rows, and of any columns.
    widest_rows: u32,
    widest_columns: u32,
    /// The least spread of rows and columns together that the queens need.
    least: u32,
}

impl Room {
    pub(super) fn new(Colour { indexed, streamed }: &Colour) -> Self {
        let widest = |sets: [Vec<Moments>; 2]| {
            [0, 1].map(|side| -> Vec<u32> {
                let with_any = |own: &Moments| {
                    sets[1 - side].iter().map(|&other| own.spread_with(other)).fold(0, u32::max)
                };
                sets[side].iter().map(with_any).collect()
            })
        };
        let rows = widest(
            [indexed, streamed]
                .map(|side| side.rows.iter().map(|set| Moments::of(set.0)).collect()),
        );
        let columns = widest(
            [indexed, streamed]
                .map(|side| side.columns.iter().map(|set| Moments::of(set.0)).collect()),
        );
        Self {
            widest_rows: rows[0].iter().copied().fold(0, u32::max),
            widest_columns: columns[0].iter().copied().fold(0, u32::max),
            least: least_spread(indexed.queens() + streamed.queens()),
            rows,
            columns,
        }
    }

    /// Whether any cell with this indexed group has room for its queens.
    pub(super) fn fits_group(&self, row_set: usize, column_set: usize) -> bool {
        self.rows[0][row_set] + self.columns[0][column_set] >= self.least
    }

    /// The same for a streamed row set.
    pub(super) fn fits_rows(&self, row_set: usize) -> bool {
        self.rows[1][row_set] + self.widest_columns >= self.least
    }

    /// The same for a streamed column set.
    pub(super) fn fits_columns(&self, column_set: usize) -> bool {
        self.columns[1][column_set] + self.widest_rows >= self.least
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::colour::lines::{ColumnSet, Parity, RowSet};
    use crate::count::colour::side::Side;

    #[test]
    fn every_solution_has_room_about_its_own_centre() {
        for n in [5, 8, 11] {
            for board in crate::board::solutions(n, &[]).unwrap() {
                for colour in 0..2 {
                    let side = |column_parity: Parity| {
                        let row_parity = column_parity.moved(colour);
                        let own = |queen: &crate::board::Square| {
                            (queen.row % 2, queen.column % 2)
                                == (row_parity as u32, column_parity as u32)
                        };
                        let rows = vec![RowSet(
                            board.queens().filter(own).map(|queen| 1 << queen.row).sum(),
                        )];
                        let columns = vec![ColumnSet(
                            board.queens().filter(own).map(|queen| 1 << queen.column).sum(),
                        )];
                        Side { n, row_parity, column_parity, rows, columns }
                    };
                    let room = Room::new(&Colour {
                        indexed: side(Parity::Even),
                        streamed: side(Parity::Odd),
                    });
                    assert!(room.fits_group(0, 0) && room.fits_rows(0) && room.fits_columns(0));
                }
            }
        }
    }
}
