//! `queens count`: counts the solutions of one board, of one shard of a board, or of each size on
//! stdin.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use queens::board::Puzzle;
use queens::limits::MAX_COUNT_N;
use queens::parts::Subtree;
use queens::{Checkpoint, Count, Journals, Options, Part, Problem, ReadOptions, Shard, Symmetry};
use serde::Serialize;

use crate::cli::args::flags::{self, Engine, NoHost, Output, TimeLimit};
use crate::cli::args::parse;
use crate::cli::args::puzzle::{self, PuzzleFlags};
use crate::cli::failure::{Outcome, verdict_first};
use crate::cli::input::sizes;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::{CountRow, answer, verdict};
use crate::cli::output::{provenance, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

const EXAMPLES: &str = "\
Examples:
  queens count 18
  queens count 12 --unique
  queens count 8 --given b4,d5
  queens count 24 --checkpoint q24/ --time-limit 8h
  queens count 26 --gpu --checkpoint q26/";

// The headings under which `--help` groups the flags.
const LONG_COUNTS: &str = "Long counts";
const EVIDENCE: &str = "Checking and publishing a long count";
const PARTS: &str = "Parts of a count";

/// Count the solutions on an N x N board
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    group = ArgGroup::new("board").args(["n", "given_file", "blocked_file"]).multiple(true)
)]
pub struct Args {
    /// The board's size, from 0 to 32, or to 10000 if given queens leave at most 32 rows free.
    /// Without N, sizes are read from stdin until 0, -1 or the end of the input
    #[arg(value_parser = parse::puzzle_size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: Option<u32>,

    /// Count solutions that differ only by a rotation or a reflection as one
    #[arg(long, conflicts_with_all = puzzle::IDS)]
    unique: bool,

    #[command(flatten)]
    output: Output,

    /// Save each finished chunk (a numbered part of the count) here, and resume from what is
    /// saved. Name a folder (DIR/), in which any number of runs can share the work, or one journal
    /// (a text file with a record of each chunk's result)
    #[arg(long, value_name = "DIR/|FILE", help_heading = LONG_COUNTS)]
    #[arg(value_parser = flags::checkpoint(), requires = "board")]
    checkpoint: Option<PathBuf>,

    #[command(flatten, next_help_heading = LONG_COUNTS)]
    limit: TimeLimit,

    /// Split the chunks into K shards (fixed shares), and compute only shard I, counting from 1.
    /// This is for machines that have no folder in common
    #[arg(long, value_name = "I/K", help_heading = LONG_COUNTS)]
    #[arg(requires = "checkpoint", allow_hyphen_values = true)]
    shard: Option<Shard>,

    /// Also read the records in this journal or folder, without writing to it
    #[arg(long, value_name = "PATH", requires = "checkpoint", help_heading = LONG_COUNTS)]
    with: Vec<PathBuf>,

    #[command(flatten, next_help_heading = "Hardware and method")]
    engine: Engine,

    #[command(flatten, next_help_heading = "Given queens and blocked squares")]
    puzzle: PuzzleFlags,

    /// Confirm the count: recompute every chunk that only one run, or only one other host or GPU,
    /// has computed, and compare the values
    #[arg(long, requires = "checkpoint", help_heading = EVIDENCE)]
    again: bool,

    /// Assume that the journals' damaged lines held only ordinary records, and nothing from a
    /// dispute or from `queens drop`. Only the missing chunks are then computed
    #[arg(long, requires = "checkpoint", help_heading = EVIDENCE)]
    accept_damage: bool,

    #[command(flatten, next_help_heading = EVIDENCE)]
    host: NoHost,

    /// Count only the solutions that this rotation leaves unchanged: half-turn (180 degrees) or
    /// quarter-turn (90 degrees)
    #[arg(long, value_name = "ROTATION", help_heading = PARTS)]
    #[arg(conflicts_with_all = ["unique", "by_prefix"])]
    symmetry: Option<Symmetry>,

    /// Print a line for each placement of the first two queens that backtracking searches: their
    /// columns, a weight for symmetry, and the number of solutions
    #[arg(long, requires = "board", conflicts_with_all = ["unique", "shard"], help_heading = PARTS)]
    by_prefix: bool,
}

impl Args {
    /// Returns the library options that these arguments choose.
    fn options(&self) -> Options {
        let options = self.engine.options().hide_host(self.host.no_host);
        let Some(path) = &self.checkpoint else { return options };
        let checkpoint = Checkpoint::new(path).also_read(&self.with);
        options.checkpoint(checkpoint.again(self.again).accept_damage(self.accept_damage))
    }

    /// Returns the problem of counting `board` as these arguments request.
    fn problem(&self, board: impl Into<Problem>) -> Problem {
        let problem = self.engine.problem(board).unique(self.unique);
        match self.symmetry {
            Some(symmetry) => problem.symmetry(symmetry),
            None => problem,
        }
    }

    /// Returns whether a result that took `gpu_time` is written with the GPU fields.
    fn has_gpu_fields(&self, gpu_time: Duration) -> bool {
        self.engine.gpu.is_given() || !gpu_time.is_zero()
    }
}

