//! The counting methods, each of which turns a board size into a [`Plan`].

pub(crate) mod backtrack;
pub(crate) mod colour;
mod plan;
pub mod reference;
pub(crate) mod symmetric;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use plan::{Chunk, Plan, Prediction, Stop, Stopped, Worker, cpu_timed};

use crate::Error;
use crate::board::Square;

/// The largest board that can be counted: a row is a 32-bit mask.
pub const MAX_COUNT_N: u32 = 32;

/// The smallest board on which `colour` is the faster method.
const COLOUR_FROM: u32 = 14;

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
    /// Never [`Method::Auto`].
    pub(crate) method: Method,
    /// In order, without repeats.
    pub(crate) given: Vec<Square>,
}

impl PlanId {
    /// The version of both plans. Journals keep it, so what it means can never change.
    pub(crate) const VERSION: u32 = 1;

    /// Checks what was asked for, and settles the method.
    pub(crate) fn new(n: u32, method: Method, given: &[Square]) -> Result<Self, Error> {
        Error::check_size(n, MAX_COUNT_N)?;
        Square::all_within(given, n)?;
        let method = match method {
            Method::Colour if !given.is_empty() => {
                return Err(Error::Unsupported("the colour method cannot count with given queens"));
            }
            Method::Auto if given.is_empty() && n >= COLOUR_FROM => Method::Colour,
            Method::Auto => Method::Backtrack,
            chosen => chosen,
        };
        let mut given = given.to_vec();
        given.sort_unstable();
        given.dedup();
        Ok(Self { n, method, given })
    }

    pub(crate) fn plan(&self) -> Box<dyn Plan> {
        match self.method {
            Method::Colour => Box::new(colour::ColourPlan::new(self.n)),
            _ => Box::new(backtrack::BacktrackPlan::new(self.n, &self.given)),
        }
    }
}

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n = {} by {}", self.n, self.method)?;
        if !self.given.is_empty() {
            write!(f, " given {}", Square::join(&self.given))?;
        }
        Ok(())
    }
}
