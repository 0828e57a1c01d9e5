//! A device whose kernels are built and whose buffers are allocated. A session lives on the driver
//! thread.
#![allow(unsafe_code)]

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use super::abi::{
    self, Buffer, Clearing, Matrices, Node, Output, Product, Report, STATUS_WORDS, SUM_WORDS,
    Window,
};
use super::job::Job;
use super::launch::Launch;
use super::limits::{Limits, MIN_BYTES};
use super::tables::Tables;
use super::timing::{Stopwatch, WorkRate};
use super::walk::Walk;
use crate::base::GpuProblem;
use crate::count::Halt;
use crate::gpu::{Caller, Found, Queue, REPORTS_IN_FLIGHT, Variant};

/// The shortest sleep between two polls for a report. The sleep grows with the time spent waiting.
const MIN_SLEEP: Duration = Duration::from_micros(50);
/// The longest sleep between two polls for a report.
const MAX_SLEEP: Duration = Duration::from_millis(2);

/// An open device.
pub(super) struct Session {
    queue: Box<dyn Queue>,
    pub(super) limits: Limits,
    tables: Tables,
    /// The current size of the job buffer, in words.
    job_capacity: usize,
    /// The device's speed on each [class](Job::class) of job.
    rates: HashMap<[u32; 2], WorkRate>,
}

/// The result of running a job.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// The slab's sum, which is meaningless if the job was abandoned or has errors.
    sum: u128,
    /// The checks that failed in the kernels.
    errors: u32,
    /// How long the job had the device to itself.
    pub(super) time: Duration,
    /// The number of windows that had to be made again.
    pub(super) overflows: u64,
}

impl Outcome {
    /// Returns the sum of weight × ways over the slab's cells, unless a check failed.
    pub(super) fn sum(&self) -> Result<u128, Halt> {
        match self.errors {
            0 => Ok(self.sum),
            abi::ERROR_LONG_LIST => Err(Halt::Fault("a list is so long that a count could wrap")),
            abi::ERROR_LARGE_COUNT => Err(Halt::Fault("a colour has too many ways in one cell")),
            _ => Err(Halt::Fault("several checks in the kernels failed")),
        }
    }
}

/// Some queued launches, followed by a request for a report.
struct Batch {
    /// The estimated work of all the launches.
    work: f64,
    /// The number of the latest window whose launches all precede the report.
    window: u32,
}

impl Session {
    /// Opens the device `found` with one variant of the kernels, and with the first of `choices`
    /// for which it has the memory. Each choice is simply tried, because OpenCL cannot say how much
    /// memory is free, and some drivers find out only at the first launch.
    pub(super) fn open(
        found: &Found,
        variant: Variant,
        choices: &[Limits],
        caller: &Caller,
    ) -> Result<Self, GpuProblem> {
        let too_small = GpuProblem::TooSmall { needed: MIN_BYTES, total: found.gpu.memory_bytes };
        let mut problem = too_small.clone();
        for &limits in choices {
            caller.heartbeat();
            let mut queue = (found.connect)()?;
            queue.build(abi::SOURCE, variant, &abi::KERNEL_NAMES)?;
            let mut session = Self {
                queue,
                limits,
                tables: Tables::default(),
                job_capacity: 0,
                rates: HashMap::new(),
            };
            if session.allocate().is_err() {
                problem = too_small.clone();
                continue;
            }
            match session.try_kernels() {
                Ok(()) => return Ok(session),
                // The driver may have run out of memory only at the launch.
                Err(failure @ GpuProblem::Failed(_)) => problem = failure,
                Err(other) => return Err(other),
            }
        }
        Err(problem)
    }

    /// Allocates all the buffers, and writes the fixed start of the arena.
    fn allocate(&mut self) -> Result<(), GpuProblem> {
        let Limits { arena, counts, table_words, job_words, .. } = self.limits;
        self.job_capacity = job_words as usize;
        for (buffer, words) in [
            (Buffer::Status, STATUS_WORDS),
            (Buffer::Job, self.job_capacity),
            (Buffer::Tables, table_words as usize),
            (Buffer::Arena, 2 * arena as usize),
            (Buffer::HeavyCounts, counts as usize),
            (Buffer::LightCounts, counts as usize),
        ] {
            self.queue.allocate(buffer as usize, words)?;
        }
        self.queue.write(Buffer::Arena as usize, 0, abi::ARENA_START.as_flattened())
    }

