//! The command line: arguments in, text out. All the work is the library's.

mod args;
mod checks;
mod commands;
mod failure;
mod input;
mod output;
mod supervisor;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use self::args::flags::GpuFlag;
use self::commands::{
    audit, bench, check, construct, count, crosscheck, drop, estimate, list, manual, merge, report,
    self_test, solve, status, table, trace,
};
use self::failure::{Failure, Outcome};
use self::terminal::Console;

const EXIT_STATUS: &str = "\
Exit status:
  0  done, and every check held
  1  a negative answer: a wrong count, a failed audit, an invalid board, no solution
  2  bad arguments or unusable input
  3  unfinished: interrupted, out of time, no room for the journal, a GPU lost, or chunks missing

Example:
  queens count 18";

/// Count, construct, complete, list and check solutions of the N-Queens puzzle
#[derive(Parser)]
#[command(name = "queens", version, after_help = EXIT_STATUS, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print no progress, timings or verdicts on stderr
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Count(count::Args),
    Table(table::Args),
    Estimate(estimate::Args),
    Status(status::Args),
    Merge(merge::Args),
    Audit(audit::Args),
    Drop(drop::Args),
    Report(report::Args),
    Crosscheck(crosscheck::Args),
    Construct(construct::Args),
    Solve(solve::Args),
    List(list::Args),
    Trace(trace::Args),
    Check(check::Args),
    Bench(Box<bench::Args>),
    SelfTest(self_test::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    if let Some(served) = bench::launcher::serve_if_asked() {
        return served.map_or_else(|error| Failure::from(error).report(), |()| 0).into();
    }
    let outcome = match Cli::try_parse() {
        Ok(cli) => run(cli.command, Console::new(cli.quiet)),
        Err(error)
            if error.use_stderr()
                && error.kind() != ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            Err(args::usage::failure(&error, &Cli::command()))
        }
        Err(help) => help.exit(),
    };
    let status = outcome.map_or_else(Failure::report, |()| 0);
    if GpuFlag::was_used() {
        // An ordinary exit runs the driver's own handlers, and a driver that has hung would hang in those too.
        let _ = std::io::stdout().flush();
        signal_hook::low_level::exit(status.into());
    }
    status.into()
}

fn run(command: Command, console: Console) -> Outcome {
    match command {
        Command::Count(args) => count::run(&args, console),
        Command::Table(args) => table::run(&args, console),
        Command::Estimate(args) => estimate::run(&args, console),
        Command::Status(args) => status::run(&args, console),
        Command::Merge(args) => merge::run(&args, console),
        Command::Audit(args) => audit::run(&args, console),
        Command::Drop(args) => drop::run(&args, console),
        Command::Report(args) => report::run(&args, console),
        Command::Crosscheck(args) => crosscheck::run(&args, console),
        Command::Construct(args) => construct::run(&args, console),
        Command::Solve(args) => solve::run(&args, console),
        Command::List(args) => list::run(&args, console),
        Command::Trace(args) => trace::run(&args, console),
        Command::Check(args) => check::run(&args, console),
        Command::Bench(args) => bench::run(&args, console),
        Command::SelfTest(args) => self_test::run(&args, console),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    }
}
