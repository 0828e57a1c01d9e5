//! What plan `colour/2` means: which cells each chunk has, and their weights.
//!
//! `docs/journal.md` specifies all of this folder, and journals depend on it: a change needs a new
//! version. How a chunk is computed is free, and is in [`torus`](super::torus).

mod even;
mod odd;
mod order;
mod runs;
#[cfg(test)]
mod tests;
mod tile;

pub(super) use self::runs::Lengths;
pub(super) use self::tile::{Choice, Tile};
use super::classes::Classes;
use super::lines::least_moment;
use crate::count::Chunk;

/// The smallest board that has classes. Each smaller one is a single chunk.
pub(super) const SMALLEST: u32 = 4;

/// The cells whose heavy colour has a given number of queens.
pub(super) trait Class: Send + Sync {
    /// The heavy colour's queens.
    fn heavy(&self) -> u32;

    /// How many chunks it has.
    fn chunks(&self) -> u64;

    /// The cells of its chunk number `chunk`.
    fn tile(&self, chunk: u64) -> Tile;
}

/// The chunks of one board.
pub(super) type Chunks = Classes<Box<dyn Class>>;

/// Numbers them, for a board of at least [`SMALLEST`].
pub(super) fn chunks(n: u32) -> Chunks {
    chunks_with(n, |heavy| Lengths::of(n, heavy))
}

/// The same cells, cut by these lengths for each number of heavy queens.
pub(super) fn chunks_with(n: u32, lengths: impl Fn(u32) -> Lengths) -> Chunks {
    let has_room =
        |&heavy: &u32| 2 * (least_moment(heavy) + least_moment(n - heavy)) <= least_moment(n);
    let class = |heavy: u32| -> Box<dyn Class> {
        if n % 2 == 1 {
            Box::new(odd::OddClass::new(n, heavy, lengths(heavy)))
        } else {
            Box::new(even::EvenClass::new(n, heavy, lengths(heavy)))
        }
    };
    let heavy = (n.div_ceil(2)..=n).filter(|heavy| n % 2 == 1 || heavy % 2 == 0);
    Classes::new(heavy.filter(has_room).map(class), |class| class.chunks())
}

impl Chunks {
    /// The cells of a chunk.
    pub(super) fn tile(&self, chunk: Chunk) -> Tile {
        let (class, chunk) = self.find(chunk);
        class.tile(chunk)
    }
}
