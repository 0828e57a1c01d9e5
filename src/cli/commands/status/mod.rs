//! `queens status`: shows the progress of a count and the state of its runs.

mod dashboard;
mod fields;

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant, SystemTime};

use queens::status::{Campaign, Gap, RunState};
use queens::{Journals, Progress, Shard};

use crate::cli::args::flags::Output;
use crate::cli::args::parse;
use crate::cli::failure::Outcome;
use crate::cli::input::journals::JournalFiles;
use crate::cli::output::advice::Advice;
use crate::cli::output::table::{Format, Table};
use crate::cli::output::{provenance, units};
use crate::cli::terminal::{Console, can_draw};

const EXAMPLES: &str = "\
Examples:
  queens status q30/ --watch
  queens status q30/ --shards 500 --format json";

/// Show how far a count has got, when it will end, and what each host is doing. It is safe to use
/// while the count runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// Update the status every few seconds until the count is done
    #[arg(long)]
    watch: bool,

    /// Split the count into K shards, and list those that are unfinished [default: the number of
    /// shards that the latest run used]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| parse::whole(text, "the number of shards", 1..=1_000_000))]
    shards: Option<u64>,

    #[command(flatten)]
    output: Output,
}

/// The shortest wait between two updates of `--watch`.
const SHORTEST_WAIT: Duration = Duration::from_secs(2);
/// The wait is also at least this many times as long as an update took, so that watching a large
/// folder puts little load on the file system.
const WAIT_FACTOR: u32 = 20;

pub fn run(args: &Args, console: Console) -> Outcome {
    let split = args.shards.map(|total| Shard::new(1, total as u32)).transpose()?;
    let mut table = Table::single(io::stdout(), args.output.format);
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
        let names_plans = counts.iter().any(|journals| provenance::is_older(journals.plan()));
        for status in &statuses {
            match args.output.format {
                Format::Text if counts.len() > 1 => {
                    table.row_or_text(&(), dashboard::line(status, names_plans))?
                }
                Format::Text => table.row_or_text(&(), dashboard::page(status))?,
                Format::Json => table.row(&fields::Details::of(status))?,
                Format::Csv | Format::Markdown => table.row(&fields::Totals::of(status))?,
            }
        }
        if !args.watch || statuses.iter().all(Status::is_over) {
            // A dispute is reported last, so that it does not hide the status.
            for journals in &counts {
                let advice = Advice { journals, no_host: false };
                journals.check_agreement().map_err(|error| advice.failure(error))?;
            }
            return Ok(());
        }
        std::thread::sleep(SHORTEST_WAIT.max(WAIT_FACTOR * started.elapsed()));
    }
}

/// The state of one count at one moment.
struct Status<'a> {
    journals: &'a Journals,
    progress: Progress,
    campaign: Campaign,
    now: SystemTime,
    /// The shards that lack chunks, if the count is split into shards and any do.
    unfinished: Option<ShardList>,
    /// The shards that have unconfirmed chunks, if `--shards` was given and any do.
    unconfirmed: Option<ShardList>,
}

/// Some of the shards of a count.
struct ShardList {
    /// The number of shards that the count is split into.
    total: u32,
    /// The numbers of the listed shards, such as `1,3-5`.
    numbers: String,
}

impl ShardList {
    /// Lists the shards of `gaps`, or returns `None` if there are none.
    fn of(gaps: &[Gap]) -> Option<Self> {
        let numbers: Vec<u64> = gaps.iter().map(|gap| gap.shard.index().into()).collect();
        Some(Self { total: gaps.first()?.shard.total(), numbers: units::ranges(&numbers) })
    }
}

impl<'a> Status<'a> {
    /// Returns the current state of `journals`. `split` is any shard of the split to report on.
    fn of(journals: &'a Journals, split: Option<Shard>) -> Self {
        let now = SystemTime::now();
        let unfinished = match split {
            Some(split) => ShardList::of(&journals.gaps_in(split, false)),
            None => ShardList::of(&journals.gaps()).filter(|list| list.total > 1),
        };
        Self {
            journals,
            progress: journals.progress(),
            campaign: journals.campaign(now),
            now,
            unfinished,
            unconfirmed: split.and_then(|split| ShardList::of(&journals.gaps_in(split, true))),
        }
    }

    /// Returns whether every chunk is done, and no run is still confirming or auditing the count.
    fn is_over(&self) -> bool {
        self.progress.is_complete()
            && self.campaign.runs.iter().all(|run| run.state != RunState::Running)
    }

    /// Returns the predicted time of the count's end in UTC, if any run is working on it.
    fn finish(&self) -> Option<String> {
        let left = self.campaign.time_left.filter(|_| !self.progress.is_complete())?;
        units::utc(self.now.checked_add(left)?)
    }
}
