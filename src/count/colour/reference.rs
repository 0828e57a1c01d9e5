//! The value of a tile by scalar search, for audits and tests.
//!
//! It shares only the list of cells and their weights with the tuned code: it has its own listing
//! and its own numbering of diagonals, uses no moment bound, and counts in 64 bits.
//!
//! ```text
//! for each colour, and each row set that goes with the odd columns:
//!     list the placements on the even columns, for some row sets
//!     place queens on the odd columns row by row, keeping the listed ones that they do not attack
//!     count what is left at the last row
//! ```

use std::ops::Range;

use super::lines::{ColumnSet, shifted};
use super::tile::{Choice, Tile};
use crate::count::{Halt, Stop};

/// Placements that are listed at a time, to bound memory.
const BATCH: usize = 1 << 18;
/// Row sets on each side of a *patch* of units. More share each search, and need more memory.
const PATCH: usize = 8;

/// The sum over the cells of `tile` and their shifts of weight × heavy ways × light ways.
pub(super) fn sum(tile: &Tile, stop: &Stop) -> Result<u128, Halt> {
    let (n, [evens, odds]) = (tile.n, parities(tile.n));
    let mut total = 0;
    // A turn by two lines only puts the sets U in another order, so it need only turn V.
    for last_shift in 0..2 {
        let shifts = tile.column_shifts().filter(|turn| turn % 2 == last_shift);
        let shifted_by = |turn: u32| {
            tile.v.iter().map(move |v| Choice {
                set: ColumnSet(shifted(n, v.set.0, turn - last_shift)),
                ..*v
            })
        };
        let v: Vec<Choice<ColumnSet>> = shifts.flat_map(shifted_by).collect();
        let colour = |flip_even: u32, flip_odd: u32| {
            Columns::new(
                v.iter().map(|v| shifted(n, v.set.0 ^ flip_even, last_shift)).collect(),
                tile.u.iter().map(|u| shifted(n, u.set.0 ^ flip_odd, last_shift)).collect(),
            )
        };
        if v.is_empty() {
            continue;
        }
        let colours = [colour(0, 0), colour(evens, odds)];
        for x in tile.x.chunks(PATCH) {
            for y in tile.y.chunks(PATCH) {
                let patch = Tile { x: x.to_vec(), y: y.to_vec(), v: v.clone(), ..tile.clone() };
                total += patch_sum(&patch, &colours, stop)?;
            }
        }
    }
    Ok(total)
}

/// The cells with one X and one Y.
struct Unit {
    /// The positions of those two.
    sets: [usize; 2],
    shifts: Range<u32>,
    /// For the heavy and the light colour, its rows slid to the top and its ways with them.
    /// Sliding changes no ways, so these serve until a turn gives the rows another shape.
    known: [(Option<u32>, Vec<u64>); 2],
}

/// The sum of a tile of few units, with the columns as `colours` have them.
fn patch_sum(tile: &Tile, colours: &[Columns; 2], stop: &Stop) -> Result<u128, Halt> {
    let (n, [evens, odds]) = (tile.n, parities(tile.n));
    let [x_lines, y_lines] = if tile.x_parity as u32 == 0 { [evens, odds] } else { [odds, evens] };
    let mut units = Vec::new();
    for (x, rows) in tile.x.iter().enumerate() {
        let shifts = tile.row_shifts(rows.set, &tile.y).enumerate();
        units.extend(shifts.map(|(y, shifts)| Unit {
            sets: [x, y],
            shifts,
            known: Default::default(),
        }));
    }
    let mut total = 0;
    for turn in 0..n.max(1) {
        let mut units: Vec<&mut Unit> =
            units.iter_mut().filter(|unit| unit.shifts.contains(&turn)).collect();
        for (colour, columns) in colours.iter().enumerate() {
            // The colour's rows that go with the odd columns, and with the even ones.
            let rows = |unit: &Unit| {
                let (x, y) = (tile.x[unit.sets[0]].set.0, tile.y[unit.sets[1]].set.0);
                [[x, y], [y ^ y_lines, x ^ x_lines]][colour].map(|rows| shifted(n, rows, turn))
            };
            let shape = |[a, b]: [u32; 2]| Some((a | b).unbounded_shr((a | b).trailing_zeros()));
            let mut stale: Vec<_> =
                units.iter_mut().filter(|unit| unit.known[colour].0 != shape(rows(unit))).collect();
            stale.sort_by_key(|unit| unit.sets[colour]);
            for alike in stale.chunk_by_mut(|a, b| a.sets[colour] == b.sets[colour]) {
                let with_even: Vec<u32> = alike.iter().map(|unit| rows(unit)[1]).collect();
                let ways = columns.ways(&with_even, rows(alike[0])[0], stop)?;
                for (at, unit) in alike.iter_mut().enumerate() {
                    let own = ways.chunks(tile.v.len()).skip(at).step_by(with_even.len());
                    unit.known[colour] = (shape(rows(unit)), own.flatten().copied().collect());
                }
            }
        }
        for Unit { sets: [x, y], known: [(_, heavy), (_, light)], .. } in units {
            let columns = tile.u.iter().flat_map(|u| tile.v.iter().map(move |v| [u, v]));
            for ([u, v], (&heavy, &light)) in columns.zip(heavy.iter().zip(&*light)) {
                let weight = tile.x[*x].weight_with(&tile.y[*y]) * u.weight_with(v);
                total += u128::from(weight) * (u128::from(heavy) * u128::from(light));
            }
        }
    }
    Ok(total)
}

