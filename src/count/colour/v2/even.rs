//! A class of an even board, reduced by the shifts of the torus and the board's eight symmetries.
//!
//! Shifts and mirrors reduce X and V each to one set of its bracelet. Transposing the board and
//! swapping the two sub-lattices can move any of X, Y, U and V to V's place, so only the cells in
//! which V has the greatest rank are counted.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::cover::{cover_order, light_cover_order};
use super::effort::effort;
use super::numbering::{Lengths, Location, Numbering};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, shifted, subsets_of};
use crate::count::colour::tile::{Choice, Shifts, Tile};

/// Returns the canonical form of `lines`: the least of their shifts that has only even lines.
fn canonical(n: u32, lines: u32) -> u32 {
    let shifts = (0..n).map(|by| shifted(n, lines, by));
    shifts.filter(|&set| set & Parity::Odd.lines(n) == 0).min().unwrap_or(lines)
}

/// The sets of even lines that are shifts of one another.
struct Necklace {
    /// The canonical form, followed by its shifts by 2, 4 and so on.
    sets: Vec<u32>,
    /// The canonical form of the necklace's image under each symmetry of the columns. Those are the
    /// identity and the mirror, and in the balanced class then the complements of both.
    images: Vec<u32>,
    /// The least of the images.
    rank: u32,
}

impl Necklace {
    /// Makes the necklace whose canonical form is `least`.
    fn new(n: u32, least: u32) -> Self {
        let next = |&set: &u32| Some(shifted(n, set, 2)).filter(|&set| set != least);
        let sets = std::iter::successors(Some(least), next).collect();
        let mirrored = canonical(n, mirror(n, least));
        let mut images = vec![least, mirrored];
        if 4 * least.count_ones() == n {
            images.extend([least, mirrored].map(|set| canonical(n, set ^ Parity::Even.lines(n))));
        }
        let rank = images.iter().copied().fold(least, u32::min);
        Self { sets, images, rank }
    }

    fn canonical(&self) -> u32 {
        self.sets[0]
    }

    /// Returns whether this necklace, and not its mirror image, stands for their bracelet.
    fn represents_bracelet(&self) -> bool {
        self.images[0] <= self.images[1]
    }

    /// Returns the size of the orbit of the pair (U, V) under the symmetries of the columns, with
    /// this necklace as U. Returns `None` if another pair stands for that orbit.
    fn orbit_size_with(&self, v: &Necklace) -> Option<u32> {
        let v_stabiliser = (0..v.images.len()).filter(|&symmetry| v.images[symmetry] == v.rank);
        let images: Vec<u32> = v_stabiliser.map(|symmetry| self.images[symmetry]).collect();
        if self.rank > v.rank || images.iter().any(|&image| image < self.canonical()) {
            return None;
        }
        let pair_stabiliser = images.iter().filter(|&&image| image == self.canonical()).count();
        Some((self.images.len() / pair_stabiliser) as u32)
    }
}

/// The cells of an even board that have a given number of heavy queens.
pub(super) struct EvenClass {
    n: u32,
    heavy: u32,
    /// Every necklace, in order of canonical form.
    necklaces: Vec<Necklace>,
    /// For each rank in order, the position of the necklace whose canonical form is that rank.
    v_necklaces: Vec<usize>,
    numbering: Numbering,
    /// The lists of X and of Y. They are made on first use, since numbering does not need them.
    rows: OnceLock<[Vec<RankedSet>; 2]>,
}

/// A row set and its rank.
struct RankedSet {
    set: u32,
    rank: u32,
}

/// The lengths of a list of X, which has one set of each bracelet, and a list of Y.
#[derive(Default)]
struct RowCounts {
    x: usize,
    y: usize,
}

