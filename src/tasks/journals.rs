//! Reads the journals of one count, adds them up, and merges them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::provenance::Provenance;
use super::read_options::ReadOptions;
use super::total::{Count, checked_total};
use crate::base::{Error, JournalProblem, PlanVersion, Progress, Run, Symmetry};
use crate::board::Puzzle;
use crate::count::PlanId;
use crate::journal::{self, ChunkRecords, Contents, Damage, Records, Warning, Writer, counts_in};
use crate::run::{Efforts, Executor, Options};

/// The combined contents of some journals of one count, as they were when they were read.
///
/// | To | Use |
/// |---|---|
/// | add the count up | [`count`](Self::count), [`count_unique`](Self::count_unique) |
/// | see how far the count has come | [`progress`](Self::progress), [`campaign`](Self::campaign) |
/// | find the shards that are unfinished | [`gaps`](Self::gaps) |
/// | check the count | [`audit_shard`](Self::audit_shard), [`evidence`](Self::evidence) |
/// | distrust some records | [`dropping`](Self::dropping), then [`apply`](Self::apply) |
/// | merge the journals into one | [`append_to`](Self::append_to) |
///
/// ```
/// use queens::{Journals, Options, Part, ReadOptions, Selection, Shard};
///
/// let folder = tempfile::tempdir()?;
/// for index in 1..=3 {
///     // Each shard could run on a machine of its own.
///     let part = Part::Shard(Shard::new(index, 3)?);
///     queens::count_part(11, &part, &Options::new().checkpoint(folder.path()))?;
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
    /// The efforts of the plan's chunks, which are computed only if a shard map needs them.
    pub(super) efforts: Efforts,
    pub(super) contents: Contents,
    /// The progress of this count before any chunk is done.
    pub(super) start: Progress,
    /// The paths that [`Journals::sources`] returns.
    sources: Vec<PathBuf>,
    /// Whether [`Journals::hide_hosts`] has been called.
    hides_hosts: bool,
}

