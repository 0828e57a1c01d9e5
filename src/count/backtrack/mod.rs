//! Method `backtrack`: row-by-row search, split on the first two rows and halved by the mirror.
//!
//! A chunk is the squares that each row may use. The way that chunks are numbered is plan version
//! 1, specified in `docs/journal.md`: a change needs a new version.

mod kernel;
mod plain;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::kernel::{Search, Stacks};
use super::{Chunk, Plan, Prediction, Stop, Stopped, Worker, cpu_timed};
use crate::board::{Square, allowed_squares};
use crate::simd::Path;

/// Each further row cuts a subtree into this many chunks, by its queen's column modulo this.
const CUT: u64 = 8;
/// The columns that are 0 modulo [`CUT`].
const CUT_COLUMNS: u32 = 0x0101_0101;
/// A sample is cut until it has about as much work as a board of this size, less a row for each cut.
const SAMPLED_ROWS: usize = 19;

/// The queens of the first two rows that have no given queen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Opening {
    /// Their columns.
    pub(crate) columns: [u32; 2],
    /// 2 when it also stands for its mirror image.
    pub(crate) weight: u32,
}

/// The plan of method `backtrack`.
pub(crate) struct BacktrackPlan {
    /// For each row, the squares that the given queens leave it.
    allowed: Vec<u32>,
    /// The rows without a given queen: two for the opening, then those that cut it.
    open_rows: Vec<usize>,
    /// Empty when there are no two such rows, or no way to fill them. Then there is one chunk.
    openings: Vec<Opening>,
    cuts: u32,
}

impl BacktrackPlan {
    pub(crate) fn new(n: u32, given: &[Square]) -> Self {
        let allowed: Vec<u32> =
            allowed_squares(n, given).into_iter().map(|row| row as u32).collect();
        let open_rows: Vec<usize> = (0..n)
            .filter(|&row| given.iter().all(|queen| queen.row != row))
            .map(|row| row as usize)
            .collect();
        let mirrored = given.iter().all(|queen| 2 * queen.column + 1 == n);
        let mut openings = Vec::new();
        if let [upper, lower, ..] = open_rows[..] {
            let columns = |row: usize| {
                (0..n).filter({
                    let row = allowed[row];
                    move |column| row >> column & 1 == 1
                })
            };
            for first in columns(upper) {
                for second in columns(lower) {
                    let peaceful =
                        first != second && first.abs_diff(second) as usize != lower - upper;
                    let leftmost = (first, second) < (n - 1 - first, n - 1 - second);
                    if peaceful && (leftmost || !mirrored) {
                        openings.push(Opening {
                            columns: [first, second],
                            weight: 1 + u32::from(mirrored),
                        });
                    }
                }
            }
        }
        // Under about a minute to a chunk through n = 27, and enough chunks to keep many cores busy.
        let cuts = match open_rows.len() as u32 {
            _ if openings.is_empty() => 0,
            ..=17 => 0,
            18..=19 => 1,
            20..=22 => 2,
            rows => rows - 20,
        };
        Self { allowed, open_rows, openings, cuts }
    }

    /// The two-row subtrees, in order.
    pub(crate) fn openings(&self) -> &[Opening] {
        &self.openings
    }

    /// Which of those a chunk is part of.
    pub(crate) fn opening_of(&self, chunk: Chunk) -> usize {
        (chunk.0 / CUT.pow(self.cuts)) as usize
    }

    /// The squares that each row may use in a chunk, and the chunk's weight.
    fn squares(&self, chunk: Chunk) -> (Vec<u32>, u128) {
        let mut allowed = self.allowed.clone();
        let Some(opening) = self.openings.get(self.opening_of(chunk)) else { return (allowed, 1) };
        for (&row, column) in self.open_rows.iter().zip(opening.columns) {
            allowed[row] = 1 << column;
        }
        cut(&mut allowed, self.cut_rows(), chunk.0);
        (allowed, opening.weight.into())
    }

    fn cut_rows(&self) -> &[usize] {
        self.open_rows.get(2..2 + self.cuts as usize).unwrap_or_default()
    }
}

/// Narrows `rows` by the digits of `number` in base [`CUT`], the last row by the lowest.
fn cut(allowed: &mut [u32], rows: &[usize], mut number: u64) {
    for &row in rows.iter().rev() {
        allowed[row] &= CUT_COLUMNS << (number % CUT);
        number /= CUT;
    }
}

impl Plan for BacktrackPlan {
    fn chunks(&self) -> u64 {
        (self.openings.len() as u64 * CUT.pow(self.cuts)).max(1)
    }

    fn strata(&self) -> Vec<Range<u64>> {
        std::iter::once(0..self.chunks()).collect()
    }

    /// The boards that the chunk's own rows allow.
    fn effort(&self, chunk: Chunk) -> u64 {
        let rows = self.cut_rows().last().map_or(0, |row| row + 1);
        plain::count(&self.squares(chunk).0[..rows], &Stop::default())
            .map_or(0, |boards| boards as u64)
    }

    fn memory_per_thread(&self) -> u64 {
        1 << 20
    }

    fn worker(&self, path: Path) -> Box<dyn Worker + '_> {
        Box::new(BacktrackWorker { plan: self, path, stacks: Stacks::default() })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        let (allowed, weight) = self.squares(chunk);
        Ok(weight * plain::count(&allowed, stop)?)
    }
}

struct BacktrackWorker<'a> {
    plan: &'a BacktrackPlan,
    path: Path,
    stacks: Stacks,
}

impl BacktrackWorker<'_> {
    fn count(&mut self, allowed: &[u32], stop: &Stop) -> Result<u128, Stopped> {
        self.path.dispatch(Search { stacks: &mut self.stacks, allowed, stop })
    }
}

impl Worker for BacktrackWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        let (allowed, weight) = self.plan.squares(chunk);
        Ok(weight * self.count(&allowed, stop)?)
    }

    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Stopped> {
        let (mut allowed, weight) = self.plan.squares(chunk);
        let (rows, cuts) = (&self.plan.open_rows, self.plan.cuts as usize);
        let further =
            rows.get(2 + cuts..2 + rows.len().saturating_sub(SAMPLED_ROWS)).unwrap_or_default();
        cut(&mut allowed, further, seed);
        let (count, time) = cpu_timed(|| self.count(&allowed, stop));
        let scale = CUT.pow(further.len() as u32) as f64;
        Ok(Prediction {
            cpu_seconds: time.as_secs_f64() * scale,
            value: (weight * count?) as f64 * scale,
            whole: further.is_empty(),
        })
    }
}
