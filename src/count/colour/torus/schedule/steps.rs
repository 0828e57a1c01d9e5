//! The steps of a slab as the columns shift round the torus: when each colour is joined, and when the
//! two colours' counts are multiplied.
//!
//! A *cut range* is a range of column cuts between two of a colour's even columns. Its cuts have the
//! same indexed groups, so one join serves them all. They differ only in their *lifting*, which is
//! how many of the board's odd columns are before the cut.

use std::ops::Range;
use std::sync::Arc;

use crate::count::colour::central_moment::{Moments, least_central_moment};
use crate::count::colour::lattice::{Lattice, Lattices, MOST_GAP};
use crate::count::colour::lines::{Parity, lifted, packed, shifted};
use crate::count::colour::tile::{Choice, Tile};

/// One step of a slab.
pub(in crate::count::colour::torus) enum Step {
    /// Replaces the counts of a colour (0 for heavy, 1 for light) with those of a cut range.
    Join(usize, CutRange),
    /// Adds up the products of the two colours' latest counts.
    Multiply(Cut),
}

/// One cut of the columns, for one set V.
pub(in crate::count::colour::torus) struct Cut {
    /// The index of V in the tile.
    pub v: usize,
    /// For each colour, the index of this cut's lifting among those of the latest cut range.
    pub liftings: [usize; 2],
}

/// A cut range of one colour, with the columns of the join that serves it.
pub(in crate::count::colour::torus) struct CutRange {
    /// The indexed columns, lifted.
    pub even_columns: u64,
    /// The sets of streamed columns.
    pub lattice: Arc<Lattice>,
    /// The position on the board of the lattice's column 0. Its column c is at `first_column + 2c`.
    pub first_column: u32,
    /// A pass with a smaller central moment fails the moment bound, so all of its counts are 0.
    pub least_row_moment: u32,
    /// The number of sets U.
    pub column_sets: usize,
    /// An entry for each set U at the first lifting, then for each at the second, and so on.
    pub entries: Vec<Entry>,
    cuts: Range<u32>,
}

/// The location of the count of one set of odd columns in a join's matrices, and its weight.
#[derive(Clone, Copy)]
pub(in crate::count::colour::torus) struct Entry {
    /// The line of the matrices, which is the number of the set in the lattice.
    pub line: u16,
    /// The factor by which the count is multiplied.
    pub weight: u16,
}

/// The columns of one colour of a tile, for one set V.
pub(in crate::count::colour::torus) struct Columns {
    pub even: u32,
    /// Each set of odd columns, with the factor by which its counts are multiplied.
    pub odd: Vec<(u32, u16)>,
}

/// Returns the steps for `tile`. The gap of each colour's lattices is at most its `widest_gaps`.
pub(super) fn steps(tile: &Tile, widest_gaps: [u32; 2], lattices: &Lattices) -> Vec<Step> {
    let [even, odd] = Parity::BOTH.map(|parity| parity.lines(tile.n));
    let cuts = tile.column_shifts();
    let mut steps = Vec::new();
    for (v_index, v) in tile.v.iter().enumerate() {
        // The weights of U go with the heavy counts, which are smaller. V's weight is applied last.
        let unweighted = Choice { weight: 1, ..*v };
        let heavy = tile.u.iter().map(|u| (u.set.0, u.weight_with(&unweighted) as u16));
        let light = tile.u.iter().map(|u| (u.set.0 ^ odd, 1));
        let columns = [
            Columns { even: v.set.0, odd: heavy.collect() },
            Columns { even: v.set.0 ^ even, odd: light.collect() },
        ];
        // These are the cuts that each colour's latest join serves.
        let mut served = [0..0, 0..0];
        for cut in cuts.clone() {
            for colour in 0..2 {
                if !served[colour].contains(&cut) {
                    let gap = widest_gaps[colour];
                    let range =
                        CutRange::new(tile.n, &columns[colour], cut..cuts.end, gap, lattices);
                    served[colour] = range.cuts.clone();
                    steps.push(Step::Join(colour, range));
                }
            }
            let liftings = served.each_ref().map(|cuts| (cut / 2 - cuts.start / 2) as usize);
            steps.push(Step::Multiply(Cut { v: v_index, liftings }));
        }
    }
    steps
}

impl CutRange {
    /// Returns the longest cut range at the start of `cuts` whose lattice fits in `widest_gap`.
    pub fn new(
        n: u32,
        columns: &Columns,
        cuts: Range<u32>,
        widest_gap: u32,
        lattices: &Lattices,
    ) -> Self {
        let span = n / 2;
        let start = cuts.start % n.max(1);
        let even_columns = lifted(n, columns.even, start);
        let cuts_with_same_groups = (even_columns >> start).trailing_zeros() + 1;
        // Two consecutive cuts have each lifting, and each lifting after the first widens the gap.
        let cuts_that_fit = 2 * (widest_gap.min(MOST_GAP as u32) + 1) - start % 2;
        let len = (cuts.len() as u32).min(cuts_with_same_groups).min(cuts_that_fit);

        let first_lifting = start / 2;
        let gap = (start + len - 1) / 2 - first_lifting;
        let queens = columns.odd[0].0.count_ones();
        let lattice = lattices.get(span, gap, queens);
        let even_moments = Moments::of(even_columns >> (2 * first_lifting));
        let mut entries = Vec::new();
        let mut largest_column_moment = 0;
        for offset in 0..=gap {
            let lifting = first_lifting + offset;
            for &(odd, weight) in &columns.odd {
                let set = shifted(span, packed(odd), lifting % span.max(1)) << offset;
                entries.push(Entry { line: lattice.number(set), weight });
                let odd_columns =
                    u64::from(shifted(n, odd, 2 * lifting % n.max(1))) << (2 * offset);
                let column_moment = (even_moments + Moments::of(odd_columns)).central();
                largest_column_moment = largest_column_moment.max(column_moment);
            }
        }
        let least_moment = least_central_moment(queens + even_columns.count_ones());
        Self {
            even_columns,
            lattice: Arc::clone(lattice),
            first_column: 2 * first_lifting + 1,
            least_row_moment: least_moment.saturating_sub(largest_column_moment),
            column_sets: columns.odd.len(),
            entries,
            cuts: cuts.start..cuts.start + len,
        }
    }
}
