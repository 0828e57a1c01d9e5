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
pub(super) use self::lexer::{Lexer, number, plain_character, text_of, words};
use super::{Checked, MAX_CHECK_N, ReadError, Reading, Square};

type Outcome<T> = Result<T, ReadError>;

pub(super) fn unreadable<T>(line: u64, reason: impl Into<String>) -> Outcome<T> {
    Err(ReadError { line, reason: reason.into() })
}

/// What to read, and what has been read so far.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) reading: Option<Reading>,
    /// The size that was last stated.
    pub(super) size: Option<u32>,
    pub(super) boards: u64,
    pub(super) verdicts: VecDeque<Checked>,
    /// The first thousand lines that are no part of a board.
    pub(super) passed_over: BTreeSet<u64>,
}

impl Findings {
    fn pass_over(&mut self, line: u64) -> Outcome<()> {
        self.passed_over.extend((self.passed_over.len() < 1000).then_some(line));
        Ok(())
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
            Some(twice) => unreadable(line, format!("the square {} is named twice", twice[0])),
            None => self.add(Checked::of_queens(line, n, &queens)),
        }
    }
}
