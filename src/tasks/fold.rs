//! Folding many journals of a folder into one, while runs go on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Journals, RunState};
use crate::base::{Error, RunId};
use crate::journal::{self, Notice};

/// What folding did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folded {
    /// The new journal, unless there were not two to fold.
    pub journal: Option<PathBuf>,
    /// The journals that it took the place of.
    pub removed: usize,
    /// Those that stay: they are still being written, or have a line that could not be read.
    pub kept: usize,
}

impl Journals {
    /// Writes all that these journals hold to one new journal in `folder`, and then removes those of them
    /// that are in it and that no run is writing. It is safe beside runs, readers and other folds.
    ///
    /// # Errors
    /// [`Error::Write`] and [`Error::Journal`], after which nothing has been removed.
    pub fn fold(&self, folder: impl AsRef<Path>) -> Result<Folded, Error> {
        let (folder, statuses) = (folder.as_ref(), self.run_statuses(SystemTime::now()));
        let running = statuses.iter().filter(|status| status.state == RunState::Running);
        let running: HashSet<RunId> = running.map(|status| status.run.id).collect();
        let here = self.summaries.iter().filter(|summary| summary.path.parent() == Some(folder));
        let here = here.filter(|summary| !Notice::is_at(&summary.path));
        // A run that only seemed to be silent finds that its file has gone, and writes it again.
        let (idle, busy): (Vec<_>, Vec<_>) = here.partition(|summary| {
            summary.is_understood && summary.only_run.is_none_or(|run| !running.contains(&run))
        });
        if idle.len() < 2 {
            return Ok(Folded { journal: None, removed: 0, kept: idle.len() + busy.len() });
        }
        let path = journal::write_folded(&self.records, &self.id, folder)?;
        let removed = idle.iter().filter(|summary| summary.remove_if_unchanged()).count();
        Ok(Folded { journal: Some(path), removed, kept: idle.len() + busy.len() - removed })
    }
}
