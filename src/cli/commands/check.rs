//! `queens check`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::PathBuf;

use queens::board::{self, Checked, Flaw};
use serde_json::{Value, json};

use crate::cli::args::boards::buffered;
use crate::cli::args::flags::Output;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::utf16;
use crate::cli::output::table::{Format, Table};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// Check boards, up to n = 100,000,000, in almost any notation
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 2 4 1 3 | queens check\n  queens list 8 --format fen | queens check"
)]
pub struct Args {
    /// A file of boards [default: stdin]
    file: Option<PathBuf>,

    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let file = args.file.as_ref().filter(|path| path.as_os_str() != "-");
    let name = file.map_or("stdin".to_owned(), |path| path.display().to_string());
    let unusable = |error: &dyn std::fmt::Display| Failure::Unusable(format!("{name}: {error}"));
    if file.is_some_and(|path| !path.exists())
        && board::check(name.as_bytes()).all(|read| read.is_ok())
    {
        return Err(unusable(&"no such file; a board goes on stdin: echo 2 4 1 3 | queens check"));
    }
    let typed = file.is_none() && io::stdin().is_terminal();
    if typed {
        console.note("Type boards, such as 2 4 1 3, and Control-D to end.");
    }
    let source: io::Result<Box<dyn BufRead>> = match file {
        Some(path) => File::open(path)
            .and_then(|file| utf16::to_utf8(BufReader::with_capacity(1 << 16, file))),
        None => utf16::to_utf8(io::stdin().lock()),
    };

    let (mut out, format) = (buffered(), args.output.format);
    let mut report = Table::array(io::stdout(), format, &[]);
    let (mut boards, mut invalid, mut read) = (0, 0, Ok(()));
    for checked in board::check(source.map_err(|error| unusable(&error))?) {
        let checked = match checked {
            Ok(checked) => checked,
            Err(error) => {
                // The verdicts so far are still written, as a whole table.
                read = Err(unusable(&error));
                break;
            }
        };
        boards += 1;
        invalid += u64::from(checked.verdict.is_err());
        match (format, &checked.verdict) {
            (Format::Text, Ok(_)) => writeln!(out, "valid: n = {}", checked.n)?,
            (Format::Text, Err(flaw)) => {
                writeln!(out, "invalid: n = {}, line {}: {flaw}", checked.n, checked.line)?
            }
            _ => report.row(&fields(&checked))?,
        }
        if typed {
            out.flush()?;
        }
    }
    out.flush()?;
    report.finish()?;
    read?;
    console.note(format_args!(
        "{}: {} valid, {invalid} invalid",
        units::plural(boards, "board"),
        boards - invalid
    ));
    if invalid > 0 { Err(Failure::Negative(String::new())) } else { Ok(()) }
}

fn fields(checked: &Checked) -> Value {
    let flaw = checked.verdict.as_ref().err();
    let attack = match flaw {
        Some(Flaw::Attack([first, second])) => Some(format!("{first} {second}")),
        _ => None,
    };
    json!({"line": checked.line, "n": checked.n, "valid": flaw.is_none(), "queens": attack, "reason": flaw.map(Flaw::to_string)})
}
