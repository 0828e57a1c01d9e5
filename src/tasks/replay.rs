//! Replaying measured chunk times through the real queue and shards, for `benches/schedule.rs`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::PathBuf;
use std::time::Duration;

use super::Journals;
use super::ReadOptions;
use crate::base::{Error, Shard};
use crate::count::{Chunk, Plan};
use crate::run::{Queue, ShardMap};

/// A plan, and what each of its chunks took.
pub struct Replay {
    plan: Box<dyn Plan>,
    times: Vec<Duration>,
}

impl Replay {
    /// Takes each chunk's least time in some finished journals of one count, to leave out noise.
    pub fn new(paths: &[PathBuf]) -> Result<Self, Error> {
        let plan = Journals::read(paths, &ReadOptions::new())?.id.plan();
        let mut times = vec![Duration::MAX; plan.chunks() as usize];
        for path in paths {
            let journal = Journals::read([path], &ReadOptions::new())?;
            if !journal.progress().is_complete() {
                return Err(Error::Unfinished(journal.progress()));
            }
            for (time, records) in times.iter_mut().zip(journal.chunks()) {
                *time = records.first().time().min(*time);
            }
        }
        Ok(Self { plan, times })
    }

    /// The share of `workers` threads' time that would pass idle at the end of the count.
    pub fn idle_share(&self, workers: usize) -> f64 {
        let queue = Queue::whole(&*self.plan, workers);
        let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); workers]);
        for chunk in (0..queue.len()).filter_map(|job| queue.get(job)) {
            if let Some(mut first) = free_at.peek_mut() {
                first.0 += self.times[chunk.0 as usize];
            }
        }
        let end = free_at.into_iter().map(|Reverse(time)| time).max().unwrap_or_default();
        1.0 - self.times.iter().sum::<Duration>().div_duration_f64(end * workers as u32)
    }

    /// How much more time the slowest shard of the `split` takes than the quickest, as a share.
    pub fn shard_spread(&self, split: Shard) -> f64 {
        let (map, mut loads) =
            (ShardMap::new(&*self.plan, split), vec![Duration::ZERO; split.total() as usize]);
        for (chunk, &time) in (0..).zip(&self.times) {
            loads[map.owner(Chunk(chunk)).index() as usize - 1] += time;
        }
        loads.sort_unstable();
        loads[loads.len() - 1].div_duration_f64(loads[0]) - 1.0
    }
}
