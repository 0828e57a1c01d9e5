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

/// The number of damaged lines that are reported individually.
const DAMAGE_SHOWN: u64 = 20;

/// Writes notes and progress to stderr, unless `--quiet` was given.
#[derive(Clone, Copy)]
pub struct Console {
    quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// Prints a line of progress, a timing or a verdict.
    pub fn note(self, text: impl Display) {
        if !self.quiet {
            warn(text);
        }
    }

    /// Prints a line of progress, but only if stderr cannot show a progress bar.
    pub fn log(self, text: impl Display) {
        if !stderr::can_draw() {
            self.note(text);
        }
    }

    /// Returns a callback that prints the library's warnings. `--quiet` hides only the notes about
    /// torn last lines.
    pub fn warnings(self) -> impl Fn(&Warning) + Send + Sync + 'static {
        let seen = AtomicU64::new(0);
        move |warning| match warning {
            Warning::Damage(damage) => match seen.fetch_add(1, Ordering::Relaxed) {
                ..DAMAGE_SHOWN if damage.torn => self.note(format_args!("note: {warning}")),
                ..DAMAGE_SHOWN => warn(format_args!("warning: {warning}")),
                DAMAGE_SHOWN => warn("warning: more lines are damaged than are listed here"),
                _ => {}
            },
            _ => warn(format_args!("warning: {warning}")),
        }
    }

    /// Calls `work`, which reports no progress. Meanwhile a terminal shows `label` and the elapsed
    /// time. If the work takes longer than `delay`, `note` is printed once.
    pub fn wait<T>(
        self,
        label: &str,
        (delay, note): (Duration, &str),
        work: impl FnOnce() -> T,
    ) -> T {
        if self.quiet {
            return work();
        }
        // Nothing is sent on this channel. Dropping the sender tells the clock's thread to end.
        let (sender, receiver) = mpsc::channel::<()>();
        let clock = move || {
            let started = Instant::now();
            let line = stderr::bar("{wide_msg}", 0);
            let mut has_printed_note = false;
            while receiver.recv_timeout(BAR_DELAY) == Err(RecvTimeoutError::Timeout) {
                if !has_printed_note && started.elapsed() > delay {
                    warn(note);
                    has_printed_note = true;
                }
                line.set_message(format!("{label}: {} elapsed", units::clock(started.elapsed())));
            }
        };
        std::thread::scope(|scope| {
            // If the thread cannot be started, the work runs without a clock.
            let _ = std::thread::Builder::new().spawn_scoped(scope, clock);
            let _dropped_when_work_ends = sender;
            work()
        })
    }

    /// Calls `work` with `options`, and shows its progress under `label`. If the work is `unsaved`
    /// and will take long, the user is warned.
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
