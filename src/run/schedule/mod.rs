//! Which chunks a run computes, and in what order.

mod order;
mod queue;
mod shard_map;
#[cfg(feature = "internals")]
pub(crate) mod simulation;
mod weights;

pub(crate) use order::{Scatter, Sequence};
pub(crate) use queue::{Queue, gaps_around, poll_interval};
pub(crate) use shard_map::{Efforts, ShardMap};
pub(crate) use weights::Weights;
