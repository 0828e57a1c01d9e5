//! `queens self-test`.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use queens::{Method, Options, PlanVersion, Problem, Simd, published, reference};
use serde::Serialize;

use crate::cli::args::flags::{Output, Threads};
use crate::cli::checks::Keeping;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::machine::Machine;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// The plain reference and `backtrack` count up to this size.
const REFERENCE_MAX: u32 = 13;
/// `colour` goes on to this one, where both of its joins have been at work.
const COLOUR_MAX: u32 = 17;

/// The sizes that `--large` computes known parts of.
const LARGE: RangeInclusive<u32> = 23..=32;

/// Show the CPU, and check every plan on every vector path that it has
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens self-test\n  queens self-test --large --checkpoint q30/"
)]
pub struct Args {
    /// Also have every thread compute known parts of every board from n = 23 to 32, which qualifies a node in about a minute
    #[arg(long)]
    large: bool,

    #[command(flatten)]
    keeping: Keeping,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

/// One plan on one vector path.
#[derive(Serialize)]
struct TestRow<'a> {
    method: AsText<Method>,
    simd: AsText<Simd>,
    sizes: String,
    result: &'static str,
    cpu: &'a str,
    cores: usize,
    plan: AsText<PlanVersion>,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    args.keeping.prepare()?;
    let (format, machine) = (args.output.format, Machine::this());
    // The tests go on if the reader has gone, since the exit status is their answer.
    let mut written = match format {
        Format::Text | Format::Markdown => writeln!(io::stdout(), "{machine}\n"),
        Format::Json | Format::Csv => Ok(()),
    };
    let columns = [("method", 9), ("simd", 8), ("sizes", 6), ("result", 6), ("plan", 11)];
    let (mut table, mut faults) = (Table::array(io::stdout(), format, &columns), Vec::new());
    let mut add = |plan: PlanVersion, simd: Simd, sizes: String, found: Vec<String>| {
        let result = if found.is_empty() { "ok" } else { "FAILED" };
        let (cpu, cores) = (machine.cpu.as_str(), machine.cores);
        let row = TestRow {
            method: AsText(plan.method()),
            simd: AsText(simd),
            sizes,
            result,
            cpu,
            cores,
            plan: AsText(plan),
        };
        if written.is_ok() {
            written = table.row(&row);
        }
        faults.extend(
            found.into_iter().map(|fault| format!("FAILED: {plan} on {simd} gives {fault}")),
        );
    };

    let plain: Vec<u128> = (0..=REFERENCE_MAX).map(reference::count).collect::<Result<_, _>>()?;
    for &plan in PlanVersion::ALL {
        let max = if plan.method() == Method::Colour { COLOUR_MAX } else { REFERENCE_MAX };
        for simd in Simd::available() {
            let wrong =
                |n: u32| small_fault(n, plain.get(n as usize).copied(), (plan, simd), &supervisor);
            add(
                plan,
                simd,
                format!("0..{max}"),
                (0..=max).filter_map(|n| wrong(n).transpose()).collect::<Outcome<_>>()?,
            );
        }
    }
    for simd in Simd::available().into_iter().filter(|_| args.large) {
        let mut wrong = Vec::new();
        for n in LARGE {
            let check =
                |options: &Options| queens::check_known_parts(n, &options.clone().simd(simd));
            let found = supervisor.watch(&format!("n = {n}"), check)?.into_iter();
            wrong
                .extend(found.map(|(value, known)| {
                    format!("{value} for a part of n = {n} that is {known}")
                }));
        }
        add(PlanVersion::Colour3, simd, format!("{}..{}", LARGE.start(), LARGE.end()), wrong);
    }

    let verdict =
        if faults.is_empty() { Ok(()) } else { Err(Failure::Negative(faults.join("\n"))) };
    let kept = args.keeping.keep(
        format!("self-test{}", if args.large { " --large" } else { "" }),
        Some(verdict.is_ok()),
    );
    verdict_first(verdict.and(kept), written.and_then(|()| table.finish()))?;
    console.note("Every method and path agrees with the plain reference and the published table.");
    Ok(())
}

/// What a count of size `n` gives, if that is not the published count and the `plain` one.
fn small_fault(
    n: u32,
    plain: Option<u128>,
    (plan, simd): (PlanVersion, Simd),
    supervisor: &Supervisor,
) -> Outcome<Option<String>> {
    let count = supervisor.call(|options| {
        queens::count(Problem::new(n).plan(plan).unique(true), &options.clone().simd(simd))
    })?;
    let is_published = published::get(n)
        .is_some_and(|row| (row.solutions, row.unique) == (count.solutions, count.unique));
    let agrees = is_published && plain.is_none_or(|plain| plain == count.solutions);
    Ok((!agrees).then(|| format!("{} for n = {n}", count.solutions)))
}
