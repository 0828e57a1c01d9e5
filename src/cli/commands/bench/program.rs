//! Other programs that count solutions: the flags that describe them, and running one.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use regex_lite::{Regex, RegexBuilder};

use super::answer;
use super::launcher::{self, Exit, Job, KEPT_OUTPUT_BYTES};
use super::usage::Usage;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::{escape, shell};

/// The number of lines that a message quotes from the end of a program's output.
const EXCERPT_LINES: usize = 10;
/// The most characters that a message quotes from one line.
const EXCERPT_WIDTH: usize = 200;

/// The flags that describe other programs.
#[derive(clap::Args)]
pub struct ProgramFlags {
    /// Time another program and check its answer. {N} and {threads} in COMMAND are filled in, and
    /// no shell is used
    #[arg(long, value_name = "NAME=COMMAND")]
    program: Vec<Program>,

    /// Set an environment variable, such as OMP_NUM_THREADS={threads}, for every program or only
    /// for NAME
    #[arg(long, value_name = "[NAME=]VARIABLE=VALUE", requires = "program")]
    env: Vec<String>,

    /// Write this line, such as {N}, to the stdin of every program or only of NAME
    #[arg(long, value_name = "[NAME=]TEXT", requires = "program", allow_hyphen_values = true)]
    stdin: Vec<String>,

    /// Read the count from the first group of this regular expression, for every program or only
    /// for NAME
    #[arg(long, value_name = "[NAME=]REGEX", requires = "program", allow_hyphen_values = true)]
    answer: Vec<String>,
}

/// Another program that counts solutions. Its strings may contain the placeholders that
/// [`fill_placeholders`] replaces.
#[derive(Clone, Default, PartialEq)]
pub struct Program {
    pub name: String,
    /// The command as the user typed it.
    pub command: String,
    /// The command, split into the executable and its arguments.
    argv: Vec<String>,
    /// The names and values of the environment variables to set.
    variables: Vec<(String, String)>,
    stdin: Option<String>,
    /// The regular expression that finds the count in the output.
    answer_pattern: Option<String>,
}

/// The answer of one run of a program. It has not been checked.
pub struct Answer {
    pub solutions: u128,
    pub usage: Usage,
    /// A sentence that quotes the end of the output, for use in a message.
    pub excerpt: String,
}

/// Parses a value of `--program`, and refuses a command that only a shell could run.
impl FromStr for Program {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "write it as 'NAME=COMMAND {n}', with {n} where the board's size goes";
        let (name, command) = text.split_once('=').ok_or(USAGE)?;
        let (name, command) = (name.trim(), command.trim());
        let argv = shlex::split(command).ok_or("a quotation mark is never closed")?;
        if name.is_empty() || argv.is_empty() {
            return Err(USAGE.to_owned());
        }
        // If the name was left out of `VARIABLE=4 ./a` or `./a --size={n}`, then the text after
        // the first `=` starts with a number.
        if fill_placeholders(&argv[0], 1, 1).parse::<u32>().is_ok() {
            let named = shell::quote(format!("NAME={text}"));
            return Err(format!(
                "a name must come first, as in --program {named}. \
                 A variable is set with --env, or in `sh -c '…'`"
            ));
        }
        let needs_shell = |syntax: &str, alternative: &str| {
            let in_shell = shell::quote(format!("{name}=sh -c {}", shell::quote(command)));
            format!(
                "`{syntax}` is shell syntax, and no shell runs the command. \
                 Write --program {in_shell}{alternative}"
            )
        };
        if let Some(special) = first_shell_character(command) {
            let is_input = matches!(special, '|' | '<');
            let alternative = if is_input { ", or give its input with --stdin '{n}'" } else { "" };
            return Err(needs_shell(&special.to_string(), alternative));
        }
        if let Some((variable, _)) = argv[0].split_once('=')
            && !variable.contains('/')
        {
            let alternative = format!(", or move that to --env {}", shell::quote(&argv[0]));
            return Err(needs_shell(&format!("{variable}="), &alternative));
        }
        Ok(Self { name: name.to_owned(), command: command.to_owned(), argv, ..Self::default() })
    }
}

