//! The commands that take a count further.

use std::path::{Path, PathBuf};

use queens::{Gap, Journals, ReadOptions};

use super::{escape, shell, units};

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
    words.join(" ")
}

/// The flags that make a run see all of `journals`, and add to them.
pub fn checkpoint(journals: &Journals) -> String {
    let sources = journals.sources();
    checkpoint_with(journals.folder().unwrap_or(&sources[0]), sources)
}

/// The flags that make a run write to `target`, and read the rest of `sources`.
fn checkpoint_with<'a>(target: &Path, sources: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let is_inside = |path: &Path| {
        !path.is_dir() && Path::new(".").join(path).parent() == Some(&Path::new(".").join(target))
    };
    let others = sources.into_iter().filter(|path| *path != target && !is_inside(path));
    let others = others.map(|path| format!(" --with {}", shell::path(path)));
    format!("--checkpoint {}{}", shell::path(target), String::from_iter(others))
}

/// Why some recorded chunks do not count, if any do not.
pub fn doubts(journals: &Journals) -> Option<String> {
    let chunks = journals.chunks_in_doubt();
    let hosts: Vec<&str> = journals.faulty_hosts().collect();
    let gpus: Vec<String> = journals.faulty_gpus().map(|run| format!("the GPU of {run}")).collect();
    let chunks = Some(chunks)
        .filter(|&chunks| chunks > 0)
        .map(|chunks| units::plural(chunks, "recorded chunk"));
    if hosts.is_empty() && gpus.is_empty() {
        return chunks.map(|chunks| format!(
            "A second run must compute {chunks}, since a damaged line may have been a drop or a record that disagreed, \
             or a GPU has failed a check. Restoring such a line from a copy would do as well."
        ));
    }
    let chunks = chunks.map_or(String::new(), |chunks| format!(", as {chunks} must now be"));
    let others = if gpus.is_empty() { "Other hosts have" } else { "Other hardware has" };
    let faulty: Vec<&str> = hosts.into_iter().chain(gpus.iter().map(String::as_str)).collect();
    Some(format!(
        "{others} overruled {}, so count elsewhere{chunks}.",
        escape::line(&faulty.join(", "))
    ))
}

/// A command for each shard with missing chunks, and the paths that those write and that were not named.
pub fn supply(journals: &Journals) -> (Vec<String>, Vec<PathBuf>) {
    let (count, sources) = (count(journals), journals.sources());
    let unnamed = journals.folder().map(PathBuf::from).filter(|folder| !sources.contains(folder));
    let (mut commands, mut new) = (Vec::new(), Vec::from_iter(unnamed));
    let gaps = journals.gaps();
    let files = gaps
        .first()
        .filter(|_| journals.folder().is_none())
        .and_then(|gap| journals.files_by_shard(gap.shard));
    for Gap { shard, journal, .. } in gaps {
        let checkpoint = if journals.folder().is_some() {
            checkpoint(journals)
        } else {
            let journal = journal.unwrap_or_else(|| {
                let turn =
                    journals.symmetry().map_or(String::new(), |symmetry| format!("-{symmetry}"));
                new.push(unused(
                    journals,
                    &format!(
                        "n{:02}{turn}-shard-{}-of-{}",
                        journals.puzzle().n(),
                        shard.index(),
                        shard.total()
                    ),
                ));
                new[new.len() - 1].clone()
            });
            let is_needed = |path: &&PathBuf| {
                files
                    .as_ref()
                    .is_none_or(|files| files[shard.index() as usize - 1].contains(path.as_path()))
            };
            checkpoint_with(&journal, sources.iter().filter(is_needed))
        };
        let shard = if shard.total() == 1 { String::new() } else { format!(" --shard {shard}") };
        commands.push(format!("{count}{shard} {checkpoint}"));
    }
    (commands, new)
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
