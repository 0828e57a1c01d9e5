//! The records of one count, from any number of journals, with one for each chunk.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::count::Chunk;
use crate::{Error, JournalProblem, Progress};

/// A finished chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::run) struct Record {
    pub(in crate::run) chunk: Chunk,
    pub(in crate::run) value: u128,
    pub(super) cpu_micros: u64,
    /// Time by the clock since its run's last record, so that these add up to the run's time.
    pub(super) wall_micros: u64,
    /// Which journal it was read from.
    pub(super) source: u32,
}

impl Record {
    pub(in crate::run) fn new(
        chunk: Chunk,
        value: u128,
        cpu_time: Duration,
        wall_time: Duration,
    ) -> Self {
        // Rounding up keeps the total of a quick count above zero.
        let micros = |time: Duration| time.as_nanos().div_ceil(1000) as u64;
        Self {
            chunk,
            value,
            cpu_micros: micros(cpu_time),
            wall_micros: micros(wall_time),
            source: 0,
        }
    }

    pub(in crate::run) fn cpu_time(&self) -> Duration {
        Duration::from_micros(self.cpu_micros)
    }
}

/// Records, at 48 bytes each. Questions may be asked only after [`Records::settle`].
#[derive(Debug, Default)]
pub(in crate::run) struct Records {
    list: Vec<Record>,
    /// How many at the start are in order and without repeats.
    settled: usize,
    paths: Vec<PathBuf>,
}

impl Records {
    /// Says where the records that follow come from.
    pub(super) fn start_source(&mut self, path: &Path) {
        self.paths.push(path.to_owned());
    }

    /// Adds a record that was read. Repeats are merged as they pile up, which bounds memory.
    pub(super) fn push(&mut self, record: Record) -> Result<(), Error> {
        self.list.push(Record { source: self.paths.len() as u32 - 1, ..record });
        if self.list.len() > self.settled + self.settled / 2 + (1 << 16) {
            self.settle()
        } else {
            Ok(())
        }
    }

    /// Adds records of chunks that had none.
    pub(in crate::run) fn add_computed(&mut self, mut computed: Vec<Record>) {
        self.list.append(&mut computed);
        self.list.sort_unstable_by_key(|record| record.chunk);
        self.settled = self.list.len();
    }

    /// Keeps one record of each chunk, after checking that the others agree with it.
    pub(in crate::run) fn settle(&mut self) -> Result<(), Error> {
        self.list.sort_unstable_by_key(|record| (record.chunk, record.source));
        if let Some([a, b]) = self
            .list
            .windows(2)
            .find(|pair| pair[0].chunk == pair[1].chunk && pair[0].value != pair[1].value)
        {
            return Err(self.disagreement(a, self, b));
        }
        self.list.dedup_by_key(|record| record.chunk);
        self.settled = self.list.len();
        // Half of the range is left for the chunks still to come.
        let mut room = u128::MAX / 2;
        for record in &self.list {
            room = room
                .checked_sub(record.value)
                .ok_or_else(|| JournalProblem::Overflow.at(self.path_of(record)))?;
        }
        Ok(())
    }

    /// Fails if a chunk has different values here and in `other`.
    pub(in crate::run) fn agree_with(&self, other: &Records) -> Result<(), Error> {
        for ours in &self.list {
            if let Some(theirs) = other.get(ours.chunk).filter(|theirs| theirs.value != ours.value)
            {
                return Err(self.disagreement(ours, other, theirs));
            }
        }
        Ok(())
    }

    fn disagreement(&self, ours: &Record, other: &Records, theirs: &Record) -> Error {
        let paths = Box::new([self.path_of(ours).to_owned(), other.path_of(theirs).to_owned()]);
        Error::Disagreement { chunk: ours.chunk.0, values: [ours.value, theirs.value], paths }
    }

    /// The journal that a record was read from.
    pub(in crate::run) fn path_of(&self, record: &Record) -> &Path {
        &self.paths[record.source as usize]
    }

    pub(in crate::run) fn get(&self, chunk: Chunk) -> Option<&Record> {
        self.list.binary_search_by_key(&chunk, |record| record.chunk).ok().map(|at| &self.list[at])
    }

    pub(in crate::run) fn contains(&self, chunk: Chunk) -> bool {
        self.get(chunk).is_some()
    }

    /// The records, by chunk.
    pub(in crate::run) fn iter(&self) -> impl Iterator<Item = &Record> {
        self.list.iter()
    }

    pub(in crate::run) fn total(&self) -> u128 {
        self.iter().map(|record| record.value).sum()
    }

    /// The progress of the `chunks_total` chunks that are `wanted`.
    pub(in crate::run) fn progress(
        &self,
        chunks_total: u64,
        wanted: impl Fn(Chunk) -> bool,
    ) -> Progress {
        let mut progress = Progress { chunks_total, ..Progress::default() };
        for record in self.iter().filter(|record| wanted(record.chunk)) {
            progress.chunks_done += 1;
            progress.cpu_time = progress.cpu_time.saturating_add(record.cpu_time());
            progress.elapsed =
                progress.elapsed.saturating_add(Duration::from_micros(record.wall_micros));
        }
        progress
    }
}
