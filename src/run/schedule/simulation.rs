//! Replaying measured chunk times through the real queue and shards, for `benches/schedule.rs`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::Range;
use std::time::Duration;

use super::{Queue, Sequence, ShardMap, poll_interval};
use crate::base::{PlanVersion, Shard, random};
use crate::count::{Chunk, Plan, PlanId};

/// A plan, with the time that each of its chunks takes.
pub struct Simulation {
    plan: Box<dyn Plan>,
    times: Vec<Duration>,
}

/// One run that shares a folder.
#[derive(Clone, Copy)]
pub struct Machine {
    /// How many chunks it computes at once.
    pub threads: usize,
    /// The speed of each thread, relative to the thread on which the times were measured.
    pub speed: f64,
    /// When it joins.
    pub start: Duration,
}

/// The outcome of several runs sharing a count.
pub struct Sharing {
    /// When the last chunk is done.
    pub end: Duration,
    /// The work on chunks that another run finished first, up to that end, as a share of the count.
    pub waste: f64,
    /// The chunks that were finished twice, as a share of all.
    pub repeated: f64,
    /// How often all the runs together poll the folder.
    pub polls: u64,
}

/// What happens next to a run, by its number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Polls(usize),
    /// The run finishes the chunk at this position, which it began at that time.
    Finishes(usize, u64, Duration),
}

struct Runner<'a> {
    queue: Queue<'a>,
    under_way: BTreeSet<u64>,
    /// How many of the folder's records it has read.
    read: usize,
}

impl Simulation {
    /// Gives the chunks of `plan` for size `n` these `times`, which are repeated if they are too few.
    pub fn new(n: u32, plan: PlanVersion, times: &[Duration]) -> Self {
        let plan = PlanId::whole_board(n, plan).plan();
        let times = times.iter().copied().cycle().take(plan.chunks() as usize).collect();
        Self { plan, times }
    }

    /// Returns the fraction of the time for which a single run's `threads` would be idle.
    pub fn idle_share(&self, threads: usize) -> f64 {
        let sequence = Sequence::whole(&*self.plan);
        let mut queue = Queue::new(&*self.plan, &sequence, threads);
        let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); threads]);
        while let (Some((_, chunk)), Some(mut first)) = (queue.next(), free_at.peek_mut()) {
            first.0 += self.times[chunk.0 as usize];
        }
        let end = free_at.into_iter().map(|Reverse(time)| time).max().unwrap_or_default();
        1.0 - self.times.iter().sum::<Duration>().div_duration_f64(end * threads as u32)
    }

    /// Returns the fraction by which the slowest shard of `split` is slower than the quickest.
    pub fn shard_imbalance(&self, split: Shard) -> f64 {
        let map = ShardMap::new(&*self.plan, split);
        let mut loads = vec![Duration::ZERO; split.total() as usize];
        for (chunk, &time) in (0..).zip(&self.times) {
            loads[map.owner(Chunk(chunk)).index() as usize - 1] += time;
        }
        loads.sort_unstable();
        loads[loads.len() - 1].div_duration_f64(loads[0]) - 1.0
    }

    /// Has `machines` share the count through a folder, in which each sees a record at its next poll.
    pub fn share(&self, machines: &[Machine], seed: u64) -> Sharing {
        let plan = &*self.plan;
        let sequence = &Sequence::whole(plan);
        let runner = |number: usize| {
            let queue = Queue::new(plan, sequence, 0).seeded(random(seed, number as u64), true);
            Runner { queue, under_way: BTreeSet::new(), read: 0 }
        };
        let mut runners: Vec<Runner<'_>> = (0..machines.len()).map(runner).collect();
        let starts = machines
            .iter()
            .enumerate()
            .map(|(number, machine)| Reverse((machine.start, Event::Polls(number))));
        let mut events: BinaryHeap<_> = starts.collect();
        // Each record is a run's number and a position.
        let mut records: Vec<(usize, u64)> = Vec::new();
        // This maps the end of each gap to its start.
        let mut gaps = BTreeMap::from([(sequence.len(), 0)]);
        let mut done = 0;
        let mut wasted = 0.0;
        let mut sharing = Sharing { end: Duration::ZERO, waste: 0.0, repeated: 0.0, polls: 0 };

        while let Some(Reverse((now, event))) = events.pop() {
            let (Event::Polls(number) | Event::Finishes(number, ..)) = event;
            let runner = &mut runners[number];
            let machine = machines[number];
            match event {
                Event::Polls(_) if gaps.is_empty() => continue,
                Event::Finishes(_, _, began) if gaps.is_empty() => {
                    wasted += (sharing.end - began).as_secs_f64() * machine.speed;
                    continue;
                }
                Event::Finishes(_, position, began) => {
                    runner.under_way.remove(&position);
                    records.push((number, position));
                    if fill(&mut gaps, position) {
                        done += 1;
                    } else {
                        wasted += (now - began).as_secs_f64() * machine.speed;
                    }
                    sharing.end = now;
                }
                Event::Polls(_) => {
                    let news = records[runner.read..].iter().filter(|&&(by, _)| by != number);
                    let others: Vec<u64> = news.map(|&(_, position)| position).collect();
                    let seen: Vec<Range<u64>> =
                        gaps.iter().map(|(&end, &start)| start..end).collect();
                    let under_way: Vec<u64> = runner.under_way.iter().copied().collect();
                    runner.queue.update(&seen, &under_way, &others, true);
                    runner.read = records.len();

                    let left = (sequence.len() - done) as f64;
                    let time_left = now.mul_f64(if done == 0 { 1.0 } else { left / done as f64 });
                    let live = machines.iter().filter(|machine| machine.start <= now).count();
                    let random_bits = random(seed, !sharing.polls);
                    // A real run's threads wake it at least every 25 ms, and seldom sooner.
                    let wait = poll_interval(time_left, live, Duration::ZERO, random_bits)
                        .max(Duration::from_millis(25));
                    events.push(Reverse((now + wait, Event::Polls(number))));
                    sharing.polls += 1;
                }
            }
            while runner.under_way.len() < machine.threads
                && let Some((position, chunk)) = runner.queue.next()
            {
                runner.under_way.insert(position);
                let time = self.times[chunk.0 as usize].div_f64(machine.speed);
                events.push(Reverse((now + time, Event::Finishes(number, position, now))));
            }
        }
        sharing.waste = wasted / self.times.iter().sum::<Duration>().as_secs_f64();
        sharing.repeated = (records.len() as u64 - done) as f64 / done as f64;
        sharing
    }
}

/// Takes `position` out of the `gaps`, and returns whether it was in one.
fn fill(gaps: &mut BTreeMap<u64, u64>, position: u64) -> bool {
    let Some((&end, &start)) =
        gaps.range(position + 1..).next().filter(|&(_, &start)| start <= position)
    else {
        return false;
    };
    gaps.remove(&end);
    gaps.extend(
        [(position, start), (end, position + 1)].into_iter().filter(|(end, start)| start < end),
    );
    true
}
