//! The one loop that computes a plan's chunks, whatever the plan.
//!
//! A call works in *rounds* until its agenda is empty, and records each round under new runs. One
//! round is usual. Another follows if the call's own work needs a second run, or other hardware.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use super::agenda::{Agenda, Assignment};
use super::dispatch::{Agreement, Dispatcher, Processor, Sharing};
use super::recorder::Recorder;
use super::round_runs::RoundRuns;
use super::schedule::{Queue, Sequence, poll_interval};
use super::tracker::Tracker;
use super::workers::Workers;
use super::{Executor, Options, machine, ready_gpus};
use crate::base::{Ending, Error, Gpu, GpuProblem, Progress, Run, Work, thread_cpu_time};
use crate::count::Plan;
use crate::journal::{Ledger, Records, Warning};

/// A plan, with the hardware and the options to compute it with.
pub(crate) struct Runner<'a> {
    pub(crate) plan: &'a dyn Plan,
    pub(crate) executor: &'a Executor,
    pub(crate) options: &'a Options,
}

impl<'a> Runner<'a> {
    /// Computes all of `sequence` on the CPU, without a journal. Returns each chunk's number and
    /// value, and the time taken.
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
        let queue = Queue::new(self.plan, sequence, workers.threads);
        let mut values = Vec::new();
        workers.run(&Dispatcher::new(queue, Sharing::CPU_ALONE), |computed| {
            if let Some(computed) = computed {
                values.push((computed.job.chunk.0, computed.value));
            }
            tracker.update(computed.as_ref());
            Ok(())
        })?;
        let progress = tracker.report();
        if progress.is_complete() {
            Ok((values, progress))
        } else {
            Err(Error::Unfinished(progress))
        }
    }

    /// Computes what `ledger` lacks of `assignment`, records it there, and settles any disputes
    /// that it can. Returns the progress when nothing is left to do or the call is stopped.
    ///
    /// Fails with [`Error::Distrusted`] if work is left that this host is not trusted to do.
    pub(crate) fn record(
        &self,
        assignment: &Assignment,
        ledger: &mut Ledger,
    ) -> Result<Progress, Error> {
        let records = &ledger.contents.records;
        let mut runs = self.new_runs(assignment, self.chosen_gpus(assignment));
        let mut agenda = assignment.agenda(self.plan, records, &runs);
        let mut progress =
            Progress { chunks_before: agenda.progress.chunks_done, ..agenda.progress };
        // A call that has nothing to count does not warn again about old faults.
        let mut faults_reported = if agenda.gaps.is_empty() { records.faults().len() } else { 0 };
        // Even a call that is stopped at once begins a new checkpoint, to fix its plan and shard.
        let is_new_checkpoint = ledger.has_files() && records.described_runs().next().is_none();

        let mut rounds = 0;
        while agenda.jobs() > 0
            && (!self.executor.must_stop() || (is_new_checkpoint && rounds == 0))
        {
            let workers = self.workers(assignment, &agenda, &ledger.contents.records)?;
            runs = self.new_runs(assignment, []);
            runs.set_threads(workers.threads);
            for gpu in &workers.gpus {
                runs.add_gpu(gpu.device.gpu(), Some(gpu.variant.to_string()));
            }
            let round = Round { runner: self, assignment, runs: &runs, workers: &workers };
            let had_jobs = round.run(ledger, &mut progress, &mut faults_reported)?;
            rounds += 1;

            // Other calls may have added a drop, or a record that disagrees, since the last poll.
            ledger.poll(true)?;
            runs = self.new_runs(assignment, workers.gpus.iter().map(|gpu| gpu.device.gpu()));
            agenda = assignment.agenda(self.plan, &ledger.contents.records, &runs);
            if ledger.has_files() || agenda.progress.chunks_done != progress.chunks_done {
                progress.set_done(&agenda.progress);
            }
            if !had_jobs {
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
            && runs.is_barred(Processor::Cpu, records)
        {
            return Err(Error::Distrusted(runs.barred_host(records)));
        }
        Ok(progress)
    }

    /// Returns the GPUs that could work on `assignment`, without opening any.
    fn chosen_gpus(&self, assignment: &Assignment) -> Vec<&Gpu> {
        if assignment.work == Work::Audit || self.plan.on_gpu().is_none() {
            return Vec::new();
        }
        self.executor.devices.iter().map(|device| device.gpu()).collect()
    }

    /// Creates runs with fresh ids for the CPU and for each of the `gpus`.
    fn new_runs<'g>(
        &self,
        assignment: &Assignment,
        gpus: impl IntoIterator<Item = &'g Gpu>,
    ) -> RoundRuns {
        let main = Run {
            work: Some(assignment.work),
            shard: Some(assignment.shard),
            sample: assignment.sample,
            ..machine::new_run(self.executor.instruction_set.simd().to_string())
        };
        #[cfg(test)]
        let main = super::tests::on_test_host(self.options, main);
        let mut runs = RoundRuns::new(main, self.options.hides_host);
        for gpu in gpus {
            runs.add_gpu(gpu, None);
        }
        runs
    }

    /// Chooses the threads for the work in `agenda`, and opens the GPUs that can share it.
    fn workers(
        &self,
        assignment: &Assignment,
        agenda: &Agenda,
        records: &Records,
    ) -> Result<Workers<'a>, Error> {
        // A recount's agenda depends on which GPUs it has, so it always opens them.
        let needs_gpus = assignment.work == Work::Again
            || (assignment.work == Work::Count && !agenda.gaps.is_empty());
        let plan = self.plan.on_gpu().filter(|_| needs_gpus);
        let is_barred =
            |gpu: &Gpu| self.new_runs(assignment, [gpu]).is_barred(Processor::Gpu(0), records);
        let gpus = ready_gpus(plan, self.executor, self.options, is_barred)?;
        Workers::new(self.plan, self.executor, agenda.jobs(), gpus)
    }
}

