//! A device with its kernels built and its buffers allocated. It lives on the driver's thread.
#![allow(unsafe_code)]

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use super::abi::{
    self, Buffer, Clearing, Matrices, Node, Product, Report, Room, STATUS_WORDS, SUM_WORDS, Window,
};
use super::job::Job;
use super::launch::Launch;
use super::limits::{LEAST_BYTES, Limits};
use super::pace::{Pace, Stopwatch};
use super::tables::Tables;
use super::walk::Walk;
use crate::base::GpuProblem;
use crate::count::Halt;
use crate::gpu::{Call, Form, Found, Queue, REPORTS_IN_FLIGHT};

/// The sleep between two looks for a report grows with the wait, within these bounds.
const SLEEP: [Duration; 2] = [Duration::from_micros(50), Duration::from_millis(2)];

/// An open device.
pub(super) struct Session {
    queue: Box<dyn Queue>,
    pub(super) limits: Limits,
    tables: Tables,
    /// The words that the buffer for plans has.
    plan_capacity: usize,
    /// For each [class](Job::class).
    paces: HashMap<[u32; 2], Pace>,
}

/// What a device made of a job.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// It means nothing if the job was abandoned, or has faults.
    sum: u128,
    faults: u32,
    /// How long the job had the device to itself.
    pub(super) time: Duration,
    /// How many windows had to be made again.
    pub(super) overflows: u64,
}

impl Outcome {
    /// The sum over the slab's cells of weight × ways.
    pub(super) fn sum(&self) -> Result<u128, Halt> {
        match self.faults {
            0 => Ok(self.sum),
            abi::FAULT_LONG_LIST => Err(Halt::Fault("a list is so long that a count could wrap")),
            abi::FAULT_LARGE_COUNT => Err(Halt::Fault("a colour has too many ways in one cell")),
            _ => Err(Halt::Fault("several checks in the kernels failed")),
        }
    }
}

/// Some launches, and then a report.
struct Batch {
    work: f64,
    /// Every launch of the windows up to this one comes before the report.
    window: u32,
}

impl Session {
    /// Opens `found` with kernels of this `form`, and the first of the `choices` of limits that it has the memory
    /// for. OpenCL cannot say how much is free, and some drivers find out only at the first launch.
    pub(super) fn open(
        found: &Found,
        form: Form,
        choices: &[Limits],
        call: &Call,
    ) -> Result<Self, GpuProblem> {
        let too_small = GpuProblem::TooSmall { needed: LEAST_BYTES, total: found.gpu.memory_bytes };
        let mut problem = too_small.clone();
        for &limits in choices {
            call.show_life();
            let mut queue = (found.connect)()?;
            queue.build(abi::SOURCE, form, &abi::KERNEL_NAMES)?;
            let mut session = Self {
                queue,
                limits,
                tables: Tables::default(),
                plan_capacity: 0,
                paces: HashMap::new(),
            };
            match session.allocate().map(|()| session.try_kernels()) {
                Ok(Ok(())) => return Ok(session),
                Ok(Err(failure @ GpuProblem::Failed(_))) => problem = failure,
                Ok(Err(other)) => return Err(other),
                Err(_) => problem = too_small.clone(),
            }
        }
        Err(problem)
    }

    fn allocate(&mut self) -> Result<(), GpuProblem> {
        let Limits { arena, counts, table_words, plan_words, .. } = self.limits;
        self.plan_capacity = plan_words as usize;
        for (buffer, words) in [
            (Buffer::Status, STATUS_WORDS),
            (Buffer::Plan, self.plan_capacity),
            (Buffer::Tables, table_words as usize),
            (Buffer::Arena, 2 * arena as usize),
            (Buffer::HeavyCounts, counts as usize),
            (Buffer::LightCounts, counts as usize),
        ] {
            self.queue.allocate(buffer as usize, words)?;
        }
        self.queue.write(Buffer::Arena as usize, 0, abi::ARENA_START.as_flattened())
    }

