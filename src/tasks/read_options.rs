//! The options for reading journals.

use std::path::PathBuf;

use crate::base::PlanVersion;
use crate::count::{PlanId, Problem};
use crate::journal::{Callback, Warning};

/// Options for reading [`Journals`](crate::Journals): which count to choose if a folder has
/// several, what else to read, and where to send warnings.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReadOptions {
    size: Option<u32>,
    plan: Option<PlanVersion>,
    problem: Option<Problem>,
    pub(super) others: Vec<PathBuf>,
    pub(super) on_warning: Callback<Warning>,
}

impl ReadOptions {
    /// Returns options that accept any count, and ignore warnings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Accepts only counts of board size `n`. If there is a count of all the solutions of that
    /// size, then counts with given queens, blocked squares or a symmetry are ignored.
    pub fn size(self, n: u32) -> Self {
        Self { size: Some(n), ..self }
    }

    /// Accepts only counts that use this `plan`.
    pub fn plan(self, plan: PlanVersion) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// Accepts only counts that a [`count()`](crate::count()) of `problem` would resume.
    pub fn problem(self, problem: Problem) -> Self {
        Self { problem: Some(problem), ..self }
    }

    /// Also reads these journals and folders. They do not affect which count is chosen.
    pub fn also_read(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { others: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Calls `callback` with each warning, such as one about a damaged line or a skipped file.
    pub fn on_warning(self, callback: impl Fn(&Warning) + Send + Sync + 'static) -> Self {
        Self { on_warning: Callback::new(callback), ..self }
    }

    /// Removes from `counts` those that these options do not accept.
    pub(super) fn choose<T>(&self, counts: &mut Vec<(PlanId, T)>) {
        let resumes = |problem: &Problem, id: &PlanId| {
            problem.allows(id.version) && problem.id().is_ok_and(|own| own.has_board_of(id))
        };
        counts.retain(|(id, _)| {
            self.size.is_none_or(|n| n == id.n)
                && self.plan.is_none_or(|plan| plan == id.version)
                && self.problem.as_ref().is_none_or(|problem| resumes(problem, id))
        });
        if self.size.is_some() && counts.iter().any(|(id, _)| !id.is_constrained()) {
            counts.retain(|(id, _)| !id.is_constrained());
        }
    }
}
