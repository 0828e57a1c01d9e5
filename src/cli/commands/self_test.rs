//! `queens self-test`: checks that this machine and this build compute correctly.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use queens::machine::{Gpu, GpuProblem};
use queens::{Error, Gpus, Method, Options, PlanVersion, Problem, Simd, published, reference};
use serde::Serialize;

use crate::cli::args::flags::{GpuFlag, Output, Threads};
use crate::cli::checks::CheckFlags;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::machine::{self, Machine};
use crate::cli::output::table::{AsText, Column, Format, Table};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// The largest size that the reference implementation and `backtrack` count.
const REFERENCE_MAX: u32 = 13;
/// The largest size that `colour` counts. It is large enough to use both of the joins.
const COLOUR_MAX: u32 = 17;

/// The sizes of the known-answer tests that `--large` runs on the CPU.
const LARGE_SIZES: RangeInclusive<u32> = 23..=32;
/// The sizes of the known-answer tests that a GPU runs by default.
const GPU_SIZES: RangeInclusive<u32> = 22..=25;
/// The sizes of the known-answer tests that a GPU runs with `--large`.
const LARGE_GPU_SIZES: RangeInclusive<u32> = 22..=32;

const EXAMPLES: &str = "\
Examples:
  queens self-test
  queens self-test --gpu
  queens self-test --large --checkpoint q30/";

/// Describe the CPU, and check each method on each of its instruction sets. With --gpu, list and
/// check the GPUs too
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Also run known-answer tests from n = 23 to 32 on every thread. This checks a machine under
    /// load in about a minute
    #[arg(long)]
    large: bool,

    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    gpu: GpuFlag,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Saving the result")]
    saving: CheckFlags,
}

/// The fields of one line of the output, which reports one [`Test`].
#[derive(Serialize)]
struct TestRow<'a> {
    method: AsText<Method>,
    /// The instruction set, or `gpu=` and the number of the device.
    simd: String,
    sizes: String,
    result: &'static str,
    cpu: &'a str,
    cores: usize,
    plan: AsText<PlanVersion>,
    /// The GPU's model, or null for a test of the CPU. The field is present only with `--gpu`.
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<Option<String>>,
}

/// The result of testing one plan on one instruction set or on one GPU.
struct Test<'a> {
    plan: PlanVersion,
    /// The instruction set, or `gpu=` and the number of the device.
    hardware: String,
    gpu: Option<&'a Gpu>,
    sizes: RangeInclusive<u32>,
    /// A description of each wrong value.
    errors: Vec<String>,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    args.saving.create_folder()?;
    let format = args.output.format;
    let machine = Machine::this();
    let gpus = match args.gpu.gpus() {
        Some(gpus) => gpus.chosen()?,
        None => Vec::new(),
    };
    let mut heading = machine.to_string();
    if args.gpu.is_given() {
        let devices = machine::devices(&Gpus::list()?);
        if matches!(format, Format::Json | Format::Csv) {
            console.note(&devices);
        }
        heading = format!("{heading}\n{devices}");
    }
    // The tests continue if the pipe is closed, since the exit status still gives their result.
    let mut written = match format {
        Format::Text | Format::Markdown => writeln!(io::stdout(), "{heading}\n"),
        Format::Json | Format::Csv => Ok(()),
    };
    let columns =
        [("method", 9), ("simd", 8), ("sizes", 6), ("result", 6), ("plan", 11)].map(Column::from);
    let mut table = Table::array(io::stdout(), format, &columns);
    let mut failures = Vec::new();
    run_tests(args.large, &gpus, &supervisor, |Test { plan, hardware, gpu, sizes, errors }| {
        for error in &errors {
            failures.push(format!("FAILED: {plan} on {hardware} gives {error}"));
        }
        if written.is_ok() {
            written = table.row(&TestRow {
                method: AsText(plan.method()),
                simd: hardware,
                sizes: format!("{}..{}", sizes.start(), sizes.end()),
                result: if errors.is_empty() { "ok" } else { "FAILED" },
                cpu: &machine.cpu,
                cores: machine.cores,
                plan: AsText(plan),
                gpu: args.gpu.is_given().then(|| gpu.map(Gpu::model)),
            });
        }
    })?;

    let passed = failures.is_empty();
    let large_flag = if args.large { " --large" } else { "" };
    let gpu_flag = if gpus.is_empty() { "" } else { " --gpu" };
    let saved = args.saving.save(format!("self-test{large_flag}{gpu_flag}"), Some(passed));
    let verdict = if passed { saved } else { Err(Failure::Negative(failures.join("\n"))) };
    verdict_first(verdict, written.and_then(|()| table.finish()))?;
    console.note(
        "Every method agrees with the reference implementation and the published counts, on every \
         instruction set.",
    );
    Ok(())
}

