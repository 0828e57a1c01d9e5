//! Reading journals, whatever has happened to them.

use std::fmt;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::doubts::Doubts;
use super::header::{Headers, header_in, may_be_torn_header, unseal};
use super::line::Line;
use super::lock::Lock;
use super::splitter::LineSplitter;
use crate::base::{Error, JournalProblem, RunId, Shard, Symmetry};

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
#[derive(Debug)]
pub(crate) struct Summary {
    pub(crate) path: PathBuf,
    /// The shard that it last worked on.
    pub(crate) shard: Shard,
    /// Whether it was named by itself, and not found in a folder.
    pub(crate) is_named: bool,
    /// That of the count in its first line.
    pub(crate) symmetry: Option<Symmetry>,
    /// Whether each line was sound and of a known kind, but for a torn last one.
    pub(crate) is_understood: bool,
    /// The run that it describes, if there is just one.
    pub(crate) only_run: Option<RunId>,
    /// Whether it has the line that a notice ends with.
    pub(super) has_end: bool,
    /// Its length in bytes.
    pub(super) bytes: u64,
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

impl Summary {
    /// Removes the journal, unless it has grown since it was read or a writer has locked it.
    pub(crate) fn remove_if_unchanged(&self) -> bool {
        let Ok(_lock) = Lock::take(&self.path) else { return false };
        let is_unchanged = self.path.metadata().is_ok_and(|file| file.len() == self.bytes);
        is_unchanged && fs::remove_file(&self.path).is_ok()
    }
}

/// Fails if `path` is a folder, a device or a pipe.
pub(super) fn refuse_special(path: &Path) -> Result<(), JournalProblem> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            Err(JournalProblem::Io(io::ErrorKind::IsADirectory.into()))
        }
        Ok(metadata) if !metadata.is_file() => Err(JournalProblem::NotAFile),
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
    ) -> Result<Self, JournalProblem> {
        let mut lines = LineSplitter::new(source);
        while lines.advance().map_err(JournalProblem::Io)?
            && lines.text().is_empty()
            && lines.ended
            && lines.number < LEADING_BLANKS
        {}
        Ok(Self { lines, path, on_damage })
    }

    pub(super) fn first_line(&self) -> &[u8] {
        self.lines.text()
    }

    /// What the first line says. `None` if the journal ends within it.
    pub(super) fn headers(&mut self) -> Result<Option<Headers>, JournalProblem> {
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
            Err(problem) => Err(problem),
        }
    }

    /// Whether the file is text, of which no line could be a journal's.
    pub(super) fn holds_other_text(mut self) -> Result<bool, JournalProblem> {
        loop {
            let line = self.lines.text();
            if line.contains(&0)
                || str::from_utf8(line).is_err()
                || unseal(line).is_some()
                || self.lines.is_too_long()
            {
                return Ok(false);
            }
            if !self.lines.advance().map_err(JournalProblem::Io)? {
                return Ok(true);
            }
        }
    }

    /// Where a later line ends with one of `headers`, if any does.
    pub(super) fn find(
        mut self,
        headers: &Headers,
    ) -> Result<Option<JournalProblem>, JournalProblem> {
        // Every journal of a whole board may hold its symmetric counts.
        let own = headers
            .0
            .iter()
            .filter(|header| header.id == *headers.id() && header.id.symmetry.is_none());
        let own: Vec<&[u8]> = own.map(|header| header.line.as_bytes()).collect();
        while self.lines.advance().map_err(JournalProblem::Io)? {
            if own.iter().any(|header| self.lines.text().ends_with(header)) {
                return Ok(Some(self.joined()));
            }
        }
        Ok(None)
    }

    /// Gives `visit` each later line that is sound. The first line must be one of `headers`.
    pub(super) fn read_rest(
        mut self,
        headers: &Headers,
        mut visit: impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        let failed = |error: io::Error| JournalProblem::Io(error).at(self.path);
        let first = headers.position(self.first_line()).expect("the caller has checked it");
        let mut summary = Summary {
            path: self.path.to_owned(),
            shard: Shard::WHOLE,
            is_named: true,
            symmetry: headers.0[first].id.symmetry,
            is_understood: true,
            only_run: None,
            has_end: false,
            bytes: 0,
            is_aside: headers.0[first].id != *headers.id(),
            has_header: (0..headers.0.len()).map(|position| position == first).collect(),
            kept_bytes: self.lines.bytes,
            ends_line: self.lines.ended,
        };
        let (mut has_counts, mut has_audits, mut runs) = (false, false, 0);
        let mut doubts = Doubts::default();
        while summary.ends_line && self.lines.advance().map_err(failed)? {
            let mut line = Line::parse(self.lines.text(), headers);
            self.lines.skip_rest().map_err(failed)?;
            match &mut line {
                Some(Line::Record(record)) if record.is_audit => has_audits = true,
                Some(Line::Record(_)) => has_counts = true,
                Some(Line::Shard(shard)) => summary.shard = *shard,
                Some(Line::Header(position)) => summary.has_header[*position] = true,
                Some(Line::Run(run)) => {
                    // Earlier releases give a run's shard only by the line before it.
                    run.shard =
                        run.shard.or(Some(summary.shard).filter(|&shard| shard != Shard::WHOLE));
                    (summary.only_run, runs) = ((runs == 0).then_some(run.id), runs + 1);
                }
                Some(Line::End) => summary.has_end = true,
                Some(Line::Unknown) => summary.is_understood = false,
                Some(Line::Mark(..) | Line::Drop(..) | Line::Doubt(_) | Line::Trace(..)) => {}
                None if self.lines.text().is_empty() => {}
                // After a torn last line, `cat` puts the next file's header in mid-line.
                None if header_in(self.lines.text())
                    .is_some_and(|header| headers.position(header).is_none()) =>
                {
                    return Err(self.joined().at(self.path));
                }
                None => {
                    self.report_damage();
                    doubts.damage(self.lines.text(), !self.lines.ended);
                    if !self.lines.ended {
                        break;
                    }
                    summary.is_understood = false;
                }
            }
            line.iter().for_each(|line| doubts.pass(line));
            line.into_iter().try_for_each(&mut visit)?;
            (summary.kept_bytes, summary.ends_line) = (self.lines.bytes, self.lines.ended);
        }
        doubts.into_lines().into_iter().try_for_each(visit)?;
        summary.bytes = self.lines.bytes;
        summary.is_aside |= has_audits && !has_counts;
        Ok(summary)
    }

    /// The problem of a line that ends with another count's header.
    fn joined(&self) -> JournalProblem {
        let header = header_in(self.lines.text()).unwrap_or_default();
        JournalProblem::Joined {
            line: self.lines.number,
            byte: self.lines.text_end() - header.len() as u64,
        }
    }

    fn report_damage(&self) {
        let (path, line) = (self.path.to_owned(), self.lines.number);
        (self.on_damage)(&Damage { path, line, torn: !self.lines.ended });
    }
}
