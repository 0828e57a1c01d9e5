//! Which chunk the CPU's threads and the GPUs each take next.
//!
//! All take from one queue, so each does a share that suits its speed. With GPUs there is more to it:
//!
//! - The CPU takes the chunks that they cannot.
//! - The CPU *checks* the first chunk of each GPU and a random 1% of the rest, by computing them too.
//! - When the queue is empty, an idle processor also computes what another has under way. One may be a hundred
//!   times as fast as another, and the first value ends the wait.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Queue;
use crate::base::random;
use crate::count::{Chunk, Halt, Stop};

/// One in so many of a GPU's chunks is checked.
const CHECKED_ONE_IN: u64 = 100;
/// While so many checks are waiting, no more are chosen: the CPU does as many as it can keep up with.
const MOST_WAITING_CHECKS: usize = 16;
/// How often an idle worker looks for a stop.
const POLL: Duration = Duration::from_millis(25);

/// What computes a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Processor {
    Cpu,
    /// By its position among the GPUs of the call.
    Gpu(usize),
}

/// A chunk at one position of the queue, which may have it at others too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Job {
    position: u64,
    pub(super) chunk: Chunk,
}

/// How a value stands to the earlier ones of its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    First,
    Agrees,
    Differs,
}

/// The GPUs of a call.
#[derive(Clone, Copy)]
pub(super) struct Sharing<'a> {
    pub(super) gpus: usize,
    /// Whether they can compute a chunk.
    pub(super) takes: &'a (dyn Fn(Chunk) -> bool + Sync),
    /// Whether the CPU takes chunks that they could, and does not only check them.
    pub(super) cpu_counts: bool,
    /// Chooses the chunks that are checked.
    pub(super) seed: u64,
}

/// Hands out the jobs of one queue.
pub(super) struct Dispatcher<'a> {
    queue: &'a Queue,
    sharing: Sharing<'a>,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// The next position of the queue.
    next: u64,
    /// By position, the jobs that have been handed out and may still get a value.
    open: BTreeMap<u64, OpenJob>,
    /// The jobs that the GPUs have passed over.
    left_to_cpu: VecDeque<Job>,
    /// The open jobs that are waiting for the CPU to check them.
    checks: VecDeque<Job>,
    /// For each GPU.
    first_checks: Vec<FirstCheck>,
}

struct OpenJob {
    job: Job,
    /// Those that are computing it, or that it is waiting for.
    awaited: Vec<Processor>,
    /// Those that have computed it, each with its value.
    values: Vec<(Processor, u128)>,
}

/// Whether the CPU has yet computed any chunk of a GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstCheck {
    NothingToCheck,
    Awaited,
    Done,
}

impl<'a> Dispatcher<'a> {
    pub(super) fn new(queue: &'a Queue, sharing: Sharing<'a>) -> Self {
        let state = State {
            next: 0,
            open: BTreeMap::new(),
            left_to_cpu: VecDeque::new(),
            checks: VecDeque::new(),
            first_checks: vec![FirstCheck::NothingToCheck; sharing.gpus],
        };
        Self { queue, sharing, state: Mutex::new(state), changed: Condvar::new() }
    }

