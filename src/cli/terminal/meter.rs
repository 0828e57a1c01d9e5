//! The display of progress.

use std::time::Duration;

use indicatif::ProgressBar;
use queens::Progress;

use super::stderr::{self, warn};
use crate::cli::output::units;

/// The time for which work runs before a progress bar appears.
pub const BAR_DELAY: Duration = Duration::from_millis(400);
/// The time between lines of progress in a log.
const LOG_INTERVAL: Duration = Duration::from_secs(60);
/// A count that will take longer than this gets a warning if it has no checkpoint.
const LONG_COUNT: Duration = Duration::from_secs(600);
/// The time for which a count runs before its speed is trusted for that warning.
const WARM_UP: Duration = Duration::from_secs(2);

/// Shows the progress of one library call, as a bar on a terminal or as occasional lines in a log.
pub struct Meter {
    label: String,
    /// Whether the work has no checkpoint, and the user has not yet been warned of that.
    may_warn_unsaved: bool,
    /// The time that earlier runs had spent, which the first report of progress gives.
    earlier_time: Option<Duration>,
    /// This run's elapsed time when the last line went to the log.
    last_logged: Duration,
    bar: Option<ProgressBar>,
}

impl Meter {
    /// Creates a meter. If the work is `unsaved` and will take long, the meter warns of that once.
    pub fn new(label: &str, unsaved: bool) -> Self {
        Self {
            label: label.to_owned(),
            may_warn_unsaved: unsaved,
            earlier_time: None,
            last_logged: Duration::ZERO,
            bar: None,
        }
    }

    /// Updates the display with a report of `progress`.
    pub fn show(&mut self, progress: &Progress) {
        let label = &self.label;
        if self.earlier_time.is_none() && progress.chunks_done > 0 && !progress.is_complete() {
            warn(format_args!("{label}: resuming at {}", units::progress(progress)));
        }
        let earlier_time = *self.earlier_time.get_or_insert(progress.elapsed);
        let elapsed = progress.elapsed.saturating_sub(earlier_time);
        if self.may_warn_unsaved && elapsed >= WARM_UP && will_be_long(progress) {
            self.may_warn_unsaved = false;
            warn(
                "warning: this count will take over ten minutes, and nothing is being saved; \
                 with --checkpoint it could resume after a stop",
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
            if elapsed >= self.last_logged + LOG_INTERVAL {
                self.last_logged = elapsed;
                let chunks = progress.chunks_done.saturating_sub(progress.chunks_before);
                let rate = units::figure(chunks as f64 / elapsed.as_secs_f64());
                let done = units::progress(progress);
                warn(format_args!("{label}: {done}, {rate} chunks/s, {left}"));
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

/// Returns whether the work is expected to take longer than [`LONG_COUNT`].
fn will_be_long(progress: &Progress) -> bool {
    // Until there is an estimate, assume the best: that each thread is about to finish its chunk.
    let begun = progress.chunks_done + progress.threads as u64;
    let at_least = progress.elapsed.as_secs_f64() * progress.chunks_total as f64 / begun as f64;
    progress.remaining.map_or(at_least, |time| time.as_secs_f64()) > LONG_COUNT.as_secs_f64()
}
