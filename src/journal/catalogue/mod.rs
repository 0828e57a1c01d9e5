//! Finding out which counts some files and folders have, and reading all of one.
//!
//! A file that is named must be a journal of the count. A folder may hold anything: other counts are
//! left alone, and what cannot be read is reported and passed over.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::folder::{Notice, folder_of};
use super::header::Headers;
use super::reader::{Reader, Summary, refuse_special};
use super::{Damage, Records};
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;

/// How often a folder is listed again while new files keep appearing in it.
const MOST_LISTINGS: usize = 20;
/// The endings of journals that have been compressed.
const COMPRESSED: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];

/// A file in a folder that was passed over.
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
    /// The line at which another count's journal starts, if that is what is wrong.
    joined_at: Option<u64>,
}

/// Fails if any of `strays` could change a total.
pub(crate) fn refuse_strays(strays: &[Stray]) -> Result<(), Error> {
    let doubtful = strays.iter().find(|stray| stray.may_matter);
    let Some(Stray { path, reason, joined_at, .. }) = doubtful else { return Ok(()) };
    Err(joined_at
        .map_or(JournalProblem::MayMatter(reason.clone()), JournalProblem::Joined)
        .at(path))
}

/// What the journals of one count hold, with any of its symmetric counts.
pub(crate) struct Contents {
    /// Those that disagree are all kept.
    pub(crate) records: Records,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) strays: Vec<Stray>,
}

/// One file, by its first line.
struct Entry {
    path: PathBuf,
    is_named: bool,
    /// Its place among the catalogue's headers. `None` if the file ends within its first line.
    headers: Result<Option<usize>, JournalProblem>,
}

/// The files that some paths stand for.
#[derive(Default)]
pub(crate) struct Catalogue {
    paths: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    entries: Vec<Entry>,
    listed: HashSet<PathBuf>,
    headers: Vec<Headers>,
    /// The place among those of each first line. Making headers means making a plan, which is too
    /// slow for thousands of files.
    first_lines: HashMap<Vec<u8>, usize>,
}

impl Catalogue {
    /// Looks at each of `paths`, where a folder stands for its `*.journal` files.
    pub(crate) fn new(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut catalogue = Self { paths: paths.to_vec(), ..Self::default() };
        for path in paths {
            if path.is_dir() {
                catalogue.folders.push(path.clone());
            } else {
                let headers = catalogue.identify(path).map_err(|problem| problem.at(path))?;
                catalogue.listed.insert(path.clone());
                catalogue.entries.push(Entry {
                    path: path.clone(),
                    is_named: true,
                    headers: Ok(headers),
                });
            }
        }
        catalogue.list()?;
        Ok(catalogue.with_notices_beside(paths))
    }

    /// Adds the [`Notice`]s that lie beside the files among `paths`.
    pub(super) fn with_notices_beside(mut self, paths: &[PathBuf]) -> Self {
        let folders: HashSet<&Path> =
            paths.iter().filter(|path| !path.is_dir()).map(|path| folder_of(path)).collect();
        // A folder that cannot be listed may still let a journal in it be used.
        for path in folders.into_iter().flat_map(|folder| journals_in(folder).unwrap_or_default()) {
            let path = path.strip_prefix(".").map_or(path.clone(), Path::to_owned);
            if Notice::is_at(&path) {
                self.add(path);
            }
        }
        self
    }

    fn add(&mut self, path: PathBuf) {
        if self.listed.insert(path.clone()) {
            let headers = self.identify(&path);
            self.entries.push(Entry { path, is_named: false, headers });
        }
    }

    /// Looks at every file again, and at any that take new names meanwhile.
    pub(super) fn afresh(&self) -> Result<Self, Error> {
        let mut catalogue = Self::new(&self.paths)?;
        catalogue.list().map(|()| catalogue)
    }

    /// Adds the files that have appeared in the folders.
    fn list(&mut self) -> Result<(), Error> {
        for folder in self.folders.clone() {
            let paths =
                journals_in(&folder).map_err(|error| JournalProblem::Io(error).at(&folder))?;
            paths.into_iter().for_each(|path| self.add(path));
        }
        Ok(())
    }

    fn identify(&mut self, path: &Path) -> Result<Option<usize>, JournalProblem> {
        let mut reader = Reader::start(open(path)?, path, &|_| ())?;
        if let Some(&known) = self.first_lines.get(reader.first_line()) {
            return Ok(Some(known));
        }
        let Some(headers) = reader.headers()? else { return Ok(None) };
        self.first_lines.insert(reader.first_line().to_vec(), self.headers.len());
        self.headers.push(headers);
        Ok(Some(self.headers.len() - 1))
    }

    /// Each count with one of its journals, in the order found. If any file was named, they are the counts
    /// of those files. A symmetric count is left out where its board's own count is there.
    pub(crate) fn counts(&self) -> Vec<(&PlanId, &Path)> {
        let journals =
            self.entries.iter().filter_map(|entry| Some((entry, (*entry.headers.as_ref().ok()?)?)));
        let any_named = journals.clone().any(|(entry, _)| entry.is_named);
        let (mut counts, mut seen) = (Vec::<(&Headers, &Path)>::new(), HashSet::new());
        for (entry, at) in journals.filter(|(entry, _)| entry.is_named == any_named) {
            if seen.insert(at)
                && counts.iter().all(|(known, _)| known.id() != self.headers[at].id())
            {
                counts.push((&self.headers[at], &entry.path));
            }
        }
        let is_part =
            |id: &PlanId| counts.iter().any(|(other, _)| other.id() != id && other.has(id));
        counts
            .iter()
            .map(|&(headers, path)| (headers.id(), path))
            .filter(|(id, _)| !is_part(id))
            .collect()
    }

    /// Whether a file was named, and not only folders.
    fn has_named_files(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_named)
    }

    /// The catalogue with its named files taken as a folder's are, so that they may be of any count.
    pub(crate) fn without_named(mut self) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.is_named = false);
        self
    }

    /// The error for having found no count.
    pub(crate) fn into_nothing(mut self) -> Error {
        match (self.entries.drain(..).next(), self.folders.pop()) {
            (Some(Entry { path, headers, .. }), _) => {
                headers.err().unwrap_or(JournalProblem::Empty).at(path)
            }
            (None, Some(folder)) => JournalProblem::NoJournal.at(folder),
            (None, None) => Error::Unsupported("no journals were named"),
        }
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
    pub(super) fn read_into(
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
                let Ok(Some(line)) = joined else { return Ok(()) };
                &JournalProblem::Joined(line)
            }
            Ok(Some(_)) => match read_one(path, headers, &mut contents.records, on_damage) {
                Ok(summary) => {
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
            let joined_at =
                if let JournalProblem::Joined(line) = problem { Some(*line) } else { None };
            contents.strays.push(Stray {
                path: path.clone(),
                reason,
                joined_at,
                may_matter: may_matter(path, problem),
            });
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

fn open(path: &Path) -> Result<File, JournalProblem> {
    refuse_special(path)?;
    File::open(path).map_err(JournalProblem::Io)
}

/// The `*.journal` files of `folder`, in order, with any that have been compressed.
fn journals_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let plain = name.rsplit_once('.').filter(|(_, ending)| COMPRESSED.contains(ending));
        // On disks that cannot hold a file's attributes, macOS keeps them in `._NAME`.
        plain.map_or(&*name, |(plain, _)| plain).ends_with(".journal") && !name.starts_with("._")
    });
    paths.sort();
    Ok(paths)
}
