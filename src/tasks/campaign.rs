//! What the runs of a count are doing, and when it will end.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use super::Journals;
use crate::base::{Ending, Run, RunId, Shard, Work};

/// A run is silent once it has had no record for this many of the longest chunks,
const SILENT_CHUNKS: u32 = 3;
/// and this much more, for clocks that differ and for a file server's delay.
const SILENT_SLACK: Duration = Duration::from_secs(10);
/// So many records show how long the count's chunks are, and how fast a run goes.
const ENOUGH_RECORDS: u64 = 30;
/// A run's pace is that of about its last so much time at work.
const RECENT: Duration = Duration::from_secs(3600);

/// The state of a count that many runs share.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Campaign {
    /// Each run that is described, the earliest first.
    pub runs: Vec<RunStatus>,
    /// Each host, by name. Runs that name none come first, as one host.
    pub hosts: Vec<HostStatus>,
    /// The CPU time that the missing chunks need, once enough are done to tell.
    pub cpu_time_left: Option<Duration>,
    /// The time that they need at the recent pace of the runs that are alive, if any is.
    pub time_left: Option<Duration>,
}

/// Whether a run is at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum RunState {
    /// Its last record, or its start, is recent for the length of a chunk.
    Running,
    /// It is not recent, but the run has not said that it ended, and its shard needs it.
    Silent,
    /// It ended early, or a later run has taken its shard over.
    Stopped,
    /// Its shard is done.
    Finished,
}

/// One run of a campaign.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunStatus {
    /// The run.
    pub run: Run,
    /// Its state.
    pub state: RunState,
    /// When it wrote its last record, by its own clock.
    pub last_record: Option<SystemTime>,
    totals: Totals,
}

/// One host of a campaign.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostStatus {
    /// Its name.
    pub host: Option<String>,
    /// The CPU of its latest run.
    pub cpu: Option<String>,
    /// How many runs it has had.
    pub runs: usize,
    /// How many of them are running.
    pub running: usize,
    /// How many are silent.
    pub silent: usize,
    /// The chunks that each of its threads does in a given time, over those of the median host. It is
    /// known once the host has enough records.
    pub pace: Option<f64>,
    /// When it wrote its last record.
    pub last_record: Option<SystemTime>,
}

/// What one run's records add up to, dropped or not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Totals {
    records: u64,
    cpu_micros: u64,
    wall_micros: u64,
    /// The longest of its chunks and of its waits for one.
    longest_micros: u64,
}

impl Journals {
    /// The state of the runs and the hosts, as it is at the time `now`.
    pub fn campaign(&self, now: SystemTime) -> Campaign {
        let (runs, progress) = (self.run_statuses(now), self.progress());
        let (done, left) =
            (progress.chunks_done as f64, (progress.chunks_total - progress.chunks_done) as f64);
        let chunk_seconds = progress.cpu_time.as_secs_f64() / done;
        let counting =
            runs.iter().filter(|status| status.state == RunState::Running && is_count(&status.run));
        let pace: f64 = counting.map(|status| self.chunks_per_second(status, chunk_seconds)).sum();
        let is_known = progress.supports_estimate(progress.chunks_done, progress.cpu_time);
        let time = |seconds: f64| match progress.is_complete() {
            true => Some(Duration::ZERO),
            false => Duration::try_from_secs_f64(seconds).ok().filter(|_| is_known),
        };
        Campaign {
            hosts: hosts(&runs),
            runs,
            cpu_time_left: time(left * chunk_seconds),
            time_left: time(left / pace),
        }
    }

