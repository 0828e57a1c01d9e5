//! The journals of one count, taken together.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::verdict::judge;
use super::{Count, ReadOptions};
use crate::base::{Error, JournalProblem, PlanVersion, Progress, Run, Shard, Symmetry, Work};
use crate::board::Puzzle;
use crate::count::PlanId;
use crate::journal::{
    self, Catalogue, ChunkRecords, Contents, Notice, Records, Stray, Summary, Warning,
    refuse_strays,
};
use crate::run::{Efforts, Executor, Options, ShardMap};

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
    pub(super) records: Records,
    /// A progress with nothing done.
    pub(super) start: Progress,
    pub(super) summaries: Vec<Summary>,
    pub(super) strays: Vec<Stray>,
    hides_hosts: bool,
}

/// A shard that still has chunks to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The shard.
    pub shard: Shard,
    /// A journal that has begun it, if one was named by itself.
    pub journal: Option<PathBuf>,
    /// Its chunks that no journal has.
    pub chunks_missing: u64,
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
    /// [`Error::Disagreement`] if two records of a chunk differ.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let journals = Self::read_disputed(paths, options)?;
        journals.records.check()?;
        Ok(journals)
    }

    /// Reads journals whose records may disagree, so that [`Journals::audit_shard`] can tell which is
    /// wrong. While they do, there is no count, evidence or merged journal.
    ///
    /// # Errors
    /// [`Error::Journal`].
    pub fn read_disputed(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let (mut catalogue, counts) = Self::find(paths, options)?;
        if let Some((other, path)) = counts.get(1) {
            return Err(other.is_not(&counts[0].0).at(path));
        }
        let journals = Self::of(&mut catalogue, &counts[0].0, options)?;
        journals.report_strays(options);
        Ok(journals)
    }

    /// Reads each count that some folders have, by size. Records may disagree.
    ///
    /// # Errors
    /// [`Error::Journal`].
    pub fn read_each(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Vec<Self>, Error> {
        let (catalogue, mut counts) = Self::find(paths, options)?;
        let mut catalogue = catalogue.without_named();
        counts.sort_by_key(|(id, _)| (id.n, id.version));
        let each = counts.iter().map(|(id, _)| Self::of(&mut catalogue, id, options));
        let each = each.collect::<Result<Vec<Self>, Error>>()?;
        each[0].report_strays(options);
        Ok(each)
    }

    /// The counts of `paths` that `options` allow, each with one of its journals. There is at least one.
    fn find(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<(Catalogue, Vec<(PlanId, PathBuf)>), Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let catalogue = Catalogue::new(&paths)?;
        let mut counts: Vec<_> = catalogue
            .counts()
            .into_iter()
            .map(|(id, path)| (id.clone(), path.to_owned()))
            .collect();
        if counts.is_empty() {
            return Err(catalogue.into_nothing());
        }
        options.choose(&mut counts);
        if counts.is_empty() {
            Err(JournalProblem::NoJournal.at(&paths[0]))
        } else {
            Ok((catalogue, counts))
        }
    }

    fn of(catalogue: &mut Catalogue, id: &PlanId, options: &ReadOptions) -> Result<Self, Error> {
        let Contents { records, summaries, strays } = catalogue
            .read(id, &|damage| options.on_warning.call(&Warning::Damage(damage.clone())))?;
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
            records,
            start,
            summaries,
            strays,
            hides_hosts: false,
        })
    }

    fn report_strays(&self, options: &ReadOptions) {
        self.strays
            .iter()
            .for_each(|stray| options.on_warning.call(&Warning::Stray(stray.clone())));
    }

    /// Puts an [alias](crate::Run::alias) in the place of each host's name, as for publishing.
    pub fn hide_hosts(&mut self) {
        self.records.hide_hosts();
        self.hides_hosts = true;
    }

    /// The journals that were read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.summaries.iter().map(|summary| summary.path.as_path())
    }

    /// The files and folders that make a later call read this count: those that were named, and one of
    /// its journals if they have other counts too.
    pub fn sources(&self) -> &[PathBuf] {
        &self.records.sources
    }

    /// The chunks whose records disagree.
    pub fn chunks_disputed(&self) -> u64 {
        self.records.disputed().count() as u64
    }

    /// The chunks that have records, but need another run's: a damaged line may have spoken against
    /// them, or they are from [faulty hosts](Journals::faulty_hosts) or GPUs.
    pub fn chunks_in_doubt(&self) -> u64 {
        self.records.recorded(self.id.symmetry).filter(|records| records.is_in_doubt()).count()
            as u64
    }

    /// The hosts that others have overruled, and of which a whole run has been dropped.
    pub fn faulty_hosts(&self) -> impl Iterator<Item = &str> {
        let faulty = self.records.faulty_hardware().iter();
        faulty.filter(|run| run.gpu.is_none()).filter_map(|run| run.host_or_alias())
    }

    /// For each GPU that others have overruled, a run of it that has been dropped whole.
    pub fn faulty_gpus(&self) -> impl Iterator<Item = &Run> {
        self.records.faulty_hardware().iter().filter(|run| run.gpu.is_some())
    }

    /// The folders that the journals are in, each once.
    pub(super) fn folders(&self) -> BTreeSet<&Path> {
        self.sources().iter().map(|path| journal::folder_of(path)).collect()
    }

    /// Fails as [`Journals::read`] would, if records disagree.
    ///
    /// # Errors
    /// [`Error::Disagreement`], and [`Error::Journal`] for values that no count could have.
    pub fn check_agreement(&self) -> Result<(), Error> {
        self.records.check()
    }

    /// The records of each recorded chunk, by number.
    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.records.chunks(self.id.symmetry)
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

    /// The total, checked as [`count()`](crate::count()) would.
    ///
    /// # Errors
    /// [`Error::Unfinished`] if chunks are missing. [`Journals::gaps`] says how to supply them.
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
        self.records.check()?;
        let (executor, progress) = (Executor::without_checkpoint(options)?, self.progress());
        if !progress.is_complete() {
            return Err(Error::Unfinished(progress));
        }
        refuse_strays(&self.strays)?;
        judge(&self.id, &self.records, &progress, unique, &executor, options)
    }

    /// Shards that would supply every missing chunk. They are of the split that most of the named journals
    /// use, or else of the latest run's.
    pub fn gaps(&self) -> Vec<Gap> {
        let begun = self.resumable();
        let mut uses = HashMap::new();
        begun.clone().for_each(|summary| *uses.entry(summary.shard.total()).or_insert(0) += 1);
        let most_used = begun
            .map(|summary| summary.shard)
            .max_by_key(|shard| (uses[&shard.total()], shard.total()));
        let counts = self.records.described_runs().filter(|run| run.work != Some(Work::Audit));
        let latest = counts
            .filter_map(|run| Some((&run.started, run.shard?)))
            .max_by_key(|&(started, shard)| (started, shard.total()));
        // Journals of format 1 describe no run.
        let of_files =
            || self.summaries.iter().map(|summary| summary.shard).max_by_key(|shard| shard.total());
        self.gaps_in(
            most_used.or(latest.map(|(_, shard)| shard)).or_else(of_files).unwrap_or(Shard::WHOLE),
            false,
        )
    }

    /// Of the split that `split` is one shard of, the shards that lack chunks. For counting `again`, they
    /// lack those that are not confirmed too.
    pub fn gaps_in(&self, split: Shard, again: bool) -> Vec<Gap> {
        let begun: HashMap<Shard, &PathBuf> =
            self.resumable().map(|summary| (summary.shard, &summary.path)).collect();
        let gap = |(shard, chunks_missing)| Gap {
            shard,
            journal: begun.get(&shard).copied().cloned(),
            chunks_missing,
        };
        split
            .siblings()
            .zip(self.missing(split, again))
            .filter(|&(_, missing)| missing > 0)
            .map(gap)
            .collect()
    }

    /// The journals that were named, and that a count may go on in.
    fn resumable(&self) -> impl Iterator<Item = &Summary> + Clone {
        self.summaries.iter().filter(|summary| {
            summary.is_named && !summary.is_aside && !journal::is_written_once(&summary.path)
        })
    }

    /// The folder that further runs are to write to: one that was named, or that named journals were written into.
    pub fn folder(&self) -> Option<&Path> {
        let named = self.sources().iter().find(|path| path.is_dir());
        let of_a_run = || {
            self.sources()
                .iter()
                .find(|path| journal::is_written_once(path) && !Notice::is_at(path))
        };
        named.or_else(of_a_run).map(|path| journal::folder_of(path))
    }

    /// For each shard of `split`, the journals that a run of it must read to repeat no work. `None` if it
    /// must read all the [sources](Journals::sources), since they have drops or damaged lines.
    pub fn files_by_shard(&self, split: Shard) -> Option<Vec<BTreeSet<&Path>>> {
        if self.records.has_objections() {
            return None;
        }
        let map = ShardMap::reusing(&*self.id.plan(), split, &self.efforts);
        let mut files = vec![BTreeSet::new(); split.total() as usize];
        for (record, path) in self
            .chunks()
            .filter_map(|records| records.with_paths().find(|(record, _)| !record.is_audit))
        {
            files[map.owner(record.chunk).index() as usize - 1].insert(path);
        }
        Some(files)
    }

    /// How many chunks each shard of `split` lacks.
    pub(super) fn missing(&self, split: Shard, again: bool) -> Vec<u64> {
        let done = || self.chunks().filter(|records| !again || records.is_confirmed());
        if done().count() as u64 == self.start.chunks_total {
            return vec![0; split.total() as usize];
        }
        let map = ShardMap::reusing(&*self.id.plan(), split, &self.efforts);
        let mut missing = map.sizes();
        done().for_each(|records| {
            missing[map.owner(records.first().chunk).index() as usize - 1] -= 1
        });
        missing
    }

    /// Gathers every record, run and drop in one journal. If that exists, it must be for the same count, and only
    /// what it lacks is added, so it may be one of those that were read. After [`Journals::hide_hosts`] it is
    /// written anew, so that no host's name remains in it.
    ///
    /// # Errors
    /// As for [`Journals::read`], and [`Error::Write`].
    pub fn append_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.records.check()?;
        refuse_strays(&self.strays)?;
        let path = path.as_ref();
        if journal::is_written_once(path) {
            return Err(Error::Unsupported(
                "a file that a run has left in a folder is never written again: name another",
            ));
        }
        let is_read = self.files().any(|file| same_file::is_same_file(file, path).unwrap_or(false));
        if self.hides_hosts && !is_read && path.metadata().is_ok_and(|file| file.len() > 0) {
            let paths = self.sources().iter().map(PathBuf::as_path).chain([path]);
            let mut all = Self::read(paths, &ReadOptions::new())?;
            all.hide_hosts();
            return journal::copy_records(&all.records, &self.id, path, true);
        }
        journal::copy_records(&self.records, &self.id, path, self.hides_hosts)
    }
}
