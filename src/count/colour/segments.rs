//! Splitting a list into nearly equal segments. Every plan is defined by this split, so its result
//! can never change.

use std::ops::Range;

/// The positions `0..len`, split into the fewest nearly equal segments that a limit allows.
#[derive(Clone, Copy)]
pub(super) struct Segments {
    len: usize,
    count: usize,
    /// Every segment starts at a multiple of this.
    alignment: usize,
}

impl Segments {
    /// Splits `0..len` into segments of at most `limit` positions.
    pub(super) fn new(len: usize, limit: usize) -> Self {
        Self::aligned(len, limit, 1)
    }

    /// Splits `0..len` into segments of at most `limit` positions, each of which starts at a
    /// multiple of `alignment`. The limit must be such a multiple too.
    pub(super) fn aligned(len: usize, limit: usize, alignment: usize) -> Self {
        Self { len, count: len.div_ceil(limit), alignment }
    }

    /// Returns the number of segments.
    pub(super) fn count(self) -> usize {
        self.count
    }

    /// Returns the positions in the segment with this `index`.
    pub(super) fn get(self, index: usize) -> Range<usize> {
        let blocks = self.len.div_ceil(self.alignment);
        let start = |index: usize| (index * blocks / self.count * self.alignment).min(self.len);
        start(index)..start(index + 1)
    }

    /// Returns every segment, in order.
    pub(super) fn iter(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(move |index| self.get(index))
    }
}
