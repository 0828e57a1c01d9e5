//! Which chunks a run computes, and in what order.

mod order;
mod shard_map;

pub(crate) use order::{Queue, Scatter, Sequence};
pub(crate) use shard_map::{Efforts, ShardMap};
