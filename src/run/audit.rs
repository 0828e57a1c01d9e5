//! Recomputing recorded chunks by other code.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::crew::Crew;
use super::journal::Record;
use super::progress::Tracker;
use super::random::random;
use super::{Journals, Options, Progress};
use crate::Error;
use crate::count::{Chunk, cpu_timed};

/// What an audit found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// Chunks that the journals have.
    pub recorded: u64,
    /// Those of them that were recomputed.
    pub checked: u64,
    /// Those of these whose recorded value is wrong, by number.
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
}

impl Journals {
    /// Recomputes `sample` of the recorded chunks, or all if there are fewer, chosen at random by
    /// `seed`. It uses plain scalar code that shares no search with the code that counts.
    /// Of `options` it uses the threads, the time limit, the token and the progress callback.
    ///
    /// # Errors
    /// [`Error::Unfinished`] if it is stopped before it has found anything wrong.
    pub fn audit(&self, sample: u64, seed: u64, options: &Options) -> Result<Audit, Error> {
        let mut chosen: Vec<&Record> = self.records.iter().collect();
        let recorded = chosen.len() as u64;
        let sample = sample.min(recorded);
        for drawn in 0..sample {
            chosen
                .swap(drawn as usize, (drawn + random(seed, drawn) % (recorded - drawn)) as usize);
        }
        self.recompute(&chosen[..sample as usize], options)
    }

    /// The same for particular chunks, such as one that two journals disagree on.
    ///
    /// # Errors
    /// As for [`Journals::audit`], and [`Error::NotRecorded`].
    pub fn audit_chunks(&self, chunks: &[u64], options: &Options) -> Result<Audit, Error> {
        let record = |chunk: u64| self.records.get(Chunk(chunk)).ok_or(Error::NotRecorded(chunk));
        let chunks: BTreeSet<u64> = chunks.iter().copied().collect();
        self.recompute(&chunks.into_iter().map(record).collect::<Result<Vec<_>, _>>()?, options)
    }

    fn recompute(&self, chosen: &[&Record], options: &Options) -> Result<Audit, Error> {
        let (crew, plan) = (Crew::new(options)?, self.id.plan());
        let (recorded, sample) = (self.records.iter().count() as u64, chosen.len() as u64);
        let mut tracker = Tracker::start(
            options,
            crew.threads,
            Progress { chunks_total: sample, ..Progress::default() },
        );
        let mut wrong = Vec::new();
        crew.run(
            sample,
            || (),
            |(), job, stop| {
                let record = chosen[job as usize];
                let (value, cpu_time) = cpu_timed(|| plan.recheck(record.chunk, stop));
                Ok((record, value?, cpu_time))
            },
            |result| {
                if let Some((record, recomputed, cpu_time)) = result {
                    tracker.add(cpu_time);
                    wrong.extend((recomputed != record.value).then(|| WrongChunk {
                        chunk: record.chunk.0,
                        recorded: record.value,
                        recomputed,
                        path: self.records.path_of(record).to_owned(),
                    }));
                }
                tracker.tick();
                Ok(())
            },
        )?;
        let progress = tracker.report();
        if wrong.is_empty() && !progress.is_complete() {
            return Err(Error::Unfinished(progress));
        }
        wrong.sort_by_key(|wrong| wrong.chunk);
        Ok(Audit { recorded, checked: progress.chunks_done, wrong })
    }
}
