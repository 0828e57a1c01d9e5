//! Runs another program so that all of its processes are measured, and none outlives the run.
//!
//! Each run gets a parent process of its own, the launcher, which is `queens` started again.
//!
//! - The launcher has no terminal, so the program cannot be suspended for using one.
//! - On Linux the launcher adopts every orphaned descendant. It can therefore kill them all and add
//!   up their CPU time, whatever process group or session they have moved to.
//! - The launcher ends the run at the time limit, or when `bench` stops sending heartbeats. The
//!   heartbeats cover every way in which `bench` can be killed or suspended.
//!
//! `bench` writes the [`Job`] to the launcher's stdin as a line of JSON, and then an empty line for
//! each heartbeat. The launcher writes its report to stdout as JSON.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// The environment variable that makes `queens` act as a launcher.
const LAUNCHER_VARIABLE: &str = "QUEENS_LAUNCHER";
/// The time between two heartbeats.
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(20);
/// The longest that the launcher waits for a heartbeat, or for a pipe of the program to close.
const TIMEOUT: Duration = Duration::from_secs(2);
/// The number of bytes that are kept from the end of a program's stdout, and of its stderr.
pub const KEPT_OUTPUT_BYTES: usize = 1 << 20;

/// A program for a launcher to run.
#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The executable and its arguments.
    pub argv: Vec<String>,
    /// The names and values of the environment variables to set.
    pub variables: Vec<(String, String)>,
    pub stdin: String,
    pub time_limit: Option<Duration>,
}

/// The result of a program that ended without being stopped by the launcher.
#[derive(Serialize, Deserialize)]
pub struct Exit {
    /// The resources that the program used, or its exit status if it failed.
    pub usage: Result<Usage, String>,
    /// The last [`KEPT_OUTPUT_BYTES`] of the program's stdout.
    pub stdout: String,
    /// The last [`KEPT_OUTPUT_BYTES`] of the program's stderr.
    pub stderr: String,
}

