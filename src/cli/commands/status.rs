//! `queens status`.

use std::io;

use serde_json::json;

use crate::cli::console::Console;
use crate::cli::failure::Outcome;
use crate::cli::flags::{JournalFiles, Output};
use crate::cli::report::Report;
use crate::cli::units;

/// Show how far the journals of one count have got. It is safe beside a running count
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens status run/*.journal")]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let journals = args.journals.read(console)?;
    let progress = journals.progress();
    let cpu_seconds = progress.cpu_time.as_secs_f64();
    let cpu_left =
        (progress.chunks_done > 0).then(|| cpu_seconds / progress.fraction() - cpu_seconds);
    let complete = progress.is_complete();
    let row = json!({
        "n": journals.n(),
        "method": journals.method().to_string(),
        "complete": complete,
        "chunks_done": progress.chunks_done,
        "chunks_total": progress.chunks_total,
        "fraction_done": progress.fraction(),
        "cpu_seconds": cpu_seconds,
        "seconds": progress.elapsed.as_secs_f64(),
        "cpu_seconds_left": cpu_left,
        "seconds_left": progress.remaining.map(|time| time.as_secs_f64()),
    });
    let left = match cpu_left.zip(progress.remaining) {
        _ if complete => "none: `queens merge` prints the total".to_owned(),
        Some((cpu, wall)) => format!(
            "about {} of CPU, or {} at the pace so far",
            units::seconds(cpu),
            units::duration(wall)
        ),
        None => "unknown until a chunk is done".to_owned(),
    };
    let text = format!(
        "n = {} by {}\ndone       {}\nCPU time   {}\ntime left  {left}",
        journals.n(),
        journals.method(),
        units::progress(&progress),
        units::duration(progress.cpu_time),
    );
    Ok(Report::single(io::stdout(), args.output.format).row_or_text(&row, text)?)
}