/// The even and the odd lines of a board.
fn parities(n: u32) -> [u32; 2] {
    [0x5555_5555, 0xaaaa_aaaa].map(|lines| lines & ((1u64 << n) - 1) as u32)
}

/// The column sets of one colour. A turn of the columns swaps the parities, which changes nothing here.
pub(super) struct Columns {
    even: Vec<u32>,
    odd_sets: usize,
    /// Indexed by [`slot`]. For one of the odd sets, its position among them. For a smaller set,
    /// the columns that can be added to it on the way to one of them.
    table: Vec<u32>,
}

/// A different number below 2^17 for each set of lines of one parity.
fn slot(lines: u32) -> usize {
    (lines ^ lines >> 15) as usize % (1 << 17)
}

/// A placement on the even columns.
#[derive(Clone, Copy)]
struct Listed {
    diagonals: u64,
    /// The number of its pair of a row set and a column set.
    group: usize,
}

/// Both diagonals of a square, among those of its colour.
fn diagonals(row: u32, column: u32) -> u64 {
    1 << ((column + 31 - row) / 2) | 1 << (63 - (row + column) / 2)
}

fn lowest_first(lines: u32) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(lines), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(u32::trailing_zeros)
}

impl Columns {
    /// The odd sets must be of one size.
    pub(super) fn new(even: Vec<u32>, odd: Vec<u32>) -> Self {
        let (mut table, odd_sets) = (vec![0; 1 << 17], odd.len());
        (0..).zip(&odd).for_each(|(position, &set)| table[slot(set)] = position);
        let mut sets = odd;
        while let Some(set) = sets.pop() {
            for column in lowest_first(set) {
                let extensions = &mut table[slot(set ^ 1 << column)];
                sets.extend((*extensions == 0).then_some(set ^ 1 << column));
                *extensions |= 1 << column;
            }
        }
        Self { even, odd_sets, table }
    }

    /// The ways for each odd column set, then each of the row sets `with_even`, and then each even
    /// column set. The rows `with_odd` go with the odd columns.
    pub(super) fn ways(
        &self,
        with_even: &[u32],
        with_odd: u32,
        stop: &Stop,
    ) -> Result<Vec<u64>, Halt> {
        let groups = with_even.len() * self.even.len();
        let mut search =
            Search { table: &self.table, groups, ways: vec![0; self.odd_sets * groups], stop };
        let mut listed = Vec::new();
        for group in 0..groups {
            stop.check()?;
            let (rows, columns) =
                (with_even[group / self.even.len()], self.even[group % self.even.len()]);
            list(rows, columns, Listed { diagonals: 0, group }, &mut listed);
            if listed.len() >= BATCH || group + 1 == groups {
                // The middle rows come first, since a queen there attacks the most.
                let mut rows: Vec<u32> = lowest_first(with_odd).collect();
                let middle = rows.iter().sum::<u32>() / rows.len().max(1) as u32;
                rows.sort_by_key(|row| row.abs_diff(middle));
                search.place(&rows, (0, 0), &listed, &mut vec![Vec::new(); rows.len()])?;
                listed.clear();
            }
        }
        Ok(search.ways)
    }
}

/// Placing queens on the odd columns.
struct Search<'a> {
    table: &'a [u32],
    groups: usize,
    ways: Vec<u64>,
    stop: &'a Stop,
}

impl Search<'_> {
    /// Puts a queen in each of `rows`. The queens so far are on the columns `taken` and the
    /// diagonals `held`, and `listed` has the placements that they do not attack. `spare` has a
    /// buffer for each row.
    fn place(
        &mut self,
        rows: &[u32],
        (taken, held): (u32, u64),
        listed: &[Listed],
        spare: &mut [Vec<Listed>],
    ) -> Result<(), Halt> {
        let (Some((&row, later_rows)), Some((left, spare))) =
            (rows.split_first(), spare.split_first_mut())
        else {
            let ways = &mut self.ways[self.table[slot(taken)] as usize * self.groups..];
            listed.iter().for_each(|placement| ways[placement.group] += 1);
            return Ok(());
        };
        self.stop.check()?;
        if left.len() < listed.len() {
            *left = listed.to_vec();
        }
        for column in lowest_first(self.table[slot(taken)]) {
            let queen = diagonals(row, column);
            if queen & held != 0 {
                continue;
            }
            let (left, mut len) = (&mut left[..listed.len()], 0);
            for &placement in listed {
                left[len] = placement;
                len += usize::from(placement.diagonals & queen == 0);
            }
            if len > 0 {
                self.place(later_rows, (taken | 1 << column, held | queen), &left[..len], spare)?;
            }
        }
        Ok(())
    }
}

/// Adds every way to finish `start` with a queen in each of `rows` and `columns`.
fn list(rows: u32, columns: u32, start: Listed, listed: &mut Vec<Listed>) {
    if rows == 0 {
        listed.push(start);
        return;
    }
    for column in lowest_first(columns) {
        let queen = diagonals(rows.trailing_zeros(), column);
        if queen & start.diagonals == 0 {
            let longer = Listed { diagonals: start.diagonals | queen, ..start };
            list(rows & (rows - 1), columns ^ 1 << column, longer, listed);
        }
    }
}
