//! Giving a journal the lines that it lacks.

use std::path::Path;

use super::Records;
use super::file::{JournalFile, Opening};
use super::line::Line;
use super::lock::Lock;
use super::records::is_dropped;
use crate::base::{Error, Run};
use crate::count::PlanId;

/// Opens or starts the journal of `id` at `path`, and adds what it lacks of `records`, with the
/// runs' host names if it `names_hosts`.
pub(crate) fn copy_records(
    records: &Records,
    id: &PlanId,
    path: &Path,
    names_hosts: bool,
) -> Result<(), Error> {
    let _lock = Lock::take(path)?;
    supply(records, id, path, names_hosts).map(drop)
}

/// The same for a caller that holds the lock. The journal's own records are only looked up, and not
/// kept, so that this needs little more memory than `records` do.
pub(super) fn supply(
    records: &Records,
    id: &PlanId,
    path: &Path,
    names_hosts: bool,
) -> Result<JournalFile, Error> {
    let mut is_held = vec![false; records.iter().len()];
    let (mut held, mut differing) = (Records::default(), Vec::new());
    let note = |line: Line| {
        let Line::Record(theirs) = line else { return held.add(line) };
        let Some(ours) = records.get(theirs.symmetry, theirs.chunk) else { return };
        match ours.iter().position(|record| record.is_copy_of(&theirs)) {
            Some(at) => is_held[ours.position + at] = true,
            None if ours.first().value != theirs.value => {
                differing.push((ours.with_path(0), theirs))
            }
            None => {}
        }
    };
    let mut file = JournalFile::open(path, Opening::Exactly(id), &|_| (), note)?;
    let is_used = |record| !is_dropped(&records.drops, record) && !is_dropped(&held.drops, record);
    if let Some((ours, theirs)) =
        differing.iter().find(|((ours, _), theirs)| is_used(ours) && is_used(theirs))
    {
        held.runs.extend(records.runs.clone());
        return Err(held.disagreement([*ours, (*theirs, path)]));
    }

    let runs = records.runs.values().filter(|run| !held.runs.contains_key(&run.id));
    file.append(runs.map(|run| {
        Line::Run(Box::new(Run { host: run.host.clone().filter(|_| names_hosts), ..run.clone() }))
    }))?;
    file.append(records.drops.difference(&held.drops).copied().map(Line::Drop))?;
    let lacking = records.iter().zip(is_held).filter(|&(_, is_held)| !is_held);
    file.append(lacking.map(|(record, _)| Line::Record(record)))?;
    file.sync()?;
    Ok(file)
}
