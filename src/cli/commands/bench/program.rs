//! Timing another program.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::str::FromStr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use regex_lite::Regex;
use wait4::Wait4;

use super::usage::Usage;

/// How often a running program is checked against the time limit.
const POLL: Duration = Duration::from_millis(20);
/// The most bytes of one line of output that are held at once.
const LONGEST_LINE: u64 = 1 << 20;

/// A value of `--program`.
#[derive(Clone, PartialEq)]
pub struct Program {
    pub name: String,
    /// As it was typed.
    pub command: String,
    words: Vec<String>,
}

/// How a run of a program ended by itself.
pub struct Ending {
    pub usage: Usage,
    pub status: ExitStatus,
    pub has_count: bool,
    /// The last line that it printed.
    pub last_line: String,
}

impl FromStr for Program {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let form = "write it as 'NAME=COMMAND {n}', with {n} where the board's size goes";
        let (name, command) = text.split_once('=').ok_or(form)?;
        // The help has to write it in capitals, since clap takes the other for a line break.
        let words = shlex::split(&command.replace("{N}", "{n}"))
            .ok_or("a quotation mark is never closed")?;
        if name.trim().is_empty() || !words.iter().any(|word| word.contains("{n}")) {
            return Err(form);
        }
        Ok(Self { name: name.trim().to_owned(), command: command.trim().to_owned(), words })
    }
}

impl Program {
    pub fn takes_threads(&self) -> bool {
        self.command.contains("{threads}")
    }

    /// Runs it with no shell, and looks for `count` on its stdout and stderr. It gives `None` if it
    /// was told to `stop` first. Nothing that it started is left running.
    pub fn run(
        &self,
        n: u32,
        threads: usize,
        count: u128,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> io::Result<Option<Ending>> {
        let fill = |word: &String| {
            word.replace("{n}", &n.to_string()).replace("{threads}", &threads.to_string())
        };
        let ((output, writer), mut command) = (io::pipe()?, Command::new(fill(&self.words[0])));
        command
            .args(self.words[1..].iter().map(fill))
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let (scanned, findings) = mpsc::channel();
        std::thread::Builder::new().spawn(move || scanned.send(scan(output, count)))?;
        let started = Instant::now();
        let mut child = command.spawn()?;
        // The pipe ends only when these copies of it are closed too.
        drop(command);
        let ((running, ended), id) = (mpsc::channel::<()>(), child.id());
        let watch = move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) && !stop() {}
            let is_stopped = ended.try_recv() == Err(mpsc::TryRecvError::Empty);
            kill_with_children(id);
            is_stopped
        };
        let (used, seconds, is_stopped) = std::thread::scope(|scope| {
            let watcher = std::thread::Builder::new()
                .spawn_scoped(scope, watch)
                .inspect_err(|_| kill_with_children(id))?;
            let (used, seconds) = (child.wait4(), started.elapsed().as_secs_f64());
            drop(running);
            io::Result::Ok((used?, seconds, watcher.join().unwrap_or(true)))
        })?;
        if is_stopped {
            return Ok(None);
        }
        // A process that left the group could hold the pipe open for ever.
        let (has_count, last_line) =
            findings.recv_timeout(Duration::from_secs(5)).unwrap_or_default();
        let usage = Usage {
            seconds,
            cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            peak_memory: Some(used.rusage.maxrss),
        };
        Ok(Some(Ending { usage, status: used.status, has_count, last_line }))
    }
}

/// Whether `output` holds `count` as a whole number, and its last line that is not blank.
fn scan(output: impl Read, count: u128) -> (bool, String) {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let pattern = format!(
        r"(^|^\.|[^\d.]|\D\.){}(\.0+)?($|[^\d.]|\.($|\D))",
        groups.join("[,._' \u{a0}\u{202f}]?")
    );
    let number = Regex::new(&pattern).expect("only digits vary");
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    let (mut has_count, mut last_line) = (false, String::new());
    while output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
        let text = String::from_utf8_lossy(&line);
        // The plain search is far quicker, so a program that prints every solution is not held up.
        has_count =
            has_count || text.contains(&*groups[groups.len() - 1]) && number.is_match(&text);
        if !text.trim().is_empty() {
            text.trim().clone_into(&mut last_line);
        }
        line.clear();
    }
    (has_count, last_line)
}

/// Ends the process `id` and those that it started. They may all have ended already.
fn kill_with_children(id: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(id as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    #[cfg(not(unix))]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_found_only_as_a_whole_number() {
        for text in [
            "14200",
            "n=12: 14,200 solutions.",
            "12,14200,0.3",
            "Total...14 200\r\nbye",
            "is 14200.",
            "14200.0",
        ] {
            assert!(scan(text.as_bytes(), 14_200).0, "{text}");
        }
        for text in ["", "114200", "142001", "0.14200 s", "14200.5", "14\n200", "1420"] {
            assert!(!scan(text.as_bytes(), 14_200).0, "{text}");
        }
    }
}
