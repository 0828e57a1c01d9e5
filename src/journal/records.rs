//! What any number of journals of one count hold, without repeats.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::line::{Dropped, Line, Record};
use super::packed::{PackedRecord, Packer, keys_of};
use crate::base::{Error, JournalProblem, Progress, Run, RunId, Symmetry};
use crate::count::Chunk;

/// New records are *settled*, which is sorted in among the others, once there is one for every this
/// many settled ones. A larger number needs less spare memory, and more passes.
const UNSETTLED_PART: usize = 16;

/// Records, runs and drops. Answers leave out the records added since [`Records::settle`].
#[derive(Debug, Default)]
pub(crate) struct Records {
    /// In order, with no copies and nothing that is dropped.
    settled: Vec<PackedRecord>,
    unsettled: Vec<PackedRecord>,
    packer: Packer,
    paths: Vec<PathBuf>,
    pub(super) runs: BTreeMap<RunId, Run>,
    pub(super) drops: BTreeSet<Dropped>,
}

/// The records of one chunk. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct ChunkRecords<'a> {
    all: &'a Records,
    packed: &'a [PackedRecord],
    /// Where the first is among all the records.
    pub(super) position: usize,
}

impl Records {
    /// Says where the records that follow come from.
    pub(super) fn start_source(&mut self, path: &Path) {
        self.paths.push(path.to_owned());
    }

    /// Takes what a line says. Copies are weeded out as they pile up, which bounds memory.
    pub(super) fn add(&mut self, line: Line) {
        match line {
            Line::Record(record) => {
                self.unsettled.push(self.packer.pack(record, self.paths.len() - 1));
                if self.unsettled.len() > self.settled.len() / UNSETTLED_PART + (1 << 16) {
                    self.settle();
                }
            }
            Line::Run(run) => {
                // A copy that was made for publishing may lack the host.
                if self.runs.get(&run.id).is_none_or(|known| known.host.is_none()) {
                    self.runs.insert(run.id, *run);
                }
            }
            Line::Drop(dropped) => drop(self.drops.insert(dropped)),
            Line::Shard(_) | Line::Header(_) | Line::Unknown => {}
        }
    }

    /// Brings the latest records and drops into the answers.
    pub(crate) fn settle(&mut self) {
        let Self { settled, unsettled, packer, drops, .. } = self;
        unsettled.sort_unstable();
        // Merging from the back needs no second list.
        let mut older = settled.len();
        settled.extend_from_slice(unsettled);
        while let Some(newest) = unsettled.pop() {
            while older > 0 && settled[older - 1] > newest {
                settled[older + unsettled.len()] = settled[older - 1];
                older -= 1;
            }
            settled[older + unsettled.len()] = newest;
        }

        let (mut kept, mut first_of_chunk) = (0, 0);
        for at in 0..settled.len() {
            let packed = settled[at];
            if packed.key() != settled[first_of_chunk].key() {
                first_of_chunk = kept;
            }
            let record = || packer.unpack(&packed).0;
            let is_copy = settled[first_of_chunk..kept]
                .iter()
                .any(|other| record().is_copy_of(&packer.unpack(other).0));
            if !is_copy && (drops.is_empty() || !is_dropped(drops, &record())) {
                settled[kept] = packed;
                kept += 1;
            }
        }
        settled.truncate(kept);
    }

    /// Fails if two records of a chunk disagree, or if the values cannot be added up.
    pub(crate) fn check(&self) -> Result<(), Error> {
        // Half of the range is left for the chunks still to come.
        let mut room = u128::MAX / 2;
        for records in self.groups(0..self.settled.len()) {
            let (first, path) = records.with_path(0);
            if let Some(other) = records.iter().position(|other| other.value != first.value) {
                return Err(self.disagreement([(first, path), records.with_path(other)]));
            }
            room =
                room.checked_sub(first.value).ok_or_else(|| JournalProblem::Overflow.at(path))?;
        }
        Ok(())
    }

    /// Fails if `record`, which was just added, disagrees with an earlier one.
    pub(crate) fn check_latest(&self, record: &Record) -> Result<(), Error> {
        match self.get(record.symmetry, record.chunk).map(|earlier| earlier.with_path(0)) {
            Some((earlier, path)) if earlier.value != record.value => {
                Err(self.disagreement([(earlier, path), (*record, path)]))
            }
            _ => Ok(()),
        }
    }

