//! Going round the columns: when each colour is joined, and when the two are multiplied.
//!
//! A *stretch* is the column cuts between two of a colour's even columns. They share their indexed groups,
//! so one join serves all of them.

use std::ops::Range;
use std::sync::Arc;

use crate::count::colour::central_moment::{Moments, least_central_moment};
use crate::count::colour::lattice::{Lattice, Lattices, MOST_GAP};
use crate::count::colour::lines::{Parity, lifted, packed, shifted};
use crate::count::colour::tile::{Choice, Tile};

/// One step of a slab.
pub(in crate::count::colour::torus) enum Step {
    /// Count every shape of the colour with this number, in place of its last counts.
    Join(usize, Stretch),
    /// Add up the products of the two colours' latest counts.
    Multiply(Cut),
}

/// One cut of the columns, for one set V.
pub(in crate::count::colour::torus) struct Cut {
    /// The number of V in the tile.
    pub(in crate::count::colour::torus) v: usize,
    /// For each colour, which of its stretch's liftings the cut has.
    pub(in crate::count::colour::torus) liftings: [usize; 2],
}

/// The columns of one join.
pub(in crate::count::colour::torus) struct Stretch {
    /// The indexed columns, lifted.
    pub(in crate::count::colour::torus) even_columns: u64,
    /// The sets of streamed columns.
    pub(in crate::count::colour::torus) lattice: Arc<Lattice>,
    /// The column of the board that the lattice starts at. It has every second one from there.
    pub(in crate::count::colour::torus) first_column: u32,
    /// A pass with less central_moment than this leaves no room for the queens, so all of its counts are 0.
    pub(in crate::count::colour::torus) least_row_moment: u32,
    /// How many sets U there are.
    pub(in crate::count::colour::torus) column_sets: usize,
    /// For each lifting of the odd columns in turn, an entry for each set U.
    pub(in crate::count::colour::torus) entries: Vec<Entry>,
    /// The cuts that it serves.
    cuts: Range<u32>,
}

/// Where a join leaves the count of one set of odd columns.
#[derive(Clone, Copy)]
pub(in crate::count::colour::torus) struct Entry {
    /// The number of the set in the lattice.
    pub(in crate::count::colour::torus) line: u16,
    /// What the count is to be multiplied by.
    pub(in crate::count::colour::torus) weight: u16,
}

/// The columns of one colour of a tile, for one set V.
pub(in crate::count::colour::torus) struct Columns {
    pub(in crate::count::colour::torus) even: u32,
    /// Each set of odd columns, and what its counts are multiplied by.
    pub(in crate::count::colour::torus) odd: Vec<(u32, u16)>,
}

/// The steps for `tile`, where each colour's lattices have at most the given gap.
pub(super) fn steps(tile: &Tile, widest_gaps: [u32; 2], lattices: &Lattices) -> Vec<Step> {
    let [even, odd] = Parity::BOTH.map(|parity| parity.lines(tile.n));
    let cuts = tile.column_shifts();
    let mut steps = Vec::new();
    for (number, v) in tile.v.iter().enumerate() {
        // The weights of U go with the heavy counts, which are the smaller. V's own is applied last.
        let unweighted = Choice { weight: 1, ..*v };
        let heavy = tile.u.iter().map(|u| (u.set.0, u.weight_with(&unweighted) as u16));
        let light = tile.u.iter().map(|u| (u.set.0 ^ odd, 1));
        let columns = [
            Columns { even: v.set.0, odd: heavy.collect() },
            Columns { even: v.set.0 ^ even, odd: light.collect() },
        ];
        let mut served = [0..0, 0..0];
        for cut in cuts.clone() {
            for colour in 0..2 {
                if !served[colour].contains(&cut) {
                    let stretch = Stretch::new(
                        tile.n,
                        &columns[colour],
                        cut..cuts.end,
                        widest_gaps[colour],
                        lattices,
                    );
                    served[colour] = stretch.cuts.clone();
                    steps.push(Step::Join(colour, stretch));
                }
            }
            let liftings = served.each_ref().map(|cuts| (cut / 2 - cuts.start / 2) as usize);
            steps.push(Step::Multiply(Cut { v: number, liftings }));
        }
    }
    steps
}

impl Stretch {
    /// The stretch with the first of `cuts`, and as many more as share its groups and fit in `widest_gap`.
    pub(in crate::count::colour::torus) fn new(
        n: u32,
        columns: &Columns,
        cuts: Range<u32>,
        widest_gap: u32,
        lattices: &Lattices,
    ) -> Self {
        let span = n / 2;
        let start = cuts.start % n.max(1);
        let even_columns = lifted(n, columns.even, start);
        let to_even = (even_columns >> start).trailing_zeros() + 1;
        let most_liftings = widest_gap.min(MOST_GAP as u32) + 1;
        let len = (cuts.len() as u32).min(to_even).min(2 * most_liftings - start % 2);

        let (first, last) = (start / 2, (start + len - 1) / 2);
        let queens = columns.odd[0].0.count_ones();
        let lattice = lattices.get(span, last - first, queens);
        let even_moments = Moments::of(even_columns >> (2 * first));
        let mut entries = Vec::new();
        let mut column_moment = 0;
        for lifting in first..=last {
            for &(odd, weight) in &columns.odd {
                let set = shifted(span, packed(odd), lifting % span.max(1)) << (lifting - first);
                entries.push(Entry { line: lattice.number(set), weight });
                let odd =
                    u64::from(shifted(n, odd, 2 * lifting % n.max(1))) << (2 * (lifting - first));
                column_moment = column_moment.max((even_moments + Moments::of(odd)).central());
            }
        }
        let all_queens = queens + even_columns.count_ones();
        Self {
            even_columns,
            lattice: Arc::clone(lattice),
            first_column: 2 * first + 1,
            least_row_moment: least_central_moment(all_queens).saturating_sub(column_moment),
            column_sets: columns.odd.len(),
            entries,
            cuts: cuts.start..cuts.start + len,
        }
    }
}
