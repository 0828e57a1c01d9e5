//! The `queens` command. It parses arguments and writes text, and leaves all the work to the
//! library.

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
  0  The work is done, and every check passed.
  1  The answer is negative: a count is wrong, an audit failed, a board is invalid, or no
     solution exists.
  2  The arguments are bad, or the input cannot be used.
  3  The work is unfinished: it was interrupted or ran out of time, the disk is full, a GPU was
     lost, or chunks are missing.

Example:
  queens count 18";

/// Count, construct, complete, list and check solutions of the N-Queens puzzle
#[derive(Parser)]
#[command(name = "queens", version, after_help = EXIT_STATUS, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print only warnings and errors on stderr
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

/// Runs the command that the process's arguments name, and returns its exit status.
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
        // An ordinary exit would run the GPU driver's exit handlers, which never return if the
        // driver has hung.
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
