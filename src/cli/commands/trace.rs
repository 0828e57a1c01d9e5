//! `queens trace`.

use std::io::{self, Write};

use clap::ValueEnum;
use queens::board::{self, Event, MAX_LIST_N, Square, TraceStep};
use serde::Serialize;

use crate::cli::args::boards::buffered;
use crate::cli::args::flags::Limit;
use crate::cli::args::parse;
use crate::cli::failure::Outcome;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// Show the search step by step, with the board
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  queens trace 4\n  queens trace 8 --limit 20 --format text")]
pub struct Args {
    /// Board size, 0 to 64
    #[arg(value_parser = parse::size::<MAX_LIST_N>, allow_negative_numbers = true)]
    n: u32,

    #[command(flatten)]
    limit: Limit,

    /// How to show a step
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Style,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Style {
    /// With the board drawn
    #[default]
    Grid,
    /// On one line
    Text,
    /// As an object in an array
    Json,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let steps = (1u64..).zip(board::trace(args.n)?.take(args.limit.get()));
    let mut out = buffered();
    if args.format == Style::Json {
        let rows = steps.map(|(number, step)| step_row(number, &step));
        return Ok(Table::array(out, Format::Json, &[]).all(rows)?);
    }
    if args.format == Style::Grid {
        console.note(
            "Q is a queen, x a square under attack, and . a safe one. 2:3 is row 2, column 3.\n",
        );
    }
    let mut solutions = 0;
    for (number, step) in steps {
        write!(out, "{number}. {}", step.event)?;
        match step.event {
            Event::Solution => {
                solutions += 1;
                let columns: Vec<String> = columns(&step).iter().map(u32::to_string).collect();
                writeln!(out, ": {}", columns.join(" "))?;
            }
            Event::End => writeln!(out, ": {}", units::plural(solutions, "solution"))?,
            _ => writeln!(out)?,
        }
        if args.format == Style::Grid && step.event != Event::End {
            draw(&mut out, args.n, &step)?;
        }
    }
    Ok(out.flush()?)
}

/// A step as a JSON object.
#[derive(Serialize)]
struct StepRow {
    step: u64,
    kind: &'static str,
    event: AsText<Event>,
    columns: Vec<u32>,
}

fn step_row(number: u64, step: &TraceStep) -> StepRow {
    let kind = match step.event {
        Event::Place(_) => "place",
        Event::Move(_) => "move",
        Event::DeadEnd(_) => "dead_end",
        Event::Back(_) => "back",
        Event::Solution => "solution",
        _ => "end",
    };
    StepRow { step: number, kind, event: AsText(step.event), columns: columns(step) }
}

/// Returns the column of each queen, from 1.
fn columns(step: &TraceStep) -> Vec<u32> {
    step.queens.iter().map(|queen| queen.column + 1).collect()
}

/// Draws the board, with attacks shown in the rows that are still to fill.
fn draw(out: &mut impl Write, n: u32, step: &TraceStep) -> io::Result<()> {
    let marked = match step.event {
        Event::Place(square) | Event::Move(square) => Some(square.row),
        Event::DeadEnd(row) | Event::Back(row) => Some(row),
        _ => None,
    };
    for row in 0..n {
        write!(out, "  ")?;
        for square in (0..n).map(|column| Square::new(row, column)) {
            let symbol = match step.queens.get(row as usize) {
                Some(&queen) if queen == square => 'Q',
                None if step.queens.iter().any(|queen| queen.attacks(square)) => 'x',
                _ => '.',
            };
            write!(out, " {symbol}")?;
        }
        writeln!(out, "{}", if marked == Some(row) { "  <" } else { "" })?;
    }
    writeln!(out)
}
