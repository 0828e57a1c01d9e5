//! The values of arguments, each with the message for a bad one.

use std::ops::RangeInclusive;
use std::time::Duration;

use queens::{MAX_COMPLETION_N, MAX_COUNT_N, MAX_THREADS};

/// A whole number within `range`, which the error calls `what`.
pub fn whole(text: &str, what: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!("{what} must be a whole number from {} to {}", range.start(), range.end())
    })
}

/// A board size of at most `MAX`.
pub fn size<const MAX: u32>(text: &str) -> Result<u32, String> {
    whole(text, "n", 0..=MAX.into()).map(|n| n as u32)
}

/// A number of threads.
pub fn threads(text: &str) -> Result<usize, String> {
    whole(text, "the number of threads", 1..=MAX_THREADS as u64).map(|threads| threads as usize)
}

/// `MIN..MAX`, with both ends included. `None` for text that is no range.
pub fn range(text: &str) -> Option<Result<RangeInclusive<u32>, String>> {
    let (min, max) = text.split_once("..=").or_else(|| text.split_once(".."))?;
    Some(range_end(min).and_then(|min| nonempty(min..=range_end(max)?)))
}

/// A size to count, where a range may stand.
pub fn range_end(text: &str) -> Result<u32, String> {
    size::<MAX_COUNT_N>(text)
        .map_err(|why| format!("{why}, and a range is MIN..MAX, such as 8..16"))
}

/// The size of a board that is at most `MAX`, unless queens are given.
pub fn puzzle_size<const MAX: u32>(text: &str) -> Result<u32, String> {
    let advice = if text.contains("..") { "; `queens table` takes a range" } else { "" };
    size::<MAX_COMPLETION_N>(text).map_err(|_| format!("{}{advice}", size_limits(MAX)))
}

/// What such a size may be.
pub fn size_limits(max: u32) -> String {
    format!(
        "n must be a whole number from 0 to {max}, or to {MAX_COMPLETION_N} if given queens leave at most {MAX_COUNT_N} rows free"
    )
}

/// `sizes`, if it has any.
pub fn nonempty(sizes: RangeInclusive<u32>) -> Result<RangeInclusive<u32>, String> {
    if sizes.is_empty() {
        return Err(format!(
            "the range {}..{} is empty: put the smaller size first",
            sizes.start(),
            sizes.end()
        ));
    }
    Ok(sizes)
}

/// A length of time. It needs a unit, since Slurm would read a bare number as minutes and `sleep`
/// as seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    // In lower case, as `90M` would otherwise be 90 months.
    humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| "give a time with its unit, such as 30s, 90m, 2h or 1d".to_owned())
}
