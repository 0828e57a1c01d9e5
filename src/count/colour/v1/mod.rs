//! What plan `colour/1` means: which cells each chunk has, and their weights.
//!
//! `docs/journal.md` specifies all of this folder, and journals depend on it: a change needs a new
//! version. How a chunk is computed is free, and is in [`leaf`](super::leaf).

mod class;
mod tile;

pub(super) use self::class::Class;
pub(super) use self::tile::{Choice, Tile};
use super::classes::Classes;
use crate::count::Chunk;

/// The chunks of one board.
pub(super) type Chunks = Classes<Class>;

/// Numbers them.
pub(super) fn chunks(n: u32) -> Chunks {
    Classes::new(Class::all(n), Class::chunks)
}

impl Chunks {
    /// The cells of a chunk.
    pub(super) fn tile(&self, chunk: Chunk) -> Tile {
        let (class, chunk) = self.find(chunk);
        class.tile(chunk)
    }
}
