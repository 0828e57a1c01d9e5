//! What any number of journals of one count hold, without repeats.

mod chunk;
mod packed;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(crate) use self::chunk::ChunkRecords;
use self::packed::{PackedRecord, Packer, keys_of};
use super::line::{Line, Mark, Record, Scope};
use super::ruling::others_against;
use crate::base::{Error, JournalProblem, Run, RunId, Symmetry};
use crate::count::Chunk;

/// New records are *settled*, which is sorted in among the others, once there is one for every this
/// many settled ones. A larger number needs less spare memory, and more passes.
const UNSETTLED_PART: usize = 16;

/// The source of records that are in no file. No journal has this name.
pub(super) const IN_MEMORY: &str = "this call's memory";

/// What a call needs for each record beside the record itself, at most.
const WORKING_BYTES: usize = 24;
/// And what it needs however few there are.
const SPARE_BYTES: usize = 8 << 20;

/// Records, runs and drops. Answers leave out the records added since [`Records::settle`].
#[derive(Debug, Default)]
pub(crate) struct Records {
    /// In order, with no copies and nothing that is dropped.
    settled: Vec<PackedRecord>,
    unsettled: Vec<PackedRecord>,
    /// The records that `drops` cover, in order and with no copies.
    dropped: Vec<PackedRecord>,
    packer: Packer,
    paths: Vec<PathBuf>,
    pub(super) runs: BTreeMap<RunId, Run>,
    /// Those of them that have a GPU. It is asked of every record, and is usually empty.
    gpu_runs: BTreeSet<RunId>,
    /// For each run of a GPU that no CPU has checked, one of its chunks. That is not done until a CPU computes it,
    /// so no total rests on such a run, however its call ended.
    owed_checks: BTreeSet<Chunk>,
    pub(super) marks: BTreeSet<(RunId, Mark)>,
    /// The latest [turn](Line::Drop) of each.
    pub(super) drops: BTreeMap<Scope, u32>,
    pub(super) doubts: BTreeSet<Scope>,
    traces: BTreeSet<(Chunk, Option<u128>)>,
    /// One run of each host or GPU that has been shown to be faulty, and every run that is in doubt for that.
    faulty: (Vec<Run>, BTreeSet<RunId>),
    /// The files and folders that a later call must read to see what these records hold.
    pub(crate) sources: Vec<PathBuf>,
}

impl Records {
    /// Says where the records that follow come from.
    pub(super) fn start_source(&mut self, path: &Path) {
        self.paths.push(path.to_owned());
    }

    /// Says what the latest of those is called now.
    pub(super) fn rename_source(&mut self, path: &Path) {
        self.paths.pop();
        self.start_source(path);
    }

    /// Takes what a line says. Copies are weeded out as they pile up, which bounds memory.
    pub(super) fn add(&mut self, line: Line) -> Result<(), Error> {
        match line {
            Line::Record(record) => {
                let packed = self.packer.pack(record, self.paths.len() - 1);
                self.unsettled.push(packed.map_err(|_| Error::TooManyRecords(self.settled.len()))?);
                if self.unsettled.len() > self.settled.len() / UNSETTLED_PART + (1 << 16) {
                    self.make_room()?;
                    self.sort_in();
                }
            }
            Line::Run(run) => {
                self.gpu_runs.extend(run.gpu.is_some().then_some(run.id));
                // A copy that was made for publishing lacks the host, and a drop's notice has only the id.
                let facts =
                    |run: &Run| (run.host.is_some(), run.alias.is_some(), run.started.is_some());
                if self.runs.get(&run.id).is_none_or(|known| facts(known) < facts(&run)) {
                    self.runs.insert(run.id, *run);
                }
            }
            Line::Mark(run, mark) => drop(self.marks.insert((run, mark))),
            Line::Drop(scope, turn) => drop(self.drops.insert(scope, turn.max(self.turn(scope)))),
            Line::Doubt(scope) => drop(self.doubts.insert(scope)),
            Line::Trace(chunk, value) => drop(self.traces.insert((chunk, value))),
            Line::Shard(_) | Line::Header(_) | Line::End | Line::Unknown => {}
        }
        Ok(())
    }

