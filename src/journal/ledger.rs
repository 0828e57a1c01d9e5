//! The journals of a call that is computing: all that they hold in memory, and the file that it adds to.
//!
//! Sync tools, editors and scratch purges replace, shorten and delete files that are open. So that file is
//! looked at now and then, and whatever it has lost is appended again from memory.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::catalogue::{counts_in, identify};
use super::contents::{Contents, News};
use super::line::{Line, Record};
use super::names::{
    GROWING, Notice, finished_name, folder_of, is_folder, is_written_once, unique_name,
};
use super::records::ChunkRecords;
use super::warning::{Callback, Warning};
use super::writer::{Writer, failure, leave_notice};
use crate::base::{Error, JournalProblem, PlanVersion, Run, RunId, Shard};
use crate::count::PlanId;

/// The most that a power cut loses of finished work. A killed process loses none of it, because
/// each record goes to the system at once.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// Records, and the journal or the folder that keeps them if there is one.
pub(crate) struct Ledger {
    pub(crate) contents: Contents,
    /// The folder in which the call has a file of its own, or else the one journal that it adds to.
    checkpoint: Option<PathBuf>,
    /// It is opened for the first line, so that a call with nothing to do leaves no trace.
    writer: Option<Writer>,
    /// The number of the call's file among the sources of the records.
    source: usize,
    synced: Instant,
    on_warning: Callback<Warning>,
    /// The warnings about files that have been given.
    warned: HashSet<String>,
}

impl Ledger {
    /// A ledger of `id` that reads `others`, and keeps its own lines at `checkpoint` or else only in memory.
    pub(crate) fn open(
        id: &PlanId,
        checkpoint: Option<&Path>,
        others: &[PathBuf],
        on_warning: Callback<Warning>,
    ) -> Result<Self, Error> {
        match checkpoint {
            Some(path) if is_folder(path) => make_folder(path)?,
            // Making the file now finds a bad path before any work is done.
            Some(path) if !path.exists() => _ = Writer::open(id, path)?,
            Some(path) => {
                let found = identify(path).map_err(|problem| problem.at(path))?;
                if let Some(other) = found.filter(|found| found != id) {
                    return Err(other.is_not(id).at(path));
                }
            }
            None => {}
        }
        let paths: Vec<PathBuf> =
            checkpoint.map(Path::to_owned).into_iter().chain(others.to_vec()).collect();
        let mut contents = Contents::read(id, &paths)?;
        let source =
            contents.records.add_source(checkpoint.unwrap_or(Path::new("this call's memory")));
        let mut ledger = Self {
            contents,
            checkpoint: checkpoint.map(Path::to_owned),
            writer: None,
            source,
            synced: Instant::now(),
            on_warning,
            warned: HashSet::new(),
        };
        ledger.warn(true);
        Ok(ledger)
    }

