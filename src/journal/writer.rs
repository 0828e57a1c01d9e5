//! The one way in which lines get into a journal: they are appended.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::catalogue::{identify, refuse_special};
use super::contents::Contents;
use super::damage::TORN_MARK;
use super::header::{FORMAT, Headers};
use super::line::Line;
use super::names::{Notice, folder_of, is_written_once, unique_name};
use super::records::Records;
use super::splitter::{Bookmark, bytes_before};
use crate::base::{Error, JournalProblem, RunId};
use crate::count::PlanId;

/// Many lines are written in batches of about so many bytes.
const BATCH_BYTES: usize = 1 << 18;
/// How long a writer waits, a hundred times at most, for another to finish a batch.
const TURN_WAIT: Duration = Duration::from_millis(10);

/// A journal that is open for appending. Other writers may be appending to it too.
pub(crate) struct Writer {
    file: File,
    pub(super) path: PathBuf,
    headers: Headers,
    /// For each of those, whether the file is known to have that line.
    has_header: Vec<bool>,
    /// The file's first bytes, and the last that this writer added. Its lines are taken to be there while those are.
    first: Bookmark,
    last: Bookmark,
    is_synced: bool,
}

impl Writer {
    /// Opens or starts the journal of `id` at `path`. A file that is anything else is left as it was.
    pub(crate) fn open(id: &PlanId, path: &Path) -> Result<Self, Error> {
        Self::with_headers(Headers::of(id), path)
    }

    pub(super) fn with_headers(headers: Headers, path: &Path) -> Result<Self, Error> {
        refuse_special(path).map_err(|problem| problem.at(path))?;
        let file = File::options().read(true).append(true).create(true).open(path);
        let file = file.map_err(|error| failure(path, error))?;
        let found = identify(path).map_err(|problem| problem.at(path))?;
        if let Some(other) = found.as_ref().filter(|&id| id != headers.id()) {
            return Err(other.is_not(headers.id()).at(path));
        }
        let mut writer = Self {
            file,
            path: path.to_owned(),
            has_header: vec![false; headers.0.len()],
            headers,
            first: Bookmark::default(),
            last: Bookmark::default(),
            is_synced: true,
        };
        // A journal of format 1 goes on in format 2, with nothing rewritten.
        let header = format!("{}\n", writer.headers.0[0].line).into_bytes();
        if !Bookmark::at_start(header.clone()).is_in(&writer.file) {
            writer.write(header)?;
        }
        writer.has_header[0] = true;
        writer.first = Bookmark::at(&writer.file, 16).map_err(|error| failure(path, error))?;
        if found.is_none() {
            writer.sync()?;
            sync_folder(path);
        }
        Ok(writer)
    }

    /// What the journal holds.
    pub(crate) fn read(&self) -> Result<Records, Error> {
        Ok(Contents::read_alone(self.headers.id(), &self.path)?.records)
    }

    /// Appends the lines of `records` that are not `held` already. Those of a run are left out unless it `keeps` that.
    pub(crate) fn gather(
        &mut self,
        records: &Records,
        held: &Records,
        keeps: impl Fn(RunId) -> bool,
    ) -> Result<(), Error> {
        self.append(
            records.lines().filter(|line| line.run().is_none_or(&keeps) && !held.has(line)),
        )?;
        self.sync()
    }

    /// Appends `lines`, each after its header if the file may lack that.
    pub(crate) fn append(&mut self, lines: impl IntoIterator<Item = Line>) -> Result<(), Error> {
        let mut bytes = Vec::new();
        for line in lines {
            let symmetry = match &line {
                Line::Record(record) => record.symmetry,
                _ => self.headers.id().symmetry,
            };
            let mut headers = self.headers.0.iter().zip(&mut self.has_header);
            let (header, is_there) = headers
                .find(|(header, _)| (header.format, header.id.symmetry) == (FORMAT, symmetry))
                .expect("records are of this count or its symmetric ones");
            if !std::mem::replace(is_there, true) {
                bytes.extend(header.line.bytes().chain([b'\n']));
            }
            line.body().iter().for_each(|body| header.seal(body, &mut bytes));
            if bytes.len() >= BATCH_BYTES {
                self.write(std::mem::take(&mut bytes))?;
            }
        }
        if bytes.is_empty() { Ok(()) } else { self.write(bytes) }
    }

