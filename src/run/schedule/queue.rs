//! How runs that share a folder come to take different chunks, with no word between them.
//!
//! The chunks that are not done form *gaps* in a sequence. A run starts at a random place in a large gap, and works
//! forward until it meets another's records. Then it picks a new place. So runs collide only where two stretches
//! meet, a fast run takes more stretches than a slow one, and what a dead run leaves is a gap like any other.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Duration;

use super::order::Sequence;
use crate::base::random;
use crate::count::{Chunk, Plan};

/// Chunks for each thread at the end of a lone run that go slowest first, so that all threads finish
/// together. More shorten the idle tail, and make the last stretch less of a fair sample.
const SORTED_PER_THREAD: u64 = 12;
/// A run chooses among so many gaps that are drawn at random, which bounds the work of choosing.
const GAPS_COMPARED: usize = 64;

/// The files that all the runs of a folder look at in a second, at most.
const FILES_PER_SECOND: f64 = 5000.0;
/// A run polls about so many times in the time that the count has left, so more and more often towards the end.
const POLLS_IN_TIME_LEFT: u32 = 100;
/// It spends at most one part in this many of a core on polling.
const POLLING_PART: u32 = 200;
/// Within those limits, it waits no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// How long a run waits before it reads again what the others have added. `cost` is the CPU time of its last poll.
/// Some `random_bits` lengthen the wait, so that runs which started together do not all poll at once.
pub(crate) fn poll_interval(
    time_left: Duration,
    live_runs: usize,
    cost: Duration,
    random_bits: u64,
) -> Duration {
    let gentle = Duration::from_secs_f64((live_runs as f64).powi(2) / FILES_PER_SECOND);
    let least =
        (time_left / POLLS_IN_TIME_LEFT).min(LONGEST_WAIT).max(gentle).max(cost * POLLING_PART);
    least + least / 1024 * (random_bits % 512) as u32
}

/// The parts of `range` that are left without the `positions`, which must be in increasing order.
pub(crate) fn gaps_around(
    range: Range<u64>,
    positions: &[u64],
) -> impl Iterator<Item = Range<u64>> {
    let [first, last] =
        [range.start, range.end].map(|end| positions.partition_point(|&at| at < end));
    let inside = &positions[first..last];
    let starts = std::iter::once(range.start).chain(inside.iter().map(|at| at + 1));
    let ends = inside.iter().copied().chain([range.end]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty())
}

/// The chunks that one run has still to take, by their positions in a sequence.
pub(crate) struct Queue<'a> {
    plan: &'a dyn Plan,
    sequence: &'a Sequence,
    /// What is left of the present stretch, and the position at which that began.
    stretch: Range<u64>,
    stretch_start: u64,
    /// The other gaps. A lone run takes the last next.
    gaps: Vec<Range<u64>>,
    /// The last positions of a lone run, the slowest last.
    tail: Vec<u64>,
    longest_tail: u64,
    left: u64,
    /// Whether other runs are at work on the same chunks.
    is_shared: bool,
    /// Whether the next stretch begins at random even if the run is alone.
    starts_at_random: bool,
    seed: u64,
    draws: u64,
}

impl<'a> Queue<'a> {
    /// All of `sequence`, in order but for the last few chunks for each of so many `threads`.
    pub(crate) fn new(plan: &'a dyn Plan, sequence: &'a Sequence, threads: usize) -> Self {
        Self {
            plan,
            sequence,
            stretch: 0..sequence.len(),
            stretch_start: 0,
            gaps: Vec::new(),
            tail: Vec::new(),
            longest_tail: SORTED_PER_THREAD * threads as u64,
            left: sequence.len(),
            is_shared: false,
            starts_at_random: false,
            seed: 0,
            draws: 0,
        }
    }

    /// Makes it choose its places by `seed`. If it `starts_at_random`, runs that start together and cannot yet
    /// see each other still take different chunks.
    pub(crate) fn seeded(self, seed: u64, starts_at_random: bool) -> Self {
        Self { seed, starts_at_random, ..self }
    }

    /// Leaves it with these `gaps`, which are in order, but for the sorted positions that it has `under_way`.
    /// `others` are the positions that other runs have finished since the last update.
    pub(crate) fn update(
        &mut self,
        gaps: &[Range<u64>],
        under_way: &[u64],
        others: &[u64],
        is_shared: bool,
    ) {
        self.gaps = gaps.iter().flat_map(|gap| gaps_around(gap.clone(), under_way)).collect();
        self.gaps.reverse();
        self.left = self.gaps.iter().map(|gap| gap.end - gap.start).sum();
        self.tail.clear();
        self.is_shared = is_shared;
        // Two runs that go along one stretch at the same pace never find a record ahead of them, but only at their
        // heels. One that is well ahead of the other stays.
        let next = self.stretch.start;
        let heels = self.stretch_start.max(next.saturating_sub(under_way.len() as u64 + 1))..next;
        let has_met = others.iter().any(|at| heels.contains(at));
        let goes_on = self.gaps.iter().position(|gap| gap.contains(&next));
        match goes_on.filter(|_| !has_met && next > self.stretch_start) {
            Some(at) => self.begin_stretch(at, next),
            None => self.stretch = next..next,
        }
    }

