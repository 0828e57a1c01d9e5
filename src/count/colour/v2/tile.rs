//! A tile: a box of cells with their weights, and for even n the turns that each is taken at.

use std::ops::Range;

use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, turned};

/// One candidate along an edge of a tile.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Choice<Set> {
    /// The lines that hold the heavy colour's queens.
    pub(in crate::count::colour) set: Set,
    /// Multiplies the weight of every cell with this set. It is a power of two.
    pub(in crate::count::colour) weight: u32,
    /// A cell whose row sets both have this counts twice.
    pub(in crate::count::colour) below: bool,
}

/// Every combination of one choice from each of four lists, none of them empty.
///
/// The heavy colour stands on rows X with the odd columns U, and on rows Y with the even columns V.
/// For even n, U and V list whole necklaces, each set followed by its turn by two lines.
#[derive(Clone, Debug)]
pub(in crate::count::colour) struct Tile {
    pub(in crate::count::colour) n: u32,
    /// Of the rows X. The rows Y have the other.
    pub(in crate::count::colour) x_parity: Parity,
    pub(in crate::count::colour) x: Vec<Choice<RowSet>>,
    pub(in crate::count::colour) y: Vec<Choice<RowSet>>,
    pub(in crate::count::colour) u: Vec<Choice<ColumnSet>>,
    pub(in crate::count::colour) v: Vec<Choice<ColumnSet>>,
    /// Some consecutive rows: all of them for odd n.
    pub(in crate::count::colour) arc: Range<u32>,
    /// The chunk's value is the sum of weight × ways, over this.
    pub(in crate::count::colour) divisor: u32,
}

impl Tile {
    /// For the rows `x` with each of `y`, the turns of the rows at which their cells count: those of
    /// `x` whose next heavy row is in the arc.
    pub(in crate::count::colour) fn row_turns(
        &self,
        x: RowSet,
        y: &[Choice<RowSet>],
    ) -> impl Iterator<Item = Range<u32>> {
        let turns = if self.n % 2 == 1 { 0..1 } else { turns_up_to_mirror(self.n, x.0) };
        y.iter().map(move |y| {
            let after_heavy_before = |row: u32| {
                u64::BITS - (u64::from(x.0 | y.set.0) & ((1 << row) - 1)).leading_zeros()
            };
            turns.start.max(after_heavy_before(self.arc.start))
                ..turns.end.min(after_heavy_before(self.arc.end))
        })
    }

    /// The turns of the columns at which every cell counts.
    pub(in crate::count::colour) fn column_turns(&self) -> Range<u32> {
        0..2 - self.n % 2
    }

    /// How many cells there are, with each once for every turn.
    pub(in crate::count::colour) fn turned_cells(&self) -> u64 {
        let rows: usize = self
            .x
            .iter()
            .flat_map(|x| self.row_turns(x.set, &self.y))
            .map(|turns| turns.len())
            .sum();
        rows as u64 * (self.u.len() * self.v.len() * self.column_turns().len()) as u64
    }

    /// Roughly what the tile costs. Shards are dealt by it.
    pub(in crate::count::colour) fn effort(&self) -> u64 {
        // A fit to times from n = 22 to 26: a cell costs more, the more lopsided its class is.
        let lead = 2 * (self.x[0].set.0 | self.y[0].set.0).count_ones() - self.n;
        let balanced = if self.n.is_multiple_of(2) { 150 } else { 400 };
        self.turned_cells() * u64::from(balanced + lead.pow(3))
    }

    /// The weight of a cell, at each of its turns.
    pub(in crate::count::colour) fn weight(
        [x, y]: [&Choice<RowSet>; 2],
        [u, v]: [&Choice<ColumnSet>; 2],
    ) -> u32 {
        (x.weight * y.weight * u.weight * v.weight) << u32::from(x.below && y.below)
    }
}

/// Consecutive turns that give each turn of `lines` once, or else its mirror image.
fn turns_up_to_mirror(n: u32, lines: u32) -> Range<u32> {
    let period = (1..n).find(|&by| turned(n, lines, by) == lines).unwrap_or(n);
    let follows_its_mirror =
        |&by: &u32| turned(n, lines, by) == mirror(n, turned(n, lines, (by + n - 1) % n));
    (0..period).find(follows_its_mirror).map_or(0..period, |first| first..first + period / 2)
}
