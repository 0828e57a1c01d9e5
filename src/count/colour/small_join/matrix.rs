//! A matrix with a 16-bit entry for each cell of a join.
//!
//! It has a row for each streamed group, and a lane for each indexed group. The rows are ordered by
//! column set and then by row set, and the lanes by row set and then by column set.

use crate::simd::{Aligned, WIDEST};

/// The number of entries in a cache line.
pub(super) const LINE_ENTRIES: usize = WIDEST / 2;

/// The entries of a matrix. Each cache line holds [`LINE_ENTRIES`] lanes of one row. All the rows
/// of those lanes come before the next lanes, so that the entries of one block are close together.
#[derive(Default)]
pub(super) struct Matrix {
    entries: Aligned<u16>,
    rows: usize,
    lanes: usize,
}

impl Matrix {
    /// Gives the matrix a new shape. The entries are stale until they are written.
    pub(super) fn reshape(&mut self, rows: usize, lanes: usize) {
        self.rows = rows;
        self.lanes = lanes;
        // The kernels access whole blocks, and the widest block has a lane for each of these bytes.
        let len = rows * lanes.next_multiple_of(WIDEST);
        assert!(u32::try_from(len).is_ok(), "a slab has far fewer than 2^32 cells");
        self.entries.grow_to(len);
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn lanes(&self) -> usize {
        self.lanes
    }

    /// Returns the number of lanes, rounded up to whole cache lines.
    pub(super) fn padded_lanes(&self) -> usize {
        self.lanes.next_multiple_of(LINE_ENTRIES)
    }

    /// Sets every entry to zero.
    pub(super) fn clear(&mut self) {
        let len = self.rows * self.padded_lanes();
        self.entries[..len].fill(0);
    }

    /// Copies a row to the start of `entries`.
    #[inline(always)]
    pub(super) fn read_row(&self, row: usize, entries: &mut [u16]) {
        let lines = entries[..self.padded_lanes()].as_chunks_mut().0;
        for (number, entries) in lines.iter_mut().enumerate() {
            *entries = self.entries.as_chunks::<LINE_ENTRIES>().0[number * self.rows + row];
        }
    }

    /// Sets a row to the wrapping products of `entries` and `weights`. Returns the largest of the
    /// `entries` that were used, from which the caller can tell whether a product may have wrapped.
    #[inline(always)]
    pub(super) fn write_products(&mut self, row: usize, entries: &[u16], weights: &[u16]) -> u16 {
        let mut largest = [0; LINE_ENTRIES / 2];
        let entries = entries.as_chunks::<LINE_ENTRIES>().0;
        let weights = weights[..self.padded_lanes()].as_chunks::<LINE_ENTRIES>().0;
        for (number, (&entries, &weights)) in entries.iter().zip(weights).enumerate() {
            let mut products = [0; LINE_ENTRIES];
            for at in 0..LINE_ENTRIES {
                products[at] = entries[at].wrapping_mul(weights[at]);
            }
            for at in 0..LINE_ENTRIES / 2 {
                largest[at] = largest[at].max(entries[at].max(entries[LINE_ENTRIES / 2 + at]));
            }
            self.entries.as_chunks_mut().0[number * self.rows + row] = products;
        }
        largest.into_iter().fold(0, u16::max)
    }

    /// Returns the index in [`Matrix::entries`] of a lane's entry in the first row. Each later row
    /// adds [`LINE_ENTRIES`] to the index.
    #[inline(always)]
    pub(super) fn index_in_first_row(&self, lane: usize) -> usize {
        lane / LINE_ENTRIES * self.rows * LINE_ENTRIES + lane % LINE_ENTRIES
    }

    pub(super) fn entries(&self) -> &[u16] {
        &self.entries
    }

    pub(super) fn entries_mut(&mut self) -> &mut [u16] {
        &mut self.entries
    }
}
