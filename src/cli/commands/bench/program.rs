//! The other programs that are to be timed.

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use regex_lite::RegexBuilder;

use super::answer;
use super::launcher::{self, Ended, KEPT_BYTES};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::shell;

/// The flags that name other programs.
#[derive(clap::Args)]
pub struct Programs {
    /// Also time another counter, with no shell. {N} and {threads} are filled in, and its answer is checked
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
    /// Whether any is named.
    pub fn is_any(&self) -> bool {
        !self.program.is_empty()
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

    /// The count in the `outputs` of a run, or the reason why none can be told.
    pub fn count_in(
        &self,
        outputs: &[String; 2],
        n: u32,
        threads: usize,
        expected: u128,
    ) -> Result<u128, String> {
        let outputs = outputs.each_ref().map(String::as_str);
        match self.pattern(n, threads)? {
            Some(pattern) => answer::matched(outputs, &pattern),
            None if outputs.iter().any(|output| output.len() >= KEPT_BYTES) => {
                Err("it is too long".to_owned())
            }
            None => answer::evident(outputs, n, expected),
        }
    }

    /// Runs it with no shell. It gives `None` if it was told to `stop` first.
    pub fn run(
        &self,
        n: u32,
        threads: usize,
        stop: &dyn Fn() -> bool,
    ) -> io::Result<Option<Ended>> {
        let fill = |text: &String| filled(text, n, threads);
        let variables = self.variables.iter().map(|(name, value)| (name.clone(), fill(value)));
        let input = self.stdin.as_ref().map_or(String::new(), |text| fill(text) + "\n");
        launcher::launch(self.words.iter().map(fill), variables, input, stop)
    }
}
