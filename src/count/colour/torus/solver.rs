//! The tuned value of a tile. For odd n nothing turns, and this is one pass of each colour.
//!
//! ```text
//! for each slab of the tile's row sets, and each turn of the rows:
//!     where the last row is light: count the light colour anew
//!     where the first row is heavy: sum the heavy colour against the light counts since the last
//! ```

use std::ops::Range;

use super::columns::{Columns, Shapes};
use super::lights::{Lights, Renewal};
use super::spills::Spills;
use super::sums::Sums;
use super::view::View;
use crate::count::colour::evenly;
use crate::count::colour::limits::Limits;
use crate::count::colour::lines::Parity;
use crate::count::colour::prefix::PrefixJoin;
use crate::count::colour::share::Share;
use crate::count::colour::v2::Tile;
use crate::count::{Stop, Stopped};
use crate::simd::{Backend, Strip};

/// The buffers for a tile, kept from one to the next.
pub(super) struct Solver {
    limits: Limits,
    join: PrefixJoin,
    lights: Lights,
    /// A matrix for each turn of the columns. The first is also scratch space for the light counts.
    sums: [Sums; 2],
}

/// Some row sets of a tile, with all of its column sets.
struct Slab<'a> {
    tile: Tile,
    columns: &'a Columns,
    /// For each unit, the turns that count.
    turns: Vec<Range<u32>>,
    stop: &'a Stop,
}

/// A box of units, by the numbers of their sets in a slab.
struct Rows {
    x: Vec<usize>,
    y: Vec<usize>,
}

impl Slab<'_> {
    /// The units in which `row` belongs to the `heavy` colour, or else to the light one. With no
    /// row, every unit.
    fn rows(&self, row: Option<u32>, heavy: bool) -> Rows {
        let Tile { n, x_parity, x, y, .. } = &self.tile;
        let wanted = |parity: Parity, set: u32| {
            row.is_none_or(|row| parity.lines(*n) >> row & 1 == 0 || (set >> row & 1 == 1) == heavy)
        };
        Rows {
            x: (0..x.len()).filter(|&at| wanted(*x_parity, x[at].set.0)).collect(),
            y: (0..y.len()).filter(|&at| wanted(x_parity.moved(1), y[at].set.0)).collect(),
        }
    }

    /// The turns of the rows at which the light counts of set number `x` must be up to date. They
    /// start before its first turn that counts, at the last one that recounts all of its units.
    fn light_turns(&self, x: usize) -> Range<u32> {
        let turns = self.turns[self.unit(x, 0)..self.unit(x + 1, 0)]
            .iter()
            .filter(|turns| !turns.is_empty());
        let Some(start) = turns.clone().map(|turns| turns.start).min() else { return 0..0 };
        let light_rows = self.tile.x_parity.lines(self.tile.n) & !self.tile.x[x].set.0;
        let renewal = u32::BITS - (light_rows & ((1 << start) - 1)).leading_zeros();
        renewal..turns.map(|turns| turns.end).fold(0, u32::max)
    }

    fn unit(&self, x: usize, y: usize) -> usize {
        x * self.tile.y.len() + y
    }

    /// A view of `rows` for each turn of the columns. `shapes` has the column sets of each turn.
    fn views<'a>(&'a self, rows: &'a Rows, row_turn: u32, shapes: &'a [Shapes]) -> Vec<View<'a>> {
        let (tile, Rows { x, y }) = (&self.tile, rows);
        let view = |(column_turn, shapes)| View { tile, x, y, shapes, row_turn, column_turn };
        (0..).zip(shapes).map(view).collect()
    }
}

