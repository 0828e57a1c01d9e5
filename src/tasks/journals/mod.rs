//! The journals of one count, taken together.

mod gaps;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::gaps::Gap;
use super::verdict::judge;
use super::{Count, Provenance, ReadOptions};
use crate::base::{Error, JournalProblem, PlanVersion, Progress, Run, Symmetry};
use crate::board::Puzzle;
use crate::count::PlanId;
use crate::journal::{self, ChunkRecords, Contents, Damage, Records, Warning, Writer, counts_in};
use crate::run::{Efforts, Executor, Options};

/// What some journals of one count hold between them.
///
/// ```
/// use queens::{Journals, Options, Part, ReadOptions, Selection, Shard};
///
/// let folder = tempfile::tempdir()?;
/// for index in 1..=3 {
///     // Each of these could run on a machine of its own.
///     queens::count_part(11, &Part::Shard(Shard::new(index, 3)?), &Options::new().checkpoint(folder.path()))?;
/// }
/// let journals = Journals::read([folder.path()], &ReadOptions::new())?;
/// assert_eq!(journals.count(&Options::new())?.solutions, 2680);
/// let sample = Selection::Sample { size: 5, seed: 42 };
/// assert!(journals.audit_shard(&sample, Shard::WHOLE, &Options::new())?.wrong.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Journals {
    pub(super) id: PlanId,
    puzzle: Puzzle,
    efforts: Efforts,
    pub(super) contents: Contents,
    /// A progress with nothing done.
    pub(super) start: Progress,
    sources: Vec<PathBuf>,
    hides_hosts: bool,
}

