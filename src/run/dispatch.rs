//! Deciding which chunk each CPU thread and each GPU takes next.
//!
//! Urgent jobs come first. After those, all processors take from one queue, so each does a share
//! that suits its speed. Three more rules apply when there are GPUs:
//!
//! - The CPU takes the chunks that the GPUs cannot compute.
//! - The CPU *checks* the first chunk of each GPU and a random 1% of the rest, by recomputing them.
//! - When the queue is empty, an idle processor also computes a chunk that another has under way.
//!   One processor may be a hundred times as fast as another, and the first value ends the wait.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::agenda::Agenda;
use super::schedule::Queue;
use crate::base::random;
use crate::count::{Chunk, Halt, Stop};

/// The CPU checks one in this many of a GPU's chunks.
const CHECKED_ONE_IN: u64 = 100;
/// No more checks are chosen while this many are waiting, so the CPU never falls far behind.
const MOST_WAITING_CHECKS: usize = 16;
/// An idle worker polls the stop flag this often.
const POLL: Duration = Duration::from_millis(25);

/// What computes a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Processor {
    /// The optimised kernels, on the CPU's threads.
    Cpu,
    /// The reference implementation, also on the CPU's threads.
    Reference,
    /// The GPU with this index among the GPUs of the call.
    Gpu(usize),
}

impl Processor {
    pub(super) fn is_gpu(self) -> bool {
        matches!(self, Self::Gpu(_))
    }
}

/// A chunk for one processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Job {
    /// The position in the queue, where one chunk may occur several times. An urgent job has none.
    position: Option<u64>,
    pub(super) chunk: Chunk,
    pub(super) processor: Processor,
}

/// How a value compares with earlier values for the same position in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Agreement {
    /// The value is the first.
    First,
    /// The value equals the first, or another call has finished the chunk meanwhile.
    Agrees,
    /// The value differs from the first.
    Differs,
    /// The job was urgent, and so had no position.
    Urgent,
}

/// How the work is shared between the CPU and the GPUs.
#[derive(Clone, Copy)]
pub(super) struct Sharing<'a> {
    pub(super) gpus: usize,
    /// Tells whether the GPUs can compute a chunk.
    pub(super) gpus_take: &'a (dyn Fn(Chunk) -> bool + Sync),
    /// Whether the CPU also takes chunks that the GPUs could compute, besides checking them.
    pub(super) cpu_counts: bool,
    /// The implementation with which the CPU computes the chunks of the queue.
    pub(super) cpu_processor: Processor,
    /// The seed that chooses the chunks to check.
    pub(super) seed: u64,
}

impl Sharing<'_> {
    pub(super) const CPU_ALONE: Self = Self {
        gpus: 0,
        gpus_take: &|_| false,
        cpu_counts: true,
        cpu_processor: Processor::Cpu,
        seed: 0,
    };
}

/// Hands out the jobs of one queue.
pub(super) struct Dispatcher<'a> {
    sharing: Sharing<'a>,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

/// A position of the queue, with its chunk.
type Place = (u64, Chunk);

struct State<'a> {
    queue: Queue<'a>,
    /// The unfinished urgent jobs, each with whether it has been handed out.
    urgent: BTreeMap<(Chunk, Processor), bool>,
    /// The chunks that have been handed out and may still get a value, by position.
    open: BTreeMap<u64, OpenJob>,
    /// The chunks that the GPUs have skipped because they cannot compute them.
    left_to_cpu: VecDeque<Place>,
    /// The open chunks that are waiting for the CPU to check them.
    checks: VecDeque<Place>,
    /// The state of each GPU's first check.
    first_checks: Vec<FirstCheck>,
    is_abandoned: bool,
}

struct OpenJob {
    chunk: Chunk,
    /// The processors that are computing the chunk, or are due to check it.
    awaited: Vec<Processor>,
    /// The processors that have computed the chunk, each with its value.
    values: Vec<(Processor, u128)>,
    /// Whether the chunk is still needed. It is not once another call is known to have finished it.
    is_wanted: bool,
}

impl OpenJob {
    fn lacks_value(&self) -> bool {
        self.is_wanted && self.values.is_empty()
    }
}

/// Whether the CPU has checked any chunk of a GPU yet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstCheck {
    NothingToCheck,
    Awaited,
    Done,
}

