//! Cutting lists of sets into the segments that chunks are made of.

use std::ops::Range;

/// The most sets in a chunk. Larger chunks are faster and keep journals small; smaller ones lose
/// less in a crash and share out more evenly.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Lengths {
    pub(in crate::count::colour) x: usize,
    pub(in crate::count::colour) y: usize,
    /// For odd n the sets V, at most 16. For even n the rows of an arc, since V is one necklace.
    pub(in crate::count::colour) v_or_arc: usize,
}

impl Lengths {
    /// The plan's own, for the class with so many heavy queens.
    pub(super) fn of(n: u32, heavy: u32) -> Self {
        let lead = 2 * heavy - n;
        let (x, y, v_or_arc) = match (n, lead) {
            // Time does not matter here, and a test can afford every kind of cut.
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

/// `0..len` in the fewest nearly equal segments that a limit allows.
#[derive(Clone, Copy)]
pub(in crate::count::colour) struct Segments {
    len: usize,
    pub(super) count: usize,
}

impl Segments {
    pub(in crate::count::colour) fn new(len: usize, limit: usize) -> Self {
        Self { len, count: len.div_ceil(limit) }
    }

    pub(in crate::count::colour) fn all(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(move |segment| self.get(segment))
    }

    pub(super) fn get(self, segment: usize) -> Range<usize> {
        segment * self.len / self.count..(segment + 1) * self.len / self.count
    }
}

/// The chunks of a class: for each list of sets V in turn, each segment of X, each segment of Y and each arc.
pub(super) struct Numbering {
    /// For each list of sets V, its first chunk and its segments.
    lists: Vec<(u64, [Segments; 2])>,
    arcs: Segments,
    lengths: Lengths,
    pub(super) chunks: u64,
}

/// Where a chunk's sets are in the lists of its class.
pub(super) struct Place {
    /// The number of its list of sets V.
    pub(super) v: usize,
    pub(super) x: Range<usize>,
    pub(super) y: Range<usize>,
    pub(super) arc: Range<usize>,
}

impl Numbering {
    pub(super) fn new(n: u32, lengths: Lengths) -> Self {
        let arc = if n.is_multiple_of(2) { lengths.v_or_arc } else { n as usize };
        Self { lists: Vec::new(), arcs: Segments::new(n as usize, arc), lengths, chunks: 0 }
    }

    /// Adds the next list of sets V, which goes with so many sets X and Y.
    pub(super) fn push(&mut self, x: usize, y: usize) {
        let segments = [Segments::new(x, self.lengths.x), Segments::new(y, self.lengths.y)];
        self.lists.push((self.chunks, segments));
        self.chunks += (segments[0].count * segments[1].count * self.arcs.count) as u64;
    }

    pub(super) fn place(&self, chunk: u64) -> Place {
        let v = self.lists.partition_point(|&(first, _)| first <= chunk) - 1;
        let (first, [x, y]) = self.lists[v];
        let (rows, arc) = (
            (chunk - first) as usize / self.arcs.count,
            (chunk - first) as usize % self.arcs.count,
        );
        Place { v, x: x.get(rows / y.count), y: y.get(rows % y.count), arc: self.arcs.get(arc) }
    }
}
