//! Which chunk the CPU's threads and the GPUs each take next.
//!
//! Urgent jobs come first. Then all take from one queue, so each does a share that suits its speed. With GPUs there is more to it:
//!
//! - The CPU takes the chunks that they cannot.
//! - The CPU *checks* the first chunk of each GPU and a random 1% of the rest, by computing them too.
//! - When the queue is empty, an idle processor also computes what another has under way. One may be a hundred
//!   times as fast as another, and the first value ends the wait.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::agenda::Review;
use super::schedule::Queue;
use crate::base::random;
use crate::count::{Chunk, Halt, Stop};

/// One in so many of a GPU's chunks is checked.
const CHECKED_ONE_IN: u64 = 100;
/// While so many checks are waiting, no more are chosen: the CPU does as many as it can keep up with.
const MOST_WAITING_CHECKS: usize = 16;
/// How often an idle worker looks for a stop.
const POLL: Duration = Duration::from_millis(25);

/// What computes a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Processor {
    /// The optimised code on the CPU.
    Cpu,
    /// The reference code, which the CPU's threads run too.
    Reference,
    /// By its position among the GPUs of the call.
    Gpu(usize),
}

/// A chunk for one processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Job {
    /// Its position in the queue, which may have it at others too. An urgent job has none.
    position: Option<u64>,
    pub(super) chunk: Chunk,
    pub(super) processor: Processor,
}

/// How a value stands to the earlier ones of its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    First,
    /// It agrees with the first, or another call has finished the chunk meanwhile.
    Agrees,
    Differs,
    /// The job was an urgent one.
    Urgent,
}

/// The GPUs of a call.
#[derive(Clone, Copy)]
pub(super) struct Sharing<'a> {
    pub(super) gpus: usize,
    /// Whether they can compute a chunk.
    pub(super) takes: &'a (dyn Fn(Chunk) -> bool + Sync),
    /// Whether the CPU takes chunks that they could, and does not only check them.
    pub(super) cpu_counts: bool,
    /// The code by which the CPU computes the chunks of the queue.
    pub(super) code: Processor,
    /// Chooses the chunks that are checked.
    pub(super) seed: u64,
}

impl Sharing<'_> {
    pub(super) const CPU_ALONE: Self =
        Self { gpus: 0, takes: &|_| false, cpu_counts: true, code: Processor::Cpu, seed: 0 };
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
    /// The urgent jobs that are waited for, each with whether it has been handed out.
    urgent: BTreeMap<(Chunk, Processor), bool>,
    /// By position, the chunks that have been handed out and may still get a value.
    open: BTreeMap<u64, OpenJob>,
    /// The chunks that the GPUs have passed over.
    left_to_cpu: VecDeque<Place>,
    /// The open chunks that are waiting for the CPU to check them.
    checks: VecDeque<Place>,
    /// For each GPU.
    first_checks: Vec<FirstCheck>,
    is_abandoned: bool,
}

struct OpenJob {
    chunk: Chunk,
    /// Those that are computing it, or that it is waiting for.
    awaited: Vec<Processor>,
    /// Those that have computed it, each with its value.
    values: Vec<(Processor, u128)>,
    /// Whether no other call has finished it, as far as is known.
    is_wanted: bool,
}

impl OpenJob {
    fn lacks_value(&self) -> bool {
        self.is_wanted && self.values.is_empty()
    }
}

/// Whether the CPU has yet computed any chunk of a GPU.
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

    /// Makes the work that is left that of `review`. `others` are the positions that other calls have just finished.
    pub(super) fn update(&self, review: &Review, others: &[u64]) {
        let state = &mut *self.lock();
        let is_wanted = |position: u64| {
            let gap = review.gaps.get(review.gaps.partition_point(|gap| gap.end <= position));
            gap.is_some_and(|gap| gap.contains(&position))
        };
        state.open.iter_mut().for_each(|(&position, open)| open.is_wanted = is_wanted(position));
        state.left_to_cpu.retain(|&(position, _)| is_wanted(position));
        let mut under_way: Vec<u64> = state.open.keys().copied().collect();
        under_way.extend(state.left_to_cpu.iter().map(|&(position, _)| position));
        under_way.sort_unstable();
        state.queue.update(&review.gaps, &under_way, others, review.live_calls > 0);
        let is_out = |job| state.urgent.get(job) == Some(&true);
        state.urgent = review.urgent.iter().map(|job| (*job, is_out(job))).collect();
        self.changed.notify_all();
    }

    /// The next job for a thread of the CPU or of a GPU. It waits for one until the `stop`, since one may come up at any time.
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

    /// The next job for that `thread`, if there is one now.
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
        let processor = if is_cpu { self.sharing.code } else { thread };
        if is_cpu {
            if let Some((position, chunk)) = state.checks.pop_front() {
                return Some(Job { position: Some(position), chunk, processor });
            } else if let Some(place) = state.left_to_cpu.pop_front() {
                return Some(state.hand_out(place, processor));
            } else if !self.sharing.cpu_counts {
                return None;
            }
        }
        let can_take = |&(_, chunk): &Place| is_cpu || (self.sharing.takes)(chunk);
        while let Some(place) = state.queue.next() {
            if can_take(&place) {
                return Some(state.hand_out(place, processor));
            }
            state.left_to_cpu.push_back(place);
        }
        // A GPU does one thing at a time, so a second chunk would hold up its own.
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

    /// Takes the `value` that has been found for a `job` that was handed out.
    pub(super) fn finish(&self, Job { position, chunk, processor }: Job, value: u128) -> Standing {
        let State { urgent, open, checks, first_checks, .. } = &mut *self.lock();
        let Some(position) = position else {
            urgent.remove(&(chunk, processor));
            return Standing::Urgent;
        };
        let entry = open.get_mut(&position).expect("a job is open while it is awaited");
        let standing = match entry.values.first() {
            None if entry.is_wanted => Standing::First,
            None => Standing::Agrees,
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
        standing
    }

    /// Gives up every job.
    pub(super) fn abandon(&self) {
        self.lock().is_abandoned = true;
    }

    /// Whether every job has a value, and each GPU that gave any has been checked. Other checks are not waited for.
    pub(super) fn is_finished(&self) -> bool {
        let state = self.lock();
        let is_done = state.queue.len() == 0
            && state.urgent.is_empty()
            && state.left_to_cpu.is_empty()
            && !state.open.values().any(OpenJob::lacks_value)
            && !state.first_checks.contains(&FirstCheck::Awaited);
        is_done || state.is_abandoned
    }

    /// Has the idle workers look again, as after a stop.
    pub(super) fn wake(&self) {
        // A worker that has just found no stop holds the lock until it is waiting.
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
