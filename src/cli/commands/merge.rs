//! `queens merge`.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use queens::Method;
use queens::parts::PlanVersion;
use serde::Serialize;

use crate::cli::args::flags::{NoHost, Output, Threads};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::file::{self, Destination};
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::{CountRow, answer, verdict};
use crate::cli::output::{advice, provenance, shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Add up the journals of one count, in any order and with any overlap
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens merge q24/\n  queens merge q24/ --output n24.journal --no-host\n  queens merge from-laptop/ --output q24/laptop.journal"
)]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// Also append every record to this journal, even if there is no total yet. What it already holds counts too. - means stdout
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

/// A count that has no total yet, for scripts.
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
    let held = args.save_to.as_ref().filter(|path| {
        destination == Some(Destination::File)
            && path.is_file()
            && !args.journals.paths.contains(path)
    });
    // A journal on stdout must have nothing after it, so the total then goes to stderr.
    let stdout = || -> Box<dyn Write> {
        if destination == Some(Destination::Stdout) {
            Box::new(io::stderr())
        } else {
            Box::new(io::stdout())
        }
    };
    let mut journals = args.journals.read_with(held, console)?;
    // The advice names hosts, and so is made before those are hidden.
    let (agreement, doubts) = (journals.check_agreement(), advice::doubts(&journals));
    if args.host.no_host {
        journals.hide_hosts();
    }
    match &args.save_to {
        Some(path) if destination == Some(Destination::File) => journals.append_to(path)?,
        Some(stream) => {
            let folder = tempfile::tempdir()?;
            let gathered = folder.path().join("all.journal");
            journals.append_to(&gathered)?;
            let mut gathered = File::open(gathered)?;
            drop(folder);
            file::write(stream, |out| io::copy(&mut gathered, out).map(drop))?;
        }
        None => {}
    }
    agreement.map_err(|error| advice::held_back(&journals, error))?;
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
            Table::single(stdout(), Format::Json).row(&row)
        } else {
            Ok(())
        };
        let (commands, new) = advice::supply(&journals);
        let merge = shell::Command::this().and(new.iter().map(|path| shell::path(path)));
        let (done, commands) = (units::progress(&progress), commands.join("\n  "));
        let message = format!(
            "unfinished: {done}{doubts}\nTo supply the missing chunks, run:\n  {commands}\n  {merge}"
        );
        return verdict_first(Err(Failure::Unfinished(message)), written);
    }

    let title = journals::board(&journals);
    let count = supervisor.watch(&title, |options| {
        if args.unique { journals.count_unique(options) } else { journals.count(options) }
    });
    let count = count.map_err(|error| advice::held_back(&journals, error))?;
    let row = CountRow::new(&count, !count.gpu_time.is_zero());
    let written = Table::single(stdout(), args.output.format).row_or_text(&row, answer(&count));
    let (chunks, time) = (
        units::plural(progress.chunks_total, "chunk"),
        units::spent(count.cpu_time, count.gpu_time),
    );
    console.note(format_args!(
        "{title}: {}; {chunks}, {time}; {}, {}",
        verdict_first(verdict(&count), written)?,
        count.plan,
        provenance::summary(&count.provenance),
    ));
    Ok(())
}
