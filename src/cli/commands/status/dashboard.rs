//! The text format of a status, which fits a terminal of 80 columns.

use std::time::SystemTime;

use queens::Shard;
use queens::status::{HostStatus, RunState, RunStatus};

use super::{ShardList, Status};
use crate::cli::input::journals;
use crate::cli::output::{escape, names, provenance, units};

const WIDTH: usize = 80;
/// The most hosts, and the most silent runs, that are listed individually.
const MAX_LISTED: usize = 16;
/// A running host is slow if its speed is below this fraction of the median host's.
const SLOW_PACE: f64 = 0.75;

/// Returns the full status of one count.
pub fn page(status: &Status<'_>) -> String {
    let mut lines = vec![journals::title(status.journals)];
    lines.extend(facts(status).iter().map(|(name, value)| format!("{name:11}{value}")));
    if !status.campaign.hosts.is_empty() {
        lines.push(String::new());
        lines.extend(host_table(status));
    }
    let mut footer = silent_runs(status);
    if let Some(ShardList { total, numbers }) = &status.unfinished {
        footer.push(format!("shards     {total}, of which these are unfinished: {numbers}"));
    }
    if !footer.is_empty() {
        lines.push(String::new());
        lines.extend(footer);
    }
    lines.iter().map(|line| units::cut(line.trim_end(), WIDTH)).collect::<Vec<_>>().join("\n")
}

/// Returns the status of one count among several, on one line.
pub fn line(status: &Status<'_>, names_plan: bool) -> String {
    let Status { journals, progress, .. } = status;
    let spent = units::spent(progress.cpu_time, progress.gpu_time);
    let state = if journals.chunks_disputed() > 0 {
        format!("DISPUTED, {spent}")
    } else if journals.has_total() {
        format!("complete, {spent}")
    } else {
        format!("{}, {spent}; time left {}", units::progress(progress), time_left(status))
    };
    let plan = if names_plan { format!("; plan {}", journals.plan()) } else { String::new() };
    format!("{}: {state}{plan}", journals::title(journals))
}

/// Returns the name and the value of each figure of the whole count.
fn facts(status: &Status<'_>) -> Vec<(&'static str, String)> {
    let Status { journals, progress, .. } = status;
    let share = |chunks: u64| units::share(chunks, progress.chunks_total);
    let mut facts = vec![
        ("done", share(progress.chunks_done)),
        ("CPU time", units::duration(progress.cpu_time)),
    ];
    if progress.chunks_on_gpus > 0 {
        let chunks = units::plural(progress.chunks_on_gpus, "chunk");
        facts.push(("GPU time", format!("{}, for {chunks}", units::duration(progress.gpu_time))));
    }
    facts.push(("time left", time_left(status)));
    if let Some(finish) = status.finish() {
        let to_the_minute = finish[..16].replace('T', " ");
        facts.push(("finish", format!("about {to_the_minute} UTC")));
    }
    if provenance::is_older(journals.plan()) {
        facts.push(("plan", journals.plan().to_string()));
    }
    facts.push(("confirmed", share(journals.chunks_confirmed())));
    facts.push(("audited", share(journals.chunks_audited())));
    for (name, chunks) in
        [("distrusted", journals.chunks_in_doubt()), ("DISPUTED", journals.chunks_disputed())]
    {
        if chunks > 0 {
            facts.push((name, format!("{}: `queens merge` says why", share(chunks))));
        }
    }
    let damaged = journals.damage().count() as u64;
    if damaged > 0 {
        let lines = units::plural(damaged, "line");
        facts.push(("DAMAGED", format!("{lines}: `queens merge` says what to do")));
    }
    facts
}

/// Describes the time that the count still needs, by the clock and in computing time.
fn time_left(Status { progress, campaign, .. }: &Status<'_>) -> String {
    if progress.is_complete() {
        return "none: run `queens merge` for the total".to_owned();
    }
    // If GPUs have taken part, their time is the more useful figure for planning.
    let work = match (campaign.gpu_time_left, campaign.cpu_time_left) {
        (Some(time), _) => format!("{} of GPU", units::duration(time)),
        (None, Some(time)) => format!("{} of CPU", units::duration(time)),
        (None, None) => return "unknown until more chunks are done".to_owned(),
    };
    match campaign.time_left {
        Some(time) => format!("about {} at the current speed, or {work}", units::duration(time)),
        None => format!("about {work}; nothing is running"),
    }
}

/// Says how long ago `time` was.
fn age(status: &Status<'_>, time: Option<SystemTime>) -> String {
    let Some(time) = time else { return "none".to_owned() };
    match status.now.duration_since(time).unwrap_or_default().as_secs() {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds => format!("{} ago", units::seconds(seconds as f64)),
    }
}

/// The state of a host or a GPU. The variants are in order of how much attention they need.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HostState {
    Silent,
    Slow,
    Running,
    Idle,
}

