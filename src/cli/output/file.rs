//! Files that a command writes, other than journals: checked before the work, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::cli::failure::{Failure, Outcome};

/// Symbolic links can form a loop, so no more are followed than Linux would follow.
const MOST_LINKS: usize = 40;

/// What the path of an output stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// This process's stdout. It is written through the handle that the process has, so that no text is overwritten.
    Stdout,
    /// Its stderr, likewise.
    Stderr,
    /// A pipe, a device or another open descriptor, which is added to and never replaced.
    Stream,
    /// A file, which is replaced.
    File,
}

impl Destination {
    /// What `path` stands for. `-` is stdout.
    pub fn of(path: &Path) -> Self {
        let is_descriptor = |link: &PathBuf| {
            link.parent().is_some_and(|folder| folder.ends_with("fd"))
                && (link.starts_with("/dev") || link.starts_with("/proc"))
        };
        let descriptor = links(path).find(is_descriptor);
        // Opening anything but a plain file could block, and a terminal is often both stdout and stderr.
        let is = |stream: io::Result<Handle>| {
            path.is_file()
                && stream
                    .is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
        };
        match descriptor {
            Some(link) if link.ends_with("1") => Self::Stdout,
            Some(link) if link.ends_with("2") => Self::Stderr,
            Some(_) => Self::Stream,
            None if path.as_os_str() == "-" || is(Handle::stdout()) => Self::Stdout,
            None if is(Handle::stderr()) => Self::Stderr,
            None if path.exists() && !path.is_file() && !path.is_dir() => Self::Stream,
            None => Self::File,
        }
    }
}

/// Fails unless each of `outputs` can be written without harm to a journal, to one of `inputs` or to
/// another output. It changes nothing.
pub fn check(outputs: &[&Path], inputs: &[PathBuf]) -> Outcome {
    for (at, &path) in outputs.iter().enumerate() {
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
        } else if outputs[..at].iter().any(|output| is_same(output)) {
            "it is named for two outputs"
        } else if start_of(path).contains(&0) {
            "it is not a text file, so it is no earlier export"
        } else {
            let existing = path.exists().then(|| File::options().append(true).open(path));
            existing.transpose().and_then(|_| draft(path)).map_err(|error| failure(path, error))?;
            continue;
        };
        return Err(failure(path, format_args!("{obstacle}; name another file")));
    }
    Ok(())
}

/// Has `fill` write to `path`. A file is written as a draft, which then takes its place.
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
        Destination::File => draft(path).and_then(|mut draft| {
            fill(draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(target(path)).map(drop)?)
        }),
    };
    written.map_err(|error| failure(path, error))
}

/// The first bytes of the file at `path`, if there is one.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    start
}

fn is_journal(path: &Path) -> bool {
    let start = start_of(path);
    // Either part of the header may be damaged.
    let start = String::from_utf8_lossy(&start);
    links(path).any(|link| queens::Journals::is_journal_name(&link))
        || start.contains("queens-journal ")
        || start.contains(" plan=") && start.contains(" chunks=")
}

/// `path`, and then each path that its symbolic links lead to.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.with_file_name(".").join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS)
}

/// The file that `path` leads to, whether or not it exists.
fn target(path: &Path) -> PathBuf {
    let path = links(path).last().unwrap_or_default();
    let in_folder = || Some(path.with_file_name(".").canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or(path)
}

fn draft(path: &Path) -> io::Result<NamedTempFile> {
    // A file that is made in the usual way gets the usual permissions.
    let draft = tempfile::Builder::new()
        .make_in(target(path).with_file_name("."), |draft| File::create_new(draft))?;
    fs::metadata(path).map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    Ok(draft)
}

fn failure(path: &Path, why: impl std::fmt::Display) -> Failure {
    Failure::Unusable(format!("cannot write {}: {why}", path.display()))
}
