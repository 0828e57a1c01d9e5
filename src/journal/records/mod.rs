//! What any number of journals of one count hold, without repeats.

mod chunk;
mod lines;
mod packed;
mod trust;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use self::chunk::ChunkRecords;
use self::packed::{PackedRecord, Packer, keys_of};
use self::trust::{Fault, Trust, Weight};
use super::damage::{Damage, Loss};
use super::line::{DropState, Extent, Line, Mark, Record, Scope};
use crate::base::{Error, JournalProblem, Run, RunId, Symmetry};
use crate::count::Chunk;

/// New records are *settled*, which is sorted in among the others, once there is one for every this
/// many settled ones. A larger number needs less spare memory, and more passes.
const UNSETTLED_PART: usize = 16;

/// What a call needs for each record beside the record itself, at most.
const WORKING_BYTES: usize = 24;
/// And what it needs however few there are.
const SPARE_BYTES: usize = 8 << 20;

/// Stands for any run that no line describes.
static UNDESCRIBED: Run = Run::undescribed(RunId::FORMAT_1);

/// Records, runs and drops. Answers leave out what has been added since [`Records::settle`].
#[derive(Debug, Default)]
pub(crate) struct Records {
    /// In order, with no copies and nothing that is hidden.
    settled: Vec<PackedRecord>,
    unsettled: Vec<PackedRecord>,
    /// The records that the drops of releases up to 0.2.0 hide, in order and with no copies.
    hidden: Vec<PackedRecord>,
    packer: Packer,
    /// Each file that lines come from, and when it was last changed.
    sources: Vec<(PathBuf, Option<SystemTime>)>,
    /// Each run, with the number of the source that last described it.
    runs: BTreeMap<RunId, (Run, usize)>,
    /// Those of them that have a GPU. It is asked of every record, and is usually empty.
    gpu_runs: BTreeSet<RunId>,
    /// The runs of the call that holds these records.
    own_runs: BTreeSet<RunId>,
    marks: BTreeSet<(RunId, Mark)>,
    drops: BTreeMap<Scope, DropState>,
    doubts: BTreeSet<Scope>,
    /// Every damaged line of the sources.
    pub(super) damage: Vec<Damage>,
    /// The fingerprints of the damage that a count has made up for.
    cleared: BTreeSet<u32>,
    trust: Trust,
}

impl Records {
    /// Gives a number to a file that lines will come from.
    pub(super) fn add_source(&mut self, path: &Path) -> usize {
        self.sources.push((path.to_owned(), None));
        self.sources.len() - 1
    }

    pub(super) fn rename_source(&mut self, source: usize, path: &Path) {
        self.sources[source].0 = path.to_owned();
    }

    pub(super) fn set_time_of_change(&mut self, source: usize, time: SystemTime) {
        self.sources[source].1 = Some(time);
    }

    pub(super) fn add_own_run(&mut self, run: RunId) {
        self.own_runs.insert(run);
    }

