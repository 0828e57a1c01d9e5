//! `queens merge`.

use std::io;
use std::path::{Path, PathBuf};

use queens::{Gap, Journals};

use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags::{JournalFiles, Output, Threads};
use crate::cli::report::Report;
use crate::cli::supervisor::Supervisor;
use crate::cli::verdict::{answer, fields, verdict};
use crate::cli::{shell, units};

/// Add up the journals of one count, in any order and with any overlap
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens merge run/*.journal --output n24.journal")]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// Also gather every record in this journal, even if chunks are missing
    #[arg(short, long = "output", value_name = "FILE")]
    save_to: Option<PathBuf>,

    /// Give the count up to rotation and reflection
    #[arg(long)]
    unique: bool,

    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options().unique(args.unique), None)?;
    let journals = args.journals.read(console)?;
    if let Some(path) = &args.save_to {
        journals.save(path)?;
    }
    let progress = journals.progress();
    if !progress.is_complete() {
        let commands = commands(&journals, args).join("\n  ");
        let done = units::progress(&progress);
        return Err(Failure::Unfinished(format!(
            "unfinished: {done}\nTo supply the missing chunks, run:\n  {commands}"
        )));
    }

    let count = supervisor.call(|options| journals.count(options))?;
    let mut row = fields(&count);
    if let Some(row) = row.as_object_mut() {
        // The journals may come from any number of machines.
        row.retain(|field, _| field != "simd" && field != "threads");
    }
    Report::single(io::stdout(), args.output.format).row_or_text(&row, answer(&count))?;
    let (chunks, time) =
        (units::plural(progress.chunks_total, "chunk"), units::duration(count.cpu_time));
    console.note(format_args!(
        "n = {}: {}; {chunks}, {time} of CPU; {}",
        count.n,
        verdict(&count, !journals.given().is_empty())?,
        count.method
    ));
    Ok(())
}

/// A command for each shard with missing chunks, and the merge to run after them.
fn commands(journals: &Journals, args: &Args) -> Vec<String> {
    let mut count =
        format!("{} count {} --method {}", shell::program(), journals.n(), journals.method());
    if !journals.given().is_empty() {
        let queens: Vec<String> = journals.given().iter().map(ToString::to_string).collect();
        count += &format!(" --given {}", queens.join(","));
    }
    let folder = args.journals.files[0].parent().unwrap_or(Path::new(""));
    let mut merge = shell::this_command();
    let mut commands = Vec::new();
    for Gap { shard, journal, .. } in journals.gaps() {
        let journal = journal.unwrap_or_else(|| {
            let name = format!(
                "n{:02}-shard-{}-of-{}.journal",
                journals.n(),
                shard.index(),
                shard.count()
            );
            merge += &format!(" {}", shell::path(&folder.join(&name)));
            folder.join(name)
        });
        let shard = if shard.count() == 1 { String::new() } else { format!(" --shard {shard}") };
        commands.push(format!("{count}{shard} --checkpoint {}", shell::path(&journal)));
    }
    commands.push(merge);
    commands
}
