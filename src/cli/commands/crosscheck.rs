//! `queens crosscheck`: computes a partial sum that another program has published.

use std::io;

use clap::ArgGroup;
use queens::limits::MAX_COUNT_N;
use queens::{Check, PeerSum, Simd};
use serde::Serialize;

use crate::cli::args::flags::{self, Output, Threads, TimeLimit};
use crate::cli::args::parse;
use crate::cli::checks::CheckFlags;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::units;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

const EXAMPLES: &str = "\
Examples:
  queens crosscheck 27 --colorsplit-chunk 4077
  queens crosscheck 20 --row-set 3ff";

/// The heading in `--help` of the flags that choose the sum.
const SUMS: &str = "Which sum to compute (give one)";

/// Check this program by computing a partial sum that another program has published
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    group = ArgGroup::new("part").required(true)
)]
pub struct Args {
    /// The board's size, up to 32
    #[arg(value_parser = parse::size::<MAX_COUNT_N>, allow_negative_numbers = true)]
    n: u32,

    /// Count the solutions whose queens on black squares are in exactly these rows, as Webb's
    /// pnqueens does. Bit 0 stands for the top row
    #[arg(long, value_name = "HEX", group = "part", help_heading = SUMS)]
    #[arg(value_parser = hexadecimal, allow_hyphen_values = true)]
    row_set: Option<u32>,

    /// Compute this chunk of Cherepanov's ColorSplit, from 0 to 4095
    #[arg(long, value_name = "K", group = "part", help_heading = SUMS)]
    #[arg(value_parser = colorsplit_chunk, allow_negative_numbers = true)]
    colorsplit_chunk: Option<u32>,

    /// Use this instruction set
    #[arg(long, value_parser = flags::simd(), default_value_t, ignore_case = true)]
    simd: Simd,

    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Saving the result")]
    saving: CheckFlags,
}

/// Parses the number of one of ColorSplit's chunks.
fn colorsplit_chunk(text: &str) -> Result<u32, String> {
    parse::whole(text, "the chunk", 0..=4095).map(|chunk| chunk as u32)
}

/// Parses a hexadecimal number, with or without `0x`.
fn hexadecimal(text: &str) -> Result<u32, &'static str> {
    let text = text.trim().to_lowercase();
    u32::from_str_radix(text.strip_prefix("0x").unwrap_or(&text), 16)
        .map_err(|_| "give up to eight hexadecimal digits, such as 3ff")
}

/// The JSON and CSV fields of a crosscheck.
#[derive(Serialize)]
struct CrosscheckRow {
    n: u32,
    row_set: Option<String>,
    colorsplit_chunk: Option<u32>,
    solutions: AsText<u128>,
    published: Option<AsText<u128>>,
    check: AsText<Check>,
    seconds: f64,
    cpu_seconds: f64,
    simd: AsText<Simd>,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor =
        Supervisor::new(console, args.threads.options().simd(args.simd), args.limit.time_limit)?;
    let (part, label) = match (args.row_set, args.colorsplit_chunk.unwrap_or_default()) {
        (Some(rows), _) => (PeerSum::RowSet(rows), format!("n = {}, row set {rows:x}", args.n)),
        (None, chunk) => {
            (PeerSum::ColorSplitChunk(chunk), format!("n = {}, chunk {chunk}", args.n))
        }
    };
    args.saving.create_folder()?;
    let found = supervisor.watch(&label, |options| queens::crosscheck(args.n, part, options));
    let found = found.map_err(|error| {
        let advice = "Nothing was saved: a crosscheck cannot resume, and --checkpoint saves only \
                      its final result.";
        Failure::from(error).if_unfinished(|why| format!("{label}: {why}\n{advice}"))
    })?;
    let row = CrosscheckRow {
        n: args.n,
        row_set: args.row_set.map(|rows| format!("{rows:x}")),
        colorsplit_chunk: args.colorsplit_chunk,
        solutions: AsText(found.sum),
        published: found.published.map(AsText),
        check: AsText(found.check),
        seconds: found.elapsed.as_secs_f64(),
        cpu_seconds: found.cpu_time.as_secs_f64(),
        simd: AsText(found.simd),
    };
    let written = Table::single(io::stdout(), args.output.format).row_or_text(&row, found.sum);
    let verdict = match found.published {
        None => Ok("queens has no published sum to compare this one with"),
        Some(_) if found.check == Check::Match => Ok("matches the sum that Cherepanov published"),
        Some(published) => Err(Failure::Negative(format!(
            "{label}: MISMATCH: computed {}, but Cherepanov published {published}",
            found.sum
        ))),
    };
    let passed = found.published.is_some().then_some(verdict.is_ok());
    let saved = args.saving.save(format!("crosscheck of {label} on {}", found.simd), passed);
    let verdict = verdict.and_then(|text| saved.map(|()| text));
    let elapsed = units::duration(found.elapsed);
    let cpu_time = units::duration(found.cpu_time);
    console.note(format_args!(
        "{label}: {}; {elapsed}, {cpu_time} of CPU; {}",
        verdict_first(verdict, written)?,
        found.simd
    ));
    Ok(())
}
