//! `queens check`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use queens::board::{self, Checked, Flaw, Notation, Picture, Reading};
use serde::Serialize;

use super::list::LARGEST_SHEET;
use crate::cli::args::boards::buffered;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::text::Source;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// Check boards, up to n = 100,000,000, in almost any notation
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 2 4 1 3 | queens check\n  queens list 8 --format fen | queens check\n  echo 1 3 2 4 | queens check --format svg > attacks.svg"
)]
pub struct Args {
    /// A file of boards [default: stdin]
    file: Option<PathBuf>,

    /// Read the input in this notation, with no guessing
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    notation: Option<Reading>,

    /// Output format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Style,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Style {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    /// A picture of up to 1000 boards, with their attacks
    Svg,
}

/// A verdict as a row of JSON, CSV or Markdown.
#[derive(Serialize)]
struct VerdictRow {
    line: u64,
    n: u32,
    valid: bool,
    queens: Option<String>,
    reason: Option<AsText<Flaw>>,
}

impl VerdictRow {
    fn new(checked: &Checked) -> Self {
        let flaw = checked.verdict.as_ref().err().copied();
        let queens = match flaw {
            Some(Flaw::Attack([first, second])) => Some(format!("{first} {second}")),
            _ => None,
        };
        Self {
            line: checked.line,
            n: checked.n,
            valid: flaw.is_none(),
            queens,
            reason: flaw.map(AsText),
        }
    }
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let source = Source::new(args.file.as_deref());
    let is_board =
        |name: &Path| board::check(name.as_os_str().as_encoded_bytes()).all(|it| it.is_ok());
    if source.path().is_some_and(|path| !path.exists() && is_board(path)) {
        return Err(
            source.unusable("no such file; a board goes on stdin: echo 2 4 1 3 | queens check")
        );
    }
    let is_typed = source.path().is_none() && io::stdin().is_terminal();
    if is_typed {
        console.note("Type boards, such as 2 4 1 3, and Control-D to end.");
    }
    let mut verdicts = board::check(source.open()?).reading(args.notation);
    let format = match args.format {
        Style::Text | Style::Svg => Format::Text,
        Style::Json => Format::Json,
        Style::Csv => Format::Csv,
        Style::Markdown => Format::Markdown,
    };
    let mut out = buffered();
    let mut table = Table::array(io::stdout(), format, &[]);
    let mut drawn = Vec::new();
    let (mut boards, mut invalid) = (0, 0);
    // Errors wait until the end, so that the verdicts before them are still written as a whole table.
    let mut read = Ok(());
    let mut written = Ok(());
    for next in verdicts.by_ref() {
        let checked = match next {
            Ok(checked) => checked,
            Err(error) => {
                read = Err(source.unusable(error));
                break;
            }
        };
        boards += 1;
        invalid += u64::from(checked.verdict.is_err());
        let max_n = Notation::Svg.max_n();
        match args.format {
            Style::Svg if drawn.len() == LARGEST_SHEET || checked.n > max_n => {
                read = Err(source.unusable(format_args!(
                    "--format svg holds up to {LARGEST_SHEET} boards, of up to n = {max_n}"
                )));
            }
            Style::Svg => drawn.push(checked),
            Style::Text => written = write_verdict(&mut out, &checked),
            _ => written = table.row(&VerdictRow::new(&checked)),
        }
        if is_typed {
            written = written.and_then(|()| out.flush());
        }
        if read.is_err() || written.is_err() {
            break;
        }
    }
    if args.format == Style::Svg && read.is_ok() {
        written = Picture::of_checked(&drawn).write(&mut out).and_then(|()| writeln!(out));
    }
    let written = written.and_then(|()| out.flush()).and_then(|()| table.finish());
    source.note_passed_over(&verdicts.passed_over(), console);
    read?;
    if written.is_ok() || invalid > 0 {
        let total = units::plural(boards, "board");
        console.note(format_args!("{total}: {} valid, {invalid} invalid", boards - invalid));
    }
    verdict_first(if invalid > 0 { Err(Failure::Negative(String::new())) } else { Ok(()) }, written)
}

fn write_verdict(out: &mut impl Write, checked: &Checked) -> io::Result<()> {
    match &checked.verdict {
        Ok(_) => writeln!(out, "valid: n = {}", checked.n),
        Err(flaw) => writeln!(out, "invalid: n = {}, line {}: {flaw}", checked.n, checked.line),
    }
}
