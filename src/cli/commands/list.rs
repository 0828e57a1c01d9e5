//! `queens list`.

use std::io::{self, Write};

use queens::board::{self, Board, MAX_LIST_N, Notation};

use crate::cli::args::boards::{BoardOutput, Given, buffered, no_solution};
use crate::cli::args::flags::Limit;
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};

/// The most boards in one picture.
const LARGEST_SHEET: usize = 1000;
/// From this size up solutions come slowly enough to be sent one by one.
const UNBUFFERED_FROM: u32 = 19;

/// List solutions in lexicographic order, as they are found
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens list 8 --limit 1\n  queens list 8 --given b4,d5 --format grid\n  queens list 8 --unique --format svg > twelve.svg"
)]
pub struct Args {
    /// Board size, 0 to 64. Past about 35, even the first solution can take hours
    #[arg(value_parser = parse::size::<MAX_LIST_N>, allow_negative_numbers = true)]
    n: u32,

    /// Only the least solution of each class under rotation and reflection
    #[arg(long, conflicts_with = "given")]
    unique: bool,

    #[command(flatten)]
    limit: Limit,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    output: BoardOutput,
}

pub fn run(args: &Args) -> Outcome {
    let (n, notation, given) = (args.n, args.output.notation(args.n)?, args.given.queens(args.n)?);
    let solutions =
        if args.unique { board::unique_solutions(n)? } else { board::solutions(n, &given)? };
    let mut solutions = solutions.take(args.limit.get()).peekable();
    let none = args.limit.get() > 0 && solutions.peek().is_none();

    let mut out = buffered();
    if notation != Notation::Svg {
        write_all(&mut out, solutions, notation)?;
    } else if !none {
        let boards: Vec<Board> = solutions.take(LARGEST_SHEET + 1).collect();
        if boards.len() > LARGEST_SHEET {
            return Err(Failure::Unusable(format!(
                "--format svg holds up to {LARGEST_SHEET} boards, and there are more; add --limit"
            )));
        }
        board::write_svg_sheet(&mut out, &boards)?;
        writeln!(out)?;
    }
    out.flush()?;
    if none { Err(no_solution(n, &given)) } else { Ok(()) }
}

fn write_all(
    out: &mut impl Write,
    boards: impl Iterator<Item = Board>,
    notation: Notation,
) -> io::Result<()> {
    let json = notation == Notation::Json;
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
    if json { writeln!(out, "{}", if any { "\n]" } else { "[]" }) } else { Ok(()) }
}
