//! `queens drop`: distrusts the records of a host, a run or a chunk.

use std::io::{self, Write};

use clap::ArgGroup;
use queens::Error;
use queens::evidence::Suspect;
use queens::runs::RunId;

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::units;
use crate::cli::terminal::Console;

const AFTER_HELP: &str = "\
If several of --run, --host and --chunk are given, a record must match all of them.

Examples:
  queens drop q30/ --host node17 --dry-run
  queens drop q30/ --run 337b12210005 --chunk 5
  queens drop q30/ --host node17 --undo";

/// The heading in `--help` of the flags that select records.
const SELECTORS: &str = "Which records (give at least one)";

/// Distrust the records of a host, a run or a chunk, so that the count computes them again
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, group = ArgGroup::new("suspects").required(true).multiple(true))]
pub struct Args {
    /// Select the records of this host. If no other flag selects records, the host's future work is
    /// distrusted too
    #[arg(long, value_name = "NAME", group = "suspects", help_heading = SELECTORS)]
    #[arg(allow_hyphen_values = true)]
    host: Vec<String>,

    /// Select the records of these runs. `queens report` lists the runs' ids
    #[arg(long, value_name = "IDS", group = "suspects", help_heading = SELECTORS)]
    #[arg(value_delimiter = ',')]
    run: Vec<RunId>,

    /// Select the records of these chunks
    #[arg(long, value_name = "NUMBERS", group = "suspects", help_heading = SELECTORS)]
    #[arg(value_delimiter = ',', allow_negative_numbers = true)]
    chunk: Vec<u64>,

    /// Undo the earlier drops that lie wholly within the selected records
    #[arg(long)]
    undo: bool,

    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    journals: JournalFiles,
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
        (false, true) => "restored",
        (true, false) => "would drop",
        (true, true) => "would restore",
    };
    let text = format!(
        "{}: {verb} {} of {}, {}",
        journals::board(&journals),
        units::plural(change.records, "record"),
        units::plural(change.chunks, "chunk"),
        units::spent(change.cpu_time, change.gpu_time)
    );
    // The description is a dry run's only result, so it goes to stdout.
    if args.dry_run {
        return Ok(writeln!(io::stdout(), "{text}")?);
    }
    let undo = if args.undo { "" } else { " The same command with --undo restores them." };
    console.note(format_args!(
        "{text}.{undo}\n`{}` prints the total, or says how to finish the count.",
        journals::command("merge", &journals)
    ));
    Ok(())
}
