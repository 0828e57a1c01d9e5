//! Writing to a folder of journals, with no lock.
//!
//! Each run writes a file of its own. That is named `….part.journal` while it grows, and loses the
//! `.part` when the run ends. So a finished name always has the same bytes, and copying one folder over
//! another cannot put an early copy of a file in the place of the whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::catalogue::Catalogue;
use super::file::{JournalFile, Opening, failure, sync_folder};
use super::line::Line;
use crate::base::{Error, JournalProblem, PlanVersion, RunId, Shard};
use crate::count::PlanId;

/// How long to wait, a hundred times at most, for another job to write the claim that it has just made.
const CLAIM_WAIT: Duration = Duration::from_millis(50);

/// Whether `path` stands for a folder: it is one, or ends in a slash.
pub(crate) fn is_folder(path: &Path) -> bool {
    let last = path.as_os_str().as_encoded_bytes().last();
    path.is_dir() || last.is_some_and(|&byte| std::path::is_separator(byte.into()))
}

/// The folder that `path` is, or is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    if is_folder(path) { path } else { parent.unwrap_or(Path::new(".")) }
}

/// A small journal that is read with every other in its folder, even with one that is named alone. So
/// what has been found out about a record also holds for the copies that lie beside it.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Notice {
    /// It has drops.
    Drop,
    /// It has the values that an audit computed for disputed chunks.
    Dispute,
}

impl Notice {
    /// Whether `path` is named as one is.
    pub(crate) fn is_at(path: &Path) -> bool {
        Self::size_at(path).is_some()
    }

    /// The board's size, if `path` is named as a notice is.
    pub(super) fn size_at(path: &Path) -> Option<u32> {
        name_parts(path).filter(|(_, what)| what.parse::<Notice>().is_ok()).map(|(n, _)| n)
    }
}

/// Whether `path` is named as the files that one call writes into a folder are. No run may add to such a file.
pub(crate) fn is_written_once(path: &Path) -> bool {
    name_parts(path).is_some()
}

/// The size, and what the file is, if `path` is a [`unique_name`].
fn name_parts(path: &Path) -> Option<(u32, &str)> {
    let (name, _compression) = path.file_name()?.to_str()?.split_once(".journal")?;
    let (size, rest) = name.strip_prefix('n')?.split_once('-')?;
    let (what, id) = rest.trim_end_matches(".part").rsplit_once('-')?;
    size.parse().ok().zip(id.parse::<RunId>().ok().map(|_| what))
}

/// A name in `folder` that no other file has or will have. It starts with the size, and then `what`.
pub(super) fn unique_name(folder: &Path, id: &PlanId, what: &str, ending: &str) -> PathBuf {
    folder.join(format!("n{:02}-{what}-{}{ending}", id.n, RunId::random()))
}

/// The file of one run.
pub(super) struct OwnFile {
    folder: PathBuf,
    id: PlanId,
    what: String,
    file: JournalFile,
    /// All that it should hold, in case it is lost.
    lines: Vec<Line>,
}

impl OwnFile {
    /// Starts a journal of `id` in `folder`, for a run that does `work` on `shard`.
    pub(super) fn create(
        folder: &Path,
        id: &PlanId,
        work: &str,
        shard: Shard,
    ) -> Result<Self, Error> {
        let what = match shard {
            Shard::WHOLE => work.to_owned(),
            _ => format!("{work}-{}-of-{}", shard.index(), shard.total()),
        };
        let file = start(folder, id, &what)?;
        Ok(Self { folder: folder.to_owned(), id: id.clone(), what, file, lines: Vec::new() })
    }

    /// Appends `line`. If the file has been lost or changed, it says where it has put everything instead.
    pub(super) fn append(&mut self, line: Line) -> Result<Option<&Path>, Error> {
        self.lines.push(line.clone());
        if self.file.has_its_length() {
            self.file.append([line]).map(|()| None)
        } else {
            self.restore()
        }
    }

    /// Makes sure that the folder has every line, on disk. It says where, if that is a new file.
    pub(super) fn sync(&mut self) -> Result<Option<&Path>, Error> {
        let synced = self.file.sync();
        if self.file.is_intact() { synced.map(|()| None) } else { self.restore() }
    }

    /// Whatever has the old name now is left alone, since the folder is the union of its files.
    fn restore(&mut self) -> Result<Option<&Path>, Error> {
        self.file = start(&self.folder, &self.id, &self.what)?;
        self.file.append(self.lines.iter().cloned())?;
        self.file.sync()?;
        Ok(Some(&self.file.path))
    }

