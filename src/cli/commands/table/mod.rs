//! `queens table`.

mod counts;
mod quoted;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use queens::limits::MAX_COUNT_N;
use queens::{Count, Error, Journals, Method, Options, Problem, ReadOptions, published};

use self::counts::Counts;
use self::quoted::Quoted;
use crate::cli::args::flags::{self, Engine, NoHost, TimeLimit};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::exports::{ExportFormat, Exports};
use crate::cli::output::table::{Format, Table};
use crate::cli::output::verdict::verdict;
use crate::cli::output::{advice, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::{Console, warn};

/// Count a range of sizes, beside the published counts
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens table\n  queens table 1..20 --unique --format latex\n  queens table 1..25 --checkpoint journals --time-limit 8h --export-csv table.csv"
)]
pub struct Args {
    /// MAX or MIN..MAX, with both ends included [default: 1..18]
    #[arg(value_parser = sizes, allow_hyphen_values = true)]
    sizes: Option<RangeInclusive<u32>>,

    /// Also give the count up to rotation and reflection
    #[arg(long)]
    unique: bool,

    /// Print the published table with its sources, and compute nothing
    #[arg(long, conflicts_with_all = ["checkpoint", "time_limit", "chart"])]
    published: bool,

    /// Keep the journals in this folder, with each size gathered in nNN.journal, and resume from them
    #[arg(long, value_name = "DIR", value_parser = flags::checkpoint())]
    checkpoint: Option<PathBuf>,

    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    exports: Exports,
}

fn sizes(text: &str) -> Result<RangeInclusive<u32>, String> {
    match parse::range(text) {
        Some(sizes) => sizes,
        None => parse::nonempty(1..=parse::range_end(text)?),
    }
}

pub fn run(args: &Args, console: Console) -> Outcome {
    if let Some(folder) = &args.checkpoint {
        let failed = |error| {
            Failure::Unusable(format!(
                "cannot use {} as a folder for journals: {error}",
                folder.display()
            ))
        };
        fs::create_dir_all(folder).map_err(failed)?;
    }
    // An export may go into that folder.
    args.exports.check(&[])?;
    let format = args.exports.stdout_format();
    if args.published {
        let sizes = args.sizes.clone().unwrap_or(0..=MAX_COUNT_N);
        let rows = published::all().filter(|row| sizes.contains(&row.n));
        args.exports.save(&Quoted(rows.collect()), format)?;
        console.note(quoted::NOTE);
        return Ok(());
    }
    let sizes = args.sizes.clone().unwrap_or(1..=18);
    // The folder may have far larger counts than these, so it is read size by size.
    let read = |n| Journals::read_each(&args.checkpoint, &ReadOptions::new().size(n));
    let kept: Vec<Journals> = sizes.clone().flat_map(|n| read(n).unwrap_or_default()).collect();
    if let Some(seconds) = forecast(&sizes, &kept, args).filter(|&seconds| seconds > 60.0) {
        let advice =
            if args.checkpoint.is_none() { "; with --checkpoint DIR it could resume" } else { "" };
        console.note(format_args!(
            "This will take roughly {}, by an estimate{advice}.",
            units::seconds(seconds)
        ));
    }

    let supervisor = Supervisor::new(console, args.engine.options(), args.limit.time_limit)?;
    // The rows of a table must all have the same fields, so a journal that a GPU helped with is looked for first.
    let with_gpus =
        args.engine.gpu.is_given() || kept.iter().any(|count| count.progress().chunks_on_gpus > 0);
    drop(kept);
    let columns = counts::columns(*sizes.end(), args.unique, args.checkpoint.is_some());
    let mut counts = Counts { finished: Vec::new(), columns: columns.clone(), with_gpus };
    let by_rows = format.and_then(ExportFormat::by_rows);
    let mut printed = by_rows.map(|format| Table::array(io::stdout(), format, &columns));
    let outcome = sizes.into_iter().try_for_each(|n| {
        let count = count(n, args, &supervisor)?;
        let row = counts.row(&count);
        counts.finished.push(count);
        Ok(printed.as_mut().map_or(Ok(()), |table| table.row(&row))?)
    });
    supervisor.wind_down();
    if counts.finished.is_empty() && matches!(outcome, Err(Failure::Unusable(_))) {
        return outcome;
    }
    let written = printed.zip(by_rows).map_or(Ok(()), |(table, format)| {
        table.finish().and_then(|()| counts.write_notes(&mut io::stdout(), format))
    });
    if by_rows == Some(Format::Text) && counts.is_any_read() {
        console.note(counts.notes().join("\n"));
    }
    let saved = match counts.finished[..] {
        [] => Ok(()),
        _ => args.exports.save(&counts, format.filter(|_| by_rows.is_none())),
    };
    // A wrong count matters more than whatever ended the table.
    let checked = counts.finished.iter().try_for_each(|count| verdict(count).map(drop));
    verdict_first(checked.and(saved).and(outcome), written)
}

