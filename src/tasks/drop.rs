//! Setting aside the records of a machine or a run that has proved wrong, and bringing them back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use super::Journals;
use crate::base::{Error, Run, RunId};
use crate::journal::{self, Line, Notice, Record, Scope, ruling};

/// Chooses records. Those of one kind add to each other, and the kinds narrow one another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suspect {
    /// Those of this run.
    Run(RunId),
    /// Those of every run so far on this host, whose name may be in any letter case.
    Host(String),
    /// Those so far of the chunk with this number.
    Chunk(u64),
}

/// A drop, or the undoing of one, that is ready to be [applied](Journals::apply).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The records that it sets aside or brings back.
    pub records: u64,
    /// The chunks that they are of.
    pub chunks: u64,
    /// Their CPU time.
    pub cpu_time: Duration,
    /// Their time on GPUs.
    pub gpu_time: Duration,
    /// Disputed chunks in which nothing shows the other side to be right. They lose all their records,
    /// so that they are computed afresh.
    pub unsettled: Vec<u64>,
    turns: BTreeMap<Scope, u32>,
}

impl Journals {
    /// What dropping the `suspects`' records would do. A resume then computes just their chunks again.
    ///
    /// # Errors
    /// [`Error::NoMatch`] if any of them has no record in use.
    pub fn dropping(&self, suspects: &[Suspect]) -> Result<Change, Error> {
        let mut chosen = self.choose(suspects, self.records.iter(), "record in use")?;
        let by_chunk = suspects.iter().any(|suspect| matches!(suspect, Suspect::Chunk(_)));
        let mut scopes: BTreeSet<Scope> =
            chosen.iter().map(|record| Scope::around(record)[usize::from(by_chunk)]).collect();
        let mut unsettled = Vec::new();
        for disputed in self
            .records
            .disputed()
            .filter_map(|first| self.records.get(first.symmetry, first.chunk))
        {
            let all = disputed.witnesses();
            let right = ruling(&all).map(|[first, _]| all[first].0.value);
            let rest: Vec<Record> = disputed
                .iter()
                .filter(|record| !Scope::around(record).iter().any(|scope| scopes.contains(scope)))
                .collect();
            let ends_dispute = rest.iter().all(|record| record.value == rest[0].value);
            if ends_dispute && rest.first().is_some_and(|record| Some(record.value) != right) {
                unsettled.push(rest[0].chunk.0);
                scopes.extend(rest.iter().map(|record| Scope::around(record)[1]));
                chosen.extend(rest);
            }
        }
        Ok(self.change(&chosen, scopes, unsettled))
    }

    /// What bringing the `suspects`' dropped records back would do.
    ///
    /// # Errors
    /// [`Error::NoMatch`] if any of them has no dropped record.
    pub fn undropping(&self, suspects: &[Suspect]) -> Result<Change, Error> {
        let chosen = self.choose(suspects, self.records.dropped(), "dropped record")?;
        let is_dropped = |scope: &Scope| self.records.turn(*scope) % 2 == 1;
        let wanted: BTreeSet<Scope> = chosen.iter().flat_map(Scope::around).collect();
        // The rest of a run that was dropped whole stays dropped, chunk by chunk.
        let rest = self.records.dropped().map(|record| Scope::around(&record));
        let rest = rest.filter(|[run, chunk]| {
            wanted.contains(run) && !wanted.contains(chunk) && !is_dropped(chunk)
        });
        let scopes =
            wanted.iter().copied().filter(is_dropped).chain(rest.map(|[_, chunk]| chunk)).collect();
        Ok(self.change(&chosen, scopes, Vec::new()))
    }

