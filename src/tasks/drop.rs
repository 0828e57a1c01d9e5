//! Drops, which distrust by hand the records of a host, a run or a chunk, and how they are undone.

use std::collections::{BTreeSet, HashSet};
use std::mem::discriminant;
use std::time::Duration;

use super::journals::Journals;
use crate::base::{Error, RunId};
use crate::journal::{self, Extent, Line, Notice, Record, Scope, Writer};

/// A selector of the records to [drop](Journals::dropping), or to trust again.
///
/// Selectors of the same kind add to each other, and selectors of different kinds narrow one
/// another. So two hosts and one chunk select the records of that chunk from either host.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suspect {
    /// The records of this run.
    Run(RunId),
    /// The records of the host with this name or alias, in any letter case. If no selector of
    /// another kind narrows it, a drop also distrusts the host's later work.
    Host(String),
    /// The existing records of the chunk with this number.
    Chunk(u64),
}

/// A drop, or the undoing of a drop, that has been prepared but not yet [applied](Journals::apply).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The number of records that the change distrusts, or trusts again.
    pub records: u64,
    /// The number of different chunks that those records belong to.
    pub chunks: u64,
    /// The CPU time that went into the affected records.
    pub cpu_time: Duration,
    /// The GPU time that went into the affected records.
    pub gpu_time: Duration,
    /// The scopes that the change moves to their next generation.
    scopes: BTreeSet<Scope>,
}

impl Journals {
    /// Prepares a drop of the records that `suspects` select. Nothing is written until the result
    /// is passed to [`Journals::apply`].
    ///
    /// A dropped record counts only once another record agrees with it, so resuming the count
    /// computes its chunk again. A dropped record still disputes a different value.
    ///
    /// # Errors
    ///
    /// [`Error::NoMatch`] if `suspects` is empty, or if one of them selects no record that could be
    /// dropped.
    pub fn dropping(&self, suspects: &[Suspect]) -> Result<Change, Error> {
        let widest = widest_extent(suspects);
        let scope = |record: &Record| {
            widest.map_or(Scope::of(record), |extent| Scope { run: record.run, extent })
        };
        let records =
            self.records().iter().filter(|record| !self.records().has_drop(scope(record)));
        let chosen = self.choose(suspects, records, "record to drop")?;
        Ok(self.change(&chosen, chosen.iter().map(scope).collect()))
    }

    /// Prepares to undo each drop that lies wholly within the records that `suspects` select.
    /// Nothing is written until the result is passed to [`Journals::apply`]. Undoing a drop does
    /// not restore trust in hardware that has been outvoted.
    ///
    /// # Errors
    ///
    /// [`Error::NoMatch`] if `suspects` is empty, or if one of them selects no such drop.
    pub fn undropping(&self, suspects: &[Suspect]) -> Result<Change, Error> {
        let widest = widest_extent(suspects);
        // The drops in force that cover a record, and that are no wider than the selection.
        let in_force = |record: &Record| {
            let run = record.run;
            let wide = [Extent::Host, Extent::Run]
                .into_iter()
                .filter(move |&extent| widest.is_some_and(|widest| widest <= extent))
                .map(move |extent| Scope { run, extent });
            wide.chain([Scope::of(record)]).filter(|&scope| self.records().has_drop(scope))
        };
        let records = self.records().iter().chain(self.records().hidden());
        let dropped = records.filter(|record| in_force(record).next().is_some());
        let chosen = self.choose(suspects, dropped, "drop of its own")?;
        Ok(self.change(&chosen, chosen.iter().flat_map(in_force).collect()))
    }

    /// Writes `change` to disk. Read the journals again to see its effect.
    ///
    /// The change goes in a new drop file in each folder of the journals, where it is read together
    /// with every journal of that folder. It is also appended to each named journal that runs may
    /// append to, so that it stays with a journal that is moved.
    ///
    /// # Errors
    ///
    /// [`Error::Journal`] if a drop file cannot be created, and [`Error::Write`] if writing fails.
    pub fn apply(&self, change: &Change) -> Result<(), Error> {
        let next_generation = |&scope: &Scope| {
            Line::drop(scope, self.records().drop_generation(scope).saturating_add(1))
        };
        let drops: Vec<Line> = change.scopes.iter().map(next_generation).collect();
        // A drop names a host by one of its runs. The notice describes that run, so that the host
        // is known even in a folder that lacks the host's journals.
        let hosts = change.scopes.iter().filter(|scope| scope.extent == Extent::Host);
        let runs = hosts.flat_map(|scope| self.records().lines_about(scope.run));
        let notice: Vec<Line> = drops.iter().cloned().chain(runs).collect();
        for folder in self.folders() {
            journal::write_notice(&self.id, folder, Notice::Drop, &notice)?;
        }
        for reader in self.contents.appendable_files() {
            // If a journal cannot be opened for writing, the notice beside it still applies.
            if let Ok(mut writer) = Writer::open(&self.id, &reader.path) {
                writer.append(drops.iter().cloned().chain([Line::End]))?;
                writer.sync()?;
            }
        }
        Ok(())
    }

    /// Returns those of `records` that `suspects` select. It fails if one of the suspects selects
    /// none, with a message that says that the suspect has no `what`.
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
        let is_unmatched = |suspect: &&Suspect| !chosen.iter().any(|record| fits(suspect, record));
        let name = match suspects.iter().find(is_unmatched) {
            None => return Ok(chosen),
            Some(Suspect::Run(run)) => format!("run {run}"),
            Some(Suspect::Host(host)) => format!("host {}", host.escape_debug()),
            Some(Suspect::Chunk(chunk)) => format!("chunk {chunk}"),
        };
        let narrowed = if kinds.len() > 1 { " that fits all of the other selectors" } else { "" };
        Err(Error::NoMatch(format!("{name} has no {what}{narrowed}")))
    }

    /// Returns the change that moves each of `scopes` to its next generation, and so affects
    /// `records`.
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

/// Returns the widest extent that a drop can have within `suspects`, which is the narrowest kind
/// among them. Returns `None` if they name a chunk, since each record then has a scope of its own.
fn widest_extent(suspects: &[Suspect]) -> Option<Extent> {
    let extents = suspects.iter().map(|suspect| match suspect {
        Suspect::Host(_) => Some(Extent::Host),
        Suspect::Run(_) => Some(Extent::Run),
        Suspect::Chunk(_) => None,
    });
    extents.collect::<Option<Vec<Extent>>>()?.into_iter().max()
}
