//! The threads and the GPUs that compute what a dispatcher hands out.

use std::time::Duration;

use super::dispatch::{Agreement, Dispatcher, Job, Processor};
use super::machine::Memory;
use super::recorder::micros;
use super::{Executor, ReadyGpu};
use crate::base::Error;
use crate::count::{Halt, Plan, Stop, cpu_timed};

/// This many threads feed each GPU, so that one prepares a slab while the GPU computes the other's.
/// They sleep for most of the time.
const FEEDERS: usize = 2;

/// A chunk that has just been computed.
#[derive(Clone, Copy)]
pub(super) struct Computed {
    pub(super) job: Job,
    pub(super) value: u128,
    /// The CPU time or the GPU time that the chunk took.
    pub(super) time: Duration,
    pub(super) agreement: Agreement,
}

/// The hardware that one round of a call computes on.
pub(super) struct Workers<'a> {
    plan: &'a dyn Plan,
    executor: &'a Executor,
    /// How many threads compute on the CPU. There is at least one.
    pub(super) threads: usize,
    pub(super) gpus: Vec<ReadyGpu<'a>>,
}

impl<'a> Workers<'a> {
    /// Chooses how many threads to start beside the `gpus`, and checks that they fit in memory.
    pub(super) fn new(
        plan: &'a dyn Plan,
        executor: &'a Executor,
        jobs: u64,
        gpus: Vec<ReadyGpu<'a>>,
    ) -> Result<Self, Error> {
        let threads = executor.threads_for(jobs.min(executor.spare_threads(gpus.len()) as u64));
        if jobs > 0 && !executor.must_stop() {
            let mut fit = Memory::available().check(threads, plan.memory_per_thread());
            // The advice is for `Options::threads`, which counts one for each GPU too.
            if let Err(Error::Memory { threads_that_fit: fitting @ 1.., .. }) = &mut fit {
                *fitting += gpus.len();
            }
            fit?;
        }
        Ok(Self { plan, executor, threads, gpus })
    }

    /// Computes the jobs of `dispatcher` until it has finished or the call is stopped. On the
    /// calling thread, `on_result` gets each result, and `None` whenever there has been none for a while.
    pub(super) fn run(
        &self,
        dispatcher: &Dispatcher<'_>,
        mut on_result: impl FnMut(Option<Computed>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let hardware = self.executor.hardware(self.threads);
        let work = |number: usize, stop: &Stop, send: &dyn Fn((Job, u128, Duration))| {
            // The first threads count on the CPU, and the rest feed the GPUs.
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
                    Processor::Gpu(index) => {
                        let ReadyGpu { device, plan, .. } = self.gpus[index];
                        let (value, time) = plan.value(device, job.chunk, stop)?;
                        (Ok(value), time)
                    }
                };
                send((job, value?, Duration::from_micros(micros(time))));
                Ok(())
            };
            loop {
                if let Err(halt) = compute_next() {
                    return halt.ending(gpu.map(|index| self.gpus[index].device.gpu()));
                }
            }
        };
        let listen = |finished: Option<(Job, u128, Duration)>, stop: &Stop| {
            let mut computed = None;
            if let Some((job, value, time)) = finished {
                let agreement = dispatcher.finish(job, value);
                computed = Some(Computed { job, value, time, agreement });
            }
            on_result(computed)?;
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
