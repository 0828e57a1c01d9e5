//! The journal of a call that is computing: its records in memory, and a file that keeps up with them.
//!
//! Sync tools, editors and scratch purges replace, shorten and delete files that are open. So the
//! file is looked at now and then, and whatever it has lost is written again from memory.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::catalogue::{Catalogue, Contents};
use super::file::{JournalFile, Opening, failure};
use super::folder::{Claim, OwnFile, agree_on_plan, is_folder};
use super::line::Line;
use super::lock::Lock;
use super::reader::refuse_special;
use super::records::IN_MEMORY;
use super::transfer::supply;
use super::{Damage, Records, Stray};
use crate::base::{Error, JournalProblem, Run, Shard, Work};
use crate::count::PlanId;

/// The most that a power cut loses of finished work. A killed process loses none of it, because
/// each record goes to the system at once.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// Records, and the journal or the folder that holds them if there is one.
pub(crate) struct Ledger<'a> {
    /// What is counted. A journal may have chosen the plan.
    pub(crate) id: PlanId,
    pub(crate) records: Records,
    /// The files of a folder that were passed over.
    pub(crate) strays: Vec<Stray>,
    store: Store,
    synced: Instant,
    on_restore: Box<dyn Fn(&Path) + 'a>,
}

enum Store {
    Memory,
    /// A journal that many runs write in turn.
    File {
        file: JournalFile,
        _lock: Lock,
    },
    /// A folder, in which this run has a file of its own once it has begun.
    Folder {
        path: PathBuf,
        has_count: bool,
        claim: Option<Claim>,
        own: Option<OwnFile>,
    },
}

impl<'a> Ledger<'a> {
    /// One with no file.
    pub(crate) fn in_memory(id: PlanId) -> Self {
        let mut records = Records::default();
        records.start_source(Path::new(IN_MEMORY));
        let (strays, on_restore) = (Vec::new(), Box::new(|_: &Path| ()));
        Self { id, records, strays, store: Store::Memory, synced: Instant::now(), on_restore }
    }

    /// Reads a folder, or locks and reads a journal, and also reads `others`. Records that disagree are all
    /// kept. `on_restore` hears whenever the file has had to be written again.
    pub(crate) fn open(
        path: &Path,
        others: &[PathBuf],
        opening: Opening<'_>,
        on_damage: &dyn Fn(&Damage),
        on_restore: impl Fn(&Path) + 'a,
    ) -> Result<Self, Error> {
        let opened = if is_folder(path) {
            Self::in_folder(path, others, opening, on_damage)?
        } else {
            refuse_special(path).map_err(|problem| problem.at(path))?;
            let (lock, mut records) = (Lock::take(path)?, Records::default());
            records.start_source(path);
            let file = JournalFile::open(path, opening, lock.is_held(), on_damage, |line| {
                records.add(line)
            })?;
            let (id, own) = (file.headers.id().clone(), [path.to_owned()]);
            let others: Vec<PathBuf> =
                others.iter().filter(|&other| other != path).cloned().collect();
            let mut catalogue = Catalogue::new(&others)?.with_notices_beside(&own);
            let Contents { mut records, strays, .. } =
                catalogue.read_into(records, &id, on_damage)?;
            records.start_source(path);
            records.sources = [&own, &others[..]].concat();
            Self {
                records,
                strays,
                store: Store::File { file, _lock: lock },
                ..Self::in_memory(id)
            }
        };
        Ok(Self { on_restore: Box::new(on_restore), ..opened })
    }

    fn in_folder(
        path: &Path,
        others: &[PathBuf],
        opening: Opening<'_>,
        on_damage: &dyn Fn(&Damage),
    ) -> Result<Self, Error> {
        std::fs::create_dir_all(path).map_err(|error| failure(path, error))?;
        let mut catalogue = Catalogue::new(&[&[path.to_owned()], others].concat())?;
        let (id, claim) = match opening {
            Opening::Resume(id, allows) => agree_on_plan(path, &mut catalogue, id, allows)?,
            Opening::Exactly(id) => (id.clone(), None),
        };
        let Contents { mut records, summaries, strays } = catalogue.read(&id, on_damage)?;
        records.start_source(path);
        let has_count = summaries.iter().any(|summary| summary.symmetry == id.symmetry);
        let store = Store::Folder { path: path.to_owned(), has_count, claim, own: None };
        Ok(Self { records, strays, store, ..Self::in_memory(id) })
    }