    /// Fails, where an allocation would end the process, unless there is memory to settle the latest
    /// records, to take as many again, and to work with them all.
    fn make_room(&mut self) -> Result<(), Error> {
        let (more, all) = (2 * self.unsettled.len(), self.settled.len() + self.unsettled.len());
        let mut spare = Vec::<u8>::new();
        let room = self
            .settled
            .try_reserve_exact(more)
            .and_then(|()| self.unsettled.try_reserve_exact(more / 8));
        let room = room.and_then(|()| spare.try_reserve_exact(WORKING_BYTES * all + SPARE_BYTES));
        std::hint::black_box(spare);
        room.map_err(|_| Error::TooManyRecords(all))
    }

    /// Brings the latest records and drops into the answers.
    pub(crate) fn settle(&mut self) {
        self.unsettled.append(&mut self.dropped);
        self.sort_in();
        if !self.drops.is_empty() {
            let mut settled = std::mem::take(&mut self.settled);
            self.dropped = settled
                .extract_if(.., |packed| self.is_dropped(&self.packer.unpack(packed).0))
                .collect();
            self.settled = settled;
            self.find_faulty_hardware();
        }
        if !self.gpu_runs.is_empty() {
            self.find_owed_checks();
        }
    }

    fn find_owed_checks(&mut self) {
        let mut unchecked = self.gpu_runs.clone();
        for records in self.recorded(None) {
            if records.iter().any(|record| !self.is_on_gpu(record.run)) {
                records.iter().for_each(|record| _ = unchecked.remove(&record.run));
            }
        }
        let mut uncovered = unchecked.clone();
        let mut owed = BTreeSet::new();
        for records in self.recorded(None).take_while(|_| !unchecked.is_empty()) {
            // A chunk that a checked run has too does not rest on the others.
            if records.iter().all(|record| unchecked.contains(&record.run)) {
                for record in records.iter() {
                    owed.extend(uncovered.remove(&record.run).then_some(record.chunk));
                }
            }
        }
        self.owed_checks = owed;
    }

    /// The chunks that a CPU must compute, to check a GPU's run that none has checked.
    pub(crate) fn owed_checks(&self) -> &BTreeSet<Chunk> {
        &self.owed_checks
    }

    /// A host or a GPU is faulty if a run of it has been dropped whole, and other hardware has overruled one
    /// of that run's records.
    fn find_faulty_hardware(&mut self) {
        let mut faulty: Vec<Run> = Vec::new();
        for wrong in self.dropped().filter(|record| self.turn(Scope::around(record)[0]) % 2 == 1) {
            let Some(rest) = self
                .get(wrong.symmetry, wrong.chunk)
                .filter(|rest| rest.first().value != wrong.value)
            else {
                continue;
            };
            let (run, witnesses) = (self.run(wrong.run), rest.witnesses());
            let is_overruled = !rest.is_disputed()
                && others_against(&witnesses, rest.first().value, &run).is_some();
            if is_overruled && faulty.iter().all(|known| !known.casts_doubt_on(&run)) {
                faulty.push(run);
            }
        }
        let runs =
            self.runs.values().filter(|run| faulty.iter().any(|faulty| faulty.casts_doubt_on(run)));
        let runs = runs.map(|run| run.id).collect();
        self.faulty = (faulty, runs);
    }

    /// A run of each host and each GPU whose records count only beside those of other hardware.
    pub(crate) fn faulty_hardware(&self) -> &[Run] {
        &self.faulty.0
    }

    /// How often `scope` has been dropped and brought back. It is dropped now if that is odd.
    pub(crate) fn turn(&self, scope: Scope) -> u32 {
        self.drops.get(&scope).copied().unwrap_or(0)
    }

    /// Whether a drop covers `record`.
    pub(crate) fn is_dropped(&self, record: &Record) -> bool {
        Scope::around(record).into_iter().any(|scope| self.turn(scope) % 2 == 1)
    }

    /// Whether any drop or doubt bears on the records, so that a part of them may give another answer.
    pub(crate) fn has_objections(&self) -> bool {
        !(self.drops.is_empty() && self.doubts.is_empty() && self.traces.is_empty())
    }

    /// Merges the latest records with the others, and weeds out copies.
    fn sort_in(&mut self) {
        let Self { settled, unsettled, packer, .. } = self;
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

        let (mut kept, mut first_of_chunk, mut last_keys) = (0, 0, vec![None; packer.runs()]);
        for at in 0..settled.len() {
            let packed = settled[at];
            if packed.key() != settled[first_of_chunk].key() {
                first_of_chunk = kept;
            }
            let record = || packer.unpack(&packed).0;
            // A chunk may have thousands of records, so they are searched only if this run is among them.
            let is_run_there =
                last_keys[packer.run_number(&packed)].replace(packed.key()) == Some(packed.key());
            let is_copy = is_run_there
                && settled[first_of_chunk..kept]
                    .iter()
                    .any(|other| record().is_copy_of(&packer.unpack(other).0));
            if !is_copy {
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
                let latest = self.paths.last().map_or(path, PathBuf::as_path);
                Err(self.disagreement([(earlier, path), (*record, latest)]))
            }
            _ => Ok(()),
        }
    }

