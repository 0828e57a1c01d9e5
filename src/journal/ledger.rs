//! The journals of a library call that computes chunks: their contents in memory, and the file that
//! the call appends to.
//!
//! Sync tools, editors and purges of scratch disks can replace, truncate or delete a file while it
//! is open. So the file is checked at every append and every sync, and whatever it has lost is
//! appended again from memory.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::catalogue::{check_identity, counts_in};
use super::contents::{Contents, Updates};
use super::line::{Line, Record};
use super::names::{
    GROWING_SUFFIX, Notice, finished_name, folder_of, has_unique_name, is_folder, unique_name,
};
use super::records::ChunkRecords;
use super::warning::{Callback, Warning};
use super::writer::{Writer, open_error, write_notice};
use crate::base::{Error, JournalProblem, PlanVersion, Run, RunId, Shard};
use crate::count::PlanId;

/// The time between two syncs, which is the most finished work that a power cut can lose. A killed
/// process loses none, because each record is handed to the operating system at once.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// The records of a count in memory, and the checkpoint that stores them if there is one.
pub(crate) struct Ledger {
    pub(crate) contents: Contents,
    /// The folder in which the call has a file of its own, or else the one journal that the call
    /// appends to.
    checkpoint: Option<PathBuf>,
    /// The call's file. It is opened when the first line is written, so that a call with nothing to
    /// do leaves no file in a folder.
    writer: Option<Writer>,
    /// The number of the call's file among the sources of the records.
    source: usize,
    /// The time of the last sync.
    last_sync: Instant,
    on_warning: Callback<Warning>,
    /// The text of each warning about the files that has already been given.
    warned: HashSet<String>,
}

impl Ledger {
    /// Reads the count `id` from `checkpoint` and from `others`. New lines go to `checkpoint`, or
    /// stay in memory if there is none.
    pub(crate) fn open(
        id: &PlanId,
        checkpoint: Option<&Path>,
        others: &[PathBuf],
        on_warning: Callback<Warning>,
    ) -> Result<Self, Error> {
        match checkpoint {
            Some(path) if is_folder(path) => make_folder(path)?,
            // Creating the file here finds a bad path before any work is done.
            Some(path) if !path.exists() => _ = Writer::open(id, path)?,
            Some(path) => _ = check_identity(path, id)?,
            None => {}
        }
        let paths: Vec<PathBuf> =
            checkpoint.map(Path::to_owned).into_iter().chain(others.to_vec()).collect();
        let mut contents = Contents::read(id, &paths)?;
        let source_name = checkpoint.unwrap_or(Path::new("this process's memory"));
        let source = contents.records.add_source(source_name);
        let mut ledger = Self {
            contents,
            checkpoint: checkpoint.map(Path::to_owned),
            writer: None,
            source,
            last_sync: Instant::now(),
            on_warning,
            warned: HashSet::new(),
        };
        ledger.warn(true);
        Ok(ledger)
    }

    /// Returns the count that a call with this `checkpoint` is to continue: the board of `wanted`,
    /// under the plan of the journals that already exist.
    ///
    /// Those journals are the checkpoint's. They are those of `others` if the checkpoint has none,
    /// or if it is a folder and a file is named among `others`. With no journals the result is
    /// `wanted`. Otherwise exactly one of their plans must pass `allows`.
    pub(crate) fn choose_plan(
        wanted: PlanId,
        allows: impl Fn(PlanVersion) -> bool,
        checkpoint: &Path,
        others: &[PathBuf],
    ) -> Result<PlanId, Error> {
        let plans_in = |paths: &[PathBuf]| -> Vec<PlanVersion> {
            let counts = counts_in(paths).unwrap_or_default().into_iter();
            counts.filter(|(id, _)| id.has_board_of(&wanted)).map(|(id, _)| id.version).collect()
        };
        let mut found = plans_in(&[checkpoint.to_owned()]);
        if found.is_empty() || (checkpoint.is_dir() && others.iter().any(|path| path.is_file())) {
            let of_others = plans_in(others);
            if !of_others.is_empty() {
                found = of_others;
            }
        }
        let allowed: Vec<PlanVersion> =
            found.iter().copied().filter(|&plan| allows(plan)).collect();
        let with = |version: PlanVersion| PlanId { version, ..wanted.clone() };
        match (&found[..], &allowed[..]) {
            ([], _) => Ok(wanted),
            (_, &[plan]) => Ok(with(plan)),
            (&[plan, ..], []) => Err(with(plan).is_not(&wanted).at(checkpoint)),
            _ => Err(JournalProblem::SeveralPlans(allowed).at(checkpoint)),
        }
    }

    /// Returns whether the ledger reads any file or folder, to which other processes may add.
    pub(crate) fn has_files(&self) -> bool {
        !self.contents.paths.is_empty()
    }

    /// Reads what other processes have added. Only a `thorough` poll checks every file, and gives
    /// warnings.
    pub(crate) fn poll(&mut self, thorough: bool) -> Result<Updates, Error> {
        let updates = self.contents.poll(thorough)?;
        if thorough {
            self.warn(false);
        }
        Ok(updates)
    }

    /// Gives each warning that has not been given yet. A torn last line is reported only
    /// `at_start`, since later on it is probably another process's write in progress.
    fn warn(&mut self, at_start: bool) {
        for warning in Warning::all_about(&self.contents) {
            let is_torn = matches!(&warning, Warning::Damage(damage) if damage.torn);
            if (at_start || !is_torn) && self.warned.insert(warning.to_string()) {
                self.on_warning.call(&warning);
            }
        }
    }

