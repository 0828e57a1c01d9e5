//! What every plan of the method has in common: classes of chunks, numbered in turn.

use std::ops::Range;

use super::lines::least_moment;
use super::tile::Tile;
use crate::count::{Chunk, ChunkClass};

/// The cells whose colours have given numbers of queens.
pub(super) trait Class: Send + Sync {
    /// The queens of the colour that its name has first.
    fn queens(&self) -> u32;

    /// How many chunks it has.
    fn chunks(&self) -> u64;

    /// The cells of its chunk number `chunk`.
    fn tile(&self, chunk: u64) -> Tile;

    /// Roughly what one of its tiles costs. Shards are dealt by it, so it can never change.
    fn effort(&self, tile: &Tile) -> u64;
}

/// The numbers of heavy queens that a board can have, by the moment bound.
pub(super) fn heavy_queens(n: u32) -> impl Iterator<Item = u32> {
    let has_room =
        move |&heavy: &u32| 2 * (least_moment(heavy) + least_moment(n - heavy)) <= least_moment(n);
    (n.div_ceil(2)..=n).filter(move |heavy| n % 2 == 1 || heavy % 2 == 0).filter(has_room)
}

/// The classes of one board, each with the numbers of its chunks.
pub(super) struct Classes(Vec<(Box<dyn Class>, Range<u64>)>);

impl FromIterator<Box<dyn Class>> for Classes {
    fn from_iter<I: IntoIterator<Item = Box<dyn Class>>>(classes: I) -> Self {
        let mut end = 0;
        let numbered = |class: Box<dyn Class>| {
            let start = end;
            end += class.chunks();
            (class, start..end)
        };
        Self(classes.into_iter().map(numbered).collect())
    }
}

impl Classes {
    /// How many chunks there are.
    pub(super) fn chunks(&self) -> u64 {
        self.0.last().map_or(0, |(_, chunks)| chunks.end)
    }

    /// The chunks of each class of a board of size `n`, named by the queens of the two colours.
    pub(super) fn named(&self, n: u32) -> Vec<ChunkClass> {
        let named = |(class, chunks): &(Box<dyn Class>, Range<u64>)| ChunkClass {
            name: format!("{}+{}", class.queens(), n - class.queens()),
            chunks: chunks.clone(),
        };
        self.0.iter().map(named).collect()
    }

    /// The queens that one colour has in a chunk.
    pub(super) fn queens(&self, chunk: Chunk) -> u32 {
        self.find(chunk).0.queens()
    }

    /// The cells of a chunk.
    pub(super) fn tile(&self, chunk: Chunk) -> Tile {
        let (class, chunk) = self.find(chunk);
        class.tile(chunk)
    }

    /// Roughly what a chunk costs.
    pub(super) fn effort(&self, chunk: Chunk) -> u64 {
        let (class, chunk) = self.find(chunk);
        class.effort(&class.tile(chunk))
    }

    /// A chunk's class, and its number there.
    fn find(&self, chunk: Chunk) -> (&dyn Class, u64) {
        let (class, chunks) = &self.0[self.0.partition_point(|(_, chunks)| chunks.end <= chunk.0)];
        (&**class, chunk.0 - chunks.start)
    }
}
