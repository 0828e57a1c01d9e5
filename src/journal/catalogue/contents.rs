//! Reading all that a catalogue has of one count.
//!
//! A file that is named must be a journal of the count. A folder may hold anything: other counts are
//! left alone, and what cannot be read is reported and passed over.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Catalogue, Entry, journals_in, open};
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;
use crate::journal::header::Headers;
use crate::journal::reader::{Reader, Summary};
use crate::journal::{Damage, Notice, Records};

/// How often a folder is listed again while new files keep appearing in it.
const MOST_LISTINGS: usize = 20;

/// Something in a folder that was passed over, in whole or in part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stray {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub reason: String,
    /// Whether it may be a journal of the count. It could then hold a drop or a record that disagrees,
    /// so there is no total while it is there.
    pub may_matter: bool,
    cause: Cause,
}

/// The kinds of [`Stray`], each of which is mended in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Harmless,
    Unreadable,
    /// A notice that cannot be read to its end.
    Notice,
    /// As in [`JournalProblem::Joined`].
    Joined {
        line: u64,
        byte: u64,
    },
}

impl Stray {
    fn new(path: &Path, reason: &str, cause: Cause) -> Self {
        Self {
            path: path.to_owned(),
            reason: reason.to_owned(),
            may_matter: cause != Cause::Harmless,
            cause,
        }
    }
}

/// Fails if any of `strays` could change a total.
pub(crate) fn refuse_strays(strays: &[Stray]) -> Result<(), Error> {
    strays.iter().try_for_each(|Stray { path, reason, cause, .. }| match *cause {
        Cause::Harmless => Ok(()),
        Cause::Unreadable => Err(JournalProblem::MayMatter(reason.clone()).at(path)),
        Cause::Notice => Err(JournalProblem::LostNotice(reason.clone()).at(path)),
        Cause::Joined { line, byte } => Err(JournalProblem::Joined { line, byte }.at(path)),
    })
}

/// What the journals of one count hold, with any of its symmetric counts.
pub(crate) struct Contents {
    /// Those that disagree are all kept.
    pub(crate) records: Records,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) strays: Vec<Stray>,
}

