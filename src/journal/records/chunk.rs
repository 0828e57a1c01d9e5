//! The records of one chunk, and how far they establish its value.
//!
//! A chunk is *contested* if its records give different values. It is *disputed* for as long as
//! none of those values has outvoted the others.

use std::path::Path;
use std::time::Duration;

use super::collection::Records;
use super::packed::{PackedRecord, keys_of};
use super::trust::TrustLevel;
use super::votes::{Witness, hosts_for, winning_pair};
use crate::base::{Progress, Run, Symmetry};
use crate::count::Chunk;
use crate::journal::line::Record;

/// All the records of one chunk, of which there is at least one.
#[derive(Clone, Copy)]
pub(crate) struct ChunkRecords<'a> {
    all: &'a Records,
    packed: &'a [PackedRecord],
}

impl Records {
    /// Returns the chunks that are done, in order, of the count with this `symmetry`.
    pub(crate) fn chunks(
        &self,
        symmetry: Option<Symmetry>,
    ) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.recorded(symmetry).filter(|records| records.is_done())
    }

    /// Returns the chunks that have any record, in order, of the count with this `symmetry`.
    pub(crate) fn recorded(
        &self,
        symmetry: Option<Symmetry>,
    ) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.store.groups(keys_of(symmetry)).map(|packed| ChunkRecords { all: self, packed })
    }

    /// Returns the chunks that have any record, of the count and of its symmetric counts.
    pub(super) fn all_chunks(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.store.groups(0..u64::MAX).map(|packed| ChunkRecords { all: self, packed })
    }

    /// Returns the records of one `chunk` of the count with this `symmetry`, if it has any.
    pub(crate) fn get(&self, symmetry: Option<Symmetry>, chunk: Chunk) -> Option<ChunkRecords<'_>> {
        let keys = keys_of(symmetry);
        let key = keys.start.checked_add(chunk.0).filter(|key| keys.contains(key))?;
        self.with_key(key)
    }

    fn with_key(&self, key: u64) -> Option<ChunkRecords<'_>> {
        self.store.group(key).map(|packed| ChunkRecords { all: self, packed })
    }

    /// Returns the chunks whose records disagree, whether or not a value has won.
    pub(crate) fn contested(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.trust.winners.keys().filter_map(|&key| self.with_key(key))
    }

    /// Returns the chunks whose records disagree, and in which no value has won.
    pub(crate) fn disputed(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.contested().filter(|chunk| chunk.is_disputed())
    }
}

impl<'a> ChunkRecords<'a> {
    pub(super) fn key(self) -> u64 {
        self.packed[0].key()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Record> + Clone {
        self.packed.iter().map(move |packed| self.all.store.packer.unpack(packed))
    }

    /// Returns each record with the path of the journal that it was read from.
    pub(crate) fn with_paths(self) -> impl Iterator<Item = (Record, &'a Path)> {
        self.packed.iter().map(move |packed| {
            let (record, source) = self.all.store.packer.unpack_with_source(packed);
            (record, self.all.sources[source].path.as_path())
        })
    }

    /// Returns each record with its run.
    pub(crate) fn witnesses(self) -> Vec<Witness<'a>> {
        self.iter().map(|record| (record, self.all.run(record.run))).collect()
    }

    /// Returns whether the records disagree, whether or not a value has won.
    pub(crate) fn is_contested(self) -> bool {
        let mut values = self.iter().map(|record| record.value);
        self.packed.len() > 1
            && values.next().is_some_and(|first| values.any(|value| value != first))
    }

    /// Returns whether the records disagree and no value has outvoted the others.
    pub(crate) fn is_disputed(self) -> bool {
        self.all.trust.winners.get(&self.key()) == Some(&None)
    }

    /// Returns the records that give the chunk's accepted value. A disputed chunk has none.
    pub(crate) fn agreeing(self) -> impl Iterator<Item = Record> + Clone {
        let outcome = self.all.trust.winners.get(&self.key()).copied();
        self.iter().filter(move |record| outcome.is_none_or(|winner| winner == Some(record.value)))
    }

