//! A status for people, in 80 columns.

use std::time::SystemTime;

use queens::Shard;
use queens::status::{HostStatus, RunState};

use super::Status;
use crate::cli::input::journals;
use crate::cli::output::{escape, units};

const WIDTH: usize = 80;
/// With more hosts than this, the healthy ones are summed up. No list is longer.
const MOST_LINES: usize = 16;
/// A host below this pace is slow.
const SLOW: f64 = 0.75;

/// All that there is to say of one count.
pub fn page(status: &Status<'_>) -> String {
    let Status { journals, progress, campaign, .. } = status;
    let share = |chunks: u64| units::share(chunks, progress.chunks_total);
    let mut facts = vec![
        ("done", share(progress.chunks_done)),
        ("CPU time", units::duration(progress.cpu_time)),
    ];
    facts.extend((progress.chunks_on_gpus > 0).then(|| {
        (
            "GPU time",
            format!(
                "{}, for {}",
                units::duration(progress.gpu_time),
                units::plural(progress.chunks_on_gpus, "chunk")
            ),
        )
    }));
    facts.push(("time left", time_left(status)));
    facts.extend(
        status
            .finish()
            .map(|finish| ("finish", format!("about {} UTC", finish[..16].replace('T', " ")))),
    );
    facts.extend([
        ("plan", journals.plan().to_string()),
        ("confirmed", share(journals.chunks_confirmed())),
        ("audited", share(journals.chunks_audited())),
    ]);
    let troubles =
        [("in doubt", journals.chunks_in_doubt()), ("DISPUTED", journals.chunks_disputed())];
    for (name, chunks) in troubles.into_iter().filter(|&(_, chunks)| chunks > 0) {
        facts.push((name, format!("{}: `queens merge` says why", share(chunks))));
    }
    if let lines @ 1.. = journals.damage().count() as u64 {
        facts.push((
            "DAMAGED",
            format!("{}: `queens merge` says what to do", units::plural(lines, "line")),
        ));
    }
    let mut lines = vec![journals::title(journals)];
    lines.extend(facts.iter().map(|(name, value)| format!("{name:11}{value}")));
    if !campaign.hosts.is_empty() {
        lines.push(String::new());
        lines.extend(hosts(status));
    }
    let last: Vec<String> = silent_runs(status).into_iter().chain(shards(status)).collect();
    lines.extend((!last.is_empty()).then(String::new).into_iter().chain(last));
    lines.iter().map(|line| units::cut(line.trim_end(), WIDTH)).collect::<Vec<_>>().join("\n")
}

/// One count among several, on one line.
pub fn line(status: &Status<'_>) -> String {
    let (title, plan) = (journals::title(status.journals), status.journals.plan());
    let used = units::spent(status.progress.cpu_time, status.progress.gpu_time);
    if status.journals.chunks_disputed() > 0 {
        return format!("{title}: DISPUTED, {used}; plan {plan}");
    } else if status.journals.has_total() {
        return format!("{title}: complete, {used}; plan {plan}");
    }
    format!(
        "{title}: {}, {used}; time left {}; plan {plan}",
        units::progress(&status.progress),
        time_left(status)
    )
}

fn time_left(Status { progress, campaign, .. }: &Status<'_>) -> String {
    // Where GPUs have counted, it is their time that people plan by.
    let on_gpus = campaign.gpu_time_left.map(|time| format!("{} of GPU", units::duration(time)));
    let work =
        on_gpus.or(campaign.cpu_time_left.map(|time| format!("{} of CPU", units::duration(time))));
    match (work, campaign.time_left.map(units::duration)) {
        _ if progress.is_complete() => "none: `queens merge` comes next".to_owned(),
        (Some(work), Some(wall)) => format!("about {wall} at the pace of the live runs, or {work}"),
        (Some(work), None) => format!("about {work}; no run is at work on it"),
        (None, _) => "unknown until more chunks are done".to_owned(),
    }
}

fn shards(status: &Status<'_>) -> Option<String> {
    status
        .unfinished
        .as_ref()
        .map(|(split, list)| format!("shards     {split}, of which these are unfinished: {list}"))
}

fn age(status: &Status<'_>, time: Option<SystemTime>) -> String {
    time.map_or("none".to_owned(), |time| {
        match status.now.duration_since(time).unwrap_or_default().as_secs() {
            seconds @ ..120 => format!("{seconds} s ago"),
            seconds => format!("{} ago", units::seconds(seconds as f64)),
        }
    })
}

