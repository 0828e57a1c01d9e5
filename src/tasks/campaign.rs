//! Works out what the runs of a count are doing, and when the count will end.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use super::journals::Journals;
use crate::base::{Ending, Progress, Run, RunId, Shard, Work};
use crate::journal::{Mark, Record};
use crate::run::{Sequence, Weights};

/// The number of records that is enough to show how long the count's chunks take, and how fast a
/// run is.
const ENOUGH_RECORDS: u64 = 30;
/// The length of the latest period of a run's work over which its speed is measured.
const RECENT: Duration = Duration::from_secs(3600);

/// The state of a count that many runs may share, as [`Journals::campaign`] returns it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Campaign {
    /// The status of each run that the journals describe, the earliest first.
    pub runs: Vec<RunStatus>,
    /// The status of each host in order of name, each followed by its GPUs. All the runs that name
    /// no host come first, as one host.
    pub hosts: Vec<HostStatus>,
    /// The CPU time that the missing chunks need if CPUs compute them all. It is `None` until there
    /// is enough to estimate it from.
    pub cpu_time_left: Option<Duration>,
    /// The GPU time that the missing chunks need if GPUs compute them all. It is `None` until GPUs
    /// have finished enough chunks to estimate it from.
    pub gpu_time_left: Option<Duration>,
    /// The wall time that the missing chunks need at the recent speed of the running runs. It is
    /// `None` if the count is unfinished and no run is counting.
    pub time_left: Option<Duration>,
}

/// Whether a run is still working, as far as its journal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum RunState {
    /// The run's last record, or else its start, is recent in relation to the time that a chunk
    /// takes.
    Running,
    /// The run has written nothing recently, although it has not said that it ended and its work is
    /// unfinished. It may have been killed.
    Silent,
    /// The run ended early, or a later run has taken its place.
    Stopped,
    /// The run finished its work, or other runs have finished its shard.
    Finished,
}

/// The status of one run of a count.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunStatus {
    /// The description of the run.
    pub run: Run,
    /// Whether the run is still working.
    pub state: RunState,
    /// When the run's process wrote its last record, by its host's clock. It is `None` if the run
    /// has no records, or no start time.
    pub last_record: Option<SystemTime>,
    /// The totals of this run's records.
    totals: Totals,
    /// The totals of all the runs of this run's process, which share a clock.
    process_totals: Totals,
}

/// The status of one host of a count, or of one GPU in a host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostStatus {
    /// The name or the alias of the host, if its runs give one.
    pub host: Option<String>,
    /// The CPU's model, as the host's latest run gives it.
    pub cpu: Option<String>,
    /// The model and the driver of the GPU, if this is the status of a GPU.
    pub gpu: Option<String>,
    /// The [id](crate::machine::Gpu::id) of the GPU, if this is the status of a GPU.
    pub device: Option<String>,
    /// The number of runs that the host or the GPU has had.
    pub runs: usize,
    /// The number of runs that are [running](RunState::Running).
    pub running: usize,
    /// The number of runs that are [silent](RunState::Silent).
    pub silent: usize,
    /// The relative speed: the chunks that each thread finishes in a given time, divided by that
    /// figure for the median host. A GPU is compared with the median GPU. It is `None` until there
    /// are enough records.
    pub pace: Option<f64>,
    /// When the host or the GPU last wrote a record.
    pub last_record: Option<SystemTime>,
}

/// The sums over some records, whether or not they are dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Totals {
    records: u64,
    cpu_micros: u64,
    wall_micros: u64,
    /// The longest time of any one chunk, or between two records.
    longest_micros: u64,
}

impl Totals {
    /// Returns the totals of one `record`.
    fn of(record: &Record) -> Self {
        let &Record { cpu_micros, wall_micros, .. } = record;
        Self { records: 1, cpu_micros, wall_micros, longest_micros: cpu_micros.max(wall_micros) }
    }

    fn add(&mut self, other: Totals) {
        self.records += other.records;
        self.cpu_micros = self.cpu_micros.saturating_add(other.cpu_micros);
        self.wall_micros = self.wall_micros.saturating_add(other.wall_micros);
        self.longest_micros = self.longest_micros.max(other.longest_micros);
    }
}

/// The work that a count has left, and what it is expected to cost.
struct WorkLeft {
    /// The amount of work, in chunks of the mean effort.
    chunks: f64,
    /// The seconds that one thread takes for a chunk of the mean effort, if that is known.
    cpu_seconds: Option<f64>,
    /// The seconds that one GPU takes for a chunk of the mean effort, if that is known.
    gpu_seconds: Option<f64>,
}

