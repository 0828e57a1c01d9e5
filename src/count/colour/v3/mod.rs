//! The definition of plan `colour/3`: which cells each chunk has, and their weights.
//!
//! `docs/plans.md` specifies all of this folder, and journals depend on it, so a change needs a new
//! plan version. How a chunk is computed may change freely.

mod effort;
mod even;
mod odd;
mod small_even;

use std::ops::RangeInclusive;

use super::classes::Classes;
use super::stars::cover;
use super::v2;

/// The board sizes whose chunks are shaped for the small-board join. Speed does not matter on still
/// smaller boards, so they follow the rules of large boards, which can then be checked by hand.
const SMALL_BOARDS: RangeInclusive<u32> = 13..=21;

/// The limits on the size of a chunk. Larger chunks are faster and keep journals small. Smaller
/// chunks lose less work in a crash, balance the load better, and need less memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    /// For even n, the most sets X in a star. Odd n does not use it.
    pub(super) x: usize,
    /// The most sets Y in a star.
    pub(super) y: usize,
    /// For odd n, the most sets V in a chunk. For even n, the number of parts into which the column
    /// shifts of each V are split.
    pub(super) v: usize,
}

impl Sizes {
    /// Returns the plan's limits for the class with this many `heavy` queens.
    fn of(n: u32, heavy: u32) -> Self {
        let lead = 2 * heavy - n;
        let (x, y, v) = match (n, lead) {
            // Speed does not matter here, and tiny chunks let tests reach every kind of split.
            (..=12, _) => (3, 5, 2),
            (23, _) => (0, 48, 8),
            (25, _) => (0, 48, 3),
            (27 | 29, _) => (0, 45, 1),
            (31, _) => (0, 32, 1),
            (26, 2) => (32, 32, 1),
            (..=26, _) | (28, 0) => (32, 16, 1),
            (28 | 30, _) => (32, 16, 2),
            _ => (32, 16, 8),
        };
        Self { x, y, v }
    }
}

/// Returns the classes of a board of at least n = 4.
pub(super) fn classes(n: u32) -> Classes {
    if !SMALL_BOARDS.contains(&n) {
        classes_with(n, |heavy| Sizes::of(n, heavy))
    } else if n.is_multiple_of(2) {
        Classes::by_heavy_queens(n, |heavy| Box::new(small_even::SmallEvenClass::new(n, heavy)))
    } else {
        v2::classes(n)
    }
}

/// Returns the classes of a board by the rules of large boards, each cut by the `sizes` for its
/// number of heavy queens.
pub(super) fn classes_with(n: u32, sizes: impl Fn(u32) -> Sizes) -> Classes {
    Classes::by_heavy_queens(n, |heavy| match n % 2 {
        0 => Box::new(even::EvenClass::new(n, heavy, sizes(heavy))),
        _ => Box::new(odd::OddClass::new(n, heavy, sizes(heavy))),
    })
}

/// Returns the sets of each star in the [`cover`] of `orbits`.
fn stars(width: u32, orbits: &[Vec<u32>], limit: usize) -> Vec<Vec<u32>> {
    cover(width, orbits, limit).into_iter().map(|star| star.sets).collect()
}

/// Chooses one set from each of `orbits`, and groups the chosen sets so that their complements form
/// [`stars`]. Those complements are the light colour's rows.
fn light_stars(width: u32, orbits: &[Vec<u32>], limit: usize) -> Vec<Vec<u32>> {
    let all_lines = (1 << width) - 1;
    let complements = |lists: &[Vec<u32>]| -> Vec<Vec<u32>> {
        lists.iter().map(|sets| sets.iter().map(|set| set ^ all_lines).collect()).collect()
    };
    complements(&stars(width, &complements(orbits), limit))
}
