//! The sizes of the chunks of `colour/2`, and their numbering within a class.

use std::ops::Range;

use crate::count::colour::segments::Segments;

/// The limits on the size of a chunk. Larger chunks are faster and keep journals small. Smaller
/// chunks lose less work in a crash, and balance the load better.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Lengths {
    /// The most sets X.
    pub(in crate::count::colour) x: usize,
    /// The most sets Y.
    pub(in crate::count::colour) y: usize,
    /// For odd n, the most sets V. For even n, where a chunk has one V, the most rows in its arc.
    pub(in crate::count::colour) v_or_arc: usize,
}

impl Lengths {
    /// Returns the plan's limits for the class with this many `heavy` queens.
    pub(super) fn of(n: u32, heavy: u32) -> Self {
        let lead = 2 * heavy - n;
        let (x, y, v_or_arc) = match (n, lead) {
            // Speed does not matter here, and tiny chunks let tests reach every kind of split.
            (..=12, _) => (2, 5, 3),
            (25 | 27, _) | (29, ..=5) => (64, 32, 16),
            (31, _) => (32, 16, 16),
            _ if n % 2 == 1 => (32, 32, 16),
            (..=20, _) => (32, 128, 20),
            (22, ..=2) => (32, 32, 8),
            (22, ..=6) => (32, 32, 4),
            // These short chunks come last, and fill the gaps that the others leave.
            (22, _) => (32, 32, 1),
            (24 | 26, ..=2) => (40, 24, 26),
            (24, ..=6) => (40, 32, 9),
            (26, ..=6) => (64, 32, 4),
            (24 | 26, _) => (40, 32, 5),
            (28, 0) => (20, 12, 10),
            (28, 4) => (42, 12, 2),
            (28, _) => (40, 14, 1),
            (30, 2) => (20, 8, 8),
            (30, ..=10) => (24, 12, 2),
            (30, _) => (16, 8, 1),
            (_, ..=4) => (16, 8, 8),
            _ => (16, 12, 1),
        };
        Self { x, y, v_or_arc }
    }
}

/// The numbering of a class's chunks: by choice of V, then by segment of X, then by segment of Y,
/// and then by arc. A choice of V is a segment of sets for odd n, and a rank for even n.
pub(super) struct Numbering {
    blocks: Vec<Block>,
    arcs: Segments,
    lengths: Lengths,
    chunks: u64,
}

/// The chunks that share one choice of V.
struct Block {
    first_chunk: u64,
    x: Segments,
    y: Segments,
}

/// The positions of a chunk's sets in the lists of its class.
pub(super) struct Location {
    /// The index of the chunk's choice of V.
    pub(super) v_index: usize,
    pub(super) x: Range<usize>,
    pub(super) y: Range<usize>,
    pub(super) arc: Range<usize>,
}

impl Numbering {
    /// Starts a numbering that has no chunks. On an odd board, the only arc is every row.
    pub(super) fn new(n: u32, lengths: Lengths) -> Self {
        let longest_arc = if n.is_multiple_of(2) { lengths.v_or_arc } else { n as usize };
        let arcs = Segments::new(n as usize, longest_arc);
        Self { blocks: Vec::new(), arcs, lengths, chunks: 0 }
    }

    /// Adds the chunks of the next choice of V, which goes with `x_sets` sets X and `y_sets` sets Y.
    pub(super) fn push(&mut self, x_sets: usize, y_sets: usize) {
        let x = Segments::new(x_sets, self.lengths.x);
        let y = Segments::new(y_sets, self.lengths.y);
        self.blocks.push(Block { first_chunk: self.chunks, x, y });
        self.chunks += (x.count() * y.count() * self.arcs.count()) as u64;
    }

    /// Returns the number of chunks.
    pub(super) fn chunks(&self) -> u64 {
        self.chunks
    }

    /// Returns the positions of the sets that `chunk` has.
    pub(super) fn locate(&self, chunk: u64) -> Location {
        let v_index = self.blocks.partition_point(|block| block.first_chunk <= chunk) - 1;
        let Block { first_chunk, x, y } = self.blocks[v_index];
        let offset = (chunk - first_chunk) as usize;
        let row_segments = offset / self.arcs.count();
        Location {
            v_index,
            x: x.get(row_segments / y.count()),
            y: y.get(row_segments % y.count()),
            arc: self.arcs.get(offset % self.arcs.count()),
        }
    }
}
