//! Solutions that a half or a quarter turn leaves unchanged.
//!
//! With P and R of them, and Q in all, there are (Q + P + 2R) / 8 up to rotation and reflection
//! for n ≥ 2, by Burnside's lemma: no such solution is its own reflection. The division must be
//! exact, which checks Q modulo 8. Both searches place a queen together with its images, from the
//! middle row outwards, where queens rule out most.

use std::time::Duration;

use super::{Chunk, Halt, Hardware, Plan, Stop, Worker};
use crate::base::{Square, Symmetry};

/// The plan of the solutions that one rotation leaves unchanged. `docs/journal.md` specifies its
/// chunks, and journals depend on them.
#[derive(Clone, Copy)]
pub(super) struct SymmetricPlan {
    pub(super) n: u32,
    pub(super) symmetry: Symmetry,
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

/// A search with fewer rows than this left is too short to look for a stop.
const WATCHED_ROWS: u32 = 6;

impl Plan for SymmetricPlan {
    fn chunks(&self) -> u64 {
        self.choices().product::<u32>().into()
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(if self.n < 31 { 1 } else { 10 })
    }

    fn worker(&self, _path: Hardware) -> Box<dyn Worker + '_> {
        Box::new(*self)
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let mut queens = Vec::new();
        let fits = self.prefix(chunk).into_iter().all(|queen| self.push_orbit(&mut queens, queen));
        Ok(if fits { self.weight() * self.plain_completions(&mut queens, stop)? } else { 0 })
    }
}

impl Worker for SymmetricPlan {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let place = |lines: Lines, Square { row, column }| match 2 * row + 1 == self.n {
            true => self.with(lines, row, column),
            false => self.with_images(lines, row, column),
        };
        let Some(lines) = self.prefix(chunk).into_iter().try_fold(Lines::default(), place) else {
            return Ok(0);
        };
        Ok(self.weight() * u128::from(self.completions(lines, self.n / 2, stop)?))
    }
}

/// What the chunks are.
impl SymmetricPlan {
    /// How many columns each row that numbers the chunks may take, going up from the middle. The
    /// first keeps to the left half.
    fn choices(self) -> impl Iterator<Item = u32> {
        let rows = match self.symmetry {
            Symmetry::HalfTurn if self.n >= 26 => 3,
            Symmetry::HalfTurn => 2,
            // A quarter turn's images may fill the second row, and its search is short anyway.
            Symmetry::QuarterTurn => 1,
        };
        [self.n / 2, self.n, self.n].into_iter().take(rows.min(self.n as usize / 2))
    }

    /// The queens that every solution of a chunk has.
    fn prefix(self, chunk: Chunk) -> Vec<Square> {
        // The middle row of an odd board is its own image, so its queen is in the centre.
        let centre = (self.n % 2 == 1).then_some(Square::new(self.n / 2, self.n / 2));
        let mut digits = chunk.0 as u32;
        let queen = |(row, choices): (u32, u32)| {
            let column = digits % choices;
            digits /= choices;
            Square::new(row, column)
        };
        centre.into_iter().chain((0..self.n / 2).rev().zip(self.choices()).map(queen)).collect()
    }

    /// Each solution also stands for its mirror image, unless it is its own.
    fn weight(self) -> u128 {
        if self.n < 2 { 1 } else { 2 }
    }
}

/// The plain search, which keeps a list of queens and compares each new one with them all.
impl SymmetricPlan {
    fn plain_completions(self, queens: &mut Vec<Square>, stop: &Stop) -> Result<u128, Halt> {
        stop.check()?;
        let is_free = |&row: &u32| queens.iter().all(|queen| queen.row != row);
        let Some(row) = (0..self.n / 2).rev().find(is_free) else { return Ok(1) };
        let (placed, mut total) = (queens.len(), 0);
        for column in 0..self.n {
            if self.push_orbit(queens, Square::new(row, column)) {
                total += self.plain_completions(queens, stop)?;
            }
            queens.truncate(placed);
        }
        Ok(total)
    }

    /// Adds a queen and her images, and says whether they are all at peace.
    fn push_orbit(self, queens: &mut Vec<Square>, first: Square) -> bool {
        let quarter = |square: Square| Square::new(square.column, self.n - 1 - square.row);
        let mut queen = first;
        while !queens.iter().any(|other| other.attacks(queen)) {
            queens.push(queen);
            queen = match self.symmetry {
                Symmetry::HalfTurn => quarter(quarter(queen)),
                Symmetry::QuarterTurn => quarter(queen),
            };
            if queen == first {
                return true;
            }
        }
        false
    }
}

/// The search on bitmasks.
impl SymmetricPlan {
    /// The ways to fill the first `rows` rows, and so their images. Below 2^64 for n ≤ 32, as it
    /// is at most 32 × 30 × … × 2.
    fn completions(self, lines: Lines, rows: u32, stop: &Stop) -> Result<u64, Halt> {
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
        match self.symmetry {
            Symmetry::HalfTurn => Some(lines),
            Symmetry::QuarterTurn => {
                self.with(self.with(lines, column, last - row)?, last - column, row)
            }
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