/// Returns the first character of `command` that is outside quotes and special to a shell.
fn first_shell_character(command: &str) -> Option<char> {
    let mut open_quote = None;
    let mut is_escaped = false;
    let mut previous = ' ';
    for c in command.chars() {
        match (open_quote, c) {
            _ if is_escaped => is_escaped = false,
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '\'' | '"') => open_quote = Some(c),
            (Some(quote), _) if quote == c => open_quote = None,
            (None, '|' | '&' | ';' | '<' | '>' | '$' | '`' | '*') => return Some(c),
            (None, '~') if previous == ' ' => return Some(c),
            _ => {}
        }
        previous = c;
    }
    None
}

impl ProgramFlags {
    /// Returns the number of programs.
    pub fn count(&self) -> usize {
        self.program.len()
    }

    /// Returns each program, with the values of `--env`, `--stdin` and `--answer` that apply to it.
    pub fn programs(&self) -> Outcome<Vec<Program>> {
        self.program.iter().map(|program| self.apply_to(program.clone())).collect()
    }

    fn apply_to(&self, mut program: Program) -> Outcome<Program> {
        for text in self.values_for(&program.name, &self.env) {
            match text.split_once('=') {
                Some((variable, value)) if !variable.is_empty() => {
                    program.variables.push((variable.to_owned(), value.to_owned()));
                }
                _ => {
                    return Err(Failure::Unusable(format!("--env {text:?} is not VARIABLE=VALUE")));
                }
            }
        }
        program.stdin = self.values_for(&program.name, &self.stdin).pop();
        program.answer_pattern = self.values_for(&program.name, &self.answer).pop();
        // A bad pattern should fail before anything is timed.
        program.answer_regex(0, 1)?;
        if !program.uses("{n}") && !program.uses("{N}") {
            return Err(Failure::Unusable(format!(
                "{} is never told the board's size: put {{n}} in its command, --stdin or --env",
                program.name
            )));
        }
        Ok(program)
    }

    /// Returns the `values` of a flag that apply to the program `name`. The values for all programs
    /// come first, so that a value with the prefix `NAME=` overrides them.
    fn values_for(&self, name: &str, values: &[String]) -> Vec<String> {
        let mut general = Vec::new();
        let mut specific = Vec::new();
        for value in values {
            match value.split_once('=') {
                Some((prefix, rest)) if prefix == name => specific.push(rest.to_owned()),
                Some((prefix, _)) if self.program.iter().any(|other| other.name == prefix) => {}
                _ => general.push(value.clone()),
            }
        }
        [general, specific].concat()
    }
}

/// Replaces the placeholders `{n}`, `{N}` and `{threads}` in `text`. The spelling `{N}` exists for
/// the help, in which clap would print `{n}` as a line break.
fn fill_placeholders(text: &str, n: u32, threads: usize) -> String {
    text.replace("{N}", "{n}")
        .replace("{n}", &n.to_string())
        .replace("{threads}", &threads.to_string())
}

impl Program {
    /// Returns whether `placeholder` occurs in the program's command, variables or stdin.
    pub fn uses(&self, placeholder: &str) -> bool {
        let values = self.variables.iter().map(|(_, value)| value);
        values.chain(&self.stdin).chain([&self.command]).any(|text| text.contains(placeholder))
    }

    /// Returns the existing files that the command may refer to at size `n`, such as the
    /// executable, a script or an input. The command may change its working folder, so any of
    /// `outputs` is included if the command mentions its file name.
    pub fn files(&self, n: u32, threads: usize, outputs: &[&Path]) -> Vec<PathBuf> {
        let argv = self.argv(n, threads);
        let mut files = Vec::new();
        for argument in &argv {
            files.push(PathBuf::from(argument));
            // The argument may be a script for `sh -c`, or a flag with its value.
            for token in argument.split(|c| " =|&;<>'\"".contains(c)) {
                // A bracket may belong to a subshell or to the file's name.
                files.extend([token, token.trim_matches(['(', ')'])].map(PathBuf::from));
            }
        }
        for output in outputs {
            if files.iter().any(|file| file.file_name() == output.file_name()) {
                files.push(output.to_path_buf());
            }
        }
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        files.extend(std::env::split_paths(&search_path).map(|folder| folder.join(&argv[0])));
        files.retain(|file| file.is_file());
        files
    }

