//! Computes the value of a tile that has no shifts, by the small-board join.
//!
//! ```text
//! for each slab of the sets V:
//!     fill a matrix with the light colour's ways
//!     multiply them by their weights, and rearrange them into the heavy colour's order
//!     add up the heavy colour's ways times those entries
//! ```

use super::matrix::{LINE_ENTRIES, Matrix};
use super::sub_lattice::{Colour, SubLattice};
use super::{Limits, SmallJoin};
use crate::count::colour::lines::{ColumnSet, Parity, RowSet};
use crate::count::colour::tile::{Choice, Tile};
use crate::count::{Halt, Stop};
use crate::simd::{Backend, InstructionSet, Kernel, vectorised};

/// Computes tiles on one thread, and keeps its buffers from one tile to the next.
pub(in crate::count::colour) struct Solver {
    instruction_set: InstructionSet,
    join: SmallJoin,
    /// The light colour's ways.
    light_ways: Matrix,
    /// The light colour's ways times their weights, in the heavy colour's order.
    weighted: Matrix,
}

impl Solver {
    pub(in crate::count::colour) fn new(instruction_set: InstructionSet, limits: Limits) -> Self {
        Self {
            instruction_set,
            join: SmallJoin::new(limits),
            light_ways: Matrix::default(),
            weighted: Matrix::default(),
        }
    }

    /// Returns the sum of weight × ways over the cells of `tile`, or `None` if the tile needs the
    /// core join. That is so if the tile has shifts, if a colour has no even column, or if a
    /// weighted count of the light colour may exceed [`Limits::largest_entry`].
    pub(in crate::count::colour) fn sum(
        &mut self,
        tile: &Tile,
        stop: &Stop,
    ) -> Result<Option<u128>, Halt> {
        // An indexed placement of no queens has the mask 0, which marks the end of a group.
        let v = tile.v[0].set.0;
        let has_empty_placement = v == 0 || v == Parity::Even.lines(tile.n);
        if tile.shifts.is_some() || has_empty_placement {
            return Ok(None);
        }
        self.instruction_set.dispatch(SumTile { solver: self, tile, stop })
    }
}

/// The arguments of [`Solver::sum`], as a kernel that is compiled for each instruction set.
struct SumTile<'a> {
    solver: &'a mut Solver,
    tile: &'a Tile,
    stop: &'a Stop,
}

impl Kernel for SumTile<'_> {
    type Output = Result<Option<u128>, Halt>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self { solver, tile, stop } = self;
        let Solver { join, light_ways, weighted, .. } = solver;
        let u_weights: Vec<u32> = tile.u.iter().map(|u| u.weight).collect();
        let lanes_per_v = tile.x.len().max(tile.y.len());
        let most_v_per_slab = (join.limits.slab_lanes / lanes_per_v).max(1);
        let slabs = tile.v.len().div_ceil(most_v_per_slab);
        let mut total = 0;
        for v in tile.v.chunks(tile.v.len().div_ceil(slabs)) {
            let [heavy, light] = colours(tile, v);
            join.fill(backend, &light, light_ways, stop)?;
            weighted.reshape(heavy.streamed.groups(), heavy.indexed.groups());
            let bound = vectorised!(backend, apply_weights(tile, v, light_ways, weighted));
            if bound > join.limits.largest_entry.into() {
                return Ok(None);
            }
            total += join.sum(backend, &heavy, weighted, &u_weights, stop)?;
        }
        Ok(Some(total))
    }
}

/// Returns the heavy and the light colour of the cells of `tile` that have the sets `v`. Both
/// colours index their even columns and stream their odd columns.
fn colours(tile: &Tile, v: &[Choice<ColumnSet>]) -> [Colour; 2] {
    let n = tile.n;
    let heavy = |rows: &[Choice<RowSet>], columns: &[Choice<ColumnSet>], column_parity| {
        let rows = rows.iter().map(|choice| choice.set).collect();
        let columns = columns.iter().map(|choice| choice.set).collect();
        SubLattice { n, column_parity, rows, columns }
    };
    // The light colour has the lines that the heavy colour leaves.
    let light = |rows: &[Choice<RowSet>],
                 row_parity: Parity,
                 columns: &[Choice<ColumnSet>],
                 column_parity: Parity| {
        let rows = rows.iter().map(|choice| RowSet(choice.set.0 ^ row_parity.lines(n))).collect();
        let all_columns = column_parity.lines(n);
        let columns = columns.iter().map(|choice| ColumnSet(choice.set.0 ^ all_columns)).collect();
        SubLattice { n, column_parity, rows, columns }
    };
    [
        Colour {
            indexed: heavy(&tile.y, v, Parity::Even),
            streamed: heavy(&tile.x, &tile.u, Parity::Odd),
        },
        Colour {
            indexed: light(&tile.x, tile.x_parity, v, Parity::Even),
            streamed: light(&tile.y, tile.x_parity.moved(1), &tile.u, Parity::Odd),
        },
    ]
}

/// Fills `weighted` with the `light` ways times every weight except that of U, which the heavy
/// colour's join applies. Returns an upper bound on the products.
///
/// In `light`, a row is a pair (U, Y) and a lane is a pair (X, V). In `weighted`, a row is a pair
/// (U, X) and a lane is a pair (Y, V).
#[inline(always)]
fn apply_weights(
    tile: &Tile,
    v: &[Choice<ColumnSet>],
    light: &Matrix,
    weighted: &mut Matrix,
) -> u32 {
    /// The number of entries in each copy. A fixed length makes the copy a vector move.
    const COPIED: usize = LINE_ENTRIES / 2;
    let light_lanes = light.padded_lanes() + COPIED;
    let lanes = weighted.padded_lanes() + COPIED;
    let lane_weights = |x: &Choice<RowSet>, is_u_outranked: bool| {
        let with_y = |y| {
            v.iter().map(move |v| {
                (x.weight_with(y) * v.weight) << u32::from(is_u_outranked && v.is_outranked)
            })
        };
        let mut weights: Vec<u16> =
            tile.y.iter().flat_map(with_y).map(|weight| weight as u16).collect();
        weights.resize(lanes, 0);
        weights
    };
    // The weights are indexed by X, then by whether U is outranked, and then by lane.
    let weights: Vec<[Vec<u16>; 2]> =
        tile.x.iter().map(|x| [lane_weights(x, false), lane_weights(x, true)]).collect();

    let mut ways = vec![0; tile.y.len() * light_lanes];
    let mut row = vec![0; lanes];
    let mut largest_ways = 0;
    for (u, choice) in tile.u.iter().enumerate() {
        for (y, ways) in ways.chunks_exact_mut(light_lanes).enumerate() {
            light.read_row(u * tile.y.len() + y, ways);
        }
        for (x, weights) in weights.iter().enumerate() {
            // A copy may run past the lanes of its Y. Going backwards through V lets a later copy
            // overwrite that excess, and past the last Y the weights are zero.
            for first in (0..v.len()).step_by(COPIED).rev() {
                let (mut from, mut to) = (x * v.len() + first, first);
                for _ in 0..tile.y.len() {
                    row[to..to + COPIED].copy_from_slice(&ways[from..from + COPIED]);
                    (from, to) = (from + light_lanes, to + v.len());
                }
            }
            let weights = &weights[usize::from(choice.is_outranked)];
            let largest_in_row = weighted.write_products(u * tile.x.len() + x, &row, weights);
            largest_ways = largest_ways.max(largest_in_row);
        }
    }
    let largest_weight = weights.iter().flatten().flatten().copied().fold(0, u16::max);
    u32::from(largest_ways) * u32::from(largest_weight)
}