/// Counts size `n`, with advice if it does not get to a total.
fn count(n: u32, args: &Args, supervisor: &Supervisor) -> Outcome<Count> {
    let problem = args.engine.problem(n).unique(args.unique);
    let Some(folder) = &args.checkpoint else {
        return supervisor.count(n, false, |options| queens::count(problem, options));
    };
    let counted = supervisor.count(n, true, |options| {
        match count_in(folder, n, problem.clone(), args, options) {
            // Only `count` has the flags that get past damage, so the advice must not be to repeat this command.
            Err(error @ Error::Journal { problem: queens::JournalProblem::Damaged { .. }, .. }) => {
                Ok(Err(error))
            }
            other => other.map(Ok),
        }
    });
    counted?.or_else(|error| {
        let journals = Journals::read_disputed([folder], &ReadOptions::new().problem(problem))?;
        Err(advice::Advice { journals: &journals, no_host: args.host.no_host }.failure(error))
    })
}

/// Roughly the seconds that the `kept` journals leave of `sizes` will take. `None` if that is surely short, or if
/// GPUs would have to be opened to tell.
fn forecast(sizes: &RangeInclusive<u32>, kept: &[Journals], args: &Args) -> Option<f64> {
    (!args.engine.gpu.is_given()).then_some(())?;
    let options = args.engine.options();
    (*sizes.end() >= 17 && args.limit.time_limit != Some(Duration::ZERO)).then_some(())?;
    let method =
        queens::estimate(args.engine.problem(14), Duration::ZERO, 0, &options).ok()?.plan.method();
    // The least size that can take a minute, the largest that a second can sample, and the growth over two sizes.
    let (slow, sampled, growth) =
        if method == Method::Colour { (21, 25, 33f64) } else { (17, 21, 75.0) };
    let done: Vec<(u32, f64)> =
        kept.iter().map(|count| (count.puzzle().n(), count.progress().fraction())).collect();
    let left = |n: u32| {
        1.0 - done.iter().filter(|&&(size, _)| size == n).map(|&(_, done)| done).fold(0.0, f64::max)
    };
    // Odd and even sizes grow differently, and the last two are nearly all of the time.
    let last = sizes.clone().rev().filter(|&n| n >= slow && left(n) > 0.0).take(2);
    let time = |n: u32| {
        let steps = n.saturating_sub(sampled).div_ceil(2);
        let estimate = queens::estimate(
            args.engine.problem(n - 2 * steps),
            Duration::from_millis(500),
            0,
            &options,
        )
        .ok()?;
        Some(left(n) * estimate.wall_seconds.estimate * growth.powi(steps as i32))
    };
    last.map(time).sum()
}

/// Counts size `n` in `folder`, and gathers its records there in `nNN.journal`.
fn count_in(
    folder: &Path,
    n: u32,
    problem: Problem,
    args: &Args,
    options: &Options,
) -> Result<Count, Error> {
    let (count, path) = (
        queens::count(
            problem.clone(),
            &options.clone().checkpoint(folder).hide_host(args.host.no_host),
        ),
        folder.join(format!("n{n:02}.journal")),
    );
    if matches!(count, Ok(_) | Err(Error::Unfinished(_))) {
        let gathered = Journals::read_disputed([folder], &ReadOptions::new().problem(problem))
            .and_then(|mut all| {
                if args.host.no_host {
                    all.hide_hosts();
                }
                if all.files().all(|file| file == path) { Ok(()) } else { all.append_to(&path) }
            });
        // The runs' own files have every record, so the count stands even if this copy fails.
        if let Err(error @ Error::Unsupported(_)) = gathered {
            warn(format_args!("warning: {} is left as it was: {error}", path.display()));
        }
    }
    count
}
