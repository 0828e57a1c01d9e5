//! A puzzle as its file writes it, and what the user has said about that file.

use crate::base::MAX_COMPLETION_N;
use crate::board::Puzzle;
use crate::board::read::lexer::Outcome;
use crate::board::read::reading::Reading;
use crate::board::read::squares::{self, WrittenSquare};

/// The most squares that a file may name.
const MAX_SQUARES: usize = 20_000_000;
/// The advice that ends the message about a file that is not understood.
pub(super) const EXAMPLE: &str =
    r#"a form that works is {"n": 8, "given": [[1, 1]], "blocked": [[2, 5]]}"#;

/// What a symbol in a grid stands for, if it is neither a queen nor the empty square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Marks {
    /// Given queens.
    Queens,
    /// Blocked squares.
    Blocked,
    /// Empty squares.
    Empty,
}

/// What is known of a puzzle's file before it is read.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PuzzleFile {
    /// The board's size. If this is `None`, the file must show the size.
    pub n: Option<u32>,
    /// The notation, for a file that fits two forms or whose pairs could count from 0 or 1.
    pub reading: Option<Reading>,
    /// The meaning of a grid's marks. If this is `None`, a grid that has marks is refused.
    pub marks: Option<Marks>,
    /// Whether the file lists only blocked squares, so that its pairs and marks are not queens.
    pub is_blocked: bool,
}

/// A puzzle whose squares have not been placed on a board yet.
#[derive(Default)]
pub(super) struct Draft {
    /// The name of the file's form, for messages.
    pub(super) form: &'static str,
    pub(super) origin: Origin,
    /// The line that states the board's size, and that size.
    size: Option<(u64, u32)>,
    given: Vec<WrittenSquare>,
    blocked: Vec<WrittenSquare>,
}

/// How the number of the first row and column is found.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    /// The form defines the origin.
    Fixed(u32),
    /// The origin is 1, unless a square has a 0.
    UsuallyOne,
    /// The origin is 0 if a square has a 0, and 1 if a square has an n. Otherwise it is in doubt.
    #[default]
    Unknown,
}

impl Draft {
    pub(super) fn new(form: &'static str, origin: Origin) -> Self {
        Self { form, origin, ..Self::default() }
    }

    pub(super) fn state_size(&mut self, line: u64, n: u32) -> Outcome<()> {
        match self.size.replace((line, n)) {
            Some((_, size)) if size != n => bail!(line, "the board's size is both {size} and {n}"),
            _ => Ok(()),
        }
    }

    pub(super) fn add(&mut self, is_blocked: bool, square: WrittenSquare) -> Outcome<()> {
        if self.given.len() + self.blocked.len() == MAX_SQUARES {
            bail!(square.line, "a puzzle may name at most {MAX_SQUARES} squares");
        }
        let squares = if is_blocked { &mut self.blocked } else { &mut self.given };
        squares.push(square);
        Ok(())
    }

    /// Decides the size and the origin, and places the squares on the board.
    pub(super) fn place(&self, file: &PuzzleFile) -> Outcome<Puzzle> {
        let squares = || self.given.iter().chain(&self.blocked);
        let first_line = squares().next().map_or(1, |square| square.line);
        let n = match (self.size, file.n) {
            (Some((line, n)), _) if n > MAX_COMPLETION_N => {
                bail!(line, "n = {n} is too large: the limit is {MAX_COMPLETION_N}")
            }
            (Some((line, n)), Some(wanted)) if n != wanted => {
                bail!(line, "this board's size is {n}, not {wanted}")
            }
            (Some((_, n)), _) | (None, Some(n)) => n,
            // Only a whole solution shows its own size.
            (None, None) => {
                match self.place(&PuzzleFile { n: Some(self.given.len() as u32), ..*file }) {
                    Ok(it) if it.n() > 0 && it.free_rows() == 0 && it.conflict().is_none() => {
                        return Ok(it);
                    }
                    _ => bail!(first_line, "the board's size is not stated: give N"),
                }
            }
        };
        let has_n = squares().any(|square| square.has(n));
        let is_in_doubt = self.origin == Origin::Unknown && squares().next().is_some() && !has_n;
        let origin = match (self.origin, file.reading.and_then(Reading::origin)) {
            (Origin::Fixed(origin), Some(wanted)) if origin != wanted => {
                bail!(first_line, "{} counts from {origin}: leave out --notation", self.form)
            }
            (Origin::Fixed(origin), _) | (_, Some(origin)) => origin,
            _ => match squares::origin(squares()) {
                1 if is_in_doubt => bail!(
                    first_line,
                    "these may count from 0 or from 1: --notation pairs-from-0 or pairs-from-1 settles it"
                ),
                origin => origin,
            },
        };
        if file.is_blocked
            && let Some(queen) = self.given.first()
        {
            bail!(
                queen.line,
                "this is a queen, in a file of blocked squares: read it with --given-file"
            );
        }
        let placed =
            squares().map(|square| square.place(n, origin)).collect::<Outcome<Vec<_>>>()?;
        let (given, blocked) = placed.split_at(self.given.len());
        Puzzle::new(n, given, blocked).or_else(|error| bail!(first_line, "{error}"))
    }
}
