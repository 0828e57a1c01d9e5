//! Running any plan: options, threads, the order of chunks, progress and memory.
//! Nothing here knows what a chunk is or how it is computed.

mod cancel;
mod clock;
mod executor;
pub(crate) mod machine;
mod options;
mod runner;
mod schedule;
mod tracker;

pub use cancel::CancelToken;
pub(crate) use executor::Executor;
pub use options::{Checkpoint, Options};
pub(crate) use runner::Runner;
pub(crate) use schedule::{Efforts, Queue, Scatter, Sequence, ShardMap};
