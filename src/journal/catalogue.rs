//! Finds out from their headers which counts some files and folders hold.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::damage::{TORN_MARK, repair_one_byte};
use super::header::{header_at_end_of, may_be_torn_header, parse_header};
use super::names::{finished_name, is_compressed, journals_in};
use super::splitter::LineSplitter;
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;

/// The last line on which a header is expected, after blank lines and comments. The limit lets some
/// other large file be refused without reading all of it.
const LEADING_LINES: u64 = 100;

/// Fails if `path` is a folder, a device or a pipe.
pub(super) fn refuse_special(path: &Path) -> Result<(), JournalProblem> {
    match fs::metadata(path) {
        Ok(file) if file.is_dir() => Err(JournalProblem::Io(ErrorKind::IsADirectory.into())),
        Ok(file) if !file.is_file() => Err(JournalProblem::NotAFile),
        _ => Ok(()),
    }
}

/// Returns the count that the journal at `path` starts with, or `None` if the file ends within its
/// header.
pub(super) fn identify(path: &Path) -> Result<Option<PlanId>, JournalProblem> {
    refuse_special(path)?;
    let mut lines = LineSplitter::new(File::open(path).map_err(JournalProblem::Io)?);
    while lines.advance().map_err(JournalProblem::Io)? {
        let text = lines.text();
        let is_skipped = text.is_empty() || text.starts_with(b"#") || text.ends_with(TORN_MARK);
        if is_skipped && lines.number < LEADING_LINES && !lines.is_too_long() {
            continue;
        }
        let problem = match parse_header(text) {
            Ok(id) => return Ok(Some(id)),
            Err(JournalProblem::NotAJournal) if is_compressed(path) => JournalProblem::Compressed,
            Err(problem) => problem,
        };
        // A flipped bit may have damaged the header, or the line end after it.
        let is_header = |line: &[u8]| header_at_end_of(line) == Some(line);
        return match repair_one_byte(text, is_header, |_| true) {
            Some(parts) => parse_header(&parts[0]).map(Some),
            None if !lines.ended && may_be_torn_header(text) => Ok(None),
            None => Err(problem),
        };
    }
    Ok(None)
}

/// Fails if the file at `path` is anything other than a journal of `id` or an empty journal.
/// Returns whether the file has a whole header.
pub(super) fn check_identity(path: &Path, id: &PlanId) -> Result<bool, Error> {
    match identify(path).map_err(|problem| problem.at(path))? {
        Some(found) if found != *id => Err(found.is_not(id).at(path)),
        found => Ok(found.is_some()),
    }
}

/// Returns each count in `paths` with one of its journals, in the order found.
///
/// Folders are searched only if no file in `paths` names a count. A symmetric count is left out if
/// its board's full count is there too. It fails if a named file is not a journal, or if there is
/// no count at all.
pub(crate) fn counts_in(paths: &[PathBuf]) -> Result<Vec<(PlanId, PathBuf)>, Error> {
    let mut counts: Vec<(PlanId, PathBuf)> = Vec::new();
    let mut first_problem = None;
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    for path in files {
        match identify(path).map_err(|problem| problem.at(path))? {
            Some(id) => add_new(&mut counts, id, path),
            None => _ = first_problem.get_or_insert(JournalProblem::Empty.at(path)),
        }
    }
    let folders = if counts.is_empty() { &folders[..] } else { &[] };
    for &folder in folders {
        for path in journals_in(folder).map_err(|error| JournalProblem::Io(error).at(folder))? {
            // A process that has ended since the listing has removed `.part` from its file's name.
            let found =
                if path.exists() { identify(&path) } else { identify(&finished_name(&path)) };
            match found.and_then(|id| id.ok_or(JournalProblem::Empty)) {
                Ok(id) => add_new(&mut counts, id, &path),
                Err(problem) => _ = first_problem.get_or_insert(problem.at(path)),
            }
        }
    }
    let ids: Vec<PlanId> = counts.iter().map(|(id, _)| id.clone()).collect();
    counts.retain(|(id, _)| !ids.iter().any(|other| other != id && other.includes(id)));
    if !counts.is_empty() {
        return Ok(counts);
    }
    let path = paths.first().ok_or(Error::Unsupported("no journals were named"))?;
    Err(first_problem.unwrap_or(JournalProblem::NoJournal.at(path)))
}

/// Adds the count `id` with its journal `path`, unless `counts` already has that count.
fn add_new(counts: &mut Vec<(PlanId, PathBuf)>, id: PlanId, path: &Path) {
    if counts.iter().all(|(known, _)| *known != id) {
        counts.push((id, path.to_owned()));
    }
}
