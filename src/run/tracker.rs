//! Keeping count of finished chunks, predicting the time left, and telling the caller.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::clock::WorkClock;
use super::dispatch::Agreement;
use super::schedule::{Sequence, Weights};
use super::workers::Computed;
use super::{Runner, machine};
use crate::base::{Progress, Work};

/// The least time between two reports.
const INTERVAL: Duration = Duration::from_millis(100);
/// No forecast is made before this time, because weighing the chunks would slow a small count.
const FIRST_FORECAST: Duration = Duration::from_millis(300);
/// If too few chunks are finished by this time, the forecast uses the plan's rule of thumb.
const LATEST_FORECAST: Duration = Duration::from_secs(15);
/// Once each thread has finished this many chunks, their CPU time shows how many cores are in use.
const WARM_CHUNKS: u64 = 10;
/// The speed of other calls is measured over this window, or over four of the longest chunks if
/// that is longer.
const RECENT: Duration = Duration::from_secs(60);

/// What the CPU, or the GPUs together, have finished in this round.
#[derive(Clone, Copy, Default)]
struct Finished {
    chunks: u64,
    weight: f64,
    seconds: f64,
}

impl Finished {
    /// Returns the weight that one core or one GPU finishes in a second.
    fn pace(self) -> f64 {
        if self.chunks == 0 { 0.0 } else { self.weight / self.seconds }
    }
}

/// Keeps the progress of one round of a call, and reports it.
pub(super) struct Tracker<'a> {
    runner: &'a Runner<'a>,
    sequence: &'a Sequence,
    work: Work,
    /// What had been done at the start.
    before: Progress,
    now: Progress,
    clock: WorkClock,
    reported: Instant,
    /// The time at work when the last chunk was finished. It excludes any wait for a GPU's check.
    finished_after: Option<Duration>,
    weights: Option<Weights<'a>>,
    /// The finished chunks that the next forecast must weigh and add to `cpu` or `gpus`.
    unweighed: Vec<Computed>,
    cpu: Finished,
    gpus: Finished,
    /// How many chunks other calls have finished during this round.
    by_others: u64,
    /// The values of `by_others` at some recent times, the oldest first.
    by_others_at: VecDeque<(Duration, u64)>,
}

impl<'a> Tracker<'a> {
    pub(super) fn start(
        runner: &'a Runner<'a>,
        sequence: &'a Sequence,
        work: Work,
        before: Progress,
    ) -> Self {
        let before = Progress { longest_chunk: runner.plan.longest_chunk(), ..before };
        let mut tracker = Self {
            runner,
            sequence,
            work,
            before,
            now: before,
            clock: WorkClock::start(),
            reported: Instant::now(),
            finished_after: None,
            weights: None,
            unweighed: Vec::new(),
            cpu: Finished::default(),
            gpus: Finished::default(),
            by_others: 0,
            by_others_at: VecDeque::from([(Duration::ZERO, 0)]),
        };
        tracker.report();
        tracker
    }

    /// Notes a chunk if one has been `computed`, and reports the progress if a report is due.
    pub(super) fn update(&mut self, computed: Option<&Computed>) {
        if let Some(computed) = computed
            && computed.agreement == Agreement::First
            && !self.now.is_complete()
        {
            self.now.add_chunk(computed.time, computed.job.processor.is_gpu());
            if self.runner.options.on_progress.is_given() {
                self.unweighed.push(*computed);
            }
            if self.now.is_complete() {
                self.finished_after = Some(self.clock.worked());
            }
        }
        if self.reported.elapsed() >= INTERVAL {
            self.report();
        }
    }

    /// Adopts the records' account of what is `done`, which includes the work of other calls.
    pub(super) fn set_done(&mut self, done: &Progress) {
        let now = self.clock.worked();
        self.by_others += done.chunks_done.saturating_sub(self.now.chunks_done);
        self.by_others_at.push_back((now, self.by_others));
        self.now.set_done(done);
        self.finished_after = self.finished_after.filter(|_| done.is_complete());
    }

    /// Roughly estimates the time left from the number of chunks alone. Until a chunk is finished,
    /// the estimate is the time so far.
    pub(super) fn time_left_at_pace(&mut self) -> Duration {
        let done = self.now.chunks_done.saturating_sub(self.before.chunks_done);
        let ratio = if done == 0 { 1.0 } else { self.now.chunks_left() as f64 / done as f64 };
        let seconds = self.clock.worked().as_secs_f64() * ratio;
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }

    /// Reports the progress to the caller's callback, and returns it.
    pub(super) fn report(&mut self) -> Progress {
        self.reported = Instant::now();
        let elapsed = self.finished_after.unwrap_or_else(|| self.clock.worked());
        self.now.elapsed = self.before.elapsed.saturating_add(elapsed);
        self.now.remaining = if self.now.is_complete() {
            Some(Duration::ZERO)
        } else if elapsed >= FIRST_FORECAST && self.runner.options.on_progress.is_given() {
            self.forecast(elapsed)
        } else {
            None
        };
        self.runner.options.on_progress.call(&self.now);
        self.now
    }

    /// Predicts the time left, `elapsed` into the round. Earlier calls may have run on other
    /// machines, so their speed is not used.
    fn forecast(&mut self, elapsed: Duration) -> Option<Duration> {
        let weights =
            self.weights.get_or_insert_with(|| Weights::new(self.runner.plan, self.sequence));
        for Computed { job, time, .. } in self.unweighed.drain(..) {
            let finished = if job.processor.is_gpu() { &mut self.gpus } else { &mut self.cpu };
            finished.chunks += 1;
            finished.weight += weights.finish(job.chunk);
            finished.seconds += time.as_secs_f64();
        }

        let threads = self.now.threads as u64;
        let most_cores = threads.min(machine::cpus() as u64) as f64;
        let chunks = self.cpu.chunks + self.gpus.chunks;
        let own_pace = if Weights::is_enough(chunks, self.cpu.weight + self.gpus.weight) {
            let can_measure_cores = self.cpu.chunks >= WARM_CHUNKS * threads || self.now.gpus > 0;
            let measured_cores = self.cpu.seconds / elapsed.as_secs_f64();
            let cores = if can_measure_cores { measured_cores } else { most_cores };
            cores * self.cpu.pace() + self.now.gpus as f64 * self.gpus.pace()
        } else if elapsed >= LATEST_FORECAST {
            most_cores / (weights.seconds_by_rule() * f64::from(self.work.slowness()))
        } else {
            return None;
        };

        // On average, each thread is half way through a chunk.
        let unfinished = weights.of_rest(self.now.chunks_left());
        let left = (unfinished - threads as f64 / 2.0).max(unfinished / 2.0);
        Duration::try_from_secs_f64(left / (own_pace + self.pace_of_others(elapsed))).ok()
    }

    /// Returns how many chunks a second the other calls have finished recently.
    fn pace_of_others(&mut self, elapsed: Duration) -> f64 {
        let window = RECENT.max(4 * self.now.longest_chunk);
        while self.by_others_at.get(1).is_some_and(|&(time, _)| time + window < elapsed) {
            self.by_others_at.pop_front();
        }
        let (since, finished_then) = self.by_others_at[0];
        (self.by_others - finished_then) as f64 / elapsed.saturating_sub(since).as_secs_f64()
    }
}
