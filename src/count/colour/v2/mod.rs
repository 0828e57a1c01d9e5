//! What plan `colour/2` means: which cells each chunk has, and their weights.
//!
//! `docs/journal.md` specifies all of this folder, and journals depend on it: a change needs a new
//! version. How a chunk is computed is free.

mod effort;
mod even;
mod odd;
mod order;
mod segments;

pub(super) use self::effort::effort;
pub(super) use self::order::{by_shared_light_rows, by_shared_rows};
pub(super) use self::segments::{Lengths, Segments};
use super::classes::{Class, Classes, heavy_queens};

/// The classes of a board of at least n = 4.
pub(super) fn classes(n: u32) -> Classes {
    classes_with(n, |heavy| Lengths::of(n, heavy))
}

/// The classes of a board, cut by these lengths for each number of heavy queens.
pub(super) fn classes_with(n: u32, lengths: impl Fn(u32) -> Lengths) -> Classes {
    let class = |heavy: u32| -> Box<dyn Class> {
        if n % 2 == 1 {
            Box::new(odd::OddClass::new(n, heavy, lengths(heavy)))
        } else {
            Box::new(even::EvenClass::new(n, heavy, lengths(heavy)))
        }
    };
    heavy_queens(n).map(class).collect()
}
