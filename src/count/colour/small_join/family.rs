//! Listing a family, one group at a time.
//!
//! A family is every placement on one sub-lattice with one row set, and a group is those with one
//! column set. The upper and the lower half of the rows are listed once for every column set, and
//! a group is put together from them:
//!
//! ```text
//! for each way to share the group's columns between the halves:
//!     for each upper placement, against a vector of lower placements:
//!         keep the unions whose diagonals are disjoint
//! ```

use std::ops::Range;

use super::side::Side;
use crate::count::colour::lines::{ColumnSet, RowSet, members, packed, subsets};
use crate::simd::{Backend, Vector, WIDEST_U64S, vectorised};

/// A list of placements with room for a whole vector past its end.
#[derive(Default)]
struct Placements {
    masks: Vec<u64>,
    len: usize,
}

impl Placements {
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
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

/// Every placement on some of a family's rows, by column set.
#[derive(Default)]
struct Partial {
    placements: Placements,
    /// Indexed by [`packed`] column set.
    groups: Vec<Range<u32>>,
    queens: u32,
}

impl Partial {
    /// Lists the placements on `rows`, in increasing order.
    fn list(&mut self, side: &Side, rows: &[u32]) {
        let width = side.width();
        self.queens = rows.len() as u32;
        // Only sets of up to `queens` columns are read, and each of those is written below.
        self.groups.resize(1 << width, 0..0);
        self.groups[0] = 0..1;
        let list = &mut self.placements;
        list.len = 0;
        list.make_room(1);
        (list.masks[0], list.len) = (0, 1);

        for (above, &row) in rows.iter().enumerate() {
            for columns in subsets(width, above as u32 + 1) {
                let start = list.len;
                for column in members(columns) {
                    let mask = side.diagonals(row, column);
                    let without = self.groups[(columns ^ 1 << column) as usize].clone();
                    list.make_room(without.len());
                    let mut len = list.len;
                    for from in without.start as usize..without.end as usize {
                        let held = list.masks[from];
                        list.masks[len] = held | mask;
                        len += usize::from(held & mask == 0);
                    }
                    list.len = len;
                }
                self.groups[columns as usize] = start as u32..list.len as u32;
            }
        }
    }

    #[inline(always)]
    fn group(&self, columns: u32) -> Range<usize> {
        let group = &self.groups[columns as usize];
        group.start as usize..group.end as usize
    }
}

/// One family at a time. It keeps its buffers from one to the next.
#[derive(Default)]
pub(super) struct Family {
    upper: Partial,
    lower: Partial,
    group: Placements,
}

impl Family {
    /// Shifts to the family of `rows` on the sub-lattice of `side`.
    pub(super) fn select(&mut self, side: &Side, rows: RowSet) {
        let rows: Vec<u32> = members(rows.0).collect();
        let (upper, lower) = rows.split_at(rows.len() / 2);
        self.upper.list(side, upper);
        self.lower.list(side, lower);
    }

    /// Lists the diagonals of each placement on `columns`.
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
                upper = (upper - 1) & columns;
            }
        });
        &self.group.masks[..self.group.len]
    }

    #[inline(always)]
    fn combine<B: Backend>(&mut self, backend: B, upper_columns: u32, lower_columns: u32) {
        let (uppers, lowers) = (self.upper.group(upper_columns), self.lower.group(lower_columns));
        let (upper, lower, out) = (&self.upper.placements, &self.lower.placements, &mut self.group);
        out.make_room(uppers.len() * lowers.len());
        let (upper_masks, out_masks) = (&upper.masks[uppers], &mut out.masks[..]);
        let mut len = out.len;
        let mut at = lowers.start;
        while at < lowers.end {
            let real = (1 << (lowers.end - at).min(B::U64S)) - 1;
            let masks = backend.load(&lower.masks[at..]);
            for &mask in upper_masks {
                let mask = backend.splat_u64(mask);
                let peaceful = (masks & mask).zero_mask_u64() & real;
                (masks | mask).compress_u64(peaceful).store(&mut out_masks[len..]);
                len += peaceful.count_ones() as usize;
            }
            at += B::U64S;
        }
        out.len = len;
    }
}
