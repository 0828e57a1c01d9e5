//! Which sets of a box of cells leave room for their queens, by the moment bound.

use super::side::Colour;
use crate::count::colour::central_moment::{Moments, least_central_moment};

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
                    sets[1 - side].iter().map(|&other| (*own + other).central()).fold(0, u32::max)
                };
                sets[side].iter().map(with_any).collect()
            })
        };
        let rows = widest(
            [indexed, streamed]
                .map(|side| side.rows.iter().map(|set| Moments::of(set.0.into())).collect()),
        );
        let columns = widest(
            [indexed, streamed]
                .map(|side| side.columns.iter().map(|set| Moments::of(set.0.into())).collect()),
        );
        Self {
            widest_rows: rows[0].iter().copied().fold(0, u32::max),
            widest_columns: columns[0].iter().copied().fold(0, u32::max),
            least: least_central_moment(indexed.queens() + streamed.queens()),
            rows,
            columns,
        }
    }

    /// Whether any cell with this indexed group has room for its queens.
    pub(super) fn fits_group(&self, row_set: usize, column_set: usize) -> bool {
        self.rows[0][row_set] + self.columns[0][column_set] >= self.least
    }

    /// Whether any cell with this streamed row set has room.
    pub(super) fn fits_rows(&self, row_set: usize) -> bool {
        self.rows[1][row_set] + self.widest_columns >= self.least
    }

    /// Whether any cell with this streamed column set has room.
    pub(super) fn fits_columns(&self, column_set: usize) -> bool {
        self.columns[1][column_set] + self.widest_rows >= self.least
    }
}
