//! Keeping a second writer away from a journal that is not in a folder of its own.
//!
//! The lock is on an empty file beside the journal, `.NAME.lock`. One on the journal itself would
//! block readers on Windows and on SMB mounts, and could not be removed if its holder's node died.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::base::{Error, JournalProblem};

/// Why a journal cannot be written to.
#[derive(Clone, Debug)]
pub(super) enum Obstacle {
    /// The system refuses.
    Io(ErrorKind),
    /// A second writer could not be kept out, for this reason.
    Unlockable(String),
}

/// A lock that lasts until it is dropped or the process dies, or the reason why there can be none.
pub(super) struct Lock(Result<(Handle, PathBuf), Obstacle>);

impl Lock {
    /// Locks the journal at `path`, which need not exist yet. It fails only if another process has it.
    pub(super) fn take(path: &Path) -> Result<Self, Error> {
        let journal = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut name = OsString::from(".");
        name.extend([journal.file_name().unwrap_or_default(), ".lock".as_ref()]);
        let lock_path = journal.with_file_name(name);
        let unlockable = |reason: String| Ok(Self(Err(Obstacle::Unlockable(reason))));
        if has_other_names(path) {
            return unlockable("it has another name, by a hard link".to_owned());
        }
        for _attempt in 0..3 {
            let handle = match open(&lock_path).and_then(Handle::from_file) {
                Ok(handle) => handle,
                // The journal could not be made or written either, and that is the thing to say.
                Err(error)
                    if File::options().append(true).open(path).is_err() && !lock_path.exists() =>
                {
                    return Ok(Self(Err(Obstacle::Io(error.kind()))));
                }
                Err(error) => return unlockable(format!("{}: {error}", lock_path.display())),
            };
            match handle.as_file().try_lock() {
                Err(TryLockError::WouldBlock) => return Err(JournalProblem::Locked.at(path)),
                Err(TryLockError::Error(error)) => {
                    let _ = fs::remove_file(&lock_path);
                    return unlockable(format!("this file system has no locks ({error})"));
                }
                // The last holder removes the file, and may have done so since it was opened here.
                Ok(()) if is_at(&handle, &lock_path) => return Ok(Self(Ok((handle, lock_path)))),
                Ok(()) => {}
            }
        }
        unlockable("this file system does not tell one file from another".to_owned())
    }

    /// Fails if a second writer could get in.
    pub(super) fn is_held(&self) -> Result<(), Obstacle> {
        self.0.as_ref().map(drop).map_err(Obstacle::clone)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((_, path)) = self.0.as_ref().ok().filter(|(handle, path)| is_at(handle, path)) {
            // A file that is left behind holds no lock, so it does no harm.
            let _ = fs::remove_file(path);
        }
    }
}

/// Opens a lock's file. Another user's may only be read, which is enough to lock it.
fn open(path: &Path) -> io::Result<File> {
    let writable = File::options().read(true).append(true).create(true).open(path);
    writable.or_else(|error| File::open(path).map_err(|_| error))
}

/// Whether the file at `path` has a hard link, which would have a lock of its own.
fn has_other_names(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) > 1);
    #[cfg(not(unix))]
    return path.as_os_str().is_empty();
}

/// Whether `path` still names the open file `handle`.
pub(super) fn is_at(handle: &Handle, path: &Path) -> bool {
    // Opening a pipe that has taken its place would block.
    path.is_file() && Handle::from_path(path).is_ok_and(|there| there == *handle)
}
