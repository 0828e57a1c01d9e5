//! The results of one run of `bench`, in each format.

use std::io::{self, Write};
use std::time::SystemTime;

use queens::{Gpu, PlanVersion, Shard, Simd};
use serde::Serialize;

use super::measurement::Measurement;
use super::series::Counter;
use super::summary::{self, optional};
use super::trial::Answer;
use super::verdicts::Verdict;
use crate::cli::output::chart::{Chart, Point};
use crate::cli::output::machine::{self, Hardware, Machine};
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::{escape, units};

/// The fields that Markdown shows, of whole counts and of shards.
const COUNT_COLUMNS: &str =
    "method simd threads n seconds spread_percent speedup efficiency growth plan baseline";
const SHARD_COLUMNS: &str = "plan simd threads n work seconds spread_percent efficiency whole_seconds whole_cpu_seconds check digest";

/// What was measured, where and when.
pub struct Export<'a> {
    measurements: &'a [Measurement<'a>],
    verdicts: &'a [Verdict],
    /// Those of `--gpu`.
    gpus: &'a [Gpu],
    machine: Machine,
    date: String,
}

#[derive(Serialize)]
struct Document<'a> {
    machine: &'a Machine,
    date: &'a str,
    results: Vec<Row<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    verdicts: &'a [Verdict],
}

/// One measurement. `docs/benchmarks.md` says what each field means.
#[derive(Serialize)]
struct Row<'a> {
    method: String,
    simd: Option<AsText<Simd>>,
    threads: usize,
    n: u32,
    solutions: Option<AsText<u128>>,
    repeats: usize,
    seconds: f64,
    seconds_min: f64,
    seconds_max: f64,
    spread_percent: f64,
    baseline: String,
    speedup: f64,
    parallel_speedup: Option<f64>,
    efficiency: Option<f64>,
    growth: Option<f64>,
    #[serde(flatten)]
    build: Option<Build<'a>>,
    plan: Option<AsText<PlanVersion>>,
    series: String,
    cpu_seconds: f64,
    peak_memory_bytes: Option<u64>,
    run_seconds: Vec<f64>,
    run_cpu_seconds: Vec<f64>,
    run_peak_memory_bytes: Vec<Option<u64>>,
    work: Option<AsText<Shard>>,
    chunks: Option<u64>,
    digest: Option<&'a str>,
    check: &'static str,
    whole_seconds: f64,
    whole_cpu_seconds: f64,
    command: Option<&'a str>,
    #[serde(flatten)]
    setting: Option<Setting<'a>>,
    #[serde(flatten)]
    gpus: Option<GpuFigures>,
}

/// What `--gpu` adds to every row.
#[derive(Serialize)]
struct GpuFigures {
    /// The GPUs that computed it, if any did.
    gpu: Option<String>,
    gpu_seconds: f64,
    whole_gpu_seconds: f64,
}

/// Each row of a CSV file has this and a [`Setting`], so that files can be put together.
#[derive(Serialize)]
struct Build<'a> {
    cpu: &'a str,
    compiler: &'a str,
    version: &'a str,
}

#[derive(Serialize)]
struct Setting<'a> {
    date: &'a str,
    system: &'a str,
    commit: &'a str,
    #[serde(flatten)]
    hardware: &'a Hardware,
}

