//! The one loop that computes a plan's chunks, whatever the plan.

use std::time::Duration;

use super::clock::WorkClock;
use super::machine::{self, Memory};
use super::tracker::Tracker;
use super::{Executor, Options, Queue};
use crate::base::{Ending, Error, Progress, Run, Shard, Work};
use crate::count::{Chunk, Plan, cpu_timed};
use crate::journal::{Ledger, Line, Mark, Record, Records};

/// A run marks how far it has got after this much work, so that its recent pace can be told.
const MARK_INTERVAL: Duration = Duration::from_secs(600);
/// And after this much more of pauses, so that the time of its last record can be.
const MARKED_PAUSE: Duration = Duration::from_secs(1);

/// A chunk that has just been computed.
#[derive(Clone, Copy)]
pub(crate) struct Computed {
    pub(crate) chunk: Chunk,
    pub(crate) value: u128,
    pub(crate) cpu_time: Duration,
}

/// A plan, and what to compute it with.
pub(crate) struct Runner<'a> {
    pub(crate) plan: &'a dyn Plan,
    /// An audit takes the plain code, and the others the tuned.
    pub(crate) work: Work,
    pub(crate) executor: &'a Executor,
    pub(crate) options: &'a Options,
}

impl Runner<'_> {
    /// Computes all of `queue`, and keeps no journal. It gives each chunk with its value, and what they took.
    pub(crate) fn values(&self, queue: &Queue) -> Result<(Vec<(u64, u128)>, Progress), Error> {
        let (start, mut values) =
            (Progress { chunks_total: queue.len(), ..Progress::default() }, Vec::new());
        let progress = self.run_on(self.threads(queue, &start)?, queue, start, |computed, _| {
            values.extend(computed.map(|computed| (computed.chunk.0, computed.value)));
            Ok(())
        })?;
        if progress.is_complete() {
            Ok((values, progress))
        } else {
            Err(Error::Unfinished(progress))
        }
    }

    /// The threads for the rest of `queue`, once they are known to fit in memory.
    fn threads(&self, queue: &Queue, before: &Progress) -> Result<usize, Error> {
        let threads =
            self.executor.threads_for(queue.len().min(before.chunks_total - before.chunks_done));
        if !before.is_complete() && !self.executor.must_stop() {
            Memory::available().check(threads, self.plan.memory_per_thread())?;
        }
        Ok(threads)
    }

    /// Computes the chunks of `queue` until none is left or it is stopped, and says how far that got from
    /// `before`. `take` gets each on the calling thread, and `None` when a while passes.
    fn run_on(
        &self,
        threads: usize,
        queue: &Queue,
        before: Progress,
        mut take: impl FnMut(Option<Computed>, &mut WorkClock) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let Self { plan, work, executor, options } = *self;
        let executor = executor.at_most(threads as u64);
        let mut tracker = Tracker::start(
            options,
            threads,
            Progress { longest_chunk: plan.longest_chunk(), ..before },
        );
        let hardware = executor.hardware(threads);
        executor.run(
            if before.is_complete() { 0 } else { queue.len() },
            || (work != Work::Audit).then(|| plan.worker(hardware)),
            |worker, job, stop| {
                let Some(chunk) = queue.get(job) else { return Ok(None) };
                let (value, cpu_time) = cpu_timed(|| match worker {
                    Some(worker) => worker.value(chunk, stop),
                    None => plan.recheck(chunk, stop),
                });
                // Whole microseconds are what a journal keeps. Rounding up keeps a quick count's above zero.
                Ok(Some(Computed {
                    chunk,
                    value: value?,
                    cpu_time: Duration::from_micros(micros(cpu_time)),
                }))
            },
            |result| {
                let computed = result.flatten();
                take(computed, &mut tracker.clock)?;
                computed.iter().for_each(|computed| tracker.add(computed.cpu_time));
                tracker.tick();
                Ok(())
            },
        )?;
        Ok(tracker.report())
    }

    /// Computes `queue`, which is a `shard` of the count or of an audit's `sample`, as a new run in `ledger`. After each record is saved, `inspect` sees
    /// it beside the ledger's others, and may end the work with an error.
    pub(crate) fn record(
        &self,
        queue: &Queue,
        (shard, sample): (Shard, Option<(u64, u64)>),
        before: Progress,
        ledger: &mut Ledger<'_>,
        inspect: impl Fn(&Records, &Record) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let (threads, is_audit) = (self.threads(queue, &before)?, self.work == Work::Audit);
        if !before.is_complete() {
            ledger.check_writable()?;
        }
        // A call that will compute nothing leaves no trace, unless that would leave a folder with no plan.
        if before.is_complete() || (self.executor.must_stop() && !ledger.is_new_folder()) {
            return self.run_on(threads, &Queue::listed(Vec::new()), before, |_, _| Ok(()));
        }
        let simd =
            if is_audit { "plain".to_owned() } else { self.executor.path.simd().to_string() };
        let run = machine::new_run(simd, !self.options.hides_host);
        let run = Run {
            work: Some(self.work),
            shard: Some(shard),
            threads: Some(threads as u32),
            sample,
            ..run
        };
        ledger.begin(&run)?;
        let (symmetry, mut now, mut marked) =
            (ledger.id.symmetry, Mark::default(), Mark::default());
        let progress = self.run_on(threads, queue, before, |computed, clock| {
            if let Some(Computed { chunk, value, cpu_time }) = computed {
                let (cpu_micros, wall_micros) =
                    (micros(cpu_time), micros(clock.worked()) - now.worked_micros);
                let record = Record {
                    symmetry,
                    chunk,
                    value,
                    cpu_micros,
                    wall_micros,
                    run: run.id,
                    is_audit,
                };
                ledger.append(Line::Record(record))?;
                (now.records, now.worked_micros) =
                    (now.records + 1, now.worked_micros + wall_micros);
                now.paused_micros = micros(clock.paused());
                if now.worked_micros >= marked.worked_micros + micros(MARK_INTERVAL)
                    || now.paused_micros >= marked.paused_micros + micros(MARKED_PAUSE)
                {
                    marked = now;
                    ledger.append(Line::Mark(run.id, now))?;
                }
                inspect(&ledger.records, &record)?;
            }
            ledger.sync_if_due()
        });
        let is_finished = progress.as_ref().is_ok_and(Progress::is_complete);
        let ending = Some(if is_finished { Ending::Finished } else { Ending::Stopped });
        // After a failed write, a further line would turn the torn one into a damaged one.
        let ended = match progress {
            Err(Error::Write { .. }) => Ok(()),
            _ => ledger.append(Line::Mark(run.id, Mark { ending, ..now })),
        };
        let ended = ended.and(ledger.end());
        progress.and_then(|progress| ended.map(|()| progress))
    }
}

fn micros(time: Duration) -> u64 {
    time.as_nanos().div_ceil(1000) as u64
}