impl EvenClass {
    pub(super) fn new(n: u32, heavy: u32, lengths: Lengths) -> Self {
        let necklaces: Vec<Necklace> = subsets_of(Parity::Even.lines(n), heavy / 2)
            .filter(|&set| set == canonical(n, set))
            .map(|set| Necklace::new(n, set))
            .collect();
        let v_necklaces = (0..necklaces.len())
            .filter(|&position| necklaces[position].canonical() == necklaces[position].rank)
            .collect();

        let mut by_rank = BTreeMap::<u32, RowCounts>::new();
        for necklace in &necklaces {
            let counts = by_rank.entry(necklace.rank).or_default();
            counts.x += usize::from(necklace.represents_bracelet());
            counts.y += necklace.sets.len();
        }
        let mut numbering = Numbering::new(n, lengths);
        let mut up_to_rank = RowCounts::default();
        for counts in by_rank.into_values() {
            up_to_rank.x += counts.x;
            up_to_rank.y += counts.y;
            numbering.push(up_to_rank.x, up_to_rank.y);
        }
        Self { n, heavy, necklaces, v_necklaces, numbering, rows: OnceLock::new() }
    }

    /// Returns the list of X and the list of Y.
    fn ordered_rows(&self) -> [Vec<RankedSet>; 2] {
        let n = self.n;
        let on_odd_lines = |necklace: &Necklace| {
            necklace.sets.iter().flat_map(|&set| [set << 1, mirror(n, set)]).collect()
        };
        let bracelets = self.necklaces.iter().filter(|necklace| necklace.represents_bracelet());
        // Every X is shifted so that it has the last row. The heavy colour must then be counted at
        // the last shift anyway, so closing the orbit costs no extra count.
        let last_row = 1 << (n - 1);
        let x =
            cover_order(n, Parity::Odd.lines(n), last_row, bracelets.map(on_odd_lines).collect());

        let even_sets = self.necklaces.iter().flat_map(|necklace| &necklace.sets);
        let singletons = even_sets.map(|&set| vec![set]).collect();
        let y = light_cover_order(n, Parity::Even.lines(n), singletons);

        let ranked = |set: u32| {
            let least = canonical(n, set);
            let position = self.necklaces.partition_point(|other| other.canonical() < least);
            RankedSet { set, rank: self.necklaces[position].rank }
        };
        [x, y].map(|sets| sets.into_iter().map(ranked).collect())
    }
}

/// Returns one `segment` of the sets of `list` whose rank is at most `v_rank`.
fn row_choices(list: &[RankedSet], v_rank: u32, segment: Range<usize>) -> Vec<Choice<RowSet>> {
    list.iter()
        .filter(|rows| rows.rank <= v_rank)
        .skip(segment.start)
        .take(segment.len())
        .map(|rows| Choice { set: RowSet(rows.set), weight: 1, is_outranked: rows.rank < v_rank })
        .collect()
}

impl Class for EvenClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.numbering.chunks()
    }

    fn tile(&self, chunk: u64) -> Tile {
        let Location { v_index, x, y, arc } = self.numbering.locate(chunk);
        let v = &self.necklaces[self.v_necklaces[v_index]];
        let mut u = Vec::new();
        for necklace in &self.necklaces {
            let Some(orbit_size) = necklace.orbit_size_with(v) else { continue };
            let weight = orbit_size << u32::from(necklace.rank < v.rank);
            u.extend(necklace.sets.iter().map(|&set| Choice::new(ColumnSet(set << 1), weight)));
        }
        let [x_list, y_list] = self.rows.get_or_init(|| self.ordered_rows());
        let v_period = 2 * v.sets.len() as u32;
        Tile {
            n: self.n,
            x_parity: Parity::Odd,
            x: row_choices(x_list, v.rank, x),
            y: row_choices(y_list, v.rank, y),
            u,
            v: vec![Choice::new(ColumnSet(v.canonical()), 1)],
            shifts: Some(Shifts {
                arc: arc.start as u32..arc.end as u32,
                columns: 1..v_period + 1,
            }),
            divisor: if 2 * self.heavy == self.n { 2 } else { 1 },
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
