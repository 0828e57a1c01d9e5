//! The library's errors.

use std::io;
use std::path::PathBuf;

use super::{Gpu, GpuProblem, MAX_THREADS, PlanVersion, Progress, Run, Shard, Simd, Square};

/// The reason why a library call gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The board is larger than the operation accepts.
    #[error("n = {n} is too large: the limit here is {max}")]
    #[non_exhaustive]
    TooLarge {
        /// The size that was requested.
        n: u32,
        /// The largest size allowed.
        max: u32,
    },

    /// The board is too large for so few given queens: they leave too many rows to fill.
    #[error("the given queens leave {free} rows of n = {n} free: the limit here is {max}")]
    #[non_exhaustive]
    TooManyFreeRows {
        /// The board's size.
        n: u32,
        /// The number of rows without a given queen.
        free: u32,
        /// The largest number of free rows allowed.
        max: u32,
    },

    /// The number of threads is 0, or more than [`MAX_THREADS`].
    #[error("cannot run on {0} threads: choose 1 to {MAX_THREADS}")]
    Threads(usize),

    /// This CPU lacks the instruction set that was requested.
    #[error("this CPU cannot run the {0} instruction set")]
    SimdUnavailable(Simd),

    /// GPUs were requested, but none is available or one has failed. The chunks that were finished
    /// are in the checkpoint, if there is one.
    #[error("{}{problem}", gpu.as_ref().map(|gpu| format!("{gpu}: ")).unwrap_or_default())]
    #[non_exhaustive]
    Gpu {
        /// The device, if the problem concerns a single device.
        gpu: Option<Box<Gpu>>,
        /// What is wrong.
        problem: GpuProblem,
    },

    /// The options request something that cannot be done. The text says what.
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

    /// A shard's number or the number of shards is out of range.
    #[error(
        "there is no shard {index}/{total}: a shard I/K must have 1 <= I <= K <= {}",
        Shard::MOST
    )]
    #[non_exhaustive]
    NoSuchShard {
        /// The shard's number, counting from 1.
        index: u32,
        /// The number of shards.
        total: u32,
    },

    /// The threads would need more memory than this process may use.
    #[error("the count needs up to {} MiB of memory, but {} MiB is available", needed >> 20, available >> 20)]
    #[non_exhaustive]
    Memory {
        /// The bytes that all the threads need together.
        needed: u64,
        /// The bytes that are free, within any limits on this process.
        available: u64,
        /// The number of threads that would fit, which may be 0.
        threads_that_fit: usize,
    },

    /// The journals have more records than fit in memory. The number is how many did fit.
    #[error("there is not enough memory for more than {0} records, which need about 50 bytes each")]
    TooManyRecords(usize),

    /// The operating system refused to start the threads.
    #[error("cannot start {threads} threads: {reason}")]
    #[non_exhaustive]
    ThreadStart {
        /// The number of threads that were requested.
        threads: usize,
        /// The operating system's message.
        reason: String,
    },

    /// A file or a folder cannot be used for journals. Its contents are unchanged.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    Journal {
        /// The file or the folder.
        path: PathBuf,
        /// What is wrong with the file or the folder.
        problem: JournalProblem,
    },

    /// Writing to a journal failed, as on a full disk. Its earlier records are intact.
    #[error("cannot write to {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The journal.
        path: PathBuf,
        /// The operating system's error.
        source: io::Error,
    },

    /// A chunk is disputed: two undamaged records give it different values, and neither value has
    /// outvoted the other.
    #[error(
        "chunk {chunk} is disputed: its value is {} in {} but {} in {} (computed by {} and by {})",
        values[0], paths[0].display(), values[1], paths[1].display(), runs[0], runs[1]
    )]
    #[non_exhaustive]
    Disagreement {
        /// The chunk's number.
        chunk: u64,
        /// The two values.
        values: [u128; 2],
        /// The journal that holds each value.
        paths: Box<[PathBuf; 2]>,
        /// The run that computed each value.
        runs: Box<[Run; 2]>,
        /// The numbers of all the disputed chunks.
        chunks: Box<[u64]>,
    },

    /// This host has lost a dispute or has been dropped, so its new records would not count. The
    /// value is the host's name, or `None` if only the runs that record no host name are
    /// distrusted. All such runs count as one host.
    #[error(
        "{} has lost a dispute or has been dropped, so it may do no more work on this count",
        .0.as_deref().unwrap_or("the unnamed host, which stands for all runs without a host name,").escape_debug()
    )]
    Distrusted(Option<String>),

    /// A run, a host or a chunk that was named in a drop matches no record.
    #[error("{0}")]
    NoMatch(String),

    /// An internal consistency check failed while a chunk was being computed, so the chunk was
    /// given no value.
    #[error("this machine or this program computes wrongly: {0}")]
    Fault(&'static str),

    /// The chunk that was chosen for an audit has no record in any of the journals.
    #[error("chunk {0} is not recorded")]
    NotRecorded(u64),

    /// A chunk's number is out of range.
    #[error("there is no chunk {chunk}: the chunks are numbered from 0 to {}", chunks - 1)]
    #[non_exhaustive]
    NoSuchChunk {
        /// The number that was requested.
        chunk: u64,
        /// The number of chunks in the count.
        chunks: u64,
    },

    /// The work was cancelled or ran out of time, or the journals lack some chunks.
    #[error("unfinished: {} of {} chunks are done", .0.chunks_done, .0.chunks_total)]
    Unfinished(Progress),
}

