//! The one kind of result that `bench` has: the time of one series for one piece of work on one machine.

use serde::{Deserialize, Serialize};

use super::usage::Usage;
use crate::cli::output::machine::Machine;
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// One row of an export. `docs/benchmarks.md` says what each field means. What follows from other fields or rows is
/// not read back, and what the first release's exports lack has a default.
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
    /// The export that it was read from.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// What tables and charts call its machine: the file, and more if the file has several machines.
    #[serde(skip)]
    pub origin: Option<String>,
}

/// How a measurement stands beside the others.
#[derive(Clone, Default, Serialize)]
pub struct Speedups {
    pub baseline: Option<String>,
    pub speedup: Option<f64>,
    pub parallel_speedup: Option<f64>,
    pub efficiency: Option<f64>,
    pub growth: Option<f64>,
}

/// The speed-up over the baseline, with how far it can be trusted.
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

/// What `--gpu` adds to every row.
#[derive(Clone, Serialize)]
pub struct GpuTimes {
    gpu: Option<String>,
    gpu_seconds: f64,
    whole_gpu_seconds: f64,
}

/// What a measurement of the score's workload has besides its time.
#[derive(Clone, Serialize)]
pub struct ScoreFields {
    pub rank: usize,
    pub score: f64,
    pub score_one_thread: Option<f64>,
    pub workload: u32,
    pub gpu_score: Option<f64>,
    /// The score on each number of threads, the fewest first.
    #[serde(skip)]
    pub by_threads: Vec<(usize, Spread)>,
}

impl Measurement {
    /// Sets its times from at least one of `runs`. The whole count is `scale` times the work that was timed, and `gpus`
    /// names the devices of `--gpu`.
    pub fn set_times(&mut self, runs: &[Usage], scale: f64, gpus: Option<&str>) {
        let each = |figure: fn(&Usage) -> f64| runs.iter().map(figure).collect::<Vec<_>>();
        let (seconds, cpu_seconds) = (each(|run| run.seconds), each(|run| run.cpu_seconds));
        let time = Spread::of(seconds.clone());
        let cpu_time = Spread::of(cpu_seconds.clone()).median;
        let gpu_time = Spread::of(each(|run| run.gpu_seconds)).median;
        self.repeats = runs.len();
        (self.seconds_min, self.seconds, self.seconds_max) = (time.least, time.median, time.most);
        self.spread_percent = time.percent();
        self.cpu_seconds = Some(cpu_time);
        self.peak_memory_bytes = runs.iter().filter_map(|run| run.peak_memory).max();
        self.whole_seconds = Some(time.median * scale);
        self.whole_cpu_seconds = Some(cpu_time * scale);
        self.runs = Some(Runs {
            run_seconds: seconds,
            run_cpu_seconds: cpu_seconds,
            run_peak_memory_bytes: runs.iter().map(|run| run.peak_memory).collect(),
        });
        self.gpus = gpus.map(|models| GpuTimes {
            gpu: (gpu_time > 0.0).then(|| models.to_owned()),
            gpu_seconds: gpu_time,
            whole_gpu_seconds: gpu_time * scale,
        });
    }

    /// The same measurement, as taken on `machine`.
    pub fn on(self, machine: &Machine) -> Self {
        Self {
            cpu: machine.cpu.clone(),
            compiler: machine.compiler.clone(),
            version: machine.version.clone(),
            system: Some(machine.system.clone()),
            commit: Some(machine.commit.to_owned()),
            ..self
        }
    }

    /// The time by the clock for the whole count. For a shard it is an estimate.
    pub fn whole_time(&self) -> Spread {
        let time = Spread { least: self.seconds_min, median: self.seconds, most: self.seconds_max };
        time.times(self.whole_seconds.map_or(1.0, |whole| whole / self.seconds))
    }

    /// The name of its series, without the threads.
    pub fn counter(&self) -> &str {
        let threads = format!(", {}", units::plural(self.threads as u64, "thread"));
        self.series.strip_suffix(&threads).unwrap_or(&self.series)
    }

    /// The machine and the build, on one line.
    pub fn machine(&self) -> String {
        let commit = self.commit.as_ref().map(|commit| format!(" ({commit})")).unwrap_or_default();
        let compiler = self.compiler.split(" (").next().unwrap_or_default();
        format!("{}; queens {}{commit}; {compiler}", self.cpu, self.version)
    }
}
