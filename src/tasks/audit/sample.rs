//! Choosing the chunks that an audit recomputes.
//!
//! The recorded chunks are put in a random order. A sample starts with the first few of those that
//! cover every class and every host, and goes on with the rest in that order.

use std::collections::{HashMap, HashSet};

use crate::base::random;
use crate::count::Chunk;
use crate::tasks::Journals;

/// A sample of the recorded chunks.
pub(in crate::tasks) struct Sample {
    /// In the order of computing.
    pub(in crate::tasks) chunks: Vec<Chunk>,
    /// The first chunks of the random order. Any number of them from the front make an unbiased
    /// sample.
    pub(in crate::tasks) at_random: Vec<Chunk>,
}

impl Sample {
    /// `size` chunks, or all if there are fewer. A chunk's place depends on `seed` and its own
    /// number, so that the sample changes little as a journal grows.
    pub(in crate::tasks) fn draw(journals: &Journals, size: u64, seed: u64) -> Self {
        let classes = journals.id.plan().classes();
        let runs = journals.records().described_runs();
        let hosts: HashMap<_, _> = runs.map(|run| (run.id, run.host_or_alias())).collect();
        let (mut order, mut first_of_pair) = (Vec::new(), HashMap::new());
        for record in journals.counted().map(|records| records.first()) {
            let place = (random(seed, record.chunk.0), record.chunk);
            let class = classes.partition_point(|class| class.chunks.end <= record.chunk.0);
            let first = first_of_pair
                .entry((class, hosts.get(&record.run).copied().flatten()))
                .or_insert(place);
            *first = place.min(*first);
            order.push(place);
        }
        order.sort_unstable();
        order.truncate(size.try_into().unwrap_or(usize::MAX));
        let at_random: Vec<Chunk> = order.into_iter().map(|(_, chunk)| chunk).collect();

        let mut candidates: Vec<_> = first_of_pair.into_iter().collect();
        candidates.sort_unstable_by_key(|&(_, place)| place);
        let (mut seen_classes, mut seen_hosts, mut chunks) =
            (HashSet::new(), HashSet::new(), Vec::new());
        // First the chunks whose class and host are both new, and then those with one that is.
        for fewest_new in [2, 1] {
            for &((class, host), (_, chunk)) in &candidates {
                if u8::from(!seen_classes.contains(&class)) + u8::from(!seen_hosts.contains(&host))
                    >= fewest_new
                {
                    seen_classes.insert(class);
                    seen_hosts.insert(host);
                    chunks.push(chunk);
                }
            }
        }
        let cover: HashSet<Chunk> = chunks.iter().copied().collect();
        chunks.extend(at_random.iter().filter(|chunk| !cover.contains(chunk)));
        chunks.truncate(at_random.len());
        Self { chunks, at_random }
    }
}
