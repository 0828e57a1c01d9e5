//! What journals show of how a count was made, for someone who must judge it.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::Journals;
use super::audit::{Sample, wrong_chunks_bound};
use super::verdict::symmetric_total;
use crate::base::{Error, Run, RunId, Symmetry};
use crate::count::{Chunk, ChunkClass};
use crate::journal::{ChunkRecords, Record};

/// Who computed a count, and figures by which another count of the same plan can be compared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The SHA-256, in hexadecimal, of a line `CHUNK VALUE` for each recorded chunk in order. Any
    /// correct run of the plan gives the same once it is finished.
    pub digest: String,
    /// Each run that has records, the earliest first.
    pub runs: Vec<RunWork>,
    /// Each class of the plan's chunks.
    pub classes: Vec<ClassTotal>,
    /// The symmetric counts that the journals have all of.
    pub symmetric: Vec<(Symmetry, u128)>,
    /// The chunks that two different hosts agree on.
    pub chunks_confirmed_by_other_host: u64,
    /// The chunks that two runs agree on which differ in their CPU's model, their vector path or their GPU.
    pub chunks_confirmed_by_other_hardware: u64,
    /// Each audit, with its shards and resumes taken as one.
    pub audits: Vec<PastAudit>,
    /// Each outvoted or hidden record whose value is not the one in use.
    pub disputes: Vec<PastDispute>,
}

/// The runs of the plain code that drew one sample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastAudit {
    /// The size and the seed. `None` stands for all audits of named chunks, and of earlier releases.
    pub sample: Option<(u64, u64)>,
    /// Its records that are in use.
    pub chunks_checked: u64,
    /// With 95% confidence, fewer than this many chunks are wrong. `None` if it was no random sample of the
    /// chunks that are done now, or if it found a wrong one.
    pub bound: Option<u64>,
}

/// A value that was once recorded for a chunk, and is not the one in use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastDispute {
    /// The chunk's number.
    pub chunk: u64,
    /// The value that was wrong.
    pub dropped_value: u128,
    /// The run that computed that.
    pub dropped_run: Run,
    /// The value in use.
    pub value: u128,
    /// Two independent runs that agree on it. `None` if only a drop by an earlier release speaks for it.
    pub witnesses: Option<[Run; 2]>,
}

/// What one run has added to some journals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunWork {
    /// The run.
    pub run: Run,
    /// Its records that are in use.
    pub chunks: u64,
    /// Their CPU time, which is none for the run of a GPU.
    pub cpu_time: Duration,
    /// Their time on the run's GPU.
    pub gpu_time: Duration,
    /// Whether all of its records have been [dropped](Journals::dropping).
    pub dropped: bool,
    /// Its records that are dropped.
    pub chunks_dropped: u64,
    /// Their CPU time.
    pub cpu_time_dropped: Duration,
    /// Their time on the run's GPU.
    pub gpu_time_dropped: Duration,
}

/// The part of a count that one class of chunks has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassTotal {
    /// For `colour`, the queens on each colour, as `13+12`. `backtrack` has one class, `all`.
    pub name: String,
    /// Its chunks.
    pub chunks_total: u64,
    /// Those that are recorded.
    pub chunks_done: u64,
    /// Those that two runs agree on.
    pub chunks_confirmed: u64,
    /// Those that the plain code agrees on.
    pub chunks_audited: u64,
    /// The sum of the recorded chunks.
    pub subtotal: u128,
    /// Their CPU time, with each counted once.
    pub cpu_time: Duration,
    /// Their time on GPUs, likewise.
    pub gpu_time: Duration,
}

impl Journals {
    /// The evidence so far. The count need not be finished.
    ///
    /// # Errors
    /// [`Error::Disagreement`], after [`Journals::read_disputed`].
    pub fn evidence(&self) -> Result<Evidence, Error> {
        self.records().check()?;
        let journalled = |symmetry: Symmetry| {
            Some((symmetry, symmetric_total(self.records(), self.id.n, symmetry)?))
        };
        let confirmed_by = |differ: fn(&Run, &Run) -> bool| {
            self.chunks().filter(|records| records.has_pair(|(_, a), (_, b)| differ(a, b))).count()
                as u64
        };
        let disputes = self.disputes();
        Ok(Evidence {
            chunks_confirmed_by_other_host: confirmed_by(Run::is_apart_from),
            chunks_confirmed_by_other_hardware: confirmed_by(differ_in_hardware),
            audits: self.audits(&disputes),
            disputes,
            digest: digest(
                self.chunks().map(ChunkRecords::first).map(|record| (record.chunk, record.value)),
            ),
            runs: self.runs(),
            classes: self.classes(),
            symmetric: Symmetry::ALL
                .into_iter()
                .filter(|_| !self.id.has_squares())
                .filter_map(journalled)
                .collect(),
        })
    }

