//! A class of an odd board, up to the eight symmetries.
//!
//! The two mirrors let the even rows and the even columns each be one of a set and its image. The
//! transposition swaps those two, so the rows come no later in their common list than the columns.

use std::ops::Range;
use std::sync::OnceLock;

use super::effort::effort;
use super::order::{by_shared_light_rows, by_shared_rows};
use super::segments::{Lengths, Numbering, Place, Segments};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, subsets_of};
use crate::count::colour::tile::{Choice, Tile};

pub(super) struct OddClass {
    n: u32,
    heavy: u32,
    /// Of the list of even sets, for V.
    v_segments: Segments,
    numbering: Numbering,
    /// The even sets, and the sets of odd rows, in order. Only computing a chunk needs them.
    lists: OnceLock<[Vec<u32>; 2]>,
}

/// Each set of `size` even lines, with its mirror image.
fn mirror_pairs(n: u32, size: u32) -> impl Iterator<Item = Vec<u32>> {
    let sets = subsets_of(Parity::Even.lines(n), size);
    sets.map(move |set| vec![set, mirror(n, set)]).filter(|pair| pair[0] <= pair[1])
}

impl OddClass {
    pub(super) fn new(n: u32, heavy: u32, lengths: Lengths) -> Self {
        let v_segments =
            Segments::new(mirror_pairs(n, heavy.div_ceil(2)).count(), lengths.v_or_arc);
        let odd_sets = subsets_of(Parity::Odd.lines(n), heavy / 2).count();
        let mut numbering = Numbering::new(n, lengths);
        for segment in 0..v_segments.count {
            let even_sets = v_segments.get(segment).end;
            match x_parity(heavy) {
                Parity::Even => numbering.push(even_sets, odd_sets),
                Parity::Odd => numbering.push(odd_sets, even_sets),
            }
        }
        Self { n, heavy, v_segments, numbering, lists: OnceLock::new() }
    }

    fn ordered_lists(&self) -> [Vec<u32>; 2] {
        let (n, heavy) = (self.n, self.heavy);
        let odd_sets = subsets_of(Parity::Odd.lines(n), heavy / 2).map(|set| vec![set]).collect();
        let order = |parity: Parity, images: Vec<Vec<u32>>| {
            if parity == x_parity(heavy) {
                by_shared_rows(n, parity.lines(n), 0, images)
            } else {
                by_shared_light_rows(n, parity.lines(n), images)
            }
        };
        [
            order(Parity::Even, mirror_pairs(n, heavy.div_ceil(2)).collect()),
            order(Parity::Odd, odd_sets),
        ]
    }
}

/// An odd number of heavy queens are black, so those on odd columns are on odd rows.
fn x_parity(heavy: u32) -> Parity {
    Parity::Even.moved(heavy)
}

impl Class for OddClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.numbering.chunks
    }

    fn tile(&self, chunk: u64) -> Tile {
        let (n, x_parity) = (self.n, x_parity(self.heavy));
        let Place { v, x, y, .. } = self.numbering.place(chunk);
        let ([even, odd], v) =
            (self.lists.get_or_init(|| self.ordered_lists()), self.v_segments.get(v));
        let images = |set: u32| 1 + u32::from(set != mirror(n, set));
        let rows = |parity: Parity, segment: Range<usize>| {
            let choice = |at: usize| {
                let (set, weight) = match parity {
                    Parity::Even => (even[at], images(even[at]) << u32::from(at < v.start)),
                    Parity::Odd => (odd[at], 1),
                };
                Choice::new(RowSet(set), weight)
            };
            segment.map(choice).collect()
        };
        let column = |set: u32, weight: u32| Choice::new(ColumnSet(set), weight);
        Tile {
            n,
            x_parity,
            x: rows(x_parity, x),
            y: rows(x_parity.moved(1), y),
            u: subsets_of(Parity::Odd.lines(n), self.heavy / 2).map(|set| column(set, 1)).collect(),
            v: even[v.clone()].iter().map(|&set| column(set, images(set))).collect(),
            shifts: None,
            divisor: 1,
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
