//! `queens completions` and `queens man`: print a completion script and the manual page.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::Cli;
use crate::cli::failure::Outcome;

/// Print a script that lets a shell complete the commands and flags of queens
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  queens completions bash > ~/.local/share/bash-completion/completions/queens"
)]
pub struct CompletionsArgs {
    /// The shell that will run the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens man | man -l -")]
pub struct ManArgs {}

pub fn completions(args: &CompletionsArgs) -> Outcome {
    // The script goes to a buffer first, since the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "queens", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// Prints one manual page for the whole program, with a section for each command.
pub fn man(_: &ManArgs) -> Outcome {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = Man::new(program.clone());
    let mut roff = Vec::new();
    page.render_title(&mut roff)?;
    page.render_name_section(&mut roff)?;
    page.render_synopsis_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    for command in program.get_subcommands() {
        let page = Man::new(command.clone());
        let mut section = Vec::new();
        let usage = command.clone().render_usage().to_string();
        write_verbatim(&mut section, usage.trim_start_matches("Usage: "))?;
        page.render_description_section(&mut section)?;
        page.render_options_section(&mut section)?;
        writeln!(roff, ".SH \"QUEENS {}\"", command.get_name().to_uppercase())?;
        // The generator writes each command as a page of its own, so its headings are demoted.
        for line in String::from_utf8_lossy(&section).lines() {
            match line.strip_prefix(".SH ") {
                Some("DESCRIPTION" | "OPTIONS") => writeln!(roff, ".PP")?,
                Some(heading) => writeln!(roff, ".SS {heading}")?,
                None => writeln!(roff, "{line}")?,
            }
        }
        write_verbatim(&mut roff, &examples(command))?;
    }
    writeln!(roff, ".SH NOTES")?;
    write_verbatim(&mut roff, &examples(&program))?;
    Ok(io::stdout().write_all(&roff)?)
}

/// Returns the text that ends the `--help` of `command`.
fn examples(command: &clap::Command) -> String {
    command.get_after_help().map(ToString::to_string).unwrap_or_default()
}

/// Writes `text` as a roff paragraph that keeps its line breaks.
fn write_verbatim(roff: &mut Vec<u8>, text: &str) -> io::Result<()> {
    writeln!(roff, ".PP\n.nf\n{}\n.fi", text.replace('-', "\\-"))
}
