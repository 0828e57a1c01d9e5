//! Running plans: threads, progress, cancellation, journals, shards, estimates and audits.
//! Nothing here knows how a chunk is computed.

mod audit;
mod count;
mod crew;
mod estimate;
mod journal;
mod memory;
mod merge;
mod options;
mod order;
mod progress;
#[cfg(feature = "internals")]
pub(crate) mod replay;
mod runner;
mod shard;
mod verdict;

pub use audit::{Audit, WrongChunk};
pub use count::{Subtree, count, count_shard, count_subtrees};
pub use estimate::{Estimate, Interval, estimate};
pub use journal::Damage;
pub use merge::{Gap, Journals};
pub use options::{CancelToken, MAX_THREADS, Options};
pub use progress::Progress;
pub use shard::Shard;
pub use verdict::{Check, Count};
