//! The ways to count that can be timed.

use std::fmt;

use clap::ValueEnum;
use queens::{Error, Method, PlanVersion, Simd};

use crate::cli::args::flags::SimdName;
use crate::cli::output::units;

/// What can be timed, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Contender {
    /// An array of columns, with a test against each earlier queen
    Textbook,
    /// Scalar bitmasks, with mirror symmetry
    Bitmask,
    /// The vector backtracker
    Backtrack,
    /// The colour split
    #[value(alias = "color")]
    Colour,
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One way to count, to be timed at each size.
#[derive(Clone, Copy, PartialEq)]
pub struct Series {
    pub method: Contender,
    /// `None` for the fastest at each size.
    pub plan: Option<PlanVersion>,
    /// `None` for the scalar baselines.
    pub simd: Option<Simd>,
    pub threads: usize,
}

impl Series {
    /// Each combination that makes sense, once.
    pub fn all(
        methods: &[Contender],
        plans: &[PlanVersion],
        paths: &[SimdName],
        threads: &[usize],
    ) -> Result<Vec<Series>, Error> {
        let (available, mut all) = (Simd::available(), Vec::new());
        let contender = |plan: &PlanVersion| {
            if plan.method() == Method::Backtrack {
                Contender::Backtrack
            } else {
                Contender::Colour
            }
        };
        let unplanned =
            methods.iter().filter(|&&method| !plans.iter().any(|plan| contender(plan) == method));
        let planned = plans.iter().map(|plan| (contender(plan), Some(*plan)));
        for (method, plan) in unplanned.map(|&method| (method, None)).chain(planned) {
            for simd in paths.iter().map(|&name| Simd::from(name)) {
                let simd = *available
                    .iter()
                    .find(|&&path| simd == Simd::Auto || path == simd)
                    .ok_or(Error::SimdUnavailable(simd))?;
                for &threads in threads {
                    let tuned = Series { method, plan, simd: Some(simd), threads };
                    let series = if method < Contender::Backtrack {
                        Series { method, plan, simd: None, threads: 1 }
                    } else {
                        tuned
                    };
                    if !all.contains(&series) {
                        all.push(series);
                    }
                }
            }
        }
        Ok(all)
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.simd {
            Some(simd) => write!(
                f,
                "{}, {simd}, {}",
                self.plan.map_or(self.method.to_string(), |plan| plan.to_string()),
                units::plural(self.threads as u64, "thread")
            ),
            None => write!(f, "{}", self.method),
        }
    }
}
