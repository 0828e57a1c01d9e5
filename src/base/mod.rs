//! The small types and the errors that every other folder uses. This folder imports no other.

mod cpu_clock;
mod error;
mod gpu;
mod limits;
mod method;
mod peer_sum;
mod progress;
mod random;
mod run;
mod shard;
mod simd;
mod square;
mod symmetry;

pub use cpu_clock::process_cpu_time;
pub(crate) use cpu_clock::thread_cpu_time;
pub use error::{Error, JournalProblem};
pub use gpu::{Gpu, GpuProblem};
pub use limits::{MAX_COMPLETION_N, MAX_COUNT_N, MAX_THREADS};
pub use method::{Method, PlanVersion};
pub use peer_sum::PeerSum;
pub use progress::Progress;
pub(crate) use random::random;
pub(crate) use run::Ending;
pub use run::{Run, RunId, Work};
pub use shard::Shard;
pub use simd::Simd;
pub use square::Square;
pub use symmetry::Symmetry;
