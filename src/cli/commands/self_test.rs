//! `queens self-test`.

use std::io;

use queens::{Method, Options, Simd, published, reference};
use serde_json::json;

use crate::cli::args::{Output, Threads};
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::machine;
use crate::cli::report::{Column, Format, Report};
use crate::cli::session::Session;

/// The plain reference and `backtrack` count up to this size.
const REFERENCE_MAX: u32 = 13;
/// `colour` goes on to this one, where both of its joins are at work.
const COLOUR_MAX: u32 = 17;

/// Show the CPU, and check every method on every vector path that it has
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens self-test")]
pub struct Args {
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let session = Session::new(console, args.threads.options(), None)?;
    let format = args.output.format;
    if matches!(format, Format::Text | Format::Markdown) {
        Report::single(io::stdout(), Format::Text)
            .row_or_text(&json!({}), machine::summary() + "\n")?;
    }
    let plain: Vec<u128> = (0..=REFERENCE_MAX).map(reference::bitmask).collect::<Result<_, _>>()?;
    let columns = [("method", 9), ("simd", 8), ("sizes", 5), ("result", 6)]
        .map(|(field, width)| Column { field, width });
    let mut report = Report::table(io::stdout(), format, &columns);
    let mut faults = Vec::new();
    for (method, max) in [(Method::Backtrack, REFERENCE_MAX), (Method::Colour, COLOUR_MAX)] {
        for simd in Simd::available() {
            let faults_before = faults.len();
            for n in 0..=max {
                let configured = |options: &Options| {
                    queens::count(n, &options.clone().method(method).simd(simd).unique(true))
                };
                let count = session.call(configured)?;
                let agrees =
                    published::get(n).is_some_and(|row| {
                        (row.solutions, row.unique) == (count.solutions, count.unique)
                    }) && plain.get(n as usize).is_none_or(|&plain| plain == count.solutions);
                if !agrees {
                    faults.push(format!(
                        "FAILED: {method} on {simd} gives {} for n = {n}",
                        count.solutions
                    ));
                }
            }
            let machine = machine::facts();
            report.row(&json!({
                "method": method.to_string(),
                "simd": simd.to_string(),
                "sizes": format!("0..{max}"),
                "result": if faults.len() == faults_before { "ok" } else { "FAILED" },
                "cpu": machine["cpu"],
                "cores": machine["cores"],
            }))?;
        }
    }
    report.finish()?;
    if !faults.is_empty() {
        return Err(Failure::Negative(faults.join("\n")));
    }
    console.note("Every method and path agrees with the plain reference and the published table.");
    Ok(())
}
