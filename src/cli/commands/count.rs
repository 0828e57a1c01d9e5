//! `queens count`.

use std::io;
use std::path::PathBuf;

use queens::{Check, Count, MAX_COUNT_N, Options, Shard, published};
use serde_json::{Value, json};

use crate::cli::args::{self, Engine, Output, TimeLimit};
use crate::cli::boards::Given;
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Sizes;
use crate::cli::report::{Format, Report};
use crate::cli::session::Session;
use crate::cli::units;

/// Count the solutions on an N x N board
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens count 18\n  queens count 12 --unique\n  queens count 8 --given b4,d5\n  queens count 24 --checkpoint n24.journal --time-limit 8h"
)]
pub struct Args {
    /// Board size, 0 to 32. Without it, sizes are read from stdin until 0, -1 or the end
    #[arg(value_parser = args::size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: Option<u32>,

    /// Count up to rotation and reflection
    #[arg(long)]
    unique: bool,

    /// Show each two-row subtree that backtrack searches: both columns, weight, count
    #[arg(long, requires = "n", conflicts_with_all = ["unique", "shard"])]
    by_prefix: bool,

    /// Record each finished chunk in this journal, and resume from it
    #[arg(long, value_name = "FILE", requires = "n")]
    checkpoint: Option<PathBuf>,

    /// Compute only shard I of K, counting from 1, for `merge` to add up
    #[arg(long, value_name = "I/K", value_parser = args::shard, requires = "checkpoint", allow_hyphen_values = true)]
    shard: Option<Shard>,

    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let options =
        args.engine.options().unique(args.unique).given(args.given.queens(args.n.unwrap_or(0))?);
    let options = args.checkpoint.iter().fold(options, Options::checkpoint);
    let session = Session::new(console, options, args.limit.time_limit)?;
    let mut report = Report::single(io::stdout(), args.output.format);
    let mut print = |n: u32| {
        let count =
            session.count(n, args.checkpoint.is_some(), |options| queens::count(n, options))?;
        report.row_or_text(&fields(&count), answer(&count))?;
        conclude(&count, args, console)
    };
    match (args.n, args.shard) {
        (Some(n), Some(shard)) => {
            let progress =
                session.count(n, true, |options| queens::count_shard(n, shard, options))?;
            let (chunks, time) =
                (units::plural(progress.chunks_total, "chunk"), units::duration(progress.cpu_time));
            console
                .note(format_args!("n = {n}: shard {shard} is complete ({chunks}, {time} of CPU)"));
            Ok(())
        }
        (Some(n), None) if args.by_prefix => by_prefix(n, args, &session),
        (Some(n), None) => print(n),
        (None, _) => {
            // Bad flags should not wait for the first size.
            session.call(|options| queens::count(0, options))?;
            session.rest();
            let mut sizes = Sizes::<MAX_COUNT_N>::from_stdin(console)?;
            while let Some(n) = sizes.next()? {
                print(n)?;
                session.rest();
            }
            Ok(())
        }
    }
}

fn by_prefix(n: u32, args: &Args, session: &Session) -> Outcome {
    let (count, subtrees) = session
        .count(n, args.checkpoint.is_some(), |options| queens::count_subtrees(n, options))?;
    let mut report = Report::table(io::stdout(), args.output.format, &[]);
    for subtree in subtrees {
        let ([first, second], weight, solutions) =
            (subtree.columns.map(|column| column + 1), subtree.weight, subtree.solutions);
        let row = json!({"first": first, "second": second, "weight": weight, "solutions": solutions.to_string()});
        report.row_or_text(&row, format_args!("{first} {second} {weight} {solutions}"))?;
    }
    report.finish()?;
    if args.output.format == Format::Text {
        session.console.note(format_args!("total: {}", count.solutions));
    }
    conclude(&count, args, session.console)
}

/// The count that was asked for.
pub fn answer(count: &Count) -> u128 {
    count.unique.unwrap_or(count.solutions)
}

/// The published count that the answer was compared with.
fn expected(count: &Count) -> Option<u128> {
    let row = published::get(count.n).filter(|_| count.check != Check::Unpublished)?;
    if count.unique.is_some() { row.unique } else { Some(row.solutions) }
}

/// A count's row in a report.
pub fn fields(count: &Count) -> Value {
    json!({
        "n": count.n,
        "solutions": answer(count).to_string(),
        "published": expected(count).map(|solutions| solutions.to_string()),
        "check": count.check.to_string(),
        "seconds": count.elapsed.as_secs_f64(),
        "cpu_seconds": count.cpu_time.as_secs_f64(),
        "method": count.method.to_string(),
        "simd": count.simd.to_string(),
        "threads": count.threads,
        "unique": count.unique.is_some(),
        "all_solutions": count.solutions.to_string(),
    })
}

/// What the check showed, or the failure for a wrong count. `given` is whether queens were.
pub fn verdict(count: &Count, given: bool) -> Outcome<String> {
    let published = published::get(count.n);
    match (count.check, published) {
        (Check::Match, Some(row)) => Ok(format!("matches the published count ({})", row.source)),
        (Check::Unpublished, _) if given => Ok("nothing is published for given queens".to_owned()),
        (Check::Unpublished, _) => {
            Ok("no count is published; it passes the check modulo 8".to_owned())
        }
        (_, Some(row)) if row.solutions != count.solutions => Err(Failure::Negative(format!(
            "n = {}: MISMATCH: computed {}, but the published count is {}",
            count.n, count.solutions, row.solutions
        ))),
        _ => Err(Failure::Negative(format!(
            "n = {}: MISMATCH: {} does not fit the symmetric solutions",
            count.n, count.solutions
        ))),
    }
}

fn conclude(count: &Count, args: &Args, console: Console) -> Outcome {
    console.note(format_args!(
        "n = {}: {}; {}, {} of CPU; {}, {}, {}",
        count.n,
        verdict(count, args.given.any())?,
        units::duration(count.elapsed),
        units::duration(count.cpu_time),
        count.method,
        count.simd,
        units::plural(count.threads as u64, "thread"),
    ));
    Ok(())
}