impl Solver {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            join: PrefixJoin::new(limits),
            lights: Lights::default(),
            sums: Default::default(),
        }
    }

    /// The sum over the cells of `tile` and their turns of weight × ways.
    pub(super) fn sum<B: Backend>(
        &mut self,
        backend: B,
        tile: &Tile,
        share: &mut dyn Share,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let columns = Columns::new(tile);
        // A unit needs three times its light counts: the latest ones, their sums, and about as much
        // again for the matrices.
        let units = self.limits.slab_bytes / (3 * columns.light_counts() * size_of::<Strip>());
        let x_sets = evenly(tile.x.len(), units.isqrt().clamp(1, self.limits.slab_rows));
        let y_sets = evenly(tile.y.len(), (units / x_sets).clamp(1, self.limits.slab_rows));
        let mut total = 0;
        for x in tile.x.chunks(x_sets) {
            for y in tile.y.chunks(y_sets) {
                let turns = x.iter().flat_map(|x| tile.row_turns(x.set, y)).collect();
                let tile = Tile { x: x.to_vec(), y: y.to_vec(), ..tile.clone() };
                total +=
                    self.slab(backend, &Slab { tile, columns: &columns, turns, stop }, share)?;
            }
        }
        Ok(total)
    }

    fn slab<B: Backend>(
        &mut self,
        backend: B,
        slab: &Slab<'_>,
        share: &mut dyn Share,
    ) -> Result<u128, Stopped> {
        let Tile { n, x, y, .. } = &slab.tile;
        let turning = n % 2 == 0;
        self.lights.reset(x.len() * y.len(), slab.columns.light_counts(), turning);
        let (last_turn, mut total) = (if turning { n - 1 } else { 0 }, 0);
        let light_turns: Vec<Range<u32>> = (0..x.len()).map(|x| slab.light_turns(x)).collect();
        for turn in 0..=last_turn {
            let mut light = slab.rows(turn.checked_sub(1), false);
            light.x.retain(|&x| light_turns[x].contains(&turn));
            self.count_light(backend, slab, &light, turn, share)?;
            for (unit, _) in
                slab.turns.iter().enumerate().filter(|(_, turns)| turns.contains(&turn))
            {
                self.lights.owe_latest(unit);
            }
            let mut heavy = slab.rows(Some(turn).filter(|&turn| turn < last_turn), true);
            heavy.x.retain(|&x| heavy.y.iter().any(|&y| self.lights.owes(slab.unit(x, y))));
            if !heavy.x.is_empty() && share.has_turn(turn) {
                total += self.sum_heavy(backend, slab, &heavy, turn, share)?;
            }
            for &x in &heavy.x {
                heavy.y.iter().for_each(|&y| self.lights.settle(slab.unit(x, y)));
            }
        }
        Ok(total)
    }

    /// Renews the light counts of `rows`.
    fn count_light<B: Backend>(
        &mut self,
        backend: B,
        slab: &Slab<'_>,
        rows: &Rows,
        turn: u32,
        share: &mut dyn Share,
    ) -> Result<(), Stopped> {
        let Self { join, lights, sums: [Sums { matrix, .. }, _], .. } = self;
        let mut renew = |x: usize| rows.y.iter().map(|&y| lights.renew(slab.unit(x, y))).collect();
        let renewals: Vec<Vec<Renewal>> = rows.x.iter().map(|&x| renew(x)).collect();
        if rows.x.is_empty() || rows.y.is_empty() || !share.has_turn(turn) {
            return Ok(());
        }
        for view in slab.views(rows, turn, &slab.columns.light) {
            join.fill(backend, &view.light(), matrix, share, slab.stop)?;
            let Shapes { u, v } = view.shapes;
            let first = slab.columns.first_light_count(view.column_turn as usize);
            let lanes = matrix.padded_lanes() + Strip::SHORTS;
            let mut entries = vec![0; rows.y.len() * lanes];
            backend.enable(
                #[inline(always)]
                || {
                    for u in 0..u.len() {
                        for (y, entries) in entries.chunks_exact_mut(lanes).enumerate() {
                            matrix.read_row(u * rows.y.len() + y, entries);
                        }
                        // The units go in the order of the line, which comes from main memory.
                        let line = lights.line_mut(first + u);
                        for (x, renewals) in renewals.iter().enumerate() {
                            for (renewal, entries) in
                                renewals.iter().zip(entries.chunks_exact(lanes))
                            {
                                // What lies past the unit's own lanes is never used.
                                let mut counts = Strip::default();
                                counts.0.copy_from_slice(&entries[x * v.len()..][..Strip::SHORTS]);
                                renewal.apply(line, counts);
                            }
                        }
                    }
                },
            );
        }
        Ok(())
    }

    /// The heavy counts of `rows`, times the debts of those units.
    fn sum_heavy<B: Backend>(
        &mut self,
        backend: B,
        slab: &Slab<'_>,
        rows: &Rows,
        turn: u32,
        share: &mut dyn Share,
    ) -> Result<u128, Stopped> {
        let (Self { limits, join, lights, sums }, Slab { columns, stop, .. }) = (self, slab);
        let views = slab.views(rows, turn, &columns.heavy);
        sums.iter_mut().zip(&views).for_each(|(sums, view)| sums.start(view, limits.entry));
        let debts_of = |&x: &usize| rows.y.iter().map(|&y| lights.debt(slab.unit(x, y))).collect();
        let debts: Vec<Vec<usize>> = rows.x.iter().map(debts_of).collect();
        backend.enable(
            #[inline(always)]
            || columns.walk(backend, lights, &debts, sums),
        );
        let mut total = 0;
        for (view, sums) in views.iter().zip(sums) {
            total += join.sum(backend, &view.heavy(), &sums.matrix, &sums.weights, share, stop)?;
            total += Spills { view, columns, lights, largest_entry: limits.entry, stop }
                .sum(backend, join, sums)?;
        }
        Ok(total)
    }
}
