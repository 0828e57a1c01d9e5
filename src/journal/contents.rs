//! All that some files and folders have of one count, kept up to date as runs add to them.
//!
//! A file that is named must be a journal of the count. A folder may hold anything: other counts are left
//! alone, and what cannot be read is reported.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::catalogue::{identify, refuse_special};
use super::damage::{Damage, Loss};
use super::header::Headers;
use super::line::Line;
use super::names::{
    folder_of, is_compressed, is_growing, is_notice, is_written_once, journals_in, name_parts,
};
use super::reader::{Reader, Section};
use super::records::Records;
use crate::base::{Error, JournalProblem};
use crate::count::{Chunk, PlanId};

/// How often the folders are listed again while new files keep appearing in them.
const MOST_LISTINGS: usize = 20;
/// The polls between two looks at a file are about those since it last changed, over this.
const PATIENCE: u64 = 8;
/// A file whose call has ended is treated as if it had not changed for so many polls.
const LONG_AGO: u64 = 1000;

/// Something in a folder that was passed over.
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
}

/// One file.
#[derive(Debug)]
struct Entry {
    reader: Reader,
    is_named: bool,
    /// Whether it is named, starts with the count's own header, and is no one call's own file.
    can_grow: bool,
    /// Its number among the sources of the records.
    source: usize,
    /// Its length and its time of change, when it was last read.
    stamp: Option<(u64, SystemTime)>,
    /// The polls since then.
    quiet_polls: u64,
    stray: Option<Stray>,
}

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

/// What a poll has found.
#[derive(Default)]
pub(crate) struct News {
    /// Whether there is any line that may change what is to be done.
    pub(crate) has_changed: bool,
    /// The chunks of the records that other calls have added.
    pub(crate) chunks: Vec<Chunk>,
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
            self.entries.push(Entry {
                reader: Reader::new(&path, Section::Unknown),
                is_named,
                can_grow: false,
                source: self.records.add_source(&path),
                stamp: None,
                quiet_polls: 0,
                stray: None,
            });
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
    /// it looks at a file the less often the longer that has stayed the same.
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
                entry.quiet_polls += 1;
                if thorough
                    || entry.quiet_polls == 1
                    || entry
                        .quiet_polls
                        .is_multiple_of((1 + entry.quiet_polls / PATIENCE).next_power_of_two())
                {
                    entry.poll(thorough, &self.headers, &mut self.records, &mut news)?;
                }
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
        let entries =
            self.entries.iter().filter(|entry| entry.stamp.is_some() && entry.stray.is_none());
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

impl Entry {
    /// Reads the file if it has changed. What is wrong with a file that was not named makes it a stray.
    fn poll(
        &mut self,
        thorough: bool,
        headers: &Headers,
        records: &mut Records,
        news: &mut News,
    ) -> Result<(), Error> {
        let path = self.reader.path.clone();
        let is_first = self.stamp.is_none() && self.stray.is_none() && !self.reader.is_ours;
        let outcome = self.read(thorough, headers, records, news);
        let problem = match outcome {
            Ok(()) => return Ok(()),
            Err(Error::Journal { problem, .. }) if !(self.is_named && is_first) => problem,
            Err(error) => return Err(error),
        };
        self.stamp = None;
        self.stray = None;
        if matches!(&problem, JournalProblem::Io(error) if is_gone(error))
            && path.symlink_metadata().is_err()
        {
            self.quiet_polls = self.quiet_polls.max(LONG_AGO);
            return Ok(());
        }
        let is_other_size = name_parts(&path).is_some_and(|(n, _)| n != headers.id().n);
        let could_be_read = match &problem {
            JournalProblem::Io(error) => error.kind() != ErrorKind::IsADirectory,
            other => matches!(other, JournalProblem::Newer(_) | JournalProblem::Compressed),
        };
        self.stray = Some(Stray {
            path,
            reason: problem.to_string(),
            may_matter: could_be_read && !is_other_size,
        });
        Ok(())
    }

    fn read(
        &mut self,
        thorough: bool,
        headers: &Headers,
        records: &mut Records,
        news: &mut News,
    ) -> Result<(), Error> {
        let path = &self.reader.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(path);
        refuse_special(path).map_err(|problem| problem.at(path))?;
        // Unlike a bare look at its length, opening a file makes NFS ask the server.
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let changed = metadata.modified().unwrap_or(SystemTime::now());
        // A client of NFS may see zeros for a moment where another is writing, so damage is read again.
        let may_have_healed = thorough && !self.reader.damage.is_empty();
        if self.stamp == Some((metadata.len(), changed)) && !may_have_healed {
            return Ok(());
        }
        if may_have_healed || !self.reader.can_go_on_in(&file) {
            let section = self.first_section(headers).map_err(|problem| problem.at(path))?;
            self.reader = Reader::new(path, section);
        }
        self.reader.read_on(&file, headers, &mut |line| {
            if line.run().is_some_and(|run| records.is_own(run)) {
                return Ok(());
            }
            news.has_changed |= !matches!(line, Line::Header(_) | Line::Shard(_));
            if let Line::Record(record) = &line {
                news.chunks.extend((!thorough).then_some(record.chunk));
            }
            records.add(line, self.source)
        })?;
        records.set_time_of_change(self.source, changed);
        self.stamp = Some((metadata.len(), changed));
        self.quiet_polls = if is_written_once(path) && !is_growing(path) { LONG_AGO } else { 0 };
        self.stray = None;
        if !self.reader.is_ours && !self.reader.damage.is_empty() {
            let is_other_size = name_parts(path).is_some_and(|(n, _)| n != headers.id().n);
            if is_other_size || !(self.reader.may_be_journal || is_notice(path)) {
                return Err(JournalProblem::NotAJournal.at(path));
            }
        }
        Ok(())
    }

    /// What the file's first line is of.
    fn first_section(&mut self, headers: &Headers) -> Result<Section, JournalProblem> {
        match identify(&self.reader.path) {
            Ok(Some(id)) if headers.id().includes(&id) => {
                self.can_grow =
                    self.is_named && id == *headers.id() && !is_written_once(&self.reader.path);
                Ok(Section::Ours)
            }
            Ok(Some(id)) if self.is_named => Err(id.is_not(headers.id())),
            Ok(Some(_)) => Ok(Section::Other),
            Ok(None) => Ok(Section::Empty),
            Err(JournalProblem::NotAJournal) if is_compressed(&self.reader.path) => {
                Err(JournalProblem::Compressed)
            }
            Err(JournalProblem::NotAJournal | JournalProblem::DamagedHeader) if !self.is_named => {
                Ok(Section::Unknown)
            }
            Err(problem) => Err(problem),
        }
    }
}

/// Whether `error` is what reading a deleted file gives, on a local disk or over NFS.
fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}
