//! One file among the journals of a count, and when and how it is read.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::{Error, JournalProblem};
use crate::count::Chunk;
use crate::journal::catalogue::{identify, refuse_special};
use crate::journal::header::Headers;
use crate::journal::line::Line;
use crate::journal::names::{is_growing, is_written_once, name_parts};
use crate::journal::reader::{Reader, Section};
use crate::journal::records::Records;

/// The polls between two looks at a file are about those since it last changed, over this.
const PATIENCE: u64 = 8;
/// A file whose call has ended is treated as if it had not changed for so many polls.
const LONG_AGO: u64 = 1000;

/// Something in a folder that was passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stray {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub reason: String,
    /// Whether it may be a journal of the count. It could then hold a drop or a record that disagrees,
    /// so there is no total while it is there.
    pub may_matter: bool,
}

/// One file.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) reader: Reader,
    is_named: bool,
    /// Whether it is named, starts with the count's own header, and is no one call's own file.
    pub(super) can_grow: bool,
    /// Its number among the sources of the records.
    source: usize,
    /// Its length and its time of change, when it was last read.
    stamp: Option<(u64, SystemTime)>,
    /// The polls since then.
    quiet_polls: u64,
    pub(super) stray: Option<Stray>,
}

/// What a poll has found.
#[derive(Default)]
pub(crate) struct News {
    /// Whether there is any line that may change what is to be done.
    pub(crate) has_changed: bool,
    /// The chunks of the records that other calls have added.
    pub(crate) chunks: Vec<Chunk>,
}

impl Entry {
    /// The file at `path`, which is that `source` of the records.
    pub(super) fn new(path: &Path, is_named: bool, source: usize) -> Self {
        let reader = Reader::new(path, Section::Unknown);
        Self { reader, is_named, can_grow: false, source, stamp: None, quiet_polls: 0, stray: None }
    }

    /// Whether it was there and could be read at its last poll.
    pub(super) fn is_readable(&self) -> bool {
        self.stamp.is_some()
    }

    /// Reads the file if it has changed. Unless it is to be `thorough`, it looks the less often the longer that has
    /// stayed the same. What is wrong with a file that was not named makes it a stray.
    pub(super) fn poll(
        &mut self,
        thorough: bool,
        headers: &Headers,
        records: &mut Records,
        news: &mut News,
    ) -> Result<(), Error> {
        self.quiet_polls += 1;
        let period = (1 + self.quiet_polls / PATIENCE).next_power_of_two();
        if !thorough && !self.quiet_polls.is_multiple_of(period) {
            return Ok(());
        }
        let path = self.reader.path.clone();
        let is_first = self.stamp.is_none() && self.stray.is_none() && !self.reader.is_ours;
        let outcome = self.read(thorough, headers, records, news);
        let problem = match outcome {
            Ok(()) => return Ok(()),
            Err(Error::Journal { problem, .. }) if !(self.is_named && is_first) => problem,
            Err(error) => return Err(error),
        };
        self.stamp = None;
        self.stray = None;
        if matches!(&problem, JournalProblem::Io(error) if is_gone(error))
            && path.symlink_metadata().is_err()
        {
            self.quiet_polls = self.quiet_polls.max(LONG_AGO);
            return Ok(());
        }
        let is_other_size = is_named_for_other_size(&path, headers);
        let could_be_read = match &problem {
            JournalProblem::Io(error) => error.kind() != ErrorKind::IsADirectory,
            other => matches!(other, JournalProblem::Newer(_) | JournalProblem::Compressed),
        };
        self.stray = Some(Stray {
            path,
            reason: problem.to_string(),
            may_matter: could_be_read && !is_other_size,
        });
        Ok(())
    }

    fn read(
        &mut self,
        thorough: bool,
        headers: &Headers,
        records: &mut Records,
        news: &mut News,
    ) -> Result<(), Error> {
        let path = &self.reader.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(path);
        refuse_special(path).map_err(|problem| problem.at(path))?;
        // Unlike a bare look at its length, opening a file makes NFS ask the server.
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let changed = metadata.modified().unwrap_or(SystemTime::now());
        // A client of NFS may see zeros for a moment where another is writing, so damage is read again.
        let may_have_healed = thorough && !self.reader.damage.is_empty();
        if self.stamp == Some((metadata.len(), changed)) && !may_have_healed {
            return Ok(());
        }
        if may_have_healed || !self.reader.can_go_on_in(&file) {
            let section = self.first_section(headers).map_err(|problem| problem.at(path))?;
            self.reader = Reader::new(path, section);
        }
        self.reader.read_on(&file, headers, &mut |line| {
            if line.run().is_some_and(|run| records.is_own(run)) {
                return Ok(());
            }
            news.has_changed |= !matches!(line, Line::Header(_) | Line::Shard(_));
            if let Line::Record(record) = &line {
                news.chunks.extend((!thorough).then_some(record.chunk));
            }
            records.add(line, self.source)
        })?;
        records.set_time_of_change(self.source, changed);
        self.stamp = Some((metadata.len(), changed));
        self.quiet_polls = if is_written_once(path) && !is_growing(path) { LONG_AGO } else { 0 };
        self.stray = None;
        if !self.reader.is_ours && !self.reader.damage.is_empty() {
            let is_other_size = is_named_for_other_size(path, headers);
            if is_other_size || !(self.reader.may_be_journal || is_written_once(path)) {
                return Err(JournalProblem::NotAJournal.at(path));
            }
        }
        Ok(())
    }

    /// What the file's first line is of.
    fn first_section(&mut self, headers: &Headers) -> Result<Section, JournalProblem> {
        match identify(&self.reader.path) {
            Ok(Some(id)) if headers.id().includes(&id) => {
                self.can_grow =
                    self.is_named && id == *headers.id() && !is_written_once(&self.reader.path);
                Ok(Section::Ours)
            }
            Ok(Some(id)) if self.is_named => Err(id.is_not(headers.id())),
            Ok(Some(_)) => Ok(Section::Other),
            Ok(None) => Ok(Section::Empty),
            Err(JournalProblem::NotAJournal | JournalProblem::DamagedHeader) if !self.is_named => {
                Ok(Section::Unknown)
            }
            Err(problem) => Err(problem),
        }
    }
}

fn is_named_for_other_size(path: &std::path::Path, headers: &Headers) -> bool {
    name_parts(path).is_some_and(|(n, _)| n != headers.id().n)
}

/// Whether `error` is what reading a deleted file gives, on a local disk or over NFS.
pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}
