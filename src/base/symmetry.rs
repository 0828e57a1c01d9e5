//! The rotations that can leave a solution unchanged.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// A rotation of the board. From n = 2 no solution is its own reflection, so these are the only
/// symmetries that a solution can have.
///
/// ```
/// use queens::{Options, Symmetry};
///
/// let options = Options::new().symmetry(Symmetry::HalfTurn);
/// assert_eq!(queens::count(12, &options)?.solutions, 80);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Symmetry {
    /// `half-turn`: by 180 degrees.
    HalfTurn,
    /// `quarter-turn`: by 90 degrees.
    QuarterTurn,
}

impl Symmetry {
    /// Both.
    pub const ALL: [Symmetry; 2] = [Self::HalfTurn, Self::QuarterTurn];
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::HalfTurn => "half-turn",
            Self::QuarterTurn => "quarter-turn",
        })
    }
}

/// Takes any letter case.
impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known =
            Self::ALL.into_iter().find(|turn| turn.to_string().eq_ignore_ascii_case(text.trim()));
        known.ok_or(Error::Unsupported("the symmetries are half-turn and quarter-turn"))
    }
}
