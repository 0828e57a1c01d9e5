//! `queens list`.

use std::io::{self, Write};
use std::time::Duration;

use queens::board::{self, Board, MAX_LIST_N, Notation, Picture};

use crate::cli::args::boards::{BoardOutput, buffered, no_solution};
use crate::cli::args::flags::Limit;
use crate::cli::args::parse;
use crate::cli::args::puzzle::{self, PuzzleFlags};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::terminal::Console;

/// The most boards in one picture.
pub const LARGEST_SHEET: usize = 1000;
/// From this size up, solutions are found slowly enough to be flushed one by one.
const UNBUFFERED_FROM: u32 = 19;
/// How long the first solution may take before `solve` is suggested.
const PATIENCE: Duration = Duration::from_millis(1500);

/// List solutions in lexicographic order, as they are found
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens list 8 --limit 1\n  queens list 8 --given b4,d5 --format grid\n  queens list 8 --unique --format svg > twelve.svg"
)]
pub struct Args {
    /// Board size, 0 to 64, or to 10000 with at most 32 rows free. Past about 35 free rows, even the first solution can take hours
    #[arg(value_parser = parse::puzzle_size::<MAX_LIST_N>, allow_negative_numbers = true)]
    n: Option<u32>,

    /// Only the least solution of each class under rotation and reflection
    #[arg(long, conflicts_with_all = puzzle::IDS)]
    unique: bool,

    #[command(flatten)]
    limit: Limit,
    #[command(flatten)]
    puzzle: PuzzleFlags,
    #[command(flatten)]
    output: BoardOutput,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let puzzle = args.puzzle.read(args.n, console, |puzzle| puzzle.solutions().map(drop))?;
    let n = puzzle.n();
    let notation = args.output.notation(n)?;
    let solutions = if args.unique { board::unique_solutions(n)? } else { puzzle.solutions()? };
    let mut solutions = solutions.take(args.limit.get()).peekable();
    let slow = "note: the first solution in order can take hours; `queens solve` takes the same flags, and finds some solution far sooner";
    let has_none = args.limit.get() > 0
        && console.wait("searching", (PATIENCE, slow), || solutions.peek().is_none());

    let mut out = buffered();
    let written = if notation != Notation::Svg {
        write_all(&mut out, solutions, notation)
    } else if has_none {
        Ok(())
    } else {
        let boards: Vec<Board> = solutions.take(LARGEST_SHEET + 1).collect();
        if boards.len() > LARGEST_SHEET {
            return Err(Failure::Unusable(format!(
                "--format svg holds up to {LARGEST_SHEET} boards, and there are more; add --limit"
            )));
        }
        Picture::of_solutions(&puzzle, &boards).write(&mut out).and_then(|()| writeln!(out))
    };
    let verdict = if has_none { Err(no_solution(n, &puzzle)) } else { Ok(()) };
    verdict_first(verdict, written.and_then(|()| out.flush()))
}

fn write_all(
    out: &mut impl Write,
    boards: impl Iterator<Item = Board>,
    notation: Notation,
) -> io::Result<()> {
    let (before_first, before_rest, after) = match notation {
        Notation::Json => ("[\n", ",\n", ""),
        Notation::Grid => ("", "\n", "\n"),
        _ => ("", "", "\n"),
    };
    let mut any = false;
    for board in boards {
        out.write_all(if any { before_rest } else { before_first }.as_bytes())?;
        notation.write(out, board.columns().iter().copied())?;
        out.write_all(after.as_bytes())?;
        if !any || board.n() >= UNBUFFERED_FROM {
            out.flush()?;
        }
        any = true;
    }
    if notation == Notation::Json {
        writeln!(out, "{}", if any { "\n]" } else { "[]" })?;
    }
    Ok(())
}
