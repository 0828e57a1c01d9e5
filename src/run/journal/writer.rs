//! Appending to a journal, as its only writer.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::format::Header;
use super::reader::{read_from, refuse_special};
use super::{Record, Records};
use crate::count::PlanId;
use crate::{Error, JournalProblem, Options, Shard};

/// The most that a power cut loses of finished work. A killed process loses none of it, because
/// each record goes to the system at once.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// An open journal. It holds a lock on the file until it is dropped or the process dies.
pub(in crate::run) struct Writer {
    file: File,
    path: PathBuf,
    header: Header,
    shard: Shard,
    /// When the oldest write that is not yet on disk was made.
    unsynced_since: Option<Instant>,
}

impl Writer {
    /// Opens or starts a journal, and gives its records. A file that is refused is left as it was.
    ///
    /// A new journal is for `id`. One that exists may have any plan for that board that `options` allow.
    pub(in crate::run) fn open(
        path: &Path,
        id: &PlanId,
        options: &Options,
    ) -> Result<(Self, Records), Error> {
        let failed = |error: io::Error| JournalProblem::Io(error).at(path);
        refuse_special(path)?;
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        // Some cluster file systems have no locks at all. A count may still run there.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(JournalProblem::Locked.at(path));
        }

        let accept = |line: &[u8]| {
            let header = Header::parse(line)?;
            if header.id.has_board_of(id) && options.allows(header.id.version) {
                Ok(header)
            } else {
                Err(header.is_not(id))
            }
        };
        let mut records = Records::default();
        let summary = read_from(&file, path, accept, &mut records, options)?;
        records.settle()?;

        let (header, shard, kept_bytes, opening) = match summary {
            Some(found) => (
                found.header,
                found.shard,
                found.kept_bytes,
                if found.ends_line { "" } else { "\n" }.to_owned(),
            ),
            None => {
                let header = Header::new(id.clone());
                let line = header.line() + "\n";
                (header, Shard::WHOLE, 0, line)
            }
        };
        if file.metadata().map_err(failed)?.len() != kept_bytes {
            // A file that is open for appending cannot be shortened on every system.
            File::options()
                .write(true)
                .open(path)
                .and_then(|file| file.set_len(kept_bytes))
                .map_err(failed)?;
        }
        file.write_all(opening.as_bytes()).and_then(|()| file.sync_all()).map_err(failed)?;
        sync_folder(path);
        Ok((Self { file, path: path.to_owned(), header, shard, unsynced_since: None }, records))
    }

    /// What the journal counts.
    pub(in crate::run) fn id(&self) -> &PlanId {
        &self.header.id
    }

    /// Notes which shard the records that follow are for.
    pub(in crate::run) fn announce(&mut self, shard: Shard) -> Result<(), Error> {
        if std::mem::replace(&mut self.shard, shard) == shard {
            return Ok(());
        }
        self.write(self.header.shard_line(shard) + "\n")
    }

    pub(in crate::run) fn append(&mut self, records: &[Record]) -> Result<(), Error> {
        self.write(records.iter().map(|record| self.header.record_line(record) + "\n").collect())
    }

    fn write(&mut self, lines: String) -> Result<(), Error> {
        self.unsynced_since.get_or_insert_with(Instant::now);
        self.file.write_all(lines.as_bytes()).map_err(|source| {
            // What came before is still worth saving. A torn line is dropped at the next opening.
            let _ = self.file.sync_data();
            Error::Write { path: self.path.clone(), source }
        })
    }

    pub(in crate::run) fn sync_if_due(&mut self) -> Result<(), Error> {
        if self.unsynced_since.is_some_and(|since| since.elapsed() >= SYNC_INTERVAL) {
            self.sync()
        } else {
            Ok(())
        }
    }

    pub(in crate::run) fn sync(&mut self) -> Result<(), Error> {
        if self.unsynced_since.take().is_none() {
            return Ok(());
        }
        self.file.sync_data().map_err(|source| Error::Write { path: self.path.clone(), source })
    }
}

/// Makes a new file's name survive a power cut, on the systems that let a folder be synced.
fn sync_folder(path: &Path) {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