/// One round of a call.
struct Round<'a> {
    runner: &'a Runner<'a>,
    assignment: &'a Assignment,
    runs: &'a RoundRuns,
    workers: &'a Workers<'a>,
}

impl Round<'_> {
    /// Works until the round has nothing left to do, and advances `progress`. Returns whether the
    /// round had any job, since other calls may have finished the work meanwhile.
    fn run(
        &self,
        ledger: &mut Ledger,
        progress: &mut Progress,
        faults_reported: &mut usize,
    ) -> Result<bool, Error> {
        let &Self { runner, assignment, runs, workers } = self;
        let mut recorder = Recorder::begin(ledger, runs, assignment.symmetry)?;
        // Of two calls that start together, at least the later one now sees the other.
        recorder.ledger.poll(false)?;
        let initial = self.agenda(recorder.ledger, faults_reported);

        let seed = random_bits();
        let sharing = Sharing {
            gpus: workers.gpus.len(),
            gpus_take: &|chunk| workers.gpus[0].plan.takes(chunk),
            cpu_counts: self.lets_cpu_count(&recorder.ledger.contents.records),
            cpu_processor: runs.main,
            seed,
        };
        let dispatcher = &Dispatcher::new(self.queue(recorder.ledger, seed), sharing);
        dispatcher.update(&initial, &[]);
        let mut start =
            Progress { threads: workers.threads, gpus: workers.gpus.len(), ..*progress };
        start.set_done(&initial.progress);
        let mut tracker = Tracker::start(runner, &assignment.sequence, assignment.work, start);

        let mut live_calls = initial.live_calls;
        let mut next_poll = Instant::now();
        let mut is_abandoned = false;
        let outcome = workers.run(dispatcher, |computed| {
            #[cfg(test)]
            let computed =
                computed.map(|computed| super::tests::as_computed_by(runner.options, computed));
            let mut affects_trust = false;
            if let Some(computed) = &computed {
                let is_contested = recorder.add(computed)?;
                affects_trust = is_contested || computed.agreement == Agreement::Urgent;
            }
            tracker.update(computed.as_ref());
            recorder.tick()?;

            let must_poll = recorder.ledger.has_files() && Instant::now() >= next_poll;
            let cpu_before_poll = must_poll.then(thread_cpu_time);
            let news = if must_poll { recorder.ledger.poll(false)? } else { Default::default() };
            if affects_trust || news.has_changed {
                if !news.has_changed {
                    recorder.ledger.contents.records.settle();
                }
                let agenda = self.agenda(recorder.ledger, faults_reported);
                let by_others =
                    news.chunks.iter().flat_map(|&chunk| assignment.sequence.positions(chunk));
                dispatcher.update(&agenda, &by_others.collect::<Vec<u64>>());
                tracker.set_done(&agenda.progress);
                live_calls = agenda.live_calls;
                if self.needs_other_workers(&initial, &agenda, &recorder.ledger.contents.records) {
                    dispatcher.abandon();
                    is_abandoned = true;
                }
            }
            if let Some(cpu_before_poll) = cpu_before_poll {
                let cost = thread_cpu_time().saturating_sub(cpu_before_poll);
                let time_left = tracker.time_left_at_pace();
                next_poll =
                    Instant::now() + poll_interval(time_left, live_calls + 1, cost, random_bits());
            }
            Ok(())
        });

        if let Err(Error::Gpu { gpu: Some(wrong), problem: GpuProblem::Wrong(_) }) = &outcome
            && let Some(index) = workers.gpus.iter().position(|gpu| gpu.device.gpu() == &**wrong)
        {
            recorder.doubt_gpu(index)?;
        }
        let is_finished = outcome.is_ok() && dispatcher.is_finished() && !is_abandoned;
        let ended = recorder.end(if is_finished { Ending::Finished } else { Ending::Stopped });
        outcome.and(ended)?;
        *progress = tracker.report();
        Ok(initial.jobs() > 0)
    }

    /// Creates the queue of the assignment's chunks.
    fn queue(&self, ledger: &Ledger, seed: u64) -> Queue<'_> {
        let may_reorder = !self.assignment.keeps_order;
        let threads_to_balance = if may_reorder { self.workers.threads } else { 0 };
        Queue::new(self.runner.plan, &self.assignment.sequence, threads_to_balance)
            .seeded(seed, may_reorder && ledger.has_files())
    }

    /// Works out the agenda, and warns of each fault after the first `faults_reported`.
    fn agenda(&self, ledger: &Ledger, faults_reported: &mut usize) -> Agenda {
        let records = &ledger.contents.records;
        if self.assignment.work != Work::Audit {
            for fault in records.faults().iter().skip(*faults_reported) {
                if let Some(&(_, chunk)) = fault.chunks.first() {
                    let warning = Warning::Outvoted(Box::new(fault.run.clone()), chunk.0);
                    self.runner.options.on_warning.call(&warning);
                }
            }
        }
        *faults_reported = records.faults().len();
        self.assignment.agenda(self.runner.plan, records, self.runs)
    }

    /// Returns whether the CPU takes chunks that the GPUs could compute. In a recount, a CPU that
    /// did part of the count leaves them to the GPUs, which are the better check.
    fn lets_cpu_count(&self, records: &Records) -> bool {
        let gpus = self.workers.gpus.len();
        if gpus == 0 {
            return true;
        }
        let is_own_count = |run: &Run| run.is_count() && run.has_hardware_of(&self.runs.cpu);
        let would_repeat_itself =
            self.assignment.work == Work::Again && records.described_runs().any(is_own_count);
        self.runner.executor.spare_threads(gpus) > 0 && !would_repeat_itself
    }

    /// Returns whether the round must make way for one with other workers. That happens when one of
    /// its GPUs is no longer trusted, or when the work has outgrown the few threads that were
    /// started for the `initial` agenda.
    fn needs_other_workers(&self, initial: &Agenda, now: &Agenda, records: &Records) -> bool {
        let planned = initial.chunks_in_gaps();
        let has_too_few_threads =
            planned < self.runner.executor.threads as u64 && now.chunks_in_gaps() > planned;
        let is_barred = |index| self.runs.is_barred(Processor::Gpu(index), records);
        has_too_few_threads || (0..self.runs.gpus.len()).any(is_barred)
    }
}

/// Returns bits from the system's random source, with which the standard library keys its hashers.
fn random_bits() -> u64 {
    RandomState::new().hash_one(0)
}
