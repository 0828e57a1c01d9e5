//! All that some files and folders have of one count, kept up to date as runs add to them.
//!
//! A file that is named must be a journal of the count. A folder may hold anything: other counts are left
//! alone, and what cannot be read is reported.

mod entry;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

pub(super) use self::entry::News;
pub use self::entry::Stray;
use self::entry::{Entry, is_gone};
use super::catalogue::identify;
use super::damage::{Damage, Loss};
use super::header::Headers;
use super::names::{folder_of, is_notice, journals_in, name_parts};
use super::reader::Reader;
use super::records::Records;
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;

/// How often the folders are listed again while new files keep appearing in them.
const MOST_LISTINGS: usize = 20;

/// What the journals of one count hold, with any of its symmetric counts.
#[derive(Debug)]
pub(crate) struct Contents {
    pub(crate) records: Records,
    /// The files and folders that were named.
    pub(crate) paths: Vec<PathBuf>,
    pub(super) headers: Headers,
    entries: Vec<Entry>,
    /// The place of each file among the entries.
    places: HashMap<PathBuf, usize>,
    /// The folders of which every journal is read, and those of which only the notices are.
    folders: BTreeSet<PathBuf>,
    notice_folders: BTreeSet<PathBuf>,
    /// Subfolders with journals of the count, as a slip in copying leaves them.
    subfolders: Vec<Stray>,
}

impl Contents {
    /// Contents with no file.
    pub(super) fn empty(id: &PlanId) -> Self {
        Self {
            records: Records::default(),
            paths: Vec::new(),
            headers: Headers::of(id),
            entries: Vec::new(),
            places: HashMap::new(),
            folders: BTreeSet::new(),
            notice_folders: BTreeSet::new(),
            subfolders: Vec::new(),
        }
    }

    /// Reads the journals of `id` at `paths`, where a folder stands for its `*.journal` files.
    pub(crate) fn read(id: &PlanId, paths: &[PathBuf]) -> Result<Self, Error> {
        let mut contents = Self { paths: paths.to_vec(), ..Self::empty(id) };
        for path in paths {
            if path.is_dir() {
                contents.folders.insert(path.clone());
                contents.list(path, false)?;
            } else {
                contents.notice_folders.insert(folder_of(path).to_owned());
                contents.add(path.clone(), true);
            }
        }
        contents.find_subfolders();
        contents.poll(true)?;
        Ok(contents)
    }

    /// Reads the journal of `id` at `path`, and not the notices beside it.
    pub(super) fn read_alone(id: &PlanId, path: &Path) -> Result<Self, Error> {
        let mut contents = Self::empty(id);
        contents.add(path.to_owned(), true);
        contents.poll(true)?;
        Ok(contents)
    }

    /// Subfolders may have been put aside on purpose, so only their notices are read.
    fn find_subfolders(&mut self) {
        let inside = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let inside = inside.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
        for path in inside.map(|entry| entry.path()).filter(|path| !self.folders.contains(path)) {
            let is_ours = |file: &PathBuf| {
                let is_of_count = |id: PlanId| self.headers.id().includes(&id);
                !self.places.contains_key(file)
                    && identify(file).ok().flatten().is_some_and(is_of_count)
            };
            if journals_in(&path).unwrap_or_default().iter().any(is_ours) {
                let reason = "it is a folder. To use its journals, name it too".to_owned();
                self.subfolders.push(Stray { path: path.clone(), reason, may_matter: false });
            }
            self.notice_folders.insert(path);
        }
    }

    fn add(&mut self, path: PathBuf, is_named: bool) {
        let key = path.strip_prefix(".").unwrap_or(&path);
        if !self.places.contains_key(key) {
            self.places.insert(key.to_owned(), self.entries.len());
            self.entries.push(Entry::new(&path, is_named, self.records.add_source(&path)));
        }
    }

    /// Adds the files of `folder` that are new, or only those that are `notices`.
    fn list(&mut self, folder: &Path, only_notices: bool) -> Result<(), Error> {
        let paths = match journals_in(folder) {
            Ok(paths) => paths,
            // A journal may be usable in a folder that cannot be listed, and a writer makes its folder again.
            Err(error) if only_notices || is_gone(&error) => Vec::new(),
            Err(error) => return Err(JournalProblem::Io(error).at(folder)),
        };
        for path in paths.into_iter().filter(|path| !only_notices || is_notice(path)) {
            self.add(path, false);
        }
        Ok(())
    }

    /// Reads what has been added, and brings it into the answers of the records. Unless it is to be `thorough`,
    /// it passes over some files that have long stayed the same.
    pub(crate) fn poll(&mut self, thorough: bool) -> Result<News, Error> {
        let (mut news, mut polled) = (News::default(), 0);
        // A file that changes its name during one listing is found by the next.
        for listing in 0..if thorough { MOST_LISTINGS } else { 1 } {
            for folder in self.folders.clone() {
                self.list(&folder, false)?;
            }
            for folder in self.notice_folders.clone() {
                self.list(&folder, true)?;
            }
            if listing > 0 && polled == self.entries.len() {
                break;
            }
            for entry in &mut self.entries[polled..] {
                entry.poll(thorough, &self.headers, &mut self.records, &mut news)?;
            }
            polled = self.entries.len();
        }
        if news.has_changed || thorough {
            self.records.damage = self.find_damage();
            self.records.settle();
        }
        Ok(news)
    }

    /// The damage of every file. A notice that lacks its last line is damaged, unless a copy of it is whole.
    fn find_damage(&self) -> Vec<Damage> {
        let entries = self.entries.iter().filter(|entry| entry.is_readable());
        let readers = entries.map(|entry| &entry.reader);
        let whole: BTreeSet<_> = readers
            .clone()
            .filter(|reader| reader.has_end)
            .map(|reader| reader.path.file_name())
            .collect();
        let mut damage = Vec::new();
        for reader in readers {
            damage.extend_from_slice(&reader.damage);
            let may_be_ours = reader.is_ours
                || reader.is_blank()
                    && name_parts(&reader.path).is_some_and(|(n, _)| n == self.headers.id().n);
            if may_be_ours && is_notice(&reader.path) && !whole.contains(&reader.path.file_name()) {
                damage.push(reader.next_line_as_damage(b"", Loss::Unknown));
            }
        }
        damage
    }

    /// The count.
    pub(crate) fn id(&self) -> &PlanId {
        self.headers.id()
    }

    /// Each journal of the count, and whether it was named by itself and a count may go on in it.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Reader, bool)> + Clone {
        let ours = self.entries.iter().filter(|entry| entry.reader.is_ours);
        ours.map(|entry| (&entry.reader, entry.can_grow))
    }

    /// What has been passed over.
    pub(crate) fn strays(&self) -> impl Iterator<Item = &Stray> {
        self.entries.iter().filter_map(|entry| entry.stray.as_ref()).chain(&self.subfolders)
    }

    /// Fails if a file that cannot be read could change the total.
    pub(crate) fn refuse_strays(&self) -> Result<(), Error> {
        let stray = self.strays().find(|stray| stray.may_matter);
        stray.map_or(Ok(()), |stray| {
            Err(JournalProblem::MayMatter(stray.reason.clone()).at(&stray.path))
        })
    }

    /// Fails if anything holds back the total, other than chunks that are not done.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.records.check()?;
        self.refuse_strays()?;
        let damage = self.records.open_damage().next();
        damage.map_or(Ok(()), |damage| {
            Err(JournalProblem::Damaged { line: damage.line }.at(&damage.path))
        })
    }
}