    /// Writes the description of a `run` of this call. In a folder, the call's file is named after
    /// its first run's work and shard.
    pub(crate) fn begin(&mut self, run: &Run) -> Result<(), Error> {
        self.contents.records.add_own_run(run.id);
        let mut name = run.work.map_or("count".to_owned(), |work| work.to_string());
        if let Some(shard) = run.shard.filter(|&shard| shard != Shard::WHOLE) {
            name += &format!("-{}-of-{}", shard.index(), shard.total());
        }
        self.open_writer(&name)?;
        self.append(Line::Run(Box::new(run.clone())))
    }

    /// Opens the call's file, unless it is open or there is no checkpoint. In a folder, `name`
    /// becomes part of the file's name.
    fn open_writer(&mut self, name: &str) -> Result<(), Error> {
        if let (None, Some(checkpoint)) = (&self.writer, &self.checkpoint) {
            let path = if is_folder(checkpoint) {
                unique_name(checkpoint, self.contents.id().n, name, GROWING_SUFFIX)
            } else {
                checkpoint.clone()
            };
            self.writer = Some(Writer::with_headers(self.contents.headers.clone(), &path)?);
        }
        Ok(())
    }

    /// Adds a line to the records in memory and to the call's file.
    pub(crate) fn append(&mut self, line: Line) -> Result<(), Error> {
        self.open_writer("count")?;
        // The line is written to the file even if there is no memory to keep it.
        let kept = self.contents.records.add(line.clone(), self.source);
        match &mut self.writer {
            Some(writer) if writer.has_its_lines() => writer.append([line])?,
            Some(_) => self.restore()?,
            None => {}
        }
        kept
    }

    /// Syncs the call's file, if [`SYNC_INTERVAL`] has passed since the last sync.
    pub(crate) fn sync_if_due(&mut self) -> Result<(), Error> {
        if self.last_sync.elapsed() < SYNC_INTERVAL { Ok(()) } else { self.sync() }
    }

    /// Syncs the call's file, and restores it if it has been deleted, renamed or replaced.
    fn sync(&mut self) -> Result<(), Error> {
        self.last_sync = Instant::now();
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let synced = writer.sync();
        // On NFS, a file that was deleted elsewhere also fails to sync. Restoring it fixes that
        // error.
        if writer.is_in_place() { synced } else { self.restore() }
    }

    /// Syncs and closes the call's file. A file that the call created in a folder gets its finished
    /// name.
    pub(crate) fn end(&mut self) -> Result<(), Error> {
        self.sync()?;
        let own =
            self.writer.take().filter(|writer| Some(&writer.path) != self.checkpoint.as_ref());
        if let Some(writer) = own {
            let finished = finished_name(&writer.path);
            // A failure to rename is harmless, since the file is a valid journal under either name.
            if writer.close_as(&finished).is_ok() {
                self.contents.records.rename_source(self.source, &finished);
            }
        }
        Ok(())
    }

    /// Writes a dispute notice in each of the `folders`, if this call has computed any chunk whose
    /// records disagree. The notice has all the records of those chunks, and describes their runs.
    /// With `hides_hosts` it describes only this call's runs, since other runs may name their
    /// hosts.
    pub(crate) fn write_dispute_notices<'a>(
        &self,
        folders: impl IntoIterator<Item = &'a Path>,
        hides_hosts: bool,
    ) -> Result<(), Error> {
        let records = &self.contents.records;
        let contested: Vec<Record> = records
            .contested()
            .filter(|chunk| chunk.iter().any(|record| records.is_own(record.run)))
            .flat_map(ChunkRecords::iter)
            .collect();
        if contested.is_empty() {
            return Ok(());
        }
        let runs: BTreeSet<RunId> = contested
            .iter()
            .filter_map(|record| records.described(record.run))
            .flat_map(|run| [run.id, run.call()])
            .filter(|&run| !hides_hosts || records.is_own(run))
            .collect();
        let descriptions = runs.into_iter().flat_map(|run| records.lines_about(run));
        let lines: Vec<Line> =
            descriptions.chain(contested.into_iter().map(Line::Record)).collect();
        for folder in folders {
            write_notice(self.contents.id(), folder, Notice::Dispute, &lines)?;
        }
        Ok(())
    }

    /// Appends to the call's file the lines that it has lost. If some other file has taken its
    /// name, that file is left alone, and the lines go to a new file beside it.
    fn restore(&mut self) -> Result<(), Error> {
        let Some(Writer { path, .. }) = self.writer.take() else { return Ok(()) };
        let Contents { records, headers, .. } = &mut self.contents;
        records.settle();
        make_folder(folder_of(&path))?;
        // A call's own file holds only its own runs, whereas a shared journal holds every run.
        let was_own = has_unique_name(&path);
        let restore_in = |path: &Path| {
            let mut writer = Writer::with_headers(headers.clone(), path)?;
            writer
                .append_missing(records, &writer.read()?, |run| !was_own || records.is_own(run))?;
            Ok::<_, Error>(writer)
        };
        let beside = unique_name(folder_of(&path), headers.id().n, "saved", GROWING_SUFFIX);
        let writer = restore_in(&path).or_else(|_| restore_in(&beside))?;
        self.on_warning.call(&Warning::Restored(writer.path.clone()));
        self.writer = Some(writer);
        Ok(())
    }
}

/// Creates the folder at `path`, with any missing parents.
fn make_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|error| {
        // Rebuilding the path from its components removes a final slash.
        if path.components().as_path().is_file() {
            JournalProblem::NotAFolder.at(path)
        } else {
            open_error(path, error)
        }
    })
}
