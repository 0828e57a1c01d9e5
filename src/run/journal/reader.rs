//! Reading a journal, whatever has happened to it.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::Records;
use super::format::{Header, LONGEST_LINE, Line, MAGIC};
use crate::{Error, JournalProblem, Options, Shard};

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

/// Fails if `path` is a folder, a device or a pipe, which could block or never end.
pub(super) fn refuse_special(path: &Path) -> Result<(), Error> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            Err(JournalProblem::Io(io::ErrorKind::IsADirectory.into()).at(path))
        }
        Ok(metadata) if !metadata.is_file() => Err(JournalProblem::NotAJournal.at(path)),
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
    let mut lines = Lines {
        source: BufReader::new(source),
        text: Vec::new(),
        number: 0,
        bytes: 0,
        ended: false,
    };
    // A few blank lines may come first, but a large file is refused without reading it all.
    while lines.advance().map_err(failed)?
        && lines.text().is_empty()
        && lines.ended
        && lines.number < 100
    {}
    let first = lines.text().to_vec();
    let header = match accept(&first) {
        Ok(header) => header,
        Err(JournalProblem::NotAJournal | JournalProblem::DamagedHeader)
            if !lines.ended && lines.is_start_of_header() =>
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

/// The lines of a file, in bounded memory.
struct Lines<R> {
    source: BufReader<R>,
    /// The start of the current line.
    text: Vec<u8>,
    number: u64,
    /// Bytes read so far.
    bytes: u64,
    /// Whether the current line's end has been read.
    ended: bool,
}

impl<R: Read> Lines<R> {
    /// Moves to the next line. False at the end of the file.
    fn advance(&mut self) -> io::Result<bool> {
        self.text.clear();
        self.number += 1;
        self.bytes +=
            (&mut self.source).take(LONGEST_LINE as u64).read_until(b'\n', &mut self.text)? as u64;
        self.ended = self.text.ends_with(b"\n");
        Ok(!self.text.is_empty())
    }

    /// Moves to the end of a line that is too long.
    fn skip_rest(&mut self) -> io::Result<()> {
        let mut rest = Vec::new();
        while !self.ended && self.text.len() == LONGEST_LINE {
            rest.clear();
            match (&mut self.source).take(LONGEST_LINE as u64).read_until(b'\n', &mut rest)? {
                0 => break,
                bytes => self.bytes += bytes as u64,
            }
            self.ended = rest.ends_with(b"\n");
        }
        Ok(())
    }

    /// The line without what editors add: a byte-order mark, carriage returns and blanks around it.
    fn text(&self) -> &[u8] {
        self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii()
    }

    /// Whether the line could be what a crash left of a header, and so holds no record. A whole
    /// file with other line ends, or anything longer, must not be taken for one.
    fn is_start_of_header(&self) -> bool {
        let text = self.text();
        let is_header = MAGIC.as_bytes().starts_with(text) || text.starts_with(MAGIC.as_bytes());
        is_header
            && self.text.len() < LONGEST_LINE
            && text.split(u8::is_ascii_whitespace).count() <= 7
    }
}
