//! The value of a tile by scalar search, for audits and tests.
//!
//! It shares only the list of cells and their weights with the tuned code: it has its own listing
//! and its own numbering of diagonals, uses no moment bound, shares nothing between turns, and counts in 64 bits.
//!
//! ```text
//! for each unit, and each colour:
//!     list the placements on the even columns
//!     place queens on the odd columns row by row, keeping the listed ones that they do not attack
//!     count what is left at the last row
//! ```

use std::collections::{HashMap, HashSet};

use super::lines::turned;
use super::{v1, v2};
use crate::count::{Stop, Stopped};

/// Placements that are listed at a time, to bound memory.
const BATCH: usize = 1 << 17;

/// The sum over the cells of `tile` of weight × black ways × white ways.
pub(super) fn v1_value(tile: &v1::Tile, stop: &Stop) -> Result<u128, Stopped> {
    let board = ((1u64 << tile.n) - 1) as u32;
    let (evens, odds) = (board & 0x5555_5555, board & 0xaaaa_aaaa);
    let colour = |flip_even: u32, flip_odd: u32| {
        Columns::new(
            tile.even_columns.iter().map(|columns| columns.set.0 ^ flip_even).collect(),
            tile.odd_columns.iter().map(|columns| columns.set.0 ^ flip_odd).collect(),
        )
    };
    let (black, white) = (colour(0, 0), colour(evens, odds));
    let mut total = 0;
    for (a, even_rows) in tile.even_rows.iter().map(|rows| rows.set.0).enumerate() {
        for (b, odd_rows) in tile.odd_rows.iter().map(|rows| rows.set.0).enumerate() {
            let black = black.ways(even_rows, odd_rows, stop)?;
            let white = white.ways(odd_rows ^ odds, even_rows ^ evens, stop)?;
            for (cell, (black, white)) in black.into_iter().zip(white).enumerate() {
                let (d, c) = (cell / tile.even_columns.len(), cell % tile.even_columns.len());
                total += tile.weight([a, b, c, d]) * u128::from(black) * u128::from(white);
            }
        }
    }
    Ok(total)
}

/// The sum over the cells of `tile` and their turns of weight × heavy ways × light ways.
pub(super) fn v2_sum(tile: &v2::Tile, stop: &Stop) -> Result<u128, Stopped> {
    let n = tile.n;
    let [evens, odds] = [0x5555_5555, 0xaaaa_aaaa].map(|lines| lines & ((1u64 << n) - 1) as u32);
    let [x_lines, y_lines] = if tile.x_parity as u32 == 0 { [evens, odds] } else { [odds, evens] };
    let mut total = 0;
    for column_turn in tile.column_turns() {
        let colour = |flip_even: u32, flip_odd: u32| {
            Columns::new(
                tile.v.iter().map(|v| turned(n, v.set.0 ^ flip_even, column_turn)).collect(),
                tile.u.iter().map(|u| turned(n, u.set.0 ^ flip_odd, column_turn)).collect(),
            )
        };
        let (heavy, light) = (colour(0, 0), colour(evens, odds));
        for x in &tile.x {
            for (y, turns) in tile.y.iter().zip(tile.row_turns(x.set, &tile.y)) {
                for turn in turns {
                    let rows = |rows: u32| turned(n, rows, turn);
                    let heavy = heavy.ways(rows(y.set.0), rows(x.set.0), stop)?;
                    let light =
                        light.ways(rows(x.set.0 ^ x_lines), rows(y.set.0 ^ y_lines), stop)?;
                    for (cell, (heavy, light)) in heavy.into_iter().zip(light).enumerate() {
                        let columns = [&tile.u[cell / tile.v.len()], &tile.v[cell % tile.v.len()]];
                        let weight = v2::Tile::weight([x, y], columns);
                        total += u128::from(weight) * u128::from(heavy) * u128::from(light);
                    }
                }
            }
        }
    }
    Ok(total)
}

/// The column sets of one colour. A turn of the columns swaps the parities, which changes nothing here.
pub(super) struct Columns {
    even: Vec<u32>,
    /// The position of each odd set.
    odd: HashMap<u32, usize>,
    /// For each subset of an odd set, the columns that keep it one.
    extensions: HashMap<u32, u32>,
}

/// A placement on the even columns.
#[derive(Clone, Copy)]
struct Listed {
    diagonals: u64,
    column_set: usize,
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
    pub(super) fn new(even: Vec<u32>, odd: Vec<u32>) -> Self {
        let mut extensions = HashMap::new();
        let mut larger: HashSet<u32> = odd.iter().copied().collect();
        while !larger.is_empty() {
            for set in std::mem::take(&mut larger) {
                for column in lowest_first(set) {
                    *extensions.entry(set ^ 1 << column).or_default() |= 1 << column;
                    larger.insert(set ^ 1 << column);
                }
            }
        }
        Self { even, odd: odd.into_iter().zip(0..).collect(), extensions }
    }

    /// The ways for each odd and then each even column set, given the rows that go with each.
    pub(super) fn ways(
        &self,
        with_even: u32,
        with_odd: u32,
        stop: &Stop,
    ) -> Result<Vec<u64>, Stopped> {
        let mut ways = vec![0; self.odd.len() * self.even.len()];
        let mut listed = Vec::new();
        for (column_set, &columns) in self.even.iter().enumerate() {
            stop.check()?;
            list(with_even, columns, Listed { diagonals: 0, column_set }, &mut listed);
            if listed.len() >= BATCH || column_set + 1 == self.even.len() {
                let mut spare = listed.repeat(with_odd.count_ones() as usize);
                self.place(with_odd, (0, 0), &listed, &mut spare, &mut ways, stop)?;
                listed.clear();
            }
        }
        Ok(ways)
    }

    /// Fills `rows` after queens on the `taken` columns and `held` diagonals, which left `listed`.
    fn place(
        &self,
        rows: u32,
        (taken, held): (u32, u64),
        listed: &[Listed],
        spare: &mut [Listed],
        ways: &mut [u64],
        stop: &Stop,
    ) -> Result<(), Stopped> {
        if rows == 0 {
            let ways = &mut ways[self.odd[&taken] * self.even.len()..];
            listed.iter().for_each(|placement| ways[placement.column_set] += 1);
            return Ok(());
        }
        stop.check()?;
        let (left, spare) = spare.split_at_mut(listed.len());
        for column in lowest_first(self.extensions[&taken]) {
            let queen = diagonals(rows.trailing_zeros(), column);
            if queen & held != 0 {
                continue;
            }
            let mut len = 0;
            for &placement in listed {
                left[len] = placement;
                len += usize::from(placement.diagonals & queen == 0);
            }
            if len > 0 {
                self.place(
                    rows & (rows - 1),
                    (taken | 1 << column, held | queen),
                    &left[..len],
                    spare,
                    ways,
                    stop,
                )?;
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