    /// The next job for a thread of `processor`. With GPUs it waits for one until the `stop`, since a check may
    /// come up at any time.
    pub(super) fn next(&self, processor: Processor, stop: &Stop) -> Result<Job, Halt> {
        let mut state = self.lock();
        loop {
            stop.check()?;
            if let Some(job) = self.choose(&mut state, processor) {
                return Ok(job);
            } else if self.sharing.gpus == 0 {
                return Err(Halt::Stopped);
            }
            state =
                self.changed.wait_timeout(state, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// The next job for `processor`, if there is one now.
    #[cfg(test)]
    pub(super) fn try_next(&self, processor: Processor) -> Option<Job> {
        self.choose(&mut self.lock(), processor)
    }

    fn choose(&self, state: &mut State, processor: Processor) -> Option<Job> {
        if processor == Processor::Cpu {
            if let Some(check) = state.checks.pop_front() {
                return Some(check);
            } else if let Some(job) = state.left_to_cpu.pop_front() {
                return Some(state.hand_out(job, processor));
            } else if !self.sharing.cpu_counts {
                return None;
            }
        }
        let can_take = |job: &Job| processor == Processor::Cpu || (self.sharing.takes)(job.chunk);
        while state.next < self.queue.len() {
            let position = state.next;
            state.next += 1;
            match self.queue.get(position).map(|chunk| Job { position, chunk }) {
                Some(job) if can_take(&job) => return Some(state.hand_out(job, processor)),
                passed_over => state.left_to_cpu.extend(passed_over),
            }
        }
        // A GPU does one thing at a time, so a second chunk would hold up its own.
        if processor != Processor::Cpu
            && state.open.values().any(|open| open.awaited.contains(&processor))
        {
            return None;
        }
        // The latest job has the most left to do.
        let unfinished = state.open.values().rev().filter(|open| open.values.is_empty());
        let job = unfinished
            .filter(|open| !open.awaited.contains(&processor))
            .map(|open| open.job)
            .find(can_take)?;
        Some(state.hand_out(job, processor))
    }

    /// Takes the `value` that `processor` has found for a `job` that it was given.
    pub(super) fn finish(&self, job: Job, processor: Processor, value: u128) -> Standing {
        let State { open, checks, first_checks, .. } = &mut *self.lock();
        let entry = open.get_mut(&job.position).expect("a job is open while it is awaited");
        let standing = match entry.values.first() {
            None => Standing::First,
            Some(&(_, first)) if first == value => Standing::Agrees,
            Some(_) => Standing::Differs,
        };
        entry.awaited.retain(|&awaited| awaited != processor);
        entry.values.push((processor, value));

        if entry.values.iter().any(|&(by, _)| by == Processor::Cpu) {
            for &(by, _) in &entry.values {
                if let Processor::Gpu(gpu) = by {
                    first_checks[gpu] = FirstCheck::Done;
                }
            }
        } else if let Processor::Gpu(gpu) = processor {
            let is_first = first_checks[gpu] == FirstCheck::NothingToCheck;
            if is_first {
                first_checks[gpu] = FirstCheck::Awaited;
            }
            let is_drawn = random(self.sharing.seed, job.position).is_multiple_of(CHECKED_ONE_IN);
            let is_chosen = is_first || (is_drawn && checks.len() < MOST_WAITING_CHECKS);
            if is_chosen && !entry.awaited.contains(&Processor::Cpu) {
                entry.awaited.push(Processor::Cpu);
                checks.push_back(job);
                self.changed.notify_all();
            }
        }
        if entry.awaited.is_empty() {
            open.remove(&job.position);
        }
        standing
    }

    /// Whether every job has a value, and each GPU that gave any has been checked. Other checks are not waited for.
    pub(super) fn is_finished(&self) -> bool {
        let state = self.lock();
        state.next == self.queue.len()
            && state.left_to_cpu.is_empty()
            && state.open.values().all(|open| !open.values.is_empty())
            && !state.first_checks.contains(&FirstCheck::Awaited)
    }

    /// How many GPUs have given values of which the CPU has checked none.
    pub(super) fn unchecked_gpus(&self) -> u64 {
        self.lock().first_checks.iter().filter(|&&check| check == FirstCheck::Awaited).count()
            as u64
    }

    /// Has the idle workers look again, as after a stop.
    pub(super) fn wake(&self) {
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn hand_out(&mut self, job: Job, processor: Processor) -> Job {
        let new = || OpenJob { job, awaited: Vec::new(), values: Vec::new() };
        self.open.entry(job.position).or_insert_with(new).awaited.push(processor);
        job
    }
}