    /// Whether it is a folder that has no journal of the count yet.
    pub(crate) fn is_new_folder(&self) -> bool {
        matches!(self.store, Store::Folder { has_count: false, .. })
    }

    /// Checks that records can be written.
    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        if let Store::File { file, .. } = &self.store { file.check_writable() } else { Ok(()) }
    }

    /// Notes the shard that a journal is for, which it keeps even if no run begins.
    pub(crate) fn set_shard(&mut self, shard: Shard) -> Result<(), Error> {
        match &mut self.store {
            Store::File { file, .. } if file.shard != shard => file.append([Line::Shard(shard)]),
            _ => Ok(()),
        }
    }

    /// Starts to record `run`.
    pub(crate) fn begin(&mut self, run: &Run) -> Result<(), Error> {
        if let Store::Folder { path, claim, own, .. } = &mut self.store {
            let (work, shard) =
                (run.work.unwrap_or(Work::Count), run.shard.unwrap_or(Shard::WHOLE));
            *own = Some(OwnFile::create(path, &self.id, &work.to_string(), shard)?);
            *claim = None;
        }
        self.append(Line::Run(Box::new(run.clone())))
    }

    /// Adds a line. In a folder, a run must have begun.
    pub(crate) fn append(&mut self, line: Line) -> Result<(), Error> {
        let kept = self.records.add(line.clone());
        match &mut self.store {
            // What was copied over the journal may be someone's file, and must not be added to.
            Store::File { file, .. } if !file.has_its_length() => self.restore()?,
            Store::File { file, .. } => file.append([line])?,
            Store::Folder { own: Some(own), .. } => {
                own.append(line)?.into_iter().for_each(&self.on_restore)
            }
            Store::Folder { .. } | Store::Memory => {}
        }
        kept
    }

    /// Syncs, unless it has just done so.
    pub(crate) fn sync_if_due(&mut self) -> Result<(), Error> {
        if self.synced.elapsed() < SYNC_INTERVAL { Ok(()) } else { self.sync() }
    }

    /// Makes sure that the journal's path has every record, on disk.
    fn sync(&mut self) -> Result<(), Error> {
        self.synced = Instant::now();
        match &mut self.store {
            Store::File { file, .. } => {
                let synced = file.sync();
                // On NFS a file that was deleted elsewhere also fails to sync.
                if file.is_intact() { synced } else { self.restore() }
            }
            Store::Folder { own: Some(own), .. } => {
                own.sync().map(|path| path.into_iter().for_each(&self.on_restore))
            }
            Store::Folder { .. } | Store::Memory => Ok(()),
        }
    }

    /// Syncs what has been added, and brings it into the answers of the records.
    pub(crate) fn end(&mut self) -> Result<(), Error> {
        let synced = self.sync();
        if let Store::Folder { own, .. } = &mut self.store
            && let Some(own) = own.take()
        {
            self.records.rename_source(&own.seal());
        }
        self.records.settle();
        synced
    }

    /// Puts every record back at the journal's path, or beside whatever has taken its place.
    fn restore(&mut self) -> Result<(), Error> {
        // The lock goes too, since its file may be gone as well.
        let store = std::mem::replace(&mut self.store, Store::Memory);
        let Store::File { file: JournalFile { path, shard, .. }, _lock: lock } = store else {
            return Ok(());
        };
        drop(lock);
        self.records.settle();
        // If the folder cannot be made, the opening says why.
        let _ = path.parent().map(std::fs::create_dir_all);
        let Err(error) = self.reopen(&path, shard) else {
            (self.on_restore)(&path);
            return Ok(());
        };
        let saved_in = unused_name_beside(&path);
        self.reopen(&saved_in, shard)?;
        let reason = match error {
            Error::Journal { problem, .. } => problem.to_string(),
            other => other.to_string(),
        };
        Err(Error::Displaced { path, reason, saved_in })
    }

    fn reopen(&mut self, path: &Path, shard: Shard) -> Result<(), Error> {
        refuse_special(path).map_err(|problem: JournalProblem| problem.at(path))?;
        let lock = Lock::take(path)?;
        let mut file = supply(&self.records, &self.id, path, lock.is_held())?;
        file.append((file.shard != shard).then_some(Line::Shard(shard)))?;
        file.sync()?;
        self.store = Store::File { file, _lock: lock };
        Ok(())
    }
}

/// `STEM.saved-K.journal`, which a merge of the folder will find.
fn unused_name_beside(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number: u64| path.with_extension(format!("saved-{number}.journal")));
    names.find(|name| name.symlink_metadata().is_err()).expect("a folder has only so many files")
}
