//! Running any plan: options, threads and GPUs, the order of chunks, progress and memory.
//! Nothing here knows what a chunk is or how it is computed.

mod cancel;
mod clock;
mod dispatch;
mod executor;
mod gpus;
pub(crate) mod machine;
mod options;
mod recorder;
mod runner;
mod schedule;
#[cfg(test)]
mod tests;
mod tracker;

pub use cancel::CancelToken;
pub(crate) use executor::Executor;
pub use gpus::Gpus;
pub(crate) use gpus::{ReadyGpu, ready_gpus};
pub use options::{Checkpoint, Options};
pub(crate) use runner::Runner;
pub(crate) use schedule::{Efforts, Queue, Scatter, Sequence, ShardMap};
