//! Finds the count in the output of another program.
//!
//! Several programs print the expected count beside their own, so finding the right number
//! somewhere in the output proves nothing. Unless the user gives a pattern, the output must consist
//! of one number and of text that is known to be harmless.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::{Match, Regex};

/// A pattern for the only words that may appear beside a count.
const HARMLESS_WORDS: &str = r"(?i)\b(counts?|found|number|of|result|solutions?|total)\b";
/// A pattern for a number, with an optional sign, thousands separators, fraction and exponent.
const NUMBER: &str = r"-?(\d{1,3}([,_'\x{a0}\x{202f}]\d{3})+\b|\d+)(\.\d+)*([eE][+-]?\d+)?";
/// The most patterns that a message suggests.
const MAX_SUGGESTIONS: usize = 4;

/// Removes the escape codes that set a terminal's colours or move its cursor.
pub fn strip_escape_codes(output: &str) -> String {
    regex(r"\x1b(\[[0-?]*[ -/]*[@-~]|\([A-Z])").replace_all(output, "").into_owned()
}

/// Removes the numbers that are evidently the board size `n` or a time.
fn strip_size_and_times(stdout: &str, n: u32) -> String {
    let alternatives = [
        // `n = 12` or `Q(12)`.
        format!(r"\bn *[=:] *{n}\b|\bq\({n}\)"),
        // `12 14200` or `14200 12`. The groups capture the digits that must be put back.
        format!(r"\A\s*{n}[ \t,;]+(?<after>\d)|\A\s*(?<before>\d+)[ \t]+{n}\s*\z"),
        // `in 0.3 s`, `time: 3 ms`, `elapsed time: 3 ms` or `2 seconds`.
        r"\b((in|elapsed|(elapsed )?time)[ :=]+)?\d+(\.\d+)? ?([mµun]?s|sec|seconds)\b".to_owned(),
    ];
    let pattern = regex(&format!("(?i){}", alternatives.join("|")));
    pattern.replace_all(stdout, " $before$after").into_owned()
}

/// Returns the count in the `stdout` of a run at size `n`, or the reason why it is ambiguous.
pub fn read_unambiguous(stdout: &str, n: u32) -> Result<u128, String> {
    let text = strip_size_and_times(stdout, n);
    let numbers: Vec<Match<'_>> = regex(NUMBER).find_iter(&text).take(2).collect();
    let rest = regex(NUMBER).replace_all(&text, " ");
    let rest = regex(HARMLESS_WORDS).replace_all(&rest, " ");
    let is_separator = |c: char| c.is_whitespace() || ":=,;.()".contains(c);
    let unknown_token = rest.split(is_separator).find(|token| !token.is_empty());
    match (&numbers[..], unknown_token) {
        ([], _) => Err("its stdout has no number that could be the count".to_owned()),
        ([_, _, ..], _) => Err("it has several numbers that could be the count".to_owned()),
        (_, Some(token)) => Err(format!(
            "it says {:?}, which may change what the number means",
            format!("{token:.40}")
        )),
        ([number], None) => parse_count(number.as_str()),
    }
}

/// Returns the count that the first group of `pattern` captures in `output`. Every match must give
/// the same count.
///
/// The group is widened to the whole of the number that it is in, so that `Found (\d+)` reads
/// `14,200` as 14200. It is not widened on a side where the pattern has a comma, as for CSV.
pub fn read_with_pattern(output: &str, pattern: &Regex) -> Result<u128, String> {
    let numbers: Vec<Match<'_>> = regex(NUMBER).find_iter(output).collect();
    let number_at = |position: usize| {
        let index = numbers.partition_point(|number| number.end() <= position);
        numbers.get(index).filter(|number| number.start() <= position)
    };
    let has_comma_before = pattern.as_str().contains(",(");
    let has_comma_after = pattern.as_str().contains("),");
    let has_space_after = pattern.as_str().contains(") ");
    let mut counts = BTreeSet::new();
    for captures in pattern.captures_iter(output) {
        let Some(group) = captures.get(1) else { continue };
        let start = match number_at(group.start()) {
            Some(number) if !has_comma_before => number.start(),
            _ => group.start(),
        };
        let end = match number_at(group.end().saturating_sub(1)) {
            Some(number) if !has_comma_after => number.end(),
            _ => group.end(),
        };
        let text = &output[start..end];
        // `14 200` may be one number, with a space as its thousands separator.
        if text.len() <= 3
            && !has_space_after
            && let Some(rest) = output[end..].strip_prefix(' ')
            && let Some(next) = rest.split_whitespace().next()
            && next.len() == 3
            && next.bytes().all(|byte| byte.is_ascii_digit())
        {
            return Err(format!(
                r"the number {text} may continue after the space; the group ([\d ]+) reads it all"
            ));
        }
        counts.insert(parse_count(text)?);
    }
    match Vec::from_iter(counts)[..] {
        [] => Err("--answer matches nothing".to_owned()),
        [count] => Ok(count),
        _ => Err("--answer matches different numbers".to_owned()),
    }
}