impl Journals {
    /// Returns the state of the runs and the hosts at the time `now`, and estimates the time that
    /// is left. It judges only by the journals, as they were when they were read.
    pub fn campaign(&self, now: SystemTime) -> Campaign {
        let runs = self.run_statuses(now);
        let progress = self.progress();
        let counting: Vec<&RunStatus> = runs
            .iter()
            .filter(|status| status.state == RunState::Running && status.run.is_count())
            .collect();
        let left = self.work_left(&progress, !counting.is_empty());
        let speed_of = |status: &RunStatus| {
            let seconds =
                if status.run.gpu.is_some() { left.gpu_seconds } else { left.cpu_seconds };
            self.chunks_per_second(status, seconds)
        };
        let speed: f64 = counting.into_iter().filter_map(speed_of).sum();
        let time_left = |seconds_per_chunk: Option<f64>| {
            if progress.is_complete() {
                return Some(Duration::ZERO);
            }
            Duration::try_from_secs_f64(left.chunks * seconds_per_chunk?).ok()
        };
        Campaign {
            hosts: host_statuses(&runs),
            runs,
            cpu_time_left: time_left(left.cpu_seconds),
            gpu_time_left: time_left(left.gpu_seconds),
            time_left: time_left(Some(1.0 / speed)),
        }
    }

    /// Estimates the work that is left. If the count `is_running` and too few chunks are done to
    /// time them, the plan's rule of thumb gives the time of a chunk on a CPU.
    fn work_left(&self, progress: &Progress, is_running: bool) -> WorkLeft {
        let chunks_on_cpus = progress.chunks_done - progress.chunks_on_gpus;
        let mut left = progress.chunks_left() as f64;
        let mut work_on_cpus = chunks_on_cpus as f64;
        let mut work_on_gpus = progress.chunks_on_gpus as f64;
        let mut rule_of_thumb = None;
        // The first chunks to finish are not typical, so they are weighted by their efforts.
        if progress.chunks_done <= Weights::MOST && !progress.is_complete() {
            let plan = &*self.id.plan();
            let mut weights = Weights::new(plan, &Sequence::whole(plan));
            work_on_cpus = 0.0;
            work_on_gpus = 0.0;
            for record in self.chunks().map(|chunk| chunk.timed()) {
                let work = weights.finish(record.chunk);
                if self.records().is_on_gpu(record.run) {
                    work_on_gpus += work;
                } else {
                    work_on_cpus += work;
                }
            }
            left = weights.of_rest(progress.chunks_left());
            rule_of_thumb = is_running.then(|| weights.seconds_by_rule());
        }
        let measured = |chunks: u64, work: f64, time: Duration| {
            Weights::is_enough(chunks, work).then(|| time.as_secs_f64() / work)
        };
        let mut cpu_seconds = measured(chunks_on_cpus, work_on_cpus, progress.cpu_time);
        let gpu_seconds = measured(progress.chunks_on_gpus, work_on_gpus, progress.gpu_time);
        if cpu_seconds.is_none() && gpu_seconds.is_none() {
            cpu_seconds = rule_of_thumb;
        }
        WorkLeft { chunks: left, cpu_seconds, gpu_seconds }
    }

    /// Returns the status of each described run at the time `now`, the earliest run first.
    fn run_statuses(&self, now: SystemTime) -> Vec<RunStatus> {
        let records = self.records();
        let mut run_totals = HashMap::<RunId, Totals>::new();
        let mut counted_records = 0;
        let mut longest_micros = 0;
        for record in records.iter().chain(records.hidden()) {
            run_totals.entry(record.run).or_default().add(Totals::of(&record));
            if !record.is_audit {
                counted_records += 1;
                longest_micros = record.cpu_micros.max(longest_micros);
            }
        }
        let mut longest_chunk = Duration::from_micros(longest_micros);
        if counted_records < ENOUGH_RECORDS {
            longest_chunk = longest_chunk.max(self.start.longest_chunk);
        }
        let mut process_totals = HashMap::<RunId, Totals>::new();
        for run in records.described_runs() {
            let own = *run_totals.entry(run.id).or_default();
            process_totals.entry(run.call()).or_default().add(own);
        }

        let mut runs: Vec<&Run> = records.described_runs().collect();
        runs.sort_by(|a, b| a.started.cmp(&b.started));
        let latest_in_role: HashMap<_, RunId> =
            runs.iter().map(|run| (role(run), run.call())).collect();
        let mut missing_by_split = HashMap::new();
        let mut is_shard_done = |run: &Run| {
            let shard = run.shard.unwrap_or(Shard::WHOLE);
            let again = run.work == Some(Work::Again);
            let missing = missing_by_split
                .entry((shard.total(), again))
                .or_insert_with(|| self.missing(shard, again));
            run.work != Some(Work::Audit) && missing[shard.index() as usize - 1] == 0
        };
        let status = |run: &Run| {
            // The runs of one process start and end together, so the process is what is judged.
            let totals = process_totals[&run.call()];
            let last_activity = self.last_activity(run, totals);
            let allowed_silence =
                run.longest_silence(longest_chunk, Duration::from_micros(totals.longest_micros));
            let is_recent = last_activity.is_some_and(|time| {
                now.duration_since(time).unwrap_or_else(|ahead| ahead.duration()) <= allowed_silence
            });
            let last_mark = records.marks(run.call()).next_back();
            let state = match last_mark.and_then(|mark| mark.ending) {
                Some(Ending::Finished) => RunState::Finished,
                Some(Ending::Stopped) => RunState::Stopped,
                // The runs of earlier releases have no `work`, and never say that they have ended.
                None if is_recent && run.work.is_some() => RunState::Running,
                None if is_shard_done(run) => RunState::Finished,
                None if is_recent => RunState::Running,
                None if run.work.is_none() || latest_in_role[&role(run)] != run.call() => {
                    RunState::Stopped
                }
                None => RunState::Silent,
            };
            RunStatus {
                run: run.clone(),
                state,
                last_record: last_activity.filter(|_| run_totals[&run.id].records > 0),
                totals: run_totals[&run.id],
                process_totals: totals,
            }
        };
        runs.into_iter().map(status).collect()
    }

