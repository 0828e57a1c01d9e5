//! `queens count`.

use std::io;
use std::time::Duration;

use clap::ArgGroup;
use queens::board::Puzzle;
use queens::limits::MAX_COUNT_N;
use queens::{Count, Journals, Options, Part, Problem, ReadOptions, Shard, Symmetry};
use serde::Serialize;

use crate::cli::args::flags::{Engine, NoHost, Output, Saving, TimeLimit};
use crate::cli::args::parse;
use crate::cli::args::puzzle::{self, PuzzleFlags};
use crate::cli::failure::{Outcome, verdict_first};
use crate::cli::input::sizes;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::{CountRow, answer, verdict};
use crate::cli::output::{provenance, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Count the solutions on an N x N board
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens count 18\n  queens count 12 --unique\n  queens count 8 --given b4,d5\n  queens count 24 --checkpoint q24/ --time-limit 8h\n  queens count 26 --gpu --checkpoint q26/",
    group = ArgGroup::new("board").args(["n", "given_file", "blocked_file"]).multiple(true),
    mut_arg("checkpoint", |arg| arg.requires("board"))
)]
pub struct Args {
    /// Board size, 0 to 32, or to 10000 with at most 32 rows free. Without it, sizes are read from stdin until 0, -1 or the end
    #[arg(value_parser = parse::puzzle_size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: Option<u32>,

    /// Count up to rotation and reflection
    #[arg(long, conflicts_with_all = puzzle::IDS)]
    unique: bool,

    /// Count only the solutions that this rotation leaves unchanged: half-turn or quarter-turn
    #[arg(long, value_name = "TURN", conflicts_with_all = ["unique", "by_prefix"])]
    symmetry: Option<Symmetry>,

    /// Show each two-row subtree that backtrack searches: both columns, weight, count
    #[arg(long, requires = "board", conflicts_with_all = ["unique", "shard"])]
    by_prefix: bool,

    #[command(flatten)]
    saving: Saving,

    /// Compute only shard I of K, counting from 1, for machines that share no folder
    #[arg(long, value_name = "I/K", requires = "checkpoint", allow_hyphen_values = true)]
    shard: Option<Shard>,

    /// Also compute every chunk that only one run has, or only one other host or GPU, and compare
    #[arg(long, requires = "checkpoint")]
    again: bool,

    /// Take it on trust that damaged lines held no drop and no dispute, and compute only the missing chunks
    #[arg(long, requires = "checkpoint")]
    accept_damage: bool,

    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    puzzle: PuzzleFlags,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    output: Output,
}

impl Args {
    /// Whether a result has the fields of GPUs, where it took so much `gpu_time`.
    fn has_gpu_fields(&self, gpu_time: Duration) -> bool {
        self.engine.gpu.is_given() || !gpu_time.is_zero()
    }
}

/// A finished shard.
#[derive(Serialize)]
struct ShardRow {
    n: u32,
    shard: u32,
    shards: u32,
    chunks: u64,
    seconds: f64,
    cpu_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_seconds: Option<f64>,
}

