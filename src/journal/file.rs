//! A journal that is open for appending.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::header::{FORMAT, Headers};
use super::line::Line;
use super::lock::is_at;
use super::reader::{Damage, Reader, refuse_special};
use crate::base::{Error, JournalProblem, PlanVersion, Shard};
use crate::count::PlanId;

/// Which journal may be opened.
#[derive(Clone, Copy)]
pub(crate) enum Opening<'a> {
    /// One that exists, of any count.
    Any,
    /// A new one for this count, or one for the same board under a plan that the function allows.
    Resume(&'a PlanId, &'a dyn Fn(PlanVersion) -> bool),
    /// A new one for this count, or one for the very same.
    Exactly(&'a PlanId),
}

/// An open journal. Whoever opens it must hold its lock.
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
    read_only: Option<ErrorKind>,
    /// Whether the file system can tell that two openings are of one file. Some network mounts cannot.
    has_identity: bool,
    is_synced: bool,
}

impl JournalFile {
    /// Opens or starts a journal, and gives `visit` its lines. A file that is refused is left as it was.
    pub(super) fn open(
        path: &Path,
        opening: Opening<'_>,
        on_damage: &dyn Fn(&Damage),
        visit: impl FnMut(Line),
    ) -> Result<Self, Error> {
        refuse_special(path)?;
        let may_create = !matches!(opening, Opening::Any);
        let (file, read_only) =
            match File::options().read(true).append(true).create(may_create).open(path) {
                Ok(file) => (file, None),
                Err(error) => {
                    let kind = error.kind();
                    (File::open(path).map_err(|_| failure(path, error))?, Some(kind))
                }
            };
        let mut reader = Reader::start(&file, path, on_damage)?;
        let (headers, summary) = match (reader.headers()?, opening) {
            (Some(found), Opening::Resume(id, allows))
                if !(found.id().has_board_of(id) && allows(found.id().version)) =>
            {
                return Err(found.is_not(id).at(path));
            }
            (Some(found), Opening::Exactly(id)) if found.id() != id => {
                return Err(found.is_not(id).at(path));
            }
            (Some(found), _) => {
                let summary = reader.read_rest(&found, visit)?;
                (found, Some(summary))
            }
            (None, Opening::Any) => return Err(JournalProblem::Empty.at(path)),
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
            read_only,
            is_synced: true,
        };
        if read_only.is_none() {
            journal.repair(summary.is_none_or(|found| found.ends_line))?;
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
        self.read_only.map_or(Ok(()), |kind| Err(failure(&self.path, kind.into())))
    }

    /// Whether nothing else has made the file longer or shorter.
    pub(super) fn has_its_length(&self) -> bool {
        self.handle.as_file().metadata().is_ok_and(|file| file.len() == self.len)
    }

    /// Whether its path still leads to all that was written.
    pub(super) fn is_intact(&self) -> bool {
        let has_all = self.path.metadata().is_ok_and(|there| there.len() == self.len);
        self.read_only.is_some()
            || (has_all && (!self.has_identity || is_at(&self.handle, &self.path)))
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
        let synced = synced.or_else(|_| Ok(rustix::fs::fsync(file)?));
        synced.map_err(|source| Error::Write { path: self.path.clone(), source })
    }
}

/// A full disk leaves a count unfinished. Any other trouble makes the file unusable.
fn failure(path: &Path, source: io::Error) -> Error {
    match source.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            Error::Write { path: path.to_owned(), source }
        }
        _ => JournalProblem::Io(source).at(path),
    }
}

/// Makes a new file's name survive a power cut, on the systems that let a folder be synced.
fn sync_folder(path: &Path) {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
