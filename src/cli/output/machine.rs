//! What this program is running on.

use std::fmt;
use std::num::NonZero;

use queens::Simd;
use serde::{Deserialize, Serialize};

/// The build and the CPU. Older exports of benchmarks lack the optional fields.
#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    pub version: String,
    pub compiler: String,
    pub cpu: String,
    pub cores: usize,
    /// The CPUs that the process may use.
    pub threads: usize,
    /// Its vector paths, with blanks between them.
    pub simd: String,
    pub commit: Option<String>,
    /// The operating system and the architecture.
    pub system: Option<String>,
}

impl Machine {
    pub fn this() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            compiler: env!("QUEENS_RUSTC").to_owned(),
            cpu: queens::cpu_name(),
            cores: num_cpus::get_physical(),
            threads: usable_cpus(),
            simd: Simd::available().iter().map(Simd::to_string).collect::<Vec<_>>().join(" "),
            commit: Some(env!("QUEENS_COMMIT").to_owned()),
            system: Some(format!("{} {}", std::env::consts::OS, std::env::consts::ARCH)),
        }
    }
}

/// Two lines.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, compiler, cpu, cores, threads, simd, .. } = self;
        writeln!(f, "queens {version}, built by {compiler}")?;
        write!(f, "CPU: {cpu}; cores: {cores}; usable threads: {threads}; vector paths: {simd}")
    }
}

/// The threads that a count takes by default.
pub fn usable_cpus() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(queens::MAX_THREADS)
}
