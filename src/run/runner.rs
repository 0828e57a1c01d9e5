//! The one loop that computes a plan's chunks, whatever the plan.
//!
//! A call works in *rounds*, each under new runs, until a review of its records finds nothing more for it to do.
//! One round is usual. Another follows if the call's own work needs a second run, or needs other hardware.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use super::agenda::{Assignment, Review};
use super::dispatch::{Dispatcher, Processor, Sharing, Standing};
use super::recorder::Recorder;
use super::schedule::{Queue, Sequence, poll_interval};
use super::team::Team;
use super::tracker::Tracker;
use super::workers::{Computed, Workers};
use super::{Executor, Options, machine, ready_gpus};
use crate::base::{Ending, Error, Gpu, GpuProblem, Progress, Run, Work, thread_cpu_time};
use crate::count::Plan;
use crate::journal::{Ledger, Records, Warning};

/// A plan, and what to compute it with.
pub(crate) struct Runner<'a> {
    pub(crate) plan: &'a dyn Plan,
    pub(crate) executor: &'a Executor,
    pub(crate) options: &'a Options,
}

impl<'a> Runner<'a> {
    /// Computes all of `sequence` on the CPU, and keeps no journal. It gives each chunk with its value, and what they took.
    pub(crate) fn values(
        &self,
        sequence: &Sequence,
    ) -> Result<(Vec<(u64, u128)>, Progress), Error> {
        let workers = Workers::new(self.plan, self.executor, sequence.len(), Vec::new())?;
        let start = Progress {
            chunks_total: sequence.len(),
            threads: workers.threads,
            ..Progress::default()
        };
        let mut tracker = Tracker::start(self, sequence, Work::Count, start);
        let dispatcher =
            Dispatcher::new(Queue::new(self.plan, sequence, workers.threads), Sharing::CPU_ALONE);
        let mut values = Vec::new();
        workers.run(&dispatcher, |computed| {
            values.extend(computed.map(|computed| (computed.job.chunk.0, computed.value)));
            tracker.take(computed.as_ref());
            Ok(())
        })?;
        let progress = tracker.report();
        if progress.is_complete() {
            Ok((values, progress))
        } else {
            Err(Error::Unfinished(progress))
        }
    }

    /// Computes into `ledger` what it lacks of `assignment`, and settles what disputes it can. It says how far that
    /// has got when nothing is left to do or the call is stopped, and fails if the host is barred from the rest.
    pub(crate) fn record(
        &self,
        assignment: &Assignment,
        ledger: &mut Ledger,
    ) -> Result<Progress, Error> {
        let mut team = self.team(assignment, self.chosen_gpus(assignment));
        let mut review = assignment.review(self.plan, &ledger.contents.records, &team);
        let mut progress =
            Progress { chunks_before: review.progress.chunks_done, ..review.progress };
        // A call that is stopped at once still says which plan and which shard a new checkpoint is for.
        let mut is_new =
            ledger.has_files() && ledger.contents.records.described_runs().next().is_none();
        let mut known_faults =
            if review.gaps.is_empty() { ledger.contents.records.faults().len() } else { 0 };
        let mut rounds = 0;
        while review.jobs() > 0 && (!self.executor.must_stop() || std::mem::take(&mut is_new)) {
            let workers = self.workers(assignment, &review, &ledger.contents.records)?;
            team = self.team(
                assignment,
                workers.gpus.iter().map(|gpu| (gpu.device.gpu(), gpu.form.to_string())),
            );
            team.set_threads(workers.threads);
            let round = Round { runner: self, assignment, team: &team, workers: &workers };
            let is_idle;
            (progress, is_idle) = round.run(ledger, progress, &mut known_faults)?;
            (rounds, is_new) = (rounds + 1, false);

            // Others may have added a drop, or a record that disagrees, since the last poll.
            ledger.poll(true)?;
            team = self
                .team(assignment, workers.gpus.iter().map(|gpu| (gpu.device.gpu(), String::new())));
            review = assignment.review(self.plan, &ledger.contents.records, &team);
            if ledger.has_files() || review.progress.chunks_done != progress.chunks_done {
                progress.set_done(&review.progress);
            }
            if is_idle {
                break;
            }
        }
        if rounds == 0 {
            progress =
                Tracker::start(self, &assignment.sequence, assignment.work, progress).report();
        }
        let records = &ledger.contents.records;
        if assignment.work != Work::Audit
            && !progress.is_complete()
            && team.is_barred(Processor::Cpu, records)
        {
            return Err(Error::Distrusted(team.barred_host(records)));
        }
        Ok(progress)
    }