    /// Takes what a line of that `source` says. Copies are weeded out as they pile up, which bounds memory.
    pub(super) fn add(&mut self, line: Line, source: usize) -> Result<(), Error> {
        match line {
            Line::Record(record) => {
                let packed = self.packer.pack(record, source);
                self.unsettled.push(packed.map_err(|_| Error::TooManyRecords(self.settled.len()))?);
                if self.unsettled.len() > self.settled.len() / UNSETTLED_PART + (1 << 16) {
                    self.make_room()?;
                    self.sort_in();
                }
            }
            Line::Run(run) => {
                self.gpu_runs.extend(run.gpu.is_some().then_some(run.id));
                if self.described(run.id).is_none_or(|known| run.says_more_than(known)) {
                    self.runs.insert(run.id, (*run, source));
                }
            }
            Line::Mark(run, mark) => _ = self.marks.insert((run, mark)),
            Line::Drop(scope, state) => {
                let latest = self.drops.entry(scope).or_insert(state);
                *latest = state.max(*latest);
            }
            Line::Doubt(scope) => _ = self.doubts.insert(scope),
            Line::Cleared(fingerprint) => _ = self.cleared.insert(fingerprint),
            Line::Shard(_) | Line::Header(_) | Line::Damage(..) | Line::End | Line::Unknown => {}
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

    /// Brings the latest lines into the answers.
    pub(crate) fn settle(&mut self) {
        self.unsettled.append(&mut self.hidden);
        self.sort_in();
        if self.drops.values().any(DropState::hides) {
            let is_hidden = |record: Record| {
                Scope::around(&record)
                    .iter()
                    .any(|scope| self.drops.get(scope).is_some_and(DropState::hides))
            };
            self.hidden = self
                .settled
                .extract_if(.., |packed| is_hidden(self.packer.unpack(packed).0))
                .collect();
        }
        self.trust = Trust::of(self);
    }

    /// Merges the latest records with the others, and weeds out copies.
    fn sort_in(&mut self) {
        let Self { settled, unsettled, packer, .. } = self;
        if unsettled.is_empty() {
            return;
        }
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

    /// Fails if a chunk is disputed, or if the values cannot be added up.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(chunk) = self.disputed().next() {
            let mut records = chunk.with_paths();
            let first = records.next().expect("a chunk has a record");
            let second =
                records.find(|(other, _)| other.value != first.0.value).expect("they disagree");
            let disputed = self.disputed().map(|chunk| chunk.first().chunk.0);
            return Err(Error::Disagreement {
                chunk: first.0.chunk.0,
                values: [first, second].map(|(record, _)| record.value),
                paths: Box::new([first, second].map(|(_, path)| path.to_owned())),
                runs: Box::new([first, second].map(|(record, _)| self.run_or_id(record.run))),
                chunks: disputed.collect(),
            });
        }
        // Half of the range is left for the chunks still to come.
        let mut room = u128::MAX / 2;
        for chunk in self.all_chunks() {
            let overflow = || {
                JournalProblem::Overflow.at(chunk
                    .with_paths()
                    .next()
                    .expect("a chunk has a record")
                    .1)
            };
            room = room.checked_sub(chunk.first().value).ok_or_else(overflow)?;
        }
        Ok(())
    }

    /// The chunks whose records disagree, be that settled or not.
    pub(crate) fn contested(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.trust.rulings.keys().filter_map(|&key| self.with_key(key))
    }

    /// Those of them in which no value has outvoted the others.
    pub(crate) fn disputed(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.contested().filter(|chunk| chunk.is_disputed())
    }

    /// The hosts and the GPUs that are distrusted.
    pub(crate) fn faults(&self) -> &[Fault] {
        &self.trust.faults
    }

    /// The chunks that a CPU must compute, to check a GPU's run that none has checked.
    pub(crate) fn owed_checks(&self) -> &BTreeSet<Chunk> {
        &self.trust.owed_checks
    }

    /// Whether `record` counts by itself.
    pub(crate) fn is_trusted(&self, record: &Record) -> bool {
        self.weight(record) == Weight::Whole
    }

    fn weight(&self, record: &Record) -> Weight {
        if self.drops.is_empty() && self.doubts.is_empty() && self.faults().is_empty() {
            Weight::Whole
        } else if self.is_dropped(record)
            || Scope::around(record).iter().any(|scope| self.doubts.contains(scope))
        {
            Weight::Nothing
        } else {
            self.trust.weight(record, self.run(record.run))
        }
    }

    /// The damaged lines that hold back the total. Releases up to 0.2.0 wrote no word of the damage that they had
    /// made up for, so a record of theirs with the value that a damaged one shows does as well.
    pub(crate) fn open_damage(&self) -> impl Iterator<Item = &Damage> {
        let is_old = |record: &Record| {
            let release = self.run(record.run).release.as_deref().unwrap_or_default();
            record.run == RunId::FORMAT_1
                || release.starts_with("0.1.")
                || release.starts_with("0.2.")
        };
        self.damage.iter().filter(move |damage| {
            let is_replaced = matches!(damage.loss, Loss::Record(chunk, value) if self.get(None, chunk).is_some_and(|chunk| {
                chunk.agreeing().any(|record| record.value == value && is_old(&record) && self.is_trusted(&record))
            }));
            !(damage.torn || is_replaced || self.cleared.contains(&damage.fingerprint))
        })
    }

    /// How often `scope` has been dropped and brought back. It is dropped now if that is odd.
    pub(crate) fn turn(&self, scope: Scope) -> u32 {
        self.drops.get(&scope).map_or(0, |state| state.turn)
    }

    /// The scopes that are dropped now.
    pub(crate) fn drops_in_force(&self) -> impl Iterator<Item = Scope> {
        self.drops.keys().copied().filter(|&scope| self.turn(scope) % 2 == 1)
    }

    /// Whether a drop covers `record`.
    pub(crate) fn is_dropped(&self, record: &Record) -> bool {
        self.is_dropped_whole(record.run) || self.turn(Scope::of(record)) % 2 == 1
    }

    /// Whether a drop covers every record of `run`.
    pub(crate) fn is_dropped_whole(&self, run: RunId) -> bool {
        [Extent::Run, Extent::Host]
            .into_iter()
            .any(|extent| self.turn(Scope { run, extent }) % 2 == 1)
    }

    /// What a line says of a run, if one does.
    pub(crate) fn described(&self, id: RunId) -> Option<&Run> {
        self.runs.get(&id).map(|(run, _)| run)
    }

    /// The facts of a run, of which there may be none. Its id may then be another.
    pub(crate) fn run(&self, id: RunId) -> &Run {
        self.described(id).unwrap_or(&UNDESCRIBED)
    }

    /// A copy of what is known of a run, which is at least its id.
    pub(crate) fn run_or_id(&self, id: RunId) -> Run {
        Run { id, ..self.run(id).clone() }
    }

    /// The runs that a line describes.
    pub(crate) fn described_runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.runs.values().map(|(run, _)| run)
    }

