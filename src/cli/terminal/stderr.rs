//! Writes lines and progress bars to stderr, so that neither overwrites the other.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line that even `--quiet` does not hide.
pub fn warn(text: impl Display) {
    // Errors are ignored: after a hang-up there is no terminal, but the work must still stop
    // cleanly.
    let _ = BARS.suspend(|| io::stderr().write_all(format!("{text}\n").as_bytes()));
}

/// Returns whether stderr is a terminal that can redraw a line.
pub fn can_draw() -> bool {
    !BARS.is_hidden()
}

/// Adds a progress bar in the style of `template`. The bar is erased when it is dropped.
pub fn bar(template: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    BARS.add(ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear))
}
