//! Everything that can go wrong.

use std::io;
use std::path::PathBuf;

use super::{Gpu, GpuProblem, MAX_THREADS, PlanVersion, Progress, Run, Shard, Simd, Square};

/// Why a call gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The board is larger than this operation takes.
    #[error("n = {n} is too large: the limit here is {max}")]
    #[non_exhaustive]
    TooLarge {
        /// The size asked for.
        n: u32,
        /// The largest size allowed.
        max: u32,
    },

    /// The given queens leave too much of a large board to fill.
    #[error("the given queens leave {free} rows of n = {n} free: the limit here is {max}")]
    #[non_exhaustive]
    TooManyFreeRows {
        /// The board's size.
        n: u32,
        /// The rows without a given queen.
        free: u32,
        /// The most that are allowed.
        max: u32,
    },

    /// The number of threads is 0, or more than [`MAX_THREADS`].
    #[error("cannot run on {0} threads: choose 1 to {MAX_THREADS}")]
    Threads(usize),

    /// This CPU lacks the vector path that was asked for.
    #[error("this CPU cannot run the {0} vector path")]
    SimdUnavailable(Simd),

    /// GPUs were asked for, and there is none or one of them has failed. What was finished is saved.
    #[error("{}{problem}", gpu.as_ref().map(|gpu| format!("{gpu}: ")).unwrap_or_default())]
    #[non_exhaustive]
    Gpu {
        /// The device, if the problem is with one.
        gpu: Option<Box<Gpu>>,
        /// What is wrong.
        problem: GpuProblem,
    },

    /// The options ask for something that cannot be done.
    #[error("{0}")]
    Unsupported(&'static str),

    /// A given queen or a blocked square is not on the board.
    #[error("the square {square} is off the {n} x {n} board")]
    #[non_exhaustive]
    OffBoard {
        /// The square.
        square: Square,
        /// The board's size.
        n: u32,
    },

    /// There is no such shard.
    #[error("there is no shard {index}/{total}: it needs 1 <= I <= K <= {}", Shard::MOST)]
    #[non_exhaustive]
    NoSuchShard {
        /// The shard asked for.
        index: u32,
        /// The number of shards.
        total: u32,
    },

    /// The threads would need more memory than this process may use.
    #[error("the count needs up to {} MiB of memory, but {} MiB is available", needed >> 20, available >> 20)]
    #[non_exhaustive]
    Memory {
        /// Bytes for all the threads.
        needed: u64,
        /// Bytes that the system and any limits on this process leave.
        available: u64,
        /// How many threads would fit. It may be 0.
        threads_that_fit: usize,
    },

    /// The records of some journals need more memory than this process may use.
    #[error("there is not enough memory for more than {0} records, at about 50 bytes each")]
    TooManyRecords(usize),

    /// The system would not start the threads.
    #[error("cannot start {threads} threads: {reason}")]
    #[non_exhaustive]
    ThreadStart {
        /// How many were wanted.
        threads: usize,
        /// What the system said.
        reason: String,
    },

    /// A file cannot be used as a journal. What it held is unchanged.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    Journal {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: JournalProblem,
    },

    /// Writing to a journal failed, as on a full disk. Its earlier records are intact.
    #[error("cannot write to {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The journal.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },

    /// Two sound records give different values for one chunk, and neither value has outvoted the other.
    #[error(
        "chunk {chunk} is {} in {} but {} in {}, by {} and by {}",
        values[0], paths[0].display(), values[1], paths[1].display(), runs[0], runs[1]
    )]
    #[non_exhaustive]
    Disagreement {
        /// The chunk's number.
        chunk: u64,
        /// The two values.
        values: [u128; 2],
        /// The journal that holds each.
        paths: Box<[PathBuf; 2]>,
        /// The run that computed each.
        runs: Box<[Run; 2]>,
        /// Every chunk that is disputed.
        chunks: Box<[u64]>,
    },

    /// This host has been outvoted or dropped, so its records would not be believed. It has no name here if that
    /// holds only for the runs that name no host, which all count as one.
    #[error(
        "{} has been outvoted or dropped in this count, so its work no longer counts",
        .0.as_deref().unwrap_or("the one host that all unnamed runs count as").escape_debug()
    )]
    Distrusted(Option<String>),

    /// A run, a host or a chunk that was named for dropping has no such record.
    #[error("{0}")]
    NoMatch(String),

    /// A check inside a chunk failed, so it was given no value.
    #[error("this machine or this program computes wrongly: {0}")]
    Fault(&'static str),

    /// An audit was asked for a chunk that no journal has.
    #[error("chunk {0} is not recorded")]
    NotRecorded(u64),

    /// A chunk's number is past the last.
    #[error("there is no chunk {chunk}: they run from 0 to {}", chunks - 1)]
    #[non_exhaustive]
    NoSuchChunk {
        /// The number asked for.
        chunk: u64,
        /// How many chunks there are.
        chunks: u64,
    },

    /// The work was cancelled or ran out of time, or journals lack some chunks.
    #[error("unfinished: {} of {} chunks are done", .0.chunks_done, .0.chunks_total)]
    Unfinished(Progress),
}

