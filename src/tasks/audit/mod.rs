//! Recomputing recorded chunks by other code.

mod hearing;
mod sample;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::hearing::Hearing;
pub(super) use self::sample::Sample;
use super::Journals;
use crate::base::{Error, Progress, Run, Shard, Work};
use crate::count::Chunk;
use crate::journal::{self, Ledger, Line, Notice, Opening};
use crate::run::{Executor, Options, Queue, Runner};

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
    /// The checked chunks whose records disagree, with no side shown to be right. They need another host.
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
    /// A disputed chunk is always computed afresh, and by the tuned code too unless that settles it. Those
    /// values are saved in a new file beside the journals, so that no total is given until the wrong
    /// records are [dropped](Journals::dropping).
    ///
    /// With [`Options::checkpoint`] it keeps each recomputed value there, and takes those that are there
    /// and undisputed as done. Read together with these, that journal shows them as audited.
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
        let mut chosen: Vec<Chunk> = chunks
            .into_iter()
            .skip(shard.index() as usize - 1)
            .step_by(shard.total() as usize)
            .collect();
        let mut log = options.open(Opening::Exactly(&self.id))?;
        let earlier: BTreeSet<_> = log.records.described_runs().map(|run| run.id).collect();
        let hear =
            |log: &Ledger<'_>, chunk: Chunk| Hearing::of(self, &log.records, &earlier, chunk);
        let compute = |log: &mut Ledger<'_>, work: Work, chunks: Vec<Chunk>, total: usize| {
            let (chunks_total, chunks_done) = (total as u64, (total - chunks.len()) as u64);
            let before = Progress { chunks_total, chunks_done, ..Progress::default() };
            let part = (shard, sample.filter(|_| work == Work::Audit));
            Runner { plan, work, executor, options }.record(
                &Queue::listed(chunks),
                part,
                before,
                log,
                |_, _| Ok(()),
            )
        };
        let lacking =
            chosen.iter().copied().filter(|&chunk| !hear(&log, chunk).is_checked()).collect();
        let progress = compute(&mut log, Work::Audit, lacking, chosen.len())?;
        let open: Vec<Chunk> =
            chosen.iter().copied().filter(|&chunk| hear(&log, chunk).needs_tuned_code()).collect();
        if !open.is_empty() {
            compute(&mut log, Work::Again, open.clone(), open.len())?;
        }

        chosen.sort_unstable();
        chosen.retain(|&chunk| hear(&log, chunk).is_checked());
        let mut audit = Audit {
            recorded: self.chunks().count() as u64,
            chosen: progress.chunks_total,
            checked: chosen.len() as u64,
            checked_before: progress.chunks_before,
            checked_at_random: at_random
                .iter()
                .take_while(|chunk| chosen.binary_search(chunk).is_ok())
                .count() as u64,
            wrong: Vec::new(),
            disputed: Vec::new(),
            unsaved: None,
        };
        let mut fresh = Vec::new();
        for hearing in chosen.iter().map(|&chunk| hear(&log, chunk)).filter(Hearing::is_disputed) {
            match hearing.wrong() {
                Some(wrong) => audit.wrong.extend(wrong),
                None => audit.disputed.push(hearing.chunk.0),
            }
            hearing.add_fresh_lines(&mut fresh);
        }
        // Without their last marks, these runs would seem to have gone silent.
        let runs = fresh
            .iter()
            .filter_map(|line| if let Line::Run(run) = line { Some(run.id) } else { None });
        let marks =
            runs.filter_map(|run| Some(Line::Mark(run, log.records.marks(run).next_back()?)));
        fresh.extend(marks.collect::<Vec<_>>());
        for folder in self.folders().into_iter().filter(|_| !fresh.is_empty()) {
            let left = journal::leave_notice(&self.id, folder, Notice::Dispute, &fresh);
            audit.unsaved = audit.unsaved.or(left.err().map(|error| error.to_string()));
        }
        Ok(audit)
    }

    fn listed(&self, chunks: &[u64]) -> Result<Sample, Error> {
        let chunks: BTreeSet<Chunk> = chunks.iter().copied().map(Chunk).collect();
        let has_something_to_check = |chunk: Chunk| {
            let records = self.records.get(self.id.symmetry, chunk);
            records.is_some_and(|records| !records.first().is_audit || records.is_disputed())
        };
        match chunks.iter().find(|&&chunk| !has_something_to_check(chunk)) {
            Some(chunk) => Err(Error::NotRecorded(chunk.0)),
            None => Ok(Sample { chunks: chunks.into_iter().collect(), at_random: Vec::new() }),
        }
    }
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
