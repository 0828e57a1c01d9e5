//! Whether a board is a solution, and if not, why.

use std::fmt;

use super::board::first_attack;
use super::{Board, Square};
use crate::base::MAX_COMPLETION_N;

/// The verdict on one board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// The line where the board starts, from 1.
    pub line: u64,
    /// The board's size.
    pub n: u32,
    /// The solution, or why the board is not one.
    pub verdict: Result<Board, Flaw>,
    /// The queens of an invalid board, up to n = 10,000.
    flawed: Vec<Square>,
}

/// Why a board is not a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// These two queens attack each other.
    Attack([Square; 2]),
    /// No queen attacks another, but this row has no queen.
    EmptyRow(u32),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Flaw::Attack([a, b]) => {
                let line = match (a.row == b.row, a.column == b.column) {
                    (true, _) => "row",
                    (_, true) => "column",
                    _ => "diagonal",
                };
                write!(f, "the queens at {a} and {b} attack each other along a {line}")
            }
            Flaw::EmptyRow(row) => write!(f, "row {} has no queen", u64::from(row) + 1),
        }
    }
}

impl Checked {
    /// Returns the queens, top row first. Those of an invalid board are kept only up to n = 10,000,
    /// and at most two for each row of a grid.
    pub fn queens(&self) -> impl Iterator<Item = Square> {
        self.verdict.iter().flat_map(Board::queens).chain(self.flawed.iter().copied())
    }

    /// Makes the verdict on `board`, given the `attack` that [`Board::conflict`] finds in it.
    pub(super) fn of_board(line: u64, board: Board, attack: Option<[Square; 2]>) -> Self {
        match attack {
            Some(attack) => Self::flawed(line, board.n(), Flaw::Attack(attack), board.queens()),
            None => Self { line, n: board.n(), verdict: Ok(board), flawed: Vec::new() },
        }
    }

    /// Judges `queens`, which must be sorted and on different squares of a board of size `n`.
    pub(super) fn of_queens(line: u64, n: u32, queens: &[Square]) -> Self {
        let is_empty = |&row: &u32| queens.get(row as usize).is_none_or(|queen| queen.row != row);
        let attack = first_attack(n, queens.iter().copied()).map(Flaw::Attack);
        if let Some(flaw) = attack.or_else(|| (0..n).find(is_empty).map(Flaw::EmptyRow)) {
            return Self::flawed(line, n, flaw, queens.iter().copied());
        }
        let columns = queens.iter().map(|queen| queen.column).collect();
        Self::of_board(line, Board { columns }, None)
    }

    fn flawed(line: u64, n: u32, flaw: Flaw, queens: impl Iterator<Item = Square>) -> Self {
        let flawed = if n <= MAX_COMPLETION_N { queens.collect() } else { Vec::new() };
        Self { line, n, verdict: Err(flaw), flawed }
    }
}
