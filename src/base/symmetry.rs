//! The rotations that can leave a solution unchanged.

use strum::{Display, EnumString};

use super::Error;

/// A rotation of the board. From n = 2 no solution is its own reflection, so these are the only
/// symmetries that a solution can have.
///
/// ```
/// use queens::{Options, Problem, Symmetry};
///
/// let problem = Problem::new(12).symmetry(Symmetry::HalfTurn);
/// assert_eq!(queens::count(problem, &Options::new())?.solutions, 80);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = no_such_symmetry)]
#[non_exhaustive]
pub enum Symmetry {
    /// `half-turn`: by 180 degrees.
    HalfTurn,
    /// `quarter-turn`: by 90 degrees.
    QuarterTurn,
}

impl Symmetry {
    /// Both rotations.
    pub const ALL: [Symmetry; 2] = [Self::HalfTurn, Self::QuarterTurn];
}

fn no_such_symmetry(_: &str) -> Error {
    Error::Unsupported("the symmetries are half-turn and quarter-turn")
}
