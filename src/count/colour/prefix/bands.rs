//! Sorting the streamed row sets into bands that share the rows of a prefix, and choosing how long
//! that is. No count depends on the choice.

use std::cmp::Reverse;

use crate::count::colour::limits::Limits;
use crate::count::colour::lines::{members, moment, subsets, subsets_of};
use crate::count::colour::side::Half;
use crate::count::colour::spread::Room;

/// The fewest and the most queens in a suffix, where a placement has more.
pub(super) const SHORTEST_SUFFIX: usize = 3;
pub(super) const LONGEST_SUFFIX: usize = 5;

/// Row sets that have all but a few rows in common.
pub(super) struct Band {
    /// The shared rows, the most central first, since a queen there attacks the most.
    pub(super) prefix_rows: Vec<u32>,
    /// The number of each row set on its side, and its other rows.
    pub(super) suffix_rows: Vec<(usize, u32)>,
    /// How many queens have the same columns throughout a batch.
    pub(super) first_queens: u32,
    /// The ways to choose a suffix's columns out of the first so many, by their positions.
    choices: Vec<[u8; LONGEST_SUFFIX]>,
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

impl Band {
    /// Bands that have each streamed row set that has `room`, once. Only so many column sets have a weight.
    pub(super) fn cover(
        half: &Half,
        room: &Room,
        column_sets: usize,
        limits: &Limits,
    ) -> Vec<Band> {
        let side = &half.streamed;
        let mut left: Vec<(usize, u32)> = side.rows.iter().map(|rows| rows.0).enumerate().collect();
        left.retain(|&(number, _)| column_sets > 0 && room.fits_rows(number));
        let (queens, mut bands) = (side.queens(), Vec::new());
        // The probes of a band of so many row sets, for each set of columns of so many of its queens.
        let probes = |row_sets: usize, fixed: u32| {
            (row_sets * column_sets) as f32 * group_size(queens)
                / binomial(side.width(), fixed) as f32
        };
        while !left.is_empty() {
            let mut shared = 0;
            for suffix in SHORTEST_SUFFIX..=LONGEST_SUFFIX {
                let (prefix, holders);
                prefix = queens.saturating_sub(suffix as u32).max(queens.min(1));
                (shared, holders) = most_shared(side.n, &left, prefix);
                if probes(holders, prefix) / group_size(prefix)
                    >= limits.fewest_probes[usize::from(suffix > 3)] as f32
                {
                    break;
                }
            }
            let holders = left.extract_if(.., |(_, rows)| *rows & shared == shared);
            let suffix_rows: Vec<_> =
                holders.map(|(number, rows)| (number, rows ^ shared)).collect();
            let mut prefix_rows: Vec<u32> = members(shared).collect();
            prefix_rows.sort_by_key(|&row| moment(side.n, 1 << row));
            // Each of the first queens filters the whole index once for each set of their columns.
            let filtered = |first: u32| {
                (binomial(side.width(), first) * first as usize) as f32
                    * group_size(half.indexed.queens())
            };
            let affordable = |&first: &u32| {
                filtered(first) * limits.probes_per_filtered as f32 <= probes(suffix_rows.len(), 0)
            };
            let needed = |&first: &u32| probes(suffix_rows.len(), first - 1) > limits.batch as f32;
            let first_queens = (1..=shared.count_ones())
                .take_while(|first| needed(first) && (*first == 1 || affordable(first)))
                .count() as u32;
            let positions = |chosen: u32| {
                let mut positions = members(chosen);
                // No prefix leaves a sixteenth column, so that position stands for none.
                [(); LONGEST_SUFFIX].map(|()| positions.next().unwrap_or(15) as u8)
            };
            let choices = subsets(side.width() - shared.count_ones(), queens - shared.count_ones());
            bands.push(Band {
                prefix_rows,
                suffix_rows,
                first_queens,
                choices: choices.map(positions).collect(),
            });
        }
        bands
    }

    /// Queens in each suffix.
    pub(super) fn suffix_queens(&self) -> usize {
        self.suffix_rows[0].1.count_ones() as usize
    }

    /// The ways to choose a suffix's columns out of so many, by their positions.
    #[inline(always)]
    pub(super) fn choices(&self, columns: u32) -> &[[u8; LONGEST_SUFFIX]] {
        &self.choices[..binomial(columns, self.suffix_queens() as u32)]
    }
}

/// The `size` rows that the most of `sets` have, of those the most central; and how many have them.
fn most_shared(n: u32, sets: &[(usize, u32)], size: u32) -> (u32, usize) {
    let mut candidates: Vec<u32> =
        sets.iter().flat_map(|&(_, rows)| subsets_of(rows, size)).collect();
    candidates.sort_unstable();
    let alike = candidates.chunk_by(|a, b| a == b).map(|alike| (alike[0], alike.len()));
    alike.min_by_key(|&(rows, holders)| (Reverse(holders), moment(n, rows))).unwrap_or_default()
}
