//! Running another program so that it is measured whole, and nothing of it is left behind.
//!
//! Each run has a parent of its own, the *launcher*, which is `queens` started again. It has no terminal, so that
//! the program cannot be suspended for touching one. On Linux it adopts every process that loses its parent, so it
//! can end them all and add up their CPU time, whatever group or session they have moved to. It ends the run at the
//! time limit, and as soon as `bench` stops sending it heartbeats, which covers every way to kill or suspend `bench`.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// The variable that makes `queens` a launcher.
const LAUNCHER: &str = "QUEENS_LAUNCHER";
/// How often `bench` sends a heartbeat, and for how long the launcher does without one.
const HEARTBEAT: Duration = Duration::from_millis(20);
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
/// So many bytes at the end of each of a program's outputs are kept.
pub const KEPT_BYTES: usize = 1 << 20;

/// A program to run.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub words: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub input: String,
    pub limit: Option<Duration>,
}

/// A program that has ended by itself.
#[derive(Serialize, Deserialize)]
pub struct Ended {
    /// What it took, or else the exit status that it failed with.
    pub usage: Result<Usage, String>,
    /// The ends of its stdout and its stderr.
    pub outputs: [String; 2],
}

/// Has a launcher run `job`. It gives `None` if the limit passed or it was told to `stop` first.
pub fn launch(job: &Job, stop: &dyn Fn() -> bool) -> io::Result<Option<Ended>> {
    let mut command = Command::new(env::current_exe()?);
    let mut launcher =
        command.env(LAUNCHER, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut stdin, stdout) =
        launcher.stdin.take().zip(launcher.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    writeln!(stdin, "{}", serde_json::to_string(job)?)?;
    let report = thread::Builder::new().spawn(|| io::read_to_string(stdout))?;
    while !report.is_finished() && !stop() && stdin.write_all(b"\n").is_ok() {
        thread::sleep(HEARTBEAT);
    }
    drop(stdin);
    let (report, status) = (report.join().unwrap_or(Ok(String::new()))?, launcher.wait()?);
    match serde_json::from_str::<Result<_, String>>(&report) {
        Ok(ended) => ended.map_err(io::Error::other),
        Err(_) if stop() => Ok(None),
        Err(_) => Ok(Some(Ended { usage: Err(status.to_string()), outputs: Default::default() })),
    }
}

/// If this process was started as a launcher, runs the job on its stdin and reports on its stdout.
pub fn serve_if_asked() -> Option<io::Result<()>> {
    env::var_os(LAUNCHER)?;
    let report = serve().map_err(|error| error.to_string());
    Some(serde_json::to_writer(io::stdout(), &report).map_err(io::Error::from))
}

fn serve() -> io::Result<Option<Ended>> {
    // A signal to every `queens` must leave the launcher alive to clean up. `bench` tells it when.
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let job: Job =
        serde_json::from_str(&io::stdin().lock().lines().next().transpose()?.unwrap_or_default())?;
    let mut command = Command::new(&job.words[0]);
    command.args(&job.words[1..]).envs(job.variables).env_remove(LAUNCHER);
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
    let (id, stdin) = (child.id(), child.stdin.take());
    // The program may rightly end without reading its input.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(job.input.as_bytes())));
    let outputs = [end_of(child.stdout.take()), end_of(child.stderr.take())];
    let exit = wait(move || child.wait(), started, job.limit);
    kill_descendants(id);
    let Some((status, time)) = exit else { return Ok(None) };
    Ok(Some(Ended {
        usage: if status.success() {
            Ok(Usage::of_children(time))
        } else {
            Err(status.to_string())
        },
        // Off Linux, a process that has left the group could hold a pipe open for ever.
        outputs: outputs.map(|output| output.recv_timeout(LONGEST_SILENCE).unwrap_or_default()),
    }))
}

/// The program's `exit` and its time since it `started`, unless the `limit` passes or `bench` falls silent first.
fn wait(
    exit: impl FnOnce() -> io::Result<ExitStatus> + Send + 'static,
    started: Instant,
    limit: Option<Duration>,
) -> Option<(ExitStatus, Duration)> {
    enum Event {
        Heartbeat,
        Over(Option<(ExitStatus, Duration)>),
    }
    let (sender, events) = mpsc::channel();
    let heart = sender.clone();
    thread::spawn(move || {
        sender.send(Event::Over(exit().ok().map(|status| (status, started.elapsed()))))
    });
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|_| heart.send(Event::Heartbeat))?;
        heart.send(Event::Over(None))
    });
    loop {
        let left = limit.unwrap_or(Duration::MAX).checked_sub(started.elapsed())?;
        if let Event::Over(exit) = events.recv_timeout(left.min(LONGEST_SILENCE)).ok()? {
            return exit;
        }
    }
}

/// Reads `output` on a thread of its own, which sends the end of it.
fn end_of(output: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, end) = mpsc::channel();
    thread::spawn(move || {
        let (mut output, mut kept, mut buffer) = (output?, VecDeque::new(), vec![0; 1 << 16]);
        while let Ok(len @ 1..) = output.read(&mut buffer) {
            kept.extend(&buffer[..len]);
            kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
        }
        sender.send(String::from_utf8_lossy(kept.make_contiguous()).into_owned()).ok()
    });
    end
}

/// Ends the program with this `id` and all that it started, and waits for them so that their CPU time is counted.
#[cfg(unix)]
fn kill_descendants(id: u32) {
    use nix::sys::signal::{SIGKILL, kill, killpg};
    use nix::unistd::Pid;

    let own_id = std::process::id().to_string();
    let own_child = |entry: std::fs::DirEntry| {
        // The fields after the name, which is in brackets, are the state and the parent.
        let stat =
            String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        let is_child = stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == own_id;
        entry.file_name().to_str()?.parse().ok().filter(|_| is_child).map(Pid::from_raw)
    };
    let _ = killpg(Pid::from_raw(id as i32), SIGKILL);
    // Each child that ends leaves its own children to this process. One that belongs to another user cannot be ended.
    loop {
        let children =
            std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(own_child);
        let killed: Vec<Pid> = children.filter(|&child| kill(child, SIGKILL).is_ok()).collect();
        if killed.is_empty() {
            return;
        }
        for child in killed {
            let _ = nix::sys::wait::waitpid(child, None);
        }
    }
}

#[cfg(not(unix))]
fn kill_descendants(id: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}
