//! What the plans have in common: each is a list of classes, whose chunks are numbered in order.

use std::ops::Range;

use super::lines::least_moment;
use super::tile::Tile;
use crate::count::{Chunk, ChunkClass};

/// The cells in which each colour has a given number of queens, cut into chunks.
pub(super) trait Class: Send + Sync {
    /// Returns the number of queens of the colour that comes first in the class's name. That is
    /// black in `colour/1`, and the heavy colour in the later plans.
    fn queens(&self) -> u32;

    /// Returns the number of chunks in the class.
    fn chunks(&self) -> u64;

    /// Returns the tile of a chunk. Chunks are numbered from 0 within the class.
    fn tile(&self, chunk: u64) -> Tile;

    /// Estimates the cost of one of the class's tiles. Chunks are assigned to shards by this
    /// estimate, so it can never change.
    fn effort(&self, tile: &Tile) -> u64;
}

/// Returns whether the moment bound allows a solution that has this many `queens` on one colour.
pub(super) fn passes_moment_bound(n: u32, queens: u32) -> bool {
    2 * (least_moment(queens) + least_moment(n - queens)) <= least_moment(n)
}

/// The classes of one board in one plan.
pub(super) struct Classes(Vec<NumberedClass>);

/// A class, and the numbers that its chunks have in the whole plan.
struct NumberedClass {
    class: Box<dyn Class>,
    chunks: Range<u64>,
}

impl Classes {
    /// Numbers the chunks of `classes` consecutively.
    pub(super) fn new(classes: impl Iterator<Item = Box<dyn Class>>) -> Self {
        let mut numbered = Vec::new();
        let mut start = 0;
        for class in classes {
            let end = start + class.chunks();
            numbered.push(NumberedClass { class, chunks: start..end });
            start = end;
        }
        Self(numbered)
    }

    /// Makes a `class` for each number of heavy queens that a solution can have, the fewest first.
    pub(super) fn by_heavy_queens(n: u32, class: impl Fn(u32) -> Box<dyn Class>) -> Self {
        // On an even board, each colour has an even number of queens.
        let is_possible =
            |&heavy: &u32| (n % 2 == 1 || heavy % 2 == 0) && passes_moment_bound(n, heavy);
        Self::new((n.div_ceil(2)..=n).filter(is_possible).map(class))
    }

    /// Returns the number of chunks in all classes.
    pub(super) fn chunks(&self) -> u64 {
        self.0.last().map_or(0, |last| last.chunks.end)
    }

    /// Returns each class's chunks and its name, such as `13+12`, on a board of size `n`.
    pub(super) fn named(&self, n: u32) -> Vec<ChunkClass> {
        let named = |NumberedClass { class, chunks }: &NumberedClass| ChunkClass {
            name: format!("{}+{}", class.queens(), n - class.queens()),
            chunks: chunks.clone(),
        };
        self.0.iter().map(named).collect()
    }

    /// Returns [`Class::queens`] for the class of `chunk`.
    pub(super) fn queens(&self, chunk: Chunk) -> u32 {
        self.class_of(chunk).class.queens()
    }

    /// Returns the tile of `chunk`.
    pub(super) fn tile(&self, chunk: Chunk) -> Tile {
        let NumberedClass { class, chunks } = self.class_of(chunk);
        class.tile(chunk.0 - chunks.start)
    }

    /// Estimates the cost of `chunk`.
    pub(super) fn effort(&self, chunk: Chunk) -> u64 {
        self.class_of(chunk).class.effort(&self.tile(chunk))
    }

    fn class_of(&self, chunk: Chunk) -> &NumberedClass {
        &self.0[self.0.partition_point(|class| class.chunks.end <= chunk.0)]
    }
}