    /// The GPUs that may count, before any is opened.
    fn chosen_gpus(&self, assignment: &Assignment) -> impl Iterator<Item = (&Gpu, String)> {
        let can_count = assignment.work != Work::Audit && self.plan.on_gpu().is_some();
        self.executor
            .devices
            .iter()
            .filter(move |_| can_count)
            .map(|device| (device.gpu(), String::new()))
    }

    /// New runs for the CPU, and for each of the `gpus` with the form of its kernels.
    fn team<'g>(
        &self,
        assignment: &Assignment,
        gpus: impl Iterator<Item = (&'g Gpu, String)>,
    ) -> Team {
        let main = Run {
            work: Some(assignment.work),
            shard: Some(assignment.shard),
            sample: assignment.sample,
            ..machine::new_run(self.executor.path.simd().to_string())
        };
        #[cfg(test)]
        let main = Run {
            host: self.options.test_host.as_ref().map(|host| host.name.clone()).or(main.host),
            ..main
        };
        let mut team = Team::new(main, self.options.hides_host);
        gpus.for_each(|(gpu, form)| team.add_gpu(gpu, form));
        team
    }

    /// The threads for the work in `review`, and the GPUs that qualify for it.
    fn workers(
        &self,
        assignment: &Assignment,
        review: &Review,
        records: &Records,
    ) -> Result<Workers<'a>, Error> {
        // What a recount needs depends on which GPUs it has, so it opens them even to settle a dispute.
        let needs_gpus = assignment.work == Work::Again
            || (assignment.work == Work::Count && !review.gaps.is_empty());
        let plan = self.plan.on_gpu().filter(|_| needs_gpus);
        let is_barred = |gpu: &Gpu| {
            self.team(assignment, [(gpu, String::new())].into_iter())
                .is_barred(Processor::Gpu(0), records)
        };
        let gpus = ready_gpus(plan, self.executor, self.options, is_barred)?;
        Workers::new(self.plan, self.executor, review.jobs(), gpus)
    }
}

/// One round of a call.
struct Round<'a> {
    runner: &'a Runner<'a>,
    assignment: &'a Assignment,
    team: &'a Team,
    workers: &'a Workers<'a>,
}

