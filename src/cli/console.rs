//! Everything that goes to stderr while a command runs.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use queens::{Damage, Options};

use super::meter::{self, Meter};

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

    /// `options`, with damaged journal lines reported. Even `--quiet` does not hide those.
    pub fn reporting_damage(self, options: Options) -> Options {
        let seen = AtomicU64::new(0);
        options.on_damage(move |damage: &Damage| match seen.fetch_add(1, Ordering::Relaxed) {
            ..DAMAGE_SHOWN if damage.torn => {
                self.note(format_args!("note: {damage}, and is dropped"))
            }
            ..DAMAGE_SHOWN => warn(format_args!(
                "warning: {damage}; its chunk must be computed again, unless it has been"
            )),
            DAMAGE_SHOWN => warn("warning: more lines are damaged"),
            _ => {}
        })
    }

    /// Does `work`, which has no progress to show, under `label` and a clock.
    pub fn wait<T>(self, label: String, work: impl FnOnce() -> T) -> T {
        let _clock = (!self.quiet).then(|| meter::clock(label));
        work()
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

/// Prints a line that even `--quiet` does not hide.
pub fn warn(text: impl Display) {
    // After a hang-up there is no terminal, and the work should still end in good order.
    let _ = writeln!(io::stderr(), "{text}");
}
