//! Collects what the journals show about how a count was made, for someone who must judge it.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::audit::{Sample, wrong_chunks_bound};
use super::journals::Journals;
use super::total::symmetric_total;
use crate::base::{Error, Run, RunId, Symmetry};
use crate::count::{Chunk, ChunkClass};
use crate::journal::{ChunkRecords, Record};

/// The evidence for a count: who computed it, how far it has been checked, and figures by which it
/// can be compared with another count of the same chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The SHA-256 hash, in hexadecimal, of a line `CHUNK VALUE` for each finished chunk in order.
    /// Every correct and finished count with the same plan has the same digest.
    pub digest: String,
    /// The work of each run that has records, the earliest run first.
    pub runs: Vec<RunWork>,
    /// The subtotal of each class of chunks.
    pub classes: Vec<ClassTotal>,
    /// The total of each symmetric count that is complete in the journals.
    pub symmetric: Vec<(Symmetry, u128)>,
    /// The number of chunks on which two different hosts agree.
    pub chunks_confirmed_by_other_host: u64,
    /// The number of chunks that are confirmed by runs with different CPU models, instruction sets
    /// or GPUs.
    pub chunks_confirmed_by_other_hardware: u64,
    /// The audits. All the shards and resumed runs of one audit form one element.
    pub audits: Vec<PastAudit>,
    /// Each record whose value differs from its chunk's accepted value, because it was outvoted or
    /// because a drop by an earlier release hides it.
    pub disputes: Vec<PastDispute>,
}

/// An audit that the journals record: all the runs of the reference implementation that drew one
/// sample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastAudit {
    /// The size and the seed of the sample. `None` groups together all other work of the reference
    /// implementation: audits of listed chunks, audits by earlier releases, and runs that settled
    /// disputes.
    pub sample: Option<(u64, u64)>,
    /// The number of finished chunks that the audit has recomputed.
    pub chunks_checked: u64,
    /// With 95% confidence, fewer than this many chunks are wrong. It is `None` if the audit is not
    /// a random sample of the chunks that are recorded now, or if it found a wrong record.
    pub bound: Option<u64>,
}

/// A value that was once recorded for a chunk, and that differs from the accepted value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastDispute {
    /// The chunk's number.
    pub chunk: u64,
    /// The rejected value.
    pub dropped_value: u128,
    /// The run that computed the rejected value.
    pub dropped_run: Run,
    /// The accepted value.
    pub value: u128,
    /// Two independent runs that agree on the accepted value. It is `None` if that value stands
    /// only because a drop by an earlier release hides the other.
    pub witnesses: Option<[Run; 2]>,
}

/// The work that one run has added to the journals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunWork {
    /// The description of the run.
    pub run: Run,
    /// The number of the run's records that are not dropped.
    pub chunks: u64,
    /// The CPU time of the records that are not dropped. It is zero for a GPU run.
    pub cpu_time: Duration,
    /// The GPU time of the records that are not dropped. It is zero for a CPU run.
    pub gpu_time: Duration,
    /// Whether the run has been [dropped](Journals::dropping) as a whole.
    pub dropped: bool,
    /// The number of the run's records that are dropped.
    pub chunks_dropped: u64,
    /// The CPU time of the dropped records.
    pub cpu_time_dropped: Duration,
    /// The GPU time of the dropped records.
    pub gpu_time_dropped: Duration,
}

/// The part of a count that belongs to one class of similar chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassTotal {
    /// The name of the class. For the `colour` method it gives the number of queens on each colour,
    /// such as `13+12`. The `backtrack` method has one class, named `all`.
    pub name: String,
    /// The number of chunks in the class.
    pub chunks_total: u64,
    /// The number of the class's chunks that are done.
    pub chunks_done: u64,
    /// The number of the class's chunks on which two runs agree.
    pub chunks_confirmed: u64,
    /// The number of the class's chunks that an audit agrees with.
    pub chunks_audited: u64,
    /// The sum of the values of the finished chunks.
    pub subtotal: u128,
    /// The CPU time of the finished chunks, each of which is counted once.
    pub cpu_time: Duration,
    /// The GPU time of the finished chunks, each of which is counted once.
    pub gpu_time: Duration,
}

impl Journals {
    /// Returns the evidence that the journals hold so far. The count need not be finished.
    ///
    /// # Errors
    ///
    /// The errors of [`Journals::check_agreement`], which cannot occur after [`Journals::read`].
    pub fn evidence(&self) -> Result<Evidence, Error> {
        self.records().check()?;
        let confirmed_by = |differ: fn(&Run, &Run) -> bool| {
            let is_confirmed =
                |records: &ChunkRecords<'_>| records.has_pair(|(_, a), (_, b)| differ(a, b));
            self.chunks().filter(is_confirmed).count() as u64
        };
        let values =
            self.chunks().map(ChunkRecords::first).map(|record| (record.chunk, record.value));
        let disputes = self.disputes();
        Ok(Evidence {
            digest: digest(values),
            runs: self.runs(),
            classes: self.classes(),
            symmetric: self.symmetric_totals(),
            chunks_confirmed_by_other_host: confirmed_by(Run::is_apart_from),
            chunks_confirmed_by_other_hardware: confirmed_by(differ_in_hardware),
            audits: self.audits(&disputes),
            disputes,
        })
    }

