//! The part of a puzzle that the given queens leave to fill.

use super::{Board, Puzzle, Square};

/// Marks a row that has no given queen.
const FREE: u32 = u32::MAX;

/// The free rows and columns of a puzzle, which are equal in number, and their open squares.
#[derive(Clone, Debug)]
pub(crate) struct Remainder {
    pub(crate) n: u32,
    pub(crate) rows: Vec<u32>,
    pub(crate) columns: Vec<u32>,
    /// For each diagonal, how many queens stand on it.
    pub(super) diagonals: Vec<u16>,
    /// A bit for each square of the whole board, if any is blocked.
    blocked: Vec<u64>,
    /// The column of each row's given queen, or [`FREE`].
    given: Vec<u32>,
}

impl Remainder {
    /// Returns `None` if the given queens attack each other or stand on a blocked square.
    pub(crate) fn of(puzzle: &Puzzle) -> Option<Self> {
        let n = puzzle.n() as usize;
        let words = if puzzle.blocked().is_empty() { 0 } else { (n * n).div_ceil(64) };
        let mut blocked = vec![0; words];
        for square in puzzle.blocked() {
            let bit = square.row as usize * n + square.column as usize;
            blocked[bit / 64] |= 1 << (bit % 64);
        }
        let mut given = vec![FREE; n];
        let mut is_free = vec![true; n];
        for queen in puzzle.given() {
            given[queen.row as usize] = queen.column;
            is_free[queen.column as usize] = false;
        }
        let mut remainder = Self {
            n: puzzle.n(),
            rows: (0..puzzle.n()).filter(|&row| given[row as usize] == FREE).collect(),
            columns: (0..puzzle.n()).filter(|&column| is_free[column as usize]).collect(),
            diagonals: vec![0; 4 * n],
            blocked,
            given,
        };
        puzzle.given().iter().for_each(|&queen| remainder.add(queen));
        let is_sound = puzzle.conflict().is_none()
            && !puzzle.given().iter().any(|&queen| remainder.is_blocked(queen));
        is_sound.then_some(remainder)
    }

    /// Returns the indices in `diagonals` of the two diagonals through a square.
    #[inline]
    fn through(&self, Square { row, column }: Square) -> [usize; 2] {
        [(row + column) as usize, (3 * self.n + row - column) as usize]
    }

    #[inline]
    pub(super) fn is_blocked(&self, Square { row, column }: Square) -> bool {
        let bit = row as usize * self.n as usize + column as usize;
        self.blocked.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    /// Returns the number of queens on a square's diagonals, plus one if the square is blocked.
    #[inline]
    pub(super) fn faults(&self, square: Square) -> u32 {
        let [rising, falling] = self.through(square);
        u32::from(self.diagonals[rising] + self.diagonals[falling])
            + u32::from(self.is_blocked(square))
    }

    /// Returns whether a queen could stand on a square of a free row and column.
    #[inline]
    pub(crate) fn is_open(&self, square: Square) -> bool {
        self.faults(square) == 0
    }

    /// Adds `queen` to the counts of its two diagonals.
    #[inline]
    pub(super) fn add(&mut self, queen: Square) {
        self.through(queen).into_iter().for_each(|diagonal| self.diagonals[diagonal] += 1);
    }

    #[inline]
    pub(super) fn remove(&mut self, queen: Square) {
        self.through(queen).into_iter().for_each(|diagonal| self.diagonals[diagonal] -= 1);
    }

    /// Returns the whole board, with `queens` in its free rows.
    pub(super) fn completed(&self, queens: impl IntoIterator<Item = Square>) -> Board {
        let mut columns = self.given.clone();
        queens.into_iter().for_each(|queen| columns[queen.row as usize] = queen.column);
        Board { columns }
    }
}

/// Returns a mask for each row, of the squares that its queen may take. The size must be at most 64.
/// If the given queens conflict, every mask is empty.
pub(crate) fn allowed_squares(puzzle: &Puzzle) -> Vec<u64> {
    let Some(remainder) = Remainder::of(puzzle) else { return vec![0; puzzle.n() as usize] };
    let mask = |row: u32| match remainder.given[row as usize] {
        FREE => {
            let is_open = |column: &&u32| remainder.is_open(Square::new(row, **column));
            remainder.columns.iter().filter(is_open).map(|column| 1 << column).sum()
        }
        given => 1 << given,
    };
    (0..puzzle.n()).map(mask).collect()
}
