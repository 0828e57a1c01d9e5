//! The methods, their plans, and the choice of a plan for a new count.

use strum::{Display, EnumString, VariantArray};

use super::Error;

/// A way to count. The two share no search code, so each checks the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = no_such_method)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Method {
    /// The fastest method that applies, or the method of the journal that is being resumed.
    #[default]
    Auto,
    /// Row-by-row bitmask backtracking with mirror symmetry, on many boards at once.
    Backtrack,
    /// The colour split, which is far faster, but accepts no given queens or blocked squares.
    #[cfg_attr(feature = "cli", value(alias = "color"))]
    #[strum(to_string = "colour", serialize = "color")]
    Colour,
}

fn no_such_method(_: &str) -> Error {
    Error::Unsupported("the methods are auto, backtrack and colour")
}

/// A method, and one way to cut its work into chunks. It is written `NAME/VERSION`.
///
/// Every plan gives the same count. The journals of one count must all have the same plan, and what
/// a plan means never changes.
///
/// ```
/// use queens::{Options, PlanVersion, Problem};
///
/// let plan: PlanVersion = "colour/3".parse()?;
/// let count = queens::count(Problem::new(12).plan(plan), &Options::new())?;
/// assert_eq!((count.solutions, count.plan), (14_200, plan));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantArray,
)]
#[strum(ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = no_such_plan)]
#[non_exhaustive]
pub enum PlanVersion {
    /// `backtrack/1`: a chunk is a set of subtrees, each fixed by the queens of the first rows.
    #[strum(to_string = "backtrack/1")]
    Backtrack1,
    /// `colour/1`: a chunk is a rectangle of row sets and column sets.
    #[strum(to_string = "colour/1", serialize = "color/1")]
    Colour1,
    /// `colour/2`: for even n, a chunk also covers the cyclic shifts of its sets.
    #[strum(to_string = "colour/2", serialize = "color/2")]
    Colour2,
    /// `colour/3`: a chunk's sets differ from one another in few lines, which suits the fastest join.
    #[strum(to_string = "colour/3", serialize = "color/3")]
    Colour3,
}

impl PlanVersion {
    /// Every plan of this release.
    pub const ALL: &[PlanVersion] = Self::VARIANTS;

    /// Returns the plan's method, which is never [`Method::Auto`].
    pub fn method(self) -> Method {
        match self {
            Self::Backtrack1 => Method::Backtrack,
            Self::Colour1 | Self::Colour2 | Self::Colour3 => Method::Colour,
        }
    }

    /// Returns the fastest plan of `method`. The choice depends on the board alone, so that every
    /// machine of a cluster makes the same one. Only `backtrack` accepts a board that
    /// `is_constrained` by given queens, blocked squares or a symmetry.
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

fn no_such_plan(_: &str) -> Error {
    Error::Unsupported("the plans are backtrack/1, colour/1, colour/2 and colour/3")
}
