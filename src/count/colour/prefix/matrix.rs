//! A 16-bit entry for each cell of a join: a row for each streamed group, and a lane for each
//! indexed one. Rows go by column set and then row set, and lanes by row set and then column set.

use crate::simd::Line;

/// Lanes in a line.
pub(super) const LINE: usize = Line::SHORTS;
/// The most lanes in a block. A matrix has room for whole blocks.
const WIDEST_BLOCK: usize = 64;

/// The entries, in cache lines. All the rows of some lanes come before the next lanes, so that what
/// one block reads is close together.
#[derive(Default)]
pub(in crate::count::colour) struct Matrix {
    lines: Vec<Line>,
    rows: usize,
    lanes: usize,
}

impl Matrix {
    /// Takes a new shape. The entries are stale until they are written.
    pub(in crate::count::colour) fn reshape(&mut self, rows: usize, lanes: usize) {
        (self.rows, self.lanes) = (rows, lanes);
        let lines = rows * lanes.next_multiple_of(WIDEST_BLOCK) / LINE;
        assert!(u32::try_from(lines * LINE).is_ok(), "a slab is far smaller");
        if self.lines.len() < lines {
            // The old lines go first, so that both are never held at once.
            self.lines = Vec::new();
            self.lines = vec![Line([0; LINE]); lines];
        }
    }

    /// Its rows and its lanes.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.rows, self.lanes)
    }

    /// The length of a buffer for one row.
    pub(in crate::count::colour) fn padded_lanes(&self) -> usize {
        self.lanes.next_multiple_of(LINE)
    }

    pub(in crate::count::colour) fn clear(&mut self) {
        let lines = self.rows * self.padded_lanes() / LINE;
        self.lines[..lines].fill(Line([0; LINE]));
    }

    /// Copies a row to the start of `entries`.
    #[inline(always)]
    pub(in crate::count::colour) fn read_row(&self, row: usize, entries: &mut [u16]) {
        let lines = entries[..self.padded_lanes()].as_chunks_mut().0;
        for (number, entries) in lines.iter_mut().enumerate() {
            *entries = self.lines[number * self.rows + row].0;
        }
    }

    /// Sets a row to the wrapping products of `entries` and `weights`, and gives the largest of `entries`.
    #[inline(always)]
    pub(in crate::count::colour) fn write_products(
        &mut self,
        row: usize,
        entries: &[u16],
        weights: &[u16],
    ) -> u16 {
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
            self.lines[number * self.rows + row].0 = products;
        }
        largest.into_iter().fold(0, u16::max)
    }

    pub(in crate::count::colour) fn set(&mut self, row: usize, lane: usize, entry: u16) {
        self.lines[lane / LINE * self.rows + row].0[lane % LINE] = entry;
    }

    /// Where a lane's entry of the first row is among [`Matrix::entries`]. Each later row's is a line on.
    #[inline(always)]
    pub(super) fn entry_in_first_row(&self, lane: usize) -> usize {
        lane / LINE * self.rows * LINE + lane % LINE
    }

    pub(super) fn entries(&self) -> &[u16] {
        Line::flatten(&self.lines)
    }

    pub(super) fn lines(&self) -> &[Line] {
        &self.lines
    }

    pub(super) fn lines_mut(&mut self) -> &mut [Line] {
        &mut self.lines
    }
}
