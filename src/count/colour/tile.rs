//! Tiles. A tile is a Cartesian product of weighted row sets and column sets, together with the
//! cyclic shifts at which its cells are counted. Every chunk of every plan is a tile.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lines::{ColumnSet, Parity, RowSet, mirror, shifted};
use crate::count::Halt;

/// An entry in one of a tile's four lists.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice<Set> {
    /// The lines that hold the heavy colour's queens.
    pub(super) set: Set,
    /// A factor in the weight of every cell with this set. It is at most 16.
    pub(super) weight: u32,
    /// Whether the set ranks too low to take the place of the set that breaks the symmetry. A
    /// cell's weight doubles if both of its row sets are outranked, and again if both of its column
    /// sets are.
    pub(super) is_outranked: bool,
}

impl<Set> Choice<Set> {
    /// Returns a choice that is not outranked.
    pub(super) fn new(set: Set, weight: u32) -> Self {
        Self { set, weight, is_outranked: false }
    }

    /// Returns the joint weight of this choice and `other`: an X and a Y, or a U and a V.
    pub(super) fn weight_with(&self, other: &Self) -> u32 {
        (self.weight * other.weight) << u32::from(self.is_outranked && other.is_outranked)
    }
}

/// The cells that combine one choice from each of four lists.
///
/// In a cell, the heavy colour's queens are on the rows X with the odd columns U, and on the rows Y
/// with the even columns V. No list may be empty or repeat a set. Whatever hands out a tile to be
/// computed must [`check`](Self::check) it first.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub(super) n: u32,
    /// The parity of the rows X. The rows Y have the other parity.
    pub(super) x_parity: Parity,
    pub(super) x: Vec<Choice<RowSet>>,
    pub(super) y: Vec<Choice<RowSet>>,
    pub(super) u: Vec<Choice<ColumnSet>>,
    pub(super) v: Vec<Choice<ColumnSet>>,
    /// The shifts at which each cell is counted. With `None`, each is counted once, unshifted.
    pub(super) shifts: Option<Shifts>,
    /// The tile's value is the sum of weight × ways, divided by this number.
    pub(super) divisor: u32,
}

/// The shifts round the torus at which the cells of a tile of an even board are counted.
///
/// The tile's list of U must consist of whole necklaces, with one weight for each necklace.
#[derive(Clone, Debug)]
pub(super) struct Shifts {
    /// An interval of rows that selects the row shifts. A shift by `i` is counted if the first heavy
    /// row from `i` on is in the arc, or if there is no such row and the arc ends at n.
    pub(super) arc: Range<u32>,
    /// The column shifts, each at most n. The range may be empty.
    pub(super) columns: Range<u32>,
}

impl Tile {
    /// Fails if one of the lists is empty or repeats a set.
    ///
    /// The joins and the reference implementation look sets up by their lines, so a repeated set
    /// would give a wrong sum that looks plausible.
    pub(super) fn check(&self) -> Result<(), Halt> {
        let rows = [&self.x, &self.y].map(|list| list.iter().map(|rows| rows.set.0).collect());
        let columns =
            [&self.u, &self.v].map(|list| list.iter().map(|columns| columns.set.0).collect());
        rows.into_iter().chain(columns).try_for_each(check_list)
    }

    /// Returns the range of row shifts at which the rows `x` are counted with each set of `y`.
    ///
    /// Each range is the part of [`shifts_up_to_mirror`] for `x` that the arc selects.
    pub(super) fn row_shifts(
        &self,
        x: RowSet,
        y: &[Choice<RowSet>],
    ) -> impl Iterator<Item = Range<u32>> {
        let shifts_and_arc =
            self.shifts.as_ref().map(|shifts| (shifts_up_to_mirror(self.n, x.0), &shifts.arc));
        y.iter().map(move |y| {
            let Some((shifts, arc)) = &shifts_and_arc else { return 0..1 };
            let heavy_rows = u64::from(x.0 | y.set.0);
            // The least shift that has passed every heavy row before `row`.
            let first_shift_at =
                |row: u32| u64::BITS - (heavy_rows & ((1 << row) - 1)).leading_zeros();
            let start = first_shift_at(arc.start);
            let end = if arc.end == self.n { self.n } else { first_shift_at(arc.end) };
            shifts.start.max(start)..shifts.end.min(end)
        })
    }

    /// Returns the column shifts at which every cell is counted.
    pub(super) fn column_shifts(&self) -> Range<u32> {
        self.shifts.as_ref().map_or(0..1, |shifts| shifts.columns.clone())
    }

    /// Returns a tile with the same value and half as many column shifts, if there is one.
    ///
    /// There is one if V's necklace is its own mirror image and the tile has every shift of V. The
    /// shifts that are left out are then mirror images of the rest, so each U passes its weight to
    /// its mirror image too.
    pub(super) fn folded(&self) -> Option<Self> {
        let Shifts { arc, columns } = self.shifts.clone()?;
        let v = &self.v[0];
        let half = shifts_up_to_mirror(self.n, v.set.0);
        if columns.len() != 2 * half.len() || !is_symmetric(self.n, v.set.0) {
            return None;
        }
        let mut weights = BTreeMap::<u32, u32>::new();
        for u in &self.u {
            let weight = u.weight << u32::from(u.is_outranked && v.is_outranked);
            // The mirror image has even lines, and the bit shift puts it back on odd ones.
            for set in [u.set.0, mirror(self.n, u.set.0) << 1] {
                *weights.entry(set).or_default() += weight;
            }
        }
        let u =
            weights.into_iter().map(|(set, weight)| Choice::new(ColumnSet(set), weight)).collect();
        Some(Self { u, shifts: Some(Shifts { arc, columns: half }), ..self.clone() })
    }

    /// Returns how many queens the heavy colour and the light colour have on the odd columns.
    pub(super) fn streamed_queens(&self) -> [u32; 2] {
        let heavy = self.u[0].set.0.count_ones();
        [heavy, self.n / 2 - heavy]
    }

    /// Returns how many queens the heavy colour has.
    pub(super) fn heavy(&self) -> u32 {
        (self.x[0].set.0 | self.y[0].set.0).count_ones()
    }
}

fn check_list(mut sets: Vec<u32>) -> Result<(), Halt> {
    if sets.is_empty() {
        return Err(Halt::Fault("a chunk has an empty list of row or column sets"));
    }
    sets.sort_unstable();
    if sets.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(Halt::Fault("a chunk lists a set of rows or columns twice"));
    }
    Ok(())
}

/// Returns a range of shifts that gives each set in the necklace of `lines` once. If the necklace
/// is its own mirror image, the range gives only one set of each mirror pair.
pub(super) fn shifts_up_to_mirror(n: u32, lines: u32) -> Range<u32> {
    let period = (1..n).find(|&by| shifted(n, lines, by) == lines).unwrap_or(n);
    let mirrors_previous_shift =
        |&by: &u32| shifted(n, lines, by) == mirror(n, shifted(n, lines, (by + n - 1) % n));
    match (0..period).find(mirrors_previous_shift) {
        Some(first) => first..first + period / 2,
        None => 0..period,
    }
}

/// Returns whether some shift of `lines` is their mirror image.
pub(super) fn is_symmetric(n: u32, lines: u32) -> bool {
    (0..n).any(|by| shifted(n, lines, by) == mirror(n, lines))
}
