//! Running plans: threads, progress, cancellation, journals, shards, estimates and audits.
//! Nothing here knows how a chunk is computed.

mod audit;
mod cancel;
mod count;
mod crew;
mod estimate;
mod journal;
mod memory;
mod merge;
mod options;
mod order;
mod progress;
mod random;
#[cfg(feature = "internals")]
pub(crate) mod replay;
mod runner;
mod shard;
mod survey;
mod verdict;

pub use audit::{Audit, WrongChunk};
pub use cancel::CancelToken;
pub use count::{Subtree, count, count_by_prefix, count_shard};
pub use estimate::{Estimate, estimate};
pub use journal::Damage;
pub use merge::{Gap, Journals};
pub use options::{MAX_THREADS, Options};
pub use progress::Progress;
pub use shard::Shard;
pub use survey::Interval;
pub use verdict::{Check, Count};
