//! Finding out which counts some files and folders have, by their headers.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::damage::{TORN_MARK, repaired};
use super::header::{count_of, header_in, may_be_torn_header};
use super::names::{finished_name, is_compressed, journals_in};
use super::splitter::LineSplitter;
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;

/// The most blank lines and comments before the header. With more, a file is refused without reading it all.
const LEADING_LINES: u64 = 100;

/// Fails if `path` is a folder, a device or a pipe.
pub(super) fn refuse_special(path: &Path) -> Result<(), JournalProblem> {
    match fs::metadata(path) {
        Ok(file) if file.is_dir() => Err(JournalProblem::Io(ErrorKind::IsADirectory.into())),
        Ok(file) if !file.is_file() => Err(JournalProblem::NotAFile),
        _ => Ok(()),
    }
}

/// The count that the journal at `path` starts with. `None` if the file ends within its header.
pub(super) fn identify(path: &Path) -> Result<Option<PlanId>, JournalProblem> {
    refuse_special(path)?;
    let mut lines = LineSplitter::new(File::open(path).map_err(JournalProblem::Io)?);
    while lines.advance().map_err(JournalProblem::Io)? {
        let text = lines.text();
        let is_passed_over = text.is_empty() || text.starts_with(b"#") || text.ends_with(TORN_MARK);
        if is_passed_over && lines.number < LEADING_LINES && !lines.is_too_long() {
            continue;
        }
        let problem = match count_of(text) {
            Ok(id) => return Ok(Some(id)),
            Err(JournalProblem::NotAJournal) if is_compressed(path) => JournalProblem::Compressed,
            Err(problem) => problem,
        };
        // A flipped bit may have hit the header, or the line end after it.
        let is_header = |line: &[u8]| header_in(line) == Some(line);
        return match repaired(text, is_header, |_| true) {
            Some(parts) => count_of(&parts[0]).map(Some),
            None if !lines.ended && may_be_torn_header(text) => Ok(None),
            None => Err(problem),
        };
    }
    Ok(None)
}

/// Each count of `paths` with one of its journals, in the order found. If any file is named, they are the
/// counts of those files. A symmetric count is left out where its board's own count is there.
///
/// It fails if a named file is no journal, or if there is no count.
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
            // A call that has just ended has taken the `.part` out of its file's name.
            let renamed = || identify(&finished_name(&path));
            let found = if path.exists() { identify(&path) } else { renamed() };
            match found.and_then(|id| id.ok_or(JournalProblem::Empty)) {
                Ok(id) => add_new(&mut counts, id, &path),
                Err(problem) => _ = first_problem.get_or_insert(problem.at(path)),
            }
        }
    }
    let ids: Vec<PlanId> = counts.iter().map(|(id, _)| id.clone()).collect();
    counts.retain(|(id, _)| !ids.iter().any(|other| other != id && other.includes(id)));
    match (counts.is_empty(), paths.first()) {
        (false, _) => Ok(counts),
        (true, Some(path)) => Err(first_problem.unwrap_or(JournalProblem::NoJournal.at(path))),
        (true, None) => Err(Error::Unsupported("no journals were named")),
    }
}

fn add_new(counts: &mut Vec<(PlanId, PathBuf)>, id: PlanId, path: &Path) {
    if counts.iter().all(|(known, _)| *known != id) {
        counts.push((id, path.to_owned()));
    }
}
