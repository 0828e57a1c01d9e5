//! Reading journals, whatever has happened to them.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Records;
use super::header::{Headers, may_be_torn_header};
use super::line::Line;
use super::splitter::LineSplitter;
use crate::base::{Error, JournalProblem, Shard};
use crate::count::PlanId;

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
pub(crate) struct Summary {
    pub(crate) path: PathBuf,
    /// The shard that it last worked on.
    pub(crate) shard: Shard,
    /// How many CPUs its runs kept busy on average.
    pub(crate) cpus: f64,
    /// Whether it holds none of the count's own work, being an audit's log or a symmetric count's
    /// journal.
    pub(crate) is_aside: bool,
    /// For each of the count's [`Headers`], whether the journal has that line.
    pub(super) has_header: Vec<bool>,
    /// Its length in bytes without a torn last line.
    pub(super) kept_bytes: u64,
    /// Whether those bytes end with a line end.
    pub(super) ends_line: bool,
}

/// What the journals of one count hold, with any of its symmetric counts. Records that disagree are
/// all kept.
pub(crate) fn read_all(
    paths: &[PathBuf],
    on_damage: &dyn Fn(&Damage),
) -> Result<(PlanId, Records, Vec<Summary>), Error> {
    let headers = leading_headers(paths)?;
    let (mut records, mut summaries) = (Records::default(), Vec::new());
    for path in paths {
        let mut reader = Reader::start(open(path)?, path, on_damage)?;
        // Making headers means making a plan, which is too slow for thousands of files.
        if headers.position(reader.first_line()).is_none() {
            match reader.headers()? {
                Some(other) => return Err(other.is_not(headers.id()).at(path)),
                None => continue,
            }
        }
        records.start_source(path);
        summaries.push(reader.read_rest(&headers, |line| records.add(line))?);
    }
    records.settle();
    Ok((headers.id().clone(), records, summaries))
}

/// The headers of the first journal that is not of a symmetric count, or else of the very first.
fn leading_headers(paths: &[PathBuf]) -> Result<Headers, Error> {
    let mut symmetric = None;
    for path in paths {
        match Reader::start(open(path)?, path, &|_| ())?.headers()? {
            Some(headers) if headers.id().symmetry.is_none() => return Ok(headers),
            headers => symmetric = symmetric.or(headers),
        }
    }
    symmetric.ok_or_else(|| match paths.last() {
        Some(path) => JournalProblem::Empty.at(path),
        None => Error::Unsupported("no journals were named"),
    })
}

fn open(path: &Path) -> Result<File, Error> {
    refuse_special(path)?;
    File::open(path).map_err(|error| JournalProblem::Io(error).at(path))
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

/// One journal, whose first line has been read.
pub(super) struct Reader<'a, R> {
    lines: LineSplitter<R>,
    path: &'a Path,
    on_damage: &'a dyn Fn(&Damage),
}

impl<'a, R: Read> Reader<'a, R> {
    pub(super) fn start(
        source: R,
        path: &'a Path,
        on_damage: &'a dyn Fn(&Damage),
    ) -> Result<Self, Error> {
        let mut lines = LineSplitter::new(source);
        while lines.advance().map_err(|error| JournalProblem::Io(error).at(path))?
            && lines.text().is_empty()
            && lines.ended
            && lines.number < LEADING_BLANKS
        {}
        Ok(Self { lines, path, on_damage })
    }

    fn first_line(&self) -> &[u8] {
        self.lines.text()
    }

    /// What the first line says. `None` if the journal ends within it.
    pub(super) fn headers(&mut self) -> Result<Option<Headers>, Error> {
        match Headers::parse(self.first_line()) {
            Ok(headers) => Ok(Some(headers)),
            Err(JournalProblem::NotAJournal | JournalProblem::DamagedHeader)
                if !self.lines.ended
                    && !self.lines.is_too_long()
                    && may_be_torn_header(self.first_line()) =>
            {
                if !self.first_line().is_empty() {
                    self.report_damage();
                }
                Ok(None)
            }
            Err(problem) => Err(problem.at(self.path)),
        }
    }

    /// Gives `visit` each later line that is sound. The first line must be one of `headers`.
    pub(super) fn read_rest(
        mut self,
        headers: &Headers,
        mut visit: impl FnMut(Line),
    ) -> Result<Summary, Error> {
        let failed = |error: io::Error| JournalProblem::Io(error).at(self.path);
        let first = headers.position(self.first_line()).expect("the caller has checked it");
        let mut summary = Summary {
            path: self.path.to_owned(),
            shard: Shard::WHOLE,
            cpus: 0.0,
            is_aside: headers.0[first].id != *headers.id(),
            has_header: (0..headers.0.len()).map(|position| position == first).collect(),
            kept_bytes: self.lines.bytes,
            ends_line: self.lines.ended,
        };
        let (mut cpu_micros, mut wall_micros, mut has_audits) = (0.0, 0.0, false);
        while summary.ends_line && self.lines.advance().map_err(failed)? {
            let line = Line::parse(self.lines.text(), headers);
            self.lines.skip_rest().map_err(failed)?;
            match &line {
                Some(Line::Record(record)) if record.is_audit => has_audits = true,
                Some(Line::Record(record)) => {
                    cpu_micros += record.cpu_micros as f64;
                    wall_micros += record.wall_micros as f64;
                }
                Some(Line::Shard(shard)) => summary.shard = *shard,
                Some(Line::Header(position)) => summary.has_header[*position] = true,
                Some(Line::Run(_) | Line::Drop(_) | Line::Unknown) => {}
                None if self.lines.text().is_empty() => {}
                None => {
                    self.report_damage();
                    if !self.lines.ended {
                        break;
                    }
                }
            }
            line.into_iter().for_each(&mut visit);
            (summary.kept_bytes, summary.ends_line) = (self.lines.bytes, self.lines.ended);
        }
        summary.cpus = cpu_micros / f64::max(wall_micros, 1.0);
        summary.is_aside |= has_audits && cpu_micros == 0.0;
        Ok(summary)
    }

    fn report_damage(&self) {
        let (path, line) = (self.path.to_owned(), self.lines.number);
        (self.on_damage)(&Damage { path, line, torn: !self.lines.ended });
    }
}
