//! Sorting the streamed row sets into sheaves that share the rows of a prefix, and choosing how long
//! that is. No count depends on the choice.

use std::cmp::Reverse;

use super::limits::Limits;
use super::room::Room;
use super::side::Side;
use crate::count::colour::lines::{members, moment, subsets_of};

/// The most queens in a suffix.
pub(super) const LONGEST_SUFFIX: usize = 4;

/// Row sets that have all but a few rows in common.
pub(super) struct Sheaf {
    /// The shared rows, the most central first, since a queen there attacks the most.
    pub(super) prefix_rows: Vec<u32>,
    /// The number of each row set on its side, and its other rows.
    pub(super) suffix_rows: Vec<(usize, u32)>,
}

/// The ways to choose `size` of `all`.
fn binomial(all: u32, size: u32) -> usize {
    (0..size as usize)
        .fold(1, |ways, taken| ways * (all as usize).saturating_sub(taken) / (taken + 1))
}

/// Roughly the placements in a group of so many queens: any two are at peace about nine times in ten.
fn group_size(queens: u32) -> f32 {
    (1..=queens).map(|queen| queen as f32 * 0.89f32.powi(queen as i32 - 1)).product()
}

/// Chooses the rows that the prefixes of a sheaf of `left` stand on. They leave three queens for the suffix
/// if each prefix then has enough probes, with so many `column_sets`, to pay for its layers.
fn shared_rows(side: &Side, left: &[(usize, u32)], column_sets: usize, limits: &Limits) -> u32 {
    let prefix =
        |suffix: usize| side.queens().saturating_sub(suffix as u32).max(side.queens().min(1));
    let longer = prefix(LONGEST_SUFFIX - 1);
    let (shared, sharing) = most_shared(side.n, left, longer);
    let probes = (sharing * column_sets) as f32 * group_size(side.queens());
    let prefixes = binomial(side.width(), longer) as f32 * group_size(longer);
    if probes >= prefixes * limits.fewest_probes as f32 {
        shared
    } else {
        most_shared(side.n, left, prefix(LONGEST_SUFFIX)).0
    }
}

impl Sheaf {
    /// Shares the streamed row sets out among sheaves, leaving out those that fail the moment bound
    /// in `room`. `column_sets` is the number of streamed column sets whose weight is not zero.
    pub(super) fn cover(
        side: &Side,
        room: &Room,
        column_sets: usize,
        limits: &Limits,
    ) -> Vec<Sheaf> {
        let mut left: Vec<(usize, u32)> = side.rows.iter().map(|rows| rows.0).enumerate().collect();
        left.retain(|&(number, _)| column_sets > 0 && room.fits_rows(number));
        let mut sheaves = Vec::new();
        while !left.is_empty() {
            let shared = shared_rows(side, &left, column_sets, limits);
            let sharing = left.extract_if(.., |(_, rows)| *rows & shared == shared);
            let suffix_rows: Vec<_> =
                sharing.map(|(number, rows)| (number, rows ^ shared)).collect();
            let mut prefix_rows: Vec<u32> = members(shared).collect();
            prefix_rows.sort_by_key(|&row| moment(side.n, 1 << row));
            sheaves.push(Sheaf { prefix_rows, suffix_rows });
        }
        sheaves
    }

    /// Queens in each suffix.
    pub(super) fn suffix_queens(&self) -> usize {
        self.suffix_rows[0].1.count_ones() as usize
    }
}

/// Finds the `size` rows that the most of `sets` contain, and how many contain them. A tie goes to
/// the most central rows.
fn most_shared(n: u32, sets: &[(usize, u32)], size: u32) -> (u32, usize) {
    let mut candidates: Vec<u32> =
        sets.iter().flat_map(|&(_, rows)| subsets_of(rows, size)).collect();
    candidates.sort_unstable();
    let alike = candidates.chunk_by(|a, b| a == b).map(|alike| (alike[0], alike.len()));
    alike.min_by_key(|&(rows, sharing)| (Reverse(sharing), moment(n, rows))).unwrap_or_default()
}
