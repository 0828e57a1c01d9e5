//! The names of the files in a count's folder.
//!
//! Each library call writes a file of its own. That file is named `….part.journal` while it grows,
//! and loses the `.part` when the call ends. So a finished name always has the same contents, and
//! copying one folder over another cannot replace a whole file by an earlier, shorter copy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::RunId;

/// The suffix of a library call's own file until that call ends.
pub(super) const GROWING_SUFFIX: &str = ".part.journal";
/// The extensions of compressed files.
const COMPRESSED: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];

/// The kinds of notice. A notice is a small journal that is read together with every other journal
/// in its folder, even one that is named alone. So what has been found out about a record also
/// applies to the copies of that record in the same folder.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Notice {
    /// A notice that holds drops.
    Drop,
    /// A notice that holds the records of chunks whose values disagreed.
    Dispute,
}

/// Returns whether `path` is an existing folder, or ends in a slash.
pub(super) fn is_folder(path: &Path) -> bool {
    let last = path.as_os_str().as_encoded_bytes().last();
    path.is_dir() || last.is_some_and(|&byte| std::path::is_separator(byte.into()))
}

/// Returns `path` if it is a folder, and otherwise the folder that it is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    if is_folder(path) { path } else { parent.unwrap_or(Path::new(".")) }
}

/// Returns a new path in `folder` that no other file will have: `nNN-KIND-ID` and then `suffix`,
/// where `NN` is the board's size and `ID` is random.
pub(super) fn unique_name(folder: &Path, n: u32, kind: &str, suffix: &str) -> PathBuf {
    folder.join(format!("n{n:02}-{kind}-{}{suffix}", RunId::random()))
}

/// Returns the board's size and the kind of file, if `path` was made by [`unique_name`].
pub(super) fn parse_unique_name(path: &Path) -> Option<(u32, &str)> {
    let (name, _compression) = path.file_name()?.to_str()?.split_once(".journal")?;
    let (size, rest) = name.strip_prefix('n')?.split_once('-')?;
    let (kind, id) = rest.trim_end_matches(".part").rsplit_once('-')?;
    id.parse::<RunId>().ok()?;
    Some((size.parse().ok()?, kind))
}

/// Returns whether `path` was made by [`unique_name`]. Only the process that creates such a file
/// ever writes to it.
pub(crate) fn has_unique_name(path: &Path) -> bool {
    parse_unique_name(path).is_some()
}

/// Returns whether `path` names the file of a library call that is still running or was killed.
pub(crate) fn is_growing(path: &Path) -> bool {
    has_unique_name(path)
        && path.as_os_str().as_encoded_bytes().ends_with(GROWING_SUFFIX.as_bytes())
}

/// Returns the name that the growing file at `path` gets when its library call ends.
pub(super) fn finished_name(path: &Path) -> PathBuf {
    path.with_extension("").with_extension("journal")
}

/// Returns whether `path` is the name of a [`Notice`].
pub(super) fn is_notice(path: &Path) -> bool {
    parse_unique_name(path).is_some_and(|(_, kind)| kind.parse::<Notice>().is_ok())
}

pub(super) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| COMPRESSED.iter().any(|known| extension == *known))
}

/// Returns whether `path` ends in `.journal`, with or without the extension of a compressed file
/// after that.
pub(crate) fn is_journal_name(path: &Path) -> bool {
    let name = if is_compressed(path) { path.file_stem() } else { path.file_name() };
    name.is_some_and(|name| name.as_encoded_bytes().ends_with(b".journal"))
}

/// Lists the `*.journal` files of `folder` in order of name, including any that are compressed.
pub(super) fn journals_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        // On disks that cannot hold a file's attributes, macOS keeps them in `._NAME`.
        if is_journal_name(name.as_ref()) && !name.as_encoded_bytes().starts_with(b"._") {
            names.push(name);
        }
    }
    names.sort_unstable();
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}
