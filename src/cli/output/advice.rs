//! Advice on an unfinished, disputed or damaged count, and the commands that finish it.

use std::path::{Path, PathBuf};

use queens::evidence::Damage;
use queens::status::Gap;
use queens::{Error, JournalProblem, Journals, ReadOptions, Shard};

use super::{escape, provenance, shell, units};
use crate::cli::failure::Failure;

/// The user's choices when a line is so damaged that its contents are unknown.
pub const UNREADABLE_LINE: &str = "The damaged line cannot be recovered, and it may have been a \
    drop or a record that disputed another. To be safe, --again computes every chunk a second \
    time. To avoid that work, replace the file with an undamaged copy. Or, if you know that the \
    file had no drop and no dispute, give --accept-damage instead of --again.";

/// Writes the commands that take the count in some journals further.
#[derive(Clone, Copy)]
pub struct Advice<'a> {
    pub journals: &'a Journals,
    /// Whether the user gave `--no-host`. If so, no suggested count may record a host's name.
    pub no_host: bool,
}

/// How to compute the chunks that some journals lack.
pub struct MissingWork {
    /// The `count` commands to run.
    pub commands: Vec<String>,
    /// The paths that the commands write to and that the user has not named, which a later `merge`
    /// must read too.
    pub new_paths: Vec<PathBuf>,
}

impl Advice<'_> {
    /// Returns a `count` command for the journals' board, without the flags for a checkpoint.
    fn count_command(self, names_plan: bool) -> String {
        let journals = self.journals;
        let mut args = vec![format!("{} count {}", shell::program(), journals.puzzle().n())];
        if names_plan {
            args.push(format!("--plan {}", journals.plan()));
        }
        args.extend(shell::squares(journals.puzzle()));
        if let Some(symmetry) = journals.symmetry() {
            args.push(format!("--symmetry {symmetry}"));
        }
        if self.no_host {
            args.push("--no-host".to_owned());
        }
        args.join(" ")
    }

    /// Returns a `count` command with the further `flags`, which reads all the journals and adds
    /// its records to them.
    pub fn count_with(self, flags: &[&str]) -> String {
        let sources = self.journals.sources();
        let checkpoint = self.journals.checkpoint();
        // A checkpoint that holds this count and no other gives the run its plan.
        let names_plan = sources != [checkpoint] || provenance::is_older(self.journals.plan());
        let mut command = self.count_command(names_plan);
        for flag in flags {
            command += &format!(" {flag}");
        }
        command += &format!(" --checkpoint {}", shell::path(checkpoint));
        let is_in_checkpoint = |path: &Path| {
            let here = Path::new(".");
            !path.is_dir() && here.join(path).parent() == Some(&here.join(checkpoint))
        };
        for path in sources {
            if path != checkpoint && !is_in_checkpoint(path) {
                command += &format!(" --with {}", shell::path(path));
            }
        }
        command
    }

    /// Returns the one command that settles the disputes, recomputes the chunks that damaged lines
    /// could affect, and computes the missing chunks.
    pub fn finishing_command(self) -> String {
        let needs_recount = self.journals.damage().any(Damage::may_hide_anything);
        self.count_with(if needs_recount { &["--again"] } else { &[] })
    }

    /// Converts `error` to a failure. If a dispute or a damaged line blocks the total, the message
    /// ends with the command that finishes the count.
    pub fn failure(self, error: Error) -> Failure {
        let command = self.finishing_command();
        match error {
            Error::Disagreement { .. } => Failure::Negative(format!(
                "{error}.\nTo settle the dispute, run this command. If these hosts have already \
                 tried, run it on another host:\n  {command}"
            )),
            Error::Journal { problem: JournalProblem::Damaged { .. }, .. } => Failure::Unfinished(
                format!("{error}.{}\nTo continue, run:\n  {command}", doubts(self.journals)),
            ),
            other => other.into(),
        }
    }

    /// Suggests a command for each unfinished shard if the count is split into shards, and no
    /// record is distrusted or damaged. Otherwise it suggests one command for the whole count.
    pub fn missing_work(self) -> MissingWork {
        let journals = self.journals;
        let mut new_paths = Vec::new();
        let checkpoint = journals.checkpoint().to_owned();
        if !journals.sources().contains(&checkpoint) {
            new_paths.push(checkpoint);
        }
        let gaps = journals.gaps();
        let has_doubts = journals.chunks_in_doubt() > 0 || journals.damage().next().is_some();
        let has_folder = journals.folder().is_some();
        let can_go_by_shard = has_folder || journals.has_journal_for_each_shard();
        if has_doubts || !can_go_by_shard || gaps.iter().all(|gap| gap.shard.total() == 1) {
            return MissingWork { commands: vec![self.finishing_command()], new_paths };
        }
        let mut commands = Vec::new();
        for Gap { shard, journal, .. } in gaps {
            if has_folder {
                commands.push(self.count_with(&[&format!("--shard {shard}")]));
                continue;
            }
            let path = match journal {
                Some(path) => path,
                None => {
                    let path = new_journal(journals, shard);
                    new_paths.push(path.clone());
                    path
                }
            };
            // A new journal cannot tell the run its plan, so the command must.
            let count = self.count_command(true);
            commands.push(format!("{count} --shard {shard} --checkpoint {}", shell::path(&path)));
        }
        MissingWork { commands, new_paths }
    }
}

/// Explains why some records of `journals` are distrusted or may be lost. Each sentence starts with
/// a line break, so that the text can be appended to a message.
pub fn doubts(journals: &Journals) -> String {
    let mut text = String::new();
    let chunks = journals.chunks_in_doubt();
    if chunks > 0 {
        for (run, needs_other_hardware) in journals.distrusted() {
            let hardware = match run.host_or_alias() {
                _ if run.gpu.is_some() => format!("The GPU of {run}"),
                Some(host) => format!("The host {}", escape::line(host)),
                None => "A host with no name".to_owned(),
            };
            let remedy = if needs_other_hardware {
                "its work must be computed again on other hardware"
            } else {
                "a second run must compute its work again"
            };
            text += &format!("\n{hardware} has lost a dispute or has been dropped, so {remedy}.");
        }
        text += &format!(
            "\nThe records of {} are distrusted, and do not count yet. `queens report` lists the \
             disputes and the drops, and `queens drop --undo` takes a drop back.",
            units::plural(chunks, "chunk")
        );
    }
    if journals.damage().any(Damage::may_hide_anything) {
        text += &format!("\n{UNREADABLE_LINE}");
    }
    text
}

/// Chooses a path beside `journals` for the journal of `shard`. The path is either unused or
/// already holds a journal of the same count.
fn new_journal(journals: &Journals, shard: Shard) -> PathBuf {
    let n = journals.puzzle().n();
    let symmetry = journals.symmetry().map_or(String::new(), |symmetry| format!("-{symmetry}"));
    let stem = format!("n{n:02}{symmetry}-shard-{}-of-{}", shard.index(), shard.total());
    let candidate = |number: u32| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        journals.sources()[0].with_file_name(format!("{stem}{suffix}.journal"))
    };
    let is_same_count = |other: Journals| {
        other.puzzle() == journals.puzzle()
            && other.symmetry() == journals.symmetry()
            && other.plan() == journals.plan()
    };
    let is_usable = |path: &PathBuf| {
        !path.exists()
            || Journals::read_disputed([path], &ReadOptions::new()).is_ok_and(is_same_count)
    };
    (1..).map(candidate).find(is_usable).expect("a folder has finitely many files")
}
