//! What the journals of a count lack, and where further runs are to write.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Journals;
use crate::base::Shard;
use crate::journal;
use crate::run::ShardMap;

/// A shard that still has chunks to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The shard.
    pub shard: Shard,
    /// A journal that has begun it, if one was named by itself.
    pub journal: Option<PathBuf>,
    /// Its chunks that no journal has.
    pub chunks_missing: u64,
}

impl Journals {
    /// Shards that would supply every missing chunk. They are of the split that the latest count used.
    pub fn gaps(&self) -> Vec<Gap> {
        let counts = self.records().described_runs().filter(|run| run.is_count());
        let latest = counts.filter_map(|run| Some((&run.started, run.shard?)));
        let latest =
            latest.max_by_key(|&(started, shard)| (started, shard.total())).map(|(_, shard)| shard);
        // Journals of format 1 describe no run.
        let of_files = || {
            self.contents
                .files()
                .filter_map(|(reader, _)| reader.shard)
                .max_by_key(|shard| shard.total())
        };
        self.gaps_in(latest.or_else(of_files).unwrap_or(Shard::WHOLE), false)
    }

    /// Of the split that `split` is one shard of, the shards that lack chunks. For counting `again`, they
    /// lack those that are not confirmed too.
    pub fn gaps_in(&self, split: Shard, again: bool) -> Vec<Gap> {
        let begun: HashMap<Shard, &PathBuf> = self.shard_files().collect();
        let gap = |(shard, chunks_missing)| Gap {
            shard,
            journal: begun.get(&shard).copied().cloned(),
            chunks_missing,
        };
        split
            .siblings()
            .zip(self.missing(split, again))
            .filter(|&(_, missing)| missing > 0)
            .map(gap)
            .collect()
    }

    /// The journals that were named and that a count may go on in, each with the shard that it last counted.
    fn shard_files(&self) -> impl Iterator<Item = (Shard, &PathBuf)> {
        let named = self.contents.files().filter(|&(_, can_grow)| can_grow);
        named.filter_map(|(reader, _)| Some((reader.shard?, &reader.path)))
    }

    /// Whether the journals are kept as machines that share nothing keep them: one for each shard of one split.
    /// A shard can then go on in its own journal, and needs no other.
    pub fn has_journal_for_each_shard(&self) -> bool {
        let files: HashMap<Shard, &PathBuf> = self.shard_files().collect();
        let mut counts = self.records().described_runs().filter(|run| run.is_count());
        let splits: BTreeSet<u32> = files.keys().map(|shard| shard.total()).collect();
        splits.len() == 1
            && files.len() == self.files().count()
            && counts.all(|run| run.shard.is_none_or(|shard| files.contains_key(&shard)))
    }

    /// The folder that further runs are to write to: one that was named, or that named journals were written into.
    pub fn folder(&self) -> Option<&Path> {
        let named = self.sources().iter().find(|path| path.is_dir());
        let of_a_run = || self.sources().iter().find(|path| journal::is_written_once(path));
        named.or_else(of_a_run).map(|path| journal::folder_of(path))
    }

    /// Where further runs are to write: that [folder](Journals::folder), or else one of the journals.
    pub fn checkpoint(&self) -> &Path {
        let journal = || {
            self.contents.files().find(|&(_, can_grow)| can_grow).map(|(reader, _)| &*reader.path)
        };
        self.folder().or_else(journal).unwrap_or(journal::folder_of(&self.sources[0]))
    }

    /// How many chunks each shard of `split` lacks.
    pub(in crate::tasks) fn missing(&self, split: Shard, again: bool) -> Vec<u64> {
        let done = || self.chunks().filter(|records| !again || records.is_confirmed());
        if done().count() as u64 == self.start.chunks_total {
            return vec![0; split.total() as usize];
        }
        let map = ShardMap::reusing(&*self.id.plan(), split, &self.efforts);
        let mut missing = map.sizes();
        done().for_each(|records| {
            missing[map.owner(records.first().chunk).index() as usize - 1] -= 1
        });
        missing
    }
}