    /// The count that a call with this `checkpoint` is to go on with: the board of `wanted`, under the plan of
    /// the journals that are there or among the `others`. It fails unless the call `allows` just one such plan.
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
        if found.is_empty() || checkpoint.is_dir() && others.iter().any(|path| path.is_file()) {
            found = Some(plans_in(others)).filter(|plans| !plans.is_empty()).unwrap_or(found);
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

    /// Whether it has any file, to which other calls may add.
    pub(crate) fn has_files(&self) -> bool {
        !self.contents.paths.is_empty()
    }

    /// Reads what other calls have added.
    pub(crate) fn poll(&mut self, thorough: bool) -> Result<News, Error> {
        let news = self.contents.poll(thorough)?;
        if thorough {
            self.warn(false);
        }
        Ok(news)
    }

    /// Gives each warning once. A last line that is torn is worth one only at the `start`, since others are writing.
    fn warn(&mut self, start: bool) {
        for warning in Warning::all_about(&self.contents) {
            let is_torn = matches!(&warning, Warning::Damage(damage) if damage.torn);
            if (start || !is_torn) && self.warned.insert(warning.to_string()) {
                self.on_warning.call(&warning);
            }
        }
    }

    /// Describes a `run` of this call. In a folder, the first gives the call's file its name.
    pub(crate) fn begin(&mut self, run: &Run) -> Result<(), Error> {
        self.contents.records.add_own_run(run.id);
        let mut name = run.work.map_or("count".to_owned(), |work| work.to_string());
        if let Some(shard) = run.shard.filter(|&shard| shard != Shard::WHOLE) {
            name += &format!("-{}-of-{}", shard.index(), shard.total());
        }
        self.open_writer(&name)?;
        self.append(Line::Run(Box::new(run.clone())))
    }

    fn open_writer(&mut self, name: &str) -> Result<(), Error> {
        if let (None, Some(checkpoint)) = (&self.writer, &self.checkpoint) {
            let path = match is_folder(checkpoint) {
                true => unique_name(checkpoint, self.contents.id().n, name, GROWING),
                false => checkpoint.clone(),
            };
            self.writer = Some(Writer::with_headers(self.contents.headers.clone(), &path)?);
        }
        Ok(())
    }

    /// Adds a line.
    pub(crate) fn append(&mut self, line: Line) -> Result<(), Error> {
        self.open_writer("count")?;
        let kept = self.contents.records.add(line.clone(), self.source);
        match &mut self.writer {
            Some(writer) if writer.has_its_lines() => writer.append([line])?,
            Some(_) => self.restore()?,
            None => {}
        }
        kept
    }

    /// Makes sure that the checkpoint has every line on disk, unless it has just done so.
    pub(crate) fn sync_if_due(&mut self) -> Result<(), Error> {
        if self.synced.elapsed() < SYNC_INTERVAL { Ok(()) } else { self.sync() }
    }

    fn sync(&mut self) -> Result<(), Error> {
        self.synced = Instant::now();
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let synced = writer.sync();
        // On NFS a file that was deleted elsewhere also fails to sync.
        if writer.is_in_place() { synced } else { self.restore() }
    }

    /// Syncs the call's file, and gives it its last name if it is the call's own.
    pub(crate) fn end(&mut self) -> Result<(), Error> {
        self.sync()?;
        let own =
            self.writer.take().filter(|writer| Some(&writer.path) != self.checkpoint.as_ref());
        if let Some(writer) = own {
            let last_name = finished_name(&writer.path);
            // Under its first name it is as good a journal.
            if writer.close_as(&last_name).is_ok() {
                self.contents.records.rename_source(self.source, &last_name);
            }
        }
        Ok(())
    }

    /// If the call has computed any chunk whose records disagree, leaves a notice of that in each of the `folders`.
    /// If it `hides_hosts`, that describes no other call's runs.
    pub(crate) fn leave_findings<'a>(
        &self,
        folders: impl IntoIterator<Item = &'a Path>,
        hides_hosts: bool,
    ) -> Result<(), Error> {
        let records = &self.contents.records;
        let contested = records
            .contested()
            .filter(|chunk| chunk.iter().any(|record| records.is_own(record.run)));
        let found: Vec<Record> = contested.flat_map(ChunkRecords::iter).collect();
        let calls = found
            .iter()
            .filter_map(|record| records.described(record.run))
            .flat_map(|run| [run.id, run.call()]);
        let runs: BTreeSet<RunId> =
            calls.filter(|&run| !hides_hosts || records.is_own(run)).collect();
        let runs = runs.into_iter().flat_map(|run| records.lines_about(run));
        let lines: Vec<Line> = runs.chain(found.into_iter().map(Line::Record)).collect();
        let mut folders = folders.into_iter().filter(|_| !lines.is_empty());
        folders.try_for_each(|folder| {
            leave_notice(self.contents.id(), folder, Notice::Dispute, &lines)
        })
    }

    /// Gives the call's file the lines that it has lost. If something else has taken its place, that is left
    /// alone, and they go in a new file beside it.
    fn restore(&mut self) -> Result<(), Error> {
        let Some(Writer { path, .. }) = self.writer.take() else { return Ok(()) };
        let Contents { records, headers, .. } = &mut self.contents;
        records.settle();
        make_folder(folder_of(&path))?;
        let was_own = is_written_once(&path);
        let gather_in = |path: &Path| {
            let mut writer = Writer::with_headers(headers.clone(), path)?;
            writer.gather(records, &writer.read()?, |run| !was_own || records.is_own(run))?;
            Ok::<_, Error>(writer)
        };
        let beside = unique_name(folder_of(&path), headers.id().n, "saved", GROWING);
        let writer = gather_in(&path).or_else(|_| gather_in(&beside))?;
        self.on_warning.call(&Warning::Restored(writer.path.clone()));
        self.writer = Some(writer);
        Ok(())
    }
}

fn make_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|error| match path.components().as_path().is_file() {
        true => JournalProblem::NotAFolder.at(path),
        false => failure(path, error),
    })
}
