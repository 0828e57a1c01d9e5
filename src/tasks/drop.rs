//! Setting aside the records of a machine or a run that has proved wrong.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::{Error, RunId};
use crate::journal::{Dropped, Opening};
use crate::run::Options;

/// Records that are not to be trusted.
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

/// Marks the `suspects`' records in the journal at `path` as dropped, and says how many they are.
///
/// A resume then computes just their chunks again. Nothing is deleted: a line is added, which also
/// holds for copies of those records in any journal that is read with this one. Of `options` it
/// uses the callbacks.
///
/// # Errors
/// [`Error::Journal`] and [`Error::Write`].
pub fn drop_records(
    path: impl AsRef<Path>,
    suspects: &[Suspect],
    options: &Options,
) -> Result<u64, Error> {
    let mut checkpoint = options.open(path.as_ref(), Opening::Any)?;
    let records = &checkpoint.records;
    let is_named = |host: &str| {
        suspects.iter().any(
            |suspect| matches!(suspect, Suspect::Host(name) if name.eq_ignore_ascii_case(host)),
        )
    };
    let on_hosts = records.described_runs().filter(|run| run.host.as_deref().is_some_and(is_named));
    let on_hosts: BTreeSet<RunId> = on_hosts.map(|run| run.id).collect();

    let (mut drops, mut dropped) = (BTreeSet::new(), 0);
    for record in records.iter() {
        let chunk =
            if on_hosts.contains(&record.run) || suspects.contains(&Suspect::Run(record.run)) {
                None
            } else if record.symmetry == checkpoint.id.symmetry
                && suspects.contains(&Suspect::Chunk(record.chunk.0))
            {
                Some(record.chunk)
            } else {
                continue;
            };
        drops.insert(Dropped { run: record.run, chunk });
        dropped += 1;
    }
    drops.into_iter().try_for_each(|dropped| checkpoint.drop_records(dropped))?;
    checkpoint.sync()?;
    Ok(dropped)
}
