//! What the commands that read journals share.

use std::path::{Path, PathBuf};
use std::{fs, io};

use queens::{Error, JournalProblem, Journals, Options};

use super::console::Console;
use super::failure::{Failure, Outcome};
use super::units;

/// The journals that a command reads.
#[derive(clap::Args)]
pub struct JournalFiles {
    /// Journals of one count. A folder stands for its *.journal files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl JournalFiles {
    /// The files, with each folder's journals in its place. There is at least one.
    pub fn paths(&self) -> Outcome<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for path in &self.files {
            if path.is_dir() {
                let failed = |error| Failure::Unusable(format!("{}: {error}", path.display()));
                paths.extend(journals_in(path).map_err(failed)?);
            } else {
                paths.push(path.clone());
            }
        }
        Ok(paths)
    }

    /// Whether only folders were named, as when `table` has filled one.
    pub fn are_folders(&self) -> bool {
        self.files.iter().all(|path| path.is_dir())
    }
}

fn journals_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "journal"));
    paths.sort();
    if paths.is_empty() {
        return Err(io::Error::other("this directory has no *.journal file"));
    }
    Ok(paths)
}

/// What the journals of one count hold, with their damaged lines reported.
pub fn read(paths: &[PathBuf], console: Console) -> Outcome<Journals> {
    Journals::read(paths, &console.reporting_damage(Options::new())).map_err(|error| {
        if is_mixed(&error) {
            let advice = "name the journals of one count; `queens status FOLDER` shows several";
            return Failure::Unusable(format!("{error}; {advice}"));
        }
        error.into()
    })
}

/// The same for each count that `paths` have journals of, by size.
pub fn read_each_count(paths: &[PathBuf], console: Console) -> Outcome<Vec<Journals>> {
    // Reading files one by one makes a plan for each, which is slow for a cluster's thousands.
    if !Journals::read(paths, &Options::new()).is_err_and(|error| is_mixed(&error)) {
        return Ok(vec![read(paths, console)?]);
    }
    let mut counts = Vec::new();
    for path in paths {
        match Journals::read([path], &Options::new()) {
            Ok(journal) => counts.push((journal.n(), title(&journal), path.clone())),
            Err(Error::Journal { problem: JournalProblem::Empty, .. }) => {}
            Err(error) => return Err(error.into()),
        }
    }
    counts.sort();
    let together = |count: &[(u32, String, PathBuf)]| {
        read(&count.iter().map(|(.., path)| path.clone()).collect::<Vec<_>>(), console)
    };
    counts.chunk_by(|a, b| a.1 == b.1).map(together).collect()
}

fn is_mixed(error: &Error) -> bool {
    matches!(error, Error::Journal { problem: JournalProblem::OtherCount { .. }, .. })
}

/// What `journals` count, in words.
pub fn title(journals: &Journals) -> String {
    format!("{} by {}", units::board(journals.n(), journals.given()), journals.method())
}
