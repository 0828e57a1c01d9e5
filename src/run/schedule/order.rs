//! The order in which chunks run.

use std::cmp::Reverse;
use std::ops::Range;

use crate::count::{Chunk, Plan};

/// A fixed permutation of `0..len`, in which position p has the number p × step modulo `len`. The
/// step is about `len` divided by the golden ratio, so any range of positions samples the numbers
/// evenly.
#[derive(Clone, Copy)]
pub(crate) struct Scatter {
    len: u64,
    step: u64,
    /// The inverse of `step` modulo `len`.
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

    /// Returns the number at `position`.
    pub(crate) fn at(self, position: u64) -> u64 {
        self.times(position, self.step)
    }

    /// Returns the position of `number`.
    pub(crate) fn position(self, number: u64) -> u64 {
        self.times(number, self.inverse)
    }

    fn times(self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.len)) as u64
    }
}

/// Returns the inverse of `value` modulo `modulus` if they are coprime, by the extended Euclidean
/// algorithm.
fn inverse(value: u64, modulus: u64) -> Option<u64> {
    // Each remainder equals its coefficient times `value`, modulo `modulus`.
    let (mut remainder, mut next_remainder) = (i128::from(modulus), i128::from(value));
    let (mut coefficient, mut next_coefficient) = (0, 1);
    while next_remainder != 0 {
        let quotient = remainder / next_remainder;
        (remainder, next_remainder) = (next_remainder, remainder - quotient * next_remainder);
        (coefficient, next_coefficient) =
            (next_coefficient, coefficient - quotient * next_coefficient);
    }
    (remainder == 1).then(|| coefficient.rem_euclid(i128::from(modulus)) as u64)
}

/// Some of a plan's chunks, in the order in which they run.
pub(crate) enum Sequence {
    /// A range of positions in the scattered order. It may be too long to store as a list.
    Scattered(Scatter, Range<u64>),
    /// A list of chunks, and an index of it: each chunk with its position, sorted by chunk.
    Listed(Vec<Chunk>, Vec<(Chunk, u64)>),
}

impl Sequence {
    /// Returns every chunk of `plan`, in scattered order.
    pub(crate) fn whole(plan: &dyn Plan) -> Self {
        Sequence::Scattered(Scatter::new(plan.chunks()), 0..plan.chunks())
    }

    /// Returns these `chunks` in the given order. A chunk may occur several times.
    pub(crate) fn listed(chunks: Vec<Chunk>) -> Self {
        let mut sorted: Vec<(Chunk, u64)> = chunks.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        Sequence::Listed(chunks, sorted)
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Sequence::Scattered(_, range) => range.end - range.start,
            Sequence::Listed(chunks, _) => chunks.len() as u64,
        }
    }

    /// Lists all the chunks, the slowest first.
    pub(crate) fn slowest_first(&self, plan: &dyn Plan) -> Vec<Chunk> {
        let mut chunks: Vec<Chunk> =
            (0..self.len()).rev().map(|position| self.get(position)).collect();
        chunks.sort_by_cached_key(|&chunk| Reverse(plan.effort(chunk)));
        chunks
    }

    pub(crate) fn get(&self, position: u64) -> Chunk {
        match self {
            Sequence::Scattered(scatter, range) => Chunk(scatter.at(range.start + position)),
            Sequence::Listed(chunks, _) => chunks[position as usize],
        }
    }

    /// Returns each position at which `chunk` occurs.
    pub(crate) fn positions(&self, chunk: Chunk) -> impl Iterator<Item = u64> {
        let (scattered, listed) = match self {
            Sequence::Scattered(scatter, range) => {
                let position = Some(scatter.position(chunk.0)).filter(|at| range.contains(at));
                (position.map(|at| at - range.start), &[][..])
            }
            Sequence::Listed(_, sorted) => {
                (None, &sorted[sorted.partition_point(|&(other, _)| other < chunk)..])
            }
        };
        let listed = listed.iter().take_while(move |&&(other, _)| other == chunk);
        scattered.into_iter().chain(listed.map(|&(_, position)| position))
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
    fn any_range_of_positions_samples_the_numbers_evenly() {
        let scatter = Scatter::new(100_000);
        for start in [0, 777, 99_000] {
            let mut tenths = [0; 10];
            (start..start + 1000)
                .for_each(|position| tenths[scatter.at(position) as usize / 10_000] += 1);
            assert!(tenths.iter().all(|count| (95..=105).contains(count)), "{tenths:?}");
        }
    }
}
