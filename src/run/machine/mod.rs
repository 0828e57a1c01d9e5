//! What this process is running on.

mod cache;
mod identity;
mod memory;

use std::num::NonZero;

pub(crate) use cache::cache_per_thread;
pub use identity::{cpu_name, host_name};
pub(crate) use identity::{gpu_run, new_run};
pub(crate) use memory::Memory;

/// Counts the CPUs that this process may use, under its affinity and the quotas of its control groups.
pub(crate) fn cpus() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Reads a whole number from the environment variable `name`.
fn number_in_variable(name: &str) -> Option<u32> {
    std::env::var(name).ok()?.trim().parse().ok()
}
