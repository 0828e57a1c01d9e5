//! Appends lines to a journal, which is the only way in which a journal is ever changed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::bookmark::{Bookmark, bytes_before};
use super::catalogue::{check_identity, refuse_special};
use super::contents::Contents;
use super::damage::TORN_MARK;
use super::header::{FORMAT, Headers};
use super::line::Line;
use super::names::{Notice, folder_of, has_unique_name, unique_name};
use super::records::Records;
use crate::base::{Error, JournalProblem, RunId};
use crate::count::PlanId;

/// The approximate size of one write, when many lines are appended at once.
const BATCH_BYTES: usize = 1 << 18;
/// How long a writer waits between two attempts to lock a file that another writer has locked.
const LOCK_RETRY: Duration = Duration::from_millis(10);
/// The number of attempts after which a writer appends without the lock.
const LOCK_ATTEMPTS: usize = 100;

/// A journal that is open for appending. Other writers may be appending to it too.
pub(crate) struct Writer {
    file: File,
    pub(super) path: PathBuf,
    headers: Headers,
    /// For each of the `headers`, whether the file is known to have that line.
    has_header: Vec<bool>,
    /// The file's first bytes.
    first: Bookmark,
    /// The last bytes that this writer appended. For as long as the file matches both bookmarks, it
    /// is assumed to have all of this writer's lines.
    last: Bookmark,
    is_synced: bool,
}

impl Writer {
    /// Opens or creates the journal of `id` at `path`. If the file is anything else, this fails and
    /// leaves the file unchanged.
    pub(crate) fn open(id: &PlanId, path: &Path) -> Result<Self, Error> {
        Self::with_headers(Headers::of(id), path)
    }

    /// Opens or creates the journal at `path` of the count that has these `headers`.
    pub(super) fn with_headers(headers: Headers, path: &Path) -> Result<Self, Error> {
        refuse_special(path).map_err(|problem| problem.at(path))?;
        let file = File::options().read(true).append(true).create(true).open(path);
        let file = file.map_err(|error| open_error(path, error))?;
        let is_new = !check_identity(path, headers.id())?;
        let mut writer = Self {
            file,
            path: path.to_owned(),
            has_header: vec![false; headers.all.len()],
            headers,
            first: Bookmark::default(),
            last: Bookmark::default(),
            is_synced: true,
        };
        // A journal of format 1 gets a header of format 2 appended, so that nothing is rewritten.
        let header = format!("{}\n", writer.headers.own().line).into_bytes();
        if !Bookmark::after_prefix(header.clone()).matches(&writer.file) {
            writer.write(header)?;
        }
        writer.has_header[0] = true;
        writer.first = Bookmark::at(&writer.file, 16).map_err(|error| open_error(path, error))?;
        if is_new {
            writer.sync()?;
            sync_folder(path);
        }
        Ok(writer)
    }

    /// Reads the records that this journal holds, without the notices beside it.
    pub(crate) fn read(&self) -> Result<Records, Error> {
        Ok(Contents::read_alone(self.headers.id(), &self.path)?.records)
    }

    /// Appends the lines of `records` that are not among those `held` by the journal already, and
    /// syncs. A line that belongs to a run is appended only if that run passes `is_wanted`.
    pub(crate) fn append_missing(
        &mut self,
        records: &Records,
        held: &Records,
        is_wanted: impl Fn(RunId) -> bool,
    ) -> Result<(), Error> {
        let wanted = records.lines().filter(|line| line.run().is_none_or(&is_wanted));
        self.append(wanted.filter(|line| !held.has(line)))?;
        self.sync()
    }

    /// Appends `lines`. A line's header is written before it, unless the file is known to have that
    /// header.
    pub(crate) fn append(&mut self, lines: impl IntoIterator<Item = Line>) -> Result<(), Error> {
        let mut bytes = Vec::new();
        for line in lines {
            let symmetry = match &line {
                Line::Record(record) => record.symmetry,
                _ => self.headers.id().symmetry,
            };
            let mut headers = self.headers.all.iter().zip(&mut self.has_header);
            let (header, is_there) = headers
                .find(|(header, _)| (header.format, header.id.symmetry) == (FORMAT, symmetry))
                .expect("records are of this count or its symmetric ones");
            if !*is_there {
                bytes.extend(header.line.bytes().chain([b'\n']));
                *is_there = true;
            }
            if let Some(body) = line.body() {
                header.write_line(&body, &mut bytes);
            }
            if bytes.len() >= BATCH_BYTES {
                self.write(std::mem::take(&mut bytes))?;
            }
        }
        if bytes.is_empty() { Ok(()) } else { self.write(bytes) }
    }

