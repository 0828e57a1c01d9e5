//! What journals show of how a count was made, for someone who must judge it.

use std::collections::BTreeMap;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::Journals;
use super::verdict::symmetric_total;
use crate::base::{Error, Run, RunId, Symmetry};
use crate::count::{Chunk, ChunkClass};
use crate::journal::ChunkRecords;

/// Who computed a count, and figures by which another count of the same plan can be compared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The SHA-256, in hexadecimal, of a line `CHUNK VALUE` for each recorded chunk in order. Any
    /// correct run of the plan gives the same once it is finished.
    pub digest: String,
    /// Each run, the earliest first.
    pub runs: Vec<RunWork>,
    /// Each class of the plan's chunks.
    pub classes: Vec<ClassTotal>,
    /// The symmetric counts that the journals have all of.
    pub symmetric: Vec<(Symmetry, u128)>,
}

/// What one run has added to some journals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunWork {
    /// The run.
    pub run: Run,
    /// Its records that are in use.
    pub chunks: u64,
    /// Their CPU time.
    pub cpu_time: Duration,
    /// Whether all of its records have been [dropped](crate::drop_records).
    pub dropped: bool,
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
}

impl Journals {
    /// The evidence so far. The count need not be finished.
    ///
    /// # Errors
    /// [`Error::Disagreement`], after [`Journals::read_disputed`].
    pub fn evidence(&self) -> Result<Evidence, Error> {
        self.records.check()?;
        let journalled = |symmetry: Symmetry| {
            Some((symmetry, symmetric_total(&self.records, self.id.n, symmetry)?))
        };
        Ok(Evidence {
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

    fn runs(&self) -> Vec<RunWork> {
        let idle = |id: RunId| {
            let run = self.records.run(id);
            let run = Run { host: run.host.filter(|_| !self.hides_hosts), ..run };
            RunWork { run, chunks: 0, cpu_time: Duration::ZERO, dropped: false }
        };
        let mut runs: BTreeMap<RunId, RunWork> =
            self.records.described_runs().map(|run| (run.id, idle(run.id))).collect();
        for record in self.records.iter() {
            let work = runs.entry(record.run).or_insert_with(|| idle(record.run));
            work.chunks += 1;
            work.cpu_time = work.cpu_time.saturating_add(record.cpu_time());
        }
        for id in self.records.dropped_runs() {
            runs.entry(id).or_insert_with(|| idle(id)).dropped = true;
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
            };
            while let Some(records) =
                recorded.next_if(|records| records.first().chunk.0 < chunks.end)
            {
                class.chunks_done += 1;
                class.chunks_confirmed += u64::from(records.is_confirmed());
                class.chunks_audited += u64::from(records.is_audited());
                class.subtotal += records.first().value;
                class.cpu_time = class.cpu_time.saturating_add(records.first().cpu_time());
            }
            class
        };
        self.id.plan().classes().into_iter().map(total).collect()
    }
}

/// The digest of `records`, which are in order of chunk.
pub(super) fn digest(values: impl Iterator<Item = (Chunk, u128)>) -> String {
    let mut hasher = Sha256::new();
    values.for_each(|(chunk, value)| hasher.update(format!("{chunk} {value}\n")));
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
