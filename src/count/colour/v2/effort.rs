//! What a tile of `colour/2` is expected to cost.

use crate::count::colour::lines::{RowSet, moment, shifted};
use crate::count::colour::tile::{Choice, Tile};

/// Roughly what `tile` costs, by a fit to the times of n = 22.
pub(in crate::count::colour) fn effort(tile: &Tile) -> u64 {
    let (n, heavy) = (tile.n, tile.heavy());
    // Each shape of the heavy rows is counted once, and costs more the more it is spread out.
    let (mut shapes, mut moments) = (0, 0);
    let shifted_moments = |rows: &Choice<RowSet>| -> Vec<u32> {
        (0..if n % 2 == 1 { 1 } else { n })
            .map(|turn| moment(n, shifted(n, rows.set.0, turn)))
            .collect()
    };
    let y_moments: Vec<Vec<u32>> = tile.y.iter().map(shifted_moments).collect();
    for x in &tile.x {
        let x_moments = shifted_moments(x);
        for ((y, y_moments), shifts) in
            tile.y.iter().zip(&y_moments).zip(tile.row_shifts(x.set, &tile.y))
        {
            let rows = x.set.0 | y.set.0;
            for turn in
                shifts.clone().filter(|&turn| rows >> turn & 1 == 1 || turn + 1 == shifts.end)
            {
                shapes += 1;
                moments += u64::from(x_moments[turn as usize] + y_moments[turn as usize]);
            }
        }
    }
    let (u, x) = (tile.u.len() as u64 + (1 << (n / 2) >> 4), tile.x.len() as u64);
    let (v, lead) = (tile.v.len() * tile.column_shifts().len().div_ceil(2), 2 * heavy - n);
    let effort = shapes * v as u64 * u * (x + 12) / x * u64::from(100 + lead * lead);
    let (spread, average) = (moments / shapes.max(1), u64::from(heavy * (n * n - 1) / 3));
    (0..lead / 2).fold(effort, |effort, _| effort * spread / average)
}
