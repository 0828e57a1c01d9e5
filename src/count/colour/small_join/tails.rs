//! Lists every tail of a [`RowSplit`] by column set, and picks those that a head does not attack.
#![allow(unsafe_code)]

use super::encoding::{encode_columns, encode_matrix_row, encode_rows, squares_per_tail};
use super::row_split::{LONGEST_TAIL, NumberedRows, RowSplit};
use super::sub_lattice::SubLattice;
use crate::count::colour::lines::{members, subsets_of};
use crate::simd::{Aligned, Backend, Vector, WIDEST_U64S, vectorised};

/// The most columns that a sub-lattice has.
const MOST_COLUMNS: usize = 16;

/// The tails on one set of columns, which completes a head's columns to a streamed column set.
#[derive(Clone, Copy)]
pub(super) struct Completion {
    /// The start and the end of the tails, as [`Tails::range`] returns them.
    pub(super) tails: [u32; 2],
    /// The first matrix row of the streamed column set, encoded.
    pub(super) first_row: u64,
}

/// Every placement on the tail rows of a [`RowSplit`], grouped by column set. The tails of each
/// column set are padded to whole vectors.
#[derive(Default)]
pub(super) struct Tails {
    /// The diagonals of each tail. The padding has all bits set.
    masks: Aligned<u64>,
    /// The encoding of each tail. Its matrix row is only the number of its row set, to which
    /// [`Tails::select`] adds the first row of a column set.
    encoded: Aligned<u64>,
    /// For each packed column set, the start and the end of its tails.
    ranges: Vec<[u32; 2]>,
    /// The length of the longest of those ranges.
    pub(super) longest_range: usize,
}

impl Tails {
    /// Lists the tails of `split` that lie within the packed column set `columns`.
    ///
    /// ```text
    /// for each set of columns, and each order of that set:
    ///     for each vector of row sets: keep the placements whose queens share no diagonal
    /// ```
    pub(super) fn build<B: Backend>(
        &mut self,
        backend: B,
        streamed: &SubLattice,
        split: &RowSplit,
        columns: u32,
    ) {
        let queens = split.tail_queens();
        let squares = squares_per_tail(queens);
        let row_sets = split.tail_rows.len().next_multiple_of(B::U64S);
        // This is indexed by queen, then by column and then by row set, so a vector spans row sets.
        let mut diagonals = vec![0; queens * MOST_COLUMNS * row_sets];
        let mut encoded_rows = vec![0; row_sets];
        // The row sets that only pad a vector start with a conflict, so they yield no tail.
        let mut padding = vec![u64::MAX; row_sets];
        for (at, &NumberedRows { row_set, rows }) in split.tail_rows.iter().enumerate() {
            for (queen, row) in members(rows).enumerate() {
                for column in members(columns) {
                    diagonals[(MOST_COLUMNS * queen + column as usize) * row_sets + at] =
                        streamed.diagonals(row, column);
                }
            }
            encoded_rows[at] = encode_rows(squares, rows) + encode_matrix_row(row_set as u32);
            padding[at] = 0;
        }

        let orders = permutations(queens);
        self.ranges.resize(1 << streamed.width(), [0; 2]);
        self.longest_range = 0;
        let mut len = 0;
        for set in subsets_of(columns, queens as u32) {
            let start = len;
            let capacity = len + orders.len() * row_sets + 2 * WIDEST_U64S;
            self.masks.grow_to(capacity);
            self.encoded.grow_to(capacity);
            let mut set_columns = [0; LONGEST_TAIL];
            for (slot, column) in set_columns.iter_mut().zip(members(set)) {
                *slot = column as usize;
            }
            let kept_masks = &mut self.masks[..];
            let kept_encoded = &mut self.encoded[..];
            len = vectorised!(backend, {
                let mut len = len;
                for order in &orders {
                    let columns = order.map(|nth| set_columns[nth % LONGEST_TAIL]);
                    let encoded_columns = backend.splat_u64(encode_columns(squares, columns));
                    for at in (0..row_sets).step_by(B::U64S) {
                        let (mut union, mut conflicts) =
                            (backend.splat(0), backend.load(&padding[at..]));
                        for (queen, &column) in columns[..queens].iter().enumerate() {
                            let mask = backend.load(
                                &diagonals[(MOST_COLUMNS * queen + column) * row_sets + at..],
                            );
                            (union, conflicts) = (union | mask, conflicts | union & mask);
                        }
                        let valid = conflicts.zero_mask_u64();
                        union.compress_u64(valid).store(&mut kept_masks[len..]);
                        (backend.load(&encoded_rows[at..]) | encoded_columns)
                            .compress_u64(valid)
                            .store(&mut kept_encoded[len..]);
                        len += valid.count_ones() as usize;
                    }
                }
                backend.splat_u64(u64::MAX).store(&mut kept_masks[len..]);
                len.next_multiple_of(B::U64S)
            });
            self.ranges[set as usize] = [start as u32, len as u32];
            self.longest_range = self.longest_range.max(len - start);
        }
    }

    /// Returns the start and the end of the tails on the packed column set `columns`.
    pub(super) fn range(&self, columns: u32) -> [u32; 2] {
        self.ranges[columns as usize]
    }

    /// Writes to `selected` the encoding of each tail of `completions` that shares no diagonal with
    /// the mask `head`. Returns the number of those tails.
    ///
    /// # Panics
    /// May panic unless `selected` has space for [`Self::longest_range`] tails of each completion.
    #[inline(always)]
    pub(super) fn select<B: Backend>(
        &self,
        backend: B,
        completions: &[Completion],
        head: u64,
        selected: &mut [u64],
    ) -> usize {
        // A sub-lattice with no queens has an empty head. Setting bit 0 then rejects the padding,
        // and still accepts the empty tail.
        let head = backend.splat_u64(head.max(1));
        let mut len = 0;
        let all_masks = &self.masks[..];
        let all_encoded = &self.encoded[..self.masks.len()];
        for completion in completions {
            let [start, end] = completion.tails.map(|at| at as usize);
            let (masks, encoded) = (&all_masks[start..end], &all_encoded[start..end]);
            assert!(len + masks.len() <= selected.len());
            let minus_first_row = backend.splat_u64(completion.first_row.wrapping_neg());
            for (masks, encoded) in masks.chunks_exact(B::U64S).zip(encoded.chunks_exact(B::U64S)) {
                let compatible = (backend.load(masks) & head).zero_mask_u64();
                let kept = backend.load(encoded).sub_u64(minus_first_row).compress_u64(compatible);
                debug_assert!(len + B::U64S <= selected.len());
                // SAFETY: The assertion above checked that `selected` has space for every vector of
                // this completion, and each iteration advances `len` by at most one vector.
                unsafe { kept.write(selected.as_mut_ptr().add(len)) };
                len += compatible.count_ones() as usize;
            }
        }
        len
    }
}

/// Returns every permutation of `0..len`, each padded with copies of its first element.
fn permutations(len: usize) -> Vec<[usize; LONGEST_TAIL]> {
    let mut orders = vec![[0; LONGEST_TAIL]];
    for last in 1..len {
        for order in std::mem::take(&mut orders) {
            for at in 0..=last {
                let mut longer = order;
                longer[last] = last;
                longer.swap(at, last);
                orders.push(longer);
            }
        }
    }
    for order in &mut orders {
        let first = order[0];
        order[len..].fill(first);
    }
    orders
}