    /// Returns the total of each symmetric count that is complete in the journals.
    fn symmetric_totals(&self) -> Vec<(Symmetry, u128)> {
        if self.id.has_squares() {
            return Vec::new();
        }
        let total =
            |symmetry| Some((symmetry, symmetric_total(self.records(), self.id.n, symmetry)?));
        Symmetry::ALL.into_iter().filter_map(total).collect()
    }

    /// Returns the outvoted and hidden records whose values differ from the accepted values.
    fn disputes(&self) -> Vec<PastDispute> {
        let dispute = |record: Record| {
            let chunk = self.records().get(record.symmetry, record.chunk)?;
            let accepted = chunk.first().value;
            (record.value != accepted).then(|| PastDispute {
                chunk: record.chunk.0,
                dropped_value: record.value,
                dropped_run: self.records().run_or_id(record.run),
                value: accepted,
                witnesses: chunk.settled_by(),
            })
        };
        let contested = self.records().contested().flat_map(ChunkRecords::iter);
        contested.chain(self.records().hidden()).filter_map(dispute).collect()
    }

    /// Groups the audits' records by their sample. An audit that includes the chunk of one of the
    /// `disputes` gets no bound.
    fn audits(&self, disputes: &[PastDispute]) -> Vec<PastAudit> {
        let mut checked = HashMap::<Option<(u64, u64)>, Vec<Chunk>>::new();
        for record in self.chunks().flat_map(ChunkRecords::iter).filter(|record| record.is_audit) {
            let sample = self.records().run(record.run).sample;
            checked.entry(sample).or_default().push(record.chunk);
        }
        let recorded = self.auditable().count() as u64;
        let audit = |(sample, mut chunks): (Option<(u64, u64)>, Vec<Chunk>)| {
            chunks.dedup();
            let found_wrong =
                disputes.iter().any(|dispute| chunks.binary_search(&Chunk(dispute.chunk)).is_ok());
            let bound = sample.filter(|_| !found_wrong).and_then(|(size, seed)| {
                let is_audited = |chunk: &Chunk| {
                    self.records()
                        .get(self.id.symmetry, *chunk)
                        .is_some_and(ChunkRecords::is_audited)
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

    /// Adds up the records of each run, and sorts the runs by their start.
    fn runs(&self) -> Vec<RunWork> {
        let records = self.records();
        let mut runs = BTreeMap::<RunId, RunWork>::new();
        for record in records.iter().chain(records.hidden()) {
            let work = runs.entry(record.run).or_insert_with(|| RunWork {
                run: records.run_or_id(record.run),
                chunks: 0,
                cpu_time: Duration::ZERO,
                gpu_time: Duration::ZERO,
                dropped: records.is_run_dropped(record.run),
                chunks_dropped: 0,
                cpu_time_dropped: Duration::ZERO,
                gpu_time_dropped: Duration::ZERO,
            });
            let (chunks, cpu_time, gpu_time) = if records.is_dropped(&record) {
                (&mut work.chunks_dropped, &mut work.cpu_time_dropped, &mut work.gpu_time_dropped)
            } else {
                (&mut work.chunks, &mut work.cpu_time, &mut work.gpu_time)
            };
            let time = if work.run.gpu.is_some() { gpu_time } else { cpu_time };
            *chunks += 1;
            *time = time.saturating_add(record.time());
        }
        let mut runs: Vec<RunWork> = runs.into_values().collect();
        runs.sort_by(|a, b| a.run.started.cmp(&b.run.started));
        runs
    }

    /// Adds up the finished chunks of each class. The classes are consecutive ranges of chunks, so
    /// one pass over the chunks serves them all.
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

/// Returns whether two runs are known to differ in their CPU's model, their GPU or their
/// instruction set. An audit uses no vector instructions, so that difference alone does not make it
/// other hardware.
fn differ_in_hardware(a: &Run, b: &Run) -> bool {
    let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
    let are_described = a.started.is_some() && b.started.is_some();
    differ(&a.cpu, &b.cpu)
        || (are_described && a.gpu != b.gpu)
        || (!a.is_audit() && !b.is_audit() && differ(&a.simd, &b.simd))
}

/// Returns the digest of `values`, which must be in order of chunk.
pub(super) fn digest(values: impl Iterator<Item = (Chunk, u128)>) -> String {
    let mut hasher = Sha256::new();
    for (chunk, value) in values {
        hasher.update(format!("{chunk} {value}\n"));
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
