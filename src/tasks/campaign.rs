//! What the runs of a count are doing, and when it will end.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use super::Journals;
use crate::base::{Ending, Progress, Run, RunId, Shard, Work};
use crate::journal::Record;
use crate::run::{Sequence, Weights};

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
    /// Each host by name, and after it each of its GPUs. Runs that name no host come first, as one.
    pub hosts: Vec<HostStatus>,
    /// The CPU time that the missing chunks need if CPUs compute them all, once those have done enough to tell.
    pub cpu_time_left: Option<Duration>,
    /// The time on GPUs that they need if GPUs compute them all, likewise.
    pub gpu_time_left: Option<Duration>,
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
    /// It ended early, or a later run has taken its place.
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
    /// Those of all the runs of its call, which share a clock.
    call_totals: Totals,
}

/// One host of a campaign, or one GPU of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostStatus {
    /// Its name.
    pub host: Option<String>,
    /// The CPU of its latest run.
    pub cpu: Option<String>,
    /// The model and the driver of the GPU, if it is one.
    pub gpu: Option<String>,
    /// That GPU's [id](crate::machine::Gpu::id).
    pub device: Option<String>,
    /// How many runs it has had.
    pub runs: usize,
    /// How many of them are running.
    pub running: usize,
    /// How many are silent.
    pub silent: usize,
    /// The chunks that each of its threads does in a given time, over those of the median host. A GPU is
    /// set against the median GPU. It is known once there are enough records.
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

impl Totals {
    fn add(&mut self, record: &Record) {
        self.records += 1;
        self.cpu_micros = self.cpu_micros.saturating_add(record.cpu_micros);
        self.wall_micros = self.wall_micros.saturating_add(record.wall_micros);
        self.longest_micros = self.longest_micros.max(record.cpu_micros).max(record.wall_micros);
    }

    fn add_totals(&mut self, other: &Totals) {
        self.records += other.records;
        self.cpu_micros = self.cpu_micros.saturating_add(other.cpu_micros);
        self.wall_micros = self.wall_micros.saturating_add(other.wall_micros);
        self.longest_micros = self.longest_micros.max(other.longest_micros);
    }
}

impl Journals {
    /// The state of the runs and the hosts, as it is at the time `now`.
    pub fn campaign(&self, now: SystemTime) -> Campaign {
        let (runs, progress) = (self.run_statuses(now), self.progress());
        let counting =
            runs.iter().filter(|status| status.state == RunState::Running && status.run.is_count());
        let (left, [cpu_seconds, gpu_seconds]) =
            self.work_left(&progress, counting.clone().next().is_some());
        let paces = counting.filter_map(|status| {
            self.chunks_per_second(
                status,
                if status.run.gpu.is_some() { gpu_seconds } else { cpu_seconds },
            )
        });
        let pace: f64 = paces.sum();
        let time = |seconds: Option<f64>| match progress.is_complete() {
            true => Some(Duration::ZERO),
            false => Duration::try_from_secs_f64(left * seconds?).ok(),
        };
        Campaign {
            hosts: hosts(&runs),
            runs,
            cpu_time_left: time(cpu_seconds),
            gpu_time_left: time(gpu_seconds),
            time_left: time(Some(1.0 / pace)),
        }
    }

