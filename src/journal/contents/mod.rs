//! Reads one count from some files and folders, and keeps up as runs add to them.
//!
//! A file that is named must be a journal of the count. A folder may hold anything: other counts
//! are ignored, and files that cannot be read are reported.

mod entry;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

pub use self::entry::Stray;
pub(super) use self::entry::Updates;
use self::entry::{Entry, is_gone};
use super::catalogue::identify;
use super::damage::{Damage, Loss};
use super::header::Headers;
use super::names::{folder_of, is_notice, journals_in, parse_unique_name};
use super::reader::Reader;
use super::records::Records;
use crate::base::{Error, JournalProblem};
use crate::count::PlanId;

/// The most times that one poll lists the folders, while new files keep appearing in them.
const MOST_LISTINGS: usize = 20;

/// The contents of the journals of one count, including any of its symmetric counts.
#[derive(Debug)]
pub(crate) struct Contents {
    pub(crate) records: Records,
    /// The files and folders that were named.
    pub(crate) paths: Vec<PathBuf>,
    pub(super) headers: Headers,
    entries: Vec<Entry>,
    /// The position of each file in `entries`.
    positions: HashMap<PathBuf, usize>,
    /// The folders in which every journal is read.
    folders: BTreeSet<PathBuf>,
    /// The folders in which only the notices are read.
    notice_folders: BTreeSet<PathBuf>,
    /// The subfolders that hold journals of the count, as a mistake in copying can leave them.
    subfolders: Vec<Stray>,
}

impl Contents {
    /// Returns the contents of no files.
    pub(super) fn empty(id: &PlanId) -> Self {
        Self {
            records: Records::default(),
            paths: Vec::new(),
            headers: Headers::of(id),
            entries: Vec::new(),
            positions: HashMap::new(),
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

    /// Reports each subfolder that has journals of the count. A subfolder may have been put aside
    /// on purpose, so only its notices are read.
    fn find_subfolders(&mut self) {
        let children = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let subfolders = children
            .filter(|child| child.file_type().is_ok_and(|kind| !kind.is_file()))
            .map(|child| child.path())
            .filter(|path| !self.folders.contains(path));
        for path in subfolders {
            let is_unread_journal = |file: &PathBuf| {
                !self.positions.contains_key(file)
                    && matches!(identify(file), Ok(Some(id)) if self.headers.id().includes(&id))
            };
            if journals_in(&path).unwrap_or_default().iter().any(is_unread_journal) {
                let reason = "it is a folder. To use its journals, name it too".to_owned();
                self.subfolders.push(Stray { path: path.clone(), reason, may_matter: false });
            }
            self.notice_folders.insert(path);
        }
    }

    /// Adds the file at `path` to those that are polled, unless it is already among them.
    fn add(&mut self, path: PathBuf, is_named: bool) {
        let key = path.strip_prefix(".").unwrap_or(&path);
        if !self.positions.contains_key(key) {
            self.positions.insert(key.to_owned(), self.entries.len());
            self.entries.push(Entry::new(&path, is_named, self.records.add_source(&path)));
        }
    }

    /// Adds the journals of `folder`, or with `only_notices` just its notices.
    fn list(&mut self, folder: &Path, only_notices: bool) -> Result<(), Error> {
        let paths = match journals_in(folder) {
            Ok(paths) => paths,
            // A named journal may be usable in a folder that cannot be listed, and a writer
            // recreates a folder that has been deleted.
            Err(error) if only_notices || is_gone(&error) => Vec::new(),
            Err(error) => return Err(JournalProblem::Io(error).at(folder)),
        };
        for path in paths.into_iter().filter(|path| !only_notices || is_notice(path)) {
            self.add(path, false);
        }
        Ok(())
    }

    /// Reads what has been added to the files and folders, and refreshes the records. Unless the
    /// poll is `thorough`, it skips some files that have long been unchanged.
    pub(crate) fn poll(&mut self, thorough: bool) -> Result<Updates, Error> {
        let mut updates = Updates::default();
        let mut polled = 0;
        // A file that is renamed during one listing is found by the next listing.
        let listings = if thorough { MOST_LISTINGS } else { 1 };
        for listing in 0..listings {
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
                entry.poll(thorough, &self.headers, &mut self.records, &mut updates)?;
            }
            polled = self.entries.len();
        }
        if updates.has_changed || thorough {
            self.records.damage = self.find_damage();
            self.records.settle();
        }
        Ok(updates)
    }

    /// Collects the damage of every file. A notice that lacks its `end` line is damaged too,
    /// unless a copy of it in another folder is whole.
    fn find_damage(&self) -> Vec<Damage> {
        let entries = self.entries.iter().filter(|entry| entry.is_readable());
        let readers = entries.map(|entry| &entry.reader);
        let whole: BTreeSet<_> = readers
            .clone()
            .filter(|reader| reader.has_end)
            .map(|reader| reader.path.file_name())
            .collect();
        let is_named_for_this_size =
            |path: &Path| parse_unique_name(path).is_some_and(|(n, _)| n == self.id().n);
        let mut damage = Vec::new();
        for reader in readers {
            damage.extend_from_slice(&reader.damage);
            let may_be_ours =
                reader.is_ours || (reader.is_blank() && is_named_for_this_size(&reader.path));
            if may_be_ours && is_notice(&reader.path) && !whole.contains(&reader.path.file_name()) {
                damage.push(reader.next_line_as_damage(b"", Loss::Unknown));
            }
        }
        damage
    }

    /// Returns the identity of the count.
    pub(crate) fn id(&self) -> &PlanId {
        self.headers.id()
    }

    /// Returns the reader of each journal of the count.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Reader> {
        self.entries.iter().map(|entry| &entry.reader).filter(|reader| reader.is_ours)
    }

    /// Returns the reader of each journal that was named and that later runs may append to.
    pub(crate) fn appendable_files(&self) -> impl Iterator<Item = &Reader> {
        let appendable = self.entries.iter().filter(|entry| entry.is_appendable);
        appendable.map(|entry| &entry.reader).filter(|reader| reader.is_ours)
    }

    /// Returns the files and subfolders that have been skipped.
    pub(crate) fn strays(&self) -> impl Iterator<Item = &Stray> {
        self.entries.iter().filter_map(|entry| entry.stray.as_ref()).chain(&self.subfolders)
    }

    /// Fails if a file that cannot be read could change the total.
    pub(crate) fn refuse_strays(&self) -> Result<(), Error> {
        match self.strays().find(|stray| stray.may_matter) {
            Some(stray) => Err(JournalProblem::MayMatter(stray.reason.clone()).at(&stray.path)),
            None => Ok(()),
        }
    }

    /// Fails if a dispute, an unreadable file or damage blocks the total. It does not check that
    /// every chunk is done.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.records.check()?;
        self.refuse_strays()?;
        match self.records.open_damage().next() {
            Some(damage) => Err(JournalProblem::Damaged { line: damage.line }.at(&damage.path)),
            None => Ok(()),
        }
    }
}
