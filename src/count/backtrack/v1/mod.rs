//! The definition of plan `backtrack/1`. A chunk is described by the squares that each row may use.
//!
//! `docs/plans.md` specifies the plan. Journals depend on it, so any change needs a new version.

mod prefixes;

pub(super) use self::prefixes::prefixes;
use crate::board::{Puzzle, Square, allowed_squares};
use crate::count::Chunk;

/// The base of a chunk's digits. Each digit restricts the queen of one row to the columns that
/// equal the digit modulo this number.
pub(super) const RADIX: u64 = 8;
/// The mask of the columns that are 0 modulo [`RADIX`].
const DIGIT_ZERO_COLUMNS: u32 = 0x0101_0101;

/// The queens of the first two rows that have no given queen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TwoRowPrefix {
    /// The columns of the two queens.
    pub(crate) columns: [u32; 2],
    /// The weight, which is 2 if the prefix also stands for its mirror image, and otherwise 1.
    pub(crate) weight: u32,
}

/// Plan `backtrack/1` for a board of size at most 32 with no blocked squares. A chunk is a two-row
/// prefix, together with a digit for each of the next few free rows.
pub(crate) struct BacktrackPlan {
    /// For each row, the mask of the squares that the given queens allow.
    pub(super) allowed: Vec<u32>,
    /// The rows without a given queen. The first two hold the prefix, and the next ones the digits.
    pub(super) free_rows: Vec<usize>,
    /// The two-row prefixes. If there are fewer than two free rows, or no way to fill them, this is
    /// empty and the plan has one chunk.
    prefixes: Vec<TwoRowPrefix>,
    /// The number of digits that divide each prefix into chunks.
    pub(super) digits: u32,
}

impl BacktrackPlan {
    /// Returns the plan for the `given` queens, which must be on the board.
    pub(crate) fn new(n: u32, given: &[Square]) -> Self {
        let puzzle = Puzzle::new(n, given, &[]).expect("the caller has checked the board");
        let allowed: Vec<u32> =
            allowed_squares(&puzzle).into_iter().map(|row| row as u32).collect();
        let free_rows: Vec<usize> = (0..n)
            .filter(|&row| given.iter().all(|queen| queen.row != row))
            .map(|row| row as usize)
            .collect();
        let is_symmetric = given.iter().all(|queen| 2 * queen.column + 1 == n);
        let weight = if is_symmetric { 2 } else { 1 };
        let mut prefixes = Vec::new();
        if let [upper, lower, ..] = free_rows[..] {
            let allowed = &allowed;
            let columns = |row: usize| (0..n).filter(move |column| allowed[row] >> column & 1 == 1);
            for first in columns(upper) {
                for second in columns(lower) {
                    let is_compatible =
                        first != second && first.abs_diff(second) as usize != lower - upper;
                    let precedes_mirror_image = (first, second) < (n - 1 - first, n - 1 - second);
                    if is_compatible && (precedes_mirror_image || !is_symmetric) {
                        prefixes.push(TwoRowPrefix { columns: [first, second], weight });
                    }
                }
            }
        }
        // These keep a chunk under about a minute up to n = 27, and make enough chunks for many
        // cores.
        let digits = match free_rows.len() as u32 {
            _ if prefixes.is_empty() => 0,
            ..=17 => 0,
            18..=19 => 1,
            20..=22 => 2,
            rows => rows - 20,
        };
        Self { allowed, free_rows, prefixes, digits }
    }

    /// Returns the number of chunks.
    pub(super) fn len(&self) -> u64 {
        (self.prefixes.len() as u64 * RADIX.pow(self.digits)).max(1)
    }

    /// Returns the two-row prefixes, in the order of their chunks.
    pub(crate) fn prefixes(&self) -> &[TwoRowPrefix] {
        &self.prefixes
    }

    /// Returns the index in [`Self::prefixes`] of the prefix that a chunk belongs to.
    pub(crate) fn prefix_of(&self, chunk: Chunk) -> usize {
        (chunk.0 / RADIX.pow(self.digits)) as usize
    }

    /// Returns the mask of the squares that each row may use in a chunk, and the chunk's weight.
    pub(super) fn squares(&self, chunk: Chunk) -> (Vec<u32>, u128) {
        let mut allowed = self.allowed.clone();
        let Some(prefix) = self.prefixes.get(self.prefix_of(chunk)) else { return (allowed, 1) };
        for (&row, column) in self.free_rows.iter().zip(prefix.columns) {
            allowed[row] = 1 << column;
        }
        apply_digits(&mut allowed, self.digit_rows(), chunk.0);
        (allowed, prefix.weight.into())
    }

    /// Returns the rows that a chunk's digits restrict.
    pub(super) fn digit_rows(&self) -> &[usize] {
        self.free_rows.get(2..2 + self.digits as usize).unwrap_or_default()
    }
}

/// Restricts each of `rows` to the columns of one digit of `number` in base [`RADIX`]. The last row
/// takes the lowest digit.
pub(super) fn apply_digits(allowed: &mut [u32], rows: &[usize], mut number: u64) {
    for &row in rows.iter().rev() {
        allowed[row] &= DIGIT_ZERO_COLUMNS << (number % RADIX);
        number /= RADIX;
    }
}
