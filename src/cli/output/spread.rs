//! A figure that was measured several times.

/// The least, the median and the most of some times or scores.
#[derive(Clone, Copy)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl Spread {
    /// There must be at least one figure.
    pub fn of(times: impl IntoIterator<Item = f64>) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort_by(f64::total_cmp);
        let last = times.len() - 1;
        Self {
            least: times[0],
            median: times[last / 2].midpoint(times[last.div_ceil(2)]),
            most: times[last],
        }
    }

    /// The most less the least, as a percentage of the median.
    pub fn percent(self) -> f64 {
        100.0 * (self.most - self.least) / self.median
    }

    pub fn times(self, factor: f64) -> Self {
        Self { least: self.least * factor, median: self.median * factor, most: self.most * factor }
    }

    /// How many times as fast it is as `other`, from the pair of runs that favours it least to the
    /// pair that favours it most.
    pub fn speedup_over(self, other: Self) -> Self {
        Self {
            least: other.least / self.most,
            median: other.median / self.median,
            most: other.most / self.least,
        }
    }
}
