//! Chooses the chunks that an audit recomputes.
//!
//! The recorded chunks are put in a random order. A sample starts with a few chunks that cover
//! every class and every host, each of which is the earliest of its class and host in that order.
//! It then continues with the other chunks in the random order.

use std::collections::{HashMap, HashSet};

use crate::base::random;
use crate::count::Chunk;
use crate::tasks::journals::Journals;

/// A sample of the recorded chunks.
pub(in crate::tasks) struct Sample {
    /// The chunks of the sample, in the order in which they are to be computed.
    pub(in crate::tasks) chunks: Vec<Chunk>,
    /// The first chunks of the random order, as many as the sample has. Any number of them from the
    /// front form an unbiased sample.
    pub(in crate::tasks) at_random: Vec<Chunk>,
}

impl Sample {
    /// Draws `size` chunks, or all of them if there are fewer. A chunk's place in the random order
    /// depends only on `seed` and its own number, so the sample changes little as a journal grows.
    pub(in crate::tasks) fn draw(journals: &Journals, size: u64, seed: u64) -> Self {
        let classes = journals.id.plan().classes();
        let mut order = Vec::new();
        // For each pair of a class and a host, the earliest of its chunks in the random order.
        let mut earliest_of_pair = HashMap::new();
        for record in journals.auditable().map(|records| records.first()) {
            let place = (random(seed, record.chunk.0), record.chunk);
            let class = classes.partition_point(|class| class.chunks.end <= record.chunk.0);
            let host = journals.records().run(record.run).host_or_alias();
            let earliest = earliest_of_pair.entry((class, host)).or_insert(place);
            *earliest = place.min(*earliest);
            order.push(place);
        }
        order.sort_unstable();
        order.truncate(size.try_into().unwrap_or(usize::MAX));
        let at_random: Vec<Chunk> = order.into_iter().map(|(_, chunk)| chunk).collect();

        let mut candidates: Vec<_> = earliest_of_pair.into_iter().collect();
        candidates.sort_unstable_by_key(|&(_, place)| place);
        let mut seen_classes = HashSet::new();
        let mut seen_hosts = HashSet::new();
        let mut chunks = Vec::new();
        // Taking first the chunks whose class and host are both new keeps the cover small.
        for fewest_new in [2, 1] {
            for &((class, host), (_, chunk)) in &candidates {
                let new = u8::from(!seen_classes.contains(&class))
                    + u8::from(!seen_hosts.contains(&host));
                if new >= fewest_new {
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
