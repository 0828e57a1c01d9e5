//! Which chunks a run computes, and in what order.

mod order;
mod shard_map;

pub(crate) use order::{Queue, Scatter};
pub(crate) use shard_map::{Efforts, ShardMap};
