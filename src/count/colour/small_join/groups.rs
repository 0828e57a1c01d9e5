//! Lists the placements of the indexed groups.
//!
//! The placements on the upper rows of a row set are listed once, for all column sets, and so are
//! those on its lower rows. Each group with that row set is then assembled from the two lists:
//!
//! ```text
//! for each way to divide the group's columns between the upper and the lower rows:
//!     for each upper placement, against a vector of lower placements:
//!         keep the unions of the pairs that share no diagonal
//! ```

use std::ops::Range;

use super::sub_lattice::SubLattice;
use crate::count::colour::lines::{ColumnSet, RowSet, members, packed, subsets};
use crate::simd::{Backend, Vector, WIDEST_U64S, vectorised};

/// A list of placements, with space to read or write a whole vector past its end.
#[derive(Default)]
struct Placements {
    masks: Vec<u64>,
    len: usize,
}

impl Placements {
    /// Makes space for `more` placements after the present ones.
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.len + more + WIDEST_U64S;
        if self.masks.len() < needed {
            self.grow(needed);
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.masks.resize(needed + needed / 2, 0);
    }
}

/// Every placement on the upper or the lower rows of a row set, grouped by column set.
#[derive(Default)]
struct PartialPlacements {
    placements: Placements,
    /// For each [`packed`] column set, its range of `placements`.
    ranges: Vec<Range<u32>>,
    queens: u32,
}

impl PartialPlacements {
    /// Lists the placements on `rows`, by adding a queen to those on one row fewer.
    fn build(&mut self, sub_lattice: &SubLattice, rows: &[u32]) {
        let width = sub_lattice.width();
        self.queens = rows.len() as u32;
        // Stale ranges do no harm: only sets of up to `queens` columns are read, and each of those
        // is written below.
        self.ranges.resize(1 << width, 0..0);
        // The list starts with the placement of no queens.
        self.ranges[0] = 0..1;
        let list = &mut self.placements;
        list.len = 0;
        list.reserve(1);
        list.masks[0] = 0;
        list.len = 1;

        for (above, &row) in rows.iter().enumerate() {
            for columns in subsets(width, above as u32 + 1) {
                let start = list.len;
                for column in members(columns) {
                    let queen = sub_lattice.diagonals(row, column);
                    let parents = self.ranges[(columns ^ 1 << column) as usize].clone();
                    list.reserve(parents.len());
                    let mut len = list.len;
                    for from in parents.start as usize..parents.end as usize {
                        let parent = list.masks[from];
                        list.masks[len] = parent | queen;
                        len += usize::from(parent & queen == 0);
                    }
                    list.len = len;
                }
                self.ranges[columns as usize] = start as u32..list.len as u32;
            }
        }
    }

    /// Returns the range of the placements on the packed column set `columns`.
    #[inline(always)]
    fn range(&self, columns: u32) -> Range<usize> {
        let range = &self.ranges[columns as usize];
        range.start as usize..range.end as usize
    }
}

/// Lists the groups of one row set at a time, and keeps its buffers for the next row set.
#[derive(Default)]
pub(super) struct GroupBuilder {
    upper: PartialPlacements,
    lower: PartialPlacements,
    group: Placements,
}

impl GroupBuilder {
    /// Prepares to list groups that have the row set `rows`.
    pub(super) fn set_rows(&mut self, sub_lattice: &SubLattice, rows: RowSet) {
        let rows: Vec<u32> = members(rows.0).collect();
        let (upper, lower) = rows.split_at(rows.len() / 2);
        self.upper.build(sub_lattice, upper);
        self.lower.build(sub_lattice, lower);
    }

    /// Returns the mask of each placement on the current row set and `columns`.
    pub(super) fn group<B: Backend>(&mut self, backend: B, columns: ColumnSet) -> &[u64] {
        self.group.len = 0;
        let columns = packed(columns.0);
        vectorised!(backend, {
            let mut upper = columns;
            loop {
                if upper.count_ones() == self.upper.queens {
                    self.combine(backend, upper, columns ^ upper);
                }
                if upper == 0 {
                    break;
                }
                // This steps down to the next subset of `columns`.
                upper = (upper - 1) & columns;
            }
        });
        &self.group.masks[..self.group.len]
    }

    /// Appends to the group every placement whose upper and lower rows have these packed column
    /// sets.
    #[inline(always)]
    fn combine<B: Backend>(&mut self, backend: B, upper_columns: u32, lower_columns: u32) {
        let uppers = self.upper.range(upper_columns);
        let lowers = self.lower.range(lower_columns);
        let upper = &self.upper.placements;
        let lower = &self.lower.placements;
        let out = &mut self.group;
        out.reserve(uppers.len() * lowers.len());
        let upper_masks = &upper.masks[uppers];
        let out_masks = &mut out.masks[..];
        let mut len = out.len;
        let mut at = lowers.start;
        while at < lowers.end {
            let in_range = (1 << (lowers.end - at).min(B::U64S)) - 1;
            let masks = backend.load(&lower.masks[at..]);
            for &mask in upper_masks {
                let mask = backend.splat_u64(mask);
                let compatible = (masks & mask).zero_mask_u64() & in_range;
                (masks | mask).compress_u64(compatible).store(&mut out_masks[len..]);
                len += compatible.count_ones() as usize;
            }
            at += B::U64S;
        }
        out.len = len;
    }
}
