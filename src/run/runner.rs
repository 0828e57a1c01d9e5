//! The one loop that computes a plan's chunks, whatever the plan.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::clock::WorkClock;
use super::dispatch::{Dispatcher, Job, Processor, Sharing, Standing};
use super::machine::{self, Memory};
use super::recorder::{Recorder, micros};
use super::tracker::Tracker;
use super::{Executor, Options, Queue, ReadyGpu, ready_gpus};
use crate::base::{Ending, Error, Gpu, GpuProblem, Progress, Run, Shard, Work};
use crate::count::{Chunk, Halt, Plan, Stop, cpu_timed};
use crate::journal::{Ledger, Record, Records};

/// So many threads feed each GPU, so that one prepares a slab while the GPU computes the other's. They sleep
/// for the rest of the time.
const FEEDERS: usize = 2;

/// A chunk that has just been computed.
#[derive(Clone, Copy)]
pub(super) struct Computed {
    pub(super) chunk: Chunk,
    pub(super) value: u128,
    pub(super) processor: Processor,
    /// That processor's time for it.
    pub(super) time: Duration,
    pub(super) standing: Standing,
}

/// A plan, and what to compute it with.
pub(crate) struct Runner<'a> {
    pub(crate) plan: &'a dyn Plan,
    /// An audit takes the plain code, and the others the tuned.
    pub(crate) work: Work,
    pub(crate) executor: &'a Executor,
    pub(crate) options: &'a Options,
}

/// The hardware that one call computes on.
struct Workers<'a> {
    /// The CPU's threads. There is at least one.
    threads: usize,
    gpus: Vec<ReadyGpu<'a>>,
    /// The chunks that only the CPU may take, since they check the GPUs of earlier calls.
    owed_checks: BTreeSet<Chunk>,
}

impl<'a> Runner<'a> {
    /// Computes all of `queue` on the CPU, and keeps no journal. It gives each chunk with its value, and what they took.
    pub(crate) fn values(&self, queue: &Queue) -> Result<(Vec<(u64, u128)>, Progress), Error> {
        let start = Progress { chunks_total: queue.len(), ..Progress::default() };
        let workers = self.workers(queue, &start, Vec::new())?;
        let mut values = Vec::new();
        let progress = self.run_on(&workers, queue, start, |computed, _| {
            values.extend(computed.map(|computed| (computed.chunk.0, computed.value)));
            Ok(())
        })?;
        if progress.is_complete() {
            Ok((values, progress))
        } else {
            Err(Error::Unfinished(progress))
        }
    }

