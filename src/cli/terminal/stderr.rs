//! Writing to stderr: lines that stay, and a status line that is drawn over and over.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Columns that are left free after the status line. A terminal echoes `^C` there, and if that
/// wrapped, the line would be out of reach for clearing.
const ECHO_ROOM: usize = 4;

/// The columns that the status line and any echo may have filled.
static DRAWN: AtomicUsize = AtomicUsize::new(0);

/// Prints a line that even `--quiet` does not hide.
pub fn warn(text: impl Display) {
    clear_status();
    write(&format!("{text}\n"));
}

/// Whether stderr is a terminal that can redraw a line.
pub fn can_draw() -> bool {
    let name = std::env::var_os("TERM").filter(|name| !name.is_empty());
    io::stderr().is_terminal() && name.map_or(cfg!(windows), |name| name != "dumb")
}

/// Replaces the status line.
pub fn draw_status(text: &str) {
    let columns =
        terminal_size::terminal_size_of(io::stderr()).map_or(80, |(width, _)| usize::from(width.0));
    let room = columns.saturating_sub(ECHO_ROOM);
    let width = DRAWN.fetch_max(text.chars().count().min(room) + ECHO_ROOM - 1, Ordering::Relaxed);
    write(&format!("\r{text:0$.room$}", width.saturating_sub(ECHO_ROOM - 1).min(room)));
}

/// Wipes the status line, if there is one.
pub fn clear_status() {
    let width = DRAWN.swap(0, Ordering::Relaxed);
    if width > 0 {
        write(&format!("\r{:width$}\r", ""));
    }
}

fn write(text: &str) {
    // After a hang-up there is no terminal, and the work should still end in good order.
    let _ = io::stderr().write_all(text.as_bytes());
}
