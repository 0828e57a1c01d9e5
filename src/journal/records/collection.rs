//! The records, runs, marks and drops of one count, collected from the lines of its journals.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::store::RecordStore;
use super::trust::{Fault, Trust, TrustLevel};
use crate::base::{Error, Run, RunId};
use crate::count::Chunk;
use crate::journal::damage::Damage;
use crate::journal::line::{DropState, Extent, Line, Mark, Record, Scope};

/// The description that stands in for any run that no line describes.
static UNDESCRIBED: Run = Run::undescribed(RunId::FORMAT_1);

/// Everything that some journals of one count say, without repeats.
///
/// After lines have been added, [`Records::settle`] must be called to bring the answers of the
/// queries up to date.
#[derive(Debug, Default)]
pub(crate) struct Records {
    pub(super) store: RecordStore,
    /// The files that lines come from. A source's number is its position in this list.
    pub(super) sources: Vec<SourceFile>,
    /// The description of each run, with the number of the source that it was taken from.
    pub(super) runs: BTreeMap<RunId, (Run, usize)>,
    /// The runs that computed on a GPU. Every record is looked up in this set, which is usually
    /// empty and so is quicker to search than `runs`.
    gpu_runs: BTreeSet<RunId>,
    /// The runs of the library call that holds these records.
    own_runs: BTreeSet<RunId>,
    pub(super) marks: BTreeSet<(RunId, Mark)>,
    /// The latest state of each scope that has ever been dropped.
    pub(super) drops: BTreeMap<Scope, DropState>,
    /// The scopes that `doubt` lines name.
    pub(super) doubts: BTreeSet<Scope>,
    /// Every damaged line of the sources.
    pub(in crate::journal) damage: Vec<Damage>,
    /// The fingerprints of the damaged lines whose possible losses a count has recomputed.
    pub(super) cleared: BTreeSet<u32>,
    pub(super) trust: Trust,
}

/// A file that lines come from.
#[derive(Debug)]
pub(super) struct SourceFile {
    pub(super) path: PathBuf,
    /// The file's time of modification when it was last read.
    modified: Option<SystemTime>,
}

impl Records {
    /// Registers a file that lines will come from, and returns its number as a source.
    pub(in crate::journal) fn add_source(&mut self, path: &Path) -> usize {
        self.sources.push(SourceFile { path: path.to_owned(), modified: None });
        self.sources.len() - 1
    }

    pub(in crate::journal) fn rename_source(&mut self, source: usize, path: &Path) {
        self.sources[source].path = path.to_owned();
    }

    pub(in crate::journal) fn set_modified(&mut self, source: usize, time: SystemTime) {
        self.sources[source].modified = Some(time);
    }

    pub(in crate::journal) fn add_own_run(&mut self, run: RunId) {
        self.own_runs.insert(run);
    }

    /// Adds a line that was read from the file numbered `source`.
    pub(in crate::journal) fn add(&mut self, line: Line, source: usize) -> Result<(), Error> {
        match line {
            Line::Record(record) => self.store.add(record, source)?,
            Line::Run(run) => {
                if run.gpu.is_some() {
                    self.gpu_runs.insert(run.id);
                }
                if self.described(run.id).is_none_or(|known| run.says_more_than(known)) {
                    self.runs.insert(run.id, (*run, source));
                }
            }
            Line::Mark(run, mark) => _ = self.marks.insert((run, mark)),
            Line::Drop(scope, state) => {
                let latest = self.drops.entry(scope).or_insert(state);
                *latest = state.max(*latest);
            }
            Line::Doubt(scope) => _ = self.doubts.insert(scope),
            Line::Cleared(fingerprint) => _ = self.cleared.insert(fingerprint),
            Line::Shard(_) | Line::Header(_) | Line::Damage(..) | Line::End | Line::Unknown => {}
        }
        Ok(())
    }