    fn write(&mut self, bytes: Vec<u8>) -> Result<(), Error> {
        // NFS appends at the length that its client last saw, unless the file is locked. The lock is only a
        // courtesy, so that no dead or suspended writer holds another up. On Windows it would block readers.
        let may_be_shared = cfg!(unix) && !is_written_once(&self.path);
        for _ in (0..100).filter(|_| may_be_shared) {
            match self.file.try_lock() {
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(TURN_WAIT),
                _ => break,
            }
        }
        self.is_synced = false;
        let written = self.write_on_new_line(bytes);
        if may_be_shared {
            let _ = self.file.unlock();
        }
        written.map_err(|source| {
            // What came before is still worth saving.
            let _ = self.sync();
            Error::Write { path: self.path.clone(), source }
        })
    }

    fn write_on_new_line(&mut self, mut bytes: Vec<u8>) -> io::Result<()> {
        let end = self.file.metadata()?.len();
        if end > 0 && end != self.last.end {
            let last_bytes = bytes_before(&self.file, end, 4096)?;
            let last_line =
                last_bytes.rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
            let is_whole = Line::parse(last_line.trim_ascii(), &self.headers).is_some();
            if !last_line.is_empty() {
                bytes = [if is_whole { b"" } else { TORN_MARK }, b"\n", &bytes].concat();
            }
        }
        self.file.write_all(&bytes)?;
        self.last = Bookmark::behind(&self.file, &bytes)?;
        Ok(())
    }

    /// Whether the file that is open still has what was written. It may have been cut or overwritten.
    pub(super) fn has_its_lines(&self) -> bool {
        self.first.is_in(&self.file) && self.last.is_in(&self.file)
    }

    /// Whether the file at its path has that too. It may have been deleted, renamed or replaced.
    pub(super) fn is_in_place(&self) -> bool {
        let has_lines = |file: File| self.first.is_in(&file) && self.last.is_in(&file);
        self.path.is_file() && File::open(&self.path).is_ok_and(has_lines)
    }

    /// Makes what has been written survive a power cut.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        if std::mem::replace(&mut self.is_synced, true) {
            return Ok(());
        }
        let synced = self.file.sync_data();
        // Rust asks macOS for a full sync, which SMB mounts refuse. They take a plain one.
        #[cfg(target_vendor = "apple")]
        let synced = synced.or_else(|_| Ok(nix::unistd::fsync(&self.file)?));
        synced.map_err(|source| Error::Write { path: self.path.clone(), source })
    }

    /// Closes the file, which must have been synced, and gives it a name that no other file has.
    pub(super) fn close_as(self, path: &Path) -> io::Result<()> {
        drop(self.file);
        fs::rename(&self.path, path).inspect(|()| sync_folder(path))
    }
}

/// Writes `lines` to a new journal of `id` in `folder`, which appears whole or not at all.
pub(crate) fn leave_notice(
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
        writer.close_as(&path).map_err(|error| failure(&path, error))
    });
    if written.is_err() {
        let _ = fs::remove_file(draft);
    }
    written
}

/// A full disk leaves a count unfinished. Any other trouble makes the file unusable.
pub(super) fn failure(path: &Path, source: io::Error) -> Error {
    match source.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            Error::Write { path: path.to_owned(), source }
        }
        _ => JournalProblem::Io(source).at(path),
    }
}

/// Makes a new file's name survive a power cut, on the systems that let a folder be synced.
fn sync_folder(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}