    /// Launches each kernel with nothing to do. This shows whether the device can run the kernels,
    /// and whether its compiler has kept each warp in one subgroup.
    fn try_kernels(&mut self) -> Result<(), GpuProblem> {
        let leaf = Node { row_count: 1, rows_start: 1, ..Node::default() };
        self.begin(bytemuck::cast_slice(&[leaf]))?;
        let window = Window { lists_per_warp: 1, ..Window::default() };
        for launch in [
            Launch::Clear { colour: 0, clearing: Clearing::default() },
            Launch::Grow { nodes: 1, window, output: Output::default() },
            Launch::Finish { colour: 0, nodes: 1, window, matrices: Matrices::default() },
            Launch::Multiply(Product::default()),
        ] {
            // SAFETY: with no counts, lists or terms, the kernels access only the status buffer and
            // the one node that was just written.
            unsafe { launch.send(&mut *self.queue) }?;
        }
        self.queue.request_report(Buffer::Status as usize)?;
        let report = wait(&mut *self.queue, &mut Stopwatch::start())?;
        if report.errors & abi::ERROR_SPLIT_WARP != 0 {
            return Err(GpuProblem::Unusable(
                "the device's subgroups have fewer than 32 threads".to_owned(),
            ));
        }
        Ok(())
    }

    /// Copies `words` to the job buffer, and zeroes the status buffer.
    fn begin(&mut self, words: &[u32]) -> Result<(), GpuProblem> {
        if words.len() > self.job_capacity {
            self.job_capacity = 2 * words.len();
            self.queue.allocate(Buffer::Job as usize, self.job_capacity)?;
        }
        self.queue.write(Buffer::Job as usize, 0, words)?;
        self.queue.write(Buffer::Status as usize, 0, &[0; STATUS_WORDS])
    }

    /// Runs `job`, which was made for this session's limits. Returns early if the caller stops
    /// waiting.
    pub(super) fn run(&mut self, job: &Job, caller: &Caller) -> Result<Outcome, GpuProblem> {
        let mut outcome = Outcome::default();
        if job.tasks.is_empty() {
            return Ok(outcome);
        }
        let mut stopwatch = Stopwatch::start();
        self.tables.upload(&mut *self.queue, self.limits.table_words, job.lattices())?;
        self.begin(&job.words.0)?;
        let Self { queue, limits, tables, rates, .. } = self;
        let queue = &mut **queue;
        let rate = rates.entry(job.class).or_default();
        let mut walk = Walk::new(job, tables, limits);
        let mut batches = VecDeque::new();
        outcome.time = stopwatch.read();
        loop {
            // Several batches are kept in flight, so that the device never waits for the host.
            while batches.len() < REPORTS_IN_FLIGHT && !caller.is_abandoned() && outcome.errors == 0
            {
                let max_work = rate.work_in(limits.launch_time);
                let Some(batch) = send_batch(queue, &mut walk, max_work, limits.batch)? else {
                    break;
                };
                batches.push_back(batch);
            }
            let Some(batch) = batches.pop_front() else { return Ok(outcome) };
            let report = wait(queue, &mut stopwatch)?;
            caller.heartbeat();
            if let Some(window) = report.overflowed() {
                // The later batches do nothing after an overflow, but their reports must be taken.
                for _ in batches.drain(..) {
                    wait(queue, &mut stopwatch)?;
                }
                queue.write(Buffer::Status as usize, SUM_WORDS, &[0; STATUS_WORDS - SUM_WORDS])?;
                walk.go_back(window)?;
                outcome.overflows += 1;
            } else {
                walk.confirm(batch.window);
                rate.learn(batch.work, stopwatch.read() - outcome.time, limits.launch_time);
            }
            outcome.sum = report.sum();
            outcome.errors |= report.errors;
            outcome.time = stopwatch.read();
        }
    }
}

/// Queues the next launches of `walk` until they amount to `max_work` or there are `max_launches`
/// of them, and then requests a report. Returns `None` if the walk has no launches left.
fn send_batch(
    queue: &mut dyn Queue,
    walk: &mut Walk<'_>,
    max_work: f64,
    max_launches: usize,
) -> Result<Option<Batch>, GpuProblem> {
    let mut batch_work = 0.0;
    let mut launches = 0;
    while launches < max_launches
        && let Some((launch, work)) = walk.next(max_work)
    {
        // SAFETY: the walk was made from the job, the tables and the limits that the device has.
        unsafe { launch.send(queue) }?;
        launches += 1;
        batch_work += work;
        if batch_work >= max_work {
            break;
        }
    }
    if launches == 0 {
        return Ok(None);
    }
    queue.request_report(Buffer::Status as usize)?;
    Ok(Some(Batch { work: batch_work, window: walk.latest_issued_window() }))
}

/// Polls until the earliest requested report has arrived, and returns it.
pub(super) fn wait(queue: &mut dyn Queue, stopwatch: &mut Stopwatch) -> Result<Report, GpuProblem> {
    let started = stopwatch.read();
    loop {
        if let Some(words) = queue.take_report()? {
            return Ok(Report::new(words));
        }
        let waited = stopwatch.read() - started;
        std::thread::sleep((waited / 32).clamp(MIN_SLEEP, MAX_SLEEP));
    }
}
