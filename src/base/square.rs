//! A square of a board.

use std::fmt;

use super::Error;

/// A square of a board. The fields count from 0 at the top left, but it is shown as people write
/// it, from 1: `Square::new(0, 2)` is `1:3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The row, from 0 at the top.
    pub row: u32,
    /// The column, from 0 at the left.
    pub column: u32,
}

impl Square {
    /// Returns the square in `row` and `column`, both from 0.
    pub const fn new(row: u32, column: u32) -> Self {
        Self { row, column }
    }

    /// Reads a square of a board of size `n`: `row:column` from 1, or a chess square, with a1 at
    /// the bottom left. Returns `None` for anything else, and for a square that is off the board.
    ///
    /// ```
    /// use queens::board::Square;
    ///
    /// assert_eq!(Square::parse("5:2", 8), Some(Square::new(4, 1)));
    /// assert_eq!(Square::parse("b4", 8), Some(Square::new(4, 1)));
    /// assert_eq!(["b9", "i4", "9:1"].map(|text| Square::parse(text, 8)), [None; 3]);
    /// ```
    pub fn parse(text: &str, n: u32) -> Option<Square> {
        let from_one = |digits: &str| {
            if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            digits.parse::<u32>().ok()?.checked_sub(1)
        };
        let within =
            |row, column| Some(Square::new(row, column)).filter(|square| square.is_within(n));
        if let Some((row, column)) = text.split_once(':') {
            return within(from_one(row)?, from_one(column)?);
        }
        // The piece's letter may come first, as in Qb4.
        let text = text.to_ascii_lowercase();
        let (letters, rank) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase())?);
        let ([file] | [b'q', file]) = letters.as_bytes() else { return None };
        within(n.checked_sub(from_one(rank)? + 1)?, u32::from(file - b'a'))
    }

    /// Returns whether the two squares differ, and share a row, a column or a diagonal.
    pub fn attacks(self, other: Square) -> bool {
        let down = self.row.abs_diff(other.row);
        let across = self.column.abs_diff(other.column);
        self != other && (down == 0 || across == 0 || down == across)
    }

    pub(crate) fn is_within(self, n: u32) -> bool {
        self.row.max(self.column) < n
    }

    pub(crate) fn all_within(squares: &[Square], n: u32) -> Result<(), Error> {
        match squares.iter().find(|square| !square.is_within(n)) {
            Some(&square) => Err(Error::OffBoard { square, n }),
            None => Ok(()),
        }
    }

    /// Writes `squares` as `1:3,5:2`.
    pub(crate) fn join(squares: &[Square]) -> String {
        squares.iter().map(Square::to_string).collect::<Vec<_>>().join(",")
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", u64::from(self.row) + 1, u64::from(self.column) + 1)
    }
}
