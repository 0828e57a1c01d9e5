//! `queens status`.

use std::io;

use queens::{Journals, Method, PlanVersion, Progress, Symmetry};
use serde::Serialize;

use crate::cli::args::flags::Output;
use crate::cli::failure::Outcome;
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// Show how far a count has got, or each count in a folder. It is safe beside a running count
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  queens status n24.journal\n  queens status journals/")]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let paths = args.journals.paths()?;
    let counts = if args.journals.are_folders() {
        journals::read_each_count(&paths, console)?
    } else {
        vec![journals::read(&paths, console)?]
    };
    let mut report = Table::single(io::stdout(), args.output.format);
    for status in counts.iter().map(Status::of) {
        match args.output.format {
            Format::Text if counts.len() > 1 => report.row_or_text(&(), status.line())?,
            _ => report.row_or_text(&status.row(), status.text())?,
        }
    }
    Ok(())
}

/// A [`Status`] for scripts.
#[derive(Serialize)]
struct StatusRow<'a> {
    n: u32,
    method: AsText<Method>,
    complete: bool,
    chunks_done: u64,
    chunks_total: u64,
    fraction_done: f64,
    cpu_seconds: f64,
    seconds: f64,
    cpu_seconds_left: Option<f64>,
    seconds_left: Option<f64>,
    given: Option<String>,
    shards_unfinished: Option<&'a str>,
    plan: AsText<PlanVersion>,
    chunks_confirmed: u64,
    chunks_audited: u64,
    symmetry: Option<AsText<Symmetry>>,
    memory_bytes_per_thread: u64,
    blocked: Option<String>,
}

/// How far one count has got.
struct Status<'a> {
    journals: &'a Journals,
    progress: Progress,
    /// The shards that the count is split into, if more than one and it is unfinished, and the
    /// numbers of those that lack chunks.
    shards: Option<(u32, String)>,
}

impl<'a> Status<'a> {
    fn of(journals: &'a Journals) -> Self {
        let progress = journals.progress();
        let gaps = if progress.is_complete() { Vec::new() } else { journals.gaps() };
        let unfinished: Vec<u64> = gaps.iter().map(|gap| gap.shard.index().into()).collect();
        let split = gaps.first().map(|gap| gap.shard.total()).filter(|&shards| shards > 1);
        Self { journals, progress, shards: split.map(|split| (split, units::ranges(&unfinished))) }
    }

    fn cpu_seconds_left(&self) -> Option<f64> {
        let used = self.progress.cpu_time.as_secs_f64();
        self.progress.remaining.map(|_| used / self.progress.fraction() - used)
    }

    fn row(&self) -> StatusRow<'_> {
        let Self { journals, progress, shards } = self;
        StatusRow {
            n: journals.n(),
            method: AsText(journals.method()),
            complete: progress.is_complete(),
            chunks_done: progress.chunks_done,
            chunks_total: progress.chunks_total,
            fraction_done: progress.fraction(),
            cpu_seconds: progress.cpu_time.as_secs_f64(),
            seconds: progress.elapsed.as_secs_f64(),
            cpu_seconds_left: self.cpu_seconds_left(),
            seconds_left: progress.remaining.map(|time| time.as_secs_f64()),
            given: units::squares(journals.given()),
            shards_unfinished: shards.as_ref().map(|(_, unfinished)| unfinished.as_str()),
            plan: AsText(journals.plan()),
            chunks_confirmed: journals.chunks_confirmed(),
            chunks_audited: journals.chunks_audited(),
            symmetry: journals.symmetry().map(AsText),
            memory_bytes_per_thread: journals.memory_per_thread(),
            blocked: units::squares(journals.blocked()),
        }
    }

    fn time_left(&self) -> String {
        match self.cpu_seconds_left().zip(self.progress.remaining) {
            _ if self.progress.is_complete() => "none: `queens merge` prints the total".to_owned(),
            Some((cpu, wall)) => format!(
                "about {} of CPU, or {} at the pace so far",
                units::seconds(cpu),
                units::duration(wall)
            ),
            None => "unknown until more chunks are done".to_owned(),
        }
    }

    fn text(&self) -> String {
        let mut text = format!(
            "{}\ndone       {}\nCPU time   {}\ntime left  {}\nplan       {}\nconfirmed  {}\naudited    {}",
            journals::title(self.journals),
            units::progress(&self.progress),
            units::duration(self.progress.cpu_time),
            self.time_left(),
            self.journals.plan(),
            units::share(self.journals.chunks_confirmed(), self.progress.chunks_total),
            units::share(self.journals.chunks_audited(), self.progress.chunks_total),
        );
        if let Some((split, unfinished)) = &self.shards {
            text += &format!("\nshards     {split}, of which these are unfinished: {unfinished}");
        }
        text
    }

    /// The same on one line.
    fn line(&self) -> String {
        let (title, used) =
            (journals::title(self.journals), units::duration(self.progress.cpu_time));
        let plan = self.journals.plan();
        if self.progress.is_complete() {
            return format!("{title}: complete, {used} of CPU; plan {plan}");
        }
        let done = units::progress(&self.progress);
        format!("{title}: {done}, {used} of CPU; time left {}; plan {plan}", self.time_left())
    }
}
