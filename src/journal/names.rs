//! The names of the files in a count's folder.
//!
//! Each call writes a file of its own. That is named `….part.journal` while it grows, and loses the
//! `.part` when the call ends. So a finished name always has the same bytes, and copying one folder over
//! another cannot put an early copy of a file in the place of the whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::RunId;

/// The ending of a call's file while the call lasts.
pub(super) const GROWING: &str = ".part.journal";
/// The endings of journals that have been compressed.
const COMPRESSED: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];

/// A small journal that is read with every other in its folder, even with one that is named alone. So
/// what has been found out about a record also holds for the copies that lie beside it.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Notice {
    /// It has drops.
    Drop,
    /// It has the records of chunks whose values disagreed.
    Dispute,
}

/// Whether `path` stands for a folder: it is one, or ends in a slash.
pub(super) fn is_folder(path: &Path) -> bool {
    let last = path.as_os_str().as_encoded_bytes().last();
    path.is_dir() || last.is_some_and(|&byte| std::path::is_separator(byte.into()))
}

/// The folder that `path` is, or is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    if is_folder(path) { path } else { parent.unwrap_or(Path::new(".")) }
}

/// A name in `folder` that no other file has or will have. It starts with the size `n`, and then `what`.
pub(super) fn unique_name(folder: &Path, n: u32, what: &str, ending: &str) -> PathBuf {
    folder.join(format!("n{n:02}-{what}-{}{ending}", RunId::random()))
}

/// The size, and what the file is, if `path` is a [`unique_name`].
pub(super) fn name_parts(path: &Path) -> Option<(u32, &str)> {
    let (name, _compression) = path.file_name()?.to_str()?.split_once(".journal")?;
    let (size, rest) = name.strip_prefix('n')?.split_once('-')?;
    let (what, id) = rest.trim_end_matches(".part").rsplit_once('-')?;
    id.parse::<RunId>().ok()?;
    Some((size.parse().ok()?, what))
}

/// Whether `path` is named as the files that one call writes into a folder are. No other call adds to such a file.
pub(crate) fn is_written_once(path: &Path) -> bool {
    name_parts(path).is_some()
}

/// Whether `path` is such a file, and its call has not ended.
pub(crate) fn is_growing(path: &Path) -> bool {
    is_written_once(path) && path.as_os_str().as_encoded_bytes().ends_with(GROWING.as_bytes())
}

/// The name that the file at the growing `path` gets when its call ends.
pub(super) fn finished_name(path: &Path) -> PathBuf {
    path.with_extension("").with_extension("journal")
}

/// Whether `path` is named as a [`Notice`] is.
pub(super) fn is_notice(path: &Path) -> bool {
    name_parts(path).is_some_and(|(_, what)| what.parse::<Notice>().is_ok())
}

pub(super) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|ending| COMPRESSED.iter().any(|known| ending == *known))
}

/// Whether `path` ends in `.journal`, with or without the ending of a compressed file after it.
pub(crate) fn is_journal_name(path: &Path) -> bool {
    let name = if is_compressed(path) { path.file_stem() } else { path.file_name() };
    name.is_some_and(|name| name.as_encoded_bytes().ends_with(b".journal"))
}

/// The `*.journal` files of `folder`, in order, with any that have been compressed.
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
