//! A tile: a box of cells with their weights, and for even n the turns that each is taken at.

use std::ops::Range;

use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, moment, turned};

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
    /// For the rows `x` with each set of `y`, the turns of the rows at which their cells count.
    /// They are the turns of `x`, up to its symmetries, at which the next heavy row is in the arc.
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

    /// Roughly what the tile costs, by a fit to the times of n = 22. Shards are dealt by it.
    pub(in crate::count::colour) fn effort(&self) -> u64 {
        let (n, heavy) = (self.n, (self.x[0].set.0 | self.y[0].set.0).count_ones());
        // Each shape of the heavy rows is counted once, and costs more the more it is spread out.
        let (mut shapes, mut moments) = (0, 0);
        let turned_moments = |rows: &Choice<RowSet>| -> Vec<u32> {
            (0..if n % 2 == 1 { 1 } else { n })
                .map(|turn| moment(n, turned(n, rows.set.0, turn)))
                .collect()
        };
        let y_moments: Vec<Vec<u32>> = self.y.iter().map(turned_moments).collect();
        for x in &self.x {
            let x_moments = turned_moments(x);
            for ((y, y_moments), turns) in
                self.y.iter().zip(&y_moments).zip(self.row_turns(x.set, &self.y))
            {
                let rows = x.set.0 | y.set.0;
                for turn in
                    turns.clone().filter(|&turn| rows >> turn & 1 == 1 || turn + 1 == turns.end)
                {
                    shapes += 1;
                    moments += u64::from(x_moments[turn as usize] + y_moments[turn as usize]);
                }
            }
        }
        // With few sets U or X, a prefix's fixed cost is shared by fewer cells.
        let (u, x) = (self.u.len() as u64 + (1 << (n / 2) >> 4), self.x.len() as u64);
        let lead = 2 * heavy - n;
        let effort = shapes * self.v.len() as u64 * u * (x + 12) / x * u64::from(100 + lead * lead);
        let (spread, average) = (moments / shapes.max(1), u64::from(heavy * (n * n - 1) / 3));
        (0..lead / 2).fold(effort, |effort, _| effort * spread / average)
    }

    /// The weight of a cell, at each of its turns.
    pub(in crate::count::colour) fn weight(
        [x, y]: [&Choice<RowSet>; 2],
        [u, v]: [&Choice<ColumnSet>; 2],
    ) -> u32 {
        (x.weight * y.weight * u.weight * v.weight) << u32::from(x.below && y.below)
    }
}

/// A range of turns that reaches each distinct turn of `lines` once. If its necklace is its own
/// mirror image, the range reaches only one of each mirror pair.
fn turns_up_to_mirror(n: u32, lines: u32) -> Range<u32> {
    let period = (1..n).find(|&by| turned(n, lines, by) == lines).unwrap_or(n);
    let follows_its_mirror =
        |&by: &u32| turned(n, lines, by) == mirror(n, turned(n, lines, (by + n - 1) % n));
    (0..period).find(follows_its_mirror).map_or(0..period, |first| first..first + period / 2)
}
