//! The methods, the plans that journals can name, and which of them a new count gets.

use std::fmt;
use std::str::FromStr;

use super::Error;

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

/// Takes any letter case, and `color` for `colour`.
impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_lowercase().replace("color", "colour");
        let known = [Self::Auto, Self::Backtrack, Self::Colour];
        let method = known.into_iter().find(|method| method.to_string() == name);
        method.ok_or(Error::Unsupported("the methods are auto, backtrack and colour"))
    }
}

/// A method, and one way to cut its work into chunks. It is written `NAME/VERSION`.
///
/// Every plan gives the same count. The journals of one count must all have the same plan, and what
/// a plan means never changes.
///
/// ```
/// use queens::{Method, Options, PlanVersion};
///
/// let plan: PlanVersion = "colour/3".parse()?;
/// let count = queens::count(12, &Options::new().plan(plan))?;
/// assert_eq!((count.solutions, count.method, count.plan), (14_200, Method::Colour, plan));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PlanVersion {
    /// `backtrack/1`: subtrees by the queens of the first rows.
    Backtrack1,
    /// `colour/1`: boxes of cells.
    Colour1,
    /// `colour/2`: boxes that for even n go round the torus.
    Colour2,
    /// `colour/3`: boxes of stars, which suit the core join.
    Colour3,
}

impl PlanVersion {
    /// Every plan of this release.
    pub const ALL: &[PlanVersion] =
        &[Self::Backtrack1, Self::Colour1, Self::Colour2, Self::Colour3];

    /// Its method, never [`Method::Auto`].
    pub fn method(self) -> Method {
        match self {
            Self::Backtrack1 => Method::Backtrack,
            Self::Colour1 | Self::Colour2 | Self::Colour3 => Method::Colour,
        }
    }

    /// The fastest plan of `method`. It goes by the board alone, so that every machine of a cluster
    /// starts its shard under the same plan. Only `backtrack` takes a board that `is_constrained`, by
    /// given queens, blocked squares or a symmetry.
    pub(crate) fn fastest(n: u32, method: Method, is_constrained: bool) -> Self {
        match method {
            Method::Backtrack => Self::Backtrack1,
            Method::Auto if is_constrained || n < COLOUR_FROM => Self::Backtrack1,
            Method::Auto | Method::Colour => Self::Colour3,
        }
    }
}

/// The smallest board on which `colour` is the faster method.
const COLOUR_FROM: u32 = 14;

impl fmt::Display for PlanVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Backtrack1 => "backtrack/1",
            Self::Colour1 => "colour/1",
            Self::Colour2 => "colour/2",
            Self::Colour3 => "colour/3",
        })
    }
}

/// Takes any letter case, and `color` for `colour`.
impl FromStr for PlanVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_lowercase().replace("color", "colour");
        let known = Self::ALL.iter().copied().find(|plan| plan.to_string() == name);
        known
            .ok_or(Error::Unsupported("the plans are backtrack/1, colour/1, colour/2 and colour/3"))
    }
}