/// A line for each host, the troubled ones first.
fn hosts(status: &Status<'_>) -> Vec<String> {
    let row = |[name, cpu, runs, pace, last, state]: [&str; 6]| {
        let (name, cpu) = (host_name(name, 16), units::cut(&escape::line(cpu), 23));
        format!("{name:16} {cpu:23} {runs:>5} {pace:>5} {last:>14}  {state}")
    };
    let is_slow = |host: &HostStatus| host.running > 0 && host.pace.is_some_and(|pace| pace < SLOW);
    let mut hosts: Vec<&HostStatus> = status.campaign.hosts.iter().collect();
    hosts.sort_by_key(|host| (host.silent == 0, !is_slow(host)));
    let troubled = hosts.partition_point(|host| host.silent > 0 || is_slow(host));
    let shown = if hosts.len() <= MOST_LINES { hosts.len() } else { troubled.min(MOST_LINES) };
    let line = |name: &str, group: &[&HostStatus]| {
        let cpu = if group.iter().all(|host| processor(host) == processor(group[0])) {
            processor(group[0])
        } else {
            Some("several")
        };
        let mut paces: Vec<f64> = group.iter().filter_map(|host| host.pace).collect();
        paces.sort_by(f64::total_cmp);
        let pace = paces.get(paces.len() / 2).map_or("-".to_owned(), |pace| format!("{pace:.2}"));
        let state = match group[0] {
            host if host.silent > 0 => "SILENT",
            host if is_slow(host) => "SLOW",
            host if host.running > 0 => "running",
            _ => "idle",
        };
        let runs = group.iter().map(|host| host.runs).sum::<usize>().to_string();
        let last = age(status, group.iter().filter_map(|host| host.last_record).max());
        row([name, &short(cpu.unwrap_or("not recorded")), &runs, &pace, &last, state])
    };
    let heading = if hosts.iter().any(|host| host.gpu.is_some()) { "CPU or GPU" } else { "CPU" };
    let mut lines = vec![row(["host", heading, "runs", "pace", "last record", "state"])];
    lines.extend(
        hosts[..shown]
            .iter()
            .map(|host| line(host.host.as_deref().unwrap_or("not recorded"), &[host])),
    );
    let kind = |host: &HostStatus| {
        (
            host.silent == 0,
            host.silent > 0 || !is_slow(host),
            host.silent == 0 && host.running == 0,
            host.gpu.is_some(),
        )
    };
    hosts[shown..].sort_by_key(|host| kind(host));
    let rest = hosts[shown..].chunk_by(|a, b| kind(a) == kind(b));
    lines.extend(rest.map(|group| {
        let noun = if group[0].gpu.is_some() { "other GPU" } else { "other host" };
        line(&units::plural(group.len() as u64, noun), group)
    }));
    lines
}

/// The model of a host's CPU, or of the GPU that the line is for.
fn processor(host: &HostStatus) -> Option<&str> {
    let gpu = host.gpu.as_deref().and_then(|gpu| gpu.split(", driver ").next());
    gpu.or(host.cpu.as_deref())
}

/// A host's name in `width` columns. A cluster's hosts share their domain and differ at the end of the rest.
fn host_name(name: &str, width: usize) -> String {
    let name = escape::line(name);
    let short = name
        .split_once('.')
        .filter(|_| name.chars().count() > width)
        .map_or(&*name, |(short, _)| short);
    units::cut(&String::from_iter(short.chars().rev()), width).chars().rev().collect()
}

/// A CPU's name without the words that tell none from another.
fn short(cpu: &str) -> String {
    let name = cpu
        .replace("(R)", "")
        .replace("(TM)", "")
        .replace("(family ", "(")
        .replace(", model ", "/");
    name.split(' ')
        .filter(|word| !["Intel", "Processor", "CPU", "NVIDIA", "GeForce", ""].contains(word))
        .collect::<Vec<_>>()
        .join(" ")
}

fn silent_runs(status: &Status<'_>) -> Vec<String> {
    // A GPU's run falls silent with the run that it is beside.
    let calls = status.campaign.runs.iter().filter(|each| each.run.beside.is_none());
    let silent: Vec<_> = calls.filter(|each| each.state == RunState::Silent).collect();
    let lines = silent.iter().take(MOST_LINES).map(|each| {
        let (shard, host) = (
            each.run.shard.unwrap_or(Shard::WHOLE),
            each.run.host_or_alias().unwrap_or("an unnamed host"),
        );
        let what = if shard == Shard::WHOLE {
            format!("run {}", each.run.id)
        } else {
            format!("shard {shard}")
        };
        format!(
            "silent     {what} on {}, last record {}",
            host_name(host, 24),
            age(status, each.last_record)
        )
    });
    let more = silent
        .len()
        .checked_sub(MOST_LINES + 1)
        .map(|more| format!("silent     {} more, which --format json lists", more + 1));
    lines.chain(more).collect()
}