    /// How many chunks it has left.
    pub(crate) fn len(&self) -> u64 {
        self.left
    }

    /// The next chunk, with its position.
    pub(crate) fn next(&mut self) -> Option<(u64, Chunk)> {
        if self.left <= self.longest_tail && self.tail.is_empty() && !self.is_shared {
            self.gaps.push(std::mem::take(&mut self.stretch));
            self.tail = self.gaps.drain(..).flatten().collect();
            self.tail
                .sort_by_cached_key(|&at| (self.plan.effort(self.sequence.get(at)), Reverse(at)));
        }
        if self.stretch.is_empty() && !self.gaps.is_empty() {
            self.pick_stretch();
        }
        let position = self.tail.pop().or_else(|| self.stretch.next())?;
        self.left -= 1;
        Some((position, self.sequence.get(position)))
    }

    fn pick_stretch(&mut self) {
        let mut chosen = self.gaps.len() - 1;
        let mut start = self.gaps[chosen].start;
        if self.is_shared || std::mem::take(&mut self.starts_at_random) {
            // If every run took the largest gap they would crowd into it, so the odds go by the square of the length.
            let mut odds = 0.0;
            for _ in 0..GAPS_COMPARED {
                let drawn = self.draw(self.gaps.len() as u64) as usize;
                let own = ((self.gaps[drawn].end - self.gaps[drawn].start) as f64).powi(2);
                odds += own;
                if self.draw(1 << 32) as f64 * odds < own * (1u64 << 32) as f64 {
                    chosen = drawn;
                }
            }
            // Another run may be further into the gap than its records show, and a short stretch is soon over.
            let Range { start: front, end } = self.gaps[chosen];
            let margin = (end - front) / 6;
            start = front + margin + self.draw(end - front - 2 * margin);
        }
        self.begin_stretch(chosen, start);
        self.stretch_start = start;
    }

    /// Makes the rest of the gap at that place, from the position `start`, the present stretch.
    fn begin_stretch(&mut self, gap: usize, start: u64) {
        self.stretch = start..std::mem::replace(&mut self.gaps[gap].end, start);
        if self.gaps[gap].is_empty() {
            self.gaps.swap_remove(gap);
        }
    }

    /// A random number below `end`.
    fn draw(&mut self, end: u64) -> u64 {
        self.draws += 1;
        random(self.seed, self.draws) % end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::PlanId;
    use crate::parts::PlanVersion;

    #[test]
    fn a_queue_has_each_unfinished_chunk_once_and_a_lone_run_ends_with_the_quickest() {
        let plan = &*PlanId::whole_board(20, PlanVersion::Colour1).plan();
        let sequence = &Sequence::whole(plan);
        let done: Vec<u64> = (0..plan.chunks()).filter(|at| at % 30 < 9).collect();
        let gaps: Vec<_> = gaps_around(0..plan.chunks(), &done).collect();
        for is_shared in [false, true] {
            let mut queue = Queue::new(plan, sequence, 2).seeded(7, true);
            queue.update(&gaps, &[10], &[], is_shared);
            let mut taken: Vec<(u64, Chunk)> = std::iter::from_fn(|| queue.next()).collect();
            let last = taken.iter().rev().take(2 * SORTED_PER_THREAD as usize);
            assert_eq!(last.is_sorted_by_key(|&(_, chunk)| plan.effort(chunk)), !is_shared);
            taken.sort();
            let unfinished = (0..plan.chunks()).filter(|&at| at % 30 >= 9 && at != 10);
            assert!(taken.into_iter().eq(unfinished.map(|at| (at, sequence.get(at)))));
        }
    }

    #[test]
    fn a_run_keeps_to_its_stretch_until_another_has_a_record_in_it() {
        let plan = &*PlanId::whole_board(24, PlanVersion::Colour3).plan();
        let sequence = &Sequence::whole(plan);
        let mut queue = Queue::new(plan, sequence, 1).seeded(1, true);
        queue.update(&Vec::from_iter(gaps_around(0..plan.chunks(), &[])), &[], &[], true);
        let first = queue.next().unwrap().0;
        let gaps: Vec<_> = gaps_around(0..plan.chunks(), &[first]).collect();
        queue.update(&gaps, &[], &[], true);
        assert_eq!(queue.next().unwrap().0, first + 1);
        queue.update(&gaps, &[first + 1], &[first], true);
        assert!(!(first..first + 10).contains(&queue.next().unwrap().0));
    }
}
