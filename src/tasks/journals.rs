//! The journals of one count, taken together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Count;
use super::verdict::judge;
use crate::base::{Error, Method, PlanVersion, Progress, Shard, Square, Symmetry};
use crate::count::PlanId;
use crate::journal::{self, ChunkRecords, Records, Summary};
use crate::run::{Executor, Options, ShardMap};

/// What some journals of one count hold between them.
///
/// ```
/// use queens::{Journals, Options, Shard};
///
/// let folder = tempfile::tempdir()?;
/// let paths = ["a", "b", "c"].map(|name| folder.path().join(name));
/// for (index, path) in (1..).zip(&paths) {
///     // Each of these could run on a machine of its own.
///     queens::count_shard(11, Shard::new(index, 3)?, &Options::new().checkpoint(path))?;
/// }
/// let journals = Journals::read(&paths, &Options::new())?;
/// assert_eq!(journals.count(&Options::new())?.solutions, 2680);
/// assert!(journals.audit(5, 42, &Options::new())?.wrong.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Journals {
    pub(super) id: PlanId,
    pub(super) records: Records,
    /// A progress with nothing done.
    start: Progress,
    /// Each journal that runs of the count have written, with the shard that it last worked on.
    shards: Vec<(PathBuf, Shard)>,
    /// How many CPUs those runs had between them.
    cpus: f64,
    pub(super) hides_hosts: bool,
}

/// A shard that still has chunks to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The shard.
    pub shard: Shard,
    /// A journal that has begun it, if any has.
    pub journal: Option<PathBuf>,
    /// Its chunks that no journal has.
    pub chunks_missing: u64,
}

impl Journals {
    /// Reads journals in any order, with any overlap. It is safe beside running counts. Journals of
    /// the same board's [symmetric counts](Options::symmetry) may be among them.
    ///
    /// Damaged lines are left out, and go to [`Options::on_damage`]. The only other option that it
    /// uses is [`Options::hide_host`], for [`Journals::append_to`] and [`Journals::evidence`].
    ///
    /// # Errors
    /// [`Error::Journal`] if a file is no journal or is for another count than the first, and
    /// [`Error::Disagreement`] if two records of a chunk differ.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let journals = Self::read_disputed(paths, options)?;
        journals.records.check()?;
        Ok(journals)
    }

    /// The same, but records may disagree, so that [`Journals::audit_chunks`] can tell which is
    /// wrong. While they do, there is no count, evidence or merged journal.
    ///
    /// # Errors
    /// [`Error::Journal`].
    pub fn read_disputed(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (id, records, mut summaries) =
            journal::read_all(&paths, &|damage| options.report_damage(damage))?;
        summaries.retain(|summary| !summary.is_aside);
        let plan = id.plan();
        Ok(Self {
            id,
            records,
            start: Progress {
                chunks_total: plan.chunks(),
                longest_chunk: plan.longest_chunk(),
                ..Progress::default()
            },
            cpus: summaries.iter().map(|summary| summary.cpus).sum(),
            shards: summaries
                .into_iter()
                .map(|Summary { path, shard, .. }| (path, shard))
                .collect(),
            hides_hosts: options.hides_host,
        })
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

    /// The board's size.
    pub fn n(&self) -> u32 {
        self.id.n
    }

    /// The method, never [`Method::Auto`].
    pub fn method(&self) -> Method {
        self.id.version.method()
    }

    /// The plan. Shards that are still to be run must have the same: see [`Options::plan`].
    pub fn plan(&self) -> PlanVersion {
        self.id.version
    }

    /// The given queens, in order.
    pub fn given(&self) -> &[Square] {
        &self.id.given
    }

    /// The blocked squares, in order.
    pub fn blocked(&self) -> &[Square] {
        &self.id.blocked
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

    /// The chunks that the plain code of an audit has given the same value.
    pub fn chunks_audited(&self) -> u64 {
        self.chunks().filter(|records| records.is_audited()).count() as u64
    }

    /// How far the whole count has got. A chunk that was computed twice counts once. The time left
    /// supposes that every journal's run goes on, side by side, at the pace that it had.
    pub fn progress(&self) -> Progress {
        let mut progress = self.start;
        self.chunks().for_each(|records| records.add_to(&mut progress));
        let remaining =
            match Duration::try_from_secs_f64(progress.cpu_time.as_secs_f64() / self.cpus) {
                _ if progress.is_complete() => Some(Duration::ZERO),
                Ok(side_by_side)
                    if progress.supports_estimate(progress.chunks_done, progress.cpu_time) =>
                {
                    progress.remaining_at(progress.chunks_done as f64, side_by_side)
                }
                _ => None,
            };
        Progress { remaining, chunks_before: progress.chunks_done, ..progress }
    }

    /// The total, checked as [`count()`](crate::count()) would. The journals decide the plan
    /// and the given queens, whatever `options` say.
    ///
    /// # Errors
    /// [`Error::Unfinished`] if chunks are missing. [`Journals::gaps`] says how to supply them.
    pub fn count(&self, options: &Options) -> Result<Count, Error> {
        options.check_unique(&self.id)?;
        self.records.check()?;
        let (executor, progress) = (Executor::new(options)?, self.progress());
        if !progress.is_complete() {
            return Err(Error::Unfinished(progress));
        }
        judge(&self.id, &self.records, &progress, &executor, options)
    }

    /// Shards that would supply every missing chunk, from the split that most of the journals use.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut uses = HashMap::new();
        for (_, shard) in &self.shards {
            *uses.entry(shard.total()).or_insert(0) += 1;
        }
        let shards = self.shards.iter().map(|&(_, shard)| shard);
        let split = shards
            .max_by_key(|shard| (uses[&shard.total()], shard.total()))
            .unwrap_or(Shard::WHOLE);
        let map = ShardMap::new(&*self.id.plan(), split);
        let mut missing = map.sizes();
        for record in self.chunks().map(ChunkRecords::first) {
            missing[map.owner(record.chunk).index() as usize - 1] -= 1;
        }
        let begun: HashMap<Shard, &PathBuf> =
            self.shards.iter().map(|(path, shard)| (*shard, path)).collect();
        let gap = |(shard, chunks_missing)| Gap {
            shard,
            journal: begun.get(&shard).copied().cloned(),
            chunks_missing,
        };
        split.siblings().zip(missing).filter(|&(_, missing)| missing > 0).map(gap).collect()
    }

    /// Gathers every record, run and drop in one journal. If that exists, it must be for the same count, and only
    /// what it lacks is added, so it may be one of those that were read.
    ///
    /// # Errors
    /// As for [`Journals::read`], and [`Error::Write`].
    pub fn append_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.records.check()?;
        journal::copy_records(&self.records, &self.id, path.as_ref(), !self.hides_hosts)
    }
}
