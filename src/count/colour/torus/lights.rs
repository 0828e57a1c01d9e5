//! The light colour's counts for each unit of a slab, kept while the rows go round.
//!
//! A unit's *debt* is the sum of its light counts at each turn of the rows since its heavy colour
//! was last counted. The next heavy count is multiplied by it.

use crate::simd::{Strip, prefetch};

/// A line of strips for each set U, in which each strip has the counts of the sets V. A line has a
/// strip of zeros, then each unit's latest counts, and then the saturating sums of several.
#[derive(Default)]
pub(super) struct Lights {
    strips: Vec<Strip>,
    /// For each unit, where its debt is in a line.
    debts: Vec<usize>,
    /// How far along a line a unit's sum is from its latest counts. It is zero if the rows do not
    /// turn, since there is then no sum.
    to_sum: usize,
}

/// Where a line has its zeros.
const NO_DEBT: usize = 0;

/// Where one unit's counts go when they are renewed.
#[derive(Clone, Copy)]
pub(super) struct Renewal {
    debt: usize,
    latest: usize,
    sum: usize,
}

impl Renewal {
    #[inline(always)]
    pub(super) fn apply(self, line: &mut [Strip], counts: Strip) {
        // The next line has the same places, and would otherwise be waited for.
        prefetch(line, line.len() + self.sum);
        prefetch(line, line.len() + self.latest);
        line[self.sum] = line[self.debt].plus(counts);
        line[self.latest] = counts;
    }
}

impl Lights {
    /// Starts on so many units, each with so many lines.
    pub(super) fn reset(&mut self, units: usize, lines: usize, turning: bool) {
        self.debts.clear();
        self.debts.resize(units, NO_DEBT);
        self.to_sum = if turning { units } else { 0 };
        let width = self.width();
        if self.strips.len() < lines * width {
            // The old strips go first, so that both are never held at once.
            self.strips = Vec::new();
            self.strips = vec![Strip::default(); lines * width];
        }
        (0..lines).for_each(|line| self.strips[line * width + NO_DEBT] = Strip::default());
    }

    fn width(&self) -> usize {
        1 + self.debts.len() + self.to_sum
    }

    #[inline(always)]
    pub(super) fn line(&self, number: usize) -> &[Strip] {
        &self.strips[number * self.width()..][..self.width()]
    }

    #[inline(always)]
    pub(super) fn line_mut(&mut self, number: usize) -> &mut [Strip] {
        let width = self.width();
        &mut self.strips[number * width..][..width]
    }

    /// One strip of a line. It starts to fetch the same strip of the next, which is wanted next.
    #[inline(always)]
    pub(super) fn read(line: &[Strip], at: usize) -> &Strip {
        prefetch(line, line.len() + at);
        &line[at]
    }

    /// Starts on new counts for a unit, which add to any debt that it has. The result must be
    /// applied to every line.
    pub(super) fn renew(&mut self, unit: usize) -> Renewal {
        let (debt, latest) = (self.debts[unit], 1 + unit);
        if debt == NO_DEBT {
            // With nothing to add to, the sum is the latest counts, and needs no place of its own.
            return Renewal { debt, latest, sum: latest };
        }
        self.debts[unit] = latest + self.to_sum;
        Renewal { debt, latest, sum: self.debts[unit] }
    }

    /// Adds the present turn to a unit's debt. If it already has a debt, `renew` has just added the
    /// latest counts to it.
    pub(super) fn owe_latest(&mut self, unit: usize) {
        if self.debts[unit] == NO_DEBT {
            self.debts[unit] = 1 + unit;
        }
    }

    /// Where a unit's debt is in each line.
    pub(super) fn debt(&self, unit: usize) -> usize {
        self.debts[unit]
    }

    pub(super) fn owes(&self, unit: usize) -> bool {
        self.debts[unit] != NO_DEBT
    }

    /// Says that the heavy colour has been counted against a unit's debt.
    pub(super) fn settle(&mut self, unit: usize) {
        self.debts[unit] = NO_DEBT;
    }
}