    /// Writes `change` down, and deletes nothing. It goes in a new file in each folder, which is read with
    /// every journal there, and at the end of each journal that was named outside those.
    ///
    /// # Errors
    /// [`Error::Journal`] and [`Error::Write`].
    pub fn apply(&self, change: &Change) -> Result<(), Error> {
        let drops: Vec<Line> =
            change.turns.iter().map(|(&scope, &turn)| Line::Drop(scope, turn)).collect();
        // Should a drop's line be damaged, these say which runs it may have been of.
        let runs: BTreeSet<RunId> = change.turns.keys().map(|scope| scope.run).collect();
        let runs = runs.into_iter().map(|run| Line::Run(Box::new(Run::undescribed(run))));
        let notice: Vec<Line> = runs.chain(drops.iter().cloned()).collect();
        for folder in self.folders() {
            journal::leave_notice(&self.id, folder, Notice::Drop, &notice)?;
        }
        let is_named = |folder: &Path| self.sources().iter().any(|source| source == folder);
        let files = self
            .summaries
            .iter()
            .filter(|summary| summary.is_named && summary.symmetry == self.id.symmetry);
        for path in files
            .map(|summary| &summary.path)
            .filter(|path| !is_named(journal::folder_of(path)) && !Notice::is_at(path))
        {
            match journal::add_lines(&self.id, path, &drops) {
                // The notice beside it holds for a journal that is in use or cannot be written.
                Ok(()) | Err(Error::Journal { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The `records` that the `suspects` choose, where `what` says which those are.
    fn choose(
        &self,
        suspects: &[Suspect],
        records: impl Iterator<Item = Record>,
        what: &str,
    ) -> Result<Vec<Record>, Error> {
        let fits = |suspect: &Suspect, record: &Record| match suspect {
            Suspect::Run(run) => record.run == *run,
            Suspect::Host(name) => {
                let host = self.records.described(record.run).and_then(|run| run.host_or_alias());
                host.is_some_and(|host| host.eq_ignore_ascii_case(name.trim()))
            }
            Suspect::Chunk(chunk) => {
                (record.symmetry, record.chunk.0) == (self.id.symmetry, *chunk)
            }
        };
        let mut kinds = Vec::<Vec<&Suspect>>::new();
        for suspect in suspects {
            match kinds
                .iter_mut()
                .find(|kind| std::mem::discriminant(kind[0]) == std::mem::discriminant(suspect))
            {
                Some(kind) => kind.push(suspect),
                None => kinds.push(vec![suspect]),
            }
        }
        if kinds.is_empty() {
            return Err(Error::NoMatch("no run, host or chunk was named".to_owned()));
        }
        let is_chosen = |record: &Record| {
            kinds.iter().all(|kind| kind.iter().any(|suspect| fits(suspect, record)))
        };
        let chosen: Vec<Record> = records.filter(is_chosen).collect();
        let Some(unmatched) =
            suspects.iter().find(|suspect| !chosen.iter().any(|record| fits(suspect, record)))
        else {
            return Ok(chosen);
        };
        let name = match unmatched {
            Suspect::Run(run) => format!("run {run}"),
            Suspect::Host(host) => format!("host {}", host.escape_debug()),
            Suspect::Chunk(chunk) => format!("chunk {chunk}"),
        };
        let narrowed = if kinds.len() > 1 { " that fits all of the other selectors" } else { "" };
        Err(Error::NoMatch(format!("{name} has no {what}{narrowed}")))
    }

    /// The change that takes each of `scopes` a turn further, and so moves `records`.
    fn change(&self, records: &[Record], scopes: BTreeSet<Scope>, unsettled: Vec<u64>) -> Change {
        let chunks: BTreeSet<_> = records
            .iter()
            .map(|record| (record.symmetry.map(|turn| turn as u8), record.chunk))
            .collect();
        let time = |is_on_gpu: bool| {
            let records =
                records.iter().filter(|record| self.records.is_on_gpu(record.run) == is_on_gpu);
            records.map(Record::time).fold(Duration::ZERO, Duration::saturating_add)
        };
        Change {
            records: records.len() as u64,
            chunks: chunks.len() as u64,
            cpu_time: time(false),
            gpu_time: time(true),
            unsettled,
            turns: scopes
                .into_iter()
                .map(|scope| (scope, self.records.turn(scope).saturating_add(1)))
                .collect(),
        }
    }
}
