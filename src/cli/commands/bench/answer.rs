//! Which number in another program's output is its count.
//!
//! Several counters print the expected value beside their own, so finding the right number somewhere shows nothing.
//! Without a pattern, any word or number that is not known to be harmless leaves the count in doubt.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::{Match, Regex};

/// The only words that may stand beside a count.
const HARMLESS_WORDS: &str = r"(?i)\b(counts?|found|number|of|result|solutions?|total)\b";
/// A number, with any sign, separators of thousands, fraction and exponent.
const NUMBER: &str = r"-?(\d{1,3}([,_'\x{a0}\x{202f}]\d{3})+\b|\d+)(\.\d+)*([eE][+-]?\d+)?";
/// So many patterns are suggested.
const SUGGESTIONS: usize = 4;

/// `output` without the codes that set a terminal's colours or move its cursor.
pub fn without_colours(output: &str) -> String {
    regex(r"\x1b(\[[0-?]*[ -/]*[@-~]|\([A-Z])").replace_all(output, "").into_owned()
}

/// Matches the size `n` where it is labelled as one or is at either end of a row of bare figures, and any time with its unit.
fn size_or_time(n: u32) -> Regex {
    regex(&format!(
        r"(?i)\bn *[=:] *{n}\b|\bq\({n}\)|\A\s*{n}[ \t,;]+(?<after>\d)|\A\s*(?<before>\d+)[ \t]+{n}\s*\z|\b((in|time)[ :=]+)?\d+(\.\d+)? ?([mµun]?s|sec|seconds)\b"
    ))
}

/// The count in the `stdout` of a run at size `n`, or else the reason to doubt it.
pub fn evident(stdout: &str, n: u32) -> Result<u128, String> {
    let text = size_or_time(n).replace_all(stdout, " $before$after");
    let numbers: Vec<Match<'_>> = regex(NUMBER).find_iter(&text).take(2).collect();
    let words = regex(NUMBER).replace_all(&text, " ");
    let words = regex(HARMLESS_WORDS).replace_all(&words, " ");
    let mut others = words.split(|c: char| c.is_whitespace() || ":=,;.()".contains(c));
    match (&numbers[..], others.find(|word| !word.is_empty())) {
        ([], _) => Err("its stdout has no number that could be the count".to_owned()),
        ([_, _, ..], _) => Err("it has several numbers that could be the count".to_owned()),
        (_, Some(word)) => Err(format!(
            "it says {:?}, which may change what the number means",
            format!("{word:.40}")
        )),
        ([number], None) => whole_number(number.as_str()),
    }
}

/// The count in the first group of `pattern`, which must be the same wherever that matches.
pub fn matched(output: &str, pattern: &Regex) -> Result<u128, String> {
    let numbers: Vec<Match<'_>> = regex(NUMBER).find_iter(output).collect();
    let number_at = |at: usize| {
        numbers
            .get(numbers.partition_point(|number| number.end() <= at))
            .filter(|number| number.start() <= at)
    };
    let mut counts = BTreeSet::new();
    for found in pattern.captures_iter(output) {
        let Some(group) = found.get(1) else { continue };
        // The group takes all of the number that it is in, unless the pattern has it between the commas of CSV.
        let first = number_at(group.start()).filter(|_| !pattern.as_str().contains(",("));
        let last =
            number_at(group.end().saturating_sub(1)).filter(|_| !pattern.as_str().contains("),"));
        let (start, end) =
            (first.map_or(group.start(), Match::start), last.map_or(group.end(), Match::end));
        let text = &output[start..end];
        let is_thousands =
            |digits: &str| digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit());
        let next_word =
            output[end..].strip_prefix(' ').and_then(|rest| rest.split_whitespace().next());
        if text.len() <= 3
            && next_word.is_some_and(is_thousands)
            && !pattern.as_str().contains(") ")
        {
            return Err(format!(
                r"{text} may go on after the blank, which the group ([\d ]+) would take too"
            ));
        }
        counts.insert(whole_number(text)?);
    }
    match Vec::from_iter(counts)[..] {
        [] => Err("--answer matches nothing".to_owned()),
        [count] => Ok(count),
        _ => Err("--answer matches different numbers".to_owned()),
    }
}

fn whole_number(text: &str) -> Result<u128, String> {
    let text = text.trim().trim_end_matches([',', '.']);
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^\d{1,3}([,_'\s\x{a0}\x{202f}]\d{3})+$|^\d{1,3}(\.\d{3})+$"));
    let digits = if GROUPED.is_match(text) {
        text.replace(|c: char| !c.is_ascii_digit(), "")
    } else {
        text.strip_suffix(".0").unwrap_or(text).to_owned()
    };
    digits.parse().map_err(|_| format!("{:?} is no whole number", format!("{text:.40}")))
}

/// Values of `--answer` for the numbers in the `output` of a run at size `n`, each with the count that it would read.
/// Only the user can tell which is the program's own, but those beside a word such as "found" come first.
pub fn suggestions(output: &str, n: u32) -> Vec<(String, u128)> {
    let (words_before, word_after) = (regex(r"[A-Za-z][^\d,;\n]*$"), regex(r"^ [A-Za-z]+"));
    let pattern_for = |number: Match<'_>| {
        let before = words_before.find(&output[..number.start()]);
        match (before, word_after.find(&output[number.end()..])) {
            (Some(before), _) => format!(r"{}(\d+)", regex_lite::escape(before.as_str())),
            (None, Some(after)) => format!(r"(\d+){}", after.as_str()),
            (None, None) => r"(\d+)\s*$".to_owned(),
        }
    };
    let mut patterns: Vec<String> = regex(NUMBER).find_iter(output).map(pattern_for).collect();
    let harmless_words = regex(HARMLESS_WORDS);
    patterns.sort_by_cached_key(|pattern| !harmless_words.is_match(pattern));
    let read = |pattern: String| {
        let count = matched(output, &Regex::new(&format!("(?m){pattern}")).ok()?).ok()?;
        Some((pattern, count)).filter(|_| count != n.into())
    };
    patterns.into_iter().filter_map(read).take(SUGGESTIONS).collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("only digits vary")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_taken_only_where_there_is_no_doubt() {
        let read = |output: &str| evident(&without_colours(output), 12).ok();
        for plain in [
            "14200",
            "12 14200\r\n",
            "14200 12",
            "12,14200",
            "\x1b[1;32m14200\x1b[0m",
            "n=12: 14,200 solutions.",
            "Q(12) = 14200.0\ntime: 2 s",
            "Found 14200 solutions in 0.35 seconds",
        ] {
            assert_eq!(read(plain), Some(14_200), "{plain}");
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
        let read = |output: &str, pattern: &str| matched(output, &regex(pattern)).ok();
        assert_eq!(read("Found 14,200 of 9", r"Found (\d+)"), Some(14_200));
        assert_eq!(read("Total: 92,000", r"Total: (\d+).*"), Some(92_000));
        assert_eq!(read("114,200 solutions", r"(\d+) solutions"), Some(114_200));
        assert_eq!(read("10,724,123", r"^10,(\d+),"), Some(724));
        for unclear in ["nothing", "Found 1 Found 2", "Found 14200.5", "Found 14 200"] {
            assert_eq!(read(unclear, r"Found (\d+)"), None, "{unclear}");
        }
        let suggested = suggestions("N is 12, threads: 4\nFound 14,200; expected 7", 12);
        assert_eq!(suggested[0], (r"Found (\d+)".to_owned(), 14_200));
        assert_eq!(suggested.len(), 3);
    }
}
