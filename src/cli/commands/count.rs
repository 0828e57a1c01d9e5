//! `queens count`.

use std::io;
use std::path::PathBuf;

use queens::{Count, MAX_COUNT_N, Options, Shard};
use serde_json::json;

use crate::cli::boards::Given;
use crate::cli::console::Console;
use crate::cli::failure::Outcome;
use crate::cli::flags::{Engine, Output, TimeLimit};
use crate::cli::parse;
use crate::cli::report::{Format, Report};
use crate::cli::sizes::Sizes;
use crate::cli::supervisor::Supervisor;
use crate::cli::units;
use crate::cli::verdict::{answer, fields, verdict};

/// Count the solutions on an N x N board
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens count 18\n  queens count 12 --unique\n  queens count 8 --given b4,d5\n  queens count 24 --checkpoint n24.journal --time-limit 8h"
)]
pub struct Args {
    /// Board size, 0 to 32. Without it, sizes are read from stdin until 0, -1 or the end
    #[arg(value_parser = parse::count_size, allow_negative_numbers = true)]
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
    #[arg(long, value_name = "I/K", value_parser = parse::shard, requires = "checkpoint", allow_hyphen_values = true)]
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
    let given = args.given.queens(args.n.unwrap_or(0))?;
    let mut pairs = given.iter().flat_map(|a| given.iter().map(move |b| (a, b)));
    if let Some((a, b)) = pairs.find(|&(a, &b)| a.attacks(b)) {
        console.note(format_args!("note: the given queens at {a} and {b} attack each other"));
    }
    let options = args.engine.options().unique(args.unique).given(given);
    let options = args.checkpoint.iter().fold(options, Options::checkpoint);
    let supervisor = Supervisor::new(console, options, args.limit.time_limit)?;
    let mut report = Report::single(io::stdout(), args.output.format);
    let mut print = |n: u32| {
        let count =
            supervisor.count(n, args.checkpoint.is_some(), |options| queens::count(n, options))?;
        report.row_or_text(&fields(&count), answer(&count))?;
        conclude(&count, console)
    };
    match (args.n, args.shard) {
        (Some(n), Some(shard)) => one_shard(n, shard, args, &supervisor),
        (Some(n), None) if args.by_prefix => by_prefix(n, args, &supervisor),
        (Some(n), None) => print(n),
        (None, _) => {
            // Bad flags should not wait for the first size.
            supervisor.call(|options| queens::count(0, options))?;
            supervisor.rest();
            let mut sizes = Sizes::<MAX_COUNT_N>::from_stdin(console)?;
            while let Some(n) = sizes.next()? {
                print(n)?;
                supervisor.rest();
            }
            Ok(())
        }
    }
}

fn one_shard(n: u32, shard: Shard, args: &Args, supervisor: &Supervisor) -> Outcome {
    let progress = supervisor.count(n, true, |options| queens::count_shard(n, shard, options))?;
    if args.output.format != Format::Text {
        Report::single(io::stdout(), args.output.format).row(&json!({
            "n": n,
            "shard": shard.index(),
            "shards": shard.total(),
            "chunks": progress.chunks_total,
            "seconds": progress.elapsed.as_secs_f64(),
            "cpu_seconds": progress.cpu_time.as_secs_f64(),
        }))?;
    }
    supervisor.console.note(format_args!(
        "n = {n}: shard {shard} is complete ({}, {} of CPU)",
        units::plural(progress.chunks_total, "chunk"),
        units::duration(progress.cpu_time)
    ));
    Ok(())
}

fn by_prefix(n: u32, args: &Args, supervisor: &Supervisor) -> Outcome {
    let (count, subtrees) = supervisor
        .count(n, args.checkpoint.is_some(), |options| queens::count_by_prefix(n, options))?;
    if args.output.format == Format::Text {
        supervisor.console.note("first queen's column, second queen's column, weight, solutions:");
    }
    let mut report = Report::table(io::stdout(), args.output.format, &[]);
    for subtree in subtrees {
        let ([first, second], weight, solutions) =
            (subtree.columns.map(|column| column + 1), subtree.weight, subtree.solutions);
        let row = json!({"first": first, "second": second, "weight": weight, "solutions": solutions.to_string()});
        report.row_or_text(&row, format_args!("{first} {second} {weight} {solutions}"))?;
    }
    report.finish()?;
    if args.output.format == Format::Text {
        supervisor.console.note(format_args!("total: {}", count.solutions));
    }
    conclude(&count, supervisor.console)
}

fn conclude(count: &Count, console: Console) -> Outcome {
    console.note(format_args!(
        "{}: {}; {}, {} of CPU; {}, {}, {}",
        units::board(count.n, &count.given),
        verdict(count)?,
        units::duration(count.elapsed),
        units::duration(count.cpu_time),
        count.plan,
        count.simd,
        units::plural(count.threads as u64, "thread"),
    ));
    Ok(())
}