    /// Returns every record that is not hidden, including those of the symmetric counts.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Record> {
        self.store.iter()
    }

    /// Returns the records that the drops of releases up to 0.2.0 hide. Such records neither count
    /// nor dispute a value.
    pub(crate) fn hidden(&self) -> impl Iterator<Item = Record> {
        self.store.hidden()
    }

    /// Returns the description of a run, if any line gives one.
    pub(crate) fn described(&self, id: RunId) -> Option<&Run> {
        self.runs.get(&id).map(|(run, _)| run)
    }

    /// Returns the description of a run, or else an empty description. The empty description does
    /// not have the run's id: use [`Records::run_or_id`] where the id matters.
    pub(crate) fn run(&self, id: RunId) -> &Run {
        self.described(id).unwrap_or(&UNDESCRIBED)
    }

    /// Returns a copy of the description of a run, or else a description that has only its id.
    pub(crate) fn run_or_id(&self, id: RunId) -> Run {
        Run { id, ..self.run(id).clone() }
    }

    /// Returns every run that some line describes.
    pub(crate) fn described_runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.runs.values().map(|(run, _)| run)
    }

    /// Returns when the file that describes `run` was last modified, by its file system's clock.
    pub(crate) fn time_of_change(&self, run: RunId) -> Option<SystemTime> {
        let &(_, source) = self.runs.get(&run)?;
        self.sources[source].modified
    }

    /// Returns whether a run is known to have computed on a GPU.
    pub(crate) fn is_on_gpu(&self, id: RunId) -> bool {
        self.gpu_runs.contains(&id)
    }

    /// Returns whether a run belongs to the library call that holds these records.
    pub(crate) fn is_own(&self, id: RunId) -> bool {
        self.own_runs.contains(&id)
    }

    /// Returns the marks of a run, the earliest first.
    pub(crate) fn marks(&self, run: RunId) -> impl DoubleEndedIterator<Item = Mark> {
        let last = Mark { records: u64::MAX, ..Mark::default() };
        self.marks.range((run, Mark::default())..(run, last)).map(|&(_, mark)| mark)
    }

    /// Returns the generation of `scope`, which is the number of times that it has been dropped or
    /// restored.
    pub(crate) fn drop_generation(&self, scope: Scope) -> u32 {
        self.drops.get(&scope).map_or(0, |state| state.generation)
    }

    /// Returns whether a drop of exactly this `scope` is in force.
    pub(crate) fn has_drop(&self, scope: Scope) -> bool {
        self.drops.get(&scope).is_some_and(DropState::is_in_force)
    }

    /// Returns whether a drop covers `record`, by naming its run or its chunk in that run.
    pub(crate) fn is_dropped(&self, record: &Record) -> bool {
        self.is_run_dropped(record.run) || self.has_drop(Scope::of(record))
    }

    /// Returns whether a drop that names `run` covers all of its records.
    pub(crate) fn is_run_dropped(&self, run: RunId) -> bool {
        [Extent::Run, Extent::Host].into_iter().any(|extent| self.has_drop(Scope { run, extent }))
    }

    /// Returns the hosts and the GPUs that are distrusted.
    pub(crate) fn faults(&self) -> &[Fault] {
        &self.trust.faults
    }

    /// Returns the chunks that a CPU must compute, to check the GPU runs that no CPU has checked.
    pub(crate) fn owed_checks(&self) -> &BTreeSet<Chunk> {
        &self.trust.owed_checks
    }

    /// Returns whether `record` counts without being confirmed.
    pub(crate) fn is_trusted(&self, record: &Record) -> bool {
        self.trust_level(record) == TrustLevel::Trusted
    }

    /// Returns how far `record` is trusted, given the drops, the doubts and the faulty hardware.
    pub(super) fn trust_level(&self, record: &Record) -> TrustLevel {
        if self.drops.is_empty() && self.doubts.is_empty() && self.faults().is_empty() {
            TrustLevel::Trusted
        } else if self.is_dropped(record)
            || Scope::containing(record).iter().any(|scope| self.doubts.contains(scope))
        {
            TrustLevel::Distrusted
        } else {
            self.trust.level(record, self.run(record.run))
        }
    }
}
