//! The identity of a count: which solutions are counted, and by which plan.

use std::fmt;

use super::symmetric::SymmetricPlan;
use super::{Plan, backtrack, colour};
use crate::base::{Error, JournalProblem, MAX_COUNT_N, Method, PlanVersion, Square, Symmetry};
use crate::board::Puzzle;

/// The most blocked squares in a count. The limit keeps a journal's header within the longest line
/// that the format allows.
const MOST_BLOCKED: usize = 1_000_000;

/// Everything that the values of a plan's chunks depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlanId {
    pub(crate) n: u32,
    pub(crate) version: PlanVersion,
    /// The squares that must hold a queen, sorted and without repeats.
    pub(crate) given: Vec<Square>,
    /// The squares that must not hold a queen, sorted and without repeats.
    pub(crate) blocked: Vec<Square>,
    /// The rotation, if any, that leaves every counted solution unchanged.
    pub(crate) symmetry: Option<Symmetry>,
}

impl PlanId {
    /// Returns the id of the count of all solutions of size `n`, which must be at most 32.
    pub(crate) fn whole_board(n: u32, version: PlanVersion) -> Self {
        Self { n, version, given: Vec::new(), blocked: Vec::new(), symmetry: None }
    }

    /// Returns the id of the count of the solutions that `symmetry` leaves unchanged.
    pub(crate) fn symmetric(n: u32, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..Self::whole_board(n, PlanVersion::Backtrack1) }
    }

    /// Checks that the count is supported, and returns the id with its squares sorted and without
    /// repeats.
    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        if self.given.is_empty() {
            Error::check_size(self.n, MAX_COUNT_N)?;
        }
        let puzzle = Puzzle::new(self.n, &self.given, &self.blocked)?;
        puzzle.check_size(MAX_COUNT_N, MAX_COUNT_N)?;
        if puzzle.blocked().len() > MOST_BLOCKED {
            return Err(Error::Unsupported("a count can have at most 1,000,000 blocked squares"));
        }
        self.given = puzzle.given().to_vec();
        self.blocked = puzzle.blocked().to_vec();
        if self.symmetry.is_some() && self.has_squares() {
            return Err(Error::Unsupported(
                "symmetric solutions cannot be counted with given queens or blocked squares",
            ));
        }
        if self.version.method() == Method::Colour && self.is_constrained() {
            return Err(Error::Unsupported(
                "the colour method cannot count with given queens, blocked squares or a symmetry",
            ));
        }
        Ok(self)
    }

    /// Fails if `unique` requests the number of solutions up to symmetry, and this count has no
    /// such number.
    pub(crate) fn check_unique(&self, unique: bool) -> Result<(), Error> {
        if unique && self.is_constrained() {
            return Err(Error::Unsupported(
                "unique solutions cannot be counted with given queens, blocked squares or a \
                 symmetry",
            ));
        }
        Ok(())
    }

    /// Returns the board with its given queens and blocked squares. The id must have been checked.
    pub(crate) fn puzzle(&self) -> Puzzle {
        Puzzle::new(self.n, &self.given, &self.blocked).expect("the id has been checked")
    }

    /// Returns whether any queen is given or any square is blocked.
    pub(crate) fn has_squares(&self) -> bool {
        !self.given.is_empty() || !self.blocked.is_empty()
    }

    /// Returns whether only some of the board's solutions are counted.
    pub(crate) fn is_constrained(&self) -> bool {
        self.has_squares() || self.symmetry.is_some()
    }

    /// Returns whether `other` counts the same solutions, by any plan.
    pub(crate) fn has_board_of(&self, other: &PlanId) -> bool {
        *self == PlanId { version: self.version, ..other.clone() }
    }

    /// Returns whether a journal of this count may hold records of `other`. It may if the two are
    /// equal, or if this counts a whole board and `other` counts the symmetric solutions of that
    /// board.
    pub(crate) fn includes(&self, other: &PlanId) -> bool {
        self == other || (!self.is_constrained() && other.n == self.n && other.symmetry.is_some())
    }

    /// Returns the problem to report when a journal has this count in place of `expected`.
    pub(crate) fn is_not(&self, expected: &PlanId) -> JournalProblem {
        let plan = self.has_board_of(expected).then_some(self.version);
        // If only the plans differ, naming the methods would describe both counts in the same
        // words.
        let only_plans_differ = plan.is_some_and(|plan| plan.method() == expected.version.method());
        let describe =
            |id: &PlanId| if only_plans_differ { format!("{id:#}") } else { id.to_string() };
        JournalProblem::OtherCount { found: describe(self), expected: describe(expected), plan }
    }

    /// Returns whether `backtrack/1` divides this count by two-row prefixes. Boards with blocked
    /// squares, boards larger than 32 and symmetric counts are divided in other ways.
    pub(crate) fn has_two_row_prefixes(&self) -> bool {
        self.n <= MAX_COUNT_N && self.blocked.is_empty() && self.symmetry.is_none()
    }

    /// Builds the plan that this id names.
    pub(crate) fn plan(&self) -> Box<dyn Plan> {
        match (self.version, self.symmetry) {
            (PlanVersion::Backtrack1, Some(symmetry)) => {
                Box::new(SymmetricPlan { n: self.n, symmetry })
            }
            (PlanVersion::Backtrack1, None) if self.has_two_row_prefixes() => {
                Box::new(backtrack::BacktrackPlan::new(self.n, &self.given))
            }
            (PlanVersion::Backtrack1, None) => Box::new(backtrack::PuzzlePlan::new(&self.puzzle())),
            (version, _) => colour::plan(self.n, version),
        }
    }
}

/// Describes the count in words. The alternate form, `{:#}`, names the plan in place of the method.
impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = self.version.method();
        let by: &dyn fmt::Display = if f.alternate() { &self.version } else { &method };
        write!(f, "n = {} by {by}", self.n)?;
        for (name, squares) in [("given", &self.given), ("blocked", &self.blocked)] {
            match squares.len() {
                0 => {}
                1..=32 => write!(f, " {name} {}", Square::join(squares))?,
                many => write!(f, " {name} {},… ({many} squares)", Square::join(&squares[..4]))?,
            }
        }
        if let Some(symmetry) = self.symmetry {
            write!(f, " with {symmetry} symmetry")?;
        }
        Ok(())
    }
}
