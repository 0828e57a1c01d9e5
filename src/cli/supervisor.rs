//! Clean stops for long commands: signal handling, and one time limit for the whole command.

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

/// The time that a command has to write its results after a signal has told it to stop.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// Makes a command's library calls under shared options, one time limit and one set of signal
/// handlers.
pub struct Supervisor {
    pub console: Console,
    /// The command that resumes the work.
    pub resume: shell::Command,
    options: Options,
    started: Instant,
    time_limit: Option<Duration>,
    /// Whether nothing is being computed. While this is true, a signal has its default effect.
    idle: Arc<AtomicBool>,
    cancelled: CancelToken,
}

impl Supervisor {
    /// Installs the signal handlers, and starts the clock for the time limit.
    pub fn new(console: Console, options: Options, time_limit: Option<Duration>) -> Outcome<Self> {
        let idle = Arc::new(AtomicBool::new(true));
        let cancelled = Arc::new(AtomicBool::new(false));
        let failed = |error| Failure::Unusable(format!("cannot handle signals: {error}"));
        for signal in stopping_signals() {
            flag::register_conditional_default(signal, Arc::clone(&idle)).map_err(failed)?;
            flag::register(signal, Arc::clone(&cancelled)).map_err(failed)?;
        }
        // With SIGXFSZ caught, a limit on file size makes a write fail as a full disk does.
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

    /// Calls `work` with the command's options and its remaining time. A signal cancels the work.
    pub fn call<T>(&self, work: impl FnOnce(&Options) -> Result<T, Error>) -> Result<T, Error> {
        self.stay_alert();
        let mut options = self.options.clone();
        if let Some(limit) = self.time_limit {
            options = options.time_limit(limit.saturating_sub(self.started.elapsed()));
        }
        work(&options)
    }

    /// Calls `work` as [`Self::call`] does, and shows its progress under `label`.
    pub fn watch<T>(
        &self,
        label: &str,
        work: impl FnOnce(&Options) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.call(|options| self.console.watch(label, false, options, work))
    }

    /// Calls `work` to count a board of size `n`, and shows its progress. If the count is left
    /// unfinished, the failure says how to continue.
    pub fn count<T>(
        &self,
        n: u32,
        has_checkpoint: bool,
        work: impl FnOnce(&Options) -> Result<T, Error>,
    ) -> Outcome<T> {
        let label = format!("n = {n}");
        let result =
            self.call(|options| self.console.watch(&label, !has_checkpoint, options, work));
        result.map_err(|error| {
            let advice = match &error {
                Error::Journal { problem: JournalProblem::Damaged { .. }, .. } => {
                    let again = self.resume.clone().and(["--again".to_owned()]);
                    format!("{}\nTo continue, run:\n  {again}", advice::UNREADABLE_LINE)
                }
                _ if !has_checkpoint => {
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

    /// Returns the advice for a run that finished no chunk. Repeating such a run would get no
    /// further, so the advice suggests a longer job, based on the time of the `longest_chunk`.
    pub fn advice_without_progress(&self, longest_chunk: Duration) -> String {
        let expired_limit = self.time_limit.filter(|&limit| self.started.elapsed() >= limit);
        let longer_limit = expired_limit.unwrap_or_default().saturating_mul(4);
        let needed = units::flag_time(longest_chunk.saturating_mul(3).max(longer_limit));
        let command = if expired_limit.is_some() {
            self.resume.replacing("--time-limit", Some(&format!("--time-limit {needed}")))
        } else {
            self.resume.clone()
        };
        format!(
            "No chunk was finished in this run. The slowest chunks may take {} each, so give each \
             run at least {needed}. To resume, run:\n  {command}",
            units::flag_time(longest_chunk)
        )
    }

    /// Returns whether a signal has requested a stop.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.is_cancelled()
    }

    /// Makes signals request a clean stop instead of ending the process.
    pub fn stay_alert(&self) {
        self.idle.store(false, Ordering::SeqCst);
    }

    /// Lets signals end the process at once while the results are written. If a signal has already
    /// requested a stop, the process exits within [`SHUTDOWN_TIMEOUT`], even if it is blocked on a
    /// pipe that nobody reads.
    pub fn wind_down(&self) {
        self.release_signals();
        if self.is_cancelled() {
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(SHUTDOWN_TIMEOUT);
                let message = "unfinished: interrupted, and nothing is reading the output";
                let status = Failure::Unfinished(message.to_owned()).report();
                signal_hook::low_level::exit(status.into());
            });
        }
    }

    /// Lets signals end the process at once until the next library call, such as while the command
    /// waits for input.
    pub fn release_signals(&self) {
        self.idle.store(true, Ordering::SeqCst);
    }
}

/// Returns the signals that request a clean stop.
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

/// Returns whether the process was started with `signal` ignored, as `nohup` does. Only Linux
/// reports this, so the answer elsewhere is false.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
