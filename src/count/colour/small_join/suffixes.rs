//! Every suffix of a sheaf, by column set.
#![allow(unsafe_code)]

use super::probe::Format;
use super::sheaves::{LONGEST_SUFFIX, Sheaf};
use super::side::Side;
use crate::count::colour::lines::{members, subsets_of};
use crate::simd::{Aligned, Backend, Vector, WIDEST_U64S, vectorised};

/// The suffixes on one set of columns, as they complete a prefix to a streamed column set.
#[derive(Clone, Copy)]
pub(super) struct Completion {
    /// As [`Suffixes::range`] gives them.
    pub(super) suffixes: [u32; 2],
    /// The part of a probe that comes from that column set's first row of the matrix.
    pub(super) in_first_row: u64,
}

/// The placements on a sheaf's suffix rows. Each column set's are padded to whole vectors.
#[derive(Default)]
pub(super) struct Suffixes {
    /// The diagonals of each. Padding has all ones.
    masks: Aligned<u64>,
    /// The probe of each. Its matrix row is only the number of its row set, until `select` adds
    /// the first row of a column set.
    probes: Aligned<u64>,
    format: Format,
    /// By packed column set, where its placements start and end.
    ranges: Vec<[u32; 2]>,
    /// The most that one column set has.
    pub(super) most: usize,
}

impl Suffixes {
    /// Lists those of `sheaf` that keep to the half columns `columns`.
    pub(super) fn list<B: Backend>(
        &mut self,
        backend: B,
        side: &Side,
        sheaf: &Sheaf,
        columns: u32,
    ) {
        let (queens, row_sets) =
            (sheaf.suffix_queens(), sheaf.suffix_rows.len().next_multiple_of(B::U64S));
        let format = Format::new(queens);
        self.format = format;
        // The row sets lie along the vectors: by queen, then by half column, then by row set.
        let mut diagonals = vec![0; queens * 16 * row_sets];
        let (mut probes, mut vacant) = (vec![0; row_sets], vec![u64::MAX; row_sets]);
        for (at, &(row_set, rows)) in sheaf.suffix_rows.iter().enumerate() {
            for (queen, row) in members(rows).enumerate() {
                for column in members(columns) {
                    diagonals[(16 * queen + column as usize) * row_sets + at] =
                        side.diagonals(row, column);
                }
            }
            (probes[at], vacant[at]) = (format.in_rows(rows, row_set), 0);
        }
        let orders = orders(queens);
        self.ranges.resize(1 << side.width(), [0; 2]);
        self.most = 0;
        let mut len = 0;
        for set in subsets_of(columns, queens as u32) {
            let room = len + orders.len() * row_sets + 2 * WIDEST_U64S;
            self.masks.grow_to(room);
            self.probes.grow_to(room);
            let (start, mut members) = (len, members(set));
            let members = [(); LONGEST_SUFFIX].map(|()| members.next().unwrap_or(0) as usize);
            let (kept_masks, kept_probes) = (&mut self.masks[..], &mut self.probes[..]);
            len = vectorised!(backend, {
                let mut len = len;
                for order in &orders {
                    let columns = order.map(|nth| members[nth % LONGEST_SUFFIX]);
                    let in_columns = backend.splat_u64(format.in_columns(columns));
                    for at in (0..row_sets).step_by(B::U64S) {
                        let (mut held, mut shared) =
                            (backend.splat(0), backend.load(&vacant[at..]));
                        for (queen, &column) in columns[..queens].iter().enumerate() {
                            let mask =
                                backend.load(&diagonals[(16 * queen + column) * row_sets + at..]);
                            (held, shared) = (held | mask, shared | held & mask);
                        }
                        let peaceful = shared.zero_mask_u64();
                        held.compress_u64(peaceful).store(&mut kept_masks[len..]);
                        (backend.load(&probes[at..]) | in_columns)
                            .compress_u64(peaceful)
                            .store(&mut kept_probes[len..]);
                        len += peaceful.count_ones() as usize;
                    }
                }
                backend.splat_u64(u64::MAX).store(&mut kept_masks[len..]);
                len.next_multiple_of(B::U64S)
            });
            self.ranges[set as usize] = [start as u32, len as u32];
            self.most = self.most.max(len - start);
        }
    }

    /// Where those on the half columns `columns` start and end.
    pub(super) fn range(&self, columns: u32) -> [u32; 2] {
        self.ranges[columns as usize]
    }

    /// The format of the probes.
    pub(super) fn format(&self) -> Format {
        self.format
    }

    /// Writes a probe for each suffix of `completions` that shares no diagonal with `held`, and says
    /// how many there are. `selected` must have room for [`Self::most`] probes of each completion.
    #[inline(always)]
    pub(super) fn select<B: Backend>(
        &self,
        backend: B,
        completions: &[Completion],
        held: u64,
        selected: &mut [u64],
    ) -> usize {
        // A side with no queens has an empty prefix. Bit 0 then makes the padding fail the test.
        let (held, mut len) = (backend.splat_u64(held.max(1)), 0);
        let (all_masks, all_probes) = (&self.masks[..], &self.probes[..self.masks.len()]);
        for completion in completions {
            let [start, end] = completion.suffixes.map(|at| at as usize);
            let (masks, probes) = (&all_masks[start..end], &all_probes[start..end]);
            assert!(len + masks.len() <= selected.len());
            let back = backend.splat_u64(completion.in_first_row.wrapping_neg());
            for (masks, probes) in masks.chunks_exact(B::U64S).zip(probes.chunks_exact(B::U64S)) {
                let peaceful = (backend.load(masks) & held).zero_mask_u64();
                let kept = backend.load(probes).sub_u64(back).compress_u64(peaceful);
                // SAFETY: no more has been kept than read, and there is room for all of `masks`.
                unsafe { kept.write(selected.as_mut_ptr().add(len)) };
                len += peaceful.count_ones() as usize;
            }
        }
        len
    }
}

/// Every order of `0..len`, each padded with its first element.
fn orders(len: usize) -> Vec<[usize; LONGEST_SUFFIX]> {
    let mut orders = vec![[0; LONGEST_SUFFIX]];
    for last in 1..len {
        let insert = |order: [usize; LONGEST_SUFFIX]| {
            (0..=last).map(move |at| {
                let mut longer = order;
                (longer[last], longer[at]) = (order[at], last);
                longer
            })
        };
        orders = orders.into_iter().flat_map(insert).collect();
    }
    for order in &mut orders {
        let first = order[0];
        order[len..].fill(first);
    }
    orders
}
