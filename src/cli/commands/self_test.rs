//! `queens self-test`.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use queens::machine::{Gpu, GpuProblem};
use queens::parts::PlanVersion;
use queens::{Error, Gpus, Method, Options, Problem, Simd, published, reference};
use serde::Serialize;

use crate::cli::args::flags::{GpuFlag, Output, Threads};
use crate::cli::checks::Keeping;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::machine::{self, Machine};
use crate::cli::output::table::{AsText, Column, Format, Table};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// The plain reference and `backtrack` count up to this size.
const REFERENCE_MAX: u32 = 13;
/// `colour` goes on to this one, where both of its joins have been at work.
const COLOUR_MAX: u32 = 17;

/// The sizes that `--large` computes known parts of.
const LARGE: RangeInclusive<u32> = 23..=32;
/// The sizes that a GPU computes known parts of, without `--large` and with it.
const ON_GPUS: [RangeInclusive<u32>; 2] = [22..=25, 22..=32];

/// Show the CPU, and check every plan on every vector path that it has. With --gpu, list and check the GPUs too
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens self-test\n  queens self-test --gpu\n  queens self-test --large --checkpoint q30/"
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
    gpu: GpuFlag,
    #[command(flatten)]
    output: Output,
}

/// One plan on one vector path, or on one device.
#[derive(Serialize)]
struct TestRow<'a> {
    method: AsText<Method>,
    /// The vector path, or `gpu=` and the number of the device.
    simd: String,
    sizes: String,
    result: &'static str,
    cpu: &'a str,
    cores: usize,
    plan: AsText<PlanVersion>,
    /// Only `--gpu` has this field, which is null for a vector path.
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<Option<String>>,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    args.keeping.prepare()?;
    let (format, machine) = (args.output.format, Machine::this());
    let gpus = args.gpu.gpus().map(|gpus| gpus.chosen()).transpose()?.unwrap_or_default();
    let mut heading = machine.to_string();
    if args.gpu.is_given() {
        let devices = machine::devices(&Gpus::list()?);
        if matches!(format, Format::Json | Format::Csv) {
            console.note(&devices);
        }
        heading = format!("{heading}\n{devices}");
    }
    // The tests go on if the reader has gone, since the exit status is their answer.
    let mut written = match format {
        Format::Text | Format::Markdown => writeln!(io::stdout(), "{heading}\n"),
        Format::Json | Format::Csv => Ok(()),
    };
    let columns =
        [("method", 9), ("simd", 8), ("sizes", 6), ("result", 6), ("plan", 11)].map(Column::from);
    let (mut table, mut faults) = (Table::array(io::stdout(), format, &columns), Vec::new());
    let mut add =
        |plan: PlanVersion, simd: String, gpu: Option<&Gpu>, sizes: String, found: Vec<String>| {
            let result = if found.is_empty() { "ok" } else { "FAILED" };
            let (cpu, cores) = (machine.cpu.as_str(), machine.cores);
            let row = TestRow {
                method: AsText(plan.method()),
                simd: simd.clone(),
                sizes,
                result,
                cpu,
                cores,
                plan: AsText(plan),
                gpu: args.gpu.is_given().then(|| gpu.map(Gpu::model)),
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
                simd.to_string(),
                None,
                format!("0..{max}"),
                (0..=max).filter_map(|n| wrong(n).transpose()).collect::<Outcome<_>>()?,
            );
        }
    }
    let words = |sizes: &RangeInclusive<u32>| format!("{}..{}", sizes.start(), sizes.end());
    for simd in Simd::available().into_iter().filter(|_| args.large) {
        let wrong = large_faults(&LARGE, |options| options.simd(simd), &supervisor)?;
        add(PlanVersion::Colour3, simd.to_string(), None, words(&LARGE), wrong);
    }
    for gpu in &gpus {
        let (sizes, alone) = (&ON_GPUS[usize::from(args.large)], Gpus::numbered([gpu.number]));
        let wrong = large_faults(sizes, |options| options.gpu(alone.clone()), &supervisor)?;
        add(PlanVersion::Colour3, format!("gpu={}", gpu.number), Some(gpu), words(sizes), wrong);
    }

    let verdict =
        if faults.is_empty() { Ok(()) } else { Err(Failure::Negative(faults.join("\n"))) };
    let kept = args.keeping.keep(
        format!(
            "self-test{}{}",
            if args.large { " --large" } else { "" },
            if gpus.is_empty() { "" } else { " --gpu" }
        ),
        Some(verdict.is_ok()),
    );
    verdict_first(verdict.and(kept), written.and_then(|()| table.finish()))?;
    console.note("Every method and path agrees with the plain reference and the published table.");
    Ok(())
}

/// What is wrong with the known parts of `sizes`, under the options that `configure` makes.
fn large_faults(
    sizes: &RangeInclusive<u32>,
    configure: impl Fn(Options) -> Options,
    supervisor: &Supervisor,
) -> Outcome<Vec<String>> {
    let mut faults = Vec::new();
    for n in sizes.clone() {
        let check = |options: &Options| {
            queens::machine::check_known_answers(n, &configure(options.clone()))
        };
        match supervisor.watch(&format!("n = {n}"), check) {
            Err(Error::Gpu { problem: GpuProblem::Wrong(why), .. }) => {
                faults.push(format!("no value for a part of n = {n}: {why}"))
            }
            found => faults.extend(
                found?
                    .into_iter()
                    .map(|(value, known)| format!("{value} for a part of n = {n} that is {known}")),
            ),
        }
    }
    Ok(faults)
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
