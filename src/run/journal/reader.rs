//! Reading a journal, whatever has happened to it.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Records;
use super::format::{Header, Line};
use super::lines::Lines;
use crate::{Error, JournalProblem, Options, Shard};

/// Blank lines that may come before the header. With more, a file is refused without reading it all.
const LEADING_BLANKS: u64 = 100;

/// A journal line that was ignored. If it was a record, its chunk counts as not done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The journal.
    pub path: PathBuf,
    /// The line's number, from 1.
    pub line: u64,
    /// Whether it is an unfinished last line, as a crash or a run in mid-write leaves.
    pub torn: bool,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.torn { "is cut short" } else { "is damaged" };
        write!(f, "{}: line {} {what}", self.path.display(), self.line)
    }
}

/// What a journal says apart from its records.
pub(in crate::run) struct Summary {
    pub(in crate::run) header: Header,
    /// The shard that it last worked on.
    pub(in crate::run) shard: Shard,
    /// How many CPUs its runs kept busy on average.
    pub(in crate::run) cpus: f64,
    /// Its length in bytes without a torn last line.
    pub(super) kept_bytes: u64,
    /// Whether those bytes end with a line end.
    pub(super) ends_line: bool,
}

/// Adds the records of the journal at `path`, which must have the header `expected` if that is
/// given. `None` if the journal ends within its header.
pub(in crate::run) fn read(
    path: &Path,
    expected: Option<&Header>,
    records: &mut Records,
    options: &Options,
) -> Result<Option<Summary>, Error> {
    refuse_special(path)?;
    let file = File::open(path).map_err(|error| JournalProblem::Io(error).at(path))?;
    let accept = |line: &[u8]| match expected {
        // Making a header means making its plan, which is too slow for thousands of files.
        Some(expected) if expected.line().as_bytes() == line => Ok(expected.clone()),
        Some(expected) => Err(Header::parse(line)?.is_not(&expected.id)),
        None => Header::parse(line),
    };
    read_from(file, path, accept, records, options)
}

/// Fails if `path` is a folder, a device or a pipe.
pub(super) fn refuse_special(path: &Path) -> Result<(), Error> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            Err(JournalProblem::Io(io::ErrorKind::IsADirectory.into()).at(path))
        }
        Ok(metadata) if !metadata.is_file() => Err(JournalProblem::NotAFile.at(path)),
        _ => Ok(()),
    }
}

/// As [`read`], from any source. `accept` makes a header of the first line, or refuses it.
pub(super) fn read_from(
    source: impl Read,
    path: &Path,
    accept: impl FnOnce(&[u8]) -> Result<Header, JournalProblem>,
    records: &mut Records,
    options: &Options,
) -> Result<Option<Summary>, Error> {
    let failed = |error: io::Error| JournalProblem::Io(error).at(path);
    let damage = |line: u64, torn: bool| {
        options.report_damage(&Damage { path: path.to_owned(), line, torn })
    };
    let mut lines = Lines::new(source);
    while lines.advance().map_err(failed)?
        && lines.text().is_empty()
        && lines.ended
        && lines.number < LEADING_BLANKS
    {}
    let first = lines.text().to_vec();
    let header = match accept(&first) {
        Ok(header) => header,
        Err(JournalProblem::NotAJournal | JournalProblem::DamagedHeader)
            if !lines.ended && !lines.is_too_long() && Header::may_start_with(&first) =>
        {
            if !first.is_empty() {
                damage(lines.number, true);
            }
            return Ok(None);
        }
        Err(problem) => return Err(problem.at(path)),
    };

    records.start_source(path);
    let mut summary = Summary {
        header,
        shard: Shard::WHOLE,
        cpus: 0.0,
        kept_bytes: lines.bytes,
        ends_line: lines.ended,
    };
    let (mut cpu_micros, mut wall_micros) = (0.0, 0.0);
    while summary.ends_line && lines.advance().map_err(failed)? {
        let line = summary.header.parse_line(lines.text());
        lines.skip_rest().map_err(failed)?;
        match line {
            Some(Line::Record(record)) => {
                cpu_micros += record.cpu_micros as f64;
                wall_micros += record.wall_micros as f64;
                records.push(record)?;
            }
            Some(Line::Shard(shard)) => summary.shard = shard,
            Some(Line::Header) => {}
            None if lines.text().is_empty() => {}
            None if lines.ended => damage(lines.number, false),
            None => {
                damage(lines.number, true);
                break;
            }
        }
        (summary.kept_bytes, summary.ends_line) = (lines.bytes, lines.ended);
    }
    summary.cpus = cpu_micros / f64::max(wall_micros, 1.0);
    Ok(Some(summary))
}