/// Runs every test on the CPU and on `gpus`, and passes each result to `report` as it finishes.
fn run_tests<'a>(
    large: bool,
    gpus: &'a [Gpu],
    supervisor: &Supervisor,
    mut report: impl FnMut(Test<'a>),
) -> Outcome {
    let reference: Vec<u128> =
        (0..=REFERENCE_MAX).map(reference::count).collect::<Result<_, _>>()?;
    for &plan in PlanVersion::ALL {
        let max = if plan.method() == Method::Colour { COLOUR_MAX } else { REFERENCE_MAX };
        for simd in Simd::available() {
            let errors = small_board_errors(max, plan, simd, &reference, supervisor)?;
            report(Test { plan, hardware: simd.to_string(), gpu: None, sizes: 0..=max, errors });
        }
    }
    let plan = PlanVersion::Colour3;
    if large {
        for simd in Simd::available() {
            let sizes = LARGE_SIZES;
            let errors = known_answer_errors(&sizes, |options| options.simd(simd), supervisor)?;
            report(Test { plan, hardware: simd.to_string(), gpu: None, sizes, errors });
        }
    }
    for gpu in gpus {
        let sizes = if large { LARGE_GPU_SIZES } else { GPU_SIZES };
        let only_this = Gpus::numbered([gpu.number]);
        let errors =
            known_answer_errors(&sizes, |options| options.gpu(only_this.clone()), supervisor)?;
        report(Test {
            plan,
            hardware: format!("gpu={}", gpu.number),
            gpu: Some(gpu),
            sizes,
            errors,
        });
    }
    Ok(())
}

/// Counts each size up to `max`, and describes each count that differs from the published one or
/// from the `reference` implementation's, which is indexed by size.
fn small_board_errors(
    max: u32,
    plan: PlanVersion,
    simd: Simd,
    reference: &[u128],
    supervisor: &Supervisor,
) -> Outcome<Vec<String>> {
    let mut errors = Vec::new();
    for n in 0..=max {
        let problem = Problem::new(n).plan(plan).unique(true);
        let count =
            supervisor.call(|options| queens::count(problem, &options.clone().simd(simd)))?;
        let matches_published = published::get(n)
            .is_some_and(|row| row.solutions == count.solutions && row.unique == count.unique);
        let matches_reference =
            reference.get(n as usize).is_none_or(|&solutions| solutions == count.solutions);
        if !matches_published || !matches_reference {
            errors.push(format!("{} for n = {n}", count.solutions));
        }
    }
    Ok(errors)
}

/// Runs the known-answer tests of `sizes` on the hardware that `configure` chooses, and describes
/// each wrong value.
fn known_answer_errors(
    sizes: &RangeInclusive<u32>,
    configure: impl Fn(Options) -> Options,
    supervisor: &Supervisor,
) -> Outcome<Vec<String>> {
    let mut errors = Vec::new();
    for n in sizes.clone() {
        let check = |options: &Options| {
            queens::machine::check_known_answers(n, &configure(options.clone()))
        };
        match supervisor.watch(&format!("n = {n}"), check) {
            Ok(wrong) => errors.extend(wrong.into_iter().map(|(value, known)| {
                format!("{value} for a part of n = {n} that is known to be {known}")
            })),
            Err(Error::Gpu { problem: GpuProblem::Wrong(why), .. }) => {
                errors.push(format!("no value for a part of n = {n}: {why}"));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(errors)
}
