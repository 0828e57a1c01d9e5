//! The description of a count that a user of the library gives.

use super::PlanId;
use crate::base::{Error, Method, PlanVersion, Symmetry};
use crate::board::Puzzle;

/// A description of which solutions to count, and by which method. A board size or a [`Puzzle`]
/// converts into the problem of counting all of its solutions by the fastest method.
///
/// ```
/// use queens::board::{Puzzle, Square};
/// use queens::{Method, Options, Problem};
///
/// let problem = Problem::new(8).method(Method::Colour).unique(true);
/// assert_eq!(queens::count(problem, &Options::new())?.unique, Some(12));
///
/// let corner = Puzzle::new(8, &[Square::new(0, 0)], &[])?;
/// assert_eq!(queens::count(corner, &Options::new())?.solutions, 4);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Problem {
    n: u32,
    /// The given queens and blocked squares. It is the default puzzle if there are none.
    puzzle: Puzzle,
    symmetry: Option<Symmetry>,
    pub(crate) unique: bool,
    method: Method,
    plan: Option<PlanVersion>,
}

impl From<u32> for Problem {
    fn from(n: u32) -> Self {
        Self::new(n)
    }
}

/// Counts the solutions of a puzzle. The board may be as large as
/// [`MAX_COMPLETION_N`](crate::limits::MAX_COMPLETION_N) if at most 32 of its rows have no given
/// queen, and it may have up to a million blocked squares.
impl From<Puzzle> for Problem {
    fn from(puzzle: Puzzle) -> Self {
        Self { n: puzzle.n(), puzzle, ..Self::default() }
    }
}

impl Problem {
    /// Returns the problem of counting every solution on a board of size `n`.
    pub fn new(n: u32) -> Self {
        Self { n, ..Self::default() }
    }

    /// Counts only the solutions that this rotation leaves unchanged.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..self }
    }

    /// Sets whether to find [`Count::unique`](crate::Count::unique) too. That number is derived
    /// from the full count, so one journal serves for both.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Sets the counting method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets the plan, which also determines the method. By default, a resumed count keeps the plan
    /// of its journal, and a new count gets the fastest plan.
    pub fn plan(self, plan: PlanVersion) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// Checks that the problem can be counted, without counting anything.
    ///
    /// # Errors
    /// Returns [`Error::TooLarge`], [`Error::TooManyFreeRows`] or [`Error::Unsupported`] if a count
    /// of the problem would fail with that error.
    pub fn check(&self) -> Result<(), Error> {
        self.id().map(drop)
    }

    /// Returns the id that a new count of this problem gets, or an error if it cannot be counted.
    pub(crate) fn id(&self) -> Result<PlanId, Error> {
        let mut id = PlanId {
            n: self.n,
            version: PlanVersion::Backtrack1,
            given: self.puzzle.given().to_vec(),
            blocked: self.puzzle.blocked().to_vec(),
            symmetry: self.symmetry,
        };
        id.check_unique(self.unique)?;
        id.version =
            self.plan.unwrap_or(PlanVersion::fastest(self.n, self.method, id.is_constrained()));
        if !self.allows(id.version) {
            return Err(Error::Unsupported(
                "the plan belongs to another method than the one requested",
            ));
        }
        id.checked()
    }

    /// Returns whether `plan` agrees with the method and the plan that were requested, if any were.
    pub(crate) fn allows(&self, plan: PlanVersion) -> bool {
        [Method::Auto, plan.method()].contains(&self.method)
            && self.plan.is_none_or(|requested| requested == plan)
    }
}
