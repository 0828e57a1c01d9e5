//! Sharing a plan's chunks among machines.
//!
//! Shards that different releases run must fit together, so the dealing can never change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use super::order::{Scatter, Sequence};
use crate::Error;
use crate::count::{Chunk, Plan};

/// The most chunks that are dealt one by one. With more, chance alone makes shards even.
const DEALT_CHUNKS: u64 = 1 << 16;

/// One of K even shares of a count, numbered from 1. It is shown as `I/K`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: u32,
    total: u32,
}

impl Shard {
    /// The whole of a count.
    pub(crate) const WHOLE: Shard = Shard { index: 1, total: 1 };
    /// The most shards that a count can be split into.
    pub(crate) const MOST: u32 = 1_000_000;

    /// Shard `index` of `total`.
    ///
    /// # Errors
    /// [`Error::NoSuchShard`] unless 1 ≤ `index` ≤ `total` ≤ 1,000,000.
    pub fn new(index: u32, total: u32) -> Result<Self, Error> {
        if (1..=total).contains(&index) && total <= Self::MOST {
            Ok(Self { index, total })
        } else {
            Err(Error::NoSuchShard { index, total })
        }
    }

    /// Its number, from 1.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many shards there are.
    pub fn total(self) -> u32 {
        self.total
    }

    /// Every shard of the same split.
    pub(super) fn siblings(self) -> impl Iterator<Item = Shard> {
        (1..=self.total).map(move |index| Shard { index, ..self })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.total)
    }
}

/// Which of K shards each chunk of a plan is in.
pub(super) struct Deal {
    chunks: u64,
    shards: u32,
    scatter: Scatter,
    /// For each chunk, its shard from 0. Without it, each shard is a run of the scattered order.
    owners: Option<Vec<u32>>,
}

impl Deal {
    /// A small plan's chunks go dearest first, each to the shard with the least effort so far.
    pub(super) fn new(plan: &dyn Plan, shards: u32) -> Self {
        let (chunks, scatter) = (plan.chunks(), Scatter::new(plan.chunks()));
        let owners = (shards > 1 && chunks <= DEALT_CHUNKS).then(|| {
            let scattered = (0..chunks).map(|position| Chunk(scatter.at(position)));
            let mut efforts: Vec<(u64, Chunk)> =
                scattered.map(|chunk| (plan.effort(chunk) + 1, chunk)).collect();
            efforts.sort_by_key(|&(effort, _)| Reverse(effort));
            let mut loads: BinaryHeap<_> = (0..shards).map(|shard| Reverse((0, shard))).collect();
            let mut owners = vec![0; chunks as usize];
            for (effort, chunk) in efforts {
                if let Some(mut lightest) = loads.peek_mut() {
                    let Reverse((load, shard)) = &mut *lightest;
                    *load += effort;
                    owners[chunk.0 as usize] = *shard;
                }
            }
            owners
        });
        Self { chunks, shards, scatter, owners }
    }

    /// The shard that has `chunk`.
    pub(super) fn owner(&self, chunk: Chunk) -> Shard {
        let from_zero = match &self.owners {
            Some(owners) => owners[chunk.0 as usize],
            None => {
                let position = u128::from(self.scatter.position(chunk.0));
                (position * u128::from(self.shards) / u128::from(self.chunks)) as u32
            }
        };
        Shard { index: from_zero + 1, total: self.shards }
    }

    /// The chunks of `shard`.
    pub(super) fn sequence(&self, shard: Shard) -> Sequence {
        if self.owners.is_none() {
            return Sequence::Run(self.scatter, self.edge(shard.index - 1)..self.edge(shard.index));
        }
        let scattered = (0..self.chunks).map(|position| Chunk(self.scatter.at(position)));
        Sequence::Listed(scattered.filter(|&chunk| self.owner(chunk) == shard).collect())
    }

    /// How many chunks each shard has.
    pub(super) fn sizes(&self) -> Vec<u64> {
        let Some(owners) = &self.owners else {
            return (0..self.shards).map(|shard| self.edge(shard + 1) - self.edge(shard)).collect();
        };
        let mut sizes = vec![0; self.shards as usize];
        owners.iter().for_each(|&owner| sizes[owner as usize] += 1);
        sizes
    }

    /// The first position after so many shards.
    fn edge(&self, shards: u32) -> u64 {
        (u128::from(self.chunks) * u128::from(shards)).div_ceil(self.shards.into()) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlanVersion;
    use crate::count::PlanId;
    use crate::run::order::Queue;

    fn plan(n: u32, version: PlanVersion) -> Box<dyn Plan> {
        PlanId::new(n, version, &[]).unwrap().plan()
    }

    #[test]
    fn shards_cover_each_chunk_once_whether_dealt_or_not() {
        for (plan, shards) in [
            (plan(18, PlanVersion::Colour1), 7),
            (plan(8, PlanVersion::Backtrack1), 100),
            (plan(23, PlanVersion::Backtrack1), 13),
        ] {
            let deal = Deal::new(&*plan, shards);
            let mut all = Vec::new();
            for (shard, size) in Shard::new(1, shards).unwrap().siblings().zip(deal.sizes()) {
                let queue = Queue::new(&*plan, deal.sequence(shard), 1, |_| false);
                assert_eq!(queue.len(), size);
                all.extend(
                    (0..size)
                        .map(|job| queue.get(job))
                        .inspect(|&chunk| assert_eq!(deal.owner(chunk), shard)),
                );
            }
            all.sort();
            assert!(all.into_iter().eq((0..plan.chunks()).map(Chunk)));
        }
    }

    #[test]
    fn sixty_four_shards_of_22_have_even_effort() {
        for &version in PlanVersion::ALL {
            let plan = plan(22, version);
            let deal = Deal::new(&*plan, 64);
            let mut loads = [0; 64];
            (0..plan.chunks()).map(Chunk).for_each(|chunk| {
                loads[deal.owner(chunk).index as usize - 1] += plan.effort(chunk)
            });
            assert!(
                loads.iter().max().unwrap() * 100 < loads.iter().min().unwrap() * 102,
                "{loads:?}"
            );
        }
    }

    #[test]
    fn the_dealing_never_changes() {
        let fingerprint = |n, version| {
            let plan = plan(n, version);
            let deal = Deal::new(&*plan, 64);
            (0..3000).fold(0u32, |hash, chunk| {
                hash.wrapping_mul(31).wrapping_add(deal.owner(Chunk(chunk)).index)
            })
        };
        let found = [
            (22, PlanVersion::Colour1),
            (23, PlanVersion::Colour1),
            (28, PlanVersion::Colour1),
            (22, PlanVersion::Backtrack1),
        ]
        .map(|(n, version)| fingerprint(n, version));
        assert_eq!(found, [4213923621, 956919876, 1712296123, 2639828800]);
    }

    #[test]
    fn the_largest_plan_splits_into_the_most_shards() {
        let plan = plan(32, PlanVersion::Backtrack1);
        let deal = Deal::new(&*plan, Shard::MOST);
        assert_eq!(deal.sizes().iter().sum::<u64>(), plan.chunks());
        assert_eq!(deal.owner(Chunk(deal.scatter.at(plan.chunks() - 1))).index, Shard::MOST);
    }
}
