//! Chooses which rows of each streamed row set belong to the head, and which to the tail. Row sets
//! with the same head rows share their heads. No count depends on the choice.

use std::cmp::Reverse;

use super::limits::Limits;
use super::moment_bound::MomentBound;
use super::sub_lattice::SubLattice;
use crate::count::colour::lines::{members, moment, subsets_of};

/// The most queens in a tail.
pub(super) const LONGEST_TAIL: usize = 4;

/// Some streamed row sets, split into the head rows that they share and the tail rows of each.
pub(super) struct RowSplit {
    /// The shared rows. The most central row is first, since a queen there attacks the most.
    pub(super) head_rows: Vec<u32>,
    /// The remaining rows of each row set.
    pub(super) tail_rows: Vec<NumberedRows>,
}

/// All or some of the rows of a streamed row set.
#[derive(Clone, Copy)]
pub(super) struct NumberedRows {
    /// The position of the row set in [`SubLattice::rows`].
    pub(super) row_set: usize,
    /// A bit for each row.
    pub(super) rows: u32,
}

impl RowSplit {
    /// Assigns each streamed row set that meets `bound` to one split, greedily. `column_sets` is
    /// the number of streamed column sets whose weight is not zero.
    pub(super) fn cover(
        streamed: &SubLattice,
        bound: &MomentBound,
        column_sets: usize,
        limits: &Limits,
    ) -> Vec<Self> {
        let mut remaining = Vec::new();
        for (row_set, rows) in streamed.rows.iter().enumerate() {
            if column_sets > 0 && bound.allows_streamed_rows(row_set) {
                remaining.push(NumberedRows { row_set, rows: rows.0 });
            }
        }
        let mut splits = Vec::new();
        while !remaining.is_empty() {
            let shared = choose_head_rows(streamed, &remaining, column_sets, limits);
            let tail_rows = remaining
                .extract_if(.., |set| set.rows & shared == shared)
                .map(|set| NumberedRows { rows: set.rows ^ shared, ..set })
                .collect();
            let mut head_rows: Vec<u32> = members(shared).collect();
            head_rows.sort_by_key(|&row| moment(streamed.n, 1 << row));
            splits.push(Self { head_rows, tail_rows });
        }
        splits
    }

    /// Returns the number of queens in each tail.
    pub(super) fn tail_queens(&self) -> usize {
        self.tail_rows[0].rows.count_ones() as usize
    }
}

/// Returns the head rows for the next split of `sets`. They leave three rows for the tail if each
/// head then has enough tails to justify the cost of its layers, and otherwise four.
fn choose_head_rows(
    streamed: &SubLattice,
    sets: &[NumberedRows],
    column_sets: usize,
    limits: &Limits,
) -> u32 {
    let queens = streamed.queens();
    // The head has at least one queen, unless the placement has none.
    let head_queens = |tail: usize| queens.saturating_sub(tail as u32).max(queens.min(1));
    let longer_head = head_queens(LONGEST_TAIL - 1);
    let (shared, row_sets) = most_shared(streamed.n, sets, longer_head);
    let tails = (row_sets * column_sets) as f32 * estimated_group_size(queens);
    let heads = binomial(streamed.width(), longer_head) as f32 * estimated_group_size(longer_head);
    if tails >= heads * limits.fewest_tails as f32 {
        shared
    } else {
        most_shared(streamed.n, sets, head_queens(LONGEST_TAIL)).0
    }
}

/// Returns the `size` rows that are contained in the most of `sets`, and the number of sets that
/// contain them. A tie goes to the most central rows.
fn most_shared(n: u32, sets: &[NumberedRows], size: u32) -> (u32, usize) {
    let mut candidates: Vec<u32> = sets.iter().flat_map(|set| subsets_of(set.rows, size)).collect();
    candidates.sort_unstable();
    let counted = candidates.chunk_by(|a, b| a == b).map(|copies| (copies[0], copies.len()));
    counted.min_by_key(|&(rows, count)| (Reverse(count), moment(n, rows))).unwrap_or_default()
}

/// Returns the number of ways to choose `size` items out of `all`.
fn binomial(all: u32, size: u32) -> usize {
    (0..size as usize)
        .fold(1, |ways, taken| ways * (all as usize).saturating_sub(taken) / (taken + 1))
}

/// Estimates the number of placements in a group. There are `queens`! orders of the columns, and
/// any two queens are compatible about nine times in ten.
fn estimated_group_size(queens: u32) -> f32 {
    (1..=queens).map(|queen| queen as f32 * 0.89f32.powi(queen as i32 - 1)).product()
}