impl Round<'_> {
    /// Works until the round has nothing left to do. It says how far the call has then got from `before`, and
    /// whether the round had no job at all. The first so many `known_faults` of the records need no warning.
    fn run(
        &self,
        ledger: &mut Ledger,
        before: Progress,
        known_faults: &mut usize,
    ) -> Result<(Progress, bool), Error> {
        let &Self { runner, assignment, team, workers } = self;
        let mut recorder = Recorder::begin(ledger, team, assignment.symmetry)?;
        // Of two calls that start together, at least the later one now sees the other.
        recorder.ledger.poll(false)?;
        let review = self.review(recorder.ledger, known_faults);
        let (planned, mut live_calls) = (review.wanted(), review.live_calls);

        let seed = RandomState::new().hash_one(0);
        let sorted_for = if assignment.keeps_order { 0 } else { workers.threads };
        let starts_at_random = recorder.ledger.has_files() && !assignment.keeps_order;
        let queue = Queue::new(runner.plan, &assignment.sequence, sorted_for)
            .seeded(seed, starts_at_random);
        let sharing = Sharing {
            gpus: workers.gpus.len(),
            takes: &|chunk| workers.gpus[0].plan.takes(chunk),
            cpu_counts: self.lets_cpu_count(&recorder.ledger.contents.records),
            code: team.main,
            seed,
        };
        let dispatcher = &Dispatcher::new(queue, sharing);
        dispatcher.update(&review, &[]);
        let mut start = Progress { threads: workers.threads, gpus: workers.gpus.len(), ..before };
        start.set_done(&review.progress);
        let mut tracker = Tracker::start(runner, &assignment.sequence, assignment.work, start);

        let (mut next_poll, mut is_cut_short) = (Instant::now(), false);
        let outcome = workers.run(dispatcher, |computed| {
            #[cfg(test)]
            let computed =
                computed.map(|computed| super::tests::as_computed_by(runner.options, computed));
            let is_contested =
                computed.as_ref().map_or(Ok(false), |computed| recorder.add(computed))?;
            let is_urgent = matches!(computed, Some(Computed { standing: Standing::Urgent, .. }));
            tracker.take(computed.as_ref());
            recorder.tick()?;
            let is_due = recorder.ledger.has_files() && Instant::now() >= next_poll;
            let cpu_before = if is_due { thread_cpu_time() } else { Duration::ZERO };
            let news = if is_due { recorder.ledger.poll(false)? } else { Default::default() };
            if is_contested || is_urgent || news.has_changed {
                if !news.has_changed {
                    recorder.ledger.contents.records.settle();
                }
                let review = self.review(recorder.ledger, known_faults);
                let others =
                    news.chunks.iter().flat_map(|&chunk| assignment.sequence.positions(chunk));
                dispatcher.update(&review, &others.collect::<Vec<u64>>());
                tracker.set_done(&review.progress);
                live_calls = review.live_calls;
                if self.needs_other_workers(planned, &review, &recorder.ledger.contents.records) {
                    dispatcher.abandon();
                    is_cut_short = true;
                }
            }
            if is_due {
                let (time_left, bits) =
                    (tracker.time_left_at_pace(), RandomState::new().hash_one(0));
                let cost = thread_cpu_time().saturating_sub(cpu_before);
                next_poll = Instant::now() + poll_interval(time_left, live_calls + 1, cost, bits);
            }
            Ok(())
        });

        if let Err(Error::Gpu { gpu: Some(wrong), problem: GpuProblem::Wrong(_) }) = &outcome
            && let Some(position) = workers.gpus.iter().position(|gpu| gpu.device.gpu() == &**wrong)
        {
            recorder.doubt(position)?;
        }
        let is_finished = outcome.is_ok() && dispatcher.is_finished() && !is_cut_short;
        let ended = recorder.end(if is_finished { Ending::Finished } else { Ending::Stopped });
        outcome.and(ended).map(|()| (tracker.report(), review.jobs() == 0))
    }

    /// Reviews the records, and warns of each fault that is new.
    fn review(&self, ledger: &Ledger, known_faults: &mut usize) -> Review {
        let records = &ledger.contents.records;
        for fault in records
            .faults()
            .iter()
            .skip(*known_faults)
            .filter(|_| self.assignment.work != Work::Audit)
        {
            if let Some(&(_, chunk)) = fault.chunks.first() {
                self.runner
                    .options
                    .on_warning
                    .call(&Warning::Outvoted(Box::new(fault.run.clone()), chunk.0));
            }
        }
        *known_faults = records.faults().len();
        self.assignment.review(self.runner.plan, records, self.team)
    }

    /// Whether the CPU takes chunks that the GPUs could. What it has counted before, it leaves to them to confirm.
    fn lets_cpu_count(&self, records: &Records) -> bool {
        let gpus = self.workers.gpus.len();
        let has_counted = || {
            records
                .described_runs()
                .any(|run| run.is_count() && run.has_hardware_of(&self.team.cpu))
        };
        gpus == 0
            || (self.runner.executor.spare_threads(gpus) > 0
                && !(self.assignment.work == Work::Again && has_counted()))
    }

    /// Whether a GPU has been barred, or more chunks are wanted than the `planned` ones that the threads were started for.
    fn needs_other_workers(&self, planned: u64, review: &Review, records: &Records) -> bool {
        let has_too_few =
            planned < self.runner.executor.threads as u64 && review.wanted() > planned;
        has_too_few
            || (0..self.team.gpus.len())
                .any(|gpu| self.team.is_barred(Processor::Gpu(gpu), records))
    }
}
