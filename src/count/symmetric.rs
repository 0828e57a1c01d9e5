//! Solutions that a half or a quarter turn leaves unchanged.
//!
//! With P and R of them, and Q in all, there are (Q + P + 2R) / 8 up to rotation and reflection
//! for n ≥ 2, by Burnside's lemma: no such solution is its own reflection. The division must be
//! exact, which checks Q modulo 8. Both searches place a queen together with its images, from the
//! middle row outwards, where queens rule out most.

use super::{Stop, Stopped};

/// A rotation of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Half,
    Quarter,
}

/// The solutions that one turn fixes, for n ≥ 2, in independent parts.
#[derive(Clone, Copy)]
pub(crate) struct Symmetric {
    pub(crate) n: u32,
    pub(crate) turn: Turn,
}

/// The lines that hold queens.
#[derive(Clone, Copy, Default)]
struct Lines {
    rows: u32,
    columns: u32,
    /// Bit `row + column`.
    rising: u64,
    /// Bit `column + n − 1 − row`.
    falling: u64,
}

/// Rows that number the parts, and below which a stop is noticed.
const SPLIT_ROWS: u32 = 2;
/// A search with fewer rows than this left is too short to look for a stop.
const WATCHED_ROWS: u32 = 6;

impl Symmetric {
    /// How many parts there are: a column for each split row, the first in the left half.
    pub(crate) fn parts(self) -> u64 {
        u64::from(self.n / 2 * self.n.pow(self.split_rows() - 1))
    }

    fn split_rows(self) -> u32 {
        // A quarter turn's images may fill the second row, and its search is short anyway.
        if self.turn == Turn::Half { SPLIT_ROWS.min(self.n / 2) } else { 1 }
    }

    /// The solutions of one part, and their mirror images.
    pub(crate) fn value(self, part: u64, stop: &Stop) -> Result<u128, Stopped> {
        let (n, part) = (self.n, part as u32);
        // The middle row of an odd board is its own image, so its queen is in the centre.
        let mut lines = if n % 2 == 1 {
            self.with(Lines::default(), n / 2, n / 2)
        } else {
            Some(Lines::default())
        };
        let columns = [part % (n / 2), part / (n / 2)];
        for (rank, column) in (0..self.split_rows()).zip(columns) {
            lines = lines.and_then(|lines| self.with_images(lines, n / 2 - 1 - rank, column));
        }
        let Some(lines) = lines else { return Ok(0) };
        Ok(2 * u128::from(self.completions(lines, n / 2 - self.split_rows(), stop)?))
    }

    /// The ways to fill the first `rows` rows, and so their images. Below 2^64 for n ≤ 32, as it
    /// is at most 32 × 30 × … × 2.
    fn completions(self, lines: Lines, rows: u32, stop: &Stop) -> Result<u64, Stopped> {
        let Some(row) = rows.checked_sub(1) else { return Ok(1) };
        if lines.rows >> row & 1 == 1 {
            return self.completions(lines, row, stop);
        }
        if rows >= WATCHED_ROWS {
            stop.check()?;
        }
        let attacked =
            u64::from(lines.columns) | lines.rising >> row | lines.falling >> (self.n - 1 - row);
        let (mut open, mut total) = (!attacked & ((1 << self.n) - 1), 0);
        while open != 0 {
            if let Some(lines) = self.with_images(lines, row, open.trailing_zeros()) {
                total += self.completions(lines, row, stop)?;
            }
            open &= open - 1;
        }
        Ok(total)
    }

    #[inline(always)]
    fn with_images(self, lines: Lines, row: u32, column: u32) -> Option<Lines> {
        let last = self.n - 1;
        let lines = self.with(self.with(lines, row, column)?, last - row, last - column)?;
        match self.turn {
            Turn::Half => Some(lines),
            Turn::Quarter => self.with(self.with(lines, column, last - row)?, last - column, row),
        }
    }

    /// `lines` and one more queen, unless it is attacked.
    #[inline(always)]
    fn with(self, lines: Lines, row: u32, column: u32) -> Option<Lines> {
        let (rising, falling) = (1 << (row + column), 1 << (column + self.n - 1 - row));
        let (row, column) = (1 << row, 1 << column);
        let straight = lines.rows & row | lines.columns & column;
        (u64::from(straight) | lines.rising & rising | lines.falling & falling == 0).then_some(
            Lines {
                rows: lines.rows | row,
                columns: lines.columns | column,
                rising: lines.rising | rising,
                falling: lines.falling | falling,
            },
        )
    }
}
