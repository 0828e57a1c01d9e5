//! The JSON and CSV fields of a status.

use queens::runs::{RunId, Work};
use queens::status::RunState;
use queens::{Method, PlanVersion, Shard, Symmetry};
use serde::Serialize;

use super::Status;
use crate::cli::output::table::AsText;
use crate::cli::output::units;

/// The status of a count as JSON has it: the totals, the hosts and the runs.
#[derive(Serialize)]
pub struct Details<'a> {
    #[serde(flatten)]
    totals: Totals<'a>,
    hosts: Vec<HostRow<'a>>,
    runs: Vec<RunRow<'a>>,
}

/// The figures of the whole count, which are all that CSV and Markdown have.
#[derive(Serialize)]
pub struct Totals<'a> {
    n: u32,
    method: AsText<Method>,
    complete: bool,
    chunks_done: u64,
    chunks_total: u64,
    fraction_done: f64,
    cpu_seconds: f64,
    seconds: f64,
    cpu_seconds_left: Option<f64>,
    seconds_left: Option<f64>,
    given: Option<String>,
    shards_unfinished: Option<&'a str>,
    plan: AsText<PlanVersion>,
    chunks_confirmed: u64,
    chunks_audited: u64,
    symmetry: Option<AsText<Symmetry>>,
    memory_bytes_per_thread: u64,
    blocked: Option<String>,
    finish: Option<String>,
    shards_unconfirmed: Option<&'a str>,
    chunks_in_doubt: u64,
    chunks_disputed: u64,
    gpu_seconds: f64,
    gpu_seconds_left: Option<f64>,
    lines_damaged: usize,
}

/// The fields of one host, or of one of its GPUs.
#[derive(Serialize)]
struct HostRow<'a> {
    host: Option<&'a str>,
    cpu: Option<&'a str>,
    runs: usize,
    running: usize,
    silent: usize,
    pace: Option<f64>,
    last_record: Option<String>,
    gpu: Option<&'a str>,
    device: Option<&'a str>,
}

/// The fields of one run.
#[derive(Serialize)]
struct RunRow<'a> {
    id: AsText<RunId>,
    host: Option<&'a str>,
    shard: AsText<Shard>,
    last_record: Option<String>,
    state: AsText<RunState>,
    work: Option<AsText<Work>>,
    gpu: Option<&'a str>,
    device: Option<&'a str>,
}

impl<'a> Details<'a> {
    pub(super) fn of(status: &'a Status<'_>) -> Self {
        let hosts = status.campaign.hosts.iter().map(|host| HostRow {
            host: host.host.as_deref(),
            cpu: host.cpu.as_deref(),
            runs: host.runs,
            running: host.running,
            silent: host.silent,
            pace: host.pace,
            last_record: host.last_record.and_then(units::utc),
            gpu: host.gpu.as_deref(),
            device: host.device.as_deref(),
        });
        let runs = status.campaign.runs.iter().map(|each| RunRow {
            id: AsText(each.run.id),
            host: each.run.host_or_alias(),
            shard: AsText(each.run.shard.unwrap_or(Shard::WHOLE)),
            last_record: each.last_record.and_then(units::utc),
            state: AsText(each.state),
            work: each.run.work.map(AsText),
            gpu: each.run.gpu.as_deref(),
            device: each.run.device.as_deref(),
        });
        Self { totals: Totals::of(status), hosts: hosts.collect(), runs: runs.collect() }
    }
}

impl<'a> Totals<'a> {
    pub(super) fn of(status: &'a Status<'_>) -> Self {
        let Status { journals, progress, campaign, unfinished, unconfirmed, .. } = status;
        Self {
            n: journals.puzzle().n(),
            method: AsText(journals.plan().method()),
            complete: journals.has_total(),
            chunks_done: progress.chunks_done,
            chunks_total: progress.chunks_total,
            fraction_done: progress.fraction(),
            cpu_seconds: progress.cpu_time.as_secs_f64(),
            seconds: progress.elapsed.as_secs_f64(),
            cpu_seconds_left: campaign.cpu_time_left.map(|time| time.as_secs_f64()),
            seconds_left: campaign.time_left.map(|time| time.as_secs_f64()),
            given: units::squares(journals.puzzle().given()),
            shards_unfinished: unfinished.as_ref().map(|list| list.numbers.as_str()),
            plan: AsText(journals.plan()),
            chunks_confirmed: journals.chunks_confirmed(),
            chunks_audited: journals.chunks_audited(),
            symmetry: journals.symmetry().map(AsText),
            memory_bytes_per_thread: journals.memory_per_thread(),
            blocked: units::squares(journals.puzzle().blocked()),
            finish: status.finish(),
            shards_unconfirmed: unconfirmed.as_ref().map(|list| list.numbers.as_str()),
            chunks_in_doubt: journals.chunks_in_doubt(),
            chunks_disputed: journals.chunks_disputed(),
            gpu_seconds: progress.gpu_time.as_secs_f64(),
            gpu_seconds_left: campaign.gpu_time_left.map(|time| time.as_secs_f64()),
            lines_damaged: journals.damage().count(),
        }
    }
}
