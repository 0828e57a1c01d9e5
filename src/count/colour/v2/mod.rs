//! The definition of plan `colour/2`: which cells each chunk has, and their weights.
//!
//! `docs/plans.md` specifies all of this folder, and journals depend on it, so a change needs a new
//! plan version. How a chunk is computed may change freely.

mod cover;
mod effort;
mod even;
mod numbering;
mod odd;

pub(super) use self::cover::{cover_order, light_cover_order};
pub(super) use self::effort::effort;
pub(super) use self::numbering::Lengths;
pub(super) use self::odd::OddLists;
use super::classes::Classes;

/// Returns the classes of a board of at least n = 4.
pub(super) fn classes(n: u32) -> Classes {
    classes_with(n, |heavy| Lengths::of(n, heavy))
}

/// Returns the classes of a board, each cut by the `lengths` for its number of heavy queens.
pub(super) fn classes_with(n: u32, lengths: impl Fn(u32) -> Lengths) -> Classes {
    Classes::by_heavy_queens(n, |heavy| match n % 2 {
        0 => Box::new(even::EvenClass::new(n, heavy, lengths(heavy))),
        _ => Box::new(odd::OddClass::new(n, heavy, lengths(heavy))),
    })
}
