//! Counts the ways to place n peaceful queens on an n × n board, exactly and fast.
//!
//! ```
//! use queens::{Check, Options};
//!
//! let count = queens::count(12, &Options::new())?;
//! assert_eq!(count.solutions, 14_200);
//! assert_eq!(count.check, Check::Match);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | count, with progress, cancellation and a checkpoint | [`count()`], [`Problem`], [`Options`] |
//! | count on GPUs | [`Gpus`] |
//! | predict what a count will cost | [`estimate()`] |
//! | spread a count over machines, then add up and audit it | [`count_part`], [`Journals`] |
//! | watch the runs that share a folder | [`Journals::campaign`] |
//! | defend a count that nobody has published | [`Checkpoint::again`], [`Journals::evidence`], [`crosscheck()`] |
//! | complete a board that has given queens or blocked squares | [`solve()`], [`board::Puzzle`] |
//! | construct, list, trace or check solutions | [`board`] |
//!
//! The library never prints, exits or handles signals. Each call has a thread pool of its own, and
//! calls may run at the same time. With `default-features = false` it leaves out the dependencies
//! of the `queens` command, and support for GPUs unless the feature `gpu` is named.

mod base;
pub mod board;
mod count;
mod gpu;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod journal;
pub mod published;
mod run;
mod simd;
mod tasks;
#[cfg(test)]
mod testing;

pub use base::{
    Error, JournalProblem, Method, PeerSum, PlanVersion, Progress, Shard, Simd, Symmetry,
};
pub use count::{Problem, reference};
pub use journal::Warning;
pub use run::{CancelToken, Checkpoint, Gpus, Options};
pub use tasks::{
    Check, Count, Journals, Part, ReadOptions, Selection, chunks_of, count, count_by_prefix,
    count_part, crosscheck, estimate, solve,
};

/// What [`estimate()`] predicts.
pub mod estimates {
    pub use crate::tasks::{Estimate, Interval};
}

/// What audits, drops and crosschecks find, and what [`Journals::evidence`] reports.
pub mod evidence {
    pub use crate::journal::{Damage, Stray};
    pub use crate::tasks::{
        Audit, Change, ClassTotal, Crosscheck, Evidence, PastAudit, PastDispute, RunWork, Suspect,
        WrongChunk,
    };
}

/// The largest boards and the most threads that a count accepts.
pub mod limits {
    pub use crate::base::{MAX_COMPLETION_N, MAX_COUNT_N, MAX_THREADS};
}

/// This machine's CPU and GPUs, and a test that they compute correctly.
pub mod machine {
    pub use crate::base::{Gpu, GpuProblem, process_cpu_time};
    pub use crate::run::machine::{cpu_name, host_name};
    pub use crate::tasks::check_known_answers;
}

/// The results of parts of a count, from [`count_part`] and [`count_by_prefix`].
pub mod parts {
    pub use crate::tasks::{Partial, Subtree};
}

/// Which machines did the work of a count, as its journals record it.
pub mod runs {
    pub use crate::base::{Run, RunId, Work};
    pub use crate::tasks::{Common, Provenance, Source};
}

/// How far a count has come, as [`Journals::campaign`] and [`Journals::gaps`] report it.
pub mod status {
    pub use crate::tasks::{Campaign, Gap, HostStatus, RunState, RunStatus};
}