/// The JSON and CSV fields of a finished shard.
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

/// The JSON and CSV fields of one two-row prefix. Its columns count from 1.
#[derive(Serialize)]
struct SubtreeRow {
    first: u32,
    second: u32,
    weight: u32,
    solutions: AsText<u128>,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let puzzle = if args.puzzle.is_any() {
        let check = |puzzle: &Puzzle| args.problem(puzzle.clone()).check();
        Some(args.puzzle.read(args.n, console, check)?)
    } else {
        None
    };
    let mut supervisor = Supervisor::new(console, args.options(), args.limit.time_limit)?;
    let (n, problem) = match (puzzle, args.n) {
        (Some(puzzle), _) => {
            supervisor.resume = args.puzzle.without_pipes(supervisor.resume, &puzzle, args.n);
            (puzzle.n(), args.problem(puzzle))
        }
        (None, Some(n)) => (n, args.problem(n)),
        (None, None) => return sizes_on_stdin(args, &supervisor),
    };
    if let Some(shard) = args.shard {
        one_shard(n, problem.clone(), shard, args, &supervisor)?;
    } else if args.by_prefix {
        by_prefix(n, problem.clone(), args, &supervisor)?;
    } else {
        let mut table = Table::single(io::stdout(), args.output.format);
        whole_board(n, problem.clone(), &mut table, args, &supervisor)?;
    }
    if args.again {
        note_confirmed(problem, args, console);
    }
    Ok(())
}

/// Counts each size on stdin, and answers it before reading the next.
fn sizes_on_stdin(args: &Args, supervisor: &Supervisor) -> Outcome {
    // Counting the empty board reports any bad flags without waiting for the first size.
    supervisor.call(|options| queens::count(args.problem(0), options))?;
    supervisor.release_signals();
    let mut table = Table::single(io::stdout(), args.output.format);
    for n in sizes::from_stdin::<MAX_COUNT_N>(supervisor.console)? {
        let n = n?;
        whole_board(n, args.problem(n), &mut table, args, supervisor)?;
        supervisor.release_signals();
    }
    Ok(())
}

/// Counts a whole board, and writes the result to `table`.
fn whole_board(
    n: u32,
    problem: Problem,
    table: &mut Table<io::Stdout>,
    args: &Args,
    supervisor: &Supervisor,
) -> Outcome {
    let count = supervisor
        .count(n, args.checkpoint.is_some(), |options| queens::count(problem, options))?;
    let row = CountRow::new(&count, args.has_gpu_fields(count.gpu_time));
    let written = table.row_or_text(&row, answer(&count));
    conclude(&count, written, supervisor.console)
}

/// Says how many chunks are confirmed, after a run with `--again`.
fn note_confirmed(problem: Problem, args: &Args, console: Console) {
    let options = ReadOptions::new().problem(problem).also_read(&args.with);
    // The checkpoint has no journal if the journals of `--with` left nothing to confirm.
    let Ok(journals) = Journals::read_disputed(&args.checkpoint, &options) else { return };
    let confirmed = units::share(journals.chunks_confirmed(), journals.progress().chunks_done);
    console.note(format_args!("Of the chunks that are done, two runs agree on {confirmed}."));
}

/// Computes one shard. In the text format nothing goes to stdout, since there is no total yet.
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

/// Counts a whole board, and prints the number of solutions with each two-row prefix.
fn by_prefix(n: u32, problem: Problem, args: &Args, supervisor: &Supervisor) -> Outcome {
    let (count, subtrees) = supervisor
        .count(n, args.checkpoint.is_some(), |options| queens::count_by_prefix(problem, options))?;
    if args.output.format == Format::Text {
        supervisor.console.note("first queen's column, second queen's column, weight, solutions:");
    }
    let mut table = Table::array(io::stdout(), args.output.format, &[]);
    let written = subtrees.into_iter().try_for_each(|subtree| {
        let Subtree { columns, weight, solutions, .. } = subtree;
        let [first, second] = columns.map(|column| column + 1);
        let row = SubtreeRow { first, second, weight, solutions: AsText(solutions) };
        table.row_or_text(&row, format_args!("{first} {second} {weight} {solutions}"))
    });
    let written = written.and_then(|()| table.finish());
    if args.output.format == Format::Text {
        supervisor.console.note(format_args!("total: {}", count.solutions));
    }
    conclude(&count, written, supervisor.console)
}

/// Prints the verdict on a finished count, with its time and its hardware. `written` is the result
/// of writing the count to stdout.
fn conclude(count: &Count, written: io::Result<()>, console: Console) -> Outcome {
    // Runs that worked at the same time must not have their wall times added up.
    let wall_time = count.provenance.wall_time().unwrap_or(count.elapsed);
    console.note(format_args!(
        "{}: {}; {}, {}; {}",
        units::board(&count.puzzle, count.symmetry),
        verdict_first(verdict(count), written)?,
        units::duration(wall_time),
        units::spent(count.cpu_time, count.gpu_time),
        provenance::summary(count),
    ));
    Ok(())
}
