//! Keeping count of finished chunks, predicting the time left, and telling the caller.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::clock::WorkClock;
use super::dispatch::{Processor, Standing};
use super::schedule::{Sequence, Weights};
use super::workers::Computed;
use super::{Runner, machine};
use crate::base::{Progress, Work};

/// The least time between two reports.
const INTERVAL: Duration = Duration::from_millis(100);
/// No time left is given before this, since weighing the chunks would slow a small count.
const FIRST_FORECAST: Duration = Duration::from_millis(300);
/// If no chunk has been finished by this time, the plan's rule of thumb gives the time left.
const LATEST_FORECAST: Duration = Duration::from_secs(15);
/// Once each thread has had so many chunks, the clock shows how much of a CPU a thread really gets.
const WARM_CHUNKS: u64 = 10;
/// The pace of other calls is that of the last so much time, or of four of the longest chunks if that is more.
const RECENT: Duration = Duration::from_secs(60);

/// What the CPU, or the GPUs together, have finished in this round.
#[derive(Clone, Copy, Default)]
struct Finished {
    chunks: u64,
    weight: f64,
    seconds: f64,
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
    /// The time at work up to the last chunk. The wait for the check of a GPU is no part of it.
    finished_after: Option<Duration>,
    weights: Option<Weights<'a>>,
    /// The chunks that are not yet in `cpu` and `gpus`, since nothing has been weighed.
    unweighed: Vec<Computed>,
    cpu: Finished,
    gpus: Finished,
    /// The chunks that other calls have finished, and how many those were at some recent times.
    by_others: u64,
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

    /// Notes a chunk if one has been `computed`, and reports unless it has just done so.
    pub(super) fn take(&mut self, computed: Option<&Computed>) {
        if let Some(computed) = computed
            .filter(|computed| computed.standing == Standing::First && !self.now.is_complete())
        {
            self.now.add_chunk(computed.time, matches!(computed.job.processor, Processor::Gpu(_)));
            self.unweighed.extend(self.runner.options.on_progress.is_given().then_some(*computed));
            if self.now.is_complete() {
                self.finished_after = Some(self.clock.worked());
            }
        }
        if self.reported.elapsed() >= INTERVAL {
            self.report();
        }
    }

    /// Takes what a review has found to be `done`, by any call.
    pub(super) fn set_done(&mut self, done: &Progress) {
        let now = self.clock.worked();
        self.by_others += done.chunks_done.saturating_sub(self.now.chunks_done);
        self.by_others_at.push_back((now, self.by_others));
        self.now.set_done(done);
        self.finished_after = self.finished_after.filter(|_| done.is_complete());
    }

    /// The time left by the bare number of chunks, or the time so far if none has been finished.
    pub(super) fn time_left_at_pace(&mut self) -> Duration {
        let (done, elapsed) =
            (self.now.chunks_done.saturating_sub(self.before.chunks_done), self.clock.worked());
        let part = if done == 0 { 1.0 } else { self.now.chunks_left() as f64 / done as f64 };
        Duration::try_from_secs_f64(elapsed.as_secs_f64() * part).unwrap_or(Duration::MAX)
    }

    pub(super) fn report(&mut self) -> Progress {
        self.reported = Instant::now();
        let elapsed = self.finished_after.unwrap_or_else(|| self.clock.worked());
        self.now.elapsed = self.before.elapsed.saturating_add(elapsed);
        self.now.remaining = match self.now.is_complete() {
            true => Some(Duration::ZERO),
            false if elapsed >= FIRST_FORECAST && self.runner.options.on_progress.is_given() => {
                self.forecast(elapsed)
            }
            false => None,
        };
        self.runner.options.on_progress.call(&self.now);
        self.now
    }

    /// The time left after so much has `elapsed`. Earlier calls may have run on other machines, so their pace is not used.
    fn forecast(&mut self, elapsed: Duration) -> Option<Duration> {
        let weights =
            self.weights.get_or_insert_with(|| Weights::new(self.runner.plan, self.sequence));
        for Computed { job, time, .. } in self.unweighed.drain(..) {
            let finished = if matches!(job.processor, Processor::Gpu(_)) {
                &mut self.gpus
            } else {
                &mut self.cpu
            };
            finished.chunks += 1;
            finished.weight += weights.finish(job.chunk);
            finished.seconds += time.as_secs_f64();
        }
        let threads = self.now.threads as u64;
        let is_measured = Weights::is_enough(
            self.cpu.chunks + self.gpus.chunks,
            self.cpu.weight + self.gpus.weight,
        );
        if !is_measured && elapsed < LATEST_FORECAST {
            return None;
        }
        let cores = match self.cpu.chunks >= WARM_CHUNKS * threads || self.now.gpus > 0 {
            true => self.cpu.seconds / elapsed.as_secs_f64(),
            false => threads.min(machine::cpus() as u64) as f64,
        };
        let pace_of = |finished: Finished| {
            if finished.chunks == 0 { 0.0 } else { finished.weight / finished.seconds }
        };
        let mut pace = cores * pace_of(self.cpu) + self.now.gpus as f64 * pace_of(self.gpus);
        if !is_measured {
            let slowness = if self.work == Work::Audit { Work::AUDIT_SLOWNESS } else { 1 };
            let cores = threads.min(machine::cpus() as u64) as f64;
            pace = cores / (weights.seconds_by_rule() * f64::from(slowness));
        }

        let recent = RECENT.max(4 * self.now.longest_chunk);
        while self.by_others_at.get(1).is_some_and(|&(time, _)| time + recent < elapsed) {
            self.by_others_at.pop_front();
        }
        let (since, by_others) = self.by_others_at[0];
        pace += (self.by_others - by_others) as f64 / elapsed.saturating_sub(since).as_secs_f64();
        // Each thread is on average half way through a chunk.
        let left = weights.of_rest(self.now.chunks_left());
        Duration::try_from_secs_f64((left - threads as f64 / 2.0).max(left / 2.0) / pace).ok()
    }
}