    /// When the file that describes a run was last changed, by the clock of its file system.
    pub(crate) fn time_of_change(&self, run: RunId) -> Option<SystemTime> {
        self.sources[self.runs.get(&run)?.1].1
    }

    /// Whether a run is known to have computed on a GPU.
    pub(crate) fn is_on_gpu(&self, id: RunId) -> bool {
        self.gpu_runs.contains(&id)
    }

    /// Whether a run is one of the call that holds these records.
    pub(crate) fn is_own(&self, id: RunId) -> bool {
        self.own_runs.contains(&id)
    }

    /// Every record that is not hidden, of the symmetric counts too.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Record> {
        self.settled.iter().map(|packed| self.packer.unpack(packed).0)
    }

    /// The records that the drops of releases up to 0.2.0 hide. They neither count nor dispute a value.
    pub(crate) fn hidden(&self) -> impl Iterator<Item = Record> {
        self.hidden.iter().map(|packed| self.packer.unpack(packed).0)
    }

    /// Those of them that are of the same chunk as `record`.
    fn hidden_like(&self, record: &Record) -> impl Iterator<Item = Record> {
        let key = keys_of(record.symmetry).start + record.chunk.0;
        let from_first = &self.hidden[self.hidden.partition_point(|packed| packed.key() < key)..];
        from_first
            .iter()
            .take_while(move |packed| packed.key() == key)
            .map(|packed| self.packer.unpack(packed).0)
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
        self.with_key(
            keys_of(symmetry)
                .start
                .checked_add(chunk.0)
                .filter(|key| keys_of(symmetry).contains(key))?,
        )
    }

    fn with_key(&self, key: u64) -> Option<ChunkRecords<'_>> {
        self.groups(self.first_from(key)..self.settled.len())
            .next()
            .filter(|chunk| chunk.key() == key)
    }

    /// The chunks of all the counts that have any record.
    fn all_chunks(&self) -> impl Iterator<Item = ChunkRecords<'_>> {
        self.groups(0..self.settled.len())
    }

    fn first_from(&self, key: u64) -> usize {
        self.settled.partition_point(|packed| packed.key() < key)
    }

    fn groups(&self, positions: std::ops::Range<usize>) -> impl Iterator<Item = ChunkRecords<'_>> {
        let groups = self.settled[positions].chunk_by(|a, b| a.key() == b.key());
        groups.map(move |packed| ChunkRecords { all: self, packed })
    }
}
