//! `queens status`.

mod dashboard;
mod fields;

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant, SystemTime};

use queens::status::{Campaign, RunState};
use queens::{Journals, Progress, Shard};

use crate::cli::args::flags::Output;
use crate::cli::args::parse;
use crate::cli::failure::Outcome;
use crate::cli::input::journals::JournalFiles;
use crate::cli::output::table::{Format, Table};
use crate::cli::output::{advice, units};
use crate::cli::terminal::{Console, can_draw};

/// Show how far a count has got, when it will end, and what each host is doing. It is safe beside running counts
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens status q30/ --watch\n  queens status q30/ --shards 500 --format json"
)]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// List the unfinished shards of a split into this many [default: that of the latest run]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| parse::whole(text, "the number of shards", 1..=1_000_000))]
    shards: Option<u64>,

    /// Redraw every few seconds until the count is done
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    output: Output,
}

/// The least time between two drawings, and how many times as long as the reading the wait is at least.
const REDRAW: Duration = Duration::from_secs(2);
const WAIT_PER_READING: u32 = 20;

pub fn run(args: &Args, console: Console) -> Outcome {
    let split = args.shards.map(|total| Shard::new(1, total as u32)).transpose()?;
    let mut report = Table::single(io::stdout(), args.output.format);
    let clears_screen = args.watch
        && args.output.format == Format::Text
        && io::stdout().is_terminal()
        && can_draw();
    loop {
        let started = Instant::now();
        let counts = args.journals.read_each(console)?;
        let statuses: Vec<Status<'_>> =
            counts.iter().map(|journals| Status::of(journals, split)).collect();
        if clears_screen {
            write!(io::stdout(), "\x1b[H\x1b[2J")?;
        }
        for status in &statuses {
            match args.output.format {
                Format::Text if counts.len() > 1 => {
                    report.row_or_text(&(), dashboard::line(status))?
                }
                Format::Text => report.row_or_text(&(), dashboard::page(status))?,
                Format::Json => report.row(&fields::Whole::of(status))?,
                Format::Csv | Format::Markdown => report.row(&fields::Totals::of(status))?,
            }
        }
        if !args.watch || statuses.iter().all(Status::is_over) {
            // A campaign must be watched most when it has a dispute, so that comes after the report.
            let check = |journals| {
                Journals::check_agreement(journals)
                    .map_err(|error| advice::held_back(journals, error))
            };
            return counts.iter().try_for_each(check);
        }
        std::thread::sleep(REDRAW.max(WAIT_PER_READING * started.elapsed()));
    }
}

/// How far one count has got.
struct Status<'a> {
    journals: &'a Journals,
    progress: Progress,
    campaign: Campaign,
    now: SystemTime,
    /// The number of shards, and those that lack chunks, as `1,3-5`.
    unfinished: Option<(u32, String)>,
    /// Those that lack a second run, if the number of shards was given.
    unconfirmed: Option<String>,
}

impl<'a> Status<'a> {
    fn of(journals: &'a Journals, split: Option<Shard>) -> Self {
        let (progress, now) = (journals.progress(), SystemTime::now());
        let listed = |gaps: Vec<queens::status::Gap>| {
            let numbers: Vec<u64> = gaps.iter().map(|gap| gap.shard.index().into()).collect();
            gaps.first().map(|gap| (gap.shard.total(), units::ranges(&numbers)))
        };
        let unfinished = match split {
            Some(split) => listed(journals.gaps_in(split, false)),
            None => listed(journals.gaps()).filter(|&(shards, _)| shards > 1),
        };
        let unconfirmed =
            split.and_then(|split| listed(journals.gaps_in(split, true))).map(|(_, list)| list);
        Self { journals, progress, campaign: journals.campaign(now), now, unfinished, unconfirmed }
    }

    /// Whether every chunk is done, and no run is still confirming or auditing it.
    fn is_over(&self) -> bool {
        self.progress.is_complete()
            && self.campaign.runs.iter().all(|run| run.state != RunState::Running)
    }

    /// When it will end, in UTC, if runs are at work on it.
    fn finish(&self) -> Option<String> {
        let left = self.campaign.time_left.filter(|_| !self.progress.is_complete())?;
        units::utc(self.now.checked_add(left)?)
    }
}
