//! Recomputing recorded chunks by other code.

mod sample;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(super) use self::sample::Sample;
use super::Journals;
use crate::base::{Error, Run, Shard, Work};
use crate::count::Chunk;
use crate::journal::{ChunkRecords, Records};
use crate::run::{Assignment, Executor, Options, Runner, Sequence};

/// The chunks that an audit recomputes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// Recorded chunks at random, but with every class and every host before any of them twice.
    Sample {
        /// How many. It takes all if there are fewer.
        size: u64,
        /// Chooses them.
        seed: u64,
    },
    /// The chunks with these numbers.
    Chunks(Vec<u64>),
}

/// What an audit found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// Chunks that the journals have.
    pub recorded: u64,
    /// Those of them that were to be recomputed.
    pub chosen: u64,
    /// Those that were, which are fewer only if the audit was stopped.
    pub checked: u64,
    /// Those of these that the checkpoint already had.
    pub checked_before: u64,
    /// How many of the checked ones make a sample that favours no chunk, as a claim about the rest needs.
    pub checked_at_random: u64,
    /// The records that have been outvoted, by number. Those that have been made up for before are left out.
    pub wrong: Vec<WrongChunk>,
    /// The chunks whose records disagree, with no side shown to be right. They need another host.
    pub disputed: Vec<u64>,
    /// Why the values of the disputed chunks could not be saved beside the journals, if they could not.
    pub unsaved: Option<String>,
}

/// A record that two independent others agree against.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongChunk {
    /// The chunk's number.
    pub chunk: u64,
    /// The value in the journal.
    pub recorded: u128,
    /// The value that the others agree on.
    pub recomputed: u128,
    /// A journal that has the record.
    pub path: PathBuf,
    /// The run that computed it.
    pub run: Run,
    /// The runs of the others: one of the plain code and one of the tuned, or two hosts or devices.
    pub witnesses: [Run; 2],
}

impl Audit {
    /// If nothing was wrong, then with 95% confidence fewer than this many recorded chunks are. `None` if
    /// too few were checked to say.
    pub fn bound(&self) -> Option<u64> {
        wrong_chunks_bound(self.checked_at_random, self.recorded)
    }
}

impl Journals {
    /// Recomputes one even `shard` of a selection of the recorded chunks, by plain scalar code that shares
    /// no search with the code that counts. If it is stopped, it gives what it had finished.
    ///
    /// It settles each dispute that it can. Those values are saved beside the journals in any case, so that every
    /// later reader distrusts the host that was wrong.
    ///
    /// With [`Options::checkpoint`] it keeps each recomputed value there, and takes those that are there as done.
    /// Audits that share a folder and a selection share the work.
    ///
    /// # Errors
    /// [`Error::NotRecorded`], and those of a checkpoint.
    pub fn audit_shard(
        &self,
        selection: &Selection,
        shard: Shard,
        options: &Options,
    ) -> Result<Audit, Error> {
        let (executor, plan) = (&Executor::new(options)?.without_gpus(), &*self.id.plan());
        let (Sample { chunks, at_random }, sample) = match *selection {
            Selection::Sample { size, seed } => {
                (Sample::draw(self, size, seed), Some((size, seed)))
            }
            Selection::Chunks(ref chunks) => (self.listed(chunks)?, None),
        };
        let chosen =
            chunks.into_iter().skip(shard.index() as usize - 1).step_by(shard.total() as usize);
        let log = options.checkpoint.as_ref().map(|checkpoint| checkpoint.path.clone());
        let assignment = Assignment {
            work: Work::Audit,
            keeps_order: true,
            shard,
            sample,
            log,
            ..Assignment::new(self.id.symmetry, Sequence::listed(chosen.collect()))
        };
        let mut ledger = options.open(&self.id, &self.contents.paths)?;
        let progress = Runner { plan, executor, options }.record(&assignment, &mut ledger);
        let ended = ledger.end();
        let progress = progress.and_then(|progress| ended.map(|()| progress))?;

        let records = &ledger.contents.records;
        let is_chosen = |chunk: Chunk| assignment.sequence.positions(chunk).next().is_some();
        let is_checked = |&&chunk: &&Chunk| {
            let checked = records.get(self.id.symmetry, chunk).filter(|_| is_chosen(chunk));
            checked.is_some_and(|checked| {
                assignment.is_audited(checked, records) && !checked.is_contested()
            })
        };
        let is_news = |chunk: &ChunkRecords<'_>| {
            let is_open = is_chosen(chunk.first().chunk) && !self.has_total();
            is_open || chunk.iter().any(|record| records.is_own(record.run))
        };
        Ok(Audit {
            recorded: self.counted().count() as u64,
            chosen: progress.chunks_total,
            checked: progress.chunks_done,
            checked_before: progress.chunks_before,
            checked_at_random: at_random.iter().take_while(is_checked).count() as u64,
            wrong: records
                .contested()
                .filter(is_news)
                .flat_map(|chunk| outvoted(chunk, records))
                .collect(),
            disputed: records.disputed().map(|chunk| chunk.first().chunk.0).collect(),
            unsaved: ledger
                .leave_findings(self.folders(), options.hides_host)
                .err()
                .map(|error| error.to_string()),
        })
    }

    /// The chunks that the optimised code has computed, whether or not that counts.
    pub(super) fn counted(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.records()
            .recorded(self.id.symmetry)
            .filter(|chunk| chunk.iter().any(|record| !record.is_audit))
    }

    fn listed(&self, chunks: &[u64]) -> Result<Sample, Error> {
        let chunks: BTreeSet<Chunk> = chunks.iter().copied().map(Chunk).collect();
        let has_something_to_check = |chunk: Chunk| {
            let records = self.records().get(self.id.symmetry, chunk);
            records.is_some_and(|records| !records.first().is_audit || records.is_disputed())
        };
        match chunks.iter().find(|&&chunk| !has_something_to_check(chunk)) {
            Some(chunk) => Err(Error::NotRecorded(chunk.0)),
            None => Ok(Sample { chunks: chunks.into_iter().collect(), at_random: Vec::new() }),
        }
    }
}

/// The records of `chunk` that two independent others outvote.
fn outvoted(chunk: ChunkRecords<'_>, records: &Records) -> Vec<WrongChunk> {
    let Some(witnesses) = chunk.settled_by() else { return Vec::new() };
    let right = chunk.first().value;
    let wrong = chunk.with_paths().filter(|(record, _)| record.value != right);
    let wrong = wrong.map(|(record, path)| WrongChunk {
        chunk: record.chunk.0,
        recorded: record.value,
        recomputed: right,
        path: path.to_owned(),
        run: records.run_or_id(record.run),
        witnesses: witnesses.clone(),
    });
    wrong.collect()
}

/// The fewest wrong chunks among those `recorded` that a random sample of `checked` would miss at most one
/// time in twenty. `None` if nothing was checked.
pub(super) fn wrong_chunks_bound(checked: u64, recorded: u64) -> Option<u64> {
    let (mut wrong, mut missed) = (0, 1.0);
    while missed > 0.05 && checked > 0 {
        missed *= 1.0 - checked as f64 / (recorded - wrong) as f64;
        wrong += 1;
    }
    (checked > 0).then_some(wrong)
}
