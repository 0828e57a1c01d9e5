//! What a tile of `colour/3` is expected to cost. The figures are a fit to the times of n = 24.

use crate::count::colour::lines::{Parity, RowSet, moment, packed};
use crate::count::colour::stars::cover;
use crate::count::colour::tile::{Choice, Tile};

/// Sets X in a star of an odd board, on average. It has too many of them to cover for each chunk.
const USUAL_STAR: u64 = 14;

/// Roughly what `tile` costs: for each colour, its joins times their stars and lanes.
pub(super) fn effort(tile: &Tile) -> u64 {
    let (n, heavy, y_parity) = (tile.n, tile.heavy(), tile.x_parity.moved(1));
    let (lead, x, y) = (u64::from(2 * heavy - n), tile.x.len() as u64, tile.y.len() as u64);
    let stars = |parity: Parity, rows: &[Choice<RowSet>], flip: u32| {
        let items: Vec<Vec<u32>> =
            rows.iter().map(|rows| vec![packed(rows.set.0 ^ flip)]).collect();
        cover(parity.width(n), &items, usize::MAX).len() as u64
    };
    let x_stars = if tile.shifts.is_some() {
        stars(tile.x_parity, &tile.x, 0)
    } else {
        x.div_ceil(USUAL_STAR)
    };
    let shifts =
        tile.x.iter().map(|x| tile.row_shifts(x.set, &tile.y[..1]).flatten().count() as u64);
    let (x_shifts, most_shifts) = (shifts.clone().sum::<u64>(), shifts.max().unwrap_or(0));
    // The column sets of a colour's joins, in n-ths of those of one cut.
    let column_sets = |even: u32| {
        let ends = tile.column_shifts().skip(1).filter(|turn| even >> (turn - 1) & 1 == 1).count();
        let stretches = tile.column_shifts().len().min(1) + ends;
        let liftings = tile.shifts.as_ref().map_or(0, |shifts| shifts.columns.len());
        (stretches * n as usize + liftings * even.count_ones() as usize) as u64
    };
    let v = tile.v[0].set.0;
    let mut heavy_cost = column_sets(v) * y * ((16 + 2 * lead) * x_stars * most_shifts + x_shifts);
    let light_stars = stars(y_parity, &tile.y, y_parity.lines(n));
    let mut light_cost = column_sets(v ^ Parity::Even.lines(n)) * x_shifts * (14 * light_stars + y);

    // The torus evens out how far the heavy lines are spread. Without it, that counts for more the more they lead.
    let mean = |sets: Vec<u32>| {
        sets.iter().map(|&set| u64::from(moment(n, set))).sum::<u64>() / sets.len() as u64
    };
    let spread = [&tile.x, &tile.y]
        .map(|rows| mean(rows.iter().map(|rows| rows.set.0).collect()))
        .iter()
        .sum::<u64>()
        + mean(tile.v.iter().map(|v| v.set.0).collect());
    let usual = u64::from(heavy * (n * n - 1) / 3);
    (heavy_cost, light_cost) = (heavy_cost << 8, light_cost << 8);
    for _ in 0..lead {
        light_cost = light_cost * 4 / 5;
        if tile.shifts.is_none() {
            heavy_cost = heavy_cost * (2 * spread + usual) / (4 * usual);
        }
    }
    (heavy_cost + light_cost) * tile.v.len() as u64
}
