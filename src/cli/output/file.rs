//! Writes a command's output files, other than journals. Each path is checked before the work
//! starts, and a file is written completely or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::cli::failure::{Failure, Outcome};

/// The most symbolic links that are followed, since they can form a loop. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// The kind of thing that the path of an output refers to.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// This process's stdout. It is not opened again, which could overwrite earlier output.
    Stdout,
    /// This process's stderr, which is not opened again either.
    Stderr,
    /// A pipe, a device or another open file descriptor, which is appended to and never replaced.
    Stream,
    /// A regular file, which is created or replaced.
    File,
}

impl Destination {
    /// Returns what `path` refers to. The path `-` means stdout.
    pub fn of(path: &Path) -> Self {
        let is_descriptor = |link: &PathBuf| {
            link.parent().is_some_and(|folder| folder.ends_with("fd"))
                && (link.starts_with("/dev") || link.starts_with("/proc"))
        };
        let descriptor = links(path).find(is_descriptor);
        // Only regular files are compared. Opening anything else could block, and one terminal is
        // often both stdout and stderr.
        let is_redirected_here = |stream: io::Result<Handle>| {
            path.is_file()
                && stream
                    .is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
        };
        match descriptor {
            Some(link) if link.ends_with("1") => Self::Stdout,
            Some(link) if link.ends_with("2") => Self::Stderr,
            Some(_) => Self::Stream,
            None if path.as_os_str() == "-" || is_redirected_here(Handle::stdout()) => Self::Stdout,
            None if is_redirected_here(Handle::stderr()) => Self::Stderr,
            None if path.exists() && !path.is_file() && !path.is_dir() => Self::Stream,
            None => Self::File,
        }
    }
}

/// Fails unless each of `outputs` can be written without harming a journal, one of `inputs` or
/// another output. No file is changed.
pub fn check(outputs: &[&Path], inputs: &[PathBuf]) -> Outcome {
    for (index, &path) in outputs.iter().enumerate() {
        if Destination::of(path) != Destination::File {
            continue;
        }
        let is_same = |other: &Path| {
            target(other) == target(path)
                || other.is_file() && same_file::is_same_file(other, path).unwrap_or(false)
        };
        let obstacle = if path.is_dir() {
            "it is a folder"
        } else if is_journal(path) {
            "it is a journal, or is named like one"
        } else if inputs.iter().any(|input| is_same(input)) {
            "it is an input of this command"
        } else if outputs[..index].iter().any(|output| is_same(output)) {
            "it is named for two outputs"
        } else if first_bytes(path).contains(&0) {
            "it is not a text file, so it cannot be an earlier export"
        } else {
            check_writable(path).map_err(|error| failure(path, error))?;
            continue;
        };
        return Err(failure(path, format_args!("{obstacle}; name another file")));
    }
    Ok(())
}

/// Fails unless the file at `path`, if it exists, and its folder can both be written.
fn check_writable(path: &Path) -> io::Result<()> {
    if path.exists() {
        File::options().append(true).open(path)?;
    }
    temporary_file(path).map(drop)
}

/// Calls `fill` to write the contents of `path`. A regular file is first written under a temporary
/// name, and then renamed.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let fill = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        fill(&mut out).and_then(|()| out.flush())
    };
    let written = match Destination::of(path) {
        Destination::Stdout => return Ok(fill(&mut io::stdout())?),
        Destination::Stderr => fill(&mut io::stderr()),
        Destination::Stream => {
            File::options().append(true).open(path).and_then(|mut stream| fill(&mut stream))
        }
        Destination::File => temporary_file(path).and_then(|mut temporary| {
            fill(temporary.as_file_mut())?;
            temporary.as_file().sync_all()?;
            temporary.persist(target(path))?;
            Ok(())
        }),
    };
    written.map_err(|error| failure(path, error))
}

/// Returns the first bytes of the file at `path`, which are none if it cannot be read.
fn first_bytes(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    start
}

/// Returns whether `path` has the name or the header of a journal.
fn is_journal(path: &Path) -> bool {
    let start = first_bytes(path);
    let start = String::from_utf8_lossy(&start);
    // A header may be damaged, so either its start or its fields are enough to recognise it.
    links(path).any(|link| queens::Journals::is_journal_name(&link))
        || start.contains("queens-journal ")
        || start.contains(" plan=") && start.contains(" chunks=")
}

/// Yields `path`, and then each path in the chain of symbolic links that starts there.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.with_file_name(".").join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS)
}

/// Resolves `path` to the file that it refers to, which need not exist yet.
fn target(path: &Path) -> PathBuf {
    let path = links(path).last().unwrap_or_default();
    let in_folder = || Some(path.with_file_name(".").canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or(path)
}

/// Creates the temporary file that will replace `path`, in the same folder and with the same
/// permissions.
fn temporary_file(path: &Path) -> io::Result<NamedTempFile> {
    // `tempfile` would make the file private, whereas `File::create_new` respects the umask.
    let folder = target(path).with_file_name(".");
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    Ok(temporary)
}

fn failure(path: &Path, why: impl std::fmt::Display) -> Failure {
    Failure::Unusable(format!("cannot write {}: {why}", path.display()))
}