/// A two-row subtree, with its columns from 1.
#[derive(Serialize)]
struct SubtreeRow {
    first: u32,
    second: u32,
    weight: u32,
    solutions: AsText<u128>,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let of_board = |board: Problem| {
        args.symmetry
            .into_iter()
            .fold(args.engine.problem(board).unique(args.unique), Problem::symmetry)
    };
    let read =
        || args.puzzle.read(args.n, console, |puzzle| of_board(puzzle.clone().into()).check());
    let puzzle = args.puzzle.is_any().then(read).transpose()?;
    let checkpoint = args
        .saving
        .get()
        .map(|checkpoint| checkpoint.again(args.again).accept_damage(args.accept_damage));
    let options = checkpoint
        .into_iter()
        .fold(args.engine.options().hide_host(args.host.no_host), Options::checkpoint);
    let mut supervisor = Supervisor::new(console, options, args.limit.time_limit)?;
    if let Some(puzzle) = &puzzle {
        supervisor.resume = args.puzzle.without_pipes(supervisor.resume, puzzle, args.n);
    }
    let n = puzzle.as_ref().map(Puzzle::n).or(args.n);
    let problem = |n: u32| of_board(puzzle.clone().map_or(Problem::new(n), Problem::from));
    let mut report = Table::single(io::stdout(), args.output.format);
    let mut print = |n: u32| {
        let count = supervisor.count(n, args.saving.checkpoint.is_some(), |options| {
            queens::count(problem(n), options)
        })?;
        let written = report.row_or_text(
            &CountRow::new(&count, args.has_gpu_fields(count.gpu_time)),
            answer(&count),
        );
        conclude(&count, written, console)
    };
    match (n, args.shard) {
        (Some(n), Some(shard)) => one_shard(n, problem(n), shard, args, &supervisor),
        (Some(n), None) if args.by_prefix => by_prefix(n, problem(n), args, &supervisor),
        (Some(n), None) => print(n),
        (None, _) => {
            // Bad flags should not wait for the first size.
            supervisor.call(|options| queens::count(problem(0), options))?;
            supervisor.rest();
            for n in sizes::from_stdin::<MAX_COUNT_N>(console)? {
                print(n?)?;
                supervisor.rest();
            }
            Ok(())
        }
    }?;
    if let Some((path, n)) = args.saving.checkpoint.as_ref().zip(n).filter(|_| args.again) {
        let options = ReadOptions::new().problem(problem(n)).also_read(&args.saving.with);
        // A folder has no journal of its own yet if the others left nothing to confirm.
        let Ok(journal) = Journals::read_disputed([path], &options) else { return Ok(()) };
        let confirmed = units::share(journal.chunks_confirmed(), journal.progress().chunks_done);
        console.note(format_args!("Two runs agree on {confirmed} of those that are done."));
    }
    Ok(())
}

fn one_shard(
    n: u32,
    problem: Problem,
    shard: Shard,
    args: &Args,
    supervisor: &Supervisor,
) -> Outcome {
    let progress = supervisor
        .count(n, true, |options| queens::count_part(problem, &Part::Shard(shard), options))?
        .progress;
    if args.output.format != Format::Text {
        Table::single(io::stdout(), args.output.format).row(&ShardRow {
            n,
            shard: shard.index(),
            shards: shard.total(),
            chunks: progress.chunks_total,
            seconds: progress.elapsed.as_secs_f64(),
            cpu_seconds: progress.cpu_time.as_secs_f64(),
            gpu_seconds: args
                .has_gpu_fields(progress.gpu_time)
                .then_some(progress.gpu_time.as_secs_f64()),
        })?;
    }
    supervisor.console.note(format_args!(
        "n = {n}: shard {shard} is complete ({}, {})",
        units::plural(progress.chunks_total, "chunk"),
        units::spent(progress.cpu_time, progress.gpu_time)
    ));
    Ok(())
}

fn by_prefix(n: u32, problem: Problem, args: &Args, supervisor: &Supervisor) -> Outcome {
    let (count, subtrees) = supervisor.count(n, args.saving.checkpoint.is_some(), |options| {
        queens::parts::count_by_prefix(problem, options)
    })?;
    if args.output.format == Format::Text {
        supervisor.console.note("first queen's column, second queen's column, weight, solutions:");
    }
    let mut report = Table::array(io::stdout(), args.output.format, &[]);
    let written = subtrees.into_iter().try_for_each(|subtree| {
        let ([first, second], weight, solutions) =
            (subtree.columns.map(|column| column + 1), subtree.weight, subtree.solutions);
        let row = SubtreeRow { first, second, weight, solutions: AsText(solutions) };
        report.row_or_text(&row, format_args!("{first} {second} {weight} {solutions}"))
    });
    let written = written.and_then(|()| report.finish());
    if args.output.format == Format::Text {
        supervisor.console.note(format_args!("total: {}", count.solutions));
    }
    conclude(&count, written, supervisor.console)
}

/// Gives the verdict on a count that has been `written`.
fn conclude(count: &Count, written: io::Result<()>, console: Console) -> Outcome {
    console.note(format_args!(
        "{}: {}; {}, {}; {}, {}",
        units::board(&count.puzzle, count.symmetry),
        verdict_first(verdict(count), written)?,
        units::duration(count.elapsed),
        units::spent(count.cpu_time, count.gpu_time),
        count.plan,
        provenance::summary(&count.provenance),
    ));
    Ok(())
}
