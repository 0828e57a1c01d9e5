//! `queens table`, which counts a range of board sizes and shows the published counts beside them.

mod counts;
mod published;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use queens::limits::MAX_COUNT_N;
use queens::{Count, Error, JournalProblem, Journals, Method, Options, Problem, ReadOptions};

use self::counts::Counts;
use self::published::PublishedTable;
use crate::cli::args::flags::{self, Engine, NoHost, TimeLimit};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::exports::{ExportFormat, Exports};
use crate::cli::output::table::{Format, Table};
use crate::cli::output::verdict::verdict;
use crate::cli::output::{advice, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::{Console, warn};

const EXAMPLES: &str = "\
Examples:
  queens table
  queens table 1..20 --unique --format latex
  queens table 1..25 --checkpoint q25/ --time-limit 8h --export-csv table.csv";

/// Count a range of board sizes, and compare with the published counts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Board sizes, as MAX or MIN..MAX with both ends included [default: 1..18]
    #[arg(value_parser = parse_sizes, allow_hyphen_values = true)]
    sizes: Option<RangeInclusive<u32>>,

    /// Also count the solutions that are distinct under rotation and reflection
    #[arg(long)]
    unique: bool,

    /// Print the published table with its sources, and compute nothing
    #[arg(long, conflicts_with_all = ["checkpoint", "time_limit", "chart"])]
    published: bool,

    #[command(flatten, next_help_heading = "Output")]
    exports: Exports,

    /// Save the work in this folder, and resume from it. The records of each size are collected in
    /// one journal, such as n20.journal
    #[arg(long, value_name = "DIR", value_parser = flags::checkpoint(), help_heading = LONG_COUNTS)]
    checkpoint: Option<PathBuf>,

    #[command(flatten, next_help_heading = LONG_COUNTS)]
    limit: TimeLimit,
    #[command(flatten, next_help_heading = LONG_COUNTS)]
    host: NoHost,
    #[command(flatten, next_help_heading = "Hardware and method")]
    engine: Engine,
}

/// The heading in the help for the flags that a table of large boards needs.
const LONG_COUNTS: &str = "Long counts";

fn parse_sizes(text: &str) -> Result<RangeInclusive<u32>, String> {
    match parse::range(text) {
        Some(sizes) => sizes,
        None => parse::nonempty(1..=parse::range_end(text)?),
    }
}

pub fn run(args: &Args, console: Console) -> Outcome {
    // The folder is created before the exports are checked, because an export may go into it.
    if let Some(folder) = &args.checkpoint {
        fs::create_dir_all(folder).map_err(|error| {
            let folder = folder.display();
            Failure::Unusable(format!("cannot use {folder} as a folder for journals: {error}"))
        })?;
    }
    args.exports.check(&[])?;
    if !args.published {
        return compute(args, console);
    }
    let table = PublishedTable::new(args.sizes.clone().unwrap_or(0..=MAX_COUNT_N));
    args.exports.save(&table, args.exports.stdout_format())?;
    console.note(published::NOTE);
    Ok(())
}

/// Counts each size in order, prints its row when it finishes, and writes the exports at the end.
fn compute(args: &Args, console: Console) -> Outcome {
    let sizes = args.sizes.clone().unwrap_or(1..=18);
    // The folder may also have the journals of far larger counts, so only these sizes are read.
    let read = |n| Journals::read_each(&args.checkpoint, &ReadOptions::new().size(n));
    let saved: Vec<Journals> = sizes.clone().flat_map(|n| read(n).unwrap_or_default()).collect();
    if let Some(seconds) = estimate_seconds(&sizes, &saved, args)
        && seconds > 60.0
    {
        let time = units::seconds(seconds);
        let advice =
            if args.checkpoint.is_none() { "; with --checkpoint DIR it could resume" } else { "" };
        console.note(format_args!("This will take roughly {time}, by an estimate{advice}."));
    }
    // All rows must have the same fields, so whether any size uses a GPU is decided in advance.
    let with_gpus =
        args.engine.gpu.is_given() || saved.iter().any(|count| count.progress().chunks_on_gpus > 0);
    drop(saved);

    let supervisor = Supervisor::new(console, args.engine.options(), args.limit.time_limit)?;
    let columns = counts::columns(*sizes.end(), args.unique, args.checkpoint.is_some());
    let mut counts = Counts { finished: Vec::new(), columns: columns.clone(), with_gpus };
    let format = args.exports.stdout_format();
    let row_format = format.and_then(ExportFormat::row_format);
    let mut stdout_table = row_format.map(|format| Table::array(io::stdout(), format, &columns));
    let outcome = sizes.into_iter().try_for_each(|n| {
        let count = count_size(n, args, &supervisor)?;
        let row = counts.row(&count);
        counts.finished.push(count);
        if let Some(table) = &mut stdout_table {
            table.row(&row)?;
        }
        Ok(())
    });
    supervisor.wind_down();
    if counts.finished.is_empty() && matches!(outcome, Err(Failure::Unusable(_))) {
        return outcome;
    }

    let printed = match stdout_table.zip(row_format) {
        Some((table, format)) => {
            table.finish().and_then(|()| counts.write_notes(&mut io::stdout(), format))
        }
        None => Ok(()),
    };
    if row_format == Some(Format::Text) && counts.any_from_journals() {
        console.note(counts.notes().join("\n"));
    }
    let unprinted = if row_format.is_none() { format } else { None };
    let exported =
        if counts.finished.is_empty() { Ok(()) } else { args.exports.save(&counts, unprinted) };
    // A wrong count matters more than whatever ended the table.
    let checked = counts.finished.iter().try_for_each(|count| verdict(count).map(drop));
    verdict_first(checked.and(exported).and(outcome), printed)
}

