//! `queens construct`.

use std::io::Write;

use queens::board::{self, Notation, Puzzle};

use crate::cli::args::boards::{BoardOutput, buffered, no_solution};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::sizes;
use crate::cli::terminal::Console;

/// The largest size. Its solution is 10 GB of text.
const MAX_N: u32 = 1_000_000_000;

/// Build one solution by formula, for any size up to a billion
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens construct 8 --format grid\n  queens construct 1000000 | queens check"
)]
pub struct Args {
    /// Board size. Without it, sizes are read from stdin until 0, -1 or the end
    #[arg(value_parser = parse::size::<MAX_N>, allow_negative_numbers = true)]
    n: Option<u32>,

    #[command(flatten)]
    output: BoardOutput,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let mut out = buffered();
    let mut printed = false;
    let mut print = |n: u32| {
        let notation = args.output.notation(n)?;
        let columns = board::construct(n).ok_or_else(|| no_solution(n, &Puzzle::default()))?;
        if printed && notation == Notation::Grid {
            writeln!(out)?;
        }
        printed = true;
        notation.write(&mut out, columns)?;
        writeln!(out)?;
        Ok(out.flush()?)
    };
    if let Some(n) = args.n {
        return print(n);
    }
    if args.output.notation(0)? == Notation::Svg {
        return Err(Failure::Unusable(
            "--format svg draws one board, so it needs the size as an argument".to_owned(),
        ));
    }

    let mut outcome = Ok(());
    for n in sizes::from_stdin::<MAX_N>(console)? {
        match print(n?) {
            // The sizes after one with no solution are still answered.
            Err(none @ Failure::Negative(_)) => {
                none.report();
                outcome = Err(Failure::Negative(String::new()));
            }
            Err(Failure::ClosedPipe) => break,
            other => other?,
        }
    }
    outcome
}