    fn disputes(&self) -> Vec<PastDispute> {
        let dispute = |dropped: Record| {
            let rest = self.records().get(dropped.symmetry, dropped.chunk)?;
            let rest = Some(rest).filter(|rest| rest.first().value != dropped.value)?;
            Some(PastDispute {
                chunk: dropped.chunk.0,
                dropped_value: dropped.value,
                dropped_run: self.records().run_or_id(dropped.run),
                value: rest.first().value,
                witnesses: rest.settled_by(),
            })
        };
        let contested = self.records().contested().flat_map(ChunkRecords::iter);
        contested.chain(self.records().hidden()).filter_map(dispute).collect()
    }

    fn audits(&self, disputes: &[PastDispute]) -> Vec<PastAudit> {
        let mut checked = HashMap::<Option<(u64, u64)>, Vec<Chunk>>::new();
        for record in self.chunks().flat_map(ChunkRecords::iter).filter(|record| record.is_audit) {
            checked
                .entry(self.records().described(record.run).and_then(|run| run.sample))
                .or_default()
                .push(record.chunk);
        }
        let (recorded, symmetry) = (self.counted().count() as u64, self.id.symmetry);
        let audit = |(sample, mut chunks): (Option<(u64, u64)>, Vec<Chunk>)| {
            chunks.dedup();
            let found_wrong =
                disputes.iter().any(|dispute| chunks.binary_search(&Chunk(dispute.chunk)).is_ok());
            let bound = sample.filter(|_| !found_wrong).and_then(|(size, seed)| {
                let is_audited = |chunk: &Chunk| {
                    self.records().get(symmetry, *chunk).is_some_and(ChunkRecords::is_audited)
                };
                let at_random =
                    Sample::draw(self, size, seed).at_random.into_iter().take_while(is_audited);
                wrong_chunks_bound(at_random.count() as u64, recorded)
            });
            PastAudit { sample, chunks_checked: chunks.len() as u64, bound }
        };
        let mut audits: Vec<PastAudit> = checked.into_iter().map(audit).collect();
        audits.sort_by_key(|audit| audit.sample);
        audits
    }

    fn runs(&self) -> Vec<RunWork> {
        let records = self.records();
        let mut runs = BTreeMap::<RunId, RunWork>::new();
        for record in records.iter().chain(records.hidden()) {
            let work = runs.entry(record.run).or_insert_with(|| RunWork {
                run: records.run_or_id(record.run),
                chunks: 0,
                cpu_time: Duration::ZERO,
                gpu_time: Duration::ZERO,
                dropped: records.is_dropped_whole(record.run),
                chunks_dropped: 0,
                cpu_time_dropped: Duration::ZERO,
                gpu_time_dropped: Duration::ZERO,
            });
            let (chunks, cpu_time, gpu_time) = match records.is_dropped(&record) {
                true => (
                    &mut work.chunks_dropped,
                    &mut work.cpu_time_dropped,
                    &mut work.gpu_time_dropped,
                ),
                false => (&mut work.chunks, &mut work.cpu_time, &mut work.gpu_time),
            };
            let time = if work.run.gpu.is_some() { gpu_time } else { cpu_time };
            *chunks += 1;
            *time = time.saturating_add(record.time());
        }
        let mut runs: Vec<RunWork> = runs.into_values().collect();
        runs.sort_by(|a, b| a.run.started.cmp(&b.run.started));
        runs
    }

    fn classes(&self) -> Vec<ClassTotal> {
        let mut recorded = self.chunks().peekable();
        let total = |ChunkClass { name, chunks }| {
            let mut class = ClassTotal {
                name,
                chunks_total: chunks.end - chunks.start,
                chunks_done: 0,
                chunks_confirmed: 0,
                chunks_audited: 0,
                subtotal: 0,
                cpu_time: Duration::ZERO,
                gpu_time: Duration::ZERO,
            };
            while let Some(records) =
                recorded.next_if(|records| records.first().chunk.0 < chunks.end)
            {
                class.chunks_done += 1;
                class.chunks_confirmed += u64::from(records.is_confirmed());
                class.chunks_audited += u64::from(records.is_audited());
                class.subtotal += records.first().value;
                let timed = records.timed();
                let time = if self.records().is_on_gpu(timed.run) {
                    &mut class.gpu_time
                } else {
                    &mut class.cpu_time
                };
                *time = time.saturating_add(timed.time());
            }
            class
        };
        self.id.plan().classes().into_iter().map(total).collect()
    }
}

/// Whether two runs are known to differ in their CPU's model, their GPU or their vector path. An audit has no vector
/// path, so one on the same kind of machine is not other hardware.
fn differ_in_hardware(a: &Run, b: &Run) -> bool {
    let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
    let are_described = a.started.is_some() && b.started.is_some();
    differ(&a.cpu, &b.cpu)
        || (are_described && a.gpu != b.gpu)
        || (!a.is_audit() && !b.is_audit() && differ(&a.simd, &b.simd))
}

/// The digest of `records`, which are in order of chunk.
pub(super) fn digest(values: impl Iterator<Item = (Chunk, u128)>) -> String {
    let mut hasher = Sha256::new();
    values.for_each(|(chunk, value)| hasher.update(format!("{chunk} {value}\n")));
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
