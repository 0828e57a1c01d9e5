//! What plan `colour/3` means: which cells each chunk has, and their weights.
//!
//! `docs/journal.md` specifies all of this folder, and journals depend on it: a change needs a new
//! version. How a chunk is computed is free.

mod effort;
mod even;
mod flat;
mod odd;

use std::ops::RangeInclusive;

use super::classes::{Class, Classes, heavy_queens};
use super::stars::cover;
use super::v2;

/// The boards that are cut for the small-board join. Time does not matter on smaller ones, so those follow the
/// rules of large boards, which can then be checked by hand.
const SMALL: RangeInclusive<u32> = 13..=21;

/// How large a class's chunks are. Larger ones are faster and keep journals small; smaller ones
/// lose less in a crash, share out more evenly and need less memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    /// For even n, the most sets X in a star.
    pub(super) x: usize,
    /// The most sets Y in a star.
    pub(super) y: usize,
    /// For odd n, the most sets V in a chunk. For even n, how many chunks share the shifts of one.
    pub(super) v: usize,
}

impl Sizes {
    /// The plan's own, for the class with so many heavy queens.
    fn of(n: u32, heavy: u32) -> Self {
        let (x, y, v) = match (n, 2 * heavy - n) {
            // Time does not matter here, and a test can afford every kind of cut.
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

/// The classes of a board of at least n = 4.
pub(super) fn classes(n: u32) -> Classes {
    match n % 2 {
        _ if !SMALL.contains(&n) => classes_with(n, |heavy| Sizes::of(n, heavy)),
        0 => heavy_queens(n)
            .map(|heavy| Box::new(flat::FlatClass::new(n, heavy)) as Box<dyn Class>)
            .collect(),
        _ => v2::classes(n),
    }
}

/// The classes of a board, cut by these sizes for each number of heavy queens.
pub(super) fn classes_with(n: u32, sizes: impl Fn(u32) -> Sizes) -> Classes {
    let class = |heavy: u32| -> Box<dyn Class> {
        if n % 2 == 1 {
            Box::new(odd::OddClass::new(n, heavy, sizes(heavy)))
        } else {
            Box::new(even::EvenClass::new(n, heavy, sizes(heavy)))
        }
    };
    heavy_queens(n).map(class).collect()
}

/// A cover in which it is the light colour's rows, which are the rest of the lines, that form stars.
fn light_stars(width: u32, mut items: Vec<Vec<u32>>, limit: usize) -> Vec<Vec<u32>> {
    let flip =
        |sets: &mut [Vec<u32>]| sets.iter_mut().flatten().for_each(|set| *set ^= (1 << width) - 1);
    flip(&mut items);
    let mut stars: Vec<Vec<u32>> =
        cover(width, &items, limit).into_iter().map(|star| star.sets).collect();
    flip(&mut stars);
    stars
}
