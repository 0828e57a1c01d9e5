//! `queens merge`: adds up the journals of one count, and can gather them in one journal.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use queens::{Journals, Method, PlanVersion};
use serde::Serialize;

use crate::cli::args::flags::{NoHost, Output, Threads};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::advice::{self, Advice};
use crate::cli::output::file::{self, Destination};
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::{CountRow, answer, verdict};
use crate::cli::output::{provenance, shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

const EXAMPLES: &str = "\
Examples:
  queens merge q24/
  queens merge q24/ --output n24.journal --no-host
  queens merge from-laptop/ --output q24/laptop.journal";

/// Add up the journals of one count, in any order and with any overlap
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// Also append every record to this journal, even if there is no total yet. Records that are
    /// already in it are added up too. With -, write the journal to stdout
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    save_to: Option<PathBuf>,

    /// Count solutions that differ only by a rotation or a reflection as one
    #[arg(long)]
    unique: bool,

    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

/// The JSON fields of a count that has no total yet.
#[derive(Serialize)]
struct UnfinishedRow {
    n: u32,
    solutions: Option<String>,
    complete: bool,
    chunks_done: u64,
    chunks_total: u64,
    fraction_done: f64,
    cpu_seconds: f64,
    method: AsText<Method>,
    given: Option<String>,
    plan: AsText<PlanVersion>,
    gpu_seconds: f64,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    let destination = args.save_to.as_deref().map(Destination::of);
    // Records that are already in the output count too.
    let existing_output = args.save_to.as_ref().filter(|path| {
        destination == Some(Destination::File)
            && path.is_file()
            && !args.journals.paths.contains(path)
    });
    // If the journal goes to stdout, the total goes to stderr so as not to damage it.
    let out = || -> Box<dyn Write> {
        if destination == Some(Destination::Stdout) {
            Box::new(io::stderr())
        } else {
            Box::new(io::stdout())
        }
    };
    let mut journals = args.journals.read_with(existing_output, console)?;
    // These two messages name hosts, so they are made before the names are hidden.
    let agreement = journals.check_agreement();
    let doubts = advice::doubts(&journals);
    if args.host.no_host {
        journals.hide_hosts();
    }
    match &args.save_to {
        Some(path) if destination == Some(Destination::File) => journals.append_to(path)?,
        Some(stream) => write_to_stream(&journals, stream)?,
        None => {}
    }
    let advice = Advice { journals: &journals, no_host: args.host.no_host };
    agreement.map_err(|error| advice.failure(error))?;
    let progress = journals.progress();
    if !progress.is_complete() {
        let row = UnfinishedRow {
            n: journals.puzzle().n(),
            solutions: None,
            complete: false,
            chunks_done: progress.chunks_done,
            chunks_total: progress.chunks_total,
            fraction_done: progress.fraction(),
            cpu_seconds: progress.cpu_time.as_secs_f64(),
            method: AsText(journals.plan().method()),
            given: units::squares(journals.puzzle().given()),
            plan: AsText(journals.plan()),
            gpu_seconds: progress.gpu_time.as_secs_f64(),
        };
        let written = if args.output.format == Format::Json {
            Table::single(out(), Format::Json).row(&row)
        } else {
            Ok(())
        };
        let missing = advice.missing_work();
        let merge =
            shell::Command::this().and(missing.new_paths.iter().map(|path| shell::path(path)));
        let excludes_a_host = journals
            .distrusted()
            .any(|(run, needs_other_hardware)| needs_other_hardware && run.gpu.is_none());
        let place = if excludes_a_host { " this on a host that is not distrusted" } else { "" };
        let message = format!(
            "unfinished: {}{doubts}\nTo compute the missing chunks, run{place}:\n  {}\n  {merge}",
            units::progress(&progress),
            missing.commands.join("\n  ")
        );
        return verdict_first(Err(Failure::Unfinished(message)), written);
    }

    let title = journals::board(&journals);
    let count = supervisor.watch(&title, |options| {
        if args.unique { journals.count_unique(options) } else { journals.count(options) }
    });
    let count = count.map_err(|error| advice.failure(error))?;
    let row = CountRow::new(&count, !count.gpu_time.is_zero());
    let written = Table::single(out(), args.output.format).row_or_text(&row, answer(&count));
    console.note(format_args!(
        "{title}: {}; {}, {}; {}",
        verdict_first(verdict(&count), written)?,
        units::plural(progress.chunks_total, "chunk"),
        units::spent(count.cpu_time, count.gpu_time),
        provenance::summary(&count),
    ));
    Ok(())
}

/// Writes all of `journals` as one journal to a `stream`, such as stdout or a pipe. The library
/// appends only to ordinary files, so the journal is built in a temporary folder and copied.
fn write_to_stream(journals: &Journals, stream: &Path) -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("all.journal");
    journals.append_to(&path)?;
    let mut gathered = File::open(path)?;
    // The folder is deleted before the copy, which may block until a signal ends the process.
    drop(folder);
    file::write(stream, |out| io::copy(&mut gathered, out).map(drop))
}
