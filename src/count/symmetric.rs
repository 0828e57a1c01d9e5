//! Counts the solutions that a rotation by 180° or by 90° leaves unchanged.
//!
//! Let Q be the number of all solutions, P the number that the rotation by 180° leaves unchanged,
//! and R the number for 90°. For n ≥ 2 no solution is its own reflection, so by Burnside's lemma
//! there are (Q + P + 2R) / 8 solutions up to rotation and reflection. The division must be exact,
//! which checks Q modulo 8.
//!
//! Both searches place a queen together with its images under the rotation. They work outwards from
//! the middle row, where a queen attacks the most squares.

use std::time::Duration;

use super::{Chunk, Halt, Hardware, Plan, Stop, Worker};
use crate::base::{Square, Symmetry};

/// The plan that counts the solutions that one rotation leaves unchanged. `docs/plans.md`
/// specifies its chunks, and journals depend on them.
#[derive(Clone, Copy)]
pub(super) struct SymmetricPlan {
    pub(super) n: u32,
    pub(super) symmetry: Symmetry,
}

/// The rows, columns and diagonals that hold queens.
#[derive(Clone, Copy, Default)]
struct Lines {
    rows: u32,
    columns: u32,
    /// The rising diagonals. A queen sets bit `row + column`.
    rising: u64,
    /// The falling diagonals. A queen sets bit `column + n − 1 − row`.
    falling: u64,
}

/// The optimised search polls for a stop only while at least this many rows remain.
const POLLED_ROWS: u32 = 6;

impl Plan for SymmetricPlan {
    fn chunks(&self) -> u64 {
        self.digit_bases().product::<u32>().into()
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(if self.n < 31 { 1 } else { 10 })
    }

    fn worker(&self, _hardware: Hardware) -> Box<dyn Worker + '_> {
        Box::new(*self)
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let mut queens = Vec::new();
        for queen in self.prefix(chunk) {
            if !self.push_orbit(&mut queens, queen) {
                return Ok(0);
            }
        }
        Ok(self.weight() * self.reference_completions(&mut queens, stop)?)
    }
}

impl Worker for SymmetricPlan {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let mut lines = Lines::default();
        for Square { row, column } in self.prefix(chunk) {
            // A queen in the centre of the board is its own image.
            let added = if 2 * row + 1 == self.n {
                self.with(lines, row, column)
            } else {
                self.with_images(lines, row, column)
            };
            let Some(added) = added else { return Ok(0) };
            lines = added;
        }
        Ok(self.weight() * u128::from(self.completions(lines, self.n / 2, stop)?))
    }
}

/// The definition of the chunks.
impl SymmetricPlan {
    /// Returns the base of each digit of a chunk's number. The digits are the columns of the queens
    /// in the rows above the middle, going upwards. The first of those queens stays in the left
    /// half.
    fn digit_bases(self) -> impl Iterator<Item = u32> {
        let rows = match self.symmetry {
            Symmetry::HalfTurn if self.n >= 26 => 3,
            Symmetry::HalfTurn => 2,
            // Under a rotation by 90°, an image of the first queen may fill the second row, and the
            // search is short in any case.
            Symmetry::QuarterTurn => 1,
        };
        [self.n / 2, self.n, self.n].into_iter().take(rows.min(self.n as usize / 2))
    }

    /// Returns the queens that every solution of a chunk has, without their images.
    fn prefix(self, chunk: Chunk) -> Vec<Square> {
        let middle = self.n / 2;
        let mut queens = Vec::new();
        // The middle row of an odd board is its own image, so its queen is in the centre.
        if self.n % 2 == 1 {
            queens.push(Square::new(middle, middle));
        }
        let mut number = chunk.0 as u32;
        for (row, base) in (0..middle).rev().zip(self.digit_bases()) {
            queens.push(Square::new(row, number % base));
            number /= base;
        }
        queens
    }

    /// Returns the weight of a solution. It also stands for its mirror image, which is a different
    /// solution from n = 2 on.
    fn weight(self) -> u128 {
        if self.n < 2 { 1 } else { 2 }
    }
}

/// The reference implementation, which keeps a list of queens and compares each new queen with all
/// the others.
impl SymmetricPlan {
    /// Counts the symmetric solutions that contain `queens`.
    fn reference_completions(self, queens: &mut Vec<Square>, stop: &Stop) -> Result<u128, Halt> {
        stop.check()?;
        let is_free = |&row: &u32| queens.iter().all(|queen| queen.row != row);
        let Some(row) = (0..self.n / 2).rev().find(is_free) else { return Ok(1) };
        let placed = queens.len();
        let mut total = 0;
        for column in 0..self.n {
            if self.push_orbit(queens, Square::new(row, column)) {
                total += self.reference_completions(queens, stop)?;
            }
            queens.truncate(placed);
        }
        Ok(total)
    }

    /// Adds a queen and its images under the rotation. Returns whether no queen attacks another,
    /// and may leave only some of the images added if one does.
    fn push_orbit(self, queens: &mut Vec<Square>, first: Square) -> bool {
        let rotate_90 = |square: Square| Square::new(square.column, self.n - 1 - square.row);
        let mut queen = first;
        while !queens.iter().any(|other| other.attacks(queen)) {
            queens.push(queen);
            queen = match self.symmetry {
                Symmetry::HalfTurn => rotate_90(rotate_90(queen)),
                Symmetry::QuarterTurn => rotate_90(queen),
            };
            if queen == first {
                return true;
            }
        }
        false
    }
}

/// The optimised search, which uses bitmasks.
impl SymmetricPlan {
    /// Counts the ways to fill the first `rows` rows, whose images fill the rest. For n ≤ 32 the
    /// count is at most 32 × 30 × … × 2, which is below 2^64.
    fn completions(self, lines: Lines, rows: u32, stop: &Stop) -> Result<u64, Halt> {
        let Some(row) = rows.checked_sub(1) else { return Ok(1) };
        if lines.rows >> row & 1 == 1 {
            return self.completions(lines, row, stop);
        }
        if rows >= POLLED_ROWS {
            stop.check()?;
        }
        let attacked =
            u64::from(lines.columns) | lines.rising >> row | lines.falling >> (self.n - 1 - row);
        let mut open = !attacked & ((1 << self.n) - 1);
        let mut total = 0;
        while open != 0 {
            if let Some(lines) = self.with_images(lines, row, open.trailing_zeros()) {
                total += self.completions(lines, row, stop)?;
            }
            open &= open - 1;
        }
        Ok(total)
    }

    /// Returns `lines` with a queen and its images added, or `None` if any of them is attacked.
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

    /// Returns `lines` with a queen added, or `None` if the queen is attacked.
    #[inline(always)]
    fn with(self, lines: Lines, row: u32, column: u32) -> Option<Lines> {
        let rising = 1 << (row + column);
        let falling = 1 << (column + self.n - 1 - row);
        let row = 1 << row;
        let column = 1 << column;
        let straight = lines.rows & row | lines.columns & column;
        let shared = u64::from(straight) | lines.rising & rising | lines.falling & falling;
        (shared == 0).then_some(Lines {
            rows: lines.rows | row,
            columns: lines.columns | column,
            rising: lines.rising | rising,
            falling: lines.falling | falling,
        })
    }
}