    /// Launches each kernel with nothing to do. That shows whether the device can, and whether its compiler has
    /// kept each warp together.
    fn try_kernels(&mut self) -> Result<(), GpuProblem> {
        let leaf = Node { rows: 1, first_row: 1, ..Node::default() };
        self.begin(bytemuck::cast_slice(&[leaf]))?;
        let window = Window { lists_per_warp: 1, ..Window::default() };
        for launch in [
            Launch::Clear { colour: 0, clearing: Clearing::default() },
            Launch::Grow { nodes: 1, window, room: Room::default() },
            Launch::Finish { colour: 0, nodes: 1, window, matrices: Matrices::default() },
            Launch::Multiply(Product::default()),
        ] {
            // SAFETY: with no counts, lists or terms, the kernels read only the status and that one node.
            unsafe { launch.send(&mut *self.queue) }?;
        }
        self.queue.request_report(Buffer::Status as usize)?;
        let report = wait(&mut *self.queue, &mut Stopwatch::start())?;
        if report.faults & abi::FAULT_SPLIT_WARP != 0 {
            return Err(GpuProblem::Unusable(
                "its subgroups have fewer than 32 threads".to_owned(),
            ));
        }
        Ok(())
    }

    /// Copies a `plan` to the device, and clears its status.
    fn begin(&mut self, plan: &[u32]) -> Result<(), GpuProblem> {
        if plan.len() > self.plan_capacity {
            self.plan_capacity = 2 * plan.len();
            self.queue.allocate(Buffer::Plan as usize, self.plan_capacity)?;
        }
        self.queue.write(Buffer::Plan as usize, 0, plan)?;
        self.queue.write(Buffer::Status as usize, 0, &[0; STATUS_WORDS])
    }

    /// Carries out `job`, which was made for this session's limits, or as much of it as its caller waits for.
    pub(super) fn run(&mut self, job: &Job, call: &Call) -> Result<Outcome, GpuProblem> {
        let mut outcome = Outcome::default();
        if job.tasks.is_empty() {
            return Ok(outcome);
        }
        let mut stopwatch = Stopwatch::start();
        self.tables.supply(&mut *self.queue, self.limits.table_words, job.lattices())?;
        self.begin(&job.plan.0)?;
        let Self { queue, limits, tables, paces, .. } = self;
        let queue = &mut **queue;
        let pace = paces.entry(job.class).or_default();
        let mut walk = Walk::new(job, tables, limits);
        let mut batches = VecDeque::new();
        outcome.time = stopwatch.read();
        loop {
            // The device always has further batches, so it does not wait for the host.
            while batches.len() < REPORTS_IN_FLIGHT
                && !call.is_abandoned()
                && outcome.faults == 0
                && let Some(batch) =
                    send_batch(queue, &mut walk, pace.work_in(limits.launch_time), limits.batch)?
            {
                batches.push_back(batch);
            }
            let Some(batch) = batches.pop_front() else { return Ok(outcome) };
            let report = wait(queue, &mut stopwatch)?;
            call.show_life();
            if let Some(window) = report.overflowed() {
                for _ in batches.drain(..) {
                    wait(queue, &mut stopwatch)?;
                }
                queue.write(Buffer::Status as usize, SUM_WORDS, &[0; STATUS_WORDS - SUM_WORDS])?;
                walk.go_back(window)?;
                outcome.overflows += 1;
            } else {
                walk.confirm(batch.window);
                pace.learn(batch.work, stopwatch.read() - outcome.time, limits.launch_time);
            }
            outcome.sum = report.sum();
            outcome.faults |= report.faults;
            outcome.time = stopwatch.read();
        }
    }
}

/// Queues the next launches of `walk`, if it has any, until they are `most_work` or so many `launches`.
fn send_batch(
    queue: &mut dyn Queue,
    walk: &mut Walk<'_>,
    most_work: f64,
    launches: usize,
) -> Result<Option<Batch>, GpuProblem> {
    let mut total = None;
    for _ in 0..launches {
        let Some((launch, work)) = walk.next(most_work) else { break };
        // SAFETY: the walk is of the job, the tables and the limits that the device has.
        unsafe { launch.send(queue) }?;
        let total = total.get_or_insert(0.0);
        *total += work;
        if *total >= most_work {
            break;
        }
    }
    let Some(work) = total else { return Ok(None) };
    queue.request_report(Buffer::Status as usize)?;
    Ok(Some(Batch { work, window: walk.latest_whole_window() }))
}

/// Sleeps until the earliest report has arrived.
pub(super) fn wait(queue: &mut dyn Queue, stopwatch: &mut Stopwatch) -> Result<Report, GpuProblem> {
    let started = stopwatch.read();
    loop {
        if let Some(words) = queue.take_report()? {
            return Ok(Report::new(words));
        }
        std::thread::sleep(((stopwatch.read() - started) / 32).clamp(SLEEP[0], SLEEP[1]));
    }
}
