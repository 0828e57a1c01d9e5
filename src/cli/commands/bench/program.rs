//! The other programs that are to be timed.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use regex_lite::RegexBuilder;

use super::answer;
use super::launcher::{self, Ended, Job, KEPT_BYTES};
use super::usage::Usage;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::{escape, shell};

/// So many lines of a program that is wrong are shown, with at most so many characters of each.
const LINES_SHOWN: usize = 10;
const CHARACTERS_SHOWN: usize = 200;

/// The flags that name other programs.
#[derive(clap::Args)]
#[command(next_help_heading = "Other programs")]
pub struct Programs {
    /// Time another counter, with no shell. {N} and {threads} are filled in, and its answer is checked
    #[arg(long, value_name = "NAME=COMMAND")]
    program: Vec<Program>,

    /// Set a variable for the programs, or for the one that is named first, such as OMP_NUM_THREADS={threads}
    #[arg(long, value_name = "[NAME=]VARIABLE=VALUE", requires = "program")]
    env: Vec<String>,

    /// Give the programs, or the one that is named first, this line on stdin, such as {N}
    #[arg(long, value_name = "[NAME=]TEXT", requires = "program", allow_hyphen_values = true)]
    stdin: Vec<String>,

    /// Take the count from this pattern's group, for the programs or the one that is named first
    #[arg(long, value_name = "[NAME=]REGEX", requires = "program", allow_hyphen_values = true)]
    answer: Vec<String>,
}

/// Another counter.
#[derive(Clone, Default, PartialEq)]
pub struct Program {
    pub name: String,
    /// As it was typed.
    pub command: String,
    words: Vec<String>,
    variables: Vec<(String, String)>,
    stdin: Option<String>,
    answer: Option<String>,
}

impl FromStr for Program {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let form =
            || "write it as 'NAME=COMMAND {n}', with {n} where the board's size goes".to_owned();
        let (name, command) = text
            .split_once('=')
            .map(|(name, command)| (name.trim(), command.trim()))
            .ok_or_else(form)?;
        let words = shlex::split(command).ok_or("a quotation mark is never closed")?;
        if name.is_empty() || words.is_empty() {
            return Err(form());
        }
        // What is left of `VARIABLE=4 ./a` or `./a --size={n}` starts with a value.
        if filled(&words[0], 1, 1).parse::<u32>().is_ok() {
            let named = shell::quote(format!("NAME={text}"));
            return Err(format!(
                "a name must come first, as in --program {named}. A variable is set with --env, or in `sh -c '…'`"
            ));
        }
        let (sign, flag) = match (shell_sign(command), words[0].split_once('=')) {
            (Some('|' | '<'), _) => (
                shell_sign(command).into_iter().collect(),
                ", or give its input with --stdin '{n}'".to_owned(),
            ),
            (Some(sign), _) => (sign.to_string(), String::new()),
            (None, Some((variable, _))) if !variable.contains('/') => (
                format!("{variable}="),
                format!(", or move that to --env {}", shell::quote(&words[0])),
            ),
            (None, _) => {
                return Ok(Self {
                    name: name.to_owned(),
                    command: command.to_owned(),
                    words,
                    ..Self::default()
                });
            }
        };
        let in_shell = shell::quote(format!("{name}=sh -c {}", shell::quote(command)));
        Err(format!(
            "`{sign}` is shell syntax, and no shell runs the command. Write --program {in_shell}{flag}"
        ))
    }
}

/// The first character of `command`, outside quotes, that a shell would act on.
fn shell_sign(command: &str) -> Option<char> {
    let (mut quote, mut is_escaped) = (None, false);
    let mut before = ' ';
    command.chars().find(|&c| {
        let starts_word = std::mem::replace(&mut before, c) == ' ';
        match (std::mem::take(&mut is_escaped), quote, c) {
            (false, None | Some('"'), '\\') => is_escaped = true,
            (false, None, '\'' | '"') => quote = Some(c),
            (false, Some(open), _) if open == c => quote = None,
            (false, None, _) => return "|&;<>$`*".contains(c) || c == '~' && starts_word,
            _ => {}
        }
        false
    })
}

impl Programs {
    /// How many are named.
    pub fn count(&self) -> usize {
        self.program.len()
    }

    /// Each program, with the flags that are for it.
    pub fn all(&self) -> Outcome<Vec<Program>> {
        let complete = |program: &Program| {
            let own = |values: &[String]| -> Vec<String> {
                let named = |value: &'_ String| {
                    let (name, rest) = value.split_once('=')?;
                    self.program
                        .iter()
                        .any(|other| other.name == name)
                        .then(|| (name == program.name).then(|| rest.to_owned()))
                };
                let general = values.iter().filter(|value| named(value).is_none()).cloned();
                general.chain(values.iter().filter_map(|value| named(value)?)).collect()
            };
            let variable = |text: String| match text.split_once('=') {
                Some((variable, value)) if !variable.is_empty() => {
                    Ok((variable.to_owned(), value.to_owned()))
                }
                _ => Err(format!("--env {text:?} is not VARIABLE=VALUE")),
            };
            let variables = own(&self.env).into_iter().map(variable).collect::<Result<_, _>>()?;
            let program = Program {
                variables,
                stdin: own(&self.stdin).pop(),
                answer: own(&self.answer).pop(),
                ..program.clone()
            };
            program.pattern(0, 1)?;
            if !program.takes("{n}") && !program.takes("{N}") {
                return Err(format!(
                    "{} is never told the board's size: put {{n}} in its command, --stdin or --env",
                    program.name
                ));
            }
            Ok(program)
        };
        self.program.iter().map(complete).collect::<Result<_, String>>().map_err(Failure::Unusable)
    }
}