    /// Returns when the process of `run`, which has these `totals`, wrote its last record. If it
    /// has no records, this is when it started.
    fn last_activity(&self, run: &Run, totals: Totals) -> Option<SystemTime> {
        let started = humantime::parse_rfc3339(run.started.as_deref()?).ok()?;
        let last_mark = self.records().marks(run.call()).next_back();
        let paused_micros = last_mark.map_or(0, |mark| mark.paused_micros);
        let since_start = Duration::from_micros(totals.wall_micros.saturating_add(paused_micros));
        let time = started.checked_add(since_start)?;
        // A host's clock may be ahead, but no record is later than the last change to its file.
        let modified = self.records().time_of_change(run.call());
        Some(modified.map_or(time, |modified| time.min(modified)))
    }

    /// Returns the recent speed of a run, in chunks a second. Until its process has enough records
    /// to measure that, each thread or GPU is assumed to need `chunk_seconds` for a chunk.
    fn chunks_per_second(&self, status: &RunStatus, chunk_seconds: Option<f64>) -> Option<f64> {
        let RunStatus { run, totals: own, process_totals: process, .. } = status;
        let threads = u64::from(run.threads.unwrap_or(1));
        // The first chunks to finish are the quickest, so each thread must have finished a few.
        let enough = ENOUGH_RECORDS.max(4 * threads);
        let since = |mark: Mark| {
            let records = process.records.saturating_sub(mark.records);
            let micros = process.wall_micros.saturating_sub(mark.worked_micros);
            (records, Duration::from_micros(micros))
        };
        // The speed is measured from the latest mark that is far enough back, or else from the
        // start.
        let latest_first = self.records().marks(run.call()).rev();
        let (records, time) = latest_first
            .map(since)
            .find(|&(records, time)| records >= enough && time >= RECENT)
            .unwrap_or(since(Mark::default()));
        if records >= enough {
            let share_of_process = own.records as f64 / process.records as f64;
            Some(records as f64 / time.as_secs_f64() * share_of_process)
        } else if records >= 2 * threads {
            let busy_threads = own.cpu_micros as f64 / process.wall_micros as f64;
            Some(busy_threads / chunk_seconds?)
        } else {
            Some(threads as f64 / chunk_seconds?)
        }
    }
}

/// Returns a key that a later run shares with `run` if it takes that run's place: the kind of work
/// and the shard. Runs of the whole count share their work, so their key also has the host.
fn role(run: &Run) -> (Option<Work>, Option<Shard>, Option<String>) {
    let is_whole = run.shard.is_none_or(|shard| shard == Shard::WHOLE);
    let host = if is_whole { run.host_or_alias() } else { None };
    (run.work, run.shard, host.map(str::to_ascii_lowercase))
}

/// Groups `runs`, which are in order of their start, by host and GPU.
fn host_statuses(runs: &[RunStatus]) -> Vec<HostStatus> {
    let mut by_host = BTreeMap::<_, Vec<&RunStatus>>::new();
    for status in runs {
        let run = &status.run;
        by_host.entry((run.host_or_alias(), &run.gpu, &run.device)).or_default().push(status);
    }
    let mut hosts: Vec<HostStatus> = by_host.values().map(|runs| host_status(runs)).collect();
    for is_gpu in [false, true] {
        let alike = hosts.iter_mut().filter(|host| host.gpu.is_some() == is_gpu);
        let mut speeds: Vec<&mut f64> = alike.filter_map(|host| host.pace.as_mut()).collect();
        speeds.sort_by(|a, b| a.total_cmp(b));
        if let Some(&&mut median) = speeds.get(speeds.len() / 2) {
            for speed in speeds {
                *speed /= median;
            }
        }
    }
    hosts
}

/// Sums up the `runs` of one host or GPU. The `pace` of the result is in chunks for each
/// microsecond of one thread, and has yet to be divided by the median.
fn host_status(runs: &[&RunStatus]) -> HostStatus {
    let mut records = 0;
    let mut thread_micros = 0.0;
    for status in runs.iter().filter(|status| !status.run.is_audit()) {
        let RunStatus { run, totals, process_totals, .. } = status;
        records += totals.records;
        // If a process has other runs, as on GPUs, its threads may have been idle, so the wall time
        // says nothing about their speed.
        thread_micros += match run.threads {
            Some(threads) if totals == process_totals => {
                f64::from(threads) * totals.wall_micros as f64
            }
            _ => totals.cpu_micros as f64,
        };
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
}
