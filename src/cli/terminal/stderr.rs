//! Writing to stderr: lines that stay, and bars that are drawn over and over.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line that even `--quiet` does not hide.
pub fn warn(text: impl Display) {
    // After a hang-up there is no terminal, and the work should still end in good order.
    let _ = BARS.suspend(|| io::stderr().write_all(format!("{text}\n").as_bytes()));
}

/// Whether stderr is a terminal that can redraw a line.
pub fn can_draw() -> bool {
    !BARS.is_hidden()
}

/// A line in the style of `template`, which is wiped when it is dropped.
pub fn bar(template: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    BARS.add(ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear))
}
