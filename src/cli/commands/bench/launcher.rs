//! Running another program, and measuring it.
//!
//! The system keeps only the highest peak of memory among a process's children. So each program gets a
//! parent with no other child, the *launcher*, which is `queens` started again.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// The variable that makes `queens` a launcher. It names the file for the [`Report`].
const REPORT_PATH: &str = "QUEENS_LAUNCHER_REPORT";
/// How often a running program is checked against the time limit.
const POLL: Duration = Duration::from_millis(5);
/// So many bytes at the end of each of a program's outputs are kept.
pub const KEPT_BYTES: usize = 1 << 20;

/// What a launcher has seen.
#[derive(Serialize, Deserialize)]
enum Report {
    Succeeded(Usage),
    /// With this exit status, in words.
    Failed(String),
    /// For this reason.
    NotStarted(String),
}

/// A program that has ended by itself.
pub struct Ended {
    /// What it took, or else the exit status that it failed with.
    pub usage: Result<Usage, String>,
    /// The ends of its stdout and its stderr.
    pub outputs: [String; 2],
}

/// If this process was started as a launcher, runs the program that its arguments name, and reports on it.
pub fn serve_if_asked() -> Option<io::Result<()>> {
    let (path, mut words) = (env::var_os(REPORT_PATH)?, env::args_os().skip(1));
    let (mut command, started) = (Command::new(words.next()?), Instant::now());
    let report = match command.args(words).env_remove(REPORT_PATH).status() {
        Ok(status) if status.success() => Report::Succeeded(Usage::of_children(started)),
        Ok(status) => Report::Failed(status.to_string()),
        Err(error) => Report::NotStarted(error.to_string()),
    };
    Some(
        serde_json::to_vec(&report).map_err(io::Error::from).and_then(|text| fs::write(path, text)),
    )
}

/// Runs the program that `words` name, with these `variables` and this `input`. It gives `None` if it was
/// told to `stop` first. Nothing that it started is left running.
pub fn launch(
    words: impl Iterator<Item = String>,
    variables: impl Iterator<Item = (String, String)>,
    input: String,
    stop: &dyn Fn() -> bool,
) -> io::Result<Option<Ended>> {
    let (report, mut command) =
        (tempfile::NamedTempFile::new()?, Command::new(env::current_exe()?));
    command.args(words).envs(variables).env(REPORT_PATH, report.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let mut child = command.spawn()?;
    let watch = || {
        let stdin = child.stdin.take();
        // The program may rightly end without reading it.
        thread::Builder::new()
            .spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())))?;
        let outputs = [end_of(child.stdout.take())?, end_of(child.stderr.take())?];
        while child.try_wait()?.is_none() {
            if stop() {
                return Ok(None);
            }
            thread::sleep(POLL);
        }
        io::Result::Ok(Some(outputs))
    };
    let watched = { watch }();
    kill_with_children(child.id());
    let status = child.wait()?;
    let Some(outputs) = watched? else { return Ok(None) };
    // A process that left the group could hold the pipe open for ever.
    let outputs =
        outputs.map(|output| output.recv_timeout(Duration::from_secs(5)).unwrap_or_default());
    // A program may take its launcher with it.
    let usage = match if status.success() {
        read(report.path())?
    } else {
        Report::Failed(status.to_string())
    } {
        Report::Succeeded(usage) => Ok(usage),
        Report::Failed(status) => Err(status),
        Report::NotStarted(why) => return Err(io::Error::other(why)),
    };
    Ok(Some(Ended { usage, outputs }))
}

fn read(path: &Path) -> io::Result<Report> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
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
    thread::Builder::new().spawn(read).map(|_| end)
}

/// Ends the process `id` and those that it started. They may all have ended already.
fn kill_with_children(id: u32) {
    #[cfg(unix)]
    let _ =
        nix::sys::signal::killpg(nix::unistd::Pid::from_raw(id as i32), nix::sys::signal::SIGKILL);
    #[cfg(not(unix))]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}