    /// Gives the file its last name, which it returns. It must have been synced.
    pub(super) fn seal(self) -> PathBuf {
        let part = self.file.path.clone();
        drop(self.file);
        let sealed = part.with_extension("").with_extension("journal");
        // Under its first name it is as good a journal.
        if fs::rename(&part, &sealed).is_err() {
            return part;
        }
        sync_folder(&sealed);
        sealed
    }
}

fn start(folder: &Path, id: &PlanId, what: &str) -> Result<JournalFile, Error> {
    fs::create_dir_all(folder).map_err(|error| failure(folder, error))?;
    let path = unique_name(folder, id, what, ".part.journal");
    JournalFile::open(&path, Opening::Exactly(id), Ok(()), &|_| (), |_| Ok(()))
}

/// A job's word that it is about to start the first journal of a board in a folder, under some plan.
/// It is withdrawn when dropped, which must be after that journal is there.
pub(super) struct Claim(PathBuf);

impl Drop for Claim {
    fn drop(&mut self) {
        // One that is left behind is looked at only while the board has no journal.
        let _ = fs::remove_file(&self.0);
    }
}

/// The count that a run in `folder` is to go on with: the board of `wanted`, under the plan of the
/// journals that are there. If there are none, jobs that start together agree through a [`Claim`].
pub(super) fn agree_on_plan(
    folder: &Path,
    catalogue: &mut Catalogue,
    wanted: &PlanId,
    allows: &dyn Fn(PlanVersion) -> bool,
) -> Result<(PlanId, Option<Claim>), Error> {
    let plans = |catalogue: &Catalogue| -> Vec<PlanVersion> {
        let counts = catalogue.counts().into_iter();
        counts.filter(|(id, _)| id.has_board_of(wanted)).map(|(id, _)| id.version).collect()
    };
    let (mut found, mut claim) = (plans(catalogue), None);
    if found.is_empty() && !wanted.is_constrained() {
        let path = folder.join(format!(".n{:02}.plan", wanted.n));
        let claimed =
            make_or_read_claim(&path, wanted.version).map_err(|error| failure(folder, error))?;
        if claimed.is_none() {
            claim = Some(Claim(path));
        }
        // An earlier claim may have come and gone since the folder was listed. Its journal may have been
        // empty then, and may be changing its name now.
        *catalogue = catalogue.afresh()?;
        found = plans(catalogue);
        found.extend(claimed.filter(|_| found.is_empty()));
    }
    let allowed: Vec<PlanVersion> = found.iter().copied().filter(|&plan| allows(plan)).collect();
    let with = |version: PlanVersion| PlanId { version, ..wanted.clone() };
    match (&found[..], &allowed[..]) {
        ([], _) => Ok((wanted.clone(), claim)),
        (_, &[plan]) => Ok((with(plan), claim)),
        (&[plan, ..], []) => Err(with(plan).is_not(wanted).at(folder)),
        _ => Err(JournalProblem::SeveralPlans(allowed).at(folder)),
    }
}

/// Claims `plan`, or gives the plan of the claim that is there. Making a file that must be new is atomic
/// on NFS and Lustre too.
fn make_or_read_claim(path: &Path, plan: PlanVersion) -> io::Result<Option<PlanVersion>> {
    for _ in 0..100 {
        match File::create_new(path) {
            Ok(mut file) => return writeln!(file, "{plan}").map(|()| None),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) => {}
        }
        if let Some(claimed) =
            fs::read_to_string(path).ok().and_then(|text| text.trim().parse().ok())
        {
            return Ok(Some(claimed));
        }
        std::thread::sleep(CLAIM_WAIT);
    }
    // Its maker died before it could write, so the claim is taken over.
    fs::write(path, format!("{plan}\n")).map(|()| None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::Problem;

    #[test]
    fn a_claim_stands_until_its_own_job_withdraws_it() {
        let folder = tempfile::tempdir().unwrap();
        let agree = |plan: PlanVersion| {
            let catalogue = &mut Catalogue::new(&[folder.path().to_owned()]).unwrap();
            let wanted = Problem::new(14).plan(plan).id().unwrap();
            let (id, claim) = agree_on_plan(folder.path(), catalogue, &wanted, &|_| true).unwrap();
            (id.version, claim)
        };
        let first = agree(PlanVersion::Colour1);
        assert_eq!([(); 2].map(|()| agree(PlanVersion::Colour3).0), [PlanVersion::Colour1; 2]);
        drop(first);
        assert_eq!(agree(PlanVersion::Colour3).0, PlanVersion::Colour3);
    }
}
