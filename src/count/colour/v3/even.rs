//! A class of an even board, up to turning and the eight symmetries.
//!
//! Mirrors and shifts let X and V each be one set of its *bracelet*. The transposition and the swap
//! of the two sub-lattices move any of X, Y, U and V to V's place, so V has the greatest *key*. Keys
//! follow the stars of X, so the full stars go with many sets V and the thin ones with few.

use std::ops::Range;
use std::sync::OnceLock;

use super::effort::effort;
use super::{Sizes, light_stars};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, shifted, subsets};
use crate::count::colour::stars::cover;
use crate::count::colour::tile::{Choice, Shifts, Tile, is_symmetric, shifts_up_to_mirror};

pub(super) struct EvenClass {
    n: u32,
    heavy: u32,
    sizes: Sizes,
    /// The packed sets of each bracelet, in order of key.
    bracelets: Vec<Vec<u32>>,
    /// The key of each packed set of the class's size.
    key_of: Vec<u16>,
    keys: Vec<Key>,
}

/// One set V, and what goes with it.
struct Key {
    /// The least set of its bracelet, which has the first line.
    v: u32,
    /// 1 if its bracelet is its own complement, and otherwise 2.
    weight: u32,
    /// How many bracelets have this key or a lesser one.
    bracelets: usize,
    chunks_end: u64,
    /// The bundles of X and of Y. Only computing a chunk needs them.
    bundles: OnceLock<[Vec<Vec<u32>>; 2]>,
}

/// The shifts of a packed set and of its mirror image, in increasing order.
fn bracelet(width: u32, set: u32) -> Vec<u32> {
    let shifts =
        (0..width).flat_map(|by| [set, mirror(width, set)].map(|set| shifted(width, set, by)));
    let mut sets: Vec<u32> = shifts.collect();
    sets.sort_unstable();
    sets.dedup();
    sets
}

/// Deals `stars` to one *bundle* for each `limit` sets, so bundles can be counted without a cover. The
/// dealing goes to and fro, which evens them out.
fn bundles(stars: Vec<Vec<u32>>, limit: usize) -> Vec<Vec<u32>> {
    let count = stars.iter().map(Vec::len).sum::<usize>().div_ceil(limit);
    let mut bundles = vec![Vec::new(); count];
    for (star, bundle) in stars.into_iter().zip((0..count).chain((0..count).rev()).cycle()) {
        bundles[bundle].extend(star);
    }
    bundles
}

/// One of so many `parts` of the shifts of `v`. Each starts just after a line of `v` where it can, so
/// that the heavy colour's stretches stay whole.
fn column_shifts(n: u32, v: u32, part: usize, parts: usize) -> Range<u32> {
    let Range { start, end } = shifts_up_to_mirror(n, v);
    let (start, end) = if is_symmetric(n, v) { (start, end) } else { (start + 1, end + 1) };
    let starts: Vec<u32> =
        (start..end).filter(|&turn| turn == start || v >> (turn - 1) & 1 == 1).collect();
    let edge = |part: usize| starts.get(part * starts.len() / parts).copied().unwrap_or(end);
    edge(part)..edge(part + 1)
}

impl EvenClass {
    pub(super) fn new(n: u32, heavy: u32, sizes: Sizes) -> Self {
        const NO_KEY: u16 = u16::MAX;
        let width = n / 2;
        let is_least = |&set: &u32| {
            (0..width).all(|by| {
                set <= shifted(width, set, by).min(shifted(width, mirror(width, set), by))
            })
        };
        let all: Vec<Vec<u32>> =
            subsets(width, heavy / 2).filter(is_least).map(|set| bracelet(width, set)).collect();
        let (mut bracelets, mut keys) = (Vec::new(), Vec::new());
        let (mut key_of, mut sets, mut chunks_end) = (vec![NO_KEY; 1 << width], 0, 0);
        for x in cover(width, &all, sizes.x).into_iter().flat_map(|star| star.sets) {
            let before = bracelets.len();
            let complement = (2 * heavy == n).then_some(x ^ ((1 << width) - 1));
            for image in [x].into_iter().chain(complement) {
                if key_of[image as usize] == NO_KEY {
                    let bracelet = bracelet(width, image);
                    bracelet.iter().for_each(|&set| key_of[set as usize] = keys.len() as u16);
                    sets += bracelet.len();
                    bracelets.push(bracelet);
                }
            }
            if bracelets.len() > before {
                chunks_end +=
                    (bracelets.len().div_ceil(sizes.x) * sets.div_ceil(sizes.y) * sizes.v) as u64;
                let weight =
                    if complement.is_some() { (bracelets.len() - before) as u32 } else { 2 };
                let bundles = OnceLock::new();
                keys.push(Key {
                    v: bracelets[before][0],
                    weight,
                    bracelets: bracelets.len(),
                    chunks_end,
                    bundles,
                });
            }
        }
        Self { n, heavy, sizes, bracelets, key_of, keys }
    }
}

impl Class for EvenClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.keys.last().map_or(0, |key| key.chunks_end)
    }

    fn tile(&self, chunk: u64) -> Tile {
        let (n, number) = (self.n, self.keys.partition_point(|key| key.chunks_end <= chunk));
        let (key, first) = (&self.keys[number], self.keys[..number].last());
        let bracelets = &self.bracelets[..key.bracelets];
        let [x, y] = key.bundles.get_or_init(|| {
            let sets = bracelets.iter().flatten().map(|&set| vec![set]).collect();
            let x =
                cover(n / 2, bracelets, self.sizes.x).into_iter().map(|star| star.sets).collect();
            [
                bundles(x, self.sizes.x),
                bundles(light_stars(n / 2, sets, self.sizes.y), self.sizes.y),
            ]
        });
        let chunk = (chunk - first.map_or(0, |before| before.chunks_end)) as usize;
        let (chunk, part) = (chunk / self.sizes.v, chunk % self.sizes.v);
        let is_below = |set: u32| usize::from(self.key_of[set as usize]) < number;
        let rows = |parity: Parity, sets: &[u32]| {
            let choice = |&set: &u32| Choice {
                set: RowSet(parity.unpack(set)),
                weight: 1,
                is_outranked: is_below(set),
            };
            sets.iter().map(choice).collect()
        };
        let u = bracelets.iter().flatten().map(|&set| {
            Choice::new(ColumnSet(Parity::Odd.unpack(set)), 1 + u32::from(is_below(set)))
        });
        let v = Parity::Even.unpack(key.v);
        Tile {
            n,
            x_parity: Parity::Odd,
            x: rows(Parity::Odd, &x[chunk / y.len()]),
            y: rows(Parity::Even, &y[chunk % y.len()]),
            u: u.collect(),
            v: vec![Choice::new(ColumnSet(v), key.weight)],
            shifts: Some(Shifts { arc: 0..n, columns: column_shifts(n, v, part, self.sizes.v) }),
            divisor: 1,
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