    /// The work that is left, in chunks of the mean effort, and the seconds that a thread and a GPU take for one
    /// of those if that is known. While a count `is_live`, a rule of thumb stands in until its first chunks are done.
    fn work_left(&self, progress: &Progress, is_live: bool) -> (f64, [Option<f64>; 2]) {
        let chunks = [progress.chunks_done - progress.chunks_on_gpus, progress.chunks_on_gpus];
        let (mut left, mut done, mut by_rule) =
            (progress.chunks_left() as f64, chunks.map(|chunks| chunks as f64), None);
        if progress.chunks_done <= Weights::MOST && !progress.is_complete() {
            let plan = &*self.id.plan();
            let mut weights = Weights::new(plan, &Sequence::whole(plan));
            done = [0.0; 2];
            for record in self.chunks().map(|chunk| chunk.timed()) {
                done[usize::from(self.records().is_on_gpu(record.run))] +=
                    weights.finish(record.chunk);
            }
            left = weights.of_rest(progress.chunks_left());
            by_rule = is_live.then(|| weights.seconds_by_rule());
        }
        let times = [progress.cpu_time, progress.gpu_time];
        let [cpu, gpu] = [0, 1].map(|kind| {
            Weights::is_enough(chunks[kind], done[kind])
                .then(|| times[kind].as_secs_f64() / done[kind])
        });
        (left, [cpu.or(by_rule.filter(|_| gpu.is_none())), gpu])
    }

    fn run_statuses(&self, now: SystemTime) -> Vec<RunStatus> {
        let (mut own_totals, mut longest, mut records) = (HashMap::<RunId, Totals>::new(), 0, 0);
        for record in self.records().iter().chain(self.records().hidden()) {
            own_totals.entry(record.run).or_default().add(&record);
            if !record.is_audit {
                (longest, records) = (record.cpu_micros.max(longest), records + 1);
            }
        }
        let mut call_totals = HashMap::<RunId, Totals>::new();
        for run in self.records().described_runs() {
            let own = own_totals.entry(run.id).or_default();
            call_totals.entry(run.call()).or_default().add_totals(own);
        }
        let by_rule =
            if records < ENOUGH_RECORDS { self.start.longest_chunk } else { Duration::ZERO };
        let longest = Duration::from_micros(longest).max(by_rule);

        let mut runs: Vec<&Run> = self.records().described_runs().collect();
        runs.sort_by(|a, b| a.started.cmp(&b.started));
        // Runs that have no shard share their work, so only a later one on the same host can have taken one's place.
        let place = |run: &Run| {
            let host =
                run.host_or_alias().filter(|_| run.shard.is_none_or(|shard| shard == Shard::WHOLE));
            (run.work, run.shard, host.map(str::to_ascii_lowercase))
        };
        let latest: HashMap<_, RunId> = runs.iter().map(|run| (place(run), run.call())).collect();
        let mut unfinished = HashMap::new();
        let mut is_done = |shard: Shard, work: Option<Work>| {
            let again = work == Some(Work::Again);
            let missing = unfinished
                .entry((shard.total(), again))
                .or_insert_with(|| self.missing(shard, again));
            work != Some(Work::Audit) && missing[shard.index() as usize - 1] == 0
        };
        let status = |run: &Run| {
            // The runs of one call live and end together.
            let totals = call_totals[&run.call()];
            let mark = self.records().marks(run.call()).next_back();
            let since_start =
                totals.wall_micros.saturating_add(mark.map_or(0, |mark| mark.paused_micros));
            let started =
                run.started.as_deref().and_then(|time| humantime::parse_rfc3339(time).ok());
            let last_sign =
                started.and_then(|time| time.checked_add(Duration::from_micros(since_start)));
            // A host's clock may be ahead, and no record is later than the last change to its file.
            let changed = self.records().time_of_change(run.call());
            let last_sign = last_sign.map(|time| changed.map_or(time, |changed| time.min(changed)));
            let patience =
                run.longest_silence(longest, Duration::from_micros(totals.longest_micros));
            let is_recent = last_sign.is_some_and(|time| {
                now.duration_since(time).unwrap_or_else(|ahead| ahead.duration()) <= patience
            });
            let state = match mark.and_then(|mark| mark.ending) {
                Some(Ending::Finished) => RunState::Finished,
                Some(Ending::Stopped) => RunState::Stopped,
                // Earlier releases name no work, and never say that they have ended.
                None if is_recent && run.work.is_some() => RunState::Running,
                None if is_done(run.shard.unwrap_or(Shard::WHOLE), run.work) => RunState::Finished,
                None if is_recent => RunState::Running,
                None if run.work.is_none() || latest[&place(run)] != run.call() => {
                    RunState::Stopped
                }
                None => RunState::Silent,
            };
            RunStatus {
                run: run.clone(),
                state,
                last_record: last_sign.filter(|_| own_totals[&run.id].records > 0),
                totals: own_totals[&run.id],
                call_totals: totals,
            }
        };
        runs.into_iter().map(status).collect()
    }

