//! `queens drop`.

use std::io::{self, Write};

use clap::ArgGroup;
use queens::Error;
use queens::evidence::Suspect;
use queens::runs::RunId;

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// Distrust the records of a host, a run or a chunk, so that a resume computes those again
#[derive(clap::Args)]
#[command(after_help = "The selectors narrow one another.\n\nExamples:\n  queens drop q30/ --host node17 --dry-run\n  queens drop q30/ --run 337b12210005 --chunk 5\n  queens drop q30/ --host node17 --undo", group = ArgGroup::new("suspects").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// The records of these runs, which `report` lists
    #[arg(long, value_name = "IDS", value_delimiter = ',', group = "suspects")]
    run: Vec<RunId>,

    /// The records of this host. With no other selector, its later work is distrusted too
    #[arg(long, value_name = "NAME", group = "suspects", allow_hyphen_values = true)]
    host: Vec<String>,

    /// The records of these chunks
    #[arg(
        long,
        value_name = "NUMBERS",
        value_delimiter = ',',
        group = "suspects",
        allow_negative_numbers = true
    )]
    chunk: Vec<u64>,

    /// Take back the drops that lie within these selectors
    #[arg(long)]
    undo: bool,

    /// Only say what it would do
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let mut suspects: Vec<Suspect> = args.run.iter().copied().map(Suspect::Run).collect();
    suspects.extend(args.host.iter().cloned().map(Suspect::Host));
    suspects.extend(args.chunk.iter().copied().map(Suspect::Chunk));
    let journals = args.journals.read_disputed(console)?;
    let change =
        if args.undo { journals.undropping(&suspects) } else { journals.dropping(&suspects) };
    let change = change.map_err(|error| match error {
        Error::NoMatch(why) => Failure::Unusable(format!(
            "{why}, so nothing was changed; `{}` lists the runs and hosts",
            journals::command("report", &journals)
        )),
        other => other.into(),
    })?;
    if !args.dry_run {
        journals.apply(&change)?;
    }
    let verb = match (args.dry_run, args.undo) {
        (false, false) => "dropped",
        (false, true) => "brought back",
        (true, false) => "would drop",
        (true, true) => "would bring back",
    };
    let text = format!(
        "{}: {verb} {} of {}, {}",
        journals::board(&journals),
        units::plural(change.records, "record"),
        units::plural(change.chunks, "chunk"),
        units::spent(change.cpu_time, change.gpu_time)
    );
    // What a dry run says is its result.
    if args.dry_run {
        return Ok(writeln!(io::stdout(), "{text}")?);
    }
    let undo = if args.undo { "" } else { " The same command with --undo brings them back." };
    console.note(format_args!(
        "{text}.{undo}\n`{}` prints the total, or the commands that supply it.",
        journals::command("merge", &journals)
    ));
    Ok(())
}
