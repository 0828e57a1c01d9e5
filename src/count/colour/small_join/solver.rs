//! The value of a tile that does not turn, by the small-board join.
//!
//! ```text
//! for each slab of the sets V:
//!     fill a matrix with the light colour's ways
//!     weight them, and put them in the heavy colour's order
//!     add up the heavy colour against them
//! ```

use super::matrix::{LINE, Matrix};
use super::side::{Colour, Side};
use super::{Limits, SmallJoin};
use crate::count::colour::lines::{ColumnSet, Parity, RowSet};
use crate::count::colour::tile::{Choice, Tile};
use crate::count::{Halt, Stop};
use crate::simd::{Backend, InstructionSet, Kernel, vectorised};

/// The buffers for a tile, kept from one to the next.
pub(in crate::count::colour) struct Solver {
    path: InstructionSet,
    join: SmallJoin,
    light: Matrix,
    entries: Matrix,
}

impl Solver {
    pub(in crate::count::colour) fn new(path: InstructionSet, limits: Limits) -> Self {
        Self {
            path,
            join: SmallJoin::new(limits),
            light: Matrix::default(),
            entries: Matrix::default(),
        }
    }

    /// The sum over the cells of `tile` of weight × ways. It is `None` if the tile shifts, has a
    /// colour with no even column, or has a light count that is too large for an entry.
    pub(in crate::count::colour) fn sum(
        &mut self,
        tile: &Tile,
        stop: &Stop,
    ) -> Result<Option<u128>, Halt> {
        // A placement of no queens would be taken for the end of its group.
        let indexes_queens = ![0, Parity::Even.lines(tile.n)].contains(&tile.v[0].set.0);
        if tile.shifts.is_some() || !indexes_queens {
            return Ok(None);
        }
        self.path.dispatch(Solve { solver: self, tile, stop })
    }
}

struct Solve<'a> {
    solver: &'a mut Solver,
    tile: &'a Tile,
    stop: &'a Stop,
}

impl Kernel for Solve<'_> {
    type Output = Result<Option<u128>, Halt>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self { solver: Solver { join, light: light_ways, entries, .. }, tile, stop } = self;
        let u_weights: Vec<u32> = tile.u.iter().map(|u| u.weight).collect();
        let slabs =
            tile.v.len().div_ceil((join.limits.slab_lanes / tile.x.len().max(tile.y.len())).max(1));
        let mut total = 0;
        for v in tile.v.chunks(tile.v.len().div_ceil(slabs)) {
            let [heavy, light] = colours(tile, v);
            join.fill(backend, &light, light_ways, stop)?;
            entries.reshape(heavy.streamed.groups(), heavy.indexed.groups());
            if vectorised!(backend, weigh(tile, v, light_ways, entries)) > join.limits.entry.into()
            {
                return Ok(None);
            }
            total += join.sum(backend, &heavy, entries, &u_weights, stop)?;
        }
        Ok(Some(total))
    }
}

/// The heavy and the light colour of the cells of `tile` with the sets `v`. Both stream the odd
/// columns, and each streams the rows of the parity that the other indexes.
fn colours(tile: &Tile, v: &[Choice<ColumnSet>]) -> [Colour; 2] {
    let (n, rows) = (tile.n, [(tile.x_parity, &tile.x), (tile.x_parity.moved(1), &tile.y)]);
    [false, true].map(|is_light| {
        let flip = |parity: Parity| if is_light { parity.lines(n) } else { 0 };
        let side = |rows_at: bool, column_parity: Parity, columns: &[Choice<ColumnSet>]| {
            let (row_parity, rows) = rows[usize::from(rows_at)];
            let rows = rows.iter().map(|rows| RowSet(rows.set.0 ^ flip(row_parity))).collect();
            let columns =
                columns.iter().map(|sets| ColumnSet(sets.set.0 ^ flip(column_parity))).collect();
            Side { n, column_parity, rows, columns }
        };
        Colour {
            indexed: side(!is_light, Parity::Even, v),
            streamed: side(is_light, Parity::Odd, &tile.u),
        }
    })
}

/// Sets `entries` to the `light` ways times each weight but U's own, and gives a bound on them. The
/// light colour has X in its lanes and Y in its rows, and the heavy one has them the other way round.
#[inline(always)]
fn weigh(tile: &Tile, v: &[Choice<ColumnSet>], light: &Matrix, entries: &mut Matrix) -> u32 {
    const COPIED: usize = LINE / 2;
    let (light_lanes, lanes) = (light.padded_lanes() + COPIED, entries.padded_lanes() + COPIED);
    let weights_of = |x: &Choice<RowSet>, is_u_outranked: bool| {
        let with = |y| {
            v.iter().map(move |v| {
                (x.weight_with(y) * v.weight) << u32::from(is_u_outranked && v.is_outranked)
            })
        };
        let mut weights: Vec<u16> =
            tile.y.iter().flat_map(with).map(|weight| weight as u16).collect();
        weights.resize(lanes, 0);
        weights
    };
    let weights: Vec<[Vec<u16>; 2]> = tile
        .x
        .iter()
        .map(|x| [false, true].map(|is_u_outranked| weights_of(x, is_u_outranked)))
        .collect();
    let (mut ways, mut row, mut most) = (vec![0; tile.y.len() * light_lanes], vec![0; lanes], 0);
    for (u, choice) in tile.u.iter().enumerate() {
        for (y, ways) in ways.chunks_exact_mut(light_lanes).enumerate() {
            light.read_row(u * tile.y.len() + y, ways);
        }
        for (x, weights) in weights.iter().enumerate() {
            // What is copied past the sets V of one Y has no weight, or is overwritten by the next Y's first.
            for first in (0..v.len()).step_by(COPIED).rev() {
                let (mut from, mut to) = (x * v.len() + first, first);
                for _ in 0..tile.y.len() {
                    row[to..to + COPIED].copy_from_slice(&ways[from..from + COPIED]);
                    (from, to) = (from + light_lanes, to + v.len());
                }
            }
            let weights = &weights[usize::from(choice.is_outranked)];
            most = most.max(entries.write_products(u * tile.x.len() + x, &row, weights));
        }
    }
    u32::from(most) * u32::from(weights.iter().flatten().flatten().copied().fold(0, u16::max))
}
