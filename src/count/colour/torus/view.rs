//! Some cells of a tile at one turn of its rows and columns, as the joins see them.

use super::columns::Shapes;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, turned};
use crate::count::colour::side::{Colour, Side};
use crate::count::colour::v2::Tile;

/// A box of cells of a tile, by the numbers of their sets, with the board turned.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) tile: &'a Tile,
    pub(super) x: &'a [usize],
    pub(super) y: &'a [usize],
    pub(super) shapes: &'a Shapes,
    pub(super) row_turn: u32,
    pub(super) column_turn: u32,
}

impl View<'_> {
    /// The heavy colour, which streams X and U, and lays Y and V along the lanes.
    pub(super) fn heavy(&self) -> Colour {
        let [x, y, u, v] = self.lines(false);
        Colour { indexed: self.side(y, v), streamed: self.side(x, u) }
    }

    /// The light colour. It has the same columns on each side, and the other rows.
    pub(super) fn light(&self) -> Colour {
        let [x, y, u, v] = self.lines(true);
        Colour { indexed: self.side(x, v), streamed: self.side(y, u) }
    }

    /// The parity and the turned sets of each of the four lists. With `left`, it gives the lines
    /// that those sets leave to the light colour.
    fn lines(&self, left: bool) -> [(Parity, Vec<u32>); 4] {
        let Tile { n, x_parity, x, y, u, v, .. } = self.tile;
        let list = |parity: Parity, by: u32, numbers: &[usize], set: &dyn Fn(usize) -> u32| {
            let flip = if left { parity.lines(*n) } else { 0 };
            (parity.moved(by), numbers.iter().map(|&at| turned(*n, set(at) ^ flip, by)).collect())
        };
        [
            list(*x_parity, self.row_turn, self.x, &|at| x[at].set.0),
            list(x_parity.moved(1), self.row_turn, self.y, &|at| y[at].set.0),
            list(Parity::Odd, self.column_turn, &self.shapes.u, &|at| u[at].set.0),
            list(Parity::Even, self.column_turn, &self.shapes.v, &|at| v[at].set.0),
        ]
    }

    fn side(&self, rows: (Parity, Vec<u32>), columns: (Parity, Vec<u32>)) -> Side {
        Side {
            n: self.tile.n,
            row_parity: rows.0,
            column_parity: columns.0,
            rows: rows.1.into_iter().map(RowSet).collect(),
            columns: columns.1.into_iter().map(ColumnSet).collect(),
        }
    }
}
