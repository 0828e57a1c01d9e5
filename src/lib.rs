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

pub use base::process_cpu_time;
pub use base::{
    Error, Gpu, GpuProblem, JournalProblem, MAX_COMPLETION_N, MAX_COUNT_N, MAX_THREADS, Method,
    PeerSum, PlanVersion, Progress, Run, RunId, Shard, Simd, Symmetry, Work,
};
pub use count::{Problem, reference};
pub use journal::{Damage, Stray, Warning};
pub use run::machine::{cpu_name, host_name};
pub use run::{CancelToken, Checkpoint, Gpus, Options};
pub use tasks::{
    Audit, Campaign, Change, Check, ClassTotal, Common, Count, Crosscheck, Estimate, Evidence, Gap,
    HostStatus, Interval, Journals, Part, Partial, PastAudit, PastDispute, Provenance, ReadOptions,
    RunState, RunStatus, RunWork, Selection, Source, Subtree, Suspect, WrongChunk,
    check_known_parts, chunks_of, count, count_by_prefix, count_part, crosscheck, estimate, solve,
};
