//! Running any plan: options, threads and GPUs, the order of chunks, progress and memory.
//! Nothing here knows what a chunk is or how it is computed.

mod agenda;
mod cancel;
mod clock;
mod dispatch;
mod executor;
mod gpus;
pub(crate) mod machine;
mod options;
mod recorder;
mod round_runs;
mod runner;
pub(crate) mod schedule;
#[cfg(test)]
pub(crate) mod tests;
mod tracker;
mod workers;

pub(crate) use agenda::Assignment;
pub use cancel::CancelToken;
pub(crate) use executor::Executor;
pub use gpus::Gpus;
pub(crate) use gpus::{ReadyGpu, ready_gpus};
pub use options::{Checkpoint, Options};
pub(crate) use runner::Runner;
pub(crate) use schedule::{Efforts, Scatter, Sequence, ShardMap, Weights};
