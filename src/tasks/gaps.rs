//! Finds what the journals of a count lack, and where further runs should write.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::journals::Journals;
use crate::base::Shard;
use crate::journal;
use crate::run::ShardMap;

/// A shard that still has chunks to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The unfinished shard.
    pub shard: Shard,
    /// A journal in which the shard can be resumed, if one was named and not just found in a
    /// folder.
    pub journal: Option<PathBuf>,
    /// The number of the shard's chunks that are still to be computed.
    pub chunks_missing: u64,
}

impl Journals {
    /// Returns the shards that would supply every missing chunk. The count is divided into as many
    /// shards as its latest counting run used.
    pub fn gaps(&self) -> Vec<Gap> {
        let counts = self.records().described_runs().filter(|run| run.is_count());
        let latest = counts
            .filter_map(|run| Some((&run.started, run.shard?)))
            .max_by_key(|&(started, shard)| (started, shard.total()))
            .map(|(_, shard)| shard);
        // Journals of format 1 describe no runs, and have only `shard` lines.
        let of_files = || {
            let shards = self.contents.files().filter_map(|reader| reader.shard);
            shards.max_by_key(|shard| shard.total())
        };
        self.gaps_in(latest.or_else(of_files).unwrap_or(Shard::WHOLE), false)
    }

    /// Divides the count into [`split.total()`](Shard::total) shards, and returns those that lack
    /// chunks. With `again`, a chunk that is done but not confirmed is missing too.
    pub fn gaps_in(&self, split: Shard, again: bool) -> Vec<Gap> {
        let journals = self.journal_of_each_shard();
        let gap = |(shard, chunks_missing)| Gap {
            shard,
            journal: journals.get(&shard).copied().cloned(),
            chunks_missing,
        };
        let shards = split.siblings().zip(self.missing(split, again));
        shards.filter(|&(_, missing)| missing > 0).map(gap).collect()
    }

    /// Returns the named journals that runs may append to, by the shard that each last counted.
    fn journal_of_each_shard(&self) -> HashMap<Shard, &PathBuf> {
        let files = self.contents.appendable_files();
        files.filter_map(|reader| Some((reader.shard?, &reader.path))).collect()
    }

    /// Returns whether each journal holds a different shard of the same number of shards, as when
    /// machines share no folder. Each shard can then be resumed in its own journal, without the
    /// others.
    pub fn has_journal_for_each_shard(&self) -> bool {
        let files = self.journal_of_each_shard();
        let mut counts = self.records().described_runs().filter(|run| run.is_count());
        let splits: BTreeSet<u32> = files.keys().map(|shard| shard.total()).collect();
        splits.len() == 1
            && files.len() == self.files().count()
            && counts.all(|run| run.shard.is_none_or(|shard| files.contains_key(&shard)))
    }

    /// Returns the folder that further runs should write to, if there is one. It is the first
    /// folder that was named, or else the folder of a named journal that a run created there.
    pub fn folder(&self) -> Option<&Path> {
        let named = self.sources().iter().find(|path| path.is_dir());
        let of_a_run = || self.sources().iter().find(|path| journal::has_unique_name(path));
        named.or_else(of_a_run).map(|path| journal::folder_of(path))
    }

    /// Returns the checkpoint that further runs should use. It is the [folder](Journals::folder) if
    /// there is one, or else a named journal that runs may append to, or else the folder of the
    /// first journal.
    pub fn checkpoint(&self) -> &Path {
        let journal = || self.contents.appendable_files().next().map(|reader| &*reader.path);
        self.folder().or_else(journal).unwrap_or(journal::folder_of(&self.sources()[0]))
    }

    /// Counts the chunks that each of `split.total()` shards lacks. With `again`, a chunk is
    /// missing until it is confirmed.
    pub(super) fn missing(&self, split: Shard, again: bool) -> Vec<u64> {
        let done = || self.chunks().filter(|records| !again || records.is_confirmed());
        if done().count() as u64 == self.start.chunks_total {
            return vec![0; split.total() as usize];
        }
        let map = ShardMap::reusing(&*self.id.plan(), split, &self.efforts);
        let mut missing = map.sizes();
        for records in done() {
            missing[map.owner(records.first().chunk).index() as usize - 1] -= 1;
        }
        missing
    }
}