/// `text` with its places filled in. The help has to write `{N}`, since clap takes `{n}` for a line break.
fn filled(text: &str, n: u32, threads: usize) -> String {
    text.replace("{N}", "{n}")
        .replace("{n}", &n.to_string())
        .replace("{threads}", &threads.to_string())
}

impl Program {
    /// Whether it is given what fills this `place`.
    pub fn takes(&self, place: &str) -> bool {
        let values = self.variables.iter().map(|(_, value)| value);
        values.chain(&self.stdin).chain([&self.command]).any(|text| text.contains(place))
    }

    /// Each file that its command may stand for at size `n`: the program, a script, or their input.
    /// The command may change its folder, so any of `outputs` counts if it has the name of one.
    pub fn paths(&self, n: u32, threads: usize, outputs: &[&Path]) -> Vec<PathBuf> {
        let words: Vec<String> = self.words.iter().map(|word| filled(word, n, threads)).collect();
        let parts = words.iter().flat_map(|word| word.split(|c| " =|&;<>'\"".contains(c)));
        // A bracket may belong to a subshell or to the name.
        let parts = parts.flat_map(|part| [part, part.trim_matches(['(', ')'])]);
        let named = words.iter().map(String::as_str).chain(parts).map(Path::new);
        let namesakes = outputs
            .iter()
            .filter(|output| named.clone().any(|path| path.file_name() == output.file_name()));
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let installed = std::env::split_paths(&search_path).map(|folder| folder.join(&words[0]));
        let all = named.clone().chain(namesakes.copied()).map(PathBuf::from).chain(installed);
        all.filter(|path| path.is_file()).collect()
    }

    fn pattern(&self, n: u32, threads: usize) -> Result<Option<regex_lite::Regex>, String> {
        let Some(text) = &self.answer else { return Ok(None) };
        match RegexBuilder::new(&filled(text, n, threads)).multi_line(true).crlf(true).build() {
            Ok(pattern) if pattern.captures_len() > 1 => Ok(Some(pattern)),
            Ok(_) => Err(format!(
                r"--answer {text:?} needs a group round the count, as in 'Found (\d+)'"
            )),
            Err(error) => Err(format!("--answer {text:?} is not a regular expression: {error}")),
        }
    }

    /// Runs it at size `n`, and gives the published count if that is its answer. It gives `None` if the `limit` passed
    /// or it was told to `stop` first.
    pub fn count(
        &self,
        n: u32,
        threads: usize,
        limit: Option<Duration>,
        stop: &dyn Fn() -> bool,
    ) -> Outcome<Option<(u128, Usage)>> {
        let (name, fill) = (&self.name, |text: &String| filled(text, n, threads));
        let job = Job {
            words: self.words.iter().map(fill).collect(),
            variables: self
                .variables
                .iter()
                .map(|(name, value)| (name.clone(), fill(value)))
                .collect(),
            input: self.stdin.as_ref().map_or(String::new(), |text| fill(text) + "\n"),
            limit,
        };
        let not_started = |error| {
            Failure::Unusable(format!("cannot start {name} as `{}`: {error}", self.command))
        };
        let Some(Ended { usage, outputs }) = launcher::launch(&job, stop).map_err(not_started)?
        else {
            return Ok(None);
        };
        let output = answer::without_colours(&outputs.join("\n"));
        let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let last_lines = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter();
        let end: String = last_lines
            .map(|line| format!("\n> {:.CHARACTERS_SHOWN$}", escape::line(line)))
            .collect();
        let shown = if end.is_empty() {
            "It printed nothing.".to_owned()
        } else {
            format!("Its output ends:{end}")
        };
        let usage = usage.map_err(|status| {
            Failure::Negative(format!("n = {n}: {name} failed, with {status}. {shown}"))
        })?;
        let answer = match self.pattern(n, threads).map_err(Failure::Unusable)? {
            Some(pattern) => answer::matched(&output, &pattern),
            None if outputs[0].len() >= KEPT_BYTES => Err("it is too long".to_owned()),
            None => answer::evident(&answer::without_colours(&outputs[0]), n),
        };
        match (answer, queens::published::get(n)) {
            (Ok(found), Some(published)) if found != published.solutions => {
                Err(Failure::Negative(format!(
                    "n = {n}: MISMATCH: the answer of {name}, read as {found}, is not {}. {shown}",
                    published.solutions
                )))
            }
            (Ok(found), _) => Ok(Some((found, usage))),
            (Err(doubt), _) => {
                let mut advice =
                    "Give --answer a pattern whose group is the program's own count.".to_owned();
                for (pattern, count) in answer::suggestions(&end.replace("\n> ", "\n"), n) {
                    advice += &format!(
                        "\n  --answer {}  would read {count}",
                        shell::quote(format!("{name}={pattern}"))
                    );
                }
                Err(Failure::Unusable(format!(
                    "n = {n}: the output of {name} leaves its answer in doubt: {doubt}. {shown}\n{advice}"
                )))
            }
        }
    }
}
