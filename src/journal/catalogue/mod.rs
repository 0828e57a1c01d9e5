//! Finding out which counts some files and folders have. [`contents`] reads all of one.

mod contents;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub use self::contents::Stray;
pub(crate) use self::contents::{Contents, refuse_strays};
use super::folder::{Notice, folder_of};
use super::header::Headers;
use super::reader::{Reader, refuse_special};
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;

/// The endings of journals that have been compressed.
const COMPRESSED: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];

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