    fn argv(&self, n: u32, threads: usize) -> Vec<String> {
        self.argv.iter().map(|argument| fill_placeholders(argument, n, threads)).collect()
    }

    /// Compiles the program's `--answer`, if it has one.
    fn answer_regex(&self, n: u32, threads: usize) -> Outcome<Option<Regex>> {
        let Some(text) = &self.answer_pattern else { return Ok(None) };
        let pattern = fill_placeholders(text, n, threads);
        let why = match RegexBuilder::new(&pattern).multi_line(true).crlf(true).build() {
            Ok(regex) if regex.captures_len() > 1 => return Ok(Some(regex)),
            Ok(_) => r"needs a group around the count, as in 'Found (\d+)'".to_owned(),
            Err(error) => format!("is not a regular expression: {error}"),
        };
        Err(Failure::Unusable(format!("--answer {text:?} {why}")))
    }

    /// Runs the program at size `n`, and reads the count from its output. Returns `None` if the
    /// time limit passed or `should_stop` returned true before the program ended.
    pub fn run(
        &self,
        n: u32,
        threads: usize,
        time_limit: Option<Duration>,
        should_stop: &dyn Fn() -> bool,
    ) -> Outcome<Option<Answer>> {
        let name = &self.name;
        let fill = |text: &String| fill_placeholders(text, n, threads);
        let variables = self.variables.iter().map(|(name, value)| (name.clone(), fill(value)));
        let job = Job {
            argv: self.argv(n, threads),
            variables: variables.collect(),
            stdin: self.stdin.as_ref().map_or(String::new(), |text| fill(text) + "\n"),
            time_limit,
        };
        let exit = launcher::launch(&job, should_stop).map_err(|error| {
            Failure::Unusable(format!("cannot start {name} as `{}`: {error}", self.command))
        })?;
        let Some(Exit { usage, stdout, stderr }) = exit else { return Ok(None) };

        let output = answer::strip_escape_codes(&format!("{stdout}\n{stderr}"));
        let last_lines = last_lines(&output);
        let excerpt = if last_lines.is_empty() {
            "It printed nothing.".to_owned()
        } else {
            format!("Its output ends:\n> {}", last_lines.join("\n> "))
        };
        let usage = usage.map_err(|status| {
            Failure::Negative(format!("n = {n}: {name} failed, with {status}. {excerpt}"))
        })?;
        let solutions = match self.answer_regex(n, threads)? {
            Some(regex) => answer::read_with_pattern(&output, &regex),
            None if stdout.len() >= KEPT_OUTPUT_BYTES => Err("it is too long".to_owned()),
            None => answer::read_unambiguous(&answer::strip_escape_codes(&stdout), n),
        };
        let solutions = solutions.map_err(|why| {
            let mut message = format!(
                "n = {n}: the output of {name} leaves its answer in doubt: {why}. {excerpt}\n\
                 Give --answer a pattern whose group is the program's own count."
            );
            for (pattern, count) in answer::suggest_patterns(&last_lines.join("\n"), n) {
                let value = shell::quote(format!("{name}={pattern}"));
                message += &format!("\n  --answer {value}  would read {count}");
            }
            Failure::Unusable(message)
        })?;
        Ok(Some(Answer { solutions, usage, excerpt }))
    }
}

/// Returns the last few non-blank lines of `output`, made short and safe enough to print.
fn last_lines(output: &str) -> Vec<String> {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(EXCERPT_LINES)..];
    last.iter().map(|line| format!("{:.EXCERPT_WIDTH$}", escape::line(line))).collect()
}
