//! Giving a journal the lines that it lacks.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Records;
use super::file::{JournalFile, Opening, failure, sync_folder};
use super::folder::{Notice, unique_name};
use super::line::{Line, Record, Scope};
use super::lock::{Lock, Obstacle};
use super::reader::refuse_special;
use crate::base::{Error, RunId};
use crate::count::PlanId;

/// Starts the journal of `id` at `path`, or adds what it lacks of `records`. If it is to be written
/// `afresh`, they must hold all that it does. It is changed whole or not at all, and needs no locks.
pub(crate) fn copy_records(
    records: &Records,
    id: &PlanId,
    path: &Path,
    afresh: bool,
) -> Result<(), Error> {
    refuse_special(path).map_err(|problem| problem.at(path))?;
    // Where there are no locks, no run can be appending to it either.
    let _lock = Lock::take(path)?;
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    publish(path, &target, |draft| {
        match if afresh { Ok(0) } else { fs::copy(path, draft) } {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(failure(draft, error)),
            _ => {}
        }
        supply(records, id, draft, Ok(())).map(drop)
    })
}

/// Writes `records` to a new journal of `id` in `folder`, and gives its path.
pub(crate) fn write_folded(
    records: &Records,
    id: &PlanId,
    folder: &Path,
) -> Result<PathBuf, Error> {
    let path = unique_name(folder, id, "folded", ".journal");
    publish(&path, &path, |draft| supply(records, id, draft, Ok(())).map(drop))?;
    Ok(path)
}

/// Appends `lines` to the journal of `id` at `path`.
pub(crate) fn add_lines(id: &PlanId, path: &Path, lines: &[Line]) -> Result<(), Error> {
    let lock = Lock::take(path)?;
    append(id, path, lock.is_held(), lines)
}

/// Writes `lines` to a new journal of `id` in `folder`, and gives its path.
pub(crate) fn leave_notice(
    id: &PlanId,
    folder: &Path,
    notice: Notice,
    lines: &[Line],
) -> Result<PathBuf, Error> {
    let path = unique_name(folder, id, &notice.to_string(), ".journal");
    publish(&path, &path, |draft| append(id, draft, Ok(()), &[lines, &[Line::End]].concat()))?;
    Ok(path)
}

fn append(
    id: &PlanId,
    path: &Path,
    is_alone: Result<(), Obstacle>,
    lines: &[Line],
) -> Result<(), Error> {
    let mut file = JournalFile::open(path, Opening::Exactly(id), is_alone, &|_| (), |_| Ok(()))?;
    file.append(lines.iter().cloned())?;
    file.sync()
}

/// Has `write` make a hidden draft, which then takes the place of `target`. Errors call it `path`.
fn publish(
    path: &Path,
    target: &Path,
    write: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let draft = &target.with_file_name(format!(".queens-{}.draft", RunId::random()));
    let published =
        write(draft).and_then(|()| fs::rename(draft, target).map_err(|error| failure(path, error)));
    sync_folder(target);
    published.map_err(|mut error| {
        let _ = fs::remove_file(draft);
        let named = match &mut error {
            Error::Journal { path, .. } | Error::Write { path, .. } => std::slice::from_mut(path),
            Error::Disagreement { paths, sources, .. } => {
                *sources = sources
                    .iter()
                    .map(|source| if source == draft { path } else { source }.to_owned())
                    .collect();
                &mut paths[..]
            }
            _ => &mut [],
        };
        named.iter_mut().filter(|named| *named == draft).for_each(|named| *named = path.to_owned());
        error
    })
}

/// Opens or starts the journal of `id` at `path`, and appends what it lacks of `records`. The journal's
/// own records are only looked up, and not kept, so that this needs little more memory than `records` do.
pub(super) fn supply(
    records: &Records,
    id: &PlanId,
    path: &Path,
    is_alone: Result<(), Obstacle>,
) -> Result<JournalFile, Error> {
    let identity = |record: &Record| {
        (record.symmetry, record.chunk, record.run, record.is_audit, record.value)
    };
    let mut held_dropped = HashSet::new();
    let mut is_held = vec![false; records.iter().len()];
    let (mut held, mut differing) = (Records::default(), Vec::new());
    let note = |line: Line| {
        let Line::Record(theirs) = line else { return held.add(line) };
        if records.is_dropped(&theirs) {
            held_dropped.insert(identity(&theirs));
        }
        let Some(ours) = records.get(theirs.symmetry, theirs.chunk) else { return Ok(()) };
        match ours.iter().position(|record| record.is_copy_of(&theirs)) {
            Some(at) => is_held[ours.position + at] = true,
            None if ours.first().value != theirs.value => {
                differing.push((ours.with_path(0), theirs))
            }
            None => {}
        }
        Ok(())
    };
    let mut file = JournalFile::open(path, Opening::Exactly(id), is_alone, &|_| (), note)?;
    let is_used = |record| !records.is_dropped(record) && !held.is_dropped(record);
    if let Some((ours, theirs)) =
        differing.iter().find(|((ours, _), theirs)| is_used(ours) && is_used(theirs))
    {
        held.runs.extend(records.runs.clone());
        held.sources = [&records.sources[..], &[path.to_owned()]].concat();
        return Err(held.disagreement([*ours, (*theirs, path)]));
    }

    let runs = records.runs.values().filter(|run| {
        held.runs.get(&run.id).is_none_or(|held| held.started.is_none() && run.started.is_some())
    });
    file.append(runs.map(|run| Line::Run(Box::new(run.clone()))))?;
    let lacking = records.iter().zip(is_held).filter(|&(_, is_held)| !is_held);
    file.append(lacking.map(|(record, _)| Line::Record(record)))?;
    file.append(
        records
            .dropped()
            .filter(|record| !held_dropped.contains(&identity(record)))
            .map(Line::Record),
    )?;
    file.append(records.marks.difference(&held.marks).map(|&(run, mark)| Line::Mark(run, mark)))?;
    let drops = records.drops.iter().filter(|&(&scope, &turn)| turn > held.turn(scope));
    file.append(drops.map(|(&scope, &turn)| Line::Drop(scope, turn)))?;
    // Damaged lines are not copied, so the doubts that they cast are written down.
    let in_doubt = records
        .recorded(id.symmetry)
        .filter(|records| records.is_in_doubt())
        .flat_map(|records| records.iter());
    let in_doubt = in_doubt
        .map(|record| Scope::around(&record))
        .filter(|[run, _]| !records.doubts.contains(run));
    let doubts = records.doubts.iter().copied().chain(in_doubt.map(|[_, chunk]| chunk));
    file.append(doubts.filter(|scope| !held.doubts.contains(scope)).map(Line::Doubt))?;
    file.sync()?;
    Ok(file)
}
