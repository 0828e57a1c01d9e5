//! A class of an odd board, reduced by the board's eight symmetries.
//!
//! The two mirrors reduce the even rows and the even columns each to one set of a mirror pair. Both
//! come from one list, and transposing the board swaps them. So only the cells in which the rows
//! come no later in that list than the columns' segment are counted.

use std::ops::Range;
use std::sync::OnceLock;

use super::cover::{cover_order, light_cover_order};
use super::effort::effort;
use super::numbering::{Lengths, Location, Numbering};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, subsets_of};
use crate::count::colour::segments::Segments;
use crate::count::colour::tile::{Choice, Tile};

/// The ordered lists that the tiles of a class of an odd board are cut from, here and in `colour/3`.
pub(in crate::count::colour) struct OddLists {
    pub(in crate::count::colour) n: u32,
    pub(in crate::count::colour) heavy: u32,
    /// One set of even lines from each mirror pair. The even rows and V come from this list.
    pub(in crate::count::colour) even: Vec<u32>,
    /// Every set of odd rows.
    pub(in crate::count::colour) odd: Vec<u32>,
}

impl OddLists {
    /// Returns the parity of the rows X. If `heavy` is odd, the heavy colour is black, so its queens
    /// on odd columns are on odd rows.
    pub(in crate::count::colour) fn x_parity(heavy: u32) -> Parity {
        Parity::Even.moved(heavy)
    }

    /// Returns the tile that has every U, and the X, Y and V at these positions of their lists. Even
    /// rows that come after the last V are left out.
    pub(in crate::count::colour) fn tile(
        &self,
        x: Range<usize>,
        y: Range<usize>,
        v: Range<usize>,
    ) -> Tile {
        let n = self.n;
        let images = |set: u32| 1 + u32::from(set != mirror(n, set));
        let even_rows = |position: usize| {
            let set = self.even[position];
            // A cell whose rows precede every V also stands for its transpose.
            Choice::new(RowSet(set), images(set) << u32::from(position < v.start))
        };
        let odd_rows = |position: usize| Choice::new(RowSet(self.odd[position]), 1);
        let rows = |parity: Parity, positions: Range<usize>| match parity {
            Parity::Even => (positions.start..positions.end.min(v.end)).map(even_rows).collect(),
            Parity::Odd => positions.map(odd_rows).collect(),
        };
        let x_parity = Self::x_parity(self.heavy);
        let u_sets = subsets_of(Parity::Odd.lines(n), self.heavy / 2);
        let v_sets = self.even[v.clone()].iter();
        Tile {
            n,
            x_parity,
            x: rows(x_parity, x),
            y: rows(x_parity.moved(1), y),
            u: u_sets.map(|set| Choice::new(ColumnSet(set), 1)).collect(),
            v: v_sets.map(|&set| Choice::new(ColumnSet(set), images(set))).collect(),
            shifts: None,
            divisor: 1,
        }
    }
}

/// The cells of an odd board that have a given number of heavy queens.
pub(super) struct OddClass {
    n: u32,
    heavy: u32,
    /// The segments of the list of even sets that the chunks take V from.
    v_segments: Segments,
    numbering: Numbering,
    /// The lists are made on first use, since numbering does not need them.
    lists: OnceLock<OddLists>,
}

/// Returns the orbits of the sets of `size` even lines under the mirror, each with its lesser set
/// first.
fn mirror_pairs(n: u32, size: u32) -> impl Iterator<Item = Vec<u32>> {
    let sets = subsets_of(Parity::Even.lines(n), size);
    sets.map(move |set| vec![set, mirror(n, set)]).filter(|pair| pair[0] <= pair[1])
}

impl OddClass {
    pub(super) fn new(n: u32, heavy: u32, lengths: Lengths) -> Self {
        let even_sets = mirror_pairs(n, heavy.div_ceil(2)).count();
        let odd_sets = subsets_of(Parity::Odd.lines(n), heavy / 2).count();
        let v_segments = Segments::new(even_sets, lengths.v_or_arc);
        let mut numbering = Numbering::new(n, lengths);
        for v in v_segments.iter() {
            match OddLists::x_parity(heavy) {
                Parity::Even => numbering.push(v.end, odd_sets),
                Parity::Odd => numbering.push(odd_sets, v.end),
            }
        }
        Self { n, heavy, v_segments, numbering, lists: OnceLock::new() }
    }

    fn ordered_lists(&self) -> OddLists {
        let Self { n, heavy, .. } = *self;
        let order = |parity: Parity, orbits: Vec<Vec<u32>>| {
            if parity == OddLists::x_parity(heavy) {
                cover_order(n, parity.lines(n), 0, orbits)
            } else {
                light_cover_order(n, parity.lines(n), orbits)
            }
        };
        let singletons = subsets_of(Parity::Odd.lines(n), heavy / 2).map(|set| vec![set]);
        let even = order(Parity::Even, mirror_pairs(n, heavy.div_ceil(2)).collect());
        let odd = order(Parity::Odd, singletons.collect());
        OddLists { n, heavy, even, odd }
    }
}

impl Class for OddClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.numbering.chunks()
    }

    fn tile(&self, chunk: u64) -> Tile {
        let Location { v_index, x, y, .. } = self.numbering.locate(chunk);
        let lists = self.lists.get_or_init(|| self.ordered_lists());
        lists.tile(x, y, self.v_segments.get(v_index))
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