impl Catalogue {
    /// Whether a file was named, and not only folders.
    fn has_named_files(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_named)
    }

    /// Reads every journal of the count `id`. It is safe beside runs and folds: a file that has gone
    /// was first copied into a new one, which a later listing finds.
    pub(crate) fn read(
        &mut self,
        id: &PlanId,
        on_damage: &dyn Fn(&Damage),
    ) -> Result<Contents, Error> {
        self.read_into(Records::default(), id, on_damage)
    }

    /// Adds every journal of the count `id` to `records`.
    pub(in crate::journal) fn read_into(
        &mut self,
        records: Records,
        id: &PlanId,
        on_damage: &dyn Fn(&Damage),
    ) -> Result<Contents, Error> {
        let known = self.headers.iter().find(|headers| headers.id() == id);
        let headers = &known.cloned().unwrap_or_else(|| Headers::of(id));
        let mut contents = Contents { records, summaries: Vec::new(), strays: Vec::new() };
        let mut done = 0;
        for _ in 0..MOST_LISTINGS {
            for entry in &self.entries[done..] {
                self.read_entry(entry, headers, &mut contents, on_damage)?;
            }
            done = self.entries.len();
            self.list()?;
            if self.entries.len() == done {
                break;
            }
        }
        for folder in &self.folders.clone() {
            self.look_into_subfolders(folder, headers, &mut contents, on_damage)?;
        }
        let Contents { strays, summaries, .. } = &mut contents;
        let has_whole_copy = |path: &Path| {
            summaries
                .iter()
                .any(|other| other.has_end && other.path.file_name() == path.file_name())
        };
        strays.retain(|stray| stray.cause != Cause::Notice || !has_whole_copy(&stray.path));
        contents.records.settle();
        contents.records.sources.clone_from(&self.paths);
        if !self.has_named_files() && self.counts().len() > 1 {
            // A named journal picks the count. One that is still being written will change its name.
            let own = contents.summaries.iter().filter(|summary| summary.symmetry == id.symmetry);
            let chosen =
                own.min_by_key(|summary| summary.path.to_string_lossy().ends_with(".part.journal"));
            contents.records.sources.extend(chosen.map(|summary| summary.path.clone()));
        }
        Ok(contents)
    }

    /// Names each folder in `folder` that has journals of the count, as a slip in copying leaves them.
    /// They may have been put aside on purpose, so only their notices are read.
    fn look_into_subfolders(
        &mut self,
        folder: &Path,
        headers: &Headers,
        contents: &mut Contents,
        on_damage: &dyn Fn(&Damage),
    ) -> Result<(), Error> {
        let inside = fs::read_dir(folder).into_iter().flatten().flatten();
        let inside = inside.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
        for subfolder in inside.map(|entry| entry.path()) {
            let mut has_count = false;
            for path in journals_in(&subfolder).unwrap_or_default() {
                if self.listed.contains(&path) || has_count && !Notice::is_at(&path) {
                    continue;
                }
                let found = self.identify(&path);
                let is_ours = matches!(found, Ok(Some(at)) if headers.has(self.headers[at].id()));
                has_count |= is_ours;
                if Notice::size_at(&path) == Some(headers.id().n) {
                    let entry = Entry { path, is_named: false, headers: found };
                    self.read_entry(&entry, headers, contents, on_damage)?;
                }
            }
            let reason = "it is a folder. To use its journals, name it too, or move them up";
            contents
                .strays
                .extend(has_count.then(|| Stray::new(&subfolder, reason, Cause::Harmless)));
        }
        Ok(())
    }

    fn read_entry(
        &self,
        Entry { path, is_named, headers: found }: &Entry,
        headers: &Headers,
        contents: &mut Contents,
        on_damage: &dyn Fn(&Damage),
    ) -> Result<(), Error> {
        let problem = match found {
            Ok(None) if Notice::is_at(path) => &JournalProblem::Empty,
            Ok(None) => return Ok(()),
            Ok(Some(at)) if !headers.has(self.headers[*at].id()) => {
                if *is_named {
                    return Err(self.headers[*at].id().is_not(headers.id()).at(path));
                }
                let joined =
                    open(path).and_then(|file| Reader::start(file, path, &|_| ())?.find(headers));
                let Ok(Some(joined)) = joined else { return Ok(()) };
                &{ joined }
            }
            Ok(Some(_)) => match read_one(path, headers, &mut contents.records, on_damage) {
                Ok(summary) => {
                    let is_cut = summary.as_ref().is_none_or(|summary| !summary.has_end);
                    if is_cut && Notice::is_at(path) {
                        contents.strays.push(Stray::new(path, "it is cut short", Cause::Notice));
                    }
                    contents
                        .summaries
                        .extend(summary.map(|summary| Summary { is_named: *is_named, ..summary }));
                    return Ok(());
                }
                Err(Error::Journal { problem, .. }) if !is_named => &{ problem },
                Err(error) => return Err(error),
            },
            Err(problem) => problem,
        };
        let has_gone = matches!(problem, JournalProblem::Io(error) if is_gone(error))
            && path.symlink_metadata().is_err();
        if !has_gone {
            let is_compressed = path.extension().is_some_and(|ending| ending != "journal");
            let reason =
                if is_compressed { "it is compressed".to_owned() } else { problem.to_string() };
            let cause = match (problem, Notice::size_at(path)) {
                (&JournalProblem::Joined { line, byte }, _) => Cause::Joined { line, byte },
                (_, Some(n)) if n == headers.id().n => Cause::Notice,
                (_, None) if may_matter(path, problem) => Cause::Unreadable,
                _ => Cause::Harmless,
            };
            contents.strays.push(Stray::new(path, &reason, cause));
        }
        Ok(())
    }
}

/// Adds one journal to `records`, unless it has been emptied since it was listed.
fn read_one(
    path: &Path,
    headers: &Headers,
    records: &mut Records,
    on_damage: &dyn Fn(&Damage),
) -> Result<Option<Summary>, Error> {
    let started = open(path).and_then(|file| Reader::start(file, path, on_damage));
    let mut reader = started.map_err(|problem| problem.at(path))?;
    if headers.position(reader.first_line()).is_none() {
        let other = reader.headers().map_err(|problem| problem.at(path))?;
        return other.map_or(Ok(None), |other| Err(other.id().is_not(headers.id()).at(path)));
    }
    records.start_source(path);
    reader.read_rest(headers, |line| records.add(line)).map(Some)
}

/// Whether a file that has this `problem` could be a journal all the same.
fn may_matter(path: &Path, problem: &JournalProblem) -> bool {
    match problem {
        JournalProblem::NotAJournal => {
            let read =
                open(path).and_then(|file| Reader::start(file, path, &|_| ())?.holds_other_text());
            !read.unwrap_or(false)
        }
        JournalProblem::NotAFile => false,
        JournalProblem::Io(error) => error.kind() != ErrorKind::IsADirectory,
        _ => true,
    }
}

/// Whether `error` is what reading a deleted file gives, on a local disk or over NFS.
fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}
