//! What is counted, and by which plan.

use std::fmt;

use super::symmetric::SymmetricPlan;
use super::{Plan, backtrack, colour};
use crate::base::{Error, JournalProblem, MAX_COUNT_N, Method, PlanVersion, Square, Symmetry};
use crate::board::Puzzle;

/// The most blocked squares, which keeps the header of a journal within its longest line.
const MOST_BLOCKED: usize = 1_000_000;

/// Everything that the values of a plan's chunks depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlanId {
    pub(crate) n: u32,
    pub(crate) version: PlanVersion,
    /// Squares that hold a queen, in order and without repeats.
    pub(crate) given: Vec<Square>,
    /// Squares that hold no queen, in order and without repeats.
    pub(crate) blocked: Vec<Square>,
    /// A rotation that leaves every counted solution unchanged.
    pub(crate) symmetry: Option<Symmetry>,
}

impl PlanId {
    /// Every solution of a board that can be counted.
    pub(crate) fn whole_board(n: u32, version: PlanVersion) -> Self {
        Self { n, version, given: Vec::new(), blocked: Vec::new(), symmetry: None }
    }

    /// The solutions that `symmetry` leaves unchanged.
    pub(crate) fn symmetric(n: u32, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..Self::whole_board(n, PlanVersion::Backtrack1) }
    }

    /// Checks what was asked for, and puts the squares in order.
    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        if self.given.is_empty() {
            Error::check_size(self.n, MAX_COUNT_N)?;
        }
        let puzzle = Puzzle::new(self.n, &self.given, &self.blocked)?;
        puzzle.check_size(MAX_COUNT_N, MAX_COUNT_N)?;
        if puzzle.blocked().len() > MOST_BLOCKED {
            return Err(Error::Unsupported("a count can have at most 1,000,000 blocked squares"));
        }
        (self.given, self.blocked) = (puzzle.given().to_vec(), puzzle.blocked().to_vec());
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

    /// Fails if the count is to be `unique`, and cannot be.
    pub(crate) fn check_unique(&self, unique: bool) -> Result<(), Error> {
        let why = "solutions with given queens, blocked squares or a symmetry have no count up to symmetry";
        if unique && self.is_constrained() { Err(Error::Unsupported(why)) } else { Ok(()) }
    }

    /// The board.
    pub(crate) fn puzzle(&self) -> Puzzle {
        Puzzle::new(self.n, &self.given, &self.blocked).expect("the id has been checked")
    }

    /// Whether any queen is given or any square blocked.
    pub(crate) fn has_squares(&self) -> bool {
        !self.given.is_empty() || !self.blocked.is_empty()
    }

    /// Whether only some of the board's solutions are counted.
    pub(crate) fn is_constrained(&self) -> bool {
        self.has_squares() || self.symmetry.is_some()
    }

    /// Whether `other` counts the same solutions, by whatever plan.
    pub(crate) fn has_board_of(&self, other: &PlanId) -> bool {
        *self == PlanId { version: self.version, ..other.clone() }
    }

    /// Whether a journal of this count may hold the lines of `other`: it is the same, or a symmetric count of its board.
    pub(crate) fn includes(&self, other: &PlanId) -> bool {
        self == other || (!self.is_constrained() && other.n == self.n && other.symmetry.is_some())
    }

    /// The problem of finding a journal of this count where `expected` was wanted.
    pub(crate) fn is_not(&self, expected: &PlanId) -> JournalProblem {
        let plan = self.has_board_of(expected).then_some(self.version);
        let only_version = plan.is_some_and(|plan| plan.method() == expected.version.method());
        let words = |id: &PlanId| if only_version { format!("{id:#}") } else { id.to_string() };
        JournalProblem::OtherCount { found: words(self), expected: words(expected), plan }
    }

    /// Whether `backtrack/1` cuts it by the first two rows, and not by whole prefixes.
    pub(crate) fn has_two_row_prefixes(&self) -> bool {
        self.n <= MAX_COUNT_N && self.blocked.is_empty() && self.symmetry.is_none()
    }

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

/// `{:#}` names the plan in place of the method.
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
        self.symmetry.iter().try_for_each(|symmetry| write!(f, " with {symmetry} symmetry"))
    }
}
