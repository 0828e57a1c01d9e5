//! The form that names each square: `(1, 2)`, `1:2`, `1-2` or `b4`.

use super::lexer::{Outcome, number, tokens};
use crate::base::Square;

/// A square as the input writes it, before the board's size and origin are known. The origin is the
/// number of the first row and column.
#[derive(Clone, Copy)]
pub(super) struct WrittenSquare {
    pub(super) line: u64,
    pub(super) row: u32,
    pub(super) column: u32,
    pub(super) style: Style,
}

/// How a square is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Two numbers that are certainly a row and a column, as in `(1, 2)`.
    Pair,
    /// `1 2` or `[1, 2]`, which could also be the columns of a board of size 2.
    Bare,
    /// A pair in a list that is named as a puzzle's given queens.
    Given,
    /// A pair in a list that is named as a puzzle's blocked squares.
    Blocked,
    /// `1:2`.
    Colon,
    /// Prolog's `1-2` or `1/2`.
    Prolog,
    /// `b4`. Its row is the rank, from the bottom, and its origin is always 1.
    Chess,
}

impl WrittenSquare {
    pub(super) fn pair(line: u64, row: u32, column: u32) -> Self {
        Self { line, row, column, style: Style::Pair }
    }

    /// Parses a square that is written as one token.
    pub(super) fn parse(line: u64, token: &str) -> Option<Self> {
        if let Some((row, column)) = token.split_once([':', '-', '/']) {
            let style = if token.contains(':') { Style::Colon } else { Style::Prolog };
            return Some(Self { line, row: number(row)?, column: number(column)?, style });
        }
        // The size is not known yet, so this parses on the largest board and recovers the rank.
        let Square { row, column } = Square::parse(token, u32::MAX)?;
        Some(Self { line, row: u32::MAX - row, column: column + 1, style: Style::Chess })
    }

    /// Returns whether the row or the column is written as `number`.
    pub(super) fn has(&self, number: u32) -> bool {
        self.row == number || self.column == number
    }

    /// Returns the square of a board of size `n` that this names, or an error if it is off the board.
    pub(super) fn place(&self, n: u32, origin: u32) -> Outcome<Square> {
        let Self { line, row, column, style } = *self;
        let square = match style {
            Style::Chess => Square::new(n.wrapping_sub(row), column - 1),
            _ => Square::new(row.wrapping_sub(origin), column.wrapping_sub(origin)),
        };
        if square.is_within(n) {
            Ok(square)
        } else if style == Style::Chess {
            let file = char::from(b'a' + square.column as u8);
            bail!(line, "{file}{row} is off the {n} x {n} board")
        } else {
            bail!(line, "({row}, {column}) is off the {n} x {n} board, counting from {origin}")
        }
    }
}

/// Parses `text`, if each of its tokens is a square.
pub(super) fn parse(line: u64, text: &str) -> Option<Vec<WrittenSquare>> {
    tokens(text).map(|token| WrittenSquare::parse(line, token)).collect()
}

/// Returns the origin of `squares`: 0 if one of them has a 0, and otherwise 1.
pub(super) fn origin<'a>(squares: impl IntoIterator<Item = &'a WrittenSquare>) -> u32 {
    u32::from(!squares.into_iter().any(|square| square.has(0)))
}

/// Returns whether `squares` all lie on the board that has a row for each of them.
pub(super) fn are_complete(squares: &[WrittenSquare]) -> bool {
    let end = squares.len() + origin(squares) as usize;
    squares.iter().all(|square| (square.row.max(square.column) as usize) < end)
}
