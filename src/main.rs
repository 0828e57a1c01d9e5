//! The `queens` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
