//! Sorting the streamed row sets into sheaves that share the rows of a prefix, and choosing how long
//! that is. No count depends on the choice.

use std::cmp::Reverse;

use super::limits::Limits;
use super::room::Room;
use super::side::Colour;
use crate::count::colour::lines::{members, moment, subsets_of};

/// The most queens in a suffix.
pub(super) const LONGEST_SUFFIX: usize = 5;

/// Row sets that have all but a few rows in common.
pub(super) struct Sheaf {
    /// The shared rows, the most central first, since a queen there attacks the most.
    pub(super) prefix_rows: Vec<u32>,
    /// The number of each row set on its side, and its other rows.
    pub(super) suffix_rows: Vec<(usize, u32)>,
    /// How many queens have the same columns throughout a batch.
    pub(super) first_queens: u32,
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

/// Predicts the work of a sheaf.
struct Work<'a> {
    colour: &'a Colour,
    /// The streamed column sets that have a weight.
    column_sets: usize,
    limits: &'a Limits,
}

impl Work<'_> {
    /// How many probes `row_sets` row sets give once the columns of the `first` queens are fixed.
    fn probes(&self, row_sets: usize, first: u32) -> f32 {
        let side = &self.colour.streamed;
        (row_sets * self.column_sets) as f32 * group_size(side.queens())
            / binomial(side.width(), first) as f32
    }

    /// Chooses the rows that the next sheaf's prefixes stand on. The prefix is as long as it can be
    /// while each one still has enough probes to pay for its layers.
    fn shared_rows(&self, left: &[(usize, u32)]) -> u32 {
        let (side, mut shared) = (&self.colour.streamed, 0);
        let [for_three, for_four] = self.limits.fewest_probes;
        for (suffix, fewest) in [(3, for_three), (4, for_four), (LONGEST_SUFFIX as u32, 0)] {
            let prefix = side.queens().saturating_sub(suffix).max(side.queens().min(1));
            let sharing;
            (shared, sharing) = most_shared(side.n, left, prefix);
            if self.probes(sharing, prefix) / group_size(prefix) >= fewest as f32 {
                break;
            }
        }
        shared
    }

    /// How many of a prefix's first queens keep to one set of columns throughout a batch. Each one
    /// shortens the batches, and costs more filtering.
    fn first_queens(&self, row_sets: usize, prefix: u32) -> u32 {
        let Colour { indexed, streamed } = self.colour;
        // Each such queen filters the whole index again for every set of their columns.
        let filtered = |first: u32| {
            (binomial(streamed.width(), first) * first as usize) as f32
                * group_size(indexed.queens())
        };
        let affordable = |first: u32| {
            filtered(first) * self.limits.probes_per_filtered as f32 <= self.probes(row_sets, 0)
        };
        let needed = |first: u32| self.probes(row_sets, first - 1) > self.limits.batch as f32;
        (1..=prefix).take_while(|&first| needed(first) && (first == 1 || affordable(first))).count()
            as u32
    }
}

impl Sheaf {
    /// Shares the streamed row sets out among sheaves, leaving out those that fail the moment bound
    /// in `room`. `column_sets` is the number of streamed column sets whose weight is not zero.
    pub(super) fn cover(
        colour: &Colour,
        room: &Room,
        column_sets: usize,
        limits: &Limits,
    ) -> Vec<Sheaf> {
        let (side, work) = (&colour.streamed, Work { colour, column_sets, limits });
        let mut left: Vec<(usize, u32)> = side.rows.iter().map(|rows| rows.0).enumerate().collect();
        left.retain(|&(number, _)| column_sets > 0 && room.fits_rows(number));
        let mut sheaves = Vec::new();
        while !left.is_empty() {
            let shared = work.shared_rows(&left);
            let sharing = left.extract_if(.., |(_, rows)| *rows & shared == shared);
            let suffix_rows: Vec<_> =
                sharing.map(|(number, rows)| (number, rows ^ shared)).collect();
            let (mut prefix_rows, prefix): (Vec<u32>, _) =
                (members(shared).collect(), shared.count_ones());
            prefix_rows.sort_by_key(|&row| moment(side.n, 1 << row));
            sheaves.push(Sheaf {
                first_queens: work.first_queens(suffix_rows.len(), prefix),
                prefix_rows,
                suffix_rows,
            });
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
