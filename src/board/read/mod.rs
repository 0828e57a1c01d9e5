//! Checking boards as people and programs write them.
//!
//! [`lexer`] cuts the input into lists of words, [`item`] says what each list is, and [`assemble`]
//! puts together the boards that take several lists. `docs/boards.md` has the forms that are read.

mod assemble;
mod grid;
mod item;
mod lexer;
mod number;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::BufRead;

use self::assemble::Assembler;
use self::lexer::Lexer;
use super::{Board, Square};

/// The largest board that [`check`] reads. One of this size takes about 500 MB.
pub const MAX_CHECK_N: u32 = 100_000_000;

/// The verdict on one board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// The line where it starts, from 1.
    pub line: u64,
    /// Its size.
    pub n: u32,
    /// The solution, or why it is not one.
    pub verdict: Result<Board, Flaw>,
}

/// Why a board is not a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// These two queens attack each other.
    Attack([Square; 2]),
    /// No two attack, but this row has no queen.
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

/// Input that is not a board, or cannot be read at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
#[non_exhaustive]
pub struct ReadError {
    /// Where, from 1.
    pub line: u64,
    /// Why, in words.
    pub reason: String,
}

fn unreadable<T>(line: u64, reason: impl Into<String>) -> Result<T, ReadError> {
    Err(ReadError { line, reason: reason.into() })
}

/// The verdicts on the boards of some input. It ends after an error.
pub struct Checks<R> {
    lexer: Lexer<R>,
    assembler: Assembler,
    error: Option<ReadError>,
    ended: bool,
}

/// Checks each board in `input`, in linear time. Input with no board at all is an error.
///
/// ```
/// use queens::board::{Flaw, Square, check};
///
/// let verdicts: Vec<_> = check("[1, 3, 0, 2]\n.Q\nQ.\n".as_bytes()).collect::<Result<_, _>>()?;
/// assert_eq!(verdicts[0].verdict.as_ref().unwrap().to_string(), "2 4 1 3");
/// assert_eq!(verdicts[1].verdict, Err(Flaw::Attack([Square::new(0, 1), Square::new(1, 0)])));
/// # Ok::<(), queens::board::ReadError>(())
/// ```
pub fn check<R: BufRead>(input: R) -> Checks<R> {
    Checks { lexer: Lexer::new(input), assembler: Assembler::default(), error: None, ended: false }
}

impl<R: BufRead> Iterator for Checks<R> {
    type Item = Result<Checked, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(checked) = self.assembler.take() {
                return Some(Ok(checked));
            }
            if self.ended {
                return self.error.take().map(Err);
            }
            let step = self.lexer.next_list().and_then(|list| match list {
                Some(list) => self.assembler.add(list),
                None => {
                    self.ended = true;
                    self.assembler.finish()
                }
            });
            self.error = step.err();
            self.ended |= self.error.is_some();
        }
    }
}

impl<R> fmt::Debug for Checks<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checks").finish_non_exhaustive()
    }
}
