//! Everything that goes to stderr while a command runs.

mod meter;
mod stderr;

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use queens::{Options, Warning};

use self::meter::{BAR_DELAY, Meter};
pub use self::stderr::{can_draw, warn};
use super::output::units;

/// Damaged lines that are named one by one.
const DAMAGE_SHOWN: u64 = 20;

/// Stderr, unless `--quiet` has silenced it.
#[derive(Clone, Copy)]
pub struct Console {
    quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// Prints a line of progress, timing or verdict.
    pub fn note(self, text: impl Display) {
        if !self.quiet {
            warn(text);
        }
    }

    /// Prints a line of progress, where no bar can be drawn.
    pub fn log(self, text: impl Display) {
        if !stderr::can_draw() {
            self.note(text);
        }
    }

    /// What reports the mishaps of journals. Even `--quiet` hides only a torn last line.
    pub fn warnings(self) -> impl Fn(&Warning) + Send + Sync + 'static {
        let seen = AtomicU64::new(0);
        move |warning| match warning {
            Warning::Damage(damage) => match seen.fetch_add(1, Ordering::Relaxed) {
                ..DAMAGE_SHOWN if damage.torn => self.note(format_args!("note: {warning}")),
                ..DAMAGE_SHOWN => warn(format_args!("warning: {warning}")),
                DAMAGE_SHOWN => warn("warning: more lines are damaged"),
                _ => {}
            },
            _ => warn(format_args!("warning: {warning}")),
        }
    }

    /// Does `work`, which has no progress to show. A terminal gets `label` and a clock meanwhile.
    /// If the work lasts for longer than `patience`, the note `late` is printed.
    pub fn wait<T>(
        self,
        label: &str,
        (patience, late): (Duration, &str),
        work: impl FnOnce() -> T,
    ) -> T {
        if self.quiet {
            return work();
        }
        let (working, ended) = mpsc::channel::<()>();
        let clock = move || {
            let (started, mut late, line) =
                (Instant::now(), Some(late), stderr::bar("{wide_msg}", 0));
            while ended.recv_timeout(BAR_DELAY) == Err(RecvTimeoutError::Timeout) {
                late.take_if(|_| started.elapsed() > patience).into_iter().for_each(warn);
                line.set_message(format!("{label}: {} elapsed", units::clock(started.elapsed())));
            }
        };
        std::thread::scope(|scope| {
            // The work goes on without a clock if there is no room for its thread.
            let _ = std::thread::Builder::new().spawn_scoped(scope, clock);
            let _working = working;
            work()
        })
    }

    /// Calls `work` with `options` and a display of its progress. If it is `unsaved` and will take
    /// long, says so.
    pub fn watch<T>(
        self,
        label: &str,
        unsaved: bool,
        options: &Options,
        work: impl FnOnce(&Options) -> T,
    ) -> T {
        if self.quiet {
            return work(options);
        }
        let meter = Mutex::new(Meter::new(label, unsaved));
        work(&options.clone().on_progress(move |progress| {
            meter.lock().unwrap_or_else(PoisonError::into_inner).show(progress)
        }))
    }
}
