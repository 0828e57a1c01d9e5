//! The ways to write a board.

use std::io::{self, Write};

use super::svg::{self, invalid};
use super::{Board, Picture, Puzzle, Square};

/// A way to write a board. [`check`](super::check) reads back all but [`Notation::Svg`].
///
/// ```
/// use queens::board::Notation;
///
/// let mut text = Vec::new();
/// Notation::Algebraic.write(&mut text, [1, 3, 0, 2].into_iter())?;
/// assert_eq!(text, b"b4 d3 a2 c1");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Notation {
    /// Each row's column, from 1: 2 4 1 3
    Text,
    /// A line of Q and . for each row, up to n = 1000
    Grid,
    /// Chess squares, with a1 at the bottom left, up to n = 26: b4 d3 a2 c1
    Algebraic,
    /// The board field of FEN, up to n = 1000: 1Q2/3Q/Q3/2Q1
    Fen,
    /// An array of each row's column, from 1
    Json,
    /// A picture, up to n = 1000
    Svg,
}

impl Notation {
    /// Returns the size of the largest board that this notation can hold.
    pub fn max_n(self) -> u32 {
        match self {
            Notation::Text | Notation::Json => u32::MAX,
            Notation::Algebraic => 26,
            Notation::Grid | Notation::Fen => 1000,
            Notation::Svg => svg::MAX_N,
        }
    }

    /// Writes the board with these `columns`, with no line end after it. `out` should be buffered.
    ///
    /// # Errors
    /// Returns any error of `out`, or [`io::ErrorKind::InvalidInput`] if the size is above
    /// [`Notation::max_n`] or a column is off the board.
    pub fn write(
        self,
        out: &mut impl Write,
        columns: impl ExactSizeIterator<Item = u32>,
    ) -> io::Result<()> {
        let Some(n) = u32::try_from(columns.len()).ok().filter(|&n| n <= self.max_n()) else {
            return Err(invalid("the board is too large for this notation"));
        };
        let queens = (0..n).zip(columns).map(|(row, column)| {
            if column < n {
                Ok(Square::new(row, column))
            } else {
                Err(invalid("a queen is off the board"))
            }
        });
        let (open, between, close): (&[u8], &[u8], &[u8]) = match self {
            Notation::Text | Notation::Algebraic => (b"", b" ", b""),
            Notation::Grid => (b"", b"\n", b""),
            Notation::Fen => (b"", b"/", b""),
            Notation::Json => (b"[", b",", b"]"),
            Notation::Svg => {
                let columns = queens.map(|queen| Ok(queen?.column)).collect::<io::Result<_>>()?;
                return Picture::of_solutions(&Puzzle::default(), &[Board { columns }]).write(out);
            }
        };
        out.write_all(open)?;
        for queen in queens {
            let Square { row, column } = queen?;
            if row > 0 {
                out.write_all(between)?;
            }
            let after = n - 1 - column;
            match self {
                Notation::Algebraic => {
                    write!(out, "{}{}", char::from(b'a' + column as u8), n - row)?
                }
                Notation::Grid => {
                    write!(out, "{}Q{}", ". ".repeat(column as usize), " .".repeat(after as usize))?
                }
                Notation::Fen => write!(out, "{}Q{}", unless_zero(column), unless_zero(after))?,
                _ => write_number(out, column + 1)?,
            }
        }
        out.write_all(close)
    }
}

/// Writes `number`. Most are below 100, where a constant length avoids a call to `memcpy`.
#[inline]
fn write_number(out: &mut impl Write, number: u32) -> io::Result<()> {
    if number < 100 {
        let digits = [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8];
        return if number < 10 { out.write_all(&digits[1..]) } else { out.write_all(&digits) };
    }
    out.write_all(itoa::Buffer::new().format(number).as_bytes())
}

fn unless_zero(squares: u32) -> String {
    if squares == 0 { String::new() } else { squares.to_string() }
}
