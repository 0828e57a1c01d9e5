//! Formats figures, times and lists for people to read.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use queens::board::{Puzzle, Square};
use queens::{Progress, Symmetry};

/// Formats `value` with three significant digits, or as a whole number from 1,000 to a million.
pub fn figure(value: f64) -> String {
    match value {
        0.0 => "0".to_owned(),
        1e-4..1e6 => format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// Formats a number of seconds in a suitable unit, from milliseconds to years.
pub fn seconds(seconds: f64) -> String {
    const DAY: f64 = 86_400.0;
    let (unit, name) = match seconds {
        ..1.0 => (1e-3, "ms"),
        ..120.0 => (1.0, "s"),
        ..7200.0 => (60.0, "min"),
        _ if seconds < 4.0 * DAY => (3600.0, "h"),
        _ if seconds < 730.0 * DAY => (DAY, "days"),
        _ => (365.25 * DAY, "years"),
    };
    format!("{} {name}", figure(seconds / unit))
}

/// Formats `time` in a suitable unit, from milliseconds to years.
pub fn duration(time: Duration) -> String {
    seconds(time.as_secs_f64())
}

/// Formats the time spent computing, as `3.10 h of CPU` or `3.10 h of CPU and 2.00 h of GPU`.
pub fn spent(cpu: Duration, gpu: Duration) -> String {
    match (cpu.is_zero(), gpu.is_zero()) {
        (_, true) => format!("{} of CPU", duration(cpu)),
        (true, false) => format!("{} of GPU", duration(gpu)),
        (false, false) => format!("{} of CPU and {} of GPU", duration(cpu), duration(gpu)),
    }
}

/// Formats the numbers of threads and GPUs, as `8 threads` or `8 threads and 1 GPU`.
pub fn processors(threads: usize, gpus: usize) -> String {
    let threads = plural(threads as u64, "thread");
    if gpus == 0 { threads } else { format!("{threads} and {}", plural(gpus as u64, "GPU")) }
}

/// Formats `time` as `2026-12-26T09:30:00Z`. Returns `None` after the year 9999.
pub fn utc(time: SystemTime) -> Option<String> {
    let mut text = String::new();
    write!(text, "{}", humantime::format_rfc3339_seconds(time)).ok()?;
    Some(text)
}

/// Truncates `text` to at most `width` characters, and marks a truncation with an ellipsis.
pub fn cut(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        text.to_owned()
    } else {
        text.chars().take(width - 1).chain(['…']).collect()
    }
}

/// Wraps each line of `text` at 80 columns.
pub fn wrapped(text: &str) -> String {
    textwrap::fill(text, 80)
}

/// Formats an elapsed time as `1:02:03` or `2:03`.
pub fn clock(time: Duration) -> String {
    match (time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// Formats `time` as the value of a flag, such as `90s` or `3h`, rounded up to a whole unit.
pub fn flag_time(time: Duration) -> String {
    match time.as_secs().saturating_add(u64::from(time.subsec_nanos() > 0)) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds.div_ceil(60)),
        seconds => format!("{}h", seconds.div_ceil(3600)),
    }
}

/// Formats an amount of memory in MiB or GiB.
pub fn bytes(bytes: u64) -> String {
    match bytes >> 20 {
        mebibytes @ ..1024 => format!("{mebibytes} MiB"),
        mebibytes => format!("{} GiB", figure(mebibytes as f64 / 1024.0)),
    }
}

/// Formats `squares` as the value of `--given` or `--blocked`. Returns `None` if there are none.
pub fn squares(squares: &[Square]) -> Option<String> {
    let squares: Vec<String> = squares.iter().map(Square::to_string).collect();
    (!squares.is_empty()).then(|| squares.join(","))
}

/// Describes a board and its symmetry, as `n = 8 given 1:1` or `n = 8 with half-turn symmetry`.
pub fn board(puzzle: &Puzzle, symmetry: Option<Symmetry>) -> String {
    let mut text = format!("n = {}", puzzle.n());
    for (name, all) in [("given", puzzle.given()), ("blocked", puzzle.blocked())] {
        if all.len() > 32 {
            text += &format!(" {name} {} squares", all.len());
        } else if let Some(list) = squares(all) {
            text += &format!(" {name} {list}");
        }
    }
    if let Some(symmetry) = symmetry {
        text += &format!(" with {symmetry} symmetry");
    }
    text
}

/// Formats increasing `numbers` as Slurm does, with consecutive numbers as a range: `1,4-7`.
pub fn ranges(numbers: &[u64]) -> String {
    let range = |consecutive: &[u64]| match consecutive {
        [first, .., last] => format!("{first}-{last}"),
        _ => consecutive[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

/// Formats `fraction` as a percentage. It is rounded down, so that unfinished work is never 100%.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", (fraction * 1000.0).floor() / 10.0)
}

/// Formats a number of chunks out of `total`, as `25.0% (1 of 4 chunks)`.
pub fn share(chunks: u64, total: u64) -> String {
    let fraction = if total == 0 { 1.0 } else { chunks as f64 / total as f64 };
    format!("{} ({chunks} of {total} chunks)", percent(fraction))
}

/// Formats an upper bound on a number of chunks, as `fewer than 840 (0.0998%)`. The percentage has
/// significant digits, because a useful bound is far below 1%.
pub fn upper_bound(chunks: u64, total: u64) -> String {
    format!("fewer than {chunks} ({}%)", figure(100.0 * chunks as f64 / total as f64))
}

/// Formats the chunks that are done, as `25.0% (1 of 4 chunks)`.
pub fn progress(progress: &Progress) -> String {
    share(progress.chunks_done, progress.chunks_total)
}

/// Formats `count` followed by `noun`, which gets an `s` unless the count is one.
pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_bound_is_not_rounded_to_zero() {
        assert_eq!(upper_bound(840, 841_712), "fewer than 840 (0.0998%)");
    }

    #[test]
    fn figures_keep_three_digits_and_a_fitting_unit() {
        assert_eq!(
            [0.0, 0.012_34, 9.876, 123.4, 98_765.4, 2.2e15].map(figure),
            ["0", "0.0123", "9.88", "123", "98765", "2.20e15"]
        );
        assert_eq!(
            [0.25, 90.0, 5400.0, 86_400.0, 864_000.0, 1e9].map(seconds),
            ["250 ms", "90.0 s", "90.0 min", "24.0 h", "10.0 days", "31.7 years"]
        );
        assert_eq!(percent(0.999_99), "99.9%");
        assert_eq!([512 << 20, 36 << 30].map(bytes), ["512 MiB", "36.0 GiB"]);
        assert_eq!(ranges(&[1, 4, 5, 6, 9]), "1,4-6,9");
    }
}
