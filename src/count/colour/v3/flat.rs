//! A class of a small even board, up to the eight symmetries. It does without the torus, whose few
//! bracelets would leave most lanes empty and most keys tied.
//!
//! The half turn and the two transpositions move any of X, Y, U and V to V's place, so V has the
//! greatest *key*. Neighbours in the lists of rows share all but three, which suits the small-board join.

use std::ops::Range;

use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, packed, subsets_of};
use crate::count::colour::tile::{Choice, Tile};
use crate::count::colour::v2::{self, Segments, by_shared_light_rows, by_shared_rows};

/// The most sets X or Y in a chunk. More fill the sheaves, and make fewer chunks to share out.
const ROW_SETS: usize = 35;
/// The most sets V in a chunk. More share each listing of prefixes, and tie with more sets.
const COLUMN_SETS: usize = 12;

pub(super) struct FlatClass {
    n: u32,
    heavy: u32,
    /// Every X and every Y in order, each with its key.
    rows: [Vec<(u32, usize)>; 2],
    /// The set V of each key.
    v: Vec<u32>,
    /// For each chunk, its keys and its segments of the sets X and Y with those keys or lesser ones.
    chunks: Vec<[Range<usize>; 3]>,
}

impl FlatClass {
    pub(super) fn new(n: u32, heavy: u32) -> Self {
        let [evens, odds] = Parity::BOTH.map(|parity| parity.lines(n));
        let alone = |lines: u32| subsets_of(lines, heavy / 2).map(|set| vec![set]).collect();
        let (x, y) =
            (by_shared_rows(n, odds, 0, alone(odds)), by_shared_light_rows(n, evens, alone(evens)));
        let (mut key_of, mut v) = (vec![None; 1 << (n / 2)], Vec::new());
        for &set in &x {
            if key_of[packed(set) as usize].is_none() {
                key_of[packed(set) as usize] = Some(v.len());
                // Outside a balanced class, the complement is no set of the class.
                key_of[packed(set ^ odds) as usize] = Some(v.len());
                v.push(mirror(n, set));
            }
        }
        let key = |odd: u32| key_of[packed(odd) as usize].expect("every set has a key");
        let rows = [
            x.into_iter().map(|set| (set, key(set))).collect(),
            y.into_iter().map(|set| (set, key(mirror(n, set)))).collect(),
        ];
        let mut chunks = Vec::new();
        for keys in Segments::new(v.len(), COLUMN_SETS).all() {
            let segments = Segments::new(keys.end * if 2 * heavy == n { 2 } else { 1 }, ROW_SETS);
            for x in segments.all() {
                chunks.extend(segments.all().map(|y| [keys.clone(), x.clone(), y]));
            }
        }
        Self { n, heavy, rows, v, chunks }
    }
}

impl Class for FlatClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.chunks.len() as u64
    }

    fn tile(&self, chunk: u64) -> Tile {
        let [keys, x, y] = &self.chunks[chunk as usize];
        let listed = |list: usize| {
            let sets = self.rows[list].iter().filter(|(_, key)| *key < keys.end);
            sets.map(|&(set, key)| (set, key < keys.start))
        };
        let rows = |list: usize, segment: &Range<usize>| {
            let sets = listed(list).skip(segment.start).take(segment.len());
            sets.map(|(set, is_outranked)| Choice { set: RowSet(set), weight: 1, is_outranked })
                .collect()
        };
        Tile {
            n: self.n,
            x_parity: Parity::Odd,
            x: rows(0, x),
            y: rows(1, y),
            u: listed(0)
                .map(|(set, is_outranked)| Choice::new(ColumnSet(set), 1 + u32::from(is_outranked)))
                .collect(),
            v: self.v[keys.clone()].iter().map(|&set| Choice::new(ColumnSet(set), 2)).collect(),
            shifts: None,
            divisor: 1,
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        v2::effort(tile)
    }
}
