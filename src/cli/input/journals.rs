//! What the commands that read journals share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use queens::{Error, JournalProblem, Journals, Options};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::{shell, units};
use crate::cli::terminal::Console;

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

    /// The files and folders as they were named.
    pub fn named(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether only folders were named, as when `table` has filled one.
    pub fn are_folders(&self) -> bool {
        self.files.iter().all(|path| path.is_dir())
    }
}

fn journals_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    // On disks that cannot hold a file's attributes, macOS keeps them in `._NAME`.
    let is_attributes = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
    };
    paths.retain(|path| {
        path.extension().is_some_and(|ending| ending == "journal") && !is_attributes(path)
    });
    paths.sort();
    if paths.is_empty() {
        return Err(io::Error::other("this directory has no *.journal file"));
    }
    Ok(paths)
}

/// What the journals of one count hold, with their damaged lines reported.
pub fn read(paths: &[PathBuf], console: Console) -> Outcome<Journals> {
    advised(paths, Journals::read(paths, &console.reporting_damage(Options::new())))
}

/// What was `read` from `paths`, with advice if they are of different counts.
pub fn advised(paths: &[PathBuf], read: Result<Journals, Error>) -> Outcome<Journals> {
    read.or_else(|error| {
        let advice = match &error {
            Error::Journal {
                problem: JournalProblem::OtherCount { plan: Some(_), .. }, ..
            } => one_plan_each(paths)?,
            _ if is_mixed(&error) => {
                "name the journals of one count; `queens status FOLDER` shows several".to_owned()
            }
            _ => return Err(error.into()),
        };
        Err(Failure::Unusable(format!("{error}; {advice}")))
    })
}

/// What to do with journals of one board that have different plans.
fn one_plan_each(paths: &[PathBuf]) -> Outcome<String> {
    let mut advice = "the chunks of different plans do not add up, so finish one plan. \
        Each of these prints its total, or the commands that supply it:"
        .to_owned();
    for count in by_count(paths)? {
        let journals = Journals::read(&count, &Options::new())?;
        let (plan, done) = (journals.plan(), units::progress(&journals.progress()));
        advice +=
            &format!("\n  # {plan}: {done}\n  {} merge {}", shell::program(), shell::paths(&count));
    }
    Ok(advice)
}

/// What the journals hold of each count that `paths` have journals of, by size and plan.
pub fn read_each_count(paths: &[PathBuf], console: Console) -> Outcome<Vec<Journals>> {
    // Reading files one by one makes a plan for each, which is slow for a cluster's thousands.
    if !Journals::read(paths, &Options::new()).is_err_and(|error| is_mixed(&error)) {
        return Ok(vec![read(paths, console)?]);
    }
    by_count(paths)?.iter().map(|count| read(count, console)).collect()
}

/// The journals that are not empty, with those of one count and plan together.
fn by_count(paths: &[PathBuf]) -> Outcome<Vec<Vec<PathBuf>>> {
    let mut counts = BTreeMap::<_, Vec<PathBuf>>::new();
    for path in paths {
        match Journals::read([path], &Options::new()) {
            Ok(journal) => counts
                .entry((journal.n(), title(&journal), journal.plan()))
                .or_default()
                .push(path.clone()),
            Err(Error::Journal { problem: JournalProblem::Empty, .. }) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(counts.into_values().collect())
}

fn is_mixed(error: &Error) -> bool {
    matches!(error, Error::Journal { problem: JournalProblem::OtherCount { .. }, .. })
}

/// What `journals` count, in words.
pub fn title(journals: &Journals) -> String {
    format!("{} by {}", board(journals), journals.method())
}

/// The same without the method.
pub fn board(journals: &Journals) -> String {
    units::board(journals.n(), [journals.given(), journals.blocked()], journals.symmetry())
}
