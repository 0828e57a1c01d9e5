//! `queens drop`.

use clap::ArgGroup;
use queens::{Error, JournalProblem, Options, RunId, Suspect};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::journals::JournalFiles;
use crate::cli::output::{shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Set aside the records of a bad host, run or chunk, so that a resume computes just those again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens drop run/ --host node17", group = ArgGroup::new("suspects").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// The records of these runs, which `report` lists
    #[arg(long, value_name = "IDS", value_delimiter = ',', group = "suspects")]
    run: Vec<RunId>,

    /// The records of every run so far on this host
    #[arg(long, value_name = "NAME", group = "suspects")]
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
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, Options::new(), None)?;
    let mut suspects: Vec<Suspect> = args.run.iter().copied().map(Suspect::Run).collect();
    suspects.extend(args.host.iter().cloned().map(Suspect::Host));
    suspects.extend(args.chunk.iter().copied().map(Suspect::Chunk));
    let mut total = 0;
    for path in args.journals.paths()? {
        let dropped =
            match supervisor.call(|options| queens::drop_records(&path, &suspects, options)) {
                Err(Error::Journal { problem: JournalProblem::Empty, .. }) => 0,
                dropped => dropped?,
            };
        if dropped > 0 {
            console.note(format_args!(
                "{}: dropped {}",
                path.display(),
                units::plural(dropped, "record")
            ));
        }
        total += dropped;
        if supervisor.is_cancelled() {
            return Err(Failure::Unfinished(
                "interrupted; the same command does the other journals".to_owned(),
            ));
        }
    }
    let (program, files) = (shell::program(), shell::paths(args.journals.named()));
    if total == 0 {
        return Err(Failure::Unusable(format!(
            "no record in use is of those; `{program} report {files}` lists the runs and hosts"
        )));
    }
    console.note(format_args!(
        "`{program} merge {files}` prints the commands that supply any missing chunks."
    ));
    Ok(())
}