    /// A run's recent pace. Until its call has one, its threads or its GPU are taken to need `chunk_seconds` for a chunk.
    fn chunks_per_second(
        &self,
        RunStatus { run, totals: own, call_totals: totals, .. }: &RunStatus,
        chunk_seconds: Option<f64>,
    ) -> Option<f64> {
        let threads = u64::from(run.threads.unwrap_or(1));
        // The first chunks to finish are the quickest, so each thread must have had a few.
        let enough = ENOUGH_RECORDS.max(4 * threads);
        let since = |records: u64, micros: u64| {
            (
                totals.records.saturating_sub(records),
                Duration::from_micros(totals.wall_micros.saturating_sub(micros)),
            )
        };
        let mut spans = self
            .records()
            .marks(run.call())
            .rev()
            .map(|mark| since(mark.records, mark.worked_micros));
        let (records, time) = spans
            .find(|&(records, time)| records >= enough && time >= RECENT)
            .unwrap_or(since(0, 0));
        if records >= enough {
            Some(records as f64 / time.as_secs_f64() * (own.records as f64 / totals.records as f64))
        } else if records >= 2 * threads {
            Some(own.cpu_micros as f64 / totals.wall_micros as f64 / chunk_seconds?)
        } else {
            Some(threads as f64 / chunk_seconds?)
        }
    }
}

fn hosts(runs: &[RunStatus]) -> Vec<HostStatus> {
    let mut by_host = BTreeMap::<_, Vec<&RunStatus>>::new();
    for status in runs {
        let run = &status.run;
        by_host.entry((run.host_or_alias(), &run.gpu, &run.device)).or_default().push(status);
    }
    let host = |runs: Vec<&RunStatus>| {
        let (mut records, mut thread_micros) = (0, 0.0);
        for RunStatus { run, totals, call_totals, .. } in
            runs.iter().filter(|status| !status.run.is_audit())
        {
            records += totals.records;
            // Beside GPUs the threads may be idle, so the clock says nothing of their pace.
            let busy_threads = run.threads.filter(|_| totals == call_totals);
            thread_micros += busy_threads.map_or(totals.cpu_micros as f64, |threads| {
                f64::from(threads) * totals.wall_micros as f64
            });
        }
        let in_state = |state: RunState| runs.iter().filter(|status| status.state == state).count();
        let latest = &runs[runs.len() - 1].run;
        HostStatus {
            host: latest.host_or_alias().map(str::to_owned),
            cpu: latest.cpu.clone(),
            gpu: latest.gpu.clone(),
            device: latest.device.clone(),
            runs: runs.len(),
            running: in_state(RunState::Running),
            silent: in_state(RunState::Silent),
            pace: (records >= ENOUGH_RECORDS && thread_micros > 0.0)
                .then(|| records as f64 / thread_micros),
            last_record: runs.iter().filter_map(|status| status.last_record).max(),
        }
    };
    let mut hosts: Vec<HostStatus> = by_host.into_values().map(host).collect();
    for is_gpu in [false, true] {
        let alike = hosts.iter_mut().filter(|host| host.gpu.is_some() == is_gpu);
        let mut paces: Vec<&mut f64> = alike.filter_map(|host| host.pace.as_mut()).collect();
        paces.sort_by(|a, b| a.total_cmp(b));
        if let Some(&&mut median) = paces.get(paces.len() / 2) {
            paces.into_iter().for_each(|pace| *pace /= median);
        }
    }
    hosts
}