impl<'a> Dispatcher<'a> {
    pub(super) fn new(queue: Queue<'a>, sharing: Sharing<'a>) -> Self {
        let state = State {
            queue,
            urgent: BTreeMap::new(),
            open: BTreeMap::new(),
            left_to_cpu: VecDeque::new(),
            checks: VecDeque::new(),
            first_checks: vec![FirstCheck::NothingToCheck; sharing.gpus],
            is_abandoned: false,
        };
        Self { sharing, state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Replaces the remaining work with `agenda`. Other calls have just finished the positions in
    /// `by_others`.
    pub(super) fn update(&self, agenda: &Agenda, by_others: &[u64]) {
        let state = &mut *self.lock();
        let is_wanted = |position: u64| {
            let gap = agenda.gaps.get(agenda.gaps.partition_point(|gap| gap.end <= position));
            gap.is_some_and(|gap| gap.contains(&position))
        };
        for (&position, open) in &mut state.open {
            open.is_wanted = is_wanted(position);
        }
        state.left_to_cpu.retain(|&(position, _)| is_wanted(position));
        let mut under_way: Vec<u64> = state.open.keys().copied().collect();
        under_way.extend(state.left_to_cpu.iter().map(|&(position, _)| position));
        under_way.sort_unstable();
        state.queue.update(&agenda.gaps, &under_way, by_others, agenda.live_calls > 0);
        let is_handed_out = |job| state.urgent.get(job) == Some(&true);
        state.urgent = agenda.urgent.iter().map(|job| (*job, is_handed_out(job))).collect();
        self.changed.notify_all();
    }

    /// Returns the next job for a thread of the CPU or of a GPU. A job can appear at any time, so
    /// this waits until there is one or `stop` is raised.
    pub(super) fn next(&self, thread: Processor, stop: &Stop) -> Result<Job, Halt> {
        let mut state = self.lock();
        loop {
            stop.check()?;
            if let Some(job) = self.choose(&mut state, thread) {
                return Ok(job);
            }
            state =
                self.changed.wait_timeout(state, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Returns the next job for `thread`, if there is one now.
    #[cfg(test)]
    pub(super) fn try_next(&self, thread: Processor) -> Option<Job> {
        self.choose(&mut self.lock(), thread)
    }

    fn choose(&self, state: &mut State<'_>, thread: Processor) -> Option<Job> {
        let is_cpu = thread == Processor::Cpu;
        let suits = |processor: Processor| {
            processor == thread || (is_cpu && processor == Processor::Reference)
        };
        let waiting = state.urgent.iter_mut().find(|(job, is_out)| !**is_out && suits(job.1));
        if let Some((&(chunk, processor), is_out)) = waiting {
            *is_out = true;
            return Some(Job { position: None, chunk, processor });
        }
        let processor = if is_cpu { self.sharing.cpu_processor } else { thread };
        if is_cpu {
            if let Some((position, chunk)) = state.checks.pop_front() {
                return Some(Job { position: Some(position), chunk, processor });
            } else if let Some(place) = state.left_to_cpu.pop_front() {
                return Some(state.hand_out(place, processor));
            } else if !self.sharing.cpu_counts {
                return None;
            }
        }
        let can_take = |&(_, chunk): &Place| is_cpu || (self.sharing.gpus_take)(chunk);
        while let Some(place) = state.queue.next() {
            if can_take(&place) {
                return Some(state.hand_out(place, processor));
            }
            state.left_to_cpu.push_back(place);
        }
        // The queue is empty, so duplicate another processor's chunk. A GPU does that only when it
        // is idle, because a second chunk would delay the one that it already has.
        if !is_cpu && state.open.values().any(|open| open.awaited.contains(&processor)) {
            return None;
        }
        let unfinished = state
            .open
            .iter()
            .filter(|(_, open)| open.lacks_value() && !open.awaited.contains(&processor));
        let place = unfinished.map(|(&position, open)| (position, open.chunk)).rfind(can_take)?;
        Some(state.hand_out(place, processor))
    }

    /// Accepts the `value` of a job that was handed out, and decides whether the CPU must check it.
    pub(super) fn finish(&self, Job { position, chunk, processor }: Job, value: u128) -> Agreement {
        let State { urgent, open, checks, first_checks, .. } = &mut *self.lock();
        let Some(position) = position else {
            urgent.remove(&(chunk, processor));
            return Agreement::Urgent;
        };
        let entry = open.get_mut(&position).expect("a job is open while it is awaited");
        let agreement = match entry.values.first() {
            None if entry.is_wanted => Agreement::First,
            None => Agreement::Agrees,
            Some(&(_, first)) if first == value => Agreement::Agrees,
            Some(_) => Agreement::Differs,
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
            let is_drawn = random(self.sharing.seed, position).is_multiple_of(CHECKED_ONE_IN);
            let is_chosen = is_first || (is_drawn && checks.len() < MOST_WAITING_CHECKS);
            if is_chosen && !entry.awaited.contains(&Processor::Cpu) {
                entry.awaited.push(Processor::Cpu);
                checks.push_back((position, chunk));
                self.changed.notify_all();
            }
        }
        if entry.awaited.is_empty() {
            open.remove(&position);
        }
        agreement
    }

    /// Gives up every job.
    pub(super) fn abandon(&self) {
        self.lock().is_abandoned = true;
    }

    /// Returns whether every job has a value, and every GPU that computed anything has had its
    /// first check. Later checks are not worth waiting for.
    pub(super) fn is_finished(&self) -> bool {
        let state = self.lock();
        let is_done = state.queue.len() == 0
            && state.urgent.is_empty()
            && state.left_to_cpu.is_empty()
            && !state.open.values().any(OpenJob::lacks_value)
            && !state.first_checks.contains(&FirstCheck::Awaited);
        is_done || state.is_abandoned
    }

    /// Wakes the idle workers, so that they notice a stop at once.
    pub(super) fn wake(&self) {
        // A worker holds the lock from polling the stop until it waits, so it cannot miss this.
        let _state = self.lock();
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State<'_> {
    fn hand_out(&mut self, (position, chunk): Place, processor: Processor) -> Job {
        let new = || OpenJob { chunk, awaited: Vec::new(), values: Vec::new(), is_wanted: true };
        self.open.entry(position).or_insert_with(new).awaited.push(processor);
        Job { position: Some(position), chunk, processor }
    }
}
