//! The result of timing one series on one piece of work on one machine. A score is represented as a
//! measurement too, so that the same code compares and writes both.

use serde::{Deserialize, Serialize};

use super::usage::Usage;
use crate::cli::output::machine::Machine;
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// One row of an export. `docs/benchmarks.md` defines the fields.
///
/// Fields that `--compare` recomputes or does not need are not deserialised. Fields that the first
/// release did not export are optional or have a default.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Measurement {
    pub method: String,
    pub simd: Option<String>,
    pub threads: usize,
    pub n: u32,
    pub solutions: Option<String>,
    pub repeats: usize,
    pub seconds: f64,
    pub seconds_min: f64,
    pub seconds_max: f64,
    pub spread_percent: f64,
    #[serde(flatten, skip_deserializing)]
    pub speedups: Speedups,
    #[serde(default)]
    pub cpu: String,
    #[serde(default)]
    pub compiler: String,
    #[serde(default)]
    pub version: String,
    pub plan: Option<String>,
    #[serde(default)]
    pub series: String,
    pub cpu_seconds: Option<f64>,
    pub peak_memory_bytes: Option<u64>,
    #[serde(flatten, skip_deserializing)]
    pub runs: Option<Runs>,
    pub work: Option<String>,
    pub chunks: Option<u64>,
    pub digest: Option<String>,
    pub check: Option<String>,
    pub whole_seconds: Option<f64>,
    pub whole_cpu_seconds: Option<f64>,
    pub command: Option<String>,
    pub date: Option<String>,
    pub system: Option<String>,
    pub commit: Option<String>,
    #[serde(flatten, skip_deserializing)]
    pub gpus: Option<GpuTimes>,
    #[serde(flatten, skip_deserializing)]
    pub ratio: Ratio,
    #[serde(flatten, skip_deserializing)]
    pub score: Option<ScoreFields>,
    /// The path of the export that the row was read from.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The name of a saved row's source in tables and charts. It is the file's short name, followed
    /// by the machine if the file has rows from several machines.
    #[serde(skip)]
    pub origin: Option<String>,
}

/// The speed of a measurement relative to the baseline, to one thread and to the previous size.
#[derive(Clone, Default, Serialize)]
pub struct Speedups {
    pub baseline: Option<String>,
    pub speedup: Option<f64>,
    pub parallel_speedup: Option<f64>,
    pub efficiency: Option<f64>,
    pub growth: Option<f64>,
}

/// The speed-up over the baseline, with its uncertainty and any caveat.
#[derive(Clone, Default, Serialize)]
pub struct Ratio {
    pub ratio: Option<f64>,
    pub ratio_low: Option<f64>,
    pub ratio_high: Option<f64>,
    pub same_work: Option<bool>,
    pub note: Option<&'static str>,
}

/// The figures of each timed run.
#[derive(Clone, Serialize)]
pub struct Runs {
    run_seconds: Vec<f64>,
    run_cpu_seconds: Vec<f64>,
    run_peak_memory_bytes: Vec<Option<u64>>,
}

/// The fields that `--gpu` adds to every row.
#[derive(Clone, Serialize)]
pub struct GpuTimes {
    gpu: Option<String>,
    gpu_seconds: f64,
    whole_gpu_seconds: f64,
}

/// The extra fields of a measurement that represents a score.
#[derive(Clone, Serialize)]
pub struct ScoreFields {
    pub rank: usize,
    pub score: f64,
    pub score_one_thread: Option<f64>,
    pub workload: u32,
    pub gpu_score: Option<f64>,
    /// Each thread count with its scores, in increasing order of threads.
    #[serde(skip)]
    pub by_threads: Vec<(usize, Spread)>,
}

impl Measurement {
    /// Sets the times and the memory from `runs`, which must not be empty. The whole count is
    /// `scale` times the work that was timed. `gpu_models` is given if `--gpu` was.
    pub fn set_times(&mut self, runs: &[Usage], scale: f64, gpu_models: Option<&str>) {
        let time = Spread::of(runs.iter().map(|run| run.seconds));
        let cpu_time = Spread::of(runs.iter().map(|run| run.cpu_seconds)).median;
        let gpu_time = Spread::of(runs.iter().map(|run| run.gpu_seconds)).median;
        self.repeats = runs.len();
        self.seconds = time.median;
        self.seconds_min = time.min;
        self.seconds_max = time.max;
        self.spread_percent = time.percent();
        self.cpu_seconds = Some(cpu_time);
        self.peak_memory_bytes = runs.iter().filter_map(|run| run.peak_memory).max();
        self.whole_seconds = Some(time.median * scale);
        self.whole_cpu_seconds = Some(cpu_time * scale);
        self.runs = Some(Runs {
            run_seconds: runs.iter().map(|run| run.seconds).collect(),
            run_cpu_seconds: runs.iter().map(|run| run.cpu_seconds).collect(),
            run_peak_memory_bytes: runs.iter().map(|run| run.peak_memory).collect(),
        });
        self.gpus = gpu_models.map(|models| GpuTimes {
            gpu: (gpu_time > 0.0).then(|| models.to_owned()),
            gpu_seconds: gpu_time,
            whole_gpu_seconds: gpu_time * scale,
        });
    }

    /// Sets the fields that describe the machine and the build.
    pub fn set_machine(&mut self, machine: &Machine) {
        self.cpu = machine.cpu.clone();
        self.compiler = machine.compiler.clone();
        self.version = machine.version.clone();
        self.system = Some(machine.system.clone());
        self.commit = Some(machine.commit.to_owned());
    }

    /// Returns the wall-clock time of the whole count, which is an estimate if a shard was timed.
    pub fn whole_time(&self) -> Spread {
        let time = Spread { min: self.seconds_min, median: self.seconds, max: self.seconds_max };
        time.scaled(self.whole_seconds.map_or(1.0, |whole| whole / self.seconds))
    }

    /// Returns the name of the series without its thread count.
    pub fn counter(&self) -> &str {
        let threads = format!(", {}", units::plural(self.threads as u64, "thread"));
        self.series.strip_suffix(&threads).unwrap_or(&self.series)
    }

    /// Returns the name that tables show for the row's export, which is its path without the folder
    /// that all the compared files share.
    pub fn short_file_name(&self) -> Option<&str> {
        let origin = self.origin.as_deref()?;
        Some(origin.strip_suffix(&format!(": {}", self.machine())).unwrap_or(origin))
    }

    /// Describes the machine and the build on one line.
    pub fn machine(&self) -> String {
        let commit = self.commit.as_ref().map(|commit| format!(" ({commit})")).unwrap_or_default();
        let compiler = self.compiler.split(" (").next().unwrap_or_default();
        format!("{}; queens {}{commit}; {compiler}", self.cpu, self.version)
    }
}
