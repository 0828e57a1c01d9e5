//! Distrusting by hand the records of a host, a run or a chunk, and taking that back.

use std::collections::{BTreeSet, HashSet};
use std::mem::discriminant;
use std::time::Duration;

use super::Journals;
use crate::base::{Error, RunId};
use crate::journal::{self, Extent, Line, Notice, Record, Scope, Writer};

/// Chooses records. Those of one kind add to each other, and the kinds narrow one another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suspect {
    /// Those of this run.
    Run(RunId),
    /// Those of this host, whose name may be in any letter case. If nothing narrows it, its later work is distrusted too.
    Host(String),
    /// Those so far of the chunk with this number.
    Chunk(u64),
}

/// A drop, or the undoing of one, that is ready to be [applied](Journals::apply).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The records that it distrusts, or trusts again.
    pub records: u64,
    /// The chunks that they are of.
    pub chunks: u64,
    /// Their CPU time.
    pub cpu_time: Duration,
    /// Their time on GPUs.
    pub gpu_time: Duration,
    scopes: BTreeSet<Scope>,
}

impl Journals {
    /// What dropping the `suspects`' records would do. They then count only once another has confirmed them, so a
    /// resume computes their chunks again. They still dispute a value that differs.
    ///
    /// # Errors
    /// [`Error::NoMatch`] if any of them has no record that could be dropped.
    pub fn dropping(&self, suspects: &[Suspect]) -> Result<Change, Error> {
        let widest = widest_extent(suspects);
        let scope = |record: &Record| {
            widest.map_or(Scope::of(record), |extent| Scope { run: record.run, extent })
        };
        let records = self
            .records()
            .iter()
            .filter(|record| self.records().turn(scope(record)).is_multiple_of(2));
        let chosen = self.choose(suspects, records, "record to drop")?;
        Ok(self.change(&chosen, chosen.iter().map(scope).collect()))
    }

    /// What undoing the drops that lie wholly within the `suspects` would do.
    ///
    /// # Errors
    /// [`Error::NoMatch`] if any of them has no such drop.
    pub fn undropping(&self, suspects: &[Suspect]) -> Result<Change, Error> {
        let widest = widest_extent(suspects);
        let in_force = |record: &Record| {
            let whole = [Extent::Host, Extent::Run]
                .into_iter()
                .filter(move |&extent| widest.is_some_and(|widest| widest <= extent));
            let run = record.run;
            let scopes = whole.map(move |extent| Scope { run, extent }).chain([Scope::of(record)]);
            scopes.filter(|&scope| self.records().turn(scope) % 2 == 1)
        };
        let records = self.records().iter().chain(self.records().hidden());
        let chosen = self.choose(
            suspects,
            records.filter(|record| in_force(record).next().is_some()),
            "drop of its own",
        )?;
        Ok(self.change(&chosen, chosen.iter().flat_map(in_force).collect()))
    }

    /// Writes `change` down. It goes in a new file in each folder, which is read with every journal there, and at
    /// the end of each journal that was named.
    ///
    /// # Errors
    /// [`Error::Journal`] and [`Error::Write`].
    pub fn apply(&self, change: &Change) -> Result<(), Error> {
        let next_turn =
            |&scope: &Scope| Line::drop(scope, self.records().turn(scope).saturating_add(1));
        let drops: Vec<Line> = change.scopes.iter().map(next_turn).collect();
        // With these, the drop of a host still names that host in a folder which lacks its journals.
        let hosts = change.scopes.iter().filter(|scope| scope.extent == Extent::Host);
        let runs = hosts.flat_map(|scope| self.records().lines_about(scope.run));
        let notice: Vec<Line> = drops.iter().cloned().chain(runs).collect();
        for folder in self.folders() {
            journal::leave_notice(&self.id, folder, Notice::Drop, &notice)?;
        }
        for (reader, _) in self.contents.files().filter(|&(_, can_grow)| can_grow) {
            // The notice beside it holds for a journal that cannot be written.
            if let Ok(mut writer) = Writer::open(&self.id, &reader.path) {
                writer.append(drops.iter().cloned().chain([Line::End]))?;
                writer.sync()?;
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
                let host = self.records().run(record.run).host_or_alias();
                host.is_some_and(|host| host.eq_ignore_ascii_case(name.trim()))
            }
            Suspect::Chunk(chunk) => {
                (record.symmetry, record.chunk.0) == (self.id.symmetry, *chunk)
            }
        };
        if suspects.is_empty() {
            return Err(Error::NoMatch("no run, host or chunk was named".to_owned()));
        }
        let kinds: HashSet<_> = suspects.iter().map(discriminant).collect();
        let is_chosen = |record: &Record| {
            kinds.iter().all(|&kind| {
                suspects
                    .iter()
                    .any(|suspect| discriminant(suspect) == kind && fits(suspect, record))
            })
        };
        let chosen: Vec<Record> = records.filter(is_chosen).collect();
        let name = match suspects
            .iter()
            .find(|suspect| !chosen.iter().any(|record| fits(suspect, record)))
        {
            None => return Ok(chosen),
            Some(Suspect::Run(run)) => format!("run {run}"),
            Some(Suspect::Host(host)) => format!("host {}", host.escape_debug()),
            Some(Suspect::Chunk(chunk)) => format!("chunk {chunk}"),
        };
        let narrowed = if kinds.len() > 1 { " that fits all of the other selectors" } else { "" };
        Err(Error::NoMatch(format!("{name} has no {what}{narrowed}")))
    }

    /// The change that takes each of `scopes` a turn further, and so moves `records`.
    fn change(&self, records: &[Record], scopes: BTreeSet<Scope>) -> Change {
        let chunks: BTreeSet<_> =
            records.iter().map(|record| (record.symmetry, record.chunk)).collect();
        let time = |is_on_gpu: bool| {
            let records =
                records.iter().filter(|record| self.records().is_on_gpu(record.run) == is_on_gpu);
            records.map(Record::time).fold(Duration::ZERO, Duration::saturating_add)
        };
        Change {
            records: records.len() as u64,
            chunks: chunks.len() as u64,
            cpu_time: time(false),
            gpu_time: time(true),
            scopes,
        }
    }
}

/// The widest scope that lies within `suspects`, unless they name chunks.
fn widest_extent(suspects: &[Suspect]) -> Option<Extent> {
    let extents = suspects.iter().map(|suspect| match suspect {
        Suspect::Host(_) => Some(Extent::Host),
        Suspect::Run(_) => Some(Extent::Run),
        Suspect::Chunk(_) => None,
    });
    extents.collect::<Option<Vec<Extent>>>()?.into_iter().max()
}
