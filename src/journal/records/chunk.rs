//! The records of one chunk, and how far they establish its value.

use std::path::Path;
use std::time::Duration;

use super::Records;
use super::packed::PackedRecord;
use crate::base::{Progress, Run};
use crate::journal::{Record, Scope, Witness};

/// The records of one chunk. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct ChunkRecords<'a> {
    pub(super) all: &'a Records,
    pub(super) packed: &'a [PackedRecord],
    /// Where the first is among all the records.
    pub(in crate::journal) position: usize,
}

impl<'a> ChunkRecords<'a> {
    pub(crate) fn iter(self) -> impl Iterator<Item = Record> {
        self.packed.iter().map(move |packed| self.all.packer.unpack(packed).0)
    }

    /// Each record, and the journal that it was read from.
    pub(crate) fn with_paths(self) -> impl Iterator<Item = (Record, &'a Path)> {
        (0..self.packed.len()).map(move |at| self.with_path(at))
    }

    /// The record in position `at`, and the journal that it was read from.
    pub(in crate::journal) fn with_path(self, at: usize) -> (Record, &'a Path) {
        let (record, source) = self.all.packer.unpack(&self.packed[at]);
        (record, &self.all.paths[source])
    }

    /// The record that stands for the chunk: the first by the tuned code, if there is one.
    pub(crate) fn first(self) -> Record {
        self.iter().find(|record| !record.is_audit).unwrap_or_else(|| self.with_path(0).0)
    }

    /// Each record with its run.
    pub(crate) fn witnesses(self) -> Vec<Witness> {
        self.iter().map(|record| (record, self.all.run(record.run))).collect()
    }

    /// Whether the tuned code has computed it, its value is in no doubt, and it is not owed a check. An audit
    /// only checks.
    pub(crate) fn is_done(self) -> bool {
        self.iter().any(|record| !record.is_audit) && !self.is_in_doubt() && !self.is_owed_check()
    }

    fn is_owed_check(self) -> bool {
        let owed = self.all.owed_checks();
        !owed.is_empty() && self.first().symmetry.is_none() && owed.contains(&self.first().chunk)
    }

    /// Whether it rests on records that a damaged line may have spoken against, or on faulty hardware.
    pub(crate) fn is_in_doubt(self) -> bool {
        let Records { doubts, traces, faulty: (_, faulty), .. } = self.all;
        if doubts.is_empty() && traces.is_empty() && faulty.is_empty() {
            return false;
        }
        let is_doubted = |record: Record| {
            faulty.contains(&record.run)
                || Scope::around(&record).iter().any(|scope| doubts.contains(scope))
        };
        let first = self.first();
        let mut traces = traces.range((first.chunk, None)..=(first.chunk, Some(u128::MAX)));
        let is_contested =
            first.symmetry.is_none() && traces.any(|&(_, value)| value != Some(first.value));
        self.iter().all(is_doubted) || (is_contested && self.packed.len() == 1)
    }

    /// Whether two different runs agree on it.
    pub(crate) fn is_confirmed(self) -> bool {
        self.has_pair(|_, _| true)
    }

    /// Whether the plain code and the tuned code agree on it, in different runs.
    pub(crate) fn is_audited(self) -> bool {
        let has_count =
            |audit: Record| self.iter().any(|other| !other.is_audit && other.run != audit.run);
        self.iter().filter(|record| record.is_audit).any(has_count) && !self.is_disputed()
    }

    /// Whether it is undisputed, and has two records from different runs that pass `test`.
    pub(crate) fn has_pair(self, test: impl Fn(&Record, &Record) -> bool) -> bool {
        let has_partner =
            |(at, a): (usize, Record)| self.iter().take(at).any(|b| a.run != b.run && test(&a, &b));
        self.packed.len() > 1 && !self.is_disputed() && self.iter().enumerate().any(has_partner)
    }

    /// Whether the records disagree.
    pub(crate) fn is_disputed(self) -> bool {
        let first = self.with_path(0).0;
        self.iter().skip(1).any(|record| record.value != first.value)
    }

    /// The record whose time is the chunk's: the first, or one of the same call that was finished before it.
    /// A call gives its time by the clock to the earlier of two records.
    pub(crate) fn timed(self) -> Record {
        let first = self.first();
        if self.packed.len() == 1 || first.wall_micros > 0 {
            return first;
        }
        let call = |record: &Record| self.all.described(record.run).map_or(record.run, Run::call);
        self.iter()
            .find(|record| record.wall_micros > 0 && call(record) == call(&first))
            .unwrap_or(first)
    }

    /// Counts the chunk as done in `progress`, once however often it was computed.
    pub(crate) fn add_to(self, progress: &mut Progress) {
        let record = self.timed();
        progress.add_chunk(record.time(), self.all.is_on_gpu(record.run));
        progress.elapsed =
            progress.elapsed.saturating_add(Duration::from_micros(record.wall_micros));
    }
}
