//! A journal that is open for appending.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::folder::folder_of;
use super::header::{FORMAT, Headers};
use super::line::Line;
use super::lock::{Obstacle, is_at};
use super::reader::{Damage, Reader, refuse_special};
use crate::base::{Error, JournalProblem, PlanVersion, Shard};
use crate::count::PlanId;

/// Which journal may be opened.
#[derive(Clone, Copy)]
pub(crate) enum Opening<'a> {
    /// A new one for this count, or one for the same board under a plan that the function allows.
    Resume(&'a PlanId, &'a dyn Fn(PlanVersion) -> bool),
    /// A new one for this count, or one for the very same.
    Exactly(&'a PlanId),
}

/// So many bytes at a journal's start are watched for being overwritten.
const WATCHED_BYTES: u64 = 4096;

/// An open journal.
pub(super) struct JournalFile {
    handle: Handle,
    pub(super) path: PathBuf,
    pub(super) headers: Headers,
    /// For each of those, whether the file has that line.
    has_header: Vec<bool>,
    /// The shard that its last lines are for.
    pub(super) shard: Shard,
    /// The bytes that it should have.
    len: u64,
    /// Why it cannot be written to, if it cannot. A finished journal need not be.
    obstacle: Option<Obstacle>,
    /// Its first bytes, when it was opened.
    start: Vec<u8>,
    /// Whether the file system can tell that two openings are of one file. Some network mounts cannot.
    has_identity: bool,
    is_synced: bool,
}

impl JournalFile {
    /// Opens or starts a journal, and gives `visit` its lines. A file that is refused is left as it was.
    /// It is only read unless this process `is_alone` with it.
    pub(super) fn open(
        path: &Path,
        opening: Opening<'_>,
        is_alone: Result<(), Obstacle>,
        on_damage: &dyn Fn(&Damage),
        visit: impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        refuse_special(path).map_err(|problem| problem.at(path))?;
        let appendable = || File::options().read(true).append(true).create(true).open(path);
        let (file, obstacle) = match is_alone
            .and_then(|()| appendable().map_err(|error| Obstacle::Io(error.kind())))
        {
            Ok(file) => (file, None),
            Err(obstacle) => (File::open(path).map_err(|_| obstacle.at(path))?, Some(obstacle)),
        };
        let mut reader =
            Reader::start(&file, path, on_damage).map_err(|problem| problem.at(path))?;
        let (headers, summary) =
            match (reader.headers().map_err(|problem| problem.at(path))?, opening) {
                (Some(found), Opening::Resume(id, allows))
                    if !(found.id().has_board_of(id) && allows(found.id().version)) =>
                {
                    return Err(found.id().is_not(id).at(path));
                }
                (Some(found), Opening::Exactly(id)) if found.id() != id => {
                    return Err(found.id().is_not(id).at(path));
                }
                (Some(found), _) => {
                    let summary = reader.read_rest(&found, visit)?;
                    (found, Some(summary))
                }
                (None, Opening::Resume(id, _) | Opening::Exactly(id)) => (Headers::of(id), None),
            };
        let handle = Handle::from_file(file).map_err(|error| failure(path, error))?;
        let mut journal = Self {
            has_identity: Handle::from_path(path).is_ok_and(|there| is_at(&there, path)),
            handle,
            path: path.to_owned(),
            has_header: summary
                .as_ref()
                .map_or(vec![false; headers.0.len()], |found| found.has_header.clone()),
            headers,
            shard: summary.as_ref().map_or(Shard::WHOLE, |found| found.shard),
            len: summary.as_ref().map_or(0, |found| found.kept_bytes),
            obstacle,
            start: Vec::new(),
            is_synced: true,
        };
        if journal.obstacle.is_none() {
            journal.repair(summary.is_none_or(|found| found.ends_line))?;
            journal.start = first_bytes(path).map_err(|error| failure(path, error))?;
        }
        Ok(journal)
    }

    /// Removes a torn last line, ends a whole one, and gives a new file its header.
    fn repair(&mut self, ends_line: bool) -> Result<(), Error> {
        if !self.has_its_length() {
            // A file that is open for appending cannot be shortened on every system.
            let shortened = File::options()
                .write(true)
                .open(&self.path)
                .and_then(|file| file.set_len(self.len));
            shortened.map_err(|error| failure(&self.path, error))?;
        }
        if self.len == 0 {
            self.has_header[0] = true;
            self.write(format!("{}\n", self.headers.0[0].line).as_bytes())?;
            self.sync()?;
            sync_folder(&self.path);
        }
        if ends_line { Ok(()) } else { self.write(b"\n") }
    }

    /// Fails if the file could only be opened for reading.
    pub(super) fn check_writable(&self) -> Result<(), Error> {
        self.obstacle.as_ref().map_or(Ok(()), |obstacle| Err(obstacle.at(&self.path)))
    }

    /// Whether nothing else has made the file longer or shorter.
    pub(super) fn has_its_length(&self) -> bool {
        self.handle.as_file().metadata().is_ok_and(|file| file.len() == self.len)
    }

    /// Whether its path still leads to all that was written.
    pub(super) fn is_intact(&self) -> bool {
        let has_all = self.path.metadata().is_ok_and(|there| there.len() == self.len);
        let is_same = || !self.has_identity || is_at(&self.handle, &self.path);
        let starts_alike =
            || first_bytes(&self.path).is_ok_and(|bytes| bytes.starts_with(&self.start));
        self.obstacle.is_some() || (has_all && is_same() && starts_alike())
    }

    /// Appends lines in the present format, each after its header if the file lacks that. So a
    /// journal of format 1 goes on in format 2, with nothing rewritten.
    pub(super) fn append(&mut self, lines: impl IntoIterator<Item = Line>) -> Result<(), Error> {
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
            if let Line::Shard(shard) = line {
                self.shard = shard;
            }
            if bytes.len() >= 1 << 18 {
                self.write(&std::mem::take(&mut bytes))?;
            }
        }
        if bytes.is_empty() { Ok(()) } else { self.write(&bytes) }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.check_writable()?;
        (self.len, self.is_synced) = (self.len + bytes.len() as u64, false);
        self.handle.as_file().write_all(bytes).map_err(|source| {
            // What came before is still worth saving. A torn line is dropped at the next opening.
            let _ = self.sync();
            Error::Write { path: self.path.clone(), source }
        })
    }

    /// Makes what has been written survive a power cut.
    pub(super) fn sync(&mut self) -> Result<(), Error> {
        if std::mem::replace(&mut self.is_synced, true) {
            return Ok(());
        }
        let file = self.handle.as_file();
        let synced = file.sync_data();
        // Rust asks macOS for a full sync, which SMB mounts refuse. They take a plain one.
        #[cfg(target_vendor = "apple")]
        let synced = synced.or_else(|_| Ok(nix::unistd::fsync(file)?));
        synced.map_err(|source| Error::Write { path: self.path.clone(), source })
    }
}

impl Obstacle {
    /// The error for the journal at `path`.
    fn at(&self, path: &Path) -> Error {
        match self {
            Obstacle::Io(kind) => failure(path, (*kind).into()),
            Obstacle::Unlockable(reason) => JournalProblem::Unlockable(reason.clone()).at(path),
        }
    }
}

fn first_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(WATCHED_BYTES).read_to_end(&mut bytes).map(|_| bytes)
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
pub(super) fn sync_folder(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}
