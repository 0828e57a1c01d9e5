//! A tile: a box of cells with their weights, and the shifts that each is taken at. Each chunk of
//! every plan is a tile.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lines::{ColumnSet, Parity, RowSet, mirror, shifted};

/// One candidate along an edge of a tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice<Set> {
    /// The lines that hold the heavy colour's queens.
    pub(super) set: Set,
    /// Multiplies the weight of every cell with this set. It is at most 16.
    pub(super) weight: u32,
    /// Whether it ranks below the tile's V. A cell counts twice if both of its row sets do, and again if both column sets do.
    pub(super) is_outranked: bool,
}

impl<Set> Choice<Set> {
    /// A choice that is not outranked.
    pub(super) fn new(set: Set, weight: u32) -> Self {
        Self { set, weight, is_outranked: false }
    }

    /// The weight of this choice together with `other`, which is of the other parity.
    pub(super) fn weight_with(&self, other: &Self) -> u32 {
        (self.weight * other.weight) << u32::from(self.is_outranked && other.is_outranked)
    }
}

/// Every combination of one choice from each of four lists, none of them empty.
///
/// The heavy colour stands on rows X with the odd columns U, and on rows Y with the even columns V.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub(super) n: u32,
    /// Of the rows X. The rows Y have the other.
    pub(super) x_parity: Parity,
    pub(super) x: Vec<Choice<RowSet>>,
    pub(super) y: Vec<Choice<RowSet>>,
    pub(super) u: Vec<Choice<ColumnSet>>,
    pub(super) v: Vec<Choice<ColumnSet>>,
    /// Without these, each cell counts as it stands.
    pub(super) shifts: Option<Shifts>,
    /// The tile's value is the sum of weight × ways, over this.
    pub(super) divisor: u32,
}

/// Where the cells of a tile of an even board count on the torus. Its U must be whole necklaces,
/// each of one weight.
#[derive(Clone, Debug)]
pub(super) struct Shifts {
    /// Some consecutive rows. A turn of the rows counts if the next heavy row is among them, or if there
    /// is none and they end the board.
    pub(super) arc: Range<u32>,
    /// The shifts of the columns, of which none is past n. There may be none.
    pub(super) columns: Range<u32>,
}

impl Tile {
    /// For the rows `x` with each set of `y`, the shifts of the rows at which their cells count.
    /// They are the shifts of `x`, up to its symmetries, at which the next heavy row is in the arc.
    pub(super) fn row_shifts(
        &self,
        x: RowSet,
        y: &[Choice<RowSet>],
    ) -> impl Iterator<Item = Range<u32>> {
        let turning =
            self.shifts.as_ref().map(|shifts| (shifts_up_to_mirror(self.n, x.0), &shifts.arc));
        y.iter().map(move |y| {
            let Some((shifts, arc)) = &turning else { return 0..1 };
            let after_heavy_before = |row: u32| {
                u64::BITS - (u64::from(x.0 | y.set.0) & ((1 << row) - 1)).leading_zeros()
            };
            let end = if arc.end == self.n { self.n } else { after_heavy_before(arc.end) };
            shifts.start.max(after_heavy_before(arc.start))..shifts.end.min(end)
        })
    }

    /// The shifts of the columns at which every cell counts.
    pub(super) fn column_shifts(&self) -> Range<u32> {
        self.shifts.as_ref().map_or(0..1, |shifts| shifts.columns.clone())
    }

    /// A tile with the same value and half the shifts of the columns, if V's necklace is its own mirror
    /// image and this has every turn of it. Each U then stands for its mirror image too.
    pub(super) fn folded(&self) -> Option<Self> {
        let (n, Shifts { arc, columns }) = (self.n, self.shifts.clone()?);
        let half = shifts_up_to_mirror(n, self.v[0].set.0);
        if columns.len() != 2 * half.len() || !is_symmetric(n, self.v[0].set.0) {
            return None;
        }
        let mut weights = BTreeMap::<u32, u32>::new();
        for u in &self.u {
            for set in [u.set.0, mirror(n, u.set.0) << 1] {
                *weights.entry(set).or_default() +=
                    u.weight << u32::from(u.is_outranked && self.v[0].is_outranked);
            }
        }
        let u =
            weights.into_iter().map(|(set, weight)| Choice::new(ColumnSet(set), weight)).collect();
        Some(Self { u, shifts: Some(Shifts { arc, columns: half }), ..self.clone() })
    }

    /// The queens on the odd columns: those of the heavy colour, and those of the light one.
    pub(super) fn streamed_queens(&self) -> [u32; 2] {
        let heavy = self.u[0].set.0.count_ones();
        [heavy, self.n / 2 - heavy]
    }

    /// The heavy colour's queens.
    pub(super) fn heavy(&self) -> u32 {
        (self.x[0].set.0 | self.y[0].set.0).count_ones()
    }
}

/// A range of shifts that reaches each distinct turn of `lines` once. If its necklace is its own
/// mirror image, the range reaches only one of each mirror pair.
pub(super) fn shifts_up_to_mirror(n: u32, lines: u32) -> Range<u32> {
    let period = (1..n).find(|&by| shifted(n, lines, by) == lines).unwrap_or(n);
    let follows_its_mirror =
        |&by: &u32| shifted(n, lines, by) == mirror(n, shifted(n, lines, (by + n - 1) % n));
    (0..period).find(follows_its_mirror).map_or(0..period, |first| first..first + period / 2)
}

/// Whether some turn of `lines` is their mirror image.
pub(super) fn is_symmetric(n: u32, lines: u32) -> bool {
    (0..n).any(|by| shifted(n, lines, by) == mirror(n, lines))
}
