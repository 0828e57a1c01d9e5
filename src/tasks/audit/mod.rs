//! Audits a count, by recomputing recorded chunks with the reference implementation.

mod sample;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(super) use self::sample::Sample;
use super::journals::Journals;
use crate::base::{Error, Run, Shard, Work};
use crate::count::Chunk;
use crate::journal::{ChunkRecords, Records};
use crate::run::{Assignment, Executor, Options, Runner, Sequence};

/// The chunks that an audit recomputes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// A random sample of the recorded chunks. It includes a chunk from every class of chunks and
    /// from every host, as far as its size allows.
    Sample {
        /// The number of chunks. If fewer are recorded, the sample has all of them.
        size: u64,
        /// The seed of the random choice. The same seed and the same journals give the same sample.
        seed: u64,
    },
    /// The chunks with these numbers.
    Chunks(Vec<u64>),
}

/// The result of [`Journals::audit_shard`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// The number of chunks that the journals have records of, not counting audits' records.
    pub recorded: u64,
    /// The number of chunks that the audit was to recompute.
    pub chosen: u64,
    /// The number of chunks that have been recomputed. It is less than `chosen` only if the audit
    /// was stopped.
    pub checked: u64,
    /// The number of the checked chunks that the checkpoint already had when the audit began.
    pub checked_before: u64,
    /// The number of the checked chunks that form an unbiased random sample. Only these chunks
    /// support a claim about the unchecked ones: see [`Audit::bound`].
    pub checked_at_random: u64,
    /// The records that have been outvoted, in order of chunk. An error that was found and fully
    /// corrected before this audit is left out, unless the audit computed its chunk again.
    pub wrong: Vec<WrongChunk>,
    /// The numbers of the chunks that are still disputed. Another host must compute them.
    pub disputed: Vec<u64>,
    /// The reason why the records that disagree could not be saved beside the journals, if saving
    /// them failed.
    pub unsaved: Option<String>,
}

/// A record that has been outvoted: two independent records agree on a different value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongChunk {
    /// The chunk's number.
    pub chunk: u64,
    /// The wrong value that the record has.
    pub recorded: u128,
    /// The value that the two independent records agree on.
    pub recomputed: u128,
    /// A journal that has the wrong record.
    pub path: PathBuf,
    /// The run that computed the wrong value.
    pub run: Run,
    /// The runs of the two independent records. They are the reference implementation and the
    /// optimised kernels, or two hosts, or a CPU and a GPU.
    pub witnesses: [Run; 2],
}

impl Audit {
    /// Returns a bound on the errors that the audit may have missed: with 95% confidence, fewer
    /// than this many recorded chunks are wrong. The bound holds only if the audit found nothing
    /// wrong. Returns `None` if no chunk was checked at random.
    pub fn bound(&self) -> Option<u64> {
        wrong_chunks_bound(self.checked_at_random, self.recorded)
    }
}

impl Journals {
    /// Recomputes a `selection` of the recorded chunks with the reference implementation, which is
    /// scalar code that shares no search with the optimised kernels.
    ///
    /// `shard` divides the selection evenly among machines that share no folder. Pass
    /// [`Shard::WHOLE`] to audit all of it. If the audit is cancelled or reaches its time limit, it
    /// still returns what it has finished.
    ///
    /// The audit settles each dispute that it can. It always saves the records of a dispute beside
    /// the journals, so that every later reader distrusts the host that was wrong.
    ///
    /// With [`Options::checkpoint`], it also saves each recomputed value there, and skips the
    /// chunks that an earlier audit saved there. Audits with the same folder and the same selection
    /// share the work.
    ///
    /// # Errors
    ///
    /// [`Error::NotRecorded`] if `selection` lists a chunk that has no record to check. The errors
    /// that [`count()`](crate::count()) has for its options and its checkpoint apply too. A wrong
    /// record is not an error: see [`Audit::wrong`].
    pub fn audit_shard(
        &self,
        selection: &Selection,
        shard: Shard,
        options: &Options,
    ) -> Result<Audit, Error> {
        let executor = &Executor::new(options)?.without_gpus();
        let plan = &*self.id.plan();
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
        // The journal is closed even if the work has failed.
        let ended = ledger.end();
        let progress = progress?;
        ended?;

        let records = &ledger.contents.records;
        let is_chosen = |chunk: Chunk| assignment.sequence.positions(chunk).next().is_some();
        let has_passed = |chunk: Chunk| {
            is_chosen(chunk)
                && records.get(self.id.symmetry, chunk).is_some_and(|checked| {
                    assignment.is_audited(checked, records) && !checked.is_contested()
                })
        };
        let is_to_report = |chunk: &ChunkRecords<'_>| {
            let is_uncorrected = is_chosen(chunk.first().chunk) && !self.has_total();
            is_uncorrected || chunk.iter().any(|record| records.is_own(record.run))
        };
        let wrong =
            records.contested().filter(is_to_report).flat_map(|chunk| outvoted(chunk, records));
        let saved = ledger.write_dispute_notices(self.folders(), options.hides_host);
        Ok(Audit {
            recorded: self.auditable().count() as u64,
            chosen: progress.chunks_total,
            checked: progress.chunks_done,
            checked_before: progress.chunks_before,
            checked_at_random: at_random.iter().take_while(|&&chunk| has_passed(chunk)).count()
                as u64,
            wrong: wrong.collect(),
            disputed: records.disputed().map(|chunk| chunk.first().chunk.0).collect(),
            unsaved: saved.err().map(|error| error.to_string()),
        })
    }

    /// Returns the listed `chunks` as a sample with no random part, and fails if one of them has no
    /// record to check.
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

/// Returns the records of `chunk` that have been outvoted.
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

/// Returns the least number of wrong chunks, among `recorded` chunks, that a random sample of
/// `checked` chunks would miss altogether with a probability of at most 5%. Returns `None` if
/// nothing was checked.
pub(super) fn wrong_chunks_bound(checked: u64, recorded: u64) -> Option<u64> {
    if checked == 0 {
        return None;
    }
    let mut wrong = 0;
    let mut chance_of_missing_all = 1.0;
    while chance_of_missing_all > 0.05 {
        chance_of_missing_all *= 1.0 - checked as f64 / (recorded - wrong) as f64;
        wrong += 1;
    }
    Some(wrong)
}
