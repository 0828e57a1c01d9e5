//! The order in which chunks run.

use std::cmp::Reverse;
use std::ops::Range;

use crate::count::{Chunk, Plan};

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

/// Some of a plan's chunks, in the order in which they run.
pub(crate) enum Sequence {
    /// A range of the scattered order, which is never listed.
    Scattered(Scatter, Range<u64>),
    /// The chunks in order, and the same sorted with their positions.
    Listed(Vec<Chunk>, Vec<(Chunk, u64)>),
}

impl Sequence {
    /// Every chunk of `plan`.
    pub(crate) fn whole(plan: &dyn Plan) -> Self {
        Sequence::Scattered(Scatter::new(plan.chunks()), 0..plan.chunks())
    }

    /// These chunks, of which any may come several times.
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

    /// All of them, the slowest first.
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

    /// Each position at which it has `chunk`.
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
    fn any_run_of_positions_is_spread_evenly() {
        let scatter = Scatter::new(100_000);
        for start in [0, 777, 99_000] {
            let mut tenths = [0; 10];
            (start..start + 1000)
                .for_each(|position| tenths[scatter.at(position) as usize / 10_000] += 1);
            assert!(tenths.iter().all(|count| (95..=105).contains(count)), "{tenths:?}");
        }
    }
}
