//! How runs that share a folder come to take different chunks without communicating.
//!
//! The unfinished chunks form *gaps* in a sequence. A run starts at a random position in a large
//! gap, and works forward through that *range* until it meets another run's records. Then it picks a
//! new range. So runs duplicate work only where two ranges meet, a fast run takes more ranges than
//! a slow one, and whatever a dead run leaves is a gap like any other.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Duration;

use super::order::Sequence;
use crate::base::random;
use crate::count::{Chunk, Plan};

/// A run that is alone takes its last chunks slowest first, this many for each thread, so that all
/// threads finish together. More would shorten the idle tail, but bias the forecast near the end.
const SORTED_PER_THREAD: u64 = 12;
/// A run chooses among this many randomly drawn gaps, which bounds the cost of choosing.
const GAPS_COMPARED: usize = 64;

/// All the runs of a folder together poll at most this many files a second.
const FILES_PER_SECOND: f64 = 5000.0;
/// A run polls about this many times in the count's remaining time, and so more often near the end.
const POLLS_IN_TIME_LEFT: u32 = 100;
/// A run waits at least this many times the CPU time of its last poll.
const WAIT_PER_POLL_COST: u32 = 200;
/// A run waits no longer than this, unless the limits on files and CPU time require it.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Returns how long a run should wait before it next reads what the others have added. `cost` is
/// the CPU time of its last poll. The `random_bits` lengthen the wait by up to a half, so that runs
/// which started together do not all poll at once.
pub(crate) fn poll_interval(
    time_left: Duration,
    live_runs: usize,
    cost: Duration,
    random_bits: u64,
) -> Duration {
    // Each run polls the file of every run.
    let for_file_server = Duration::from_secs_f64((live_runs as f64).powi(2) / FILES_PER_SECOND);
    let wanted = (time_left / POLLS_IN_TIME_LEFT).min(LONGEST_WAIT);
    let least = wanted.max(for_file_server).max(cost * WAIT_PER_POLL_COST);
    least + least / 1024 * (random_bits % 512) as u32
}

/// Returns what is left of `range` after removing `positions`, which must be in increasing order.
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
    /// What is left of the current range.
    range: Range<u64>,
    /// The position at which the current range began.
    range_start: u64,
    /// The other gaps. A run that is alone takes them from the end of the list.
    gaps: Vec<Range<u64>>,
    /// The final positions of a run that is alone, sorted so that the slowest is popped first.
    tail: Vec<u64>,
    longest_tail: u64,
    left: u64,
    /// Whether other runs are at work on the same chunks.
    is_shared: bool,
    /// Whether the next range begins at random even if the run is alone.
    starts_at_random: bool,
    seed: u64,
    draws: u64,
}

impl<'a> Queue<'a> {
    /// Creates a queue of all of `sequence`. It keeps the order, except that it sorts the last few
    /// chunks so that this many `threads` finish together.
    pub(crate) fn new(plan: &'a dyn Plan, sequence: &'a Sequence, threads: usize) -> Self {
        Self {
            plan,
            sequence,
            range: 0..sequence.len(),
            range_start: 0,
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

    /// Sets the `seed` that chooses the ranges. If the queue `starts_at_random`, runs that start
    /// together take different chunks even before they can see each other.
    pub(crate) fn seeded(self, seed: u64, starts_at_random: bool) -> Self {
        Self { seed, starts_at_random, ..self }
    }

    /// Replaces the contents with `gaps`, less the positions that this run has `under_way`. Both
    /// must be sorted. `by_others` has the positions that other runs have finished since the last
    /// update.
    pub(crate) fn update(
        &mut self,
        gaps: &[Range<u64>],
        under_way: &[u64],
        by_others: &[u64],
        is_shared: bool,
    ) {
        self.gaps = gaps.iter().flat_map(|gap| gaps_around(gap.clone(), under_way)).collect();
        self.gaps.reverse();
        self.left = self.gaps.iter().map(|gap| gap.end - gap.start).sum();
        self.tail.clear();
        self.is_shared = is_shared;
        // Two runs that move through one range at the same speed never find a record ahead of them,
        // only just behind. A run that is well ahead of the other keeps its range.
        let next = self.range.start;
        let just_behind =
            self.range_start.max(next.saturating_sub(under_way.len() as u64 + 1))..next;
        let has_met_another = by_others.iter().any(|at| just_behind.contains(at));
        let current_gap = self.gaps.iter().position(|gap| gap.contains(&next));
        match current_gap.filter(|_| !has_met_another && next > self.range_start) {
            Some(at) => self.begin_range(at, next),
            None => self.range = next..next,
        }
    }

    /// Counts the chunks that are left.
    pub(crate) fn len(&self) -> u64 {
        self.left
    }

    /// Takes the next chunk, and returns it with its position.
    pub(crate) fn next(&mut self) -> Option<(u64, Chunk)> {
        if self.left <= self.longest_tail && self.tail.is_empty() && !self.is_shared {
            self.gaps.push(std::mem::take(&mut self.range));
            self.tail = self.gaps.drain(..).flatten().collect();
            self.tail
                .sort_by_cached_key(|&at| (self.plan.effort(self.sequence.get(at)), Reverse(at)));
        }
        if self.range.is_empty() && !self.gaps.is_empty() {
            self.pick_range();
        }
        let position = self.tail.pop().or_else(|| self.range.next())?;
        self.left -= 1;
        Some((position, self.sequence.get(position)))
    }

    fn pick_range(&mut self) {
        let mut chosen = self.gaps.len() - 1;
        let mut start = self.gaps[chosen].start;
        if self.is_shared || std::mem::take(&mut self.starts_at_random) {
            // If every run took the largest gap, they would crowd into it. So this is a weighted
            // reservoir sample, in which a gap's weight is the square of its length.
            let mut total_weight = 0.0;
            for _ in 0..GAPS_COMPARED {
                let drawn = self.draw(self.gaps.len() as u64) as usize;
                let weight = ((self.gaps[drawn].end - self.gaps[drawn].start) as f64).powi(2);
                total_weight += weight;
                let uniform = self.draw(1 << 32) as f64 / (1u64 << 32) as f64;
                if uniform * total_weight < weight {
                    chosen = drawn;
                }
            }
            // The start avoids both ends of the gap. Another run may be further into the front than
            // its records show, and a range that starts near the end would soon be over.
            let Range { start: front, end } = self.gaps[chosen];
            let margin = (end - front) / 6;
            start = front + margin + self.draw(end - front - 2 * margin);
        }
        self.begin_range(chosen, start);
        self.range_start = start;
    }

    /// Splits the gap with index `gap` at `start`, and makes its second part the current range.
    fn begin_range(&mut self, gap: usize, start: u64) {
        self.range = start..self.gaps[gap].end;
        self.gaps[gap].end = start;
        if self.gaps[gap].is_empty() {
            self.gaps.swap_remove(gap);
        }
    }

    /// Draws a random number below `end`.
    fn draw(&mut self, end: u64) -> u64 {
        self.draws += 1;
        random(self.seed, self.draws) % end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlanVersion;
    use crate::count::PlanId;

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
    fn a_run_keeps_to_its_range_until_another_has_a_record_in_it() {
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