    /// Appends `bytes`, which are whole lines, and locks the file meanwhile if others may write to
    /// it.
    fn write(&mut self, bytes: Vec<u8>) -> Result<(), Error> {
        // NFS appends at the length that its client last saw, unless the file is locked. The lock
        // is optional, so that a dead or suspended writer cannot block another. On Windows a lock
        // would block readers.
        let may_be_shared = cfg!(unix) && !has_unique_name(&self.path);
        if may_be_shared {
            self.try_to_lock();
        }
        self.is_synced = false;
        let written = self.write_on_new_line(bytes);
        if may_be_shared {
            let _ = self.file.unlock();
        }
        written.map_err(|source| {
            // The earlier lines are still worth saving.
            let _ = self.sync();
            Error::Write { path: self.path.clone(), source }
        })
    }

    /// Locks the file if that is possible within [`LOCK_ATTEMPTS`] attempts.
    fn try_to_lock(&self) {
        for _ in 0..LOCK_ATTEMPTS {
            match self.file.try_lock() {
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(LOCK_RETRY),
                _ => break,
            }
        }
    }

    /// Appends `bytes` on a new line. If the file's last line has no line end, this adds one, and
    /// marks that line as torn unless it is sound.
    fn write_on_new_line(&mut self, mut bytes: Vec<u8>) -> io::Result<()> {
        let end = self.file.metadata()?.len();
        if end > 0 && end != self.last.offset {
            let last_bytes = bytes_before(&self.file, end, 4096)?;
            let last_line =
                last_bytes.rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
            let is_whole = Line::parse(last_line.trim_ascii(), &self.headers).is_some();
            if !last_line.is_empty() {
                bytes = [if is_whole { b"" } else { TORN_MARK }, b"\n", &bytes].concat();
            }
        }
        self.file.write_all(&bytes)?;
        self.last = Bookmark::after_write(&self.file, &bytes)?;
        Ok(())
    }

    /// Returns whether the open file still has the lines that were written. It may have been
    /// truncated or overwritten.
    pub(super) fn has_its_lines(&self) -> bool {
        self.first.matches(&self.file) && self.last.matches(&self.file)
    }

    /// Returns whether the file at the journal's path has the lines that were written. The open
    /// file may have been deleted, renamed or replaced.
    pub(super) fn is_in_place(&self) -> bool {
        let has_lines = |file: File| self.first.matches(&file) && self.last.matches(&file);
        self.path.is_file() && File::open(&self.path).is_ok_and(has_lines)
    }

    /// Flushes the lines that have been written to the disk, so that they survive a power cut.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        if self.is_synced {
            return Ok(());
        }
        self.is_synced = true;
        let synced = self.file.sync_data();
        // Rust asks macOS for a full sync, which SMB mounts refuse. They accept a plain `fsync`.
        #[cfg(target_vendor = "apple")]
        let synced = synced.or_else(|_| Ok(nix::unistd::fsync(&self.file)?));
        synced.map_err(|source| Error::Write { path: self.path.clone(), source })
    }

    /// Closes the file, which must have been synced, and renames it to `path`, which must not
    /// exist.
    pub(super) fn close_as(self, path: &Path) -> io::Result<()> {
        drop(self.file);
        fs::rename(&self.path, path)?;
        sync_folder(path);
        Ok(())
    }
}

/// Writes `lines` to a new notice of the count `id` in `folder`. The file appears whole or not at
/// all.
pub(crate) fn write_notice(
    id: &PlanId,
    folder: &Path,
    notice: Notice,
    lines: &[Line],
) -> Result<(), Error> {
    let path = unique_name(folder, id.n, &notice.to_string(), ".journal");
    let draft = path.with_extension("draft");
    let written = Writer::open(id, &draft).and_then(|mut writer| {
        writer.append(lines.iter().cloned().chain([Line::End]))?;
        writer.sync()?;
        writer.close_as(&path).map_err(|error| open_error(&path, error))
    });
    if written.is_err() {
        let _ = fs::remove_file(draft);
    }
    written
}

/// Converts an error in creating or opening `path`. A full disk only leaves the count unfinished,
/// whereas any other error makes the file unusable.
pub(super) fn open_error(path: &Path, source: io::Error) -> Error {
    match source.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            Error::Write { path: path.to_owned(), source }
        }
        _ => JournalProblem::Io(source).at(path),
    }
}

/// Syncs the folder of `path` where the system allows that, so that a new file's name survives a
/// power cut.
fn sync_folder(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}
