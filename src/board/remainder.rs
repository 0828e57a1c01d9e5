//! What the given queens leave of a puzzle: its free rows and columns, and which squares there are open.

use super::{Board, Puzzle, Square};

/// The free rows and columns of a puzzle whose given queens are at peace. There are as many of each.
#[derive(Clone, Debug)]
pub(crate) struct Remainder {
    pub(crate) n: u32,
    pub(crate) rows: Vec<u32>,
    pub(crate) columns: Vec<u32>,
    /// For each diagonal, how many queens stand on it.
    pub(super) diagonals: Vec<u16>,
    /// A bit for each square of the whole board, if any is blocked.
    blocked: Vec<u64>,
    /// Each given queen's column, by row.
    given: Vec<u32>,
}

impl Remainder {
    /// `None` if the given queens attack each other or stand on a blocked square.
    pub(crate) fn of(puzzle: &Puzzle) -> Option<Self> {
        let n = puzzle.n() as usize;
        let words = if puzzle.blocked().is_empty() { 0 } else { (n * n).div_ceil(64) };
        let (mut blocked, mut given) = (vec![0; words], vec![u32::MAX; n]);
        for bit in
            puzzle.blocked().iter().map(|square| square.row as usize * n + square.column as usize)
        {
            blocked[bit / 64] |= 1 << (bit % 64);
        }
        let mut is_free = vec![true; n];
        for queen in puzzle.given() {
            (given[queen.row as usize], is_free[queen.column as usize]) = (queen.column, false);
        }
        let mut remainder = Self {
            n: puzzle.n(),
            rows: (0..puzzle.n()).filter(|&row| given[row as usize] == u32::MAX).collect(),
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

    /// The positions in `diagonals` of the two through a square.
    #[inline]
    fn through(&self, Square { row, column }: Square) -> [usize; 2] {
        [(row + column) as usize, (3 * self.n + row - column) as usize]
    }

    #[inline]
    pub(super) fn is_blocked(&self, Square { row, column }: Square) -> bool {
        let bit = row as usize * self.n as usize + column as usize;
        self.blocked.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    /// The queens on the diagonals through a square, and one more if it is blocked.
    #[inline]
    pub(super) fn faults(&self, square: Square) -> u32 {
        let [rising, falling] = self.through(square);
        u32::from(self.diagonals[rising] + self.diagonals[falling])
            + u32::from(self.is_blocked(square))
    }

    /// Whether a queen could stand on a square of a free row and column.
    #[inline]
    pub(crate) fn is_open(&self, square: Square) -> bool {
        self.faults(square) == 0
    }

    /// Counts a queen on the diagonals through her square.
    #[inline]
    pub(super) fn add(&mut self, queen: Square) {
        self.through(queen).into_iter().for_each(|diagonal| self.diagonals[diagonal] += 1);
    }

    #[inline]
    pub(super) fn remove(&mut self, queen: Square) {
        self.through(queen).into_iter().for_each(|diagonal| self.diagonals[diagonal] -= 1);
    }

    /// The whole board, with these `queens` in its free rows.
    pub(super) fn completed(&self, queens: impl IntoIterator<Item = Square>) -> Board {
        let mut columns = self.given.clone();
        queens.into_iter().for_each(|queen| columns[queen.row as usize] = queen.column);
        Board { columns }
    }
}

/// For each row of a puzzle of size at most 64, a bit for each square that its queen may take. If
/// the given queens clash, no row has any.
pub(crate) fn allowed_squares(puzzle: &Puzzle) -> Vec<u64> {
    let Some(remainder) = Remainder::of(puzzle) else { return vec![0; puzzle.n() as usize] };
    let open = |row: u32| {
        remainder
            .columns
            .iter()
            .filter(|&&column| remainder.is_open(Square::new(row, column)))
            .map(|column| 1 << column)
            .sum()
    };
    (0..)
        .zip(&remainder.given)
        .map(|(row, &given)| if given == u32::MAX { open(row) } else { 1 << given })
        .collect()
}