impl HostState {
    fn of(host: &HostStatus) -> Self {
        if host.silent > 0 {
            Self::Silent
        } else if host.running == 0 {
            Self::Idle
        } else if host.pace.is_some_and(|pace| pace < SLOW_PACE) {
            Self::Slow
        } else {
            Self::Running
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Silent => "SILENT",
            Self::Slow => "SLOW",
            Self::Running => "running",
            Self::Idle => "idle",
        }
    }
}

/// Returns the table of hosts and GPUs, with the silent and the slow ones first. If there are too
/// many to list, the healthy ones and any excess are summarised in one line for each state.
fn host_table(status: &Status<'_>) -> Vec<String> {
    let mut hosts: Vec<&HostStatus> = status.campaign.hosts.iter().collect();
    // Running and idle hosts sort alike, so that they stay in order of their names.
    hosts.sort_by_key(|host| HostState::of(host).min(HostState::Running));
    let troubled = hosts.partition_point(|host| HostState::of(host) < HostState::Running);
    let listed = if hosts.len() <= MAX_LISTED { hosts.len() } else { troubled.min(MAX_LISTED) };

    let heading = if hosts.iter().any(|host| host.gpu.is_some()) { "CPU or GPU" } else { "CPU" };
    let mut lines = vec![table_row(["host", heading, "runs", "pace", "last record", "state"])];
    for &host in &hosts[..listed] {
        lines.push(host_row(status, host.host.as_deref().unwrap_or("not recorded"), &[host]));
    }
    let kind = |host: &HostStatus| (HostState::of(host), host.gpu.is_some());
    let others = &mut hosts[listed..];
    others.sort_by_key(|host| kind(host));
    for group in others.chunk_by(|a, b| kind(a) == kind(b)) {
        let noun = if group[0].gpu.is_some() { "other GPU" } else { "other host" };
        lines.push(host_row(status, &units::plural(group.len() as u64, noun), group));
    }
    lines
}

/// Returns the line for a `group` of one or more hosts that are all in the same state.
fn host_row(status: &Status<'_>, name: &str, group: &[&HostStatus]) -> String {
    let model = if group.iter().all(|host| processor(host) == processor(group[0])) {
        names::short_model(processor(group[0]).unwrap_or("not recorded"))
    } else {
        "several".to_owned()
    };
    let runs = group.iter().map(|host| host.runs).sum::<usize>().to_string();
    let mut paces: Vec<f64> = group.iter().filter_map(|host| host.pace).collect();
    paces.sort_by(f64::total_cmp);
    let median = paces.get(paces.len() / 2).map_or("-".to_owned(), |pace| format!("{pace:.2}"));
    let last_record = age(status, group.iter().filter_map(|host| host.last_record).max());
    table_row([name, &model, &runs, &median, &last_record, HostState::of(group[0]).label()])
}

/// Lays out the cells of one line of the table of hosts.
fn table_row([name, model, runs, pace, last_record, state]: [&str; 6]) -> String {
    let name = short_host_name(name, 16);
    let model = units::cut(&escape::line(model), 23);
    format!("{name:16} {model:23} {runs:>5} {pace:>5} {last_record:>14}  {state}")
}

/// Returns the model of the GPU that `host` describes, or else the model of its CPU.
fn processor(host: &HostStatus) -> Option<&str> {
    let gpu = host.gpu.as_deref().and_then(|gpu| gpu.split(", driver ").next());
    gpu.or(host.cpu.as_deref())
}

/// Fits a host's name into `width` columns. It removes the domain first and then the start of the
/// name, since the names in a cluster usually differ just before the domain.
fn short_host_name(name: &str, width: usize) -> String {
    let name = escape::line(name);
    let name = match name.split_once('.') {
        Some((without_domain, _)) if name.chars().count() > width => without_domain,
        _ => &name,
    };
    let reversed: String = name.chars().rev().collect();
    units::cut(&reversed, width).chars().rev().collect()
}

/// Returns a line for each run that has stopped writing records without saying that it ended.
fn silent_runs(status: &Status<'_>) -> Vec<String> {
    // A GPU's run is left out, since it falls silent together with the CPU's run of its process.
    let runs = status.campaign.runs.iter().filter(|each| each.run.beside.is_none());
    let silent: Vec<_> = runs.filter(|each| each.state == RunState::Silent).collect();
    let mut lines = Vec::new();
    for RunStatus { run, last_record, .. } in silent.iter().take(MAX_LISTED) {
        let what = match run.shard {
            Some(shard) if shard != Shard::WHOLE => format!("shard {shard}"),
            _ => format!("run {}", run.id),
        };
        let host = short_host_name(run.host_or_alias().unwrap_or("an unnamed host"), 24);
        let age = age(status, *last_record);
        lines.push(format!("silent     {what} on {host}, last record {age}"));
    }
    if silent.len() > MAX_LISTED {
        let more = silent.len() - MAX_LISTED;
        lines.push(format!("silent     {more} more, which --format json lists"));
    }
    lines
}