/// Starts a launcher for `job`, and waits for its report. Returns `None` if the time limit passed
/// or `should_stop` returned true before the program ended.
pub fn launch(job: &Job, should_stop: &dyn Fn() -> bool) -> io::Result<Option<Exit>> {
    let mut launcher = Command::new(env::current_exe()?)
        .env(LAUNCHER_VARIABLE, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut stdin = launcher.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let stdout = launcher.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    writeln!(stdin, "{}", serde_json::to_string(job)?)?;
    let reader = thread::Builder::new().spawn(|| io::read_to_string(stdout))?;
    while !reader.is_finished() && !should_stop() && stdin.write_all(b"\n").is_ok() {
        thread::sleep(HEARTBEAT_INTERVAL);
    }
    // Closing its stdin tells the launcher to end the run.
    drop(stdin);
    let report = reader.join().unwrap_or(Ok(String::new()))?;
    let status = launcher.wait()?;
    match serde_json::from_str::<Result<_, String>>(&report) {
        Ok(exit) => exit.map_err(io::Error::other),
        Err(_) if should_stop() => Ok(None),
        // The launcher died without a report, which counts as a failure of the program.
        Err(_) => {
            let usage = Err(status.to_string());
            Ok(Some(Exit { usage, stdout: String::new(), stderr: String::new() }))
        }
    }
}

/// If this process was started as a launcher, runs the job that arrives on stdin and writes the
/// report to stdout. Otherwise returns `None`.
pub fn serve_if_asked() -> Option<io::Result<()>> {
    env::var_os(LAUNCHER_VARIABLE)?;
    let report = run_job().map_err(|error| error.to_string());
    Some(serde_json::to_writer(io::stdout(), &report).map_err(io::Error::from))
}

fn run_job() -> io::Result<Option<Exit>> {
    // If every process named `queens` gets a signal, the launcher must survive to clean up. It
    // learns from `bench` when to stop.
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    let mut command = Command::new(&job.argv[0]);
    command.args(&job.argv[1..]).envs(job.variables).env_remove(LAUNCHER_VARIABLE);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    {
        nix::unistd::setsid()?;
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;

    let started = Instant::now();
    let mut child = command.spawn()?;
    let id = child.id();
    if let Some(mut stdin) = child.stdin.take() {
        // The write may fail or block, since a program need not read its input.
        thread::spawn(move || stdin.write_all(job.stdin.as_bytes()));
    }
    let outputs = [read_tail(child.stdout.take()), read_tail(child.stderr.take())];
    let exit = wait(child, started, job.time_limit);
    kill_descendants(id);
    let Some((status, time)) = exit else { return Ok(None) };
    let usage =
        if status.success() { Ok(Usage::of_children(time)) } else { Err(status.to_string()) };
    // Except on Linux, a process that has left the group could hold a pipe open for ever.
    let [stdout, stderr] = outputs.map(|output| output.recv_timeout(TIMEOUT).unwrap_or_default());
    Ok(Some(Exit { usage, stdout, stderr }))
}

/// Waits for `child` to exit, and returns its status and the time since `started`. Returns `None`
/// if the time limit passes or the heartbeats stop first.
fn wait(
    mut child: Child,
    started: Instant,
    time_limit: Option<Duration>,
) -> Option<(ExitStatus, Duration)> {
    enum Event {
        Heartbeat,
        Exited(ExitStatus, Duration),
        Stop,
    }
    let (sender, events) = mpsc::channel();
    let exit_sender = sender.clone();
    thread::spawn(move || {
        exit_sender.send(match child.wait() {
            Ok(status) => Event::Exited(status, started.elapsed()),
            Err(_) => Event::Stop,
        })
    });
    thread::spawn(move || {
        for _ in io::stdin().lines().map_while(Result::ok) {
            sender.send(Event::Heartbeat)?;
        }
        sender.send(Event::Stop)
    });
    loop {
        let time_left = time_limit.unwrap_or(Duration::MAX).checked_sub(started.elapsed())?;
        match events.recv_timeout(time_left.min(TIMEOUT)) {
            Ok(Event::Heartbeat) => {}
            Ok(Event::Exited(status, time)) => return Some((status, time)),
            Ok(Event::Stop) | Err(_) => return None,
        }
    }
}

/// Starts a thread that reads `pipe` until it closes, and then sends the last
/// [`KEPT_OUTPUT_BYTES`] to the returned channel.
fn read_tail(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let Some(mut pipe) = pipe else { return receiver };
    thread::spawn(move || {
        let mut kept = VecDeque::new();
        let mut buffer = vec![0; 1 << 16];
        while let Ok(len @ 1..) = pipe.read(&mut buffer) {
            kept.extend(&buffer[..len]);
            kept.drain(..kept.len().saturating_sub(KEPT_OUTPUT_BYTES));
        }
        sender.send(String::from_utf8_lossy(kept.make_contiguous()).into_owned())
    });
    receiver
}

/// Kills the process `id` and all of its descendants, and waits for them so that their CPU time is
/// counted.
#[cfg(unix)]
fn kill_descendants(id: u32) {
    use nix::sys::signal::{SIGKILL, kill, killpg};
    use nix::unistd::Pid;

    let own_id = std::process::id().to_string();
    let pid_if_child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The file starts with `pid (name) state parent`, and the name may contain anything.
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent == own_id).then_some(pid)
    };
    let _ = killpg(Pid::from_raw(id as i32), SIGKILL);
    // When a child dies, this process adopts its children, so the search is repeated. The loop ends
    // when no child can be killed, since a child that belongs to another user would stay for ever.
    loop {
        let Ok(processes) = std::fs::read_dir("/proc") else { return };
        let mut killed = Vec::new();
        for child in processes.flatten().filter_map(pid_if_child) {
            if kill(child, SIGKILL).is_ok() {
                killed.push(child);
            }
        }
        if killed.is_empty() {
            return;
        }
        for child in killed {
            let _ = nix::sys::wait::waitpid(child, None);
        }
    }
}

/// Kills the process `id` and all of its descendants.
#[cfg(not(unix))]
fn kill_descendants(id: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}
