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
use crate::journal::names::{has_unique_name, is_growing, parse_unique_name};
use crate::journal::reader::{Reader, Section};
use crate::journal::records::Records;

/// The interval between two checks of a file is about the number of polls since it last changed,
/// divided by this number.
const BACKOFF_DIVISOR: u64 = 8;
/// A file that is finished or deleted is treated as if it had not changed for this many polls.
const INACTIVE_POLLS: u64 = 1000;

/// A file or a subfolder that was found in a folder of journals, and was skipped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stray {
    /// The path of the file or the subfolder.
    pub path: PathBuf,
    /// Why the file or the subfolder was skipped, as text for a user.
    pub reason: String,
    /// Whether the file may be a journal of the count. It could then hold a drop or a record that
    /// disagrees with another, so there is no total until the file is repaired or moved away.
    pub may_matter: bool,
}

/// One file, and the state of polling it.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) reader: Reader,
    /// Whether the file was named, and not just found in a folder.
    is_named: bool,
    /// Whether later runs may append to the file. That is so if it was named, starts with the
    /// count's own header, and is not one process's own file in a folder.
    pub(super) is_appendable: bool,
    /// The file's number among the sources of the records.
    source: usize,
    /// The file's length and time of modification when it was last read, or `None` if it could not
    /// be read.
    stamp: Option<(u64, SystemTime)>,
    /// The number of polls since the file last changed.
    quiet_polls: u64,
    pub(super) stray: Option<Stray>,
}

/// The changes that a poll has found.
#[derive(Default)]
pub(crate) struct Updates {
    /// Whether any new line may change the work that is left.
    pub(crate) has_changed: bool,
    /// The chunks of the records that other processes have added. A thorough poll leaves this
    /// empty, since it may read millions of records.
    pub(crate) chunks: Vec<Chunk>,
}

impl Entry {
    /// Returns an unread entry for the file at `path`, which has the number `source`.
    pub(super) fn new(path: &Path, is_named: bool, source: usize) -> Self {
        let reader = Reader::new(path, Section::Unknown);
        Self {
            reader,
            is_named,
            is_appendable: false,
            source,
            stamp: None,
            quiet_polls: 0,
            stray: None,
        }
    }

    /// Returns whether the file existed and could be read when it was last checked.
    pub(super) fn is_readable(&self) -> bool {
        self.stamp.is_some()
    }

    /// Reads the file if it has changed. Unless the poll is `thorough`, a file is checked less
    /// often the longer it has been unchanged.
    ///
    /// A problem with a named file is an error on the first poll. Any other problem makes the file
    /// a [`Stray`], unless the file has simply been deleted.
    pub(super) fn poll(
        &mut self,
        thorough: bool,
        headers: &Headers,
        records: &mut Records,
        updates: &mut Updates,
    ) -> Result<(), Error> {
        self.quiet_polls += 1;
        let period = (1 + self.quiet_polls / BACKOFF_DIVISOR).next_power_of_two();
        if !thorough && !self.quiet_polls.is_multiple_of(period) {
            return Ok(());
        }
        let path = self.reader.path.clone();
        let is_first = self.stamp.is_none() && self.stray.is_none() && !self.reader.is_ours;
        let outcome = self.read(thorough, headers, records, updates);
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
            self.quiet_polls = self.quiet_polls.max(INACTIVE_POLLS);
            return Ok(());
        }
        let is_other_size = is_named_for_other_size(&path, headers);
        let may_be_journal = match &problem {
            JournalProblem::Io(error) => error.kind() != ErrorKind::IsADirectory,
            other => matches!(other, JournalProblem::Newer(_) | JournalProblem::Compressed),
        };
        self.stray = Some(Stray {
            path,
            reason: problem.to_string(),
            may_matter: may_be_journal && !is_other_size,
        });
        Ok(())
    }

    /// Adds the file's new lines to `records`. A file that has been truncated or replaced is read
    /// again from its start.
    fn read(
        &mut self,
        thorough: bool,
        headers: &Headers,
        records: &mut Records,
        updates: &mut Updates,
    ) -> Result<(), Error> {
        let path = &self.reader.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(path);
        refuse_special(path).map_err(|problem| problem.at(path))?;
        // Opening a file makes an NFS client ask the server, whereas a `stat` may be answered from
        // its cache.
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let modified = metadata.modified().unwrap_or(SystemTime::now());
        // An NFS client may briefly see zeros where another client is writing, so a damaged file is
        // read again.
        let rereads_damage = thorough && !self.reader.damage.is_empty();
        if self.stamp == Some((metadata.len(), modified)) && !rereads_damage {
            return Ok(());
        }
        if rereads_damage || !self.reader.can_continue_in(&file) {
            let section = self.first_section(headers).map_err(|problem| problem.at(path))?;
            self.reader = Reader::new(path, section);
        }
        self.reader.read_new_lines(&file, headers, &mut |line| {
            if line.run().is_some_and(|run| records.is_own(run)) {
                return Ok(());
            }
            updates.has_changed |= !matches!(line, Line::Header(_) | Line::Shard(_));
            if !thorough && let Line::Record(record) = &line {
                updates.chunks.push(record.chunk);
            }
            records.add(line, self.source)
        })?;
        records.set_modified(self.source, modified);
        self.stamp = Some((metadata.len(), modified));
        self.quiet_polls =
            if has_unique_name(path) && !is_growing(path) { INACTIVE_POLLS } else { 0 };
        self.stray = None;
        if !self.reader.is_ours && !self.reader.damage.is_empty() {
            let is_other_size = is_named_for_other_size(path, headers);
            if is_other_size || !(self.reader.may_be_journal || has_unique_name(path)) {
                return Err(JournalProblem::NotAJournal.at(path));
            }
        }
        Ok(())
    }

    /// Returns the section that the file starts in, and notes whether later runs may append to the
    /// file.
    fn first_section(&mut self, headers: &Headers) -> Result<Section, JournalProblem> {
        match identify(&self.reader.path) {
            Ok(Some(id)) if headers.id().includes(&id) => {
                self.is_appendable =
                    self.is_named && id == *headers.id() && !has_unique_name(&self.reader.path);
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

/// Returns whether the name of `path` shows that it is a journal of a board of another size.
fn is_named_for_other_size(path: &Path, headers: &Headers) -> bool {
    parse_unique_name(path).is_some_and(|(n, _)| n != headers.id().n)
}

/// Returns whether `error` is what reading a deleted file gives, on a local disk or over NFS.
pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}
