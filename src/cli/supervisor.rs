//! What every long command has: signals that stop it in good order, and one time limit for it all.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use queens::{CancelToken, Error, JournalProblem, Options};
use signal_hook::{consts, flag};

use super::failure::{Failure, Outcome};
use super::output::{advice, shell, units};
use super::terminal::Console;

/// How long a command that has been told to stop has to write its results.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// The options of a command, which may make many calls to the library.
pub struct Supervisor {
    pub console: Console,
    /// The command that resumes the work.
    pub resume: shell::Command,
    options: Options,
    started: Instant,
    time_limit: Option<Duration>,
    /// While nothing is being computed, a signal has its usual effect.
    idle: Arc<AtomicBool>,
    cancelled: CancelToken,
}

impl Supervisor {
    pub fn new(console: Console, options: Options, time_limit: Option<Duration>) -> Outcome<Self> {
        let (idle, cancelled) = (Arc::new(AtomicBool::new(true)), Arc::new(AtomicBool::new(false)));
        let failed = |error| Failure::Unusable(format!("cannot handle signals: {error}"));
        for signal in stopping_signals() {
            flag::register_conditional_default(signal, Arc::clone(&idle)).map_err(failed)?;
            flag::register(signal, Arc::clone(&cancelled)).map_err(failed)?;
        }
        // A file size limit then shows as a failed write, like a full disk.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::default()).map_err(failed)?;
        let cancelled = CancelToken::from(cancelled);
        let options = options.cancel_token(cancelled.clone()).on_warning(console.warnings());
        Ok(Self {
            console,
            resume: shell::Command::this(),
            options,
            started: Instant::now(),
            time_limit,
            idle,
            cancelled,
        })
    }

    /// Calls the library with the command's options, so that a signal cancels the call.
    pub fn call<T>(&self, work: impl FnOnce(&Options) -> Result<T, Error>) -> Result<T, Error> {
        self.stay_alert();
        let left = self.time_limit.map(|limit| limit.saturating_sub(self.started.elapsed()));
        work(&left.into_iter().fold(self.options.clone(), Options::time_limit))
    }

    /// Calls the library, and shows its progress under `label`.
    pub fn watch<T>(
        &self,
        label: &str,
        work: impl FnOnce(&Options) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.call(|options| self.console.watch(label, false, options, work))
    }

    /// Has the library count a board of size `n`, with advice if it is stopped.
    pub fn count<T>(
        &self,
        n: u32,
        saved: bool,
        work: impl FnOnce(&Options) -> Result<T, Error>,
    ) -> Outcome<T> {
        let label = format!("n = {n}");
        self.call(|options| self.console.watch(&label, !saved, options, work)).map_err(|error| {
            let advice = match &error {
                Error::Journal { problem: JournalProblem::Damaged { .. }, .. } => {
                    format!(
                        "{}\nTo go on, run:\n  {}",
                        advice::OF_DAMAGE,
                        self.resume.clone().and(["--again".to_owned()])
                    )
                }
                _ if !saved => {
                    "Nothing was saved: a count can resume only if it has a --checkpoint."
                        .to_owned()
                }
                Error::Unfinished(progress)
                    if progress.chunks_done == progress.chunks_before
                        && !progress.is_complete() =>
                {
                    self.advice_without_progress(progress.longest_chunk)
                }
                _ => format!("To resume, run:\n  {}", self.resume),
            };
            Failure::from(error).if_unfinished(|why| format!("{label}: {why}\n{advice}"))
        })
    }

    /// What to do after a run that finished no chunk, where the slowest take about `longest`. The
    /// same command would never get any further.
    pub fn advice_without_progress(&self, longest: Duration) -> String {
        let spent = self.time_limit.filter(|&limit| self.started.elapsed() >= limit);
        let needed = units::flag_time(
            longest.saturating_mul(3).max(spent.unwrap_or_default().saturating_mul(4)),
        );
        let command = if spent.is_some() {
            self.resume.replacing("--time-limit", Some(&format!("--time-limit {needed}")))
        } else {
            self.resume.clone()
        };
        format!(
            "No chunk was finished in this run. The slowest may take {}, so give a job at least {needed}. To resume, run:\n  {command}",
            units::flag_time(longest)
        )
    }

    /// Whether a signal has asked for a stop.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.is_cancelled()
    }

    /// Makes a signal ask for a stop, as it does during a call, and not end the process.
    pub fn stay_alert(&self) {
        self.idle.store(false, Ordering::SeqCst);
    }

    /// Lets signals end the process at once, as the results are written. If one has already asked for a stop, a pipe
    /// that nobody reads does not keep the process for more than [`LAST_WRITES`].
    pub fn wind_down(&self) {
        self.rest();
        if self.is_cancelled() {
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(LAST_WRITES);
                let gave_up = "unfinished: interrupted, and an output is not being read";
                signal_hook::low_level::exit(
                    Failure::Unfinished(gave_up.to_owned()).report().into(),
                );
            });
        }
    }

    /// Lets signals end the process at once until the next call, as while waiting for input.
    pub fn rest(&self) {
        self.idle.store(true, Ordering::SeqCst);
    }
}

fn stopping_signals() -> Vec<c_int> {
    #[allow(unused_mut, reason = "only Unix has more")]
    let mut signals = vec![consts::SIGINT, consts::SIGTERM];
    // Schedulers send the last three to warn a job that its time is nearly up.
    #[cfg(unix)]
    signals.extend(
        [consts::SIGHUP, consts::SIGUSR1, consts::SIGUSR2, consts::SIGXCPU]
            .into_iter()
            .filter(|&signal| !is_ignored(signal)),
    );
    signals
}

/// Whether the process was started with `signal` ignored, as by `nohup`. Only Linux says.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
