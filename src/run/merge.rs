//! The journals of one count, taken together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::crew::Crew;
use super::journal::{self, Record, Records, Writer};
use super::shard::Deal;
use super::verdict::judge;
use super::{Count, Options, Progress, Shard};
use crate::board::Square;
use crate::count::PlanId;
use crate::{Error, JournalProblem, Method, PlanVersion};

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
    chunks: u64,
    /// Each journal, with the shard that it last worked on.
    shards: Vec<(PathBuf, Shard)>,
    /// How many CPUs the journals' runs had between them.
    cpus: f64,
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
    /// Reads journals in any order, with any overlap. It is safe beside running counts. Damaged
    /// lines are left out, and go to [`Options::on_damage`], the only option that it uses.
    ///
    /// # Errors
    /// [`Error::Journal`] if a file is no journal or is for another count than the first, and
    /// [`Error::Disagreement`] if two records of a chunk differ.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let (mut records, mut shards, mut cpus) = (Records::default(), Vec::new(), 0.0);
        let (mut first, mut empty) = (None::<journal::Header>, None);
        for path in paths {
            let path = path.as_ref();
            let Some(summary) = journal::read(path, first.as_ref(), &mut records, options)? else {
                empty = Some(path.to_owned());
                continue;
            };
            shards.push((path.to_owned(), summary.shard));
            cpus += summary.cpus;
            first = Some(summary.header);
        }
        records.settle()?;
        match (first, empty) {
            (Some(header), _) => {
                Ok(Self { id: header.id, chunks: header.chunks, records, shards, cpus })
            }
            (None, Some(path)) => Err(JournalProblem::Empty.at(path)),
            (None, None) => Err(Error::Unsupported("no journals were named")),
        }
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

    /// How far the whole count has got. A chunk that was computed twice counts once. The time left
    /// supposes that every journal's run goes on, side by side, at the pace that it had.
    pub fn progress(&self) -> Progress {
        let progress = self.records.progress(self.chunks, |_| true);
        let side_by_side = Duration::try_from_secs_f64(progress.cpu_time.as_secs_f64() / self.cpus);
        let remaining = match side_by_side {
            Err(_) if !progress.is_complete() => None,
            time => progress.remaining_at(progress.chunks_done as f64, time.unwrap_or_default()),
        };
        Progress { remaining, ..progress }
    }

    /// The total, checked as [`count()`](crate::count()) would. The journals decide the plan
    /// and the given queens, whatever `options` say.
    ///
    /// # Errors
    /// [`Error::Unfinished`] if chunks are missing. [`Journals::gaps`] says how to supply them.
    pub fn count(&self, options: &Options) -> Result<Count, Error> {
        options.check_unique(&self.id.given)?;
        let (crew, progress) = (Crew::new(options)?, self.progress());
        if !progress.is_complete() {
            return Err(Error::Unfinished(progress));
        }
        judge(&self.id, &self.records, &progress, &crew, options)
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
        let deal = Deal::new(&*self.id.plan(), split.total());
        let mut missing = deal.sizes();
        for record in self.records.iter() {
            missing[deal.owner(record.chunk).index() as usize - 1] -= 1;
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

    /// Gathers every record in one journal. If that exists, it must be for the same count, and only
    /// what it lacks is added, so it may be one of those that were read.
    ///
    /// # Errors
    /// As for [`Journals::read`], and [`Error::Write`].
    pub fn append_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (mut writer, held) =
            Writer::open(path.as_ref(), &self.id, &Options::new().plan(self.id.version))?;
        self.records.agree_with(&held)?;
        let lacking: Vec<Record> =
            self.records.iter().filter(|record| !held.contains(record.chunk)).copied().collect();
        lacking.chunks(4096).try_for_each(|records| writer.append(records))?;
        writer.sync()
    }
}
