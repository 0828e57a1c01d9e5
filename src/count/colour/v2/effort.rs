//! The estimated cost of a tile of `colour/2`. The constants were fitted to the times of n = 22.

use crate::count::colour::lines::{RowSet, moment, shifted};
use crate::count::colour::tile::{Choice, Tile};

/// Estimates the cost of `tile`.
///
/// The heavy colour is counted once for each distinct shape that the shifts give its rows, and a
/// shape with a larger moment costs more.
pub(in crate::count::colour) fn effort(tile: &Tile) -> u64 {
    let n = tile.n;
    let moments_by_shift = |rows: &Choice<RowSet>| -> Vec<u32> {
        let shifts = if n % 2 == 1 { 1 } else { n };
        (0..shifts).map(|shift| moment(n, shifted(n, rows.set.0, shift))).collect()
    };
    let y_moments: Vec<Vec<u32>> = tile.y.iter().map(moments_by_shift).collect();
    let mut shapes = 0;
    let mut total_moment = 0;
    for x in &tile.x {
        let x_moments = moments_by_shift(x);
        for (y, shifts) in tile.row_shifts(x.set, &tile.y).enumerate() {
            let heavy_rows = x.set.0 | tile.y[y].set.0;
            // A shape lasts until a heavy row wraps round, or until the shifts end.
            let ends_shape = |&shift: &u32| heavy_rows >> shift & 1 == 1 || shift + 1 == shifts.end;
            for shift in shifts.clone().filter(ends_shape) {
                shapes += 1;
                total_moment += u64::from(x_moments[shift as usize] + y_moments[y][shift as usize]);
            }
        }
    }

    let x_sets = tile.x.len() as u64;
    let u_cost = tile.u.len() as u64 + (1 << (n / 2) >> 4);
    let v_sets = (tile.v.len() * tile.column_shifts().len().div_ceil(2)) as u64;
    // The lead is how many more queens the heavy colour has than the light one.
    let lead = 2 * tile.heavy() - n;
    let mean_moment = total_moment / shapes.max(1);
    let average_moment = u64::from(tile.heavy() * (n * n - 1) / 3);
    let mut effort =
        shapes * v_sets * u_cost * (x_sets + 12) / x_sets * u64::from(100 + lead * lead);
    for _ in 0..lead / 2 {
        effort = effort * mean_moment / average_moment;
    }
    effort
}