/// Parses a whole number, which may have thousands separators or end in `.0`.
fn parse_count(text: &str) -> Result<u128, String> {
    static WITH_SEPARATORS: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^\d{1,3}([,_'\s\x{a0}\x{202f}]\d{3})+$|^\d{1,3}(\.\d{3})+$"));
    let text = text.trim().trim_end_matches([',', '.']);
    let digits = if WITH_SEPARATORS.is_match(text) {
        text.replace(|c: char| !c.is_ascii_digit(), "")
    } else {
        text.strip_suffix(".0").unwrap_or(text).to_owned()
    };
    digits.parse().map_err(|_| format!("{:?} is not a whole number", format!("{text:.40}")))
}

/// Suggests values of `--answer` for the numbers in the `output` of a run at size `n`, each with
/// the count that it would read. Only the user can tell which number is the program's own count,
/// but numbers beside a word such as "found" come first.
pub fn suggest_patterns(output: &str, n: u32) -> Vec<(String, u128)> {
    let words_before = regex(r"[A-Za-z][^\d,;\n]*$");
    let word_after = regex(r"^ [A-Za-z]+");
    let pattern_for = |number: Match<'_>| {
        if let Some(before) = words_before.find(&output[..number.start()]) {
            format!(r"{}(\d+)", regex_lite::escape(before.as_str()))
        } else if let Some(after) = word_after.find(&output[number.end()..]) {
            format!(r"(\d+){}", after.as_str())
        } else {
            r"(\d+)\s*$".to_owned()
        }
    };
    let mut patterns: Vec<String> = regex(NUMBER).find_iter(output).map(pattern_for).collect();
    let harmless_words = regex(HARMLESS_WORDS);
    patterns.sort_by_cached_key(|pattern| !harmless_words.is_match(pattern));
    let with_count = |pattern: String| {
        let compiled = Regex::new(&format!("(?m){pattern}")).ok()?;
        let count = read_with_pattern(output, &compiled).ok()?;
        (count != n.into()).then_some((pattern, count))
    };
    patterns.into_iter().filter_map(with_count).take(MAX_SUGGESTIONS).collect()
}

/// Compiles one of this module's own patterns.
fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are fixed, apart from the board size")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_taken_only_where_there_is_no_doubt() {
        let read = |output: &str| read_unambiguous(&strip_escape_codes(output), 12).ok();
        for clear in [
            "14200",
            "12 14200\r\n",
            "14200 12",
            "12,14200",
            "\x1b[1;32m14200\x1b[0m",
            "n=12: 14,200 solutions.",
            "Q(12) = 14200.0\ntime: 2 s",
            "Found 14200 solutions in 0.35 seconds",
            "Result: 14200\nElapsed time: 0.0011 s",
        ] {
            assert_eq!(read(clear), Some(14_200), "{clear}");
        }
        for wrong in [
            "",
            "Found 12 solutions of 14200",
            "expected: 14200",
            "14200 is wrong",
            "1.4e4 14200",
            "-14200",
            "14,200,000",
            "0.14200",
            "14200 ms",
            "Time: 14200",
            "Elapsed time: 14200",
            "11 2680\n12 14200",
            "12 != 14200",
            "Solutions: nan (14200)",
            "Solutions: nan (14200 in the literature)",
            "Found 700 solutions; expected 14200: FAILED",
            "14200 solutions, but known: 700",
            "114200",
            "threads: 14200",
            "n=12 solutions=700 seconds=0.01 other=14200",
            "ways=7 ms=14200",
            "Solutions found by all threads: 700\n14200",
            "OEIS A000170: 14200",
            "expected for n=12: 14200",
            "Expected count is\n\n14200",
            "14200 expected",
        ] {
            assert_ne!(read(wrong), Some(14_200), "{wrong}");
        }
    }

    #[test]
    fn a_pattern_reads_all_of_one_number() {
        let read = |output: &str, pattern: &str| read_with_pattern(output, &regex(pattern)).ok();
        assert_eq!(read("Found 14,200 of 9", r"Found (\d+)"), Some(14_200));
        assert_eq!(read("Total: 92,000", r"Total: (\d+).*"), Some(92_000));
        assert_eq!(read("114,200 solutions", r"(\d+) solutions"), Some(114_200));
        assert_eq!(read("10,724,123", r"^10,(\d+),"), Some(724));
        for unclear in ["nothing", "Found 1 Found 2", "Found 14200.5", "Found 14 200"] {
            assert_eq!(read(unclear, r"Found (\d+)"), None, "{unclear}");
        }
        let suggested = suggest_patterns("N is 12, threads: 4\nFound 14,200; expected 7", 12);
        assert_eq!(suggested[0], (r"Found (\d+)".to_owned(), 14_200));
        assert_eq!(suggested.len(), 3);
    }
}
