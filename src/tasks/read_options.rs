//! How to read journals.

use std::path::PathBuf;

use crate::base::PlanVersion;
use crate::count::{PlanId, Problem};
use crate::journal::{Callback, Warning};

/// Which count of a folder [`Journals`](super::Journals) reads, and what it tells.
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
    /// Any count, with no word of damage.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only counts of size `n`: that of the empty board if it is there, and otherwise any.
    pub fn size(self, n: u32) -> Self {
        Self { size: Some(n), ..self }
    }

    /// Only counts under `plan`.
    pub fn plan(self, plan: PlanVersion) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// Only counts that `problem` would resume.
    pub fn problem(self, problem: Problem) -> Self {
        Self { problem: Some(problem), ..self }
    }

    /// Also reads these journals and folders, which have no say in which count is read.
    pub fn also_read(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { others: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Hears of damaged lines, and of files that are passed over.
    pub fn on_warning(self, callback: impl Fn(&Warning) + Send + Sync + 'static) -> Self {
        Self { on_warning: Callback::new(callback), ..self }
    }

    /// Keeps those of `counts` that are wanted.
    pub(super) fn choose<T>(&self, counts: &mut Vec<(PlanId, T)>) {
        let resumes = |problem: &Problem, id: &PlanId| {
            problem.allows(id.version) && problem.id().is_ok_and(|own| own.has_board_of(id))
        };
        counts.retain(|(id, _)| {
            self.size.is_none_or(|n| n == id.n)
                && self.plan.is_none_or(|plan| plan == id.version)
                && self.problem.iter().all(|problem| resumes(problem, id))
        });
        if self.size.is_some() && counts.iter().any(|(id, _)| !id.is_constrained()) {
            counts.retain(|(id, _)| !id.is_constrained());
        }
    }
}