    /// The `gpus` and the threads for the rest of `queue`, once those are known to fit in memory.
    fn workers(
        &self,
        queue: &Queue,
        before: &Progress,
        gpus: Vec<ReadyGpu<'a>>,
    ) -> Result<Workers<'a>, Error> {
        let jobs = queue.len().min(before.chunks_total - before.chunks_done);
        let threads =
            self.executor.threads_for(jobs.min(self.executor.spare_threads(gpus.len()) as u64));
        if !before.is_complete() && !self.executor.must_stop() {
            // The advice is for `Options::threads`, which counts one for each GPU too.
            Memory::available().check(threads, self.plan.memory_per_thread()).map_err(
                |mut error| {
                    if let Error::Memory { threads_that_fit: fitting @ 1.., .. } = &mut error {
                        *fitting += gpus.len();
                    }
                    error
                },
            )?;
        }
        Ok(Workers { threads, gpus, owed_checks: BTreeSet::new() })
    }

    /// Computes the chunks of `queue` until none is left or it is stopped, and says how far that got from
    /// `before`. `take` gets each on the calling thread, and `None` when a while passes.
    fn run_on(
        &self,
        Workers { threads, gpus, owed_checks }: &Workers<'_>,
        queue: &Queue,
        before: Progress,
        mut take: impl FnMut(Option<Computed>, &mut WorkClock) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let start = Progress {
            longest_chunk: self.plan.longest_chunk(),
            threads: *threads,
            gpus: gpus.len(),
            ..before
        };
        let mut tracker = Tracker::start(self.options, start);
        let sharing = Sharing {
            gpus: gpus.len(),
            takes: &|chunk| gpus[0].plan.takes(chunk) && !owed_checks.contains(&chunk),
            cpu_counts: self.executor.spare_threads(gpus.len()) > 0,
            seed: RandomState::new().hash_one(0),
        };
        let dispatcher = &Dispatcher::new(queue, sharing);
        let hardware = self.executor.hardware(*threads);
        let work = |number: usize, stop: &Stop, send: &dyn Fn(Finished)| {
            if let Some(position) = number.checked_sub(*threads).map(|feeder| feeder / FEEDERS) {
                let ReadyGpu { device, plan, .. } = gpus[position];
                let compute = |chunk| plan.value(device, chunk, stop);
                return serve(dispatcher, Processor::Gpu(position), stop, compute, send)
                    .ending(Some(device.gpu()));
            }
            let mut worker = (self.work != Work::Audit).then(|| self.plan.worker(hardware));
            let compute = |chunk| {
                let (value, time) = cpu_timed(|| match &mut worker {
                    Some(worker) => worker.value(chunk, stop),
                    None => self.plan.recheck(chunk, stop),
                });
                Ok((value?, time))
            };
            serve(dispatcher, Processor::Cpu, stop, compute, send).ending(None)
        };
        let listen = |finished: Option<Finished>, stop: &Stop| {
            let computed = finished.map(|Finished { job, processor, value, time }| Computed {
                chunk: job.chunk,
                value,
                processor,
                time: Duration::from_micros(micros(time)),
                standing: dispatcher.finish(job, processor, value),
            });
            take(computed, &mut tracker.clock)?;
            if let Some(Computed { standing: Standing::First, processor, time, .. }) = computed {
                tracker.add(time, processor != Processor::Cpu);
            }
            tracker.tick();
            if dispatcher.is_finished() {
                stop.raise();
                dispatcher.wake();
            }
            Ok(())
        };
        let all_threads = if before.is_complete() { 0 } else { threads + FEEDERS * gpus.len() };
        self.executor.run(all_threads, work, listen)?;
        // As for any reader of the records, a GPU that has not been checked leaves one chunk to do.
        let mut progress = tracker.report();
        let done = progress.chunks_done.saturating_sub(dispatcher.unchecked_gpus());
        progress.chunks_done = done.max(before.chunks_done);
        Ok(progress)
    }

    /// Computes `queue`, which is a `shard` of the count or of an audit's `sample`, as new runs in `ledger`. After
    /// each record is saved, `inspect` sees it beside the ledger's others, and may end the work with an error. So
    /// does a value that differs from another of this call.
    pub(crate) fn record(
        &self,
        queue: &Queue,
        (shard, sample): (Shard, Option<(u64, u64)>),
        before: Progress,
        ledger: &mut Ledger<'_>,
        inspect: impl Fn(&Records, &Record) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let is_audit = self.work == Work::Audit;
        let mut gpus = Vec::new();
        if !before.is_complete() {
            ledger.check_writable()?;
            let is_distrusted = |gpu: &Gpu| {
                let run =
                    machine::gpu_run(&machine::new_run(String::new(), true), gpu, String::new());
                ledger.records.faulty_hardware().iter().any(|faulty| faulty.casts_doubt_on(&run))
            };
            gpus = ready_gpus(
                self.plan.on_gpu().filter(|_| !is_audit),
                self.executor,
                self.options,
                is_distrusted,
            )?;
        }
        let owed_checks = ledger.records.owed_checks().clone();
        let workers = Workers { owed_checks, ..self.workers(queue, &before, gpus)? };
        // A call that will compute nothing leaves no trace, unless that would leave a folder with no plan.
        if before.is_complete() || (self.executor.must_stop() && !ledger.is_new_folder()) {
            return self.run_on(&workers, &Queue::listed(Vec::new()), before, |_, _| Ok(()));
        }
        let simd =
            if is_audit { "plain".to_owned() } else { self.executor.path.simd().to_string() };
        let run = Run {
            work: Some(self.work),
            shard: Some(shard),
            threads: Some(workers.threads as u32),
            sample,
            ..machine::new_run(simd, !self.options.hides_host)
        };
        let gpu_runs = workers
            .gpus
            .iter()
            .map(|gpu| machine::gpu_run(&run, gpu.device.gpu(), gpu.form.to_string()));
        let mut recorder = Recorder::begin(ledger, &run, gpu_runs.collect(), is_audit)?;
        let progress = self.run_on(&workers, queue, before, |computed, clock| {
            if let Some(computed) = computed {
                let record = recorder.add(&computed, clock)?;
                if computed.standing == Standing::Differs {
                    // Only then does the ledger compare the records of this call with one another.
                    recorder.ledger.records.settle();
                    recorder.ledger.records.check()?;
                }
                inspect(&recorder.ledger.records, &record)?;
            }
            recorder.ledger.sync_if_due()
        });
        let mut doubted = Ok(());
        if let Err(Error::Gpu { gpu: Some(wrong), problem: GpuProblem::Wrong(_) }) = &progress {
            let position = workers.gpus.iter().position(|gpu| gpu.device.gpu() == &**wrong);
            doubted = position.map_or(Ok(()), |gpu| recorder.doubt(gpu));
        }
        let ended = recorder.end(match &progress {
            Ok(progress) if progress.is_complete() => Some(Ending::Finished),
            // After a failed write, a further line would turn the torn one into a damaged one.
            Err(Error::Write { .. }) => None,
            _ => Some(Ending::Stopped),
        });
        doubted.and(progress).and_then(|progress| ended.map(|()| progress))
    }
}

/// What a worker sends to the calling thread.
struct Finished {
    job: Job,
    processor: Processor,
    value: u128,
    time: Duration,
}

/// Has `compute` find the value of each job that a thread of `processor` is given, and its time. It says why it ended.
fn serve(
    dispatcher: &Dispatcher<'_>,
    processor: Processor,
    stop: &Stop,
    mut compute: impl FnMut(Chunk) -> Result<(u128, Duration), Halt>,
    send: &dyn Fn(Finished),
) -> Halt {
    loop {
        match dispatcher.next(processor, stop).and_then(|job| Ok((job, compute(job.chunk)?))) {
            Ok((job, (value, time))) => send(Finished { job, processor, value, time }),
            Err(halt) => return halt,
        }
    }
}