    /// The error for two records of a chunk, each with its journal.
    pub(super) fn disagreement(&self, records: [(Record, &Path); 2]) -> Error {
        let disputed = self
            .disputed()
            .filter(|first| first.symmetry == records[0].0.symmetry)
            .map(|first| first.chunk.0);
        let chunks: BTreeSet<u64> = disputed.chain([records[0].0.chunk.0]).collect();
        Error::Disagreement {
            chunks: chunks.into_iter().collect(),
            // A symmetric count is audited through its own journals.
            sources: match self.sources.is_empty()
                || records[0].0.symmetry.is_some()
                    && self.settled.first().is_some_and(|first| first.key() < keys_of(None).end)
            {
                true => records
                    .iter()
                    .map(|(_, path)| path.to_path_buf())
                    .filter(|path| path != Path::new(IN_MEMORY))
                    .collect(),
                false => self.sources.clone().into(),
            },
            chunk: records[0].0.chunk.0,
            values: records.map(|(record, _)| record.value),
            paths: Box::new(records.map(|(_, path)| path.to_owned())),
            runs: Box::new(records.map(|(record, _)| self.run(record.run))),
        }
    }

    /// One record of each chunk whose records disagree.
    pub(crate) fn disputed(&self) -> impl Iterator<Item = Record> {
        self.groups(0..self.settled.len())
            .filter(|records| records.is_disputed())
            .map(ChunkRecords::first)
    }

    /// What is known of a run.
    pub(crate) fn run(&self, id: RunId) -> Run {
        self.runs.get(&id).cloned().unwrap_or(Run::undescribed(id))
    }

    /// Whether a run is known to have computed on a GPU.
    pub(crate) fn is_on_gpu(&self, id: RunId) -> bool {
        self.gpu_runs.contains(&id)
    }

    /// What a line says of a run, if one does.
    pub(crate) fn described(&self, id: RunId) -> Option<&Run> {
        self.runs.get(&id)
    }

    /// Replaces each host's name by an alias. The aliases' scope stands for the runs that they were made
    /// from, since another set of runs would number the hosts differently.
    pub(crate) fn hide_hosts(&mut self) {
        let named = self.runs.values().filter(|run| run.host.is_some());
        let scope =
            crc32fast::hash(named.map(|run| run.id.to_string()).collect::<String>().as_bytes());
        let mut numbers = BTreeMap::new();
        for run in self.runs.values_mut() {
            if let Some(host) = run.host.take() {
                let next = numbers.len() + 1;
                run.alias = Some(format!(
                    "{scope:08x}-{}",
                    numbers.entry(host.to_ascii_lowercase()).or_insert(next)
                ));
            }
        }
        self.find_faulty_hardware();
    }

    /// The runs that a line describes.
    pub(crate) fn described_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.values()
    }

    /// The runs that have been dropped whole.
    pub(crate) fn dropped_runs(&self) -> impl Iterator<Item = RunId> {
        self.drops
            .iter()
            .filter(|&(scope, turn)| scope.chunk.is_none() && turn % 2 == 1)
            .map(|(scope, _)| scope.run)
    }

    /// Every record, of the symmetric counts too.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Record> {
        self.settled.iter().map(|packed| self.packer.unpack(packed).0)
    }

    /// Every record that has been dropped.
    pub(crate) fn dropped(&self) -> impl ExactSizeIterator<Item = Record> {
        self.dropped.iter().map(|packed| self.packer.unpack(packed).0)
    }

    /// The marks of a run, the earliest first.
    pub(crate) fn marks(&self, run: RunId) -> impl DoubleEndedIterator<Item = Mark> {
        let last = Mark { records: u64::MAX, ..Mark::default() };
        self.marks.range((run, Mark::default())..(run, last)).map(|&(_, mark)| mark)
    }

    /// The chunks of the count with `symmetry` that are done, by number.
    pub(crate) fn chunks(
        &self,
        symmetry: Option<Symmetry>,
    ) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.recorded(symmetry).filter(|records| records.is_done())
    }

    /// The chunks of the count with `symmetry` that have any record, by number.
    pub(crate) fn recorded(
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
