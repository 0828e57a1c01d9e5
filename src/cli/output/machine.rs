//! Describes this build of the program, and the machine that it is running on.

use std::num::NonZero;
use std::{fmt, fs};

use queens::Simd;
use queens::machine::Gpu;
use serde::Serialize;

use super::{escape, units};

/// A description of the build and of the hardware, which exports include.
#[derive(Serialize)]
pub struct Machine {
    pub version: String,
    pub compiler: String,
    pub cpu: String,
    /// The number of physical cores.
    pub cores: usize,
    /// The number of CPUs that the process may use.
    pub threads: usize,
    /// The instruction sets that the CPU supports, separated by spaces.
    pub simd: String,
    pub commit: &'static str,
    /// The operating system and the architecture.
    pub system: String,
    #[serde(flatten)]
    pub hardware: Hardware,
}

/// Further details that affect a machine's speed. The optional fields are known only on Linux.
#[derive(Serialize)]
pub struct Hardware {
    pub kernel: Option<String>,
    pub memory_bytes: Option<u64>,
    physical_cores: usize,
    logical_cores: usize,
    // The cache sizes are those of the first CPU.
    cache_l1d_bytes: Option<u64>,
    cache_l2_bytes: Option<u64>,
    pub cache_l3_bytes: Option<u64>,
}

impl Hardware {
    fn this() -> Self {
        let read = |path: &str| fs::read_to_string(path).ok();
        // Linux gives these sizes in KiB, as `32K` or `1024 kB`.
        let parse_size = |text: &str| {
            Some(text.trim().trim_end_matches(['K', 'k', 'B', ' ']).parse::<u64>().ok()? << 10)
        };
        let cache = |index: u32| {
            parse_size(&read(&format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size"))?)
        };
        let logical_cores = read("/proc/cpuinfo")
            .map(|info| info.lines().filter(|line| line.starts_with("processor")).count());
        Self {
            kernel: read("/proc/sys/kernel/osrelease")
                .map(|release| format!("Linux {}", release.trim())),
            memory_bytes: read("/proc/meminfo")
                .and_then(|info| parse_size(info.lines().next()?.strip_prefix("MemTotal:")?)),
            physical_cores: num_cpus::get_physical(),
            logical_cores: logical_cores.unwrap_or_else(num_cpus::get),
            cache_l1d_bytes: cache(0),
            cache_l2_bytes: cache(2),
            cache_l3_bytes: cache(3),
        }
    }
}

impl Machine {
    /// Describes the machine that this process is running on.
    pub fn this() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            compiler: env!("QUEENS_RUSTC").to_owned(),
            cpu: queens::machine::cpu_name(),
            cores: num_cpus::get_physical(),
            threads: usable_cpus(),
            simd: Simd::available().iter().map(Simd::to_string).collect::<Vec<_>>().join(" "),
            commit: env!("QUEENS_COMMIT"),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            hardware: Hardware::this(),
        }
    }
}

/// Describes the machine in three or four lines.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, compiler, cpu, cores, threads, simd, .. } = self;
        writeln!(f, "queens {version}, built by {compiler}")?;
        writeln!(f, "CPU: {cpu}")?;
        write!(f, "cores: {cores}; usable threads: {threads}; instruction sets: {simd}")?;
        let Hardware { kernel, memory_bytes, cache_l3_bytes, .. } = &self.hardware;
        let mut details = Vec::new();
        for (name, bytes) in [("memory", memory_bytes), ("L3 cache", cache_l3_bytes)] {
            if let Some(bytes) = *bytes {
                details.push(format!("{name}: {}", units::bytes(bytes)));
            }
        }
        details.extend(kernel.clone());
        if details.is_empty() { Ok(()) } else { write!(f, "\n{}", details.join("; ")) }
    }
}

/// Describes each OpenCL device on a line, which starts with the number that `--gpu` takes.
pub fn devices(devices: &[Gpu]) -> String {
    let line = |gpu: &Gpu| {
        let kind = if gpu.is_gpu { "GPU" } else { "not a GPU" };
        let model = escape::line(&gpu.model());
        let memory = units::bytes(gpu.memory_bytes);
        format!("device {}: {model}; {memory}; id {}; {kind}", gpu.number, gpu.id)
    };
    devices.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Lists the models and the drivers of `gpus` on one line.
pub fn models<'a>(gpus: impl IntoIterator<Item = &'a Gpu>) -> String {
    gpus.into_iter().map(Gpu::model).collect::<Vec<_>>().join(" + ")
}

/// Returns the number of threads that a count uses by default.
pub fn usable_cpus() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(queens::limits::MAX_THREADS)
}
