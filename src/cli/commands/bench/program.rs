//! Timing another program.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use regex_lite::RegexBuilder;

use super::answer;
use super::usage::{self, Usage};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::shell;

/// How often a running program is checked against the time limit.
const POLL: Duration = Duration::from_millis(20);
/// So many bytes at the end of each of its outputs are kept.
const KEPT_BYTES: usize = 1 << 20;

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

/// How a run of a program ended by itself.
pub struct Ending {
    pub usage: Usage,
    pub status: ExitStatus,
    /// The ends of its stdout and its stderr.
    pub outputs: [String; 2],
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
    command.chars().find(|&c| {
        match (std::mem::take(&mut is_escaped), quote, c) {
            (false, None | Some('"'), '\\') => is_escaped = true,
            (false, None, '\'' | '"') => quote = Some(c),
            (false, Some(open), _) if open == c => quote = None,
            (false, None, _) => return "|&;<>$`".contains(c),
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

    /// Runs it with no shell. It gives `None` if it was told to `stop` first. Nothing that it started is
    /// left running.
    pub fn run(
        &self,
        n: u32,
        threads: usize,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> io::Result<Option<Ending>> {
        let fill = |text: &String| filled(text, n, threads);
        let mut command = Command::new(fill(&self.words[0]));
        command
            .args(self.words[1..].iter().map(fill))
            .envs(self.variables.iter().map(|(name, value)| (name, fill(value))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let started = Instant::now();
        let mut child = command.spawn()?;
        let (mut stdin, line) = (
            child.stdin.take(),
            self.stdin.as_ref().map_or(String::new(), |text| fill(text) + "\n"),
        );
        // The program may rightly end without reading it.
        std::thread::Builder::new()
            .spawn(move || stdin.as_mut().map(|stdin| stdin.write_all(line.as_bytes())))?;
        let outputs = [end_of(child.stdout.take())?, end_of(child.stderr.take())?];
        let ((running, ended), id) = (mpsc::channel::<()>(), child.id());
        let watch = move || {
            // It looks often at first, so that a brief program is seen too.
            let (mut peak, mut pause) = (None, POLL / 256);
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) && !stop() {
                (peak, pause) = (peak.max(usage::peak_memory(id)), POLL.min(2 * pause));
            }
            let is_stopped = ended.try_recv() == Err(mpsc::TryRecvError::Empty);
            kill_with_children(id);
            (is_stopped, peak)
        };
        let ((status, usage), seconds, (is_stopped, peak)) = std::thread::scope(|scope| {
            let watcher = std::thread::Builder::new()
                .spawn_scoped(scope, watch)
                .inspect_err(|_| kill_with_children(id))?;
            let (used, seconds) = (usage::wait(&mut child), started.elapsed().as_secs_f64());
            drop(running);
            io::Result::Ok((used?, seconds, watcher.join().unwrap_or((true, None))))
        })?;
        if is_stopped {
            return Ok(None);
        }
        // A process that left the group could hold the pipe open for ever.
        let outputs =
            outputs.map(|output| output.recv_timeout(Duration::from_secs(5)).unwrap_or_default());
        Ok(Some(Ending {
            usage: Usage { seconds, peak_memory: usage.peak_memory.max(peak), ..usage },
            status,
            outputs,
        }))
    }
}

/// Reads `output` on a thread of its own, which sends the end of it.
fn end_of(output: Option<impl Read + Send + 'static>) -> io::Result<Receiver<String>> {
    let (sender, end) = mpsc::channel();
    let read = move || {
        let (mut output, mut kept, mut buffer) = (output?, VecDeque::new(), vec![0; 1 << 16]);
        while let Ok(len @ 1..) = output.read(&mut buffer) {
            kept.extend(&buffer[..len]);
            kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
        }
        sender.send(String::from_utf8_lossy(kept.make_contiguous()).into_owned()).ok()
    };
    std::thread::Builder::new().spawn(read).map(|_| end)
}

/// Ends the process `id` and those that it started. They may all have ended already.
fn kill_with_children(id: u32) {
    #[cfg(unix)]
    let _ =
        nix::sys::signal::killpg(nix::unistd::Pid::from_raw(id as i32), nix::sys::signal::SIGKILL);
    #[cfg(not(unix))]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}
