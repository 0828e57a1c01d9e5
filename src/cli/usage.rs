//! What to say of arguments that cannot be parsed.

use clap::CommandFactory;
use clap::error::ErrorKind;

use super::Cli;
use super::failure::Failure;

/// The parser's complaint on one line, with where to look next.
pub fn failure(error: &clap::Error) -> Failure {
    let text = error.render().to_string();
    let lines = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        // Advice on `--` is for values that start with a hyphen, and no size does.
        .filter(|line| !line.contains("tip: to pass"));
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).skip(1).collect();
    let complaint = words.join(" ").replace(" tip:", ";");
    Failure::Unusable(match (error.kind(), command()) {
        (ErrorKind::InvalidSubcommand, _) => {
            format!("{complaint}; try `queens count 8`, or see `queens --help`")
        }
        (ErrorKind::UnknownArgument, Some(command)) => {
            format!("{complaint}; see `queens {command} --help`")
        }
        (ErrorKind::UnknownArgument, None) => format!("{complaint}; flags go after the command"),
        _ => complaint,
    })
}

/// The command that was named, if only `--quiet` comes before it.
fn command() -> Option<String> {
    let name = std::env::args_os().skip(1).find(|word| word != "-q" && word != "--quiet")?;
    Some(Cli::command().find_subcommand(name)?.get_name().to_owned())
}
