//! Showing progress.

use std::time::Duration;

use indicatif::ProgressBar;
use queens::Progress;

use super::stderr::{self, warn};
use crate::cli::output::units;

/// How long work runs before a bar appears.
pub const BAR_DELAY: Duration = Duration::from_millis(400);
/// The time between lines of progress in a log.
const LOG_INTERVAL: Duration = Duration::from_secs(60);
/// A count that will take longer than this should have a checkpoint.
const LONG: Duration = Duration::from_secs(600);
/// How long work runs before its pace is believed.
const SETTLING: Duration = Duration::from_secs(2);

/// The progress of one piece of work: a bar on a terminal, and now and then a line in a log.
pub struct Meter {
    label: String,
    unsaved: bool,
    /// The time that earlier runs had spent. It is known from the first report.
    before: Option<Duration>,
    /// This run's time at work when the last line went to the log.
    logged: Duration,
    bar: Option<ProgressBar>,
}

impl Meter {
    /// If the work is `unsaved` and will take long, the meter says so.
    pub fn new(label: &str, unsaved: bool) -> Self {
        Self { label: label.to_owned(), unsaved, before: None, logged: Duration::ZERO, bar: None }
    }

    pub fn show(&mut self, progress: &Progress) {
        let label = &self.label;
        if self.before.is_none() && progress.chunks_done > 0 && !progress.is_complete() {
            warn(format_args!("{label}: resuming at {}", units::progress(progress)));
        }
        let elapsed = progress.elapsed.saturating_sub(*self.before.get_or_insert(progress.elapsed));
        if self.unsaved && elapsed >= SETTLING && will_be_long(progress) {
            self.unsaved = false;
            warn(
                "warning: this will take over ten minutes and nothing is being saved; with --checkpoint it could resume",
            );
        }
        let mut left = match progress.remaining {
            Some(Duration::ZERO) => "checking the result".to_owned(),
            Some(time) => format!("about {} left", units::duration(time)),
            None => "time left unknown".to_owned(),
        };
        if progress.is_complete() && progress.remaining != Some(Duration::ZERO) {
            left.insert_str(0, "symmetric solutions: ");
        }
        if !stderr::can_draw() {
            if elapsed >= self.logged + LOG_INTERVAL {
                self.logged = elapsed;
                let pace = progress.chunks_done.saturating_sub(progress.chunks_before) as f64
                    / elapsed.as_secs_f64();
                warn(format_args!(
                    "{label}: {}, {} chunks/s, {left}",
                    units::progress(progress),
                    units::figure(pace)
                ));
            }
        } else if elapsed >= BAR_DELAY {
            let bar = self.bar.get_or_insert_with(|| {
                stderr::bar("{prefix} {bar:16} {wide_msg}", progress.chunks_total)
                    .with_prefix(label.clone())
            });
            bar.set_position(progress.chunks_done);
            bar.set_message(format!(
                "{}, {} elapsed, {left}",
                units::percent(progress.fraction()),
                units::clock(elapsed)
            ));
        }
    }
}

fn will_be_long(progress: &Progress) -> bool {
    // Before there is an estimate, the chunks under way are supposed to be just about to finish.
    let begun = progress.chunks_done + progress.threads as u64;
    let at_least = progress.elapsed.as_secs_f64() * progress.chunks_total as f64 / begun as f64;
    progress.remaining.map_or(at_least, |time| time.as_secs_f64()) > LONG.as_secs_f64()
}
