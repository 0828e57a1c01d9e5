//! The commands that take a count further.

use std::path::{Path, PathBuf};

use queens::evidence::Damage;
use queens::status::Gap;
use queens::{Error, JournalProblem, Journals, ReadOptions};

use super::{escape, shell, units};
use crate::cli::failure::Failure;

/// What to know of damage that may hide anything, besides the command that makes up for it.
pub const OF_DAMAGE: &str = "Nothing shows what the line said, so each chunk needs a second value. To be spared that, \
    put a sound copy in the file's place. If it can have had no drop and no dispute, give --accept-damage for --again.";

/// The start of a command that counts what `journals` do.
pub fn count(journals: &Journals) -> String {
    let mut words = vec![format!(
        "{} count {} --plan {}",
        shell::program(),
        journals.puzzle().n(),
        journals.plan()
    )];
    words.extend(shell::squares(journals.puzzle()));
    words.extend(journals.symmetry().map(|symmetry| format!("--symmetry {symmetry}")));
    // A command that was to keep host names out must not offer one that writes them.
    words.extend(
        std::env::args_os().any(|word| word == "--no-host").then(|| "--no-host".to_owned()),
    );
    words.join(" ")
}

/// The flags that make a run see all of `journals`, and add to them.
pub fn checkpoint(journals: &Journals) -> String {
    let target = journals.checkpoint();
    let is_inside = |path: &Path| {
        !path.is_dir() && Path::new(".").join(path).parent() == Some(&Path::new(".").join(target))
    };
    let others = journals.sources().iter().filter(|path| *path != target && !is_inside(path));
    let others = others.map(|path| format!(" --with {}", shell::path(path)));
    format!("--checkpoint {}{}", shell::path(target), String::from_iter(others))
}

/// The one command that settles the disputes of `journals`, makes up for their damage and computes what they lack.
pub fn go_on(journals: &Journals) -> String {
    let again = if journals.damage().any(Damage::may_hide_anything) { " --again" } else { "" };
    format!("{}{again} {}", count(journals), checkpoint(journals))
}

/// `error`, with that command if it is that a dispute or damage holds back the total of `journals`.
pub fn held_back(journals: &Journals, error: Error) -> Failure {
    let command = go_on(journals);
    match error {
        Error::Disagreement { .. } => Failure::Negative(format!(
            "{error}. This settles it, on another host if these have tried:\n  {command}"
        )),
        Error::Journal { problem: JournalProblem::Damaged { .. }, .. } => Failure::Unfinished(
            format!("{error}.{}\nTo go on, run:\n  {command}", doubts(journals)),
        ),
        other => other.into(),
    }
}

/// Why some records do not count or may be lacking, as lines that follow another.
pub fn doubts(journals: &Journals) -> String {
    let mut lines = Vec::new();
    let chunks = journals.chunks_in_doubt();
    for (run, needs_other) in journals.distrusted().filter(|_| chunks > 0) {
        let hardware = match run.host_or_alias() {
            _ if run.gpu.is_some() => format!("The GPU of {run}"),
            Some(host) => format!("The host {}", escape::line(host)),
            None => "A host with no name".to_owned(),
        };
        let remedy =
            if needs_other { "count elsewhere" } else { "a second run must confirm its work" };
        lines.push(format!("{hardware} has been outvoted or dropped, so {remedy}."));
    }
    if chunks > 0 {
        lines.push(format!(
            "The records of {} count only once another confirms them.",
            units::plural(chunks, "chunk")
        ));
    }
    lines.extend(journals.damage().any(Damage::may_hide_anything).then(|| OF_DAMAGE.to_owned()));
    lines.iter().map(|line| format!("\n{line}")).collect()
}

/// The commands that supply the missing chunks, and the paths that those write and that were not named. Shards that
/// lack nothing but work get a command each.
pub fn supply(journals: &Journals) -> (Vec<String>, Vec<PathBuf>) {
    let target = journals.checkpoint().to_owned();
    let mut new =
        Vec::from_iter(Some(target).filter(|target| !journals.sources().contains(target)));
    let gaps = journals.gaps();
    let has_trouble = journals.chunks_in_doubt() > 0 || journals.damage().next().is_some();
    let can_go_by_shard = journals.folder().is_some() || journals.has_journal_for_each_shard();
    if has_trouble || !can_go_by_shard || gaps.iter().all(|gap| gap.shard.total() == 1) {
        return (vec![go_on(journals)], new);
    }
    let (count, shared) = (count(journals), journals.folder().map(|_| checkpoint(journals)));
    let command = |Gap { shard, journal, .. }| {
        let checkpoint = shared.clone().unwrap_or_else(|| {
            let turn = journals.symmetry().map_or(String::new(), |symmetry| format!("-{symmetry}"));
            let stem = format!(
                "n{:02}{turn}-shard-{}-of-{}",
                journals.puzzle().n(),
                shard.index(),
                shard.total()
            );
            let path = journal.clone().unwrap_or_else(|| unused(journals, &stem));
            new.extend(journal.is_none().then(|| path.clone()));
            format!("--checkpoint {}", shell::path(&path))
        });
        format!("{count} --shard {shard} {checkpoint}")
    };
    (gaps.into_iter().map(command).collect(), new)
}

/// A path beside `journals` that starts with `stem`, and has no journal of another count.
fn unused(journals: &Journals, stem: &str) -> PathBuf {
    let path = |number: u32| {
        journals.sources()[0].with_file_name(if number == 1 {
            format!("{stem}.journal")
        } else {
            format!("{stem}-{number}.journal")
        })
    };
    let is_usable = |path: &PathBuf| {
        !path.exists()
            || Journals::read_disputed([path], &ReadOptions::new())
                .is_ok_and(|there| count(&there) == count(journals))
    };
    (1..).map(path).find(is_usable).expect("a folder has only so many files")
}
