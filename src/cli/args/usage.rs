//! Messages for arguments that cannot be parsed.

use std::error::Error as _;

use clap::error::{ContextKind, ErrorKind};

use crate::cli::failure::Failure;

/// Turns an error from clap into a one-line message that says where to find help.
pub fn failure(error: &clap::Error, program: &clap::Command) -> Failure {
    let part = |kind: ContextKind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (arg, value) = (part(ContextKind::InvalidArg), part(ContextKind::InvalidValue));
    let suggestions =
        [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand, ContextKind::SuggestedValue];
    let similar = match suggestions.map(part).concat() {
        similar if similar.is_empty() => similar,
        similar => format!("; did you mean '{similar}'?"),
    };
    Failure::Unusable(match (error.kind(), error.source()) {
        (ErrorKind::ValueValidation, Some(why)) => {
            format!("invalid value '{}' for '{arg}': {why}", value.escape_debug())
        }
        (ErrorKind::InvalidValue, _) if value.is_empty() => {
            format!("a value is required for '{arg}'")
        }
        (ErrorKind::InvalidValue, _) => {
            format!(
                "invalid value '{}' for '{arg}' [possible values: {}]{similar}",
                value.escape_debug(),
                part(ContextKind::ValidValue)
            )
        }
        (ErrorKind::MissingRequiredArgument, _) => {
            format!("the following required arguments were not provided: {arg}")
        }
        (ErrorKind::ArgumentConflict, _) => match part(ContextKind::PriorArg) {
            prior if prior == arg => format!("the argument '{arg}' cannot be used multiple times"),
            prior => format!("the argument '{arg}' cannot be used with '{prior}'"),
        },
        (ErrorKind::InvalidSubcommand, _) => {
            let name = part(ContextKind::InvalidSubcommand);
            format!(
                "unrecognized subcommand '{name}'{similar}; try `queens count 8`, or see `queens --help`"
            )
        }
        (ErrorKind::UnknownArgument, _) if follows_gpu_flag(&arg) => {
            format!(
                "unexpected argument '{arg}' found; join device numbers to the flag, as in --gpu=0,2"
            )
        }
        (ErrorKind::UnknownArgument, _) => match subcommand(program) {
            Some(command) => {
                format!("unexpected argument '{arg}' found{similar}; see `queens {command} --help`")
            }
            None => {
                format!("unexpected argument '{arg}' found{similar}; flags go after the command")
            }
        },
        (kind, _) if arg.is_empty() => format!("{kind}; see `queens --help`"),
        (kind, _) => format!("{kind}: '{arg}'"),
    })
}

/// Returns whether `arg` starts with a digit and directly follows `--gpu` on the command line.
fn follows_gpu_flag(arg: &str) -> bool {
    let args: Vec<_> = std::env::args_os().collect();
    arg.starts_with(|c: char| c.is_ascii_digit())
        && args.windows(2).any(|pair| pair[0] == "--gpu" && pair[1] == arg)
}

/// Returns the name of the subcommand on the command line, unless a flag other than `--quiet` comes
/// before it.
fn subcommand(program: &clap::Command) -> Option<&str> {
    let name = std::env::args_os().skip(1).find(|arg| arg != "-q" && arg != "--quiet")?;
    Some(program.find_subcommand(name)?.get_name())
}
