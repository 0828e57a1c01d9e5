//! Recomputing recorded chunks by other code.

mod sample;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::sample::Sample;
use super::Journals;
use crate::base::{Error, Progress, Run, Shard};
use crate::count::Chunk;
use crate::journal::{Checkpoint, Opening, Records};
use crate::run::{Code, Executor, Options, Queue, Runner};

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
    /// The records of the checked chunks that are wrong, by number.
    pub wrong: Vec<WrongChunk>,
}

/// A chunk whose record differs from its recomputed value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongChunk {
    /// The chunk's number.
    pub chunk: u64,
    /// The value in the journal.
    pub recorded: u128,
    /// The value that the audit found.
    pub recomputed: u128,
    /// A journal that has the record.
    pub path: PathBuf,
    /// The run that computed it.
    pub run: Run,
}

impl Journals {
    /// Recomputes a [sample](Selection::Sample) of `sample` recorded chunks, chosen by `seed`. It
    /// uses plain scalar code that shares no search with the code that counts.
    /// Of `options` it uses the threads, the time limit, the token and the progress callback.
    ///
    /// # Errors
    /// [`Error::Unfinished`] if it is stopped before it has found anything wrong.
    pub fn audit(&self, sample: u64, seed: u64, options: &Options) -> Result<Audit, Error> {
        self.audit_to_the_end(&Selection::Sample { size: sample, seed }, options)
    }

    /// The same for particular chunks, such as one that two records disagree on.
    ///
    /// # Errors
    /// As for [`Journals::audit`], and [`Error::NotRecorded`].
    pub fn audit_chunks(&self, chunks: &[u64], options: &Options) -> Result<Audit, Error> {
        self.audit_to_the_end(&Selection::Chunks(chunks.to_vec()), options)
    }

    /// The same for one even `shard` of a selection. If it is stopped, it gives what it had finished.
    ///
    /// With [`Options::checkpoint`] it keeps each recomputed value in that journal, and takes those
    /// that are there as done. Read together with these, the journal shows them as audited.
    ///
    /// # Errors
    /// [`Error::NotRecorded`], and those of a checkpoint.
    pub fn audit_shard(
        &self,
        selection: &Selection,
        shard: Shard,
        options: &Options,
    ) -> Result<Audit, Error> {
        Ok(self.recompute(selection, shard, options)?.0)
    }

    fn audit_to_the_end(&self, selection: &Selection, options: &Options) -> Result<Audit, Error> {
        match self.recompute(selection, Shard::WHOLE, &options.without_journal())? {
            (audit, progress) if audit.wrong.is_empty() && !progress.is_complete() => {
                Err(Error::Unfinished(progress))
            }
            (audit, _) => Ok(audit),
        }
    }

    fn recompute(
        &self,
        selection: &Selection,
        shard: Shard,
        options: &Options,
    ) -> Result<(Audit, Progress), Error> {
        let (executor, symmetry) = (&Executor::new(options)?, self.id.symmetry);
        let Sample { chunks, at_random } = self.select(selection)?;
        let mut chosen: Vec<Chunk> = chunks
            .into_iter()
            .skip(shard.index() as usize - 1)
            .step_by(shard.total() as usize)
            .collect();
        let mut log = match &options.checkpoint {
            Some(path) => options.open(path, Opening::Exactly(&self.id))?,
            None => Checkpoint::in_memory(self.id.clone()),
        };
        // An audit counts as done only if it is in this log. The journals under audit may claim
        // others.
        let audit_in = |log: &Records, chunk: Chunk| {
            log.get(symmetry, chunk)?.iter().find(|record| record.is_audit)
        };
        let queue = Queue::listed(
            chosen
                .iter()
                .copied()
                .filter(|&chunk| audit_in(&log.records, chunk).is_none())
                .collect(),
        );
        let chunks_total = chosen.len() as u64;
        let before = Progress {
            chunks_total,
            chunks_done: chunks_total - queue.len(),
            ..Progress::default()
        };
        if !before.is_complete() {
            log.begin(None)?;
        }
        let runner = Runner { plan: &*self.id.plan(), code: Code::Plain, executor, options };
        let progress = runner.record(&queue, before, &mut log, |_, _| Ok(()))?;

        chosen.sort_unstable();
        let audits = chosen.iter().filter_map(|&chunk| audit_in(&log.records, chunk));
        let wrong = audits.flat_map(|audit| self.differing(audit.chunk, audit.value)).collect();
        let is_checked = |chunk: &&Chunk| {
            chosen.binary_search(chunk).is_ok() && audit_in(&log.records, **chunk).is_some()
        };
        let audit = Audit {
            recorded: self.chunks().count() as u64,
            chosen: chunks_total,
            checked: progress.chunks_done,
            checked_before: progress.chunks_before,
            checked_at_random: at_random.iter().take_while(is_checked).count() as u64,
            wrong,
        };
        Ok((audit, progress))
    }

    fn select(&self, selection: &Selection) -> Result<Sample, Error> {
        match selection {
            &Selection::Sample { size, seed } => Ok(Sample::draw(self, size, seed)),
            Selection::Chunks(chunks) => {
                let chunks: BTreeSet<Chunk> = chunks.iter().copied().map(Chunk).collect();
                match chunks
                    .iter()
                    .find(|&&chunk| self.records.get(self.id.symmetry, chunk).is_none())
                {
                    Some(chunk) => Err(Error::NotRecorded(chunk.0)),
                    None => {
                        Ok(Sample { chunks: chunks.into_iter().collect(), at_random: Vec::new() })
                    }
                }
            }
        }
    }

    /// The records of `chunk` whose value is not the `recomputed` one.
    fn differing(&self, chunk: Chunk, recomputed: u128) -> impl Iterator<Item = WrongChunk> {
        let records = self
            .records
            .get(self.id.symmetry, chunk)
            .into_iter()
            .flat_map(|records| records.with_paths());
        records.filter(move |(record, _)| record.value != recomputed).map(move |(record, path)| {
            WrongChunk {
                chunk: chunk.0,
                recorded: record.value,
                recomputed,
                path: path.to_owned(),
                run: self.records.run(record.run),
            }
        })
    }
}
