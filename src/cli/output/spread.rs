//! Summarises a figure that was measured several times.

/// The minimum, the median and the maximum of some times or scores.
#[derive(Clone, Copy)]
pub struct Spread {
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl Spread {
    /// Summarises `figures`, of which there must be at least one.
    pub fn of(figures: impl IntoIterator<Item = f64>) -> Self {
        let mut figures = Vec::from_iter(figures);
        figures.sort_by(f64::total_cmp);
        let last = figures.len() - 1;
        let median = figures[last / 2].midpoint(figures[last.div_ceil(2)]);
        Self { min: figures[0], median, max: figures[last] }
    }

    /// Returns the maximum minus the minimum, as a percentage of the median.
    pub fn percent(self) -> f64 {
        100.0 * (self.max - self.min) / self.median
    }

    /// Multiplies all three figures by `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        Self { min: self.min * factor, median: self.median * factor, max: self.max * factor }
    }

    /// Returns the speed-up of these times over the `other` times. Its minimum and maximum come
    /// from the least and the most favourable pair of runs.
    pub fn speedup_over(self, other: Self) -> Self {
        Self {
            min: other.min / self.max,
            median: other.median / self.median,
            max: other.max / self.min,
        }
    }
}
