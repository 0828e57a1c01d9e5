//! `queens merge`.

use std::io;
use std::path::{Path, PathBuf};

use queens::{Gap, Journals, Options};

use crate::cli::args::flags::{NoHost, Output, Threads};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::table::Table;
use crate::cli::output::verdict::{CountRow, answer, verdict};
use crate::cli::output::{shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Add up the journals of one count, in any order and with any overlap
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens merge run/*.journal --output n24.journal")]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// Also gather every record in this journal, even if chunks are missing. What it already holds counts too
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    save_to: Option<PathBuf>,

    /// Give the count up to rotation and reflection
    #[arg(long)]
    unique: bool,

    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options().unique(args.unique), None)?;
    let mut paths = args.journals.paths()?;
    paths.extend(args.save_to.clone().filter(|path| path.exists() && !paths.contains(path)));
    let journals = journals::advised(
        &paths,
        Journals::read(
            &paths,
            &console.reporting_damage(Options::new().hide_host(args.host.no_host)),
        ),
    )?;
    if let Some(path) = &args.save_to {
        journals.append_to(path)?;
    }
    let progress = journals.progress();
    if !progress.is_complete() {
        let commands = commands(&journals, paths[0].parent().unwrap_or(Path::new(""))).join("\n  ");
        let done = units::progress(&progress);
        return Err(Failure::Unfinished(format!(
            "unfinished: {done}\nTo supply the missing chunks, run:\n  {commands}"
        )));
    }

    let title = journals::board(&journals);
    let count = supervisor.watch(&title, |options| journals.count(options))?;
    let written = Table::single(io::stdout(), args.output.format)
        .row_or_text(&CountRow::merged(&count), answer(&count));
    let (chunks, time) =
        (units::plural(progress.chunks_total, "chunk"), units::duration(count.cpu_time));
    console.note(format_args!(
        "{title}: {}; {chunks}, {time} of CPU; {}",
        verdict_first(verdict(&count), written)?,
        count.plan
    ));
    Ok(())
}

/// A command for each shard with missing chunks, and the merge to run after them. New journals go
/// in `folder`.
fn commands(journals: &Journals, folder: &Path) -> Vec<String> {
    let mut count =
        format!("{} count {} --plan {}", shell::program(), journals.n(), journals.plan());
    for (flag, squares) in [("given", journals.given()), ("blocked", journals.blocked())] {
        // The system limits the length of one argument, so a long list goes in several.
        count.extend(
            squares
                .chunks(5000)
                .filter_map(units::squares)
                .map(|squares| format!(" --{flag} {squares}")),
        );
    }
    count.extend(journals.symmetry().map(|symmetry| format!(" --symmetry {symmetry}")));
    let mut merge = shell::this_command();
    let mut commands = Vec::new();
    for Gap { shard, journal, .. } in journals.gaps() {
        let journal = journal.unwrap_or_else(|| {
            let turn = journals.symmetry().map_or(String::new(), |symmetry| format!("-{symmetry}"));
            let stem =
                format!("n{:02}{turn}-shard-{}-of-{}", journals.n(), shard.index(), shard.total());
            let mut path = folder.join(format!("{stem}.journal"));
            if Journals::read([&path], &Options::new())
                .is_ok_and(|there| there.plan() != journals.plan())
            {
                path = folder.join(format!(
                    "{stem}-{}.journal",
                    journals.plan().to_string().replace('/', "-")
                ));
            }
            merge += &format!(" {}", shell::path(&path));
            path
        });
        let shard = if shard.total() == 1 { String::new() } else { format!(" --shard {shard}") };
        commands.push(format!("{count}{shard} --checkpoint {}", shell::path(&journal)));
    }
    commands.push(merge);
    commands
}
