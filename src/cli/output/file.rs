//! Files that a command writes, other than journals: checked before the work, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::cli::failure::{Failure, Outcome};

/// Symbolic links can form a loop, so no more are followed than Linux would follow.
const MOST_LINKS: usize = 40;

/// Fails unless each of `outputs` can be written without harm to a journal, to one of `inputs` or to
/// another output. It changes nothing.
pub fn check(outputs: &[&Path], inputs: &[&Path]) -> Outcome {
    for (at, &path) in outputs.iter().enumerate().filter(|(_, path)| !is_stream(path)) {
        let is_same = |other: &&Path| {
            target(other) == target(path) || same_file::is_same_file(other, path).unwrap_or(false)
        };
        let obstacle = match () {
            () if path.is_dir() => "it is a folder",
            () if is_journal(path) => "it is a journal, or is named like one",
            () if inputs.iter().any(is_same) => "it is an input of this command",
            () if outputs[..at].iter().any(is_same) => "it is named for two outputs",
            () => {
                let existing =
                    path.exists().then(|| File::options().append(true).open(path)).transpose();
                existing.and_then(|_| draft(path)).map_err(|error| failure(path, error))?;
                continue;
            }
        };
        return Err(failure(path, format_args!("{obstacle}; name another file")));
    }
    Ok(())
}

/// Has `fill` write a draft, which then takes the place of `path`.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        fill(&mut out).and_then(|()| out.flush())
    };
    let written = if is_stream(path) {
        File::options().append(true).open(path).and_then(|file| fill(&file))
    } else {
        draft(path).and_then(|draft| {
            fill(draft.as_file())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(target(path)).map(drop)?)
        })
    };
    written.map_err(|error| failure(path, error))
}

/// Whether `path` is a pipe or a device, such as `/dev/stdout`, which cannot be replaced.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/stdout")
        || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn is_journal(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    // Either part of the header may be damaged.
    let start = String::from_utf8_lossy(&start);
    [path, &target(path)].iter().any(|path| path.extension() == Some("journal".as_ref()))
        || start.contains("queens-journal ")
        || start.contains(" plan=") && start.contains(" chunks=")
}

/// The file that `path` leads to, whether or not it exists.
fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.with_file_name(".").join(link.read_link().ok()?));
    let links = std::iter::successors(Some(path.to_owned()), follow);
    let path = links.take(MOST_LINKS).last().unwrap_or_default();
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
