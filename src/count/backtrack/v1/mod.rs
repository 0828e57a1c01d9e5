//! What plan `backtrack/1` means. A chunk is the squares that each row may use.
//!
//! `docs/journal.md` specifies it, and journals depend on it: a change needs a new version.

mod prefixes;

pub(super) use self::prefixes::prefixes;
use crate::board::{Puzzle, Square, allowed_squares};
use crate::count::Chunk;

/// Each further row cuts a subtree into this many chunks, by its queen's column modulo this.
pub(super) const CUT: u64 = 8;
/// The columns that are 0 modulo [`CUT`].
const CUT_COLUMNS: u32 = 0x0101_0101;

/// The queens of the first two rows that have no given queen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TwoRowPrefix {
    /// Their columns.
    pub(crate) columns: [u32; 2],
    /// 2 when it also stands for its mirror image.
    pub(crate) weight: u32,
}

/// Plan `backtrack/1`.
pub(crate) struct BacktrackPlan {
    /// For each row, the squares that the given queens leave it.
    pub(super) allowed: Vec<u32>,
    /// The rows without a given queen: two for the prefix, then those that cut it.
    pub(super) open_rows: Vec<usize>,
    /// Empty when there are no two such rows, or no way to fill them. Then there is one chunk.
    prefixes: Vec<TwoRowPrefix>,
    pub(super) cuts: u32,
}

impl BacktrackPlan {
    pub(crate) fn new(n: u32, given: &[Square]) -> Self {
        let puzzle = Puzzle::new(n, given, &[]).expect("the caller has checked the board");
        let allowed: Vec<u32> =
            allowed_squares(&puzzle).into_iter().map(|row| row as u32).collect();
        let open_rows: Vec<usize> = (0..n)
            .filter(|&row| given.iter().all(|queen| queen.row != row))
            .map(|row| row as usize)
            .collect();
        let mirrored = given.iter().all(|queen| 2 * queen.column + 1 == n);
        let mut prefixes = Vec::new();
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
                        prefixes.push(TwoRowPrefix {
                            columns: [first, second],
                            weight: 1 + u32::from(mirrored),
                        });
                    }
                }
            }
        }
        // Under about a minute to a chunk through n = 27, and enough chunks to keep many cores busy.
        let cuts = match open_rows.len() as u32 {
            _ if prefixes.is_empty() => 0,
            ..=17 => 0,
            18..=19 => 1,
            20..=22 => 2,
            rows => rows - 20,
        };
        Self { allowed, open_rows, prefixes, cuts }
    }

    /// How many chunks there are.
    pub(super) fn len(&self) -> u64 {
        (self.prefixes.len() as u64 * CUT.pow(self.cuts)).max(1)
    }

    /// The two-row subtrees, in order.
    pub(crate) fn prefixes(&self) -> &[TwoRowPrefix] {
        &self.prefixes
    }

    /// Which of those a chunk is part of.
    pub(crate) fn prefix_of(&self, chunk: Chunk) -> usize {
        (chunk.0 / CUT.pow(self.cuts)) as usize
    }

    /// The squares that each row may use in a chunk, and the chunk's weight.
    pub(super) fn squares(&self, chunk: Chunk) -> (Vec<u32>, u128) {
        let mut allowed = self.allowed.clone();
        let Some(prefix) = self.prefixes.get(self.prefix_of(chunk)) else { return (allowed, 1) };
        for (&row, column) in self.open_rows.iter().zip(prefix.columns) {
            allowed[row] = 1 << column;
        }
        cut(&mut allowed, self.cut_rows(), chunk.0);
        (allowed, prefix.weight.into())
    }

    pub(super) fn cut_rows(&self) -> &[usize] {
        self.open_rows.get(2..2 + self.cuts as usize).unwrap_or_default()
    }
}

/// Narrows `rows` by the digits of `number` in base [`CUT`], the last row by the lowest.
pub(super) fn cut(allowed: &mut [u32], rows: &[usize], mut number: u64) {
    for &row in rows.iter().rev() {
        allowed[row] &= CUT_COLUMNS << (number % CUT);
        number /= CUT;
    }
}
