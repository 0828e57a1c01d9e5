//! Showing progress.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use queens::Progress;

use super::console::warn;
use super::units;

/// How long work runs before a bar appears.
const BAR_DELAY: Duration = Duration::from_millis(400);
/// The time between lines of progress in a log.
const LOG_INTERVAL: Duration = Duration::from_secs(60);
/// A count that will take longer than this should have a checkpoint.
const LONG: Duration = Duration::from_secs(600);
/// How long work runs before its pace is believed.
const SETTLING: Duration = Duration::from_secs(2);

/// Shows `label` until the result is dropped: on a terminal with the time so far, in a log once.
pub fn clock(label: String) -> ProgressBar {
    if !io::stderr().is_terminal() {
        warn(&label);
    }
    let clock = display(ProgressBar::new_spinner(), "{prefix}: {elapsed}", label);
    clock.enable_steady_tick(BAR_DELAY);
    clock
}

/// `bar`, which is wiped when it is dropped.
fn display(bar: ProgressBar, template: &str, label: String) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    bar.with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}

/// The progress of one piece of work: a bar on a terminal, and now and then a line in a log.
pub struct Meter {
    label: String,
    unsaved: bool,
    started: Instant,
    logged: Instant,
    /// Chunks that were done at the start.
    first: Option<u64>,
    bar: Option<ProgressBar>,
}

impl Meter {
    /// If the work is `unsaved` and will take long, the meter says so.
    pub fn new(label: &str, unsaved: bool) -> Self {
        let now = Instant::now();
        Self { label: label.to_owned(), unsaved, started: now, logged: now, first: None, bar: None }
    }

    pub fn show(&mut self, progress: &Progress) {
        let elapsed = self.started.elapsed();
        if self.first.is_none() && progress.chunks_done > 0 && !progress.is_complete() {
            warn(format_args!("{}: resuming at {}", self.label, units::progress(progress)));
        }
        let done = progress.chunks_done - *self.first.get_or_insert(progress.chunks_done);
        if self.unsaved && elapsed >= SETTLING {
            self.warn_if_long(progress);
        }

        let left = progress.remaining.map_or("time left unknown".to_owned(), |time| {
            format!("about {} left", units::duration(time))
        });
        let pace = if progress.is_complete() {
            "checking the result".to_owned()
        } else {
            format!("{} chunks/s, {left}", units::figure(done as f64 / elapsed.as_secs_f64()))
        };
        if !io::stderr().is_terminal() {
            if self.logged.elapsed() >= LOG_INTERVAL {
                self.logged = Instant::now();
                warn(format_args!("{}: {}, {pace}", self.label, units::progress(progress)));
            }
        } else if elapsed >= BAR_DELAY {
            let bar = self.bar.get_or_insert_with(|| {
                let bar = ProgressBar::new(progress.chunks_total);
                display(bar, "{prefix} {bar:24} {msg}", self.label.clone())
            });
            bar.set_position(progress.chunks_done);
            bar.set_message(format!("{}, {pace}", units::percent(progress.fraction())));
        }
    }

    fn warn_if_long(&mut self, progress: &Progress) {
        // Until a chunk is finished, each is known only to take longer than the time so far.
        let rounds = progress.chunks_total as f64 / num_cpus::get() as f64;
        let remaining = progress
            .remaining
            .map_or(progress.elapsed.as_secs_f64() * rounds, |time| time.as_secs_f64());
        if remaining > LONG.as_secs_f64() {
            self.unsaved = false;
            let bar = self.bar.clone().unwrap_or_else(ProgressBar::hidden);
            bar.suspend(|| warn("warning: this will take over ten minutes and nothing is being saved; with --checkpoint it could resume"));
        }
    }
}
