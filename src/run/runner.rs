//! The one loop that computes a plan's chunks, whatever the plan.

use std::time::{Duration, Instant};

use super::machine::{self, Memory};
use super::tracker::Tracker;
use super::{Executor, Options, Queue};
use crate::base::{Error, Progress};
use crate::count::{Chunk, Plan, cpu_timed};
use crate::journal::{Checkpoint, Record, Records};

/// Which of a plan's two programs computes its chunks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Code {
    Tuned,
    /// The audit's.
    Plain,
}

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
    pub(crate) code: Code,
    pub(crate) executor: &'a Executor,
    pub(crate) options: &'a Options,
}

impl Runner<'_> {
    /// Computes the chunks of `queue` until none is left or it is stopped, and says how far that
    /// got from `before`. `take` gets each on the calling thread, and `None` when a while passes.
    pub(crate) fn run(
        &self,
        queue: &Queue,
        before: Progress,
        mut take: impl FnMut(Option<Computed>) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let Self { plan, code, executor, options } = *self;
        let executor = executor.at_most(before.chunks_total - before.chunks_done);
        let threads = executor.threads_for(queue.len());
        if !before.is_complete() && !executor.must_stop() {
            Memory::available().check(threads, plan.memory_per_thread())?;
        }
        let mut tracker = Tracker::start(
            options,
            threads,
            Progress { longest_chunk: plan.longest_chunk(), ..before },
        );
        let hardware = executor.hardware(threads);
        executor.run(
            if before.is_complete() { 0 } else { queue.len() },
            || (code == Code::Tuned).then(|| plan.worker(hardware)),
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
                take(computed)?;
                computed.iter().for_each(|computed| tracker.add(computed.cpu_time));
                tracker.tick();
                Ok(())
            },
        )?;
        Ok(tracker.report())
    }

    /// The same, recorded as a new run in `checkpoint`. After each record is saved, `inspect` sees
    /// it beside the checkpoint's others, and may end the work with an error.
    pub(crate) fn record(
        &self,
        queue: &Queue,
        before: Progress,
        checkpoint: &mut Checkpoint<'_>,
        inspect: impl Fn(&Records, &Record) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let is_audit = self.code == Code::Plain;
        let simd =
            if is_audit { "plain".to_owned() } else { self.executor.path.simd().to_string() };
        let (run, mut last_finish) =
            (machine::new_run(simd, !self.options.hides_host), Instant::now());
        let progress = self.run(queue, before, |computed| {
            if let Some(Computed { chunk, value, cpu_time }) = computed {
                let since = std::mem::replace(&mut last_finish, Instant::now());
                let (cpu_micros, wall_micros) = (micros(cpu_time), micros(last_finish - since));
                let symmetry = checkpoint.id.symmetry;
                let record = Record {
                    symmetry,
                    chunk,
                    value,
                    cpu_micros,
                    wall_micros,
                    run: run.id,
                    is_audit,
                };
                checkpoint.add(&run, record)?;
                inspect(&checkpoint.records, &record)?;
            }
            checkpoint.sync_if_due()
        });
        let synced = checkpoint.sync();
        checkpoint.records.settle();
        progress.and_then(|progress| synced.map(|()| progress))
    }
}

fn micros(time: Duration) -> u64 {
    time.as_nanos().div_ceil(1000) as u64
}
