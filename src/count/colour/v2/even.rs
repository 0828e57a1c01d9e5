//! A class of an even board, up to turning and the eight symmetries.
//!
//! Mirrors and shifts let X and V each be one set of its *bracelet*. The transposition and the swap
//! of the two sub-lattices move any of X, Y, U and V to V's place, so V has the greatest *key*.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::effort::effort;
use super::order::{by_shared_light_rows, by_shared_rows};
use super::segments::{Lengths, Numbering, Place};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, shifted, subsets_of};
use crate::count::colour::tile::{Choice, Shifts, Tile};

/// The sets of even lines that are shifts of one another.
struct Necklace {
    /// The least first, and each followed by its turn by two lines.
    sets: Vec<u32>,
    /// The least set of its image under each symmetry of the columns: none, the mirror, and in a
    /// balanced class the complement and both.
    images: Vec<u32>,
    /// The least of those.
    key: u32,
}

pub(super) struct EvenClass {
    n: u32,
    heavy: u32,
    /// By least set.
    necklaces: Vec<Necklace>,
    /// The positions there of those whose least set is a key.
    keys: Vec<usize>,
    numbering: Numbering,
    /// Every X and every Y in order, each with its key. Only computing a chunk needs them.
    rows: OnceLock<[Vec<(u32, u32)>; 2]>,
}

/// The least set of even lines that `lines` can be shifted into.
fn least_shift(n: u32, lines: u32) -> u32 {
    let shifts = (0..n).map(|by| shifted(n, lines, by));
    shifts.filter(|&set| set & Parity::Odd.lines(n) == 0).min().unwrap_or(lines)
}

impl Necklace {
    fn new(n: u32, least: u32) -> Self {
        let next = |&set: &u32| Some(shifted(n, set, 2)).filter(|&set| set != least);
        let mut images = vec![least, least_shift(n, mirror(n, least))];
        if 4 * least.count_ones() == n {
            images.extend([0, 1].map(|at| least_shift(n, images[at] ^ Parity::Even.lines(n))));
        }
        let key = images.iter().copied().fold(least, u32::min);
        Self { sets: std::iter::successors(Some(least), next).collect(), images, key }
    }

    /// Whether it is the one that stands for its bracelet.
    fn precedes_its_mirror(&self) -> bool {
        self.images[0] <= self.images[1]
    }

    /// With this necklace as U and `v` as V, how many pairs of necklaces they stand for by
    /// symmetry. `None` if another pair stands for them.
    fn pairs_with(&self, v: &Necklace) -> Option<u32> {
        let keeping_v = self.images.iter().zip(&v.images).filter(|(_, image)| **image == v.key);
        let images: Vec<u32> = keeping_v.map(|(&image, _)| image).collect();
        let unchanged = images.iter().filter(|&&image| image == self.sets[0]).count();
        (self.key <= v.key && images.iter().all(|&image| image >= self.sets[0]))
            .then_some((self.images.len() / unchanged) as u32)
    }
}

impl EvenClass {
    pub(super) fn new(n: u32, heavy: u32, lengths: Lengths) -> Self {
        let sets = subsets_of(Parity::Even.lines(n), heavy / 2);
        let necklaces: Vec<Necklace> = sets
            .filter(|&set| set == least_shift(n, set))
            .map(|set| Necklace::new(n, set))
            .collect();
        let mut by_key = BTreeMap::<u32, (usize, usize)>::new();
        for necklace in &necklaces {
            let (bracelets, sets) = by_key.entry(necklace.key).or_default();
            *bracelets += usize::from(necklace.precedes_its_mirror());
            *sets += necklace.sets.len();
        }
        let (mut numbering, mut x, mut y) = (Numbering::new(n, lengths), 0, 0);
        for (bracelets, sets) in by_key.into_values() {
            (x, y) = (x + bracelets, y + sets);
            numbering.push(x, y);
        }
        let keys = (0..necklaces.len()).filter(|&at| necklaces[at].sets[0] == necklaces[at].key);
        Self { n, heavy, keys: keys.collect(), necklaces, numbering, rows: OnceLock::new() }
    }

    fn ordered_rows(&self) -> [Vec<(u32, u32)>; 2] {
        let n = self.n;
        let bracelets = self.necklaces.iter().filter(|necklace| necklace.precedes_its_mirror());
        let on_odd_lines = |necklace: &Necklace| {
            necklace.sets.iter().flat_map(|&set| [set << 1, mirror(n, set)]).collect()
        };
        let sets = self.necklaces.iter().flat_map(|necklace| &necklace.sets);
        // Every X is shifted to have the last row. The heavy colour must then be counted at the last
        // turn anyway, so closing the orbit costs no extra count.
        let x = by_shared_rows(
            n,
            Parity::Odd.lines(n),
            1 << (n - 1),
            bracelets.map(on_odd_lines).collect(),
        );
        let y =
            by_shared_light_rows(n, Parity::Even.lines(n), sets.map(|&set| vec![set]).collect());
        let keyed = |set: u32| {
            let least = least_shift(n, set);
            (set, self.necklaces[self.necklaces.partition_point(|other| other.sets[0] < least)].key)
        };
        [x, y].map(|sets| sets.into_iter().map(keyed).collect())
    }

    /// A segment of the list of X (0) or of Y (1), without the sets whose key is above `greatest`.
    fn row_segment(
        &self,
        list: usize,
        greatest: u32,
        segment: std::ops::Range<usize>,
    ) -> Vec<Choice<RowSet>> {
        let sets = self.rows.get_or_init(|| self.ordered_rows())[list].iter();
        let choice = |&(set, key): &(u32, u32)| Choice {
            set: RowSet(set),
            weight: 1,
            is_outranked: key < greatest,
        };
        sets.filter(|(_, key)| *key <= greatest)
            .skip(segment.start)
            .take(segment.len())
            .map(choice)
            .collect()
    }
}

impl Class for EvenClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.numbering.chunks
    }

    fn tile(&self, chunk: u64) -> Tile {
        let Place { v, x, y, arc } = self.numbering.place(chunk);
        let v = &self.necklaces[self.keys[v]];
        let column = |set: u32, weight: u32| Choice::new(ColumnSet(set), weight);
        let mut u = Vec::new();
        for necklace in &self.necklaces {
            let Some(pairs) = necklace.pairs_with(v) else { continue };
            let weight = pairs << u32::from(necklace.key < v.key);
            u.extend(necklace.sets.iter().map(|&set| column(set << 1, weight)));
        }
        Tile {
            n: self.n,
            x_parity: Parity::Odd,
            x: self.row_segment(0, v.key, x),
            y: self.row_segment(1, v.key, y),
            u,
            v: vec![column(v.sets[0], 1)],
            // These give each set of V's necklace, as it stands and shifted by one.
            shifts: Some(Shifts {
                arc: arc.start as u32..arc.end as u32,
                columns: 1..2 * v.sets.len() as u32 + 1,
            }),
            divisor: if 2 * self.heavy == self.n { 2 } else { 1 },
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
