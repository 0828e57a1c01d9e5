//! Numbering the chunks of a plan that has classes: those of each class in turn.

use std::ops::Range;

use crate::count::{Chunk, ChunkClass};

/// Classes, each with the numbers of its chunks.
pub(super) struct Classes<Class>(Vec<(Class, Range<u64>)>);

impl<Class> Classes<Class> {
    /// `chunks` says how many a class has.
    pub(super) fn new(
        classes: impl IntoIterator<Item = Class>,
        chunks: impl Fn(&Class) -> u64,
    ) -> Self {
        let mut end = 0;
        let numbered = |class: Class| {
            let start = end;
            end += chunks(&class);
            (class, start..end)
        };
        Self(classes.into_iter().map(numbered).collect())
    }

    /// How many chunks there are.
    pub(super) fn chunks(&self) -> u64 {
        self.0.last().map_or(0, |(_, chunks)| chunks.end)
    }

    /// The chunks of each class of a board of size `n`, named by the `queens` of one colour and those of the other.
    pub(super) fn named(&self, n: u32, queens: impl Fn(&Class) -> u32) -> Vec<ChunkClass> {
        let named = |(class, chunks): &(Class, Range<u64>)| ChunkClass {
            name: format!("{}+{}", queens(class), n - queens(class)),
            chunks: chunks.clone(),
        };
        self.0.iter().map(named).collect()
    }

    /// The chunks of each class.
    #[cfg(test)]
    pub(super) fn ranges(&self) -> Vec<Range<u64>> {
        self.0.iter().map(|(_, chunks)| chunks.clone()).collect()
    }

    /// A chunk's class, and its number there.
    pub(super) fn find(&self, chunk: Chunk) -> (&Class, u64) {
        let (class, chunks) = &self.0[self.0.partition_point(|(_, chunks)| chunks.end <= chunk.0)];
        (class, chunk.0 - chunks.start)
    }
}
