//! Reading boards as people and programs write them. `docs/boards.md` states the rules.
//!
//! [`lexer`] cuts the input into lists, and [`item`] says what each is. [`assemble`] puts those
//! together into [`columns`], a [`grid`] or [`pairs`], and passes over the rest.

/// A pattern that is compiled once.
macro_rules! regex {
    ($pattern:literal) => {{
        use {regex_lite::Regex, std::sync::LazyLock};
        static REGEX: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("it is tested"));
        &*REGEX
    }};
}

mod assemble;
mod columns;
mod grid;
mod item;
mod lexer;
mod pairs;
mod row;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, VecDeque};

pub(super) use self::assemble::Assembler;
pub(super) use self::lexer::{Lexer, words};
use super::{Board, Checked, MAX_CHECK_N, ReadError, Reading, Square};

type Outcome<T> = Result<T, ReadError>;

pub(super) fn unreadable<T>(line: u64, reason: impl Into<String>) -> Outcome<T> {
    Err(ReadError { line, reason: reason.into() })
}

/// What to read, and what has been read so far.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) reading: Option<Reading>,
    /// Whether the input is one board that may lack queens, and not boards to be judged.
    pub(super) is_puzzle: bool,
    /// Whether it is in CSPLib's language, whose squares count from 0.
    is_essence: bool,
    /// The size that was last stated.
    pub(super) size: Option<u32>,
    /// Whether the input has stated any.
    pub(super) has_size: bool,
    pub(super) boards: u64,
    pub(super) verdicts: VecDeque<Checked>,
    pub(super) given: Vec<Square>,
    pub(super) blocked: Vec<Square>,
    /// The first thousand lines that are no part of a board.
    pub(super) passed_over: BTreeSet<u64>,
}

impl Findings {
    fn pass_over(&mut self, line: u64) -> Outcome<()> {
        self.passed_over.extend((self.passed_over.len() < 1000).then_some(line));
        Ok(())
    }

    fn state_size(&mut self, line: u64, n: u32) -> Outcome<()> {
        self.has_size = true;
        match self.size.replace(n).filter(|&size| self.is_puzzle && size != n) {
            Some(size) => unreadable(line, format!("this board's size is {n}, not {size}")),
            None => Ok(()),
        }
    }

    fn add_board(&mut self, line: u64, board: Board) -> Outcome<()> {
        if self.is_puzzle {
            return self.add_queens(line, board.n(), board.queens().collect());
        }
        self.add(Checked::of_board(line, board))
    }

    fn add(&mut self, verdict: Checked) -> Outcome<()> {
        self.boards += 1;
        self.verdicts.push_back(verdict);
        Ok(())
    }

    /// Takes a board of size `n` with queens anywhere on it.
    fn add_queens(&mut self, line: u64, n: u32, mut queens: Vec<Square>) -> Outcome<()> {
        queens.sort_unstable();
        match queens.windows(2).find(|pair| pair[0] == pair[1]) {
            _ if self.is_puzzle && self.boards > 0 => unreadable(line, "a second board is here"),
            _ if self.is_puzzle => {
                (self.given, self.boards) = (queens, 1);
                self.state_size(line, n)
            }
            Some(twice) => unreadable(line, format!("the square {} is named twice", twice[0])),
            None => self.add(Checked::of_queens(line, n, &queens)),
        }
    }
}
