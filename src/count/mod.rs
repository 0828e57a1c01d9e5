//! The counting methods, each of which turns a board size into a [`Plan`].

pub(crate) mod backtrack;
pub(crate) mod colour;
mod plan;
pub mod reference;
pub(crate) mod symmetric;
#[cfg(test)]
mod tests;
mod version;

use std::fmt;

pub(crate) use plan::{Chunk, Plan, Prediction, Stop, Stopped, Worker, cpu_timed};
pub use version::PlanVersion;

use crate::Error;
use crate::board::Square;

/// The largest board that can be counted: a row is a 32-bit mask.
pub const MAX_COUNT_N: u32 = 32;

/// A way to count. The two share no search code, so each checks the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that applies, or the method of the journal that is being resumed.
    #[default]
    Auto,
    /// Row-by-row bitmask backtracking with mirror symmetry, on many boards at once.
    Backtrack,
    /// Counts the queens on black and on white squares apart, and multiplies. It is far faster
    /// on large boards, but cannot take given queens.
    Colour,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Method::Auto => "auto",
            Method::Backtrack => "backtrack",
            Method::Colour => "colour",
        })
    }
}

/// Everything that the values of a plan's chunks depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlanId {
    pub(crate) n: u32,
    pub(crate) version: PlanVersion,
    /// In order, without repeats.
    pub(crate) given: Vec<Square>,
}

impl PlanId {
    /// Checks what was asked for.
    pub(crate) fn new(n: u32, version: PlanVersion, given: &[Square]) -> Result<Self, Error> {
        Error::check_size(n, MAX_COUNT_N)?;
        Square::all_within(given, n)?;
        if version.method() == Method::Colour && !given.is_empty() {
            return Err(Error::Unsupported("the colour method cannot count with given queens"));
        }
        let mut given = given.to_vec();
        given.sort_unstable();
        given.dedup();
        Ok(Self { n, version, given })
    }

    /// The same with the fastest plan of `method`.
    pub(crate) fn fastest(n: u32, method: Method, given: &[Square]) -> Result<Self, Error> {
        Self::new(n, PlanVersion::fastest(n, method, !given.is_empty()), given)
    }

    /// Whether `other` counts the same solutions, by whatever plan.
    pub(crate) fn has_board_of(&self, other: &PlanId) -> bool {
        (self.n, &self.given) == (other.n, &other.given)
    }

    pub(crate) fn plan(&self) -> Box<dyn Plan> {
        match self.version {
            PlanVersion::Backtrack1 => Box::new(backtrack::BacktrackPlan::new(self.n, &self.given)),
            PlanVersion::Colour1 => Box::new(colour::leaf::LeafPlan::new(self.n)),
            PlanVersion::Colour2 => colour::torus::plan(self.n),
        }
    }
}

/// `{:#}` names the plan in place of the method.
impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = self.version.method();
        let by: &dyn fmt::Display = if f.alternate() { &self.version } else { &method };
        write!(f, "n = {} by {by}", self.n)?;
        if !self.given.is_empty() {
            write!(f, " given {}", Square::join(&self.given))?;
        }
        Ok(())
    }
}
