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
//! | count, with progress, cancellation and a checkpoint | [`count()`], [`Options`] |
//! | predict what a count will cost | [`estimate()`] |
//! | spread a count over machines, then add up and audit it | [`count_shard`], [`Journals`] |
//! | construct, list, trace or check solutions | [`board`] |
//!
//! The library never prints, exits or handles signals. Each call has a thread pool of its own, and
//! calls may run at the same time. With `default-features = false` it leaves out the dependencies
//! of the `queens` command.

pub mod board;
mod count;
mod error;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
pub mod published;
mod run;
mod simd;
#[cfg(test)]
mod testing;

pub use count::{MAX_COUNT_N, Method, PlanVersion, reference};
pub use error::{Error, JournalProblem};
pub use run::{
    Audit, CancelToken, Check, Count, Damage, Estimate, Gap, Interval, Journals, MAX_THREADS,
    Options, Progress, Shard, Subtree, WrongChunk, count, count_by_prefix, count_shard, estimate,
};
pub use simd::Simd;
