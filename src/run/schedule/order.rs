//! The order in which chunks run.

use std::cmp::Reverse;
use std::ops::Range;

use crate::count::{Chunk, Plan};

/// Chunks for each thread at the end of a run that go slowest first, so that all threads finish
/// together. More shorten the idle tail, and make the last stretch less of a fair sample.
const SORTED_PER_THREAD: usize = 12;

/// A fixed shuffle of `0..len`. It steps by about `len` over the golden ratio, so that any run of
/// positions is spread evenly over the whole.
#[derive(Clone, Copy)]
pub(crate) struct Scatter {
    len: u64,
    step: u64,
    inverse: u64,
}

impl Scatter {
    pub(crate) fn new(len: u64) -> Self {
        let len = len.max(1);
        let mut step = ((u128::from(len) * 0x9e37_79b9_7f4a_7c15) >> 64) as u64;
        loop {
            match inverse(step, len) {
                Some(inverse) => return Self { len, step, inverse },
                None => step += 1,
            }
        }
    }

    /// The number at `position`.
    pub(crate) fn at(self, position: u64) -> u64 {
        self.times(position, self.step)
    }

    /// The position of `number`.
    pub(crate) fn position(self, number: u64) -> u64 {
        self.times(number, self.inverse)
    }

    fn times(self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.len)) as u64
    }
}

/// The inverse of `value` modulo `modulus` if they are coprime, by Euclid's algorithm.
fn inverse(value: u64, modulus: u64) -> Option<u64> {
    let (mut old, mut new) = ((i128::from(modulus), 0), (i128::from(value), 1));
    while new.0 != 0 {
        let times = old.0 / new.0;
        (old, new) = (new, (old.0 - times * new.0, old.1 - times * new.1));
    }
    (old.0 == 1).then(|| old.1.rem_euclid(i128::from(modulus)) as u64)
}

/// Some of a plan's chunks, in scattered order.
pub(crate) enum Sequence {
    /// A range of positions, which is never listed.
    Scattered(Scatter, Range<u64>),
    Listed(Vec<Chunk>),
}

impl Sequence {
    pub(crate) fn len(&self) -> u64 {
        match self {
            Sequence::Scattered(_, positions) => positions.end - positions.start,
            Sequence::Listed(chunks) => chunks.len() as u64,
        }
    }

    /// All of them, the slowest first.
    pub(crate) fn slowest_first(&self, plan: &dyn Plan) -> Vec<Chunk> {
        let mut chunks: Vec<Chunk> = (0..self.len()).rev().map(|index| self.get(index)).collect();
        chunks.sort_by_cached_key(|&chunk| Reverse(plan.effort(chunk)));
        chunks
    }

    fn get(&self, index: u64) -> Chunk {
        match self {
            Sequence::Scattered(scatter, positions) => Chunk(scatter.at(positions.start + index)),
            Sequence::Listed(chunks) => chunks[index as usize],
        }
    }
}

/// The jobs of one run: a sequence, with its last unfinished chunks sorted.
pub(crate) struct Queue {
    sequence: Sequence,
    /// The chunks to pass over, in increasing order.
    done: Vec<Chunk>,
    /// How much of the sequence comes before `tail`.
    head: u64,
    tail: Vec<Chunk>,
}

impl Queue {
    /// The chunks of `sequence` for so many threads, but for those that are `done`, which must be in
    /// increasing order.
    pub(crate) fn new(
        plan: &dyn Plan,
        sequence: Sequence,
        threads: usize,
        done: Vec<Chunk>,
    ) -> Self {
        let (mut head, mut tail) = (sequence.len(), Vec::new());
        while head > 0 && tail.len() < SORTED_PER_THREAD * threads {
            head -= 1;
            tail.extend(
                Some(sequence.get(head)).filter(|chunk| done.binary_search(chunk).is_err()),
            );
        }
        tail.sort_by_cached_key(|&chunk| Reverse(plan.effort(chunk)));
        Self { sequence, done, head, tail }
    }

    /// Every chunk of `plan`, for so many threads.
    pub(crate) fn whole(plan: &dyn Plan, threads: usize) -> Self {
        let chunks = plan.chunks();
        Self::new(plan, Sequence::Scattered(Scatter::new(chunks), 0..chunks), threads, Vec::new())
    }

    /// Just these chunks, in this order.
    pub(crate) fn listed(chunks: Vec<Chunk>) -> Self {
        Self { sequence: Sequence::Listed(Vec::new()), done: Vec::new(), head: 0, tail: chunks }
    }

    pub(crate) fn len(&self) -> u64 {
        self.head + self.tail.len() as u64
    }

    /// The chunk of a job, unless it is done.
    pub(crate) fn get(&self, job: u64) -> Option<Chunk> {
        match job.checked_sub(self.head) {
            None => {
                Some(self.sequence.get(job)).filter(|chunk| self.done.binary_search(chunk).is_err())
            }
            Some(index) => Some(self.tail[index as usize]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scatter_is_a_permutation_with_an_inverse() {
        for len in 1..300 {
            let scatter = Scatter::new(len);
            let mut numbers: Vec<u64> = (0..len).map(|position| scatter.at(position)).collect();
            assert!(
                (0..len).all(|position| scatter.position(numbers[position as usize]) == position)
            );
            numbers.sort_unstable();
            assert!(numbers.into_iter().eq(0..len));
        }
        let huge = Scatter::new(465 << 36);
        assert_eq!(huge.position(huge.at(123_456_789_012)), 123_456_789_012);
    }

    #[test]
    fn any_run_of_positions_is_spread_evenly() {
        let scatter = Scatter::new(100_000);
        for start in [0, 777, 99_000] {
            let mut tenths = [0; 10];
            (start..start + 1000)
                .for_each(|position| tenths[scatter.at(position) as usize / 10_000] += 1);
            assert!(tenths.iter().all(|count| (95..=105).contains(count)), "{tenths:?}");
        }
    }

    #[test]
    fn a_queue_has_each_unfinished_chunk_once_and_ends_with_the_quickest() {
        let plan = crate::count::PlanId::plain(20, crate::PlanVersion::Colour1).plan();
        let is_done = |chunk: Chunk| chunk.0.is_multiple_of(3);
        let sequence = Sequence::Scattered(Scatter::new(plan.chunks()), 0..plan.chunks());
        let queue =
            Queue::new(&*plan, sequence, 2, (0..plan.chunks()).step_by(3).map(Chunk).collect());
        let mut chunks: Vec<Chunk> = (0..queue.len()).filter_map(|job| queue.get(job)).collect();
        assert!(
            chunks
                .iter()
                .rev()
                .take(2 * SORTED_PER_THREAD)
                .is_sorted_by_key(|&chunk| plan.effort(chunk))
        );
        chunks.sort();
        assert!(
            chunks.into_iter().eq((0..plan.chunks()).map(Chunk).filter(|&chunk| !is_done(chunk)))
        );
    }
}