impl Journals {
    /// Reads journals in any order, with any overlap. It is safe beside running counts. Journals of
    /// the same board's [symmetric counts](crate::Problem::symmetry) may be among them.
    ///
    /// A folder stands for its `*.journal` files. If it has several counts, a journal that is named beside
    /// it chooses one, as can `options`.
    ///
    /// # Errors
    /// [`Error::Journal`] if a named file is no journal or there is not just one count, and
    /// [`Error::Disagreement`] if a chunk is disputed.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let journals = Self::read_disputed(paths, options)?;
        journals.check_agreement()?;
        Ok(journals)
    }

    /// Reads journals whose records may disagree with no value the winner. While they do, there is no count or evidence.
    ///
    /// # Errors
    /// [`Error::Journal`].
    pub fn read_disputed(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (counts, has_others) = Self::find(&paths, options)?;
        if let Some((other, path)) = counts.get(1) {
            return Err(other.is_not(&counts[0].0).at(path));
        }
        Self::of(&counts[0].0, &paths, has_others, options, &mut HashSet::new())
    }

    /// Reads each count that some folders have, by size. Records may disagree.
    ///
    /// # Errors
    /// [`Error::Journal`].
    pub fn read_each(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Vec<Self>, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (mut counts, has_others) = Self::find(&paths, options)?;
        counts.sort_by_key(|(id, _)| (id.n, id.version));
        let mut warned = HashSet::new();
        let read = |(id, _): &(PlanId, PathBuf)| {
            let is_of_count = |path: &&PathBuf| {
                path.is_dir()
                    || counts_in(std::slice::from_ref(path))
                        .is_ok_and(|found| id.includes(&found[0].0))
            };
            let paths: Vec<PathBuf> = paths.iter().filter(is_of_count).cloned().collect();
            Self::of(id, &paths, has_others, options, &mut warned)
        };
        counts.iter().map(read).collect()
    }

    /// The counts of `paths` that `options` allow, each with one of its journals, and whether the paths have several.
    fn find(
        paths: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<(Vec<(PlanId, PathBuf)>, bool), Error> {
        let mut counts = counts_in(paths)?;
        let has_several = counts.len() > 1;
        options.choose(&mut counts);
        if counts.is_empty() {
            Err(JournalProblem::NoJournal.at(&paths[0]))
        } else {
            Ok((counts, has_several))
        }
    }

    /// Reads the count `id` from `paths`, which may have `other_counts` too. It gives the warnings that are not
    /// among those `warned` of already, since the counts of one folder have its strays in common.
    fn of(
        id: &PlanId,
        paths: &[PathBuf],
        other_counts: bool,
        options: &ReadOptions,
        warned: &mut HashSet<String>,
    ) -> Result<Self, Error> {
        let contents = Contents::read(id, &[paths, &options.others].concat())?;
        for warning in Warning::all_about(&contents) {
            if warned.insert(warning.to_string()) {
                options.on_warning.call(&warning);
            }
        }
        let mut sources = contents.paths.clone();
        if other_counts && paths.iter().all(|path| path.is_dir()) {
            // A named journal picks the count. One that is still being written will change its name.
            let files = contents.files().map(|(reader, _)| &reader.path);
            let picks_count = |path: &&PathBuf| {
                counts_in(std::slice::from_ref(path)).is_ok_and(|found| found[0].0 == *id)
            };
            let (growing, lasting): (Vec<_>, Vec<_>) =
                files.partition(|path| journal::is_growing(path));
            sources.extend(lasting.into_iter().chain(growing).find(picks_count).cloned());
        }
        let plan = id.plan();
        let start = Progress {
            chunks_total: plan.chunks(),
            longest_chunk: plan.longest_chunk(),
            ..Progress::default()
        };
        Ok(Self {
            id: id.clone(),
            puzzle: id.puzzle(),
            efforts: Efforts::new(),
            contents,
            start,
            sources,
            hides_hosts: false,
        })
    }

    /// Whether a folder's file of this name would be taken for a journal, compressed or not.
    pub fn is_journal_name(path: &Path) -> bool {
        journal::is_journal_name(path)
    }

    pub(super) fn records(&self) -> &Records {
        &self.contents.records
    }

    /// Puts an [alias](crate::runs::Run::alias) in the place of each host's name, as for publishing.
    pub fn hide_hosts(&mut self) {
        self.contents.records.hide_hosts();
        self.hides_hosts = true;
    }

    /// The journals that were read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.contents.files().map(|(reader, _)| reader.path.as_path())
    }

    /// The files and folders that make a later call read this count: those that were named, and one of
    /// its journals if they have other counts too.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// The chunks whose records disagree, with no value the winner.
    pub fn chunks_disputed(&self) -> u64 {
        self.records().disputed().count() as u64
    }

    /// The chunks that have records, but need another's: those are dropped, or are from [distrusted](Journals::distrusted) hardware.
    pub fn chunks_in_doubt(&self) -> u64 {
        self.records().recorded(self.id.symmetry).filter(|records| records.is_in_doubt()).count()
            as u64
    }

    /// A run of each host and each GPU that has been outvoted or dropped, and whether only other hardware can confirm
    /// its records. Otherwise it has outvoted itself, and a second run of its own will do.
    pub fn distrusted(&self) -> impl Iterator<Item = (&Run, bool)> {
        self.records().faults().iter().map(|fault| (&fault.run, fault.is_lasting))
    }

    /// The damaged lines that hold back the total, until a count has made up for them.
    pub fn damage(&self) -> impl Iterator<Item = &Damage> {
        self.records().open_damage()
    }

    /// The folders that the journals are in, each once.
    pub(super) fn folders(&self) -> BTreeSet<&Path> {
        self.sources().iter().map(|path| journal::folder_of(path)).collect()
    }

    /// Fails as [`Journals::read`] would, if a chunk is disputed.
    ///
    /// # Errors
    /// [`Error::Disagreement`], and [`Error::Journal`] for values that no count could have.
    pub fn check_agreement(&self) -> Result<(), Error> {
        self.records().check()
    }

    /// Whether every chunk is done, and nothing holds back the total.
    pub fn has_total(&self) -> bool {
        self.progress().is_complete() && self.contents.check().is_ok()
    }

    /// The records of each chunk that is done, by number.
    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.records().chunks(self.id.symmetry)
    }

    /// The board, with any given queens and blocked squares.
    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    /// The plan. Shards that are still to be run must have the same: see [`Problem::plan`](crate::Problem::plan).
    pub fn plan(&self) -> PlanVersion {
        self.id.version
    }

    /// The rotation, if these are journals of a symmetric count alone.
    pub fn symmetry(&self) -> Option<Symmetry> {
        self.id.symmetry
    }

    /// The most bytes that each thread of this count needs.
    pub fn memory_per_thread(&self) -> u64 {
        self.id.plan().memory_per_thread()
    }

    /// The chunks that two different runs agree on. A copy of a record confirms nothing.
    pub fn chunks_confirmed(&self) -> u64 {
        self.chunks().filter(|records| records.is_confirmed()).count() as u64
    }

    /// The chunks that the plain code and the tuned code agree on, in different runs.
    pub fn chunks_audited(&self) -> u64 {
        self.chunks().filter(|records| records.is_audited()).count() as u64
    }

    /// How far the whole count has got. A chunk that was computed twice counts once.
    /// [`Journals::campaign`] has the time left.
    pub fn progress(&self) -> Progress {
        let mut progress = self.start;
        self.chunks().for_each(|records| records.add_to(&mut progress));
        let remaining = progress.is_complete().then_some(Duration::ZERO);
        Progress { remaining, chunks_before: progress.chunks_done, ..progress }
    }

    /// Which runs computed the chunks that are done, on what, and when.
    pub fn provenance(&self) -> Provenance {
        Provenance::of(self.records(), self.id.symmetry)
    }

    /// The total, checked as [`count()`](crate::count()) would.
    ///
    /// # Errors
    /// [`Error::Unfinished`] if chunks are missing. [`Journals::gaps`] says how to supply them. [`Error::Disagreement`]
    /// and [`Error::Journal`] if a dispute, damage or a file that cannot be read holds back the total.
    pub fn count(&self, options: &Options) -> Result<Count, Error> {
        self.total(false, options)
    }

    /// The total, with [`Count::unique`]. The symmetric solutions are counted unless the journals have them.
    ///
    /// # Errors
    /// As for [`Journals::count`].
    pub fn count_unique(&self, options: &Options) -> Result<Count, Error> {
        self.total(true, options)
    }

    fn total(&self, unique: bool, options: &Options) -> Result<Count, Error> {
        self.id.check_unique(unique)?;
        self.check_agreement()?;
        let (executor, progress) = (Executor::without_checkpoint(options)?, self.progress());
        if !progress.is_complete() {
            return Err(Error::Unfinished(progress));
        }
        self.contents.check()?;
        judge(&self.contents, &progress, unique, &executor, options)
    }

    /// Gathers every record, run and drop in one journal, with those that disagree. If that exists, it must be for the
    /// same count, and only what it lacks is appended, so it may be one of those that were read.
    ///
    /// # Errors
    /// [`Error::Journal`] and [`Error::Write`]. After [`Journals::hide_hosts`], [`Error::Unsupported`] if it already names a host.
    pub fn append_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        self.contents.refuse_strays()?;
        if journal::is_written_once(path) {
            return Err(Error::Unsupported(
                "a file that a run has left in a folder is never written again: name another",
            ));
        }
        let mut writer = Writer::open(&self.id, path)?;
        let held = writer.read()?;
        if self.hides_hosts && held.described_runs().any(|run| run.host.is_some()) {
            return Err(Error::Unsupported(
                "the output already names a host, and no line of a journal is ever rewritten: name a new file",
            ));
        }
        writer.gather(self.records(), &held, |_| true)
    }
}
