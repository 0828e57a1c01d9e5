//! What every long command has: signals that stop it in good order, and one time limit for it all.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use queens::{Error, Options};
use signal_hook::{consts, flag};

use super::console::Console;
use super::failure::{Failure, Outcome};
use super::shell;

/// The options of a command, which may make many calls to the library.
pub struct Supervisor {
    pub console: Console,
    options: Options,
    started: Instant,
    time_limit: Option<Duration>,
    /// While nothing is being computed, a signal has its usual effect.
    idle: Arc<AtomicBool>,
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
        let options = console.reporting_damage(options.cancel_token(cancelled.into()));
        Ok(Self { console, options, started: Instant::now(), time_limit, idle })
    }

    /// Calls the library with the command's options, so that a signal cancels the call.
    pub fn call<T>(&self, work: impl FnOnce(&Options) -> Result<T, Error>) -> Outcome<T> {
        self.idle.store(false, Ordering::SeqCst);
        let left = self.time_limit.map(|limit| limit.saturating_sub(self.started.elapsed()));
        Ok(work(&left.into_iter().fold(self.options.clone(), Options::time_limit))?)
    }

    /// The same for a count of size `n`, with its progress shown and advice if it is stopped.
    pub fn count<T>(
        &self,
        n: u32,
        saved: bool,
        work: impl FnOnce(&Options) -> Result<T, Error>,
    ) -> Outcome<T> {
        let advice = match saved {
            true => format!("To resume, run:\n  {}", shell::this_command()),
            false => {
                "Nothing was saved: a count can resume only if it has a --checkpoint.".to_owned()
            }
        };
        let label = format!("n = {n}");
        self.call(|options| self.console.watch(&label, !saved, options, work))
            .map_err(|failure| failure.if_unfinished(|why| format!("{label}: {why}\n{advice}")))
    }

    /// Lets signals end the process at once until the next call, as while waiting for input.
    pub fn rest(&self) {
        self.idle.store(true, Ordering::SeqCst);
    }
}

fn stopping_signals() -> Vec<c_int> {
    #[allow(unused_mut)]
    let mut signals = vec![consts::SIGINT, consts::SIGTERM];
    #[cfg(unix)]
    if !is_ignored(consts::SIGHUP) {
        signals.push(consts::SIGHUP);
    }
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