impl Error {
    /// Fails if the size `n` is past `max`.
    pub(crate) fn check_size(n: u32, max: u32) -> Result<(), Error> {
        if n > max { Err(Error::TooLarge { n, max }) } else { Ok(()) }
    }
}

impl GpuProblem {
    /// The error of this problem with one device.
    pub(crate) fn on(self, gpu: &Gpu) -> Error {
        Error::Gpu { gpu: Some(Box::new(gpu.clone())), problem: self }
    }
}

/// The error of a problem that is not with any one device.
impl From<GpuProblem> for Error {
    fn from(problem: GpuProblem) -> Self {
        Error::Gpu { gpu: None, problem }
    }
}

/// What is wrong with a file that should be a journal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalProblem {
    /// It cannot be opened, read or started.
    #[error("{0}")]
    Io(io::Error),

    /// It is something else.
    #[error("this is not a queens journal")]
    NotAJournal,

    /// It is a pipe or a device, which could block or never end.
    #[error("a journal must be an ordinary file, not a pipe or a device")]
    NotAFile,

    /// It was cut short before the end of its first line, so it does not say what it counts.
    #[error("the journal is empty")]
    Empty,

    /// Its first line has been changed.
    #[error("line 1, the journal's header, is damaged")]
    DamagedHeader,

    /// Its format or plan is from a later release.
    #[error("the journal is from a newer version of queens ({0})")]
    Newer(String),

    /// It belongs to another count.
    #[error("the journal is for {found}, not {expected}")]
    #[non_exhaustive]
    OtherCount {
        /// What it counts, in words.
        found: String,
        /// What it should count, in words.
        expected: String,
        /// The journal's plan, if that is all that differs.
        plan: Option<PlanVersion>,
    },

    /// A line is damaged, and no count has yet made up for what it may have said.
    #[error("there is no total, since line {line} is damaged")]
    #[non_exhaustive]
    Damaged {
        /// The line's number, from 1.
        line: u64,
    },

    /// It has been compressed.
    #[error("it is compressed")]
    Compressed,

    /// It was named as a folder, and is a file.
    #[error("this is a file, and a path that ends in a slash must be a folder")]
    NotAFolder,

    /// It is a folder with no journal of the count.
    #[error("this directory has no *.journal file of that count")]
    NoJournal,

    /// It is a folder that has journals of the board under these plans, and none was chosen.
    #[error("it has journals of this board under several plans")]
    SeveralPlans(Vec<PlanVersion>),

    /// It is in a folder, could not be read for this reason, and may hold a drop or a record that
    /// disagrees.
    #[error("there is no total, since this file could change it and cannot be read: {0}")]
    MayMatter(String),

    /// Its values cannot be those of any count.
    #[error("the journal's values add up to more than 2^127")]
    Overflow,
}

impl JournalProblem {
    pub(crate) fn at(self, path: impl Into<PathBuf>) -> Error {
        Error::Journal { path: path.into(), problem: self }
    }
}