impl Error {
    /// Returns [`Error::TooLarge`] if the size `n` is greater than `max`.
    pub(crate) fn check_size(n: u32, max: u32) -> Result<(), Error> {
        if n > max { Err(Error::TooLarge { n, max }) } else { Ok(()) }
    }
}

impl GpuProblem {
    /// Returns the error that reports this problem on `gpu`.
    pub(crate) fn on(self, gpu: &Gpu) -> Error {
        Error::Gpu { gpu: Some(Box::new(gpu.clone())), problem: self }
    }
}

/// Reports a problem that concerns no single device.
impl From<GpuProblem> for Error {
    fn from(problem: GpuProblem) -> Self {
        Error::Gpu { gpu: None, problem }
    }
}

/// What is wrong with a file that should be a journal, or with a folder of journals.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalProblem {
    /// The file cannot be opened, read or created.
    #[error("{0}")]
    Io(io::Error),

    /// The file does not start with a journal's header.
    #[error("this is not a queens journal")]
    NotAJournal,

    /// The path names a pipe or a device, which could block or never end.
    #[error("a journal must be an ordinary file, not a pipe or a device")]
    NotAFile,

    /// The file ends before its first line does, so it does not say what it counts.
    #[error("the journal is empty")]
    Empty,

    /// The journal's first line is damaged beyond repair.
    #[error("line 1, the journal's header, is damaged")]
    DamagedHeader,

    /// The journal's format or plan is from a later release. The text says which.
    #[error("the journal is from a newer version of queens ({0})")]
    Newer(String),

    /// The journal belongs to another count.
    #[error("the journal is for {found}, not {expected}")]
    #[non_exhaustive]
    OtherCount {
        /// A description of the journal's count.
        found: String,
        /// A description of the count that was expected.
        expected: String,
        /// The journal's plan, if the two counts differ only in their plans.
        plan: Option<PlanVersion>,
    },

    /// A line is damaged, and no count has yet recomputed the chunks that it could affect.
    #[error("there is no total, since line {line} is damaged")]
    #[non_exhaustive]
    Damaged {
        /// The line's number, counting from 1.
        line: u64,
    },

    /// The file is compressed.
    #[error("the file is compressed")]
    Compressed,

    /// The path ends in a slash, but names a file.
    #[error("this is a file, but a path that ends in a slash must be a folder")]
    NotAFolder,

    /// The folder has no journal of the count.
    #[error("this folder has no *.journal file of the count")]
    NoJournal,

    /// The folder has journals of the board under each of these plans, and no plan was chosen.
    #[error("the folder has journals of this board under several plans")]
    SeveralPlans(Vec<PlanVersion>),

    /// A file in a folder cannot be read, for the reason given. It blocks the total, because it may
    /// hold a drop or a record that disputes another.
    #[error("there is no total, since this file may be part of the count but cannot be read: {0}")]
    MayMatter(String),

    /// The journal's values add up to more than any count could.
    #[error("the journal's values add up to more than 2^127")]
    Overflow,
}

impl JournalProblem {
    /// Returns the error that reports this problem at `path`.
    pub(crate) fn at(self, path: impl Into<PathBuf>) -> Error {
        Error::Journal { path: path.into(), problem: self }
    }
}
