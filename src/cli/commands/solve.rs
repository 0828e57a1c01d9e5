//! `queens solve`.

use std::io::Write;
use std::time::Duration;

use queens::Options;
use queens::board::{Notation, Picture};
use queens::limits::MAX_COMPLETION_N;

use crate::cli::args::boards::{BoardOutput, buffered, no_solution};
use crate::cli::args::flags::TimeLimit;
use crate::cli::args::parse;
use crate::cli::args::puzzle::PuzzleFlags;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// How long the search may take before `--time-limit` is suggested.
const PATIENCE: Duration = Duration::from_secs(10);

/// Find one solution by search, with any given queens and blocked squares, or prove that there is none
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens solve 50 --given 2:3 --blocked 1:1,c3\n  queens solve --given-file puzzle.lp --time-limit 1m --format grid"
)]
pub struct Args {
    /// Board size, 0 to 10000
    #[arg(value_parser = parse::size::<MAX_COMPLETION_N>, allow_negative_numbers = true)]
    n: Option<u32>,

    /// Choose among the solutions. The same seed gives the same board on every machine
    #[arg(long, value_name = "S", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,

    #[command(flatten)]
    puzzle: PuzzleFlags,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    output: BoardOutput,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, Options::new(), args.limit.time_limit)?;
    let puzzle = args.puzzle.read(args.n, console, |_| Ok(()))?;
    let notation = args.output.notation(puzzle.n())?;
    let slow = "note: this puzzle is hard, and could take any time; --time-limit bounds it";
    let found = console.wait("searching", (PATIENCE, slow), || {
        supervisor.call(|options| queens::solve(&puzzle, args.seed, options))
    });
    let unknown = |_| {
        "unfinished: stopped before finding a solution or proving that there is none".to_owned()
    };
    let board = found
        .map_err(|error| Failure::from(error).if_unfinished(unknown))?
        .ok_or_else(|| no_solution(puzzle.n(), &puzzle))?;

    let mut out = buffered();
    match notation {
        Notation::Svg => Picture::of_solutions(&puzzle, &[board]).write(&mut out)?,
        _ => notation.write(&mut out, board.columns().iter().copied())?,
    }
    writeln!(out)?;
    Ok(out.flush()?)
}
