//! The journal of a call that is computing: its records in memory, and a file that keeps up with them.
//!
//! Sync tools, editors and scratch purges replace, shorten and delete files that are open. So the
//! file is looked at now and then, and whatever it has lost is written again from memory.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::file::{JournalFile, Opening};
use super::line::{Dropped, Line, Record};
use super::lock::Lock;
use super::reader::refuse_special;
use super::transfer::supply;
use super::{Damage, Records};
use crate::base::{Error, Run, Shard};
use crate::count::PlanId;

/// The most that a power cut loses of finished work. A killed process loses none of it, because
/// each record goes to the system at once.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// Records, and the journal that holds them if there is one.
pub(crate) struct Checkpoint<'a> {
    /// What is counted. A journal may have chosen the plan.
    pub(crate) id: PlanId,
    pub(crate) records: Records,
    file: Option<JournalFile>,
    lock: Option<Lock>,
    synced: Instant,
    on_restore: Box<dyn Fn(&Path) + 'a>,
}

impl<'a> Checkpoint<'a> {
    /// One with no file.
    pub(crate) fn in_memory(id: PlanId) -> Self {
        let mut records = Records::default();
        records.start_source(Path::new("memory"));
        Self {
            id,
            records,
            file: None,
            lock: None,
            synced: Instant::now(),
            on_restore: Box::new(|_| ()),
        }
    }

    /// Locks and reads a journal. Records that disagree are all kept. `on_restore` hears whenever
    /// the file has had to be written again.
    pub(crate) fn open(
        path: &Path,
        opening: Opening<'_>,
        on_damage: &dyn Fn(&Damage),
        on_restore: impl Fn(&Path) + 'a,
    ) -> Result<Self, Error> {
        refuse_special(path)?;
        let (lock, mut records) = (Some(Lock::take(path)?), Records::default());
        records.start_source(path);
        let file = JournalFile::open(path, opening, on_damage, |line| records.add(line))?;
        records.settle();
        let id = file.headers.id().clone();
        Ok(Self {
            id,
            records,
            file: Some(file),
            lock,
            synced: Instant::now(),
            on_restore: Box::new(on_restore),
        })
    }

    /// Checks that records can be written. If they will belong to a shard, it notes which.
    pub(crate) fn begin(&mut self, shard: Option<Shard>) -> Result<(), Error> {
        let Some(file) = &mut self.file else { return Ok(()) };
        file.check_writable()?;
        file.append(shard.filter(|&shard| shard != file.shard).map(Line::Shard))
    }

    /// Adds a record of `run`. The line that describes a run is written only with its first record,
    /// so that opening a finished journal leaves no trace in it.
    pub(crate) fn add(&mut self, run: &Run, record: Record) -> Result<(), Error> {
        if !self.records.runs.contains_key(&run.id) {
            self.append(Line::Run(Box::new(run.clone())))?;
        }
        self.append(Line::Record(record))
    }

    /// Says that some records are no longer to be used.
    pub(crate) fn drop_records(&mut self, dropped: Dropped) -> Result<(), Error> {
        self.append(Line::Drop(dropped))
    }

    fn append(&mut self, line: Line) -> Result<(), Error> {
        self.records.add(line.clone());
        match &mut self.file {
            // What was copied over the journal may be someone's file, and must not be added to.
            Some(file) if !file.has_its_length() => self.restore(),
            Some(file) => file.append([line]),
            None => Ok(()),
        }
    }

    /// Syncs, unless it has just done so.
    pub(crate) fn sync_if_due(&mut self) -> Result<(), Error> {
        if self.synced.elapsed() < SYNC_INTERVAL { Ok(()) } else { self.sync() }
    }

    /// Makes sure that the journal's path has every record, on disk.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        self.synced = Instant::now();
        let Some(file) = &mut self.file else { return Ok(()) };
        let synced = file.sync();
        // On NFS a file that was deleted elsewhere also fails to sync.
        if file.is_intact() { synced } else { self.restore() }
    }

    /// Puts every record back at the journal's path, or beside whatever has taken its place.
    fn restore(&mut self) -> Result<(), Error> {
        let Some(JournalFile { path, shard, .. }) = self.file.take() else { return Ok(()) };
        self.records.settle();
        // The lock's file may be gone as well. If the folder cannot be made, the opening says why.
        self.lock = None;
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
        refuse_special(path)?;
        self.lock = Some(Lock::take(path)?);
        self.file = Some(supply(&self.records, &self.id, path, true)?);
        self.begin(Some(shard))?;
        self.file.iter_mut().try_for_each(JournalFile::sync)
    }
}

/// `STEM.saved-K.journal`, which a merge of the folder will find.
fn unused_name_beside(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number: u64| path.with_extension(format!("saved-{number}.journal")));
    names.find(|name| name.symlink_metadata().is_err()).expect("a folder has only so many files")
}