    /// Returns the record that represents the chunk: the first with the accepted value, preferring
    /// a record of the optimised kernels to an audit's. For a disputed chunk it is the first
    /// record.
    pub(crate) fn first(self) -> Record {
        let first = self.all.store.packer.unpack(&self.packed[0]);
        if self.packed.len() == 1 {
            return first;
        }
        self.agreeing().min_by_key(|record| record.is_audit).unwrap_or(first)
    }

    /// Returns the runs of two independent records of the accepted value, if there are two.
    pub(crate) fn settled_by(self) -> Option<[Run; 2]> {
        let pair = winning_pair(&self.witnesses())?;
        Some(pair.map(|(record, _)| self.all.run_or_id(record.run)))
    }

    /// Counts the hosts that give the accepted value and are known to differ from one another.
    pub(crate) fn hosts(self) -> usize {
        self.agreeing().next().map_or(0, |record| hosts_for(&self.witnesses(), record.value))
    }

    /// Returns whether a single host has outvoted another host.
    pub(crate) fn rests_on_one_host(self) -> bool {
        let winner = self.all.run(self.first().run);
        self.hosts() == 1
            && self.iter().any(|record| self.all.run(record.run).is_apart_from(winner))
    }

    /// Returns whether the chunk is done: the optimised kernels have computed its accepted value,
    /// that value is not in doubt, and the chunk is not needed to check a GPU. An audit's record
    /// only checks a value, and does not make a chunk done.
    pub(crate) fn is_done(self) -> bool {
        let owed = &self.all.trust.owed_checks;
        let is_owed_check = !owed.is_empty()
            && self.first().symmetry.is_none()
            && owed.contains(&self.first().chunk);
        self.agreeing().any(|record| !record.is_audit) && !self.is_in_doubt() && !is_owed_check
    }

    /// Returns whether the accepted value has no trusted record, and lacks the confirmation that
    /// its less trusted records need.
    pub(crate) fn is_in_doubt(self) -> bool {
        match self.agreeing().map(|record| self.all.trust_level(&record)).min() {
            None | Some(TrustLevel::Trusted) => false,
            Some(TrustLevel::NeedsConfirmation) => !self.is_confirmed(),
            Some(TrustLevel::Distrusted) => true,
        }
    }

    /// Returns whether two different runs agree on the accepted value.
    pub(crate) fn is_confirmed(self) -> bool {
        self.has_pair(|_, _| true)
    }

    /// Returns whether the reference implementation and the optimised kernels agree on the accepted
    /// value, in different runs.
    pub(crate) fn is_audited(self) -> bool {
        self.has_pair(|(a, _), (b, _)| a.is_audit != b.is_audit)
    }

    /// Returns whether any two records of the accepted value, from different runs, pass `test`.
    pub(crate) fn has_pair(self, test: impl Fn(Witness<'_>, Witness<'_>) -> bool) -> bool {
        let witnesses = self.agreeing().map(|record| (record, self.all.run(record.run)));
        let has_partner = |(at, a): (usize, Witness<'_>)| {
            witnesses.clone().take(at).any(|b| a.0.run != b.0.run && test(a, b))
        };
        self.packed.len() > 1 && witnesses.clone().enumerate().any(has_partner)
    }

    /// Returns the record whose run is credited with the chunk and its time.
    ///
    /// A trusted record of the optimised kernels is preferred, then a record of this library call,
    /// and then that of the earliest counting run. So neither a recount nor the order of the files
    /// changes the times that a count reports.
    pub(crate) fn timed(self) -> Record {
        if self.packed.len() == 1 {
            return self.first();
        }
        let order = |record: &Record| {
            let run = self.all.run(record.run);
            // If a process computes a chunk twice, only the earlier record has any wall time.
            let is_secondary =
                [record.is_audit, !self.all.is_trusted(record), record.wall_micros == 0];
            (is_secondary, !self.all.is_own(record.run), !run.is_count(), &run.started, record.run)
        };
        self.agreeing().min_by_key(order).unwrap_or_else(|| self.first())
    }

    /// Adds the chunk to `progress` as one finished chunk, however often it was computed.
    pub(crate) fn add_to(self, progress: &mut Progress) {
        let record = self.timed();
        progress.add_chunk(record.time(), self.all.is_on_gpu(record.run));
        progress.elapsed =
            progress.elapsed.saturating_add(Duration::from_micros(record.wall_micros));
    }
}