    /// The error for two records of a chunk, each with its journal.
    pub(super) fn disagreement(&self, records: [(Record, &Path); 2]) -> Error {
        Error::Disagreement {
            chunk: records[0].0.chunk.0,
            values: records.map(|(record, _)| record.value),
            paths: Box::new(records.map(|(_, path)| path.to_owned())),
            runs: Box::new(records.map(|(record, _)| self.run(record.run))),
        }
    }

    /// What is known of a run.
    pub(crate) fn run(&self, id: RunId) -> Run {
        self.runs.get(&id).cloned().unwrap_or(Run::undescribed(id))
    }

    /// The runs that a line describes.
    pub(crate) fn described_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.values()
    }

    /// The runs that have been dropped whole.
    pub(crate) fn dropped_runs(&self) -> impl Iterator<Item = RunId> {
        self.drops.iter().filter(|dropped| dropped.chunk.is_none()).map(|dropped| dropped.run)
    }

    /// Every record, of the symmetric counts too.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Record> {
        self.settled.iter().map(|packed| self.packer.unpack(packed).0)
    }

    /// The recorded chunks of the count with `symmetry`, by number.
    pub(crate) fn chunks(
        &self,
        symmetry: Option<Symmetry>,
    ) -> impl Iterator<Item = ChunkRecords<'_>> {
        let keys = keys_of(symmetry);
        self.groups(self.first_from(keys.start)..self.first_from(keys.end))
    }

    /// The records of one chunk of that count, if it has any.
    pub(crate) fn get(&self, symmetry: Option<Symmetry>, chunk: Chunk) -> Option<ChunkRecords<'_>> {
        let first = self.first_from(keys_of(symmetry).start.saturating_add(chunk.0));
        let records = self.groups(first..self.settled.len()).next()?;
        Some(records).filter(|records| {
            (records.first().symmetry, records.first().chunk) == (symmetry, chunk)
        })
    }

    fn first_from(&self, key: u64) -> usize {
        self.settled.partition_point(|packed| packed.key() < key)
    }

    fn groups(&self, positions: std::ops::Range<usize>) -> impl Iterator<Item = ChunkRecords<'_>> {
        let mut end = positions.start;
        self.settled[positions].chunk_by(|a, b| a.key() == b.key()).map(move |packed| {
            end += packed.len();
            ChunkRecords { all: self, packed, position: end - packed.len() }
        })
    }
}

/// Whether any of `drops` covers `record`. A drop of one chunk does not say which count it is of,
/// and need not, since a run computes only one.
pub(super) fn is_dropped(drops: &BTreeSet<Dropped>, record: &Record) -> bool {
    [None, Some(record.chunk)]
        .into_iter()
        .any(|chunk| drops.contains(&Dropped { run: record.run, chunk }))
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
    pub(super) fn with_path(self, at: usize) -> (Record, &'a Path) {
        let (record, source) = self.all.packer.unpack(&self.packed[at]);
        (record, &self.all.paths[source])
    }

    /// The record that stands for the chunk: the first by the tuned code, if there is one.
    pub(crate) fn first(self) -> Record {
        self.iter().find(|record| !record.is_audit).unwrap_or_else(|| self.with_path(0).0)
    }

    /// Whether two different runs have computed it.
    pub(crate) fn is_confirmed(self) -> bool {
        let first = self.with_path(0).0;
        self.iter().any(|record| record.run != first.run) && !self.is_disputed()
    }

    /// Whether the plain code has computed it.
    pub(crate) fn is_audited(self) -> bool {
        self.iter().any(|record| record.is_audit) && !self.is_disputed()
    }

    /// Whether the records disagree.
    pub(crate) fn is_disputed(self) -> bool {
        let first = self.with_path(0).0;
        self.iter().skip(1).any(|record| record.value != first.value)
    }

    /// Counts the chunk as done in `progress`, once however often it was computed.
    pub(crate) fn add_to(self, progress: &mut Progress) {
        let record = self.first();
        progress.chunks_done += 1;
        progress.cpu_time = progress.cpu_time.saturating_add(record.cpu_time());
        progress.elapsed =
            progress.elapsed.saturating_add(Duration::from_micros(record.wall_micros));
    }
}
