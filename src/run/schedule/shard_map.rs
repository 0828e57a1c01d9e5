//! Sharing a plan's chunks among machines.
//!
//! Shards that different releases run must fit together, so which chunks a shard has can
//! never change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::order::{Scatter, Sequence};
use crate::base::Shard;
use crate::count::{Chunk, Plan};

/// Up to this many chunks are dealt to the shards one by one. With more, chance evens the shards out.
const DEALT_CHUNKS: u64 = 1 << 16;

/// A cache of every chunk of one plan with its effort, the greatest effort first.
pub(crate) type Efforts = std::sync::OnceLock<Vec<(u64, Chunk)>>;

/// Which of K shards each chunk of a plan is in.
pub(crate) struct ShardMap {
    chunks: u64,
    /// Any shard of the split.
    split: Shard,
    scatter: Scatter,
    /// Each chunk's shard, counted from 0. If this is `None`, a shard is a range of the scattered order.
    owners: Option<Vec<u32>>,
    /// The effort of each shard, if there are `owners`.
    loads: Vec<u64>,
}

impl ShardMap {
    /// Creates the map of the split that `split` is a shard of.
    pub(crate) fn new(plan: &dyn Plan, split: Shard) -> Self {
        Self::reusing(plan, split, &Efforts::new())
    }

    /// Creates a map, and caches the plan's `efforts`, which can take a second to work out.
    pub(crate) fn reusing(plan: &dyn Plan, split: Shard, efforts: &Efforts) -> Self {
        let chunks = plan.chunks();
        let scatter = Scatter::new(chunks);
        let mut map = Self { chunks, split, scatter, owners: None, loads: Vec::new() };
        if split.total() > 1 && chunks <= DEALT_CHUNKS {
            map.deal(efforts.get_or_init(|| {
                let scattered = (0..chunks).map(|position| Chunk(scatter.at(position)));
                let mut efforts: Vec<_> =
                    scattered.map(|chunk| (plan.effort(chunk) + 1, chunk)).collect();
                efforts.sort_by_key(|&(effort, _)| Reverse(effort));
                efforts
            }));
        }
        map
    }

    /// Gives each chunk in turn to the shard with the least effort so far.
    fn deal(&mut self, efforts: &[(u64, Chunk)]) {
        let shards = self.split.total();
        let mut by_load: BinaryHeap<_> = (0..shards).map(|shard| Reverse((0, shard))).collect();
        let mut owners = vec![0; efforts.len()];
        self.loads = vec![0; shards as usize];
        for &(effort, chunk) in efforts {
            let mut lightest = by_load.peek_mut().expect("a split has shards");
            let Reverse((load, shard)) = &mut *lightest;
            *load += effort;
            self.loads[*shard as usize] = *load;
            owners[chunk.0 as usize] = *shard;
        }
        self.owners = Some(owners);
    }

    /// Returns the shard that has `chunk`.
    pub(crate) fn owner(&self, chunk: Chunk) -> Shard {
        let from_zero = match &self.owners {
            Some(owners) => owners[chunk.0 as usize],
            None => {
                let position = u128::from(self.scatter.position(chunk.0));
                (position * u128::from(self.split.total()) / u128::from(self.chunks)) as u32
            }
        };
        self.split.sibling(from_zero)
    }

    /// Returns the chunks of `shard`.
    pub(crate) fn sequence(&self, shard: Shard) -> Sequence {
        if self.owners.is_none() {
            return Sequence::Scattered(
                self.scatter,
                self.edge(shard.index() - 1)..self.edge(shard.index()),
            );
        }
        let scattered = (0..self.chunks).map(|position| Chunk(self.scatter.at(position)));
        Sequence::listed(scattered.filter(|&chunk| self.owner(chunk) == shard).collect())
    }

    /// Returns the fraction of the whole count's work that `shard` is expected to have.
    pub(crate) fn fraction(&self, shard: Shard) -> f64 {
        match self.loads.get(shard.index() as usize - 1) {
            Some(&load) => load as f64 / self.loads.iter().map(|&load| load as f64).sum::<f64>(),
            None => self.sequence(shard).len() as f64 / self.chunks as f64,
        }
    }

    /// Counts the chunks of each shard.
    pub(crate) fn sizes(&self) -> Vec<u64> {
        let Some(owners) = &self.owners else {
            return (0..self.split.total())
                .map(|shard| self.edge(shard + 1) - self.edge(shard))
                .collect();
        };
        let mut sizes = vec![0; self.split.total() as usize];
        for &owner in owners {
            sizes[owner as usize] += 1;
        }
        sizes
    }

    /// Returns the position in the scattered order at which this many `shards` end.
    fn edge(&self, shards: u32) -> u64 {
        (u128::from(self.chunks) * u128::from(shards)).div_ceil(self.split.total().into()) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlanVersion;
    use crate::count::PlanId;

    fn plan(n: u32, version: PlanVersion) -> Box<dyn Plan> {
        PlanId::whole_board(n, version).plan()
    }

    #[test]
    fn shards_cover_each_chunk_once_whether_dealt_or_not() {
        for (plan, shards) in [
            (plan(18, PlanVersion::Colour1), 7),
            (plan(8, PlanVersion::Backtrack1), 100),
            (plan(23, PlanVersion::Backtrack1), 13),
        ] {
            let map = ShardMap::new(&*plan, Shard::new(1, shards).unwrap());
            let mut all = Vec::new();
            for (shard, size) in Shard::new(1, shards).unwrap().siblings().zip(map.sizes()) {
                let sequence = map.sequence(shard);
                assert_eq!(sequence.len(), size);
                for position in 0..size {
                    let chunk = sequence.get(position);
                    assert!(map.owner(chunk) == shard && sequence.positions(chunk).eq([position]));
                    all.push(chunk);
                }
            }
            all.sort();
            assert!(all.into_iter().eq((0..plan.chunks()).map(Chunk)));
        }
    }

    /// The times were measured in a real count, so they are independent of the model of effort.
    #[test]
    fn shards_of_a_large_count_take_about_the_same_time() {
        let journal = include_str!("../../../tests/fixtures/colour-1-times.csv");
        let map = ShardMap::new(&*plan(22, PlanVersion::Colour1), Shard::new(1, 64).unwrap());
        let mut loads = [0; 64];
        for line in journal.lines().skip(1) {
            let fields: Vec<u64> = line.split(',').map(|field| field.parse().unwrap()).collect();
            loads[map.owner(Chunk(fields[0])).index() as usize - 1] += fields[1];
        }
        assert!(loads.iter().max().unwrap() * 100 < loads.iter().min().unwrap() * 120, "{loads:?}");
    }

    #[test]
    fn the_dealing_never_changes() {
        let fingerprint = |n, version| {
            let plan = plan(n, version);
            let map = ShardMap::new(&*plan, Shard::new(1, 64).unwrap());
            (0..3000).fold(0u32, |hash, chunk| {
                hash.wrapping_mul(31).wrapping_add(map.owner(Chunk(chunk)).index())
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
        let map = ShardMap::new(&*plan, Shard::new(1, Shard::MOST).unwrap());
        assert_eq!(map.sizes().iter().sum::<u64>(), plan.chunks());
        assert_eq!(map.owner(Chunk(map.scatter.at(plan.chunks() - 1))).index(), Shard::MOST);
    }
}
