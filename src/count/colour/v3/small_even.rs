//! A class of a small even board, reduced by the board's eight symmetries only. With the torus, the
//! few bracelets of such a board would leave most lanes empty and most ranks tied.
//!
//! The rotation by 180° and the two transpositions can move any of X, Y, U and V to V's place, so
//! only the cells in which V is in the highest segment of ranks are counted. Neighbours in the
//! lists of rows share all but three rows, which suits the small-board join.

use std::ops::Range;

use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, packed, subsets_of};
use crate::count::colour::segments::Segments;
use crate::count::colour::tile::{Choice, Tile};
use crate::count::colour::v2::{self, cover_order, light_cover_order};

/// The most sets X or Y in a chunk. With more, more row sets share each head, but there are fewer
/// chunks to balance the load with.
const ROW_SETS: usize = 35;
/// The most sets V in a chunk. With more, more sets share each listing of heads, but more ranks tie.
const COLUMN_SETS: usize = 12;

/// The cells of a small even board that have a given number of heavy queens.
pub(super) struct SmallEvenClass {
    n: u32,
    heavy: u32,
    /// Every set of odd lines, in order. X and U come from this list.
    odd: Vec<RankedSet>,
    /// Every set of even lines, in order. Y comes from this list.
    even: Vec<RankedSet>,
    /// The set V of each rank.
    v: Vec<u32>,
    chunks: Vec<Location>,
}

/// A set of lines and its rank.
struct RankedSet {
    set: u32,
    rank: usize,
}

/// The sets that one chunk has.
struct Location {
    /// The ranks of its sets V.
    ranks: Range<usize>,
    /// The positions of its sets X, among the odd sets whose rank is below `ranks.end`.
    x: Range<usize>,
    /// The positions of its sets Y, among the even sets whose rank is below `ranks.end`.
    y: Range<usize>,
}

impl SmallEvenClass {
    pub(super) fn new(n: u32, heavy: u32) -> Self {
        let [even_lines, odd_lines] = Parity::BOTH.map(|parity| parity.lines(n));
        let singletons = |lines: u32| subsets_of(lines, heavy / 2).map(|set| vec![set]).collect();
        let odd = cover_order(n, odd_lines, 0, singletons(odd_lines));
        let even = light_cover_order(n, even_lines, singletons(even_lines));

        let mut rank_of = vec![None; 1 << (n / 2)];
        let mut v = Vec::new();
        for &set in &odd {
            if rank_of[packed(set) as usize].is_none() {
                rank_of[packed(set) as usize] = Some(v.len());
                // Outside the balanced class, the complement has another size and is never read.
                rank_of[packed(set ^ odd_lines) as usize] = Some(v.len());
                v.push(mirror(n, set));
            }
        }
        let rank = |odd_set: u32| rank_of[packed(odd_set) as usize].expect("every set has a rank");
        let odd = odd.into_iter().map(|set| RankedSet { set, rank: rank(set) }).collect();
        let even =
            even.into_iter().map(|set| RankedSet { set, rank: rank(mirror(n, set)) }).collect();

        let sets_per_rank = if 2 * heavy == n { 2 } else { 1 };
        let mut chunks = Vec::new();
        for ranks in Segments::new(v.len(), COLUMN_SETS).iter() {
            let rows = Segments::new(ranks.end * sets_per_rank, ROW_SETS);
            for x in rows.iter() {
                for y in rows.iter() {
                    chunks.push(Location { ranks: ranks.clone(), x: x.clone(), y });
                }
            }
        }
        Self { n, heavy, odd, even, v, chunks }
    }
}

impl Class for SmallEvenClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.chunks.len() as u64
    }

    fn tile(&self, chunk: u64) -> Tile {
        let Location { ranks, x, y } = &self.chunks[chunk as usize];
        let is_included = |lines: &&RankedSet| lines.rank < ranks.end;
        let is_outranked = |lines: &RankedSet| lines.rank < ranks.start;
        let row_choice = |rows: &RankedSet| Choice {
            set: RowSet(rows.set),
            weight: 1,
            is_outranked: is_outranked(rows),
        };
        let rows = |list: &[RankedSet], segment: &Range<usize>| {
            let included = list.iter().filter(is_included);
            included.skip(segment.start).take(segment.len()).map(row_choice).collect()
        };
        let u_choice =
            |u: &RankedSet| Choice::new(ColumnSet(u.set), 1 + u32::from(is_outranked(u)));
        Tile {
            n: self.n,
            x_parity: Parity::Odd,
            x: rows(&self.odd, x),
            y: rows(&self.even, y),
            u: self.odd.iter().filter(is_included).map(u_choice).collect(),
            v: self.v[ranks.clone()].iter().map(|&set| Choice::new(ColumnSet(set), 2)).collect(),
            shifts: None,
            divisor: 1,
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        v2::effort(tile)
    }
}
