//! `queens table`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use clap::builder::{PathBufValueParser, TypedValueParser};
use queens::{
    Count, Error, Journals, MAX_COUNT_N, Method, Options, Problem, ReadOptions, published,
};
use serde::Serialize;

use crate::cli::args::flags::{Engine, NoHost, Output, TimeLimit};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::chart::{self, Chart, Point};
use crate::cli::output::spread::Spread;
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::verdict::{CountRow, verdict};
use crate::cli::output::{file, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::{Console, warn};

/// Count a range of sizes, beside the published counts
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens table\n  queens table 8..16 --format markdown\n  queens table 1..25 --checkpoint journals --time-limit 8h"
)]
pub struct Args {
    /// MAX or MIN..MAX, with both ends included [default: 1..18]
    #[arg(value_parser = sizes, allow_hyphen_values = true)]
    sizes: Option<RangeInclusive<u32>>,

    /// Count up to rotation and reflection
    #[arg(long)]
    unique: bool,

    /// Print the published table with its sources, and compute nothing
    #[arg(long, conflicts_with_all = ["checkpoint", "time_limit", "chart"])]
    published: bool,

    /// Keep the journals in this folder, with each size gathered in nNN.journal, and resume from them
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,

    /// Draw the time of each size to this SVG file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(chart::svg_path))]
    chart: Option<PathBuf>,

    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    output: Output,
}

fn sizes(text: &str) -> Result<RangeInclusive<u32>, String> {
    match parse::range(text) {
        Some(sizes) => sizes,
        None => parse::nonempty(1..=parse::range_end(text)?),
    }
}

pub fn run(args: &Args, console: Console) -> Outcome {
    if args.published {
        return print_published(args, console);
    }
    if let Some(folder) = &args.checkpoint {
        let failed = |error| {
            Failure::Unusable(format!(
                "cannot use {} as a folder for journals: {error}",
                folder.display()
            ))
        };
        fs::create_dir_all(folder).map_err(failed)?;
    }
    let sizes = args.sizes.clone().unwrap_or(1..=18);
    let width = published::get(*sizes.end()).map_or(23, |row| row.solutions.to_string().len());
    let columns =
        [("n", 2), ("solutions", width), ("published", width), ("check", 11), ("seconds", 9)];

    file::check(args.chart.as_deref().as_slice(), &[])?;
    if let Some(seconds) = forecast(&sizes, args).filter(|&seconds| seconds > 60.0) {
        let advice =
            if args.checkpoint.is_none() { "; with --checkpoint DIR it could resume" } else { "" };
        console.note(format_args!(
            "This will take roughly {}, by an estimate{advice}.",
            units::seconds(seconds)
        ));
    }

    let supervisor = Supervisor::new(console, args.engine.options(), args.limit.time_limit)?;
    let mut report = Table::array(io::stdout(), args.output.format, &columns);
    let mut wrong = Ok(());
    let mut points = Vec::new();
    let outcome = sizes.into_iter().try_for_each(|n| {
        let problem = args.engine.problem(n).unique(args.unique);
        let count =
            supervisor.count(n, args.checkpoint.is_some(), |options| match &args.checkpoint {
                Some(folder) => count_in(folder, n, problem, args, options),
                None => queens::count(problem, options),
            })?;
        let (counter, seconds) = (
            format!(
                "{}, {}{}",
                count.plan.method(),
                count.simd,
                if count.gpu_time.is_zero() { "" } else { "+GPU" }
            ),
            Spread::of([count.elapsed.as_secs_f64().max(1e-6)].into_iter()),
        );
        points.push(Point {
            series: counter.clone(),
            counter,
            threads: 1,
            n,
            seconds,
            is_scaled: false,
        });
        if wrong.is_ok() {
            wrong = verdict(&count).map(drop);
        }
        Ok(report.row(&CountRow::new(&count, args.engine.gpu.is_given()))?)
    });
    let is_begun = !points.is_empty() || !matches!(outcome, Err(Failure::Unusable(_)));
    let written = if is_begun { report.finish() } else { Ok(()) };
    let caption = format!("queens {} on {}", env!("CARGO_PKG_VERSION"), queens::cpu_name());
    let chart = args.chart.as_ref().filter(|_| !points.is_empty());
    let drawn = chart.map_or(Ok(()), |path| Chart::of_times(&[caption], &points).save(path));
    // A wrong count matters more than whatever ended the table.
    verdict_first(wrong.and(drawn).and(outcome), written)
}

/// Roughly the seconds that what is left of `sizes` will take. `None` if that is surely short, or if
/// GPUs would have to be opened to tell.
fn forecast(sizes: &RangeInclusive<u32>, args: &Args) -> Option<f64> {
    (!args.engine.gpu.is_given()).then_some(())?;
    let options = args.engine.options();
    (*sizes.end() >= 17 && args.limit.time_limit != Some(Duration::ZERO)).then_some(())?;
    let method =
        queens::estimate(args.engine.problem(14), Duration::ZERO, 0, &options).ok()?.plan.method();
    // The least size that can take a minute, the largest that a second can sample, and the growth over two sizes.
    let (slow, sampled, growth) =
        if method == Method::Colour { (21, 25, 33f64) } else { (17, 21, 75.0) };
    let done = args
        .checkpoint
        .iter()
        .flat_map(|folder| Journals::read_each([folder], &ReadOptions::new()).unwrap_or_default());
    let done: Vec<(u32, f64)> =
        done.map(|count| (count.puzzle().n(), count.progress().fraction())).collect();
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

/// A count that is quoted.
#[derive(Serialize)]
struct PublishedRow {
    n: u32,
    published: AsText<u128>,
    published_unique: Option<AsText<u128>>,
    status: &'static str,
    source: &'static str,
}

fn print_published(args: &Args, console: Console) -> Outcome {
    let sizes = args.sizes.clone().unwrap_or(0..=MAX_COUNT_N);
    let rows = published::all().filter(|row| sizes.contains(&row.n)).map(|row| PublishedRow {
        n: row.n,
        published: AsText(row.solutions),
        published_unique: row.unique.map(AsText),
        status: "not computed",
        source: row.source,
    });
    let columns =
        [("n", 2), ("published", 20), ("published_unique", 17), ("status", 12), ("source", 0)];
    Table::array(io::stdout(), args.output.format, &columns).all(rows)?;
    console.note("These counts are quoted, not computed. The unique counts are from OEIS A002562.");
    Ok(())
}
