//! Keeping a second writer away from a journal.
//!
//! The lock is on an empty file beside the journal, `.NAME.lock`. One on the journal itself would
//! block readers on Windows and on SMB mounts, and could not be removed if its holder's node died.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::base::{Error, JournalProblem};

/// A lock that lasts until it is dropped or the process dies.
pub(super) struct Lock {
    /// `None` where nothing can be locked: on a read-only disk, or a file system without locks.
    held: Option<(Handle, PathBuf)>,
}

impl Lock {
    /// Locks the journal at `path`, which need not exist yet.
    pub(super) fn take(path: &Path) -> Result<Self, Error> {
        // Releases that wrote format 1 lock the journal itself.
        let is_refused =
            |attempt: &Result<(), TryLockError>| matches!(attempt, Err(TryLockError::WouldBlock));
        if File::open(path).is_ok_and(|journal| is_refused(&journal.try_lock_shared())) {
            return Err(JournalProblem::Locked.at(path));
        }
        let journal = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut name = OsString::from(".");
        name.extend([journal.file_name().unwrap_or_default(), ".lock".as_ref()]);
        let lock_path = journal.with_file_name(name);
        for _attempt in 0..3 {
            let file = File::options().read(true).append(true).create(true).open(&lock_path);
            let Ok(handle) = file.and_then(Handle::from_file) else {
                return Ok(Self { held: None });
            };
            if is_refused(&handle.as_file().try_lock()) {
                return Err(JournalProblem::Locked.at(path));
            }
            // The last holder removes the file, and may have done so since it was opened here.
            if is_at(&handle, &lock_path) {
                return Ok(Self { held: Some((handle, lock_path)) });
            }
        }
        Ok(Self { held: None })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((_, path)) = self.held.as_ref().filter(|(handle, path)| is_at(handle, path)) {
            // A file that is left behind holds no lock, so it does no harm.
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether `path` still names the open file `handle`.
pub(super) fn is_at(handle: &Handle, path: &Path) -> bool {
    // Opening a pipe that has taken its place would block.
    path.is_file() && Handle::from_path(path).is_ok_and(|there| there == *handle)
}