impl<'a> Export<'a> {
    pub fn new(
        measurements: &'a [Measurement<'a>],
        verdicts: &'a [Verdict],
        gpus: &'a [Gpu],
    ) -> Self {
        Self {
            measurements,
            verdicts,
            gpus,
            machine: Machine::this(),
            date: units::utc(SystemTime::now()).unwrap_or_default(),
        }
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let Self { measurements, verdicts, gpus, machine, date } = self;
        let heading = [machine.to_string(), machine::devices(gpus)].join("\n");
        let heading = heading.trim_end();
        let results: Vec<_> = measurements
            .iter()
            .map(|measurement| self.row(measurement, format == Format::Csv))
            .collect();
        let (columns, key) = if results.iter().any(|row| row.work.is_some()) {
            (
                SHARD_COLUMNS,
                "whole_seconds and whole_cpu_seconds are estimates, scaled from the shard that was timed",
            )
        } else {
            (
                COUNT_COLUMNS,
                "speedup is how many times as fast a row is as its baseline, the first series that reached that n",
            )
        };
        match format {
            Format::Json => {
                serde_json::to_writer_pretty(
                    &mut *out,
                    &Document { machine, date, results, verdicts },
                )?;
                writeln!(out)
            }
            Format::Csv => Table::array(out, format, &[]).all(&results),
            Format::Markdown => {
                writeln!(out, "{}.\n{key}.\n", heading.replace('\n', ".\n"))?;
                let columns: Vec<_> = columns.split(' ').map(|field| (field, 0)).collect();
                Table::array(&mut *out, format, &columns).all(&results)?;
                writeln!(out, "\n{}", escape::markdown(&summary::winner(&self.points())))
            }
            Format::Text => {
                writeln!(out, "{}\n", units::wrapped(heading))?;
                text(out, &results)?;
                writeln!(out, "\n{}", summary::winner(&self.points()))
            }
        }
    }

    fn points(&self) -> Vec<Point> {
        let point = |measurement: &Measurement<'_>| Point {
            series: measurement.series.to_string(),
            counter: measurement.series.counter.to_string(),
            threads: measurement.series.threads,
            n: measurement.n,
            seconds: measurement.whole_seconds(),
            is_scaled: matches!(measurement.answer, Answer::Shard(..)),
        };
        self.measurements.iter().map(point).collect()
    }

    pub fn chart(&self) -> Chart {
        let mut captions = vec![format!("queens {} on {}", self.machine.version, self.machine.cpu)];
        captions.extend(
            (!self.gpus.is_empty()).then(|| format!("GPU: {}", machine::models(self.gpus))),
        );
        Chart::of_times(&captions, &self.points())
    }

    fn row(&'a self, measurement: &'a Measurement<'a>, stands_alone: bool) -> Row<'a> {
        let Measurement { series, n, ref answer, ref runs } = *measurement;
        let (seconds, whole, machine) =
            (measurement.seconds(), measurement.whole_seconds().median, &self.machine);
        let whole_of = |threads: usize, n: u32| {
            let is_it = |other: &&Measurement<'_>| {
                (&other.series.counter, other.series.threads, other.n)
                    == (&series.counter, threads, n)
            };
            self.measurements.iter().find(is_it).map(|other| other.whole_seconds().median)
        };
        let baseline = self.measurements.iter().find(|other| other.n == n).unwrap_or(measurement);
        let parallel_speedup = whole_of(1, n)
            .filter(|_| series.threads > 1 && !series.counter.has_gpus())
            .map(|alone| alone / whole);
        let (solutions, plan, work, shard, is_checked) = match answer {
            Answer::Count(solutions, plan) => {
                (Some(*solutions), *plan, None, None, queens::published::get(n).is_some())
            }
            Answer::Shard(work, shard, is_kept) => {
                (None, Some(shard.plan), Some(*work), Some(shard), *is_kept)
            }
        };
        let (simd, command) = match &series.counter {
            Counter::Textbook | Counter::Bitmask => (None, None),
            Counter::Tuned { simd, .. } => (Some(*simd), None),
            Counter::Program(program) => (None, Some(program.command.as_str())),
        };
        Row {
            method: series.counter.name(),
            simd: simd.map(AsText),
            threads: series.threads,
            n,
            solutions: solutions.map(AsText),
            repeats: runs.len(),
            seconds: seconds.median,
            seconds_min: seconds.least,
            seconds_max: seconds.most,
            spread_percent: seconds.percent(),
            baseline: baseline.series.to_string(),
            speedup: baseline.whole_seconds().median / whole,
            parallel_speedup,
            efficiency: parallel_speedup.map(|speedup| speedup / series.threads as f64),
            growth: n
                .checked_sub(1)
                .and_then(|smaller| whole_of(series.threads, smaller))
                .map(|smaller| whole / smaller),
            build: stands_alone.then_some(Build {
                cpu: &machine.cpu,
                compiler: &machine.compiler,
                version: &machine.version,
            }),
            plan: plan.map(AsText),
            series: series.to_string(),
            cpu_seconds: measurement.cpu_seconds(),
            peak_memory_bytes: runs.iter().filter_map(|run| run.peak_memory).max(),
            run_seconds: runs.iter().map(|run| run.seconds).collect(),
            run_cpu_seconds: runs.iter().map(|run| run.cpu_seconds).collect(),
            run_peak_memory_bytes: runs.iter().map(|run| run.peak_memory).collect(),
            work: work.map(AsText),
            chunks: shard.map(|shard| shard.chunks),
            digest: shard.map(|shard| shard.digest.as_str()),
            check: if is_checked { "match" } else { "unpublished" },
            whole_seconds: whole,
            whole_cpu_seconds: measurement.cpu_seconds() * measurement.scale(),
            command,
            setting: stands_alone.then_some(Setting {
                date: &self.date,
                system: &machine.system,
                commit: machine.commit,
                hardware: &machine.hardware,
            }),
            gpus: (!self.gpus.is_empty()).then(|| GpuFigures {
                gpu: (measurement.gpu_seconds() > 0.0).then(|| machine::models(self.gpus)),
                gpu_seconds: measurement.gpu_seconds(),
                whole_gpu_seconds: measurement.gpu_seconds() * measurement.scale(),
            }),
        }
    }
}

/// Writes the figures of `results` that people look for first.
fn text(out: &mut dyn Write, results: &[Row<'_>]) -> io::Result<()> {
    let is_shard = results.iter().any(|row| row.work.is_some());
    let cells = results.iter().map(|row| {
        let last = match is_shard {
            true => [units::seconds(row.whole_seconds), row.check.to_owned()],
            false => [units::figure(row.speedup), optional(row.growth)],
        };
        let first = [
            row.series.clone(),
            row.n.to_string(),
            units::seconds(row.seconds),
            format!("{:.1}%", row.spread_percent),
            optional(row.efficiency),
        ];
        [&first[..], &last].concat()
    });
    let last = if is_shard { ["whole", "check"] } else { ["speedup", "growth"] };
    summary::table(
        out,
        &[&["series", "n", "time", "spread", "efficiency"], &last[..]].concat(),
        &[0],
        cells,
    )?;
    if !is_shard {
        return writeln!(out, "\nspeedup is against the first series that reached that n.");
    }
    writeln!(
        out,
        "\nwhole is an estimate for the whole count, scaled from the shard that was timed."
    )?;
    let digests = results
        .iter()
        .filter_map(|row| Some((row.n, row.plan?.0, row.work?.0.to_string(), row.digest?)));
    let digests: std::collections::BTreeSet<_> = digests.collect();
    digests.iter().try_for_each(|(n, plan, work, digest)| {
        writeln!(out, "The digest of shard {work} of n = {n} by {plan} is\n  {digest}")
    })
}
