//! The entries that were too large for their matrix, counted exactly.
//!
//! Each is first found in 64 bits. Then the heavy colour is joined again, on just the sets that
//! those entries have, against one digit of them at a time.

use super::columns::{Columns, Shapes};
use super::lights::Lights;
use super::sums::{Entry, Sums};
use super::view::View;
use crate::count::colour::lines::turned;
use crate::count::colour::prefix::PrefixJoin;
use crate::count::colour::share::Whole;
use crate::count::{Stop, Stopped};
use crate::simd::Backend;

/// The spilled entries of one matrix, and what is needed to find their values.
pub(super) struct Spills<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) columns: &'a Columns,
    pub(super) lights: &'a Lights,
    pub(super) largest_entry: u16,
    pub(super) stop: &'a Stop,
}

impl Spills<'_> {
    /// What they add to the heavy colour's sum. This overwrites the matrix.
    pub(super) fn sum<B: Backend>(
        &self,
        backend: B,
        join: &mut PrefixJoin,
        sums: &mut Sums,
    ) -> Result<u128, Stopped> {
        let mut wide = Vec::new();
        for &(entry, sum) in
            sums.spills.iter().filter(|(entry, _)| sums.weights[usize::from(entry.u)] > 0)
        {
            let sum =
                if self.is_saturated(sum) { self.exact(backend, join, entry)? } else { sum.into() };
            wide.push((entry, sum * u64::from(sums.entry_weight(entry))));
        }
        let (base, mut place, mut total) = (u64::from(self.largest_entry) + 1, 1, 0);
        while !wide.is_empty() {
            let digits: Vec<_> =
                wide.iter().map(|&(entry, sum)| (entry, (sum % base) as u16)).collect();
            total += place * self.sum_against(backend, join, sums, &digits)?;
            place *= u128::from(base);
            wide.retain_mut(|(_, sum)| {
                *sum /= base;
                *sum > 0
            });
        }
        Ok(total)
    }

    /// Whether a 16-bit count may have saturated. Tests that lower the largest entry lower this
    /// limit too.
    fn is_saturated(&self, count: u16) -> bool {
        count / 2 >= self.largest_entry
    }

    /// An entry's sum of light counts, without any weight.
    fn exact<B: Backend>(
        &self,
        backend: B,
        join: &mut PrefixJoin,
        entry: Entry,
    ) -> Result<u64, Stopped> {
        let View { tile, shapes, row_turn, column_turn, .. } = *self.view;
        let (x, y) = (self.view.x[usize::from(entry.x)], self.view.y[usize::from(entry.y)]);
        let (u, v) = (shapes.u[usize::from(entry.u)], shapes.v[usize::from(entry.v)]);
        let debt = self.lights.debt(x * tile.y.len() + y);
        let kept = self.columns.light_places(tile, u, v, column_turn);
        let counts: Vec<u16> =
            kept.into_iter().map(|(line, place)| self.lights.line(line)[debt].0[place]).collect();
        if !counts.iter().any(|&count| self.is_saturated(count)) {
            return Ok(counts.into_iter().map(u64::from).sum());
        }

        let (shapes, mut sum) = (&Shapes { u: vec![u], v: vec![v] }, 0);
        let rows = tile.x[x].set.0 | tile.y[y].set.0;
        let slides = if tile.n % 2 == 1 {
            0
        } else {
            turned(tile.n, rows, row_turn).leading_zeros() + tile.n - u32::BITS
        };
        let turns = tile.row_turns(tile.x[x].set, &tile.y[y..=y]).flatten();
        for row_turn in turns.filter(|&turn| turn <= row_turn && row_turn - turn <= slides) {
            for back in 0..counts.len() as u32 {
                let column_turn = (column_turn + tile.n - back) % tile.n;
                let cell = View { tile, x: &[x], y: &[y], shapes, row_turn, column_turn };
                sum += join.ways(backend, &cell.light(), self.stop)?;
            }
        }
        Ok(sum)
    }

    /// The heavy colour's sum against a matrix that has only these entries.
    fn sum_against<B: Backend>(
        &self,
        backend: B,
        join: &mut PrefixJoin,
        sums: &mut Sums,
        entries: &[(Entry, u16)],
    ) -> Result<u128, Stopped> {
        let positions =
            |entry: &Entry| [entry.x.into(), entry.y.into(), usize::from(entry.u), entry.v.into()];
        let used: [Vec<usize>; 4] = std::array::from_fn(|list| {
            let mut used: Vec<usize> =
                entries.iter().map(|(entry, _)| positions(entry)[list]).collect();
            used.sort_unstable();
            used.dedup();
            used
        });
        let [x, y, u, v] = &used;
        sums.matrix.reshape(x.len() * u.len(), y.len() * v.len());
        sums.matrix.clear();
        for (entry, value) in entries {
            let at: [usize; 4] = std::array::from_fn(|list| {
                used[list].partition_point(|&other| other < positions(entry)[list])
            });
            sums.matrix.set(at[2] * x.len() + at[0], at[1] * v.len() + at[3], *value);
        }
        let pick = |from: &[usize], used: &[usize]| -> Vec<usize> {
            used.iter().map(|&at| from[at]).collect()
        };
        let shapes = &Shapes { u: pick(&self.view.shapes.u, u), v: pick(&self.view.shapes.v, v) };
        let view =
            View { x: &pick(self.view.x, x), y: &pick(self.view.y, y), shapes, ..*self.view };
        let weights: Vec<u32> = u.iter().map(|&u| sums.weights[u]).collect();
        join.sum(backend, &view.heavy(), &sums.matrix, &weights, &mut Whole, self.stop)
    }
}
