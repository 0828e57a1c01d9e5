//! Parsers for the values of arguments. Each one's error is a message for the user.

use std::ops::RangeInclusive;
use std::time::Duration;

use queens::limits::{MAX_COMPLETION_N, MAX_COUNT_N, MAX_THREADS};

/// Parses a whole number within `range`. The error message calls the number `what`.
pub fn whole(text: &str, what: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!("{what} must be a whole number from {} to {}", range.start(), range.end())
    })
}

/// Parses a board size of at most `MAX`.
pub fn size<const MAX: u32>(text: &str) -> Result<u32, String> {
    whole(text, "n", 0..=MAX.into()).map(|n| n as u32)
}

/// Parses a number of threads.
pub fn threads(text: &str) -> Result<usize, String> {
    whole(text, "the number of threads", 1..=MAX_THREADS as u64).map(|threads| threads as usize)
}

/// Parses the number of an OpenCL device.
pub fn device(text: &str) -> Result<usize, String> {
    let advice = "choose devices by the numbers that `queens self-test --gpu` lists, as in \
                  --gpu=0,2. With no numbers, --gpu uses every GPU";
    text.trim().parse().map_err(|_| advice.to_owned())
}

/// Parses a range of sizes, `MIN..MAX`, with both ends included. Returns `None` if `text` has no
/// `..`.
pub fn range(text: &str) -> Option<Result<RangeInclusive<u32>, String>> {
    let (min, max) = text.split_once("..=").or_else(|| text.split_once(".."))?;
    Some(range_end(min).and_then(|min| nonempty(min..=range_end(max)?)))
}

/// Parses a size in an argument that also accepts a range. The error message explains ranges.
pub fn range_end(text: &str) -> Result<u32, String> {
    size::<MAX_COUNT_N>(text)
        .map_err(|why| format!("{why}, and a range is MIN..MAX, such as 8..16"))
}

/// Parses the size of a board that may have given queens. The limit `MAX` for a board without them
/// appears in the error message, but the library enforces it.
pub fn puzzle_size<const MAX: u32>(text: &str) -> Result<u32, String> {
    let advice = if text.contains("..") { "; `queens table` takes a range" } else { "" };
    size::<MAX_COMPLETION_N>(text).map_err(|_| format!("{}{advice}", size_limits(MAX)))
}

/// Returns a sentence that states the limits on n, where `max` is the limit without given queens.
pub fn size_limits(max: u32) -> String {
    format!(
        "n must be a whole number from 0 to {max}, or to {MAX_COMPLETION_N} if given queens \
         leave at most {MAX_COUNT_N} rows free"
    )
}

/// Returns `sizes`, or an error if the range is empty.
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

/// Parses a length of time, written with its unit or in Slurm's notation. A bare number is refused,
/// since Slurm would read it as minutes and `sleep` as seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let (days, clock) =
        text.split_once('-').map_or((None, text), |(days, clock)| (Some(days), clock));
    let number = |digits: &str| {
        digits.parse::<u32>().ok().map(u64::from).filter(|_| !digits.starts_with('+'))
    };
    let parts: Option<Vec<u64>> = clock.split(':').map(number).collect();
    let time = |days: u64, parts: &[u64]| {
        let seconds: u64 = parts.iter().zip([3600, 60, 1]).map(|(part, unit)| part * unit).sum();
        Ok(Duration::from_secs(days * 86_400 + seconds))
    };
    match (days.map(number), parts.as_deref()) {
        (Some(Some(days)), Some(parts)) if parts.len() <= 3 => time(days, parts),
        (None, Some(parts @ [_, _, _])) => time(0, parts),
        (None, Some([a, b])) => Err(format!(
            "this could mean {a} hours and {b} minutes or, as in Slurm, {a} minutes and {b} \
             seconds: write {a}:{b:02}:00 or 0:{a:02}:{b:02}"
        )),
        // The text is put in lower case because humantime would read `90M` as 90 months.
        _ => humantime::parse_duration(&text.to_lowercase()).map_err(|_| {
            "give a time with its unit, such as 30s, 90m, 2h or 1d, or as 2:00:00 or 7-00:00:00"
                .to_owned()
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_slurm_spells_them_unless_that_is_ambiguous() {
        let seconds = ["2:00:00", "7-00:00:00", "1-2", "1-2:03", " 0:01:30 ", "90M"]
            .map(|text| duration(text).unwrap().as_secs());
        assert_eq!(seconds, [7200, 604_800, 93_600, 93_780, 90, 5400]);
        assert!(duration("2:00").unwrap_err().contains("write 2:00:00 or 0:02:00"));
        for text in ["5", "-5", "1-", "1:2:3:4", "1-2:3:4:5", ""] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
