//! The moment bound, which rules out row sets and column sets before they are joined.
//!
//! The queens of a cell need the central moments of its rows and of its columns to add up to a
//! certain minimum. A set is ruled out if it falls short even with the best of the other sets.

use super::sub_lattice::{Colour, SubLattice};
use crate::count::colour::central_moment::{Moments, least_central_moment};

/// The largest central moments that each set of one colour's cells can reach.
pub(super) struct MomentBound {
    rows: LargestMoments,
    columns: LargestMoments,
    /// The least sum of the two central moments that the colour's queens need.
    needed: u32,
}

/// For the rows or for the columns, the largest central moment that each set reaches in union with
/// any set of the other sub-lattice.
struct LargestMoments {
    indexed: Vec<u32>,
    streamed: Vec<u32>,
    /// The largest central moment of any union.
    overall: u32,
}

impl LargestMoments {
    fn new(indexed: Vec<Moments>, streamed: Vec<Moments>) -> Self {
        let largest = |sets: &[Moments], others: &[Moments]| -> Vec<u32> {
            let with_best_other =
                |&set: &Moments| others.iter().map(|&other| (set + other).central()).max();
            sets.iter().map(|set| with_best_other(set).unwrap_or(0)).collect()
        };
        let of_indexed = largest(&indexed, &streamed);
        let overall = of_indexed.iter().copied().max().unwrap_or(0);
        Self { indexed: of_indexed, streamed: largest(&streamed, &indexed), overall }
    }
}

impl MomentBound {
    pub(super) fn new(Colour { indexed, streamed }: &Colour) -> Self {
        let rows = |sub_lattice: &SubLattice| {
            sub_lattice.rows.iter().map(|set| Moments::of(set.0.into())).collect()
        };
        let columns = |sub_lattice: &SubLattice| {
            sub_lattice.columns.iter().map(|set| Moments::of(set.0.into())).collect()
        };
        Self {
            rows: LargestMoments::new(rows(indexed), rows(streamed)),
            columns: LargestMoments::new(columns(indexed), columns(streamed)),
            needed: least_central_moment(indexed.queens() + streamed.queens()),
        }
    }

    /// Returns whether any cell with this indexed group meets the bound.
    pub(super) fn allows_indexed_group(&self, row_set: usize, column_set: usize) -> bool {
        self.rows.indexed[row_set] + self.columns.indexed[column_set] >= self.needed
    }

    /// Returns whether any cell with this streamed row set meets the bound.
    pub(super) fn allows_streamed_rows(&self, row_set: usize) -> bool {
        self.rows.streamed[row_set] + self.columns.overall >= self.needed
    }

    /// Returns whether any cell with this streamed column set meets the bound.
    pub(super) fn allows_streamed_columns(&self, column_set: usize) -> bool {
        self.columns.streamed[column_set] + self.rows.overall >= self.needed
    }
}
