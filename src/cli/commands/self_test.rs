//! `queens self-test`.

use std::io::{self, Write};

use queens::{Method, Options, PlanVersion, Simd, published, reference};
use serde_json::json;

use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags::{Output, Threads};
use crate::cli::machine;
use crate::cli::report::{Format, Report};
use crate::cli::supervisor::Supervisor;

/// The plain reference and `backtrack` count up to this size.
const REFERENCE_MAX: u32 = 13;
/// `colour` goes on to this one, where all of its joins are at work.
const COLOUR_MAX: u32 = 17;

/// Show the CPU, and check every plan on every vector path that it has
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens self-test")]
pub struct Args {
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    let format = args.output.format;
    if matches!(format, Format::Text | Format::Markdown) {
        writeln!(io::stdout(), "{}\n", machine::summary())?;
    }
    let plain: Vec<u128> = (0..=REFERENCE_MAX).map(reference::count).collect::<Result<_, _>>()?;
    let columns = [("method", 9), ("simd", 8), ("sizes", 5), ("result", 6), ("plan", 11)];
    let mut report = Report::table(io::stdout(), format, &columns);
    let (machine, mut faults) = (machine::facts(), Vec::new());
    for &plan in PlanVersion::ALL {
        let method = plan.method();
        let max = if method == Method::Backtrack { REFERENCE_MAX } else { COLOUR_MAX };
        for simd in Simd::available() {
            let faults_before = faults.len();
            for n in 0..=max {
                let configured = |options: &Options| {
                    queens::count(n, &options.clone().plan(plan).simd(simd).unique(true))
                };
                let count = supervisor.call(configured)?;
                let agrees =
                    published::get(n).is_some_and(|row| {
                        (row.solutions, row.unique) == (count.solutions, count.unique)
                    }) && plain.get(n as usize).is_none_or(|&plain| plain == count.solutions);
                if !agrees {
                    faults.push(format!(
                        "FAILED: {plan} on {simd} gives {} for n = {n}",
                        count.solutions
                    ));
                }
            }
            report.row(&json!({
                "method": method.to_string(),
                "simd": simd.to_string(),
                "sizes": format!("0..{max}"),
                "result": if faults.len() == faults_before { "ok" } else { "FAILED" },
                "cpu": machine["cpu"],
                "cores": machine["cores"],
                "plan": plan.to_string(),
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