    pub(super) fn run_statuses(&self, now: SystemTime) -> Vec<RunStatus> {
        let (mut totals, mut longest, mut records) = (HashMap::<RunId, Totals>::new(), 0, 0);
        for record in self.records.iter().chain(self.records.dropped()) {
            let totals = totals.entry(record.run).or_default();
            totals.records += 1;
            totals.cpu_micros = totals.cpu_micros.saturating_add(record.cpu_micros);
            totals.wall_micros = totals.wall_micros.saturating_add(record.wall_micros);
            totals.longest_micros =
                totals.longest_micros.max(record.cpu_micros).max(record.wall_micros);
            if !record.is_audit {
                (longest, records) = (record.cpu_micros.max(longest), records + 1);
            }
        }
        let by_rule =
            if records < ENOUGH_RECORDS { self.start.longest_chunk } else { Duration::ZERO };
        let longest = Duration::from_micros(longest).max(by_rule);

        let mut runs: Vec<&Run> = self.records.described_runs().collect();
        runs.sort_by(|a, b| a.started.cmp(&b.started));
        let latest: HashMap<_, RunId> =
            runs.iter().map(|run| ((run.work, run.shard), run.id)).collect();
        let mut unfinished = HashMap::new();
        let mut is_done = |shard: Shard, work: Option<Work>| {
            let again = work == Some(Work::Again);
            let missing = unfinished
                .entry((shard.total(), again))
                .or_insert_with(|| self.missing(shard, again));
            work != Some(Work::Audit) && missing[shard.index() as usize - 1] == 0
        };
        let status = |run: &Run| {
            let (totals, mark) = (
                totals.get(&run.id).copied().unwrap_or_default(),
                self.records.marks(run.id).next_back(),
            );
            let since_start =
                totals.wall_micros.saturating_add(mark.map_or(0, |mark| mark.paused_micros));
            let started =
                run.started.as_deref().and_then(|time| humantime::parse_rfc3339(time).ok());
            let last_sign =
                started.and_then(|time| time.checked_add(Duration::from_micros(since_start)));
            let slowness = if run.work == Some(Work::Audit) { Work::AUDIT_SLOWNESS } else { 1 };
            let chunk =
                longest.saturating_mul(slowness).max(Duration::from_micros(totals.longest_micros));
            let patience = chunk.saturating_mul(SILENT_CHUNKS).saturating_add(SILENT_SLACK);
            let is_recent = last_sign
                .is_some_and(|time| now.duration_since(time).unwrap_or_default() <= patience);
            let state = match mark.and_then(|mark| mark.ending) {
                Some(Ending::Finished) => RunState::Finished,
                Some(Ending::Stopped) => RunState::Stopped,
                // Earlier releases name no work, and never say that they have ended.
                None if is_recent && run.work.is_some() => RunState::Running,
                None if is_done(run.shard.unwrap_or(Shard::WHOLE), run.work) => RunState::Finished,
                None if is_recent => RunState::Running,
                None if run.work.is_none() || latest[&(run.work, run.shard)] != run.id => {
                    RunState::Stopped
                }
                None => RunState::Silent,
            };
            RunStatus {
                run: run.clone(),
                state,
                last_record: last_sign.filter(|_| totals.records > 0),
                totals,
            }
        };
        runs.into_iter().map(status).collect()
    }

    /// A run's recent pace. Until it has one, its threads are taken to need `chunk_seconds` for a chunk.
    fn chunks_per_second(
        &self,
        RunStatus { run, totals, .. }: &RunStatus,
        chunk_seconds: f64,
    ) -> f64 {
        let threads = u64::from(run.threads.unwrap_or(1));
        // The first chunks to finish are the quickest, so each thread must have had a few.
        let enough = ENOUGH_RECORDS.max(4 * threads);
        let since = |records: u64, micros: u64| {
            (
                totals.records.saturating_sub(records),
                Duration::from_micros(totals.wall_micros.saturating_sub(micros)),
            )
        };
        let mut spans =
            self.records.marks(run.id).rev().map(|mark| since(mark.records, mark.worked_micros));
        let (records, time) = spans
            .find(|&(records, time)| records >= enough && time >= RECENT)
            .unwrap_or(since(0, 0));
        if records >= enough {
            records as f64 / time.as_secs_f64()
        } else if records >= 2 * threads {
            totals.cpu_micros as f64 / totals.wall_micros as f64 / chunk_seconds
        } else {
            threads as f64 / chunk_seconds
        }
    }
}

/// Whether `run` computes chunks that have no record.
fn is_count(run: &Run) -> bool {
    run.work.map_or(run.simd.as_deref() != Some("plain"), |work| work == Work::Count)
}

fn hosts(runs: &[RunStatus]) -> Vec<HostStatus> {
    let mut by_host = BTreeMap::<Option<&str>, Vec<&RunStatus>>::new();
    runs.iter()
        .for_each(|status| by_host.entry(status.run.host_or_alias()).or_default().push(status));
    let host = |(host, runs): (Option<&str>, Vec<&RunStatus>)| {
        let (mut records, mut thread_micros) = (0, 0.0);
        for RunStatus { run, totals, .. } in
            runs.iter().filter(|status| status.run.simd.as_deref() != Some("plain"))
        {
            records += totals.records;
            thread_micros += run.threads.map_or(totals.cpu_micros as f64, |threads| {
                f64::from(threads) * totals.wall_micros as f64
            });
        }
        let in_state = |state: RunState| runs.iter().filter(|status| status.state == state).count();
        HostStatus {
            host: host.map(str::to_owned),
            cpu: runs.last().and_then(|status| status.run.cpu.clone()),
            runs: runs.len(),
            running: in_state(RunState::Running),
            silent: in_state(RunState::Silent),
            pace: (records >= ENOUGH_RECORDS && thread_micros > 0.0)
                .then(|| records as f64 / thread_micros),
            last_record: runs.iter().filter_map(|status| status.last_record).max(),
        }
    };
    let mut hosts: Vec<HostStatus> = by_host.into_iter().map(host).collect();
    let mut paces: Vec<f64> = hosts.iter().filter_map(|host| host.pace).collect();
    paces.sort_by(f64::total_cmp);
    hosts
        .iter_mut()
        .for_each(|host| host.pace = host.pace.map(|pace| pace / paces[paces.len() / 2]));
    hosts
}
