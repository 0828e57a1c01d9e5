//! Keeps packed records sorted by chunk, and free of copies.

use std::ops::Range;

use super::packed::{PackedRecord, Packer, keys_of};
use crate::base::Error;
use crate::journal::line::Record;

/// Pending records are merged into the sorted ones once there is one for every `SORTED_PER_PENDING`
/// sorted records. A larger number needs less spare memory, and more merges.
const SORTED_PER_PENDING: usize = 16;
/// The number of pending records that is allowed on top of that share, so that a small store is not
/// merged after every record.
const PENDING_ALLOWANCE: usize = 1 << 16;

/// The most working memory that a process needs for each record, apart from the record itself.
const WORKING_BYTES: usize = 24;
/// The working memory that a process needs however few records there are.
const SPARE_BYTES: usize = 8 << 20;

/// The records of a count and of its symmetric counts. Queries see only the sorted records.
#[derive(Debug, Default)]
pub(super) struct RecordStore {
    /// The records in order, without copies and without hidden records.
    sorted: Vec<PackedRecord>,
    /// The records that have been added since the last merge.
    pending: Vec<PackedRecord>,
    /// The records that the drops of releases up to 0.2.0 hide, in order and without copies.
    hidden: Vec<PackedRecord>,
    pub(super) packer: Packer,
}

impl RecordStore {
    /// Adds a record that was read from the file numbered `source`. Copies are removed as records
    /// accumulate, which bounds the memory that is used.
    pub(super) fn add(&mut self, record: Record, source: usize) -> Result<(), Error> {
        let packed = self.packer.pack(record, source);
        self.pending.push(packed.map_err(|_| Error::TooManyRecords(self.sorted.len()))?);
        if self.pending.len() > self.sorted.len() / SORTED_PER_PENDING + PENDING_ALLOWANCE {
            self.reserve()?;
            self.merge_pending();
        }
        Ok(())
    }

    /// Checks that there is enough memory to merge the pending records, to add as many again, and
    /// to work with them all. A failed allocation later on would abort the process.
    fn reserve(&mut self) -> Result<(), Error> {
        let more = 2 * self.pending.len();
        let all = self.sorted.len() + self.pending.len();
        let too_many = |_| Error::TooManyRecords(all);
        self.sorted.try_reserve_exact(more).map_err(too_many)?;
        self.pending.try_reserve_exact(more / 8).map_err(too_many)?;
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(WORKING_BYTES * all + SPARE_BYTES).map_err(too_many)?;
        // The compiler would otherwise remove an allocation that is never used.
        std::hint::black_box(trial);
        Ok(())
    }

    /// Merges the pending and the hidden records into the sorted ones.
    pub(super) fn merge_all(&mut self) {
        self.pending.append(&mut self.hidden);
        self.merge_pending();
    }

    /// Hides the records that pass `is_hidden`. It must follow [`Self::merge_all`], since it
    /// replaces the list of hidden records.
    pub(super) fn hide(&mut self, is_hidden: impl Fn(&Record) -> bool) {
        let hidden = self.sorted.extract_if(.., |packed| is_hidden(&self.packer.unpack(packed)));
        self.hidden = hidden.collect();
    }

    /// Merges the pending records into the sorted ones, and removes copies.
    fn merge_pending(&mut self) {
        let Self { sorted, pending, .. } = self;
        if pending.is_empty() {
            return;
        }
        pending.sort_unstable();
        // Merging from the back needs no second list.
        let mut unmoved = sorted.len();
        sorted.extend_from_slice(pending);
        while let Some(greatest) = pending.pop() {
            while unmoved > 0 && sorted[unmoved - 1] > greatest {
                sorted[unmoved + pending.len()] = sorted[unmoved - 1];
                unmoved -= 1;
            }
            sorted[unmoved + pending.len()] = greatest;
        }
        self.remove_copies();
    }

    /// Removes each sorted record that is a copy of an earlier one.
    fn remove_copies(&mut self) {
        let Self { sorted, packer, .. } = self;
        let mut kept = 0;
        let mut first_of_chunk = 0;
        let mut last_key_of_run = vec![None; packer.run_count()];
        for at in 0..sorted.len() {
            let packed = sorted[at];
            if packed.key() != sorted[first_of_chunk].key() {
                first_of_chunk = kept;
            }
            // A chunk may have thousands of records, so they are searched only if one of them is
            // from this record's run.
            let last_key = last_key_of_run[packer.run_number(&packed)].replace(packed.key());
            let is_copy = last_key == Some(packed.key())
                && sorted[first_of_chunk..kept]
                    .iter()
                    .any(|other| packer.unpack(&packed).is_copy_of(&packer.unpack(other)));
            if !is_copy {
                sorted[kept] = packed;
                kept += 1;
            }
        }
        sorted.truncate(kept);
    }

    /// Returns the sorted records.
    pub(super) fn iter(&self) -> impl Iterator<Item = Record> {
        self.sorted.iter().map(|packed| self.packer.unpack(packed))
    }

    /// Returns the hidden records.
    pub(super) fn hidden(&self) -> impl Iterator<Item = Record> {
        self.hidden.iter().map(|packed| self.packer.unpack(packed))
    }

    /// Returns whether a hidden record is a copy of `record`.
    pub(super) fn hides_copy_of(&self, record: &Record) -> bool {
        let key = keys_of(record.symmetry).start + record.chunk.0;
        let first = self.hidden.partition_point(|packed| packed.key() < key);
        let mut of_chunk = self.hidden[first..].iter().take_while(|packed| packed.key() == key);
        of_chunk.any(|packed| self.packer.unpack(packed).is_copy_of(record))
    }

    /// Returns the sorted records of each chunk whose key is in `keys`.
    pub(super) fn groups(&self, keys: Range<u64>) -> impl Iterator<Item = &[PackedRecord]> {
        let records = &self.sorted[self.first_from(keys.start)..self.first_from(keys.end)];
        records.chunk_by(|a, b| a.key() == b.key())
    }

    /// Returns the sorted records of the chunk with this `key`, if it has any.
    pub(super) fn group(&self, key: u64) -> Option<&[PackedRecord]> {
        let mut groups = self.sorted[self.first_from(key)..].chunk_by(|a, b| a.key() == b.key());
        groups.next().filter(|group| group[0].key() == key)
    }

    /// Returns the position of the first sorted record whose key is at least `key`.
    fn first_from(&self, key: u64) -> usize {
        self.sorted.partition_point(|packed| packed.key() < key)
    }
}