impl Journals {
    /// Reads the journals of one count. They may be in any order and may overlap, and runs may be
    /// writing to them. Journals of the same board's [symmetric counts](crate::Problem::symmetry)
    /// may be among them.
    ///
    /// A folder stands for its `*.journal` files. If a folder has several counts, choose one with
    /// `options`, or by naming one of its journals as well.
    ///
    /// # Errors
    ///
    /// - [`Error::Journal`] if a named file is not a journal, or if there is not exactly one count.
    /// - [`Error::Disagreement`] if a chunk is disputed. [`Journals::read_disputed`] accepts that.
    /// - [`Error::TooManyRecords`] if the records do not fit in memory.
    /// - [`Error::Unsupported`] if `paths` is empty.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let journals = Self::read_disputed(paths, options)?;
        journals.check_agreement()?;
        Ok(journals)
    }

    /// Reads the journals of one count as [`Journals::read`] does, but also if some chunks are
    /// disputed. While any chunk is disputed, [`Journals::count`] and [`Journals::evidence`] fail.
    ///
    /// # Errors
    ///
    /// The errors of [`Journals::read`], other than [`Error::Disagreement`].
    pub fn read_disputed(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (counts, has_several) = Self::find(&paths, options)?;
        if let Some((other, path)) = counts.get(1) {
            return Err(other.is_not(&counts[0].0).at(path));
        }
        Self::of(&counts[0].0, &paths, has_several, options, &mut HashSet::new())
    }

    /// Reads every count in `paths` that `options` accept, in order of board size. Chunks may be
    /// disputed, as with [`Journals::read_disputed`].
    ///
    /// # Errors
    ///
    /// - [`Error::Journal`] if a named file is not a journal, or if there is no such count.
    /// - [`Error::TooManyRecords`] if the records do not fit in memory.
    /// - [`Error::Unsupported`] if `paths` is empty.
    pub fn read_each(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Vec<Self>, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (mut counts, has_several) = Self::find(&paths, options)?;
        counts.sort_by_key(|(id, _)| (id.n, id.version));
        let mut warned = HashSet::new();
        let read = |(id, _): &(PlanId, PathBuf)| {
            let is_of_count = |path: &&PathBuf| {
                path.is_dir()
                    || counts_in(std::slice::from_ref(path))
                        .is_ok_and(|found| id.includes(&found[0].0))
            };
            let paths: Vec<PathBuf> = paths.iter().filter(is_of_count).cloned().collect();
            Self::of(id, &paths, has_several, options, &mut warned)
        };
        counts.iter().map(read).collect()
    }

    /// Returns the counts in `paths` that `options` accept, each with one of its journals. Also
    /// returns whether `paths` have several counts, accepted or not.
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

    /// Reads the count `id` from `paths`, where `has_several` says that they hold other counts too.
    /// It gives only the warnings that are not in `warned`, since the counts of one folder would
    /// repeat the warnings about its skipped files.
    fn of(
        id: &PlanId,
        paths: &[PathBuf],
        has_several: bool,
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
        if has_several && paths.iter().all(|path| path.is_dir()) {
            // Naming one journal beside the folders selects this count. A finished journal is
            // preferred, since a growing one will be renamed.
            let files = contents.files().map(|reader| &reader.path);
            let selects_count = |path: &&PathBuf| {
                counts_in(std::slice::from_ref(path)).is_ok_and(|found| found[0].0 == *id)
            };
            let (growing, finished): (Vec<_>, Vec<_>) =
                files.partition(|path| journal::is_growing(path));
            sources.extend(finished.into_iter().chain(growing).find(selects_count).cloned());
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

    /// Returns whether a file of this name in a folder would be taken for a journal, compressed or
    /// not.
    pub fn is_journal_name(path: &Path) -> bool {
        journal::is_journal_name(path)
    }

    pub(super) fn records(&self) -> &Records {
        &self.contents.records
    }

    /// Replaces each host's name by an [alias](crate::runs::Run::alias), so that the results can be
    /// published. It changes only this value, and no file.
    pub fn hide_hosts(&mut self) {
        self.contents.records.hide_hosts();
        self.hides_hosts = true;
    }

    /// Returns the paths of the journals that were read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.contents.files().map(|reader| reader.path.as_path())
    }

    /// Returns the paths with which this count can be read again. They are the files and folders
    /// that were named, and also one of the count's journals if that is needed to select it from
    /// among other counts.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// Counts the disputed chunks, whose records differ with no value having outvoted the others.
    pub fn chunks_disputed(&self) -> u64 {
        self.records().disputed().count() as u64
    }

    /// Counts the chunks that have records but must be computed again, because those records are
    /// dropped, were repaired after damage, or come from [distrusted](Journals::distrusted)
    /// hardware.
    pub fn chunks_in_doubt(&self) -> u64 {
        let recorded = self.records().recorded(self.id.symmetry);
        recorded.filter(|records| records.is_in_doubt()).count() as u64
    }

    /// Returns one run of each host or GPU that has been outvoted or dropped.
    ///
    /// The flag is true if only other hardware can confirm that hardware's records. It is false if
    /// the same host has corrected each of the errors, in which case a second run on that host can
    /// confirm them too.
    pub fn distrusted(&self) -> impl Iterator<Item = (&Run, bool)> {
        self.records().faults().iter().map(|fault| (&fault.run, fault.is_lasting))
    }

    /// Returns the damaged lines that block the total until a count has recomputed whatever they
    /// may have held.
    pub fn damage(&self) -> impl Iterator<Item = &Damage> {
        self.records().open_damage()
    }

    /// Returns the folders that the journals are in.
    pub(super) fn folders(&self) -> BTreeSet<&Path> {
        self.sources().iter().map(|path| journal::folder_of(path)).collect()
    }

    /// Checks that no chunk is disputed, as [`Journals::read`] does.
    ///
    /// # Errors
    ///
    /// [`Error::Disagreement`] if a chunk is disputed, and [`Error::Journal`] if the values are too
    /// large to be those of any count.
    pub fn check_agreement(&self) -> Result<(), Error> {
        self.records().check()
    }

    /// Returns whether there is a total: every chunk is done, and no dispute, damaged line or
    /// unreadable file blocks it.
    pub fn has_total(&self) -> bool {
        self.progress().is_complete() && self.contents.check().is_ok()
    }

    /// Returns the records of each chunk that is done, in order of chunk.
    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.records().chunks(self.id.symmetry)
    }

    /// Returns the records of each chunk that the optimised kernels have computed, whether or not
    /// those records are trusted. These are the chunks that an audit can check.
    pub(super) fn auditable(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        let recorded = self.records().recorded(self.id.symmetry);
        recorded.filter(|chunk| chunk.iter().any(|record| !record.is_audit))
    }

    /// Returns the board, with any given queens and blocked squares.
    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    /// Returns the plan, which defines how the count is cut into chunks. Any further shards must
    /// use the same plan, which [`Problem::plan`](crate::Problem::plan) selects.
    pub fn plan(&self) -> PlanVersion {
        self.id.version
    }

    /// Returns the rotation that the counted solutions have, if these are the journals of a
    /// symmetric count alone.
    pub fn symmetry(&self) -> Option<Symmetry> {
        self.id.symmetry
    }

    /// Returns the most memory that one thread of this count needs, in bytes.
    pub fn memory_per_thread(&self) -> u64 {
        self.id.plan().memory_per_thread()
    }

    /// Counts the confirmed chunks, on which two different runs agree. A copy of a record confirms
    /// nothing.
    pub fn chunks_confirmed(&self) -> u64 {
        self.chunks().filter(|records| records.is_confirmed()).count() as u64
    }

    /// Counts the audited chunks, on which the reference implementation and the optimised kernels
    /// agree in different runs.
    pub fn chunks_audited(&self) -> u64 {
        self.chunks().filter(|records| records.is_audited()).count() as u64
    }

    /// Returns how much of the whole count is done. A chunk that was computed twice counts once.
    /// For an estimate of the time left, use [`Journals::campaign`].
    pub fn progress(&self) -> Progress {
        let mut progress = self.start;
        for records in self.chunks() {
            records.add_to(&mut progress);
        }
        let remaining = progress.is_complete().then_some(Duration::ZERO);
        Progress { remaining, chunks_before: progress.chunks_done, ..progress }
    }

    /// Returns which runs computed the chunks that are done, on what hardware, and when.
    pub fn provenance(&self) -> Provenance {
        Provenance::of(self.records(), self.id.symmetry)
    }

    /// Adds up the chunks, and checks the total as [`count()`](crate::count()) does. It computes no
    /// missing chunk.
    ///
    /// # Errors
    ///
    /// - [`Error::Unfinished`] if chunks are missing. [`Journals::gaps`] says which shards supply
    ///   them.
    /// - [`Error::Disagreement`] if a chunk is disputed.
    /// - [`Error::Journal`] if a damaged line or an unreadable file blocks the total.
    /// - [`Error::Unsupported`] if `options` have a checkpoint.
    pub fn count(&self, options: &Options) -> Result<Count, Error> {
        self.total(false, options)
    }

    /// Adds up the chunks as [`Journals::count`] does, and also finds [`Count::unique`]. That needs
    /// the two symmetric counts, which are computed with `options` unless the journals have them.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the count has given queens, blocked squares or a symmetry, and
    /// [`Error::Unfinished`] if a symmetric count is stopped. The other errors are those of
    /// [`Journals::count`].
    pub fn count_unique(&self, options: &Options) -> Result<Count, Error> {
        self.total(true, options)
    }

    fn total(&self, unique: bool, options: &Options) -> Result<Count, Error> {
        self.id.check_unique(unique)?;
        self.check_agreement()?;
        let executor = Executor::without_checkpoint(options)?;
        let progress = self.progress();
        if !progress.is_complete() {
            return Err(Error::Unfinished(progress));
        }
        self.contents.check()?;
        checked_total(&self.contents, &progress, unique, &executor, options)
    }

    /// Merges every record, run and drop into the one journal at `path`, including records that
    /// disagree.
    ///
    /// If that journal exists, it must be of the same count. Only the lines that it lacks are
    /// appended, so it may be one of the journals that were read.
    ///
    /// # Errors
    ///
    /// - [`Error::Journal`] if `path` cannot be used as a journal of this count, or if a file that
    ///   could not be read may hold some of the count's records.
    /// - [`Error::Write`] if writing fails, as on a full disk.
    /// - [`Error::Unsupported`] if `path` is a file that a run created in a folder, or if it names
    ///   a host although [`Journals::hide_hosts`] was called.
    pub fn append_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        self.contents.refuse_strays()?;
        if journal::has_unique_name(path) {
            return Err(Error::Unsupported(
                "a file that a run has left in a folder is never written again: name another",
            ));
        }
        let mut writer = Writer::open(&self.id, path)?;
        let held = writer.read()?;
        if self.hides_hosts && held.described_runs().any(|run| run.host.is_some()) {
            return Err(Error::Unsupported(
                "the output already names a host, and no line of a journal is ever rewritten: \
                 name a new file",
            ));
        }
        writer.append_missing(self.records(), &held, |_| true)
    }
}
