//! Replaying measured chunk times through the real queue and shards, for `benches/schedule.rs`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::PathBuf;
use std::time::Duration;

use super::order::Queue;
use super::shard::Deal;
use super::{Journals, Options, Shard};
use crate::Error;
use crate::count::{Chunk, Plan};

/// A plan, and what each of its chunks took.
pub struct Replay {
    plan: Box<dyn Plan>,
    times: Vec<Duration>,
}

impl Replay {
    /// Takes each chunk's least time in some finished journals of one count, to leave out noise.
    pub fn new(paths: &[PathBuf]) -> Result<Self, Error> {
        let plan = Journals::read(paths, &Options::new())?.id.plan();
        let mut times = vec![Duration::MAX; plan.chunks() as usize];
        for path in paths {
            let journal = Journals::read([path], &Options::new())?;
            if !journal.progress().is_complete() {
                return Err(Error::Unfinished(journal.progress()));
            }
            for (time, record) in times.iter_mut().zip(journal.records.iter()) {
                *time = record.cpu_time().min(*time);
            }
        }
        Ok(Self { plan, times })
    }

    /// The share of `workers` threads' time that would pass idle at the end of the count.
    pub fn idle_share(&self, workers: usize) -> f64 {
        let queue = Queue::new(
            &*self.plan,
            Deal::new(&*self.plan, 1).sequence(Shard::WHOLE),
            workers,
            |_| false,
        );
        let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); workers]);
        for job in 0..queue.len() {
            if let Some(mut first) = free_at.peek_mut() {
                first.0 += self.times[queue.get(job).0 as usize];
            }
        }
        let end = free_at.into_iter().map(|Reverse(time)| time).max().unwrap_or_default();
        1.0 - self.times.iter().sum::<Duration>().div_duration_f64(end * workers as u32)
    }

    /// How much more time the dearest of `shards` shards takes than the cheapest, as a share.
    pub fn shard_spread(&self, shards: u32) -> f64 {
        let (deal, mut loads) =
            (Deal::new(&*self.plan, shards), vec![Duration::ZERO; shards as usize]);
        for (chunk, &time) in (0..).zip(&self.times) {
            loads[deal.owner(Chunk(chunk)).index() as usize - 1] += time;
        }
        loads.sort_unstable();
        loads[loads.len() - 1].div_duration_f64(loads[0]) - 1.0
    }
}
