//! The threads and the GPUs that compute what a dispatcher hands out.

use std::time::Duration;

use super::dispatch::{Dispatcher, Job, Processor, Standing};
use super::machine::Memory;
use super::recorder::micros;
use super::{Executor, ReadyGpu};
use crate::base::Error;
use crate::count::{Halt, Plan, Stop, cpu_timed};

/// So many threads feed each GPU, so that one prepares a slab while the GPU computes the other's. They sleep
/// for the rest of the time.
const FEEDERS: usize = 2;

/// A chunk that has just been computed.
#[derive(Clone, Copy)]
pub(super) struct Computed {
    pub(super) job: Job,
    pub(super) value: u128,
    /// The time of the processor that computed it.
    pub(super) time: Duration,
    pub(super) standing: Standing,
}

/// The hardware that one round of a call computes on.
pub(super) struct Workers<'a> {
    plan: &'a dyn Plan,
    executor: &'a Executor,
    /// The CPU's threads. There is at least one.
    pub(super) threads: usize,
    pub(super) gpus: Vec<ReadyGpu<'a>>,
}

impl<'a> Workers<'a> {
    /// The `gpus` and the threads for so many `jobs`, once those are known to fit in memory.
    pub(super) fn new(
        plan: &'a dyn Plan,
        executor: &'a Executor,
        jobs: u64,
        gpus: Vec<ReadyGpu<'a>>,
    ) -> Result<Self, Error> {
        let threads = executor.threads_for(jobs.min(executor.spare_threads(gpus.len()) as u64));
        if jobs > 0 && !executor.must_stop() {
            Memory::available().check(threads, plan.memory_per_thread()).map_err(|mut error| {
                // The advice is for `Options::threads`, which counts one for each GPU too.
                if let Error::Memory { threads_that_fit: fitting @ 1.., .. } = &mut error {
                    *fitting += gpus.len();
                }
                error
            })?;
        }
        Ok(Self { plan, executor, threads, gpus })
    }

    /// Computes the jobs of `dispatcher` until it has finished or the call is stopped. `take` gets each on the
    /// calling thread, and `None` when a while passes.
    pub(super) fn run(
        &self,
        dispatcher: &Dispatcher<'_>,
        mut take: impl FnMut(Option<Computed>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let hardware = self.executor.hardware(self.threads);
        let work = |number: usize, stop: &Stop, send: &dyn Fn((Job, u128, Duration))| {
            let gpu = number.checked_sub(self.threads).map(|feeder| feeder / FEEDERS);
            let mut worker = None;
            let mut compute_next = || -> Result<(), Halt> {
                let job = dispatcher.next(gpu.map_or(Processor::Cpu, Processor::Gpu), stop)?;
                let (value, time) = match job.processor {
                    Processor::Reference => cpu_timed(|| self.plan.recheck(job.chunk, stop)),
                    Processor::Cpu => {
                        let worker = worker.get_or_insert_with(|| self.plan.worker(hardware));
                        cpu_timed(|| worker.value(job.chunk, stop))
                    }
                    Processor::Gpu(position) => {
                        let ReadyGpu { device, plan, .. } = self.gpus[position];
                        plan.value(device, job.chunk, stop)
                            .map(|(value, time)| (Ok(value), time))?
                    }
                };
                send((job, value?, Duration::from_micros(micros(time))));
                Ok(())
            };
            loop {
                if let Err(halt) = compute_next() {
                    return halt.ending(gpu.map(|position| self.gpus[position].device.gpu()));
                }
            }
        };
        let listen = |finished: Option<(Job, u128, Duration)>, stop: &Stop| {
            take(finished.map(|(job, value, time)| Computed {
                job,
                value,
                time,
                standing: dispatcher.finish(job, value),
            }))?;
            if dispatcher.is_finished() {
                stop.raise();
                dispatcher.wake();
            }
            Ok(())
        };
        let threads =
            if dispatcher.is_finished() { 0 } else { self.threads + FEEDERS * self.gpus.len() };
        self.executor.run(threads, work, listen)
    }
}
