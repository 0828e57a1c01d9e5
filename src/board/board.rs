//! A board with a queen in each row.

use std::fmt;

use super::Square;

/// An n × n board with one queen in each row. The queens may attack each other.
///
/// It is shown as each row's column, from 1, top row first, and boards sort in that order.
///
/// ```
/// use queens::board::{Board, Square};
///
/// let board = Board::new(vec![1, 3, 2, 0]).unwrap();
/// assert_eq!(board.to_string(), "2 4 3 1");
/// assert_eq!(board.conflict(), Some([Square::new(1, 3), Square::new(2, 2)]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Board {
    pub(super) columns: Vec<u32>,
}

impl Board {
    /// Puts row `r`'s queen in `columns[r]`, both from 0. Returns `None` if one is off the board.
    pub fn new(columns: Vec<u32>) -> Option<Self> {
        let n = u32::try_from(columns.len()).ok()?;
        columns.iter().all(|&column| column < n).then_some(Self { columns })
    }

    /// Returns the board's size.
    pub fn n(&self) -> u32 {
        self.columns.len() as u32
    }

    /// Returns the column of each row's queen.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// Returns the queens, top row first.
    pub fn queens(&self) -> impl Iterator<Item = Square> + Clone {
        (0..).zip(&self.columns).map(|(row, &column)| Square::new(row, column))
    }

    /// Finds two queens that attack each other, in linear time. Returns `None` for a solution.
    pub fn conflict(&self) -> Option<[Square; 2]> {
        first_attack(self.n(), self.queens())
    }

    /// Returns whether no rotation or reflection of this solution sorts before it.
    pub(super) fn is_least_image(&self) -> bool {
        let last = self.n().saturating_sub(1);
        let mut transposed = vec![0; self.columns.len()];
        for queen in self.queens() {
            transposed[queen.column as usize] = queen.row;
        }
        // A symmetry's bits 1, 2 and 4 reverse the columns, reverse the rows, and transpose.
        (1..8).all(|symmetry| {
            let source = if symmetry & 4 == 0 { &self.columns } else { &transposed };
            let flipped =
                |bit: u32, line: u32| if symmetry & bit == 0 { line } else { last - line };
            let image = (0..self.n()).map(|row| flipped(1, source[flipped(2, row) as usize]));
            image.ge(self.columns.iter().copied())
        })
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.queens().try_for_each(|queen| {
            write!(f, "{}{}", if queen.row == 0 { "" } else { " " }, queen.column + 1)
        })
    }
}

/// Finds the first of `queens` that an earlier one attacks, and returns both, the earlier first. The
/// queens must be on different squares of a board of size `n`.
pub(super) fn first_attack(
    n: u32,
    mut queens: impl Iterator<Item = Square> + Clone,
) -> Option<[Square; 2]> {
    let n = n as usize;
    // This has a bit for each row, column, rising diagonal and falling diagonal, in that order.
    let mut held = vec![0u64; (6 * n).div_ceil(64)];
    let attacked = queens.clone().find(|queen| {
        let (row, column) = (queen.row as usize, queen.column as usize);
        [row, n + column, 2 * n + row + column, 5 * n + row - column].into_iter().any(|line| {
            let bit = 1 << (line % 64);
            let was_held = held[line / 64] & bit != 0;
            held[line / 64] |= bit;
            was_held
        })
    })?;
    Some([queens.find(|queen| queen.attacks(attacked))?, attacked])
}