/// Counts size `n`. If there is no total, the failure says how to continue.
fn count_size(n: u32, args: &Args, supervisor: &Supervisor) -> Outcome<Count> {
    let problem = args.engine.problem(n).unique(args.unique);
    let Some(folder) = &args.checkpoint else {
        return supervisor.count(n, false, |options| queens::count(problem, options));
    };
    let counted = supervisor.watch(&format!("n = {n}"), |options| {
        count_in_folder(folder, n, problem.clone(), args.host.no_host, options)
    });
    match counted {
        // The supervisor would advise adding `--again` to this command, but only `count` has it.
        Err(error @ Error::Journal { problem: JournalProblem::Damaged { .. }, .. }) => {
            let journals = Journals::read_disputed([folder], &ReadOptions::new().problem(problem))?;
            Err(advice::Advice { journals: &journals, no_host: args.host.no_host }.failure(error))
        }
        // For any other error, the supervisor adds its advice on resuming.
        counted => supervisor.count(n, true, |_| counted),
    }
}

/// Counts size `n` with `folder` as its checkpoint, and then collects all of its records in the
/// journal `nNN.journal` in that folder.
fn count_in_folder(
    folder: &Path,
    n: u32,
    problem: Problem,
    hide_hosts: bool,
    options: &Options,
) -> Result<Count, Error> {
    let options = options.clone().checkpoint(folder).hide_host(hide_hosts);
    let count = queens::count(problem.clone(), &options);
    let path = folder.join(format!("n{n:02}.journal"));
    let collect_records = || {
        let mut all = Journals::read_disputed([folder], &ReadOptions::new().problem(problem))?;
        if hide_hosts {
            all.hide_hosts();
        }
        if all.files().all(|file| file == path) { Ok(()) } else { all.append_to(&path) }
    };
    // Each run's own journal has all of its records, so the count is valid even if the copy fails.
    if matches!(count, Ok(_) | Err(Error::Unfinished(_)))
        && let Err(error @ Error::Unsupported(_)) = collect_records()
    {
        warn(format_args!("warning: {} was not updated: {error}", path.display()));
    }
    count
}

/// Roughly estimates the seconds that `sizes` will take, apart from the work in the `saved`
/// journals. Returns `None` if the time is certainly short, or if estimating it would open GPUs.
fn estimate_seconds(sizes: &RangeInclusive<u32>, saved: &[Journals], args: &Args) -> Option<f64> {
    if args.engine.gpu.is_given()
        || *sizes.end() < 17
        || args.limit.time_limit == Some(Duration::ZERO)
    {
        return None;
    }
    let options = args.engine.options();
    let estimate = |n, budget| queens::estimate(args.engine.problem(n), budget, 0, &options).ok();
    // An estimate for a small board is a quick way to learn which method the flags choose.
    let is_colour = estimate(14, Duration::ZERO)?.plan.method() == Method::Colour;
    // This is the smallest size that can take a minute.
    let first_slow_size = if is_colour { 21 } else { 17 };
    // A larger size than this cannot be sampled in a second. Its time is extrapolated two sizes at
    // a time, because odd and even sizes grow differently.
    let max_sampled_size = if is_colour { 25 } else { 21 };
    let growth_per_two_sizes: f64 = if is_colour { 33.0 } else { 75.0 };

    let fraction_left = |n: u32| {
        let of_size = saved.iter().filter(|count| count.puzzle().n() == n);
        1.0 - of_size.map(|count| count.progress().fraction()).fold(0.0, f64::max)
    };
    let unfinished = sizes.clone().filter(|&n| n >= first_slow_size && fraction_left(n) > 0.0);
    let mut seconds = 0.0;
    // The two largest unfinished sizes take nearly all of the time.
    for n in unfinished.rev().take(2) {
        let steps = n.saturating_sub(max_sampled_size).div_ceil(2);
        let sampled = estimate(n - 2 * steps, Duration::from_millis(500))?.wall_seconds.estimate;
        seconds += fraction_left(n) * sampled * growth_per_two_sizes.powi(steps as i32);
    }
    Some(seconds)
}
