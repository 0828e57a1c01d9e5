//! A 16-bit entry for each cell of a join: a row for each streamed group, and a lane for each
//! indexed one. Rows go by column set and then row set, and lanes by row set and then column set.

use crate::simd::{Aligned, WIDEST};

/// Lanes in a line.
pub(super) const LINE: usize = WIDEST / 2;
/// The most lanes in a block. A matrix has room for whole blocks.
const WIDEST_BLOCK: usize = 64;

/// The entries, in cache lines. All the rows of some lanes come before the next lanes, so that what
/// one block reads is close together.
#[derive(Default)]
pub(super) struct Matrix {
    entries: Aligned<u16>,
    rows: usize,
    lanes: usize,
}

impl Matrix {
    /// Takes a new shape. The entries are stale until they are written.
    pub(super) fn reshape(&mut self, rows: usize, lanes: usize) {
        (self.rows, self.lanes) = (rows, lanes);
        let len = rows * lanes.next_multiple_of(WIDEST_BLOCK);
        assert!(u32::try_from(len).is_ok(), "a slab is far smaller");
        self.entries.grow_to(len);
    }

    /// Its rows and its lanes.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.rows, self.lanes)
    }

    /// The length of a buffer for one row.
    pub(super) fn padded_lanes(&self) -> usize {
        self.lanes.next_multiple_of(LINE)
    }

    pub(super) fn clear(&mut self) {
        let len = self.rows * self.padded_lanes();
        self.entries[..len].fill(0);
    }

    /// Copies a row to the start of `entries`.
    #[inline(always)]
    pub(super) fn read_row(&self, row: usize, entries: &mut [u16]) {
        let lines = entries[..self.padded_lanes()].as_chunks_mut().0;
        for (number, entries) in lines.iter_mut().enumerate() {
            *entries = self.entries.as_chunks::<LINE>().0[number * self.rows + row];
        }
    }

    /// Sets a row to the wrapping products of `entries` and `weights`, and gives the largest of `entries`.
    #[inline(always)]
    pub(super) fn write_products(&mut self, row: usize, entries: &[u16], weights: &[u16]) -> u16 {
        let mut largest = [0; LINE / 2];
        let lines = entries
            .as_chunks::<LINE>()
            .0
            .iter()
            .zip(weights[..self.padded_lanes()].as_chunks::<LINE>().0);
        for (number, (&entries, &weights)) in lines.enumerate() {
            let mut products = [0; LINE];
            for at in 0..LINE {
                products[at] = entries[at].wrapping_mul(weights[at]);
            }
            for at in 0..LINE / 2 {
                largest[at] = largest[at].max(entries[at].max(entries[LINE / 2 + at]));
            }
            self.entries.as_chunks_mut().0[number * self.rows + row] = products;
        }
        largest.into_iter().fold(0, u16::max)
    }

    /// Where a lane's entry of the first row is among [`Matrix::entries`]. Each later row's is a line on.
    #[inline(always)]
    pub(super) fn entry_in_first_row(&self, lane: usize) -> usize {
        lane / LINE * self.rows * LINE + lane % LINE
    }

    pub(super) fn entries(&self) -> &[u16] {
        &self.entries
    }

    pub(super) fn entries_mut(&mut self) -> &mut [u16] {
        &mut self.entries
    }
}
