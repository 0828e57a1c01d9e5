//! The estimated cost of a tile of `colour/3`. The constants were fitted to the times of n = 24.

use crate::count::colour::lines::{Parity, RowSet, moment, packed};
use crate::count::colour::stars::cover;
use crate::count::colour::tile::{Choice, Tile};

/// The average number of sets X in a star of an odd board. A tile of such a board has too many sets
/// X to cover them for each estimate.
const AVERAGE_STAR: u64 = 14;

/// Estimates the cost of `tile`: for each colour, its joins times their stars and lanes.
pub(super) fn effort(tile: &Tile) -> u64 {
    let n = tile.n;
    let y_parity = tile.x_parity.moved(1);
    let y_sets = tile.y.len() as u64;
    // The lead is how many more queens the heavy colour has than the light one.
    let lead = u64::from(2 * tile.heavy() - n);

    let x_stars = if tile.shifts.is_some() {
        count_stars(tile.x_parity.width(n), &tile.x, 0)
    } else {
        (tile.x.len() as u64).div_ceil(AVERAGE_STAR)
    };
    let light_stars = count_stars(y_parity.width(n), &tile.y, y_parity.lines(n));
    let shifts_of_each_x =
        tile.x.iter().map(|x| tile.row_shifts(x.set, &tile.y[..1]).flatten().count() as u64);
    let total_shifts: u64 = shifts_of_each_x.clone().sum();
    let most_shifts = shifts_of_each_x.max().unwrap_or(0);

    let heavy_columns = column_cost(tile, tile.v[0].set.0);
    let light_columns = column_cost(tile, tile.v[0].set.0 ^ Parity::Even.lines(n));
    let heavy_rows = y_sets * ((16 + 2 * lead) * x_stars * most_shifts + total_shifts);
    let light_rows = total_shifts * (14 * light_stars + y_sets);
    // The factor of 256 keeps precision through the divisions below.
    let mut heavy_cost = 256 * heavy_columns * heavy_rows;
    let mut light_cost = 256 * light_columns * light_rows;

    let heavy_moment = mean_moment(n, tile.x.iter().map(|x| x.set.0))
        + mean_moment(n, tile.y.iter().map(|y| y.set.0))
        + mean_moment(n, tile.v.iter().map(|v| v.set.0));
    let average_moment = u64::from(tile.heavy() * (n * n - 1) / 3);
    for _ in 0..lead {
        light_cost = light_cost * 4 / 5;
        // Shifts even out the moments of the heavy lines, so those matter only on an odd board.
        if tile.shifts.is_none() {
            heavy_cost = heavy_cost * (2 * heavy_moment + average_moment) / (4 * average_moment);
        }
    }
    (heavy_cost + light_cost) * tile.v.len() as u64
}

/// Counts the stars that cover the sets of `rows`, after the lines `flip` are toggled in each.
fn count_stars(width: u32, rows: &[Choice<RowSet>], flip: u32) -> u64 {
    let singletons: Vec<Vec<u32>> =
        rows.iter().map(|rows| vec![packed(rows.set.0 ^ flip)]).collect();
    cover(width, &singletons, usize::MAX).len() as u64
}

/// Estimates how many column sets the joins of a colour with these `even_columns` go through. The
/// sets of a single cut count as n.
fn column_cost(tile: &Tile, even_columns: u32) -> u64 {
    let starts_range = |shift: &u32| even_columns >> (shift - 1) & 1 == 1;
    let later_ranges = tile.column_shifts().skip(1).filter(starts_range).count();
    let cut_ranges = tile.column_shifts().len().min(1) + later_ranges;
    let cuts = tile.shifts.as_ref().map_or(0, |shifts| shifts.columns.len());
    (cut_ranges * tile.n as usize + cuts * even_columns.count_ones() as usize) as u64
}

fn mean_moment(n: u32, sets: impl ExactSizeIterator<Item = u32>) -> u64 {
    let count = sets.len() as u64;
    sets.map(|set| u64::from(moment(n, set))).sum::<u64>() / count
}
