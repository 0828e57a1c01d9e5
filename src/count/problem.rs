//! What to count.

use super::PlanId;
use crate::base::{Error, Method, PlanVersion, Symmetry};
use crate::board::Puzzle;

/// What to count, and by which plan. A size or a [`Puzzle`] stands for all of its solutions, by the fastest.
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
    /// Its given queens and blocked squares, if it has any.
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

/// The board may be as large as [`MAX_COMPLETION_N`](crate::limits::MAX_COMPLETION_N) if at most 32 of its rows are
/// free, and may have a million blocked squares.
impl From<Puzzle> for Problem {
    fn from(puzzle: Puzzle) -> Self {
        Self { n: puzzle.n(), puzzle, ..Self::default() }
    }
}

impl Problem {
    /// Every solution on a board of size `n`.
    pub fn new(n: u32) -> Self {
        Self { n, ..Self::default() }
    }

    /// Counts only the solutions that this rotation leaves unchanged.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..self }
    }

    /// Whether to find [`Count::unique`](crate::Count::unique) too. It follows from the full count, so one
    /// journal serves both.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// The counting method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The plan, which also settles the method. Without it, a journal that is resumed keeps its own, and a
    /// new count gets the fastest.
    pub fn plan(self, plan: PlanVersion) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// Fails as a count of it would before any work.
    ///
    /// # Errors
    /// [`Error::TooLarge`], [`Error::TooManyFreeRows`] and [`Error::Unsupported`].
    pub fn check(&self) -> Result<(), Error> {
        self.id().map(drop)
    }

    /// What a new count of it is, if it can be counted.
    pub(crate) fn id(&self) -> Result<PlanId, Error> {
        let (given, blocked) = (self.puzzle.given().to_vec(), self.puzzle.blocked().to_vec());
        let mut id = PlanId {
            n: self.n,
            version: PlanVersion::Backtrack1,
            given,
            blocked,
            symmetry: self.symmetry,
        };
        id.check_unique(self.unique)?;
        id.version =
            self.plan.unwrap_or(PlanVersion::fastest(self.n, self.method, id.is_constrained()));
        if !self.allows(id.version) {
            return Err(Error::Unsupported("the plan is of another method than the one asked for"));
        }
        id.checked()
    }

    /// Whether the method and the plan that were asked for, if any were, allow `plan`.
    pub(crate) fn allows(&self, plan: PlanVersion) -> bool {
        [Method::Auto, plan.method()].contains(&self.method)
            && self.plan.is_none_or(|asked| asked == plan)
    }
}
