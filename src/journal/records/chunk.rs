//! The records of one chunk, and how far they establish its value.

use std::path::Path;
use std::time::Duration;

use super::Records;
use super::packed::PackedRecord;
use super::trust::{Weight, Witness, hosts_for, ruling};
use crate::base::{Progress, Run};
use crate::journal::line::Record;

/// The records of one chunk. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct ChunkRecords<'a> {
    pub(super) all: &'a Records,
    pub(super) packed: &'a [PackedRecord],
}

impl<'a> ChunkRecords<'a> {
    pub(super) fn key(self) -> u64 {
        self.packed[0].key()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Record> + Clone {
        self.packed.iter().map(move |packed| self.all.packer.unpack(packed).0)
    }

    /// Each record, and the journal that it was read from.
    pub(crate) fn with_paths(self) -> impl Iterator<Item = (Record, &'a Path)> {
        let unpacked = self.packed.iter().map(move |packed| self.all.packer.unpack(packed));
        unpacked.map(move |(record, source)| (record, self.all.sources[source].0.as_path()))
    }

    /// Each record with its run.
    pub(crate) fn witnesses(self) -> Vec<Witness<'a>> {
        self.iter().map(|record| (record, self.all.run(record.run))).collect()
    }

    /// Whether the records disagree, be that settled or not.
    pub(crate) fn is_contested(self) -> bool {
        let mut values = self.iter().map(|record| record.value);
        self.packed.len() > 1
            && values.next().is_some_and(|first| values.any(|value| value != first))
    }

    /// Whether the records disagree, and no value has outvoted the others.
    pub(crate) fn is_disputed(self) -> bool {
        self.all.trust.rulings.get(&self.key()) == Some(&None)
    }

    /// The records that give the chunk's value. There are none while it is disputed.
    pub(crate) fn agreeing(self) -> impl Iterator<Item = Record> + Clone {
        let ruling = self.all.trust.rulings.get(&self.key()).copied();
        self.iter().filter(move |record| ruling.is_none_or(|winner| winner == Some(record.value)))
    }

    /// The record that stands for the chunk: the first of its value by the optimised code, if there is one.
    pub(crate) fn first(self) -> Record {
        let first = self.all.packer.unpack(&self.packed[0]).0;
        if self.packed.len() == 1 {
            return first;
        }
        self.agreeing().min_by_key(|record| record.is_audit).unwrap_or(first)
    }

    /// The runs of two independent records that give the chunk's value, if there are such.
    pub(crate) fn settled_by(self) -> Option<[Run; 2]> {
        ruling(&self.witnesses()).map(|pair| pair.map(|(record, _)| self.all.run_or_id(record.run)))
    }

    /// How many hosts are known to give the chunk's value.
    pub(crate) fn hosts(self) -> usize {
        self.agreeing().next().map_or(0, |record| hosts_for(&self.witnesses(), record.value))
    }

    /// Whether one host by itself has outvoted another.
    pub(crate) fn rests_on_one_host(self) -> bool {
        let winner = self.all.run(self.first().run);
        self.hosts() == 1
            && self.iter().any(|record| self.all.run(record.run).is_apart_from(winner))
    }

    /// Whether the optimised code has computed its value, and that counts. An audit only checks.
    pub(crate) fn is_done(self) -> bool {
        let owed = &self.all.trust.owed_checks;
        let is_owed_check = !owed.is_empty()
            && self.first().symmetry.is_none()
            && owed.contains(&self.first().chunk);
        self.agreeing().any(|record| !record.is_audit) && !self.is_in_doubt() && !is_owed_check
    }

    /// Whether its value rests on records that are distrusted, and that no other has confirmed.
    pub(crate) fn is_in_doubt(self) -> bool {
        match self.agreeing().map(|record| self.all.weight(&record)).min() {
            None | Some(Weight::Whole) => false,
            Some(Weight::Half) => !self.is_confirmed(),
            Some(Weight::Nothing) => true,
        }
    }

    /// Whether two different runs agree on its value.
    pub(crate) fn is_confirmed(self) -> bool {
        self.has_pair(|_, _| true)
    }

    /// Whether the reference code and the optimised code agree on its value, in different runs.
    pub(crate) fn is_audited(self) -> bool {
        self.has_pair(|(a, _), (b, _)| a.is_audit != b.is_audit)
    }

    /// Whether two records of its value, from different runs, pass `test`.
    pub(crate) fn has_pair(self, test: impl Fn(Witness<'_>, Witness<'_>) -> bool) -> bool {
        let witnesses = self.agreeing().map(|record| (record, self.all.run(record.run)));
        let has_partner = |(at, a): (usize, Witness<'_>)| {
            witnesses.clone().take(at).any(|b| a.0.run != b.0.run && test(a, b))
        };
        self.packed.len() > 1 && witnesses.clone().enumerate().any(has_partner)
    }

    /// The record whose run is credited with the chunk and its time. That is this process's own, or else the earliest
    /// that counts, so neither a recount nor the order of the files changes the figures of a count.
    pub(crate) fn timed(self) -> Record {
        if self.packed.len() == 1 {
            return self.first();
        }
        let order = |record: &Record| {
            let run = self.all.run(record.run);
            // A process gives its time by the clock to the earlier of two records of one chunk.
            let is_secondary =
                [record.is_audit, !self.all.is_trusted(record), record.wall_micros == 0];
            (is_secondary, !self.all.is_own(record.run), !run.is_count(), &run.started, record.run)
        };
        self.agreeing().min_by_key(order).unwrap_or_else(|| self.first())
    }

    /// Counts the chunk as done in `progress`, once however often it was computed.
    pub(crate) fn add_to(self, progress: &mut Progress) {
        let record = self.timed();
        progress.add_chunk(record.time(), self.all.is_on_gpu(record.run));
        progress.elapsed =
            progress.elapsed.saturating_add(Duration::from_micros(record.wall_micros));
    }
}
