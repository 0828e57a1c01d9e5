//! Which number in another program's output is its count.
//!
//! Several counters print the expected value beside their own, so finding the right number somewhere
//! shows nothing.

use std::collections::BTreeSet;

use regex_lite::Regex;

/// Words that say that a run went wrong.
const FAILURE: &str =
    r"(?i)\b(fail|wrong|mismatch|incorrect|invalid|error|(bad|not|false|nan)\b)|!=|≠";
/// What makes the next number a quotation, and not the program's own result.
const QUOTING: &str = r"(?i)\b(expect|known|publish|ref(erence)?\b|should|correct|oeis|target|want)([^\d,;\n]|[a-z]\d+)*";
/// The labels of figures that are no count.
const OTHER_LABELS: &str = r"(?i)\b(threads?|cores?|cpus?|(run)?time|elapsed|duration|seconds|ms)";
/// What makes the number before it a quotation.
const QUOTING_AFTER: &str = r"(?i)^\s*(solutions\s+)?expected\D*$";
/// A number that is called a result.
const RESULT: &str = r"(?i)\b(solutions?|count|found|result)\W{1,4}\d|\d\s+solutions";

/// The count in the outputs of a run at size `n`, if they leave no doubt. Otherwise it gives the doubt.
/// `expected` only tells how digits in groups would look.
pub fn evident([stdout, stderr]: [&str; 2], n: u32, expected: u128) -> Result<u128, String> {
    let (patterns, mut own, mut quoted) =
        (Patterns::new(n, expected), BTreeSet::new(), BTreeSet::new());
    let (result, mut is_called_result) = (regex(RESULT), false);
    for output in [stdout, stderr] {
        // Once stdout has a number, the figures of a log on stderr matter only if they claim to be results.
        let (is_log, mut heading) = (!own.is_empty(), "");
        for line in output
            .lines()
            .filter(|line| !line.trim().is_empty() && (!is_log || result.is_match(line)))
        {
            for (number, is_quoted) in patterns.numbers(heading, line) {
                if is_quoted { &mut quoted } else { &mut own }.insert(number);
                is_called_result |= !is_quoted && result.is_match(line);
            }
            heading = if line.contains(|c: char| c.is_ascii_digit()) { "" } else { line };
            if own.len() > 4 {
                break;
            }
        }
    }
    let find = |pattern: Regex| pattern.find(stdout).or_else(|| pattern.find(stderr));
    let failure = find(regex(FAILURE)).map(|word| word.as_str());
    // The right count may have been set aside by mistake, and a stray number left.
    let has_expected = find(regex(&format!(r"\b{expected}\b"))).is_some();
    match (&own.into_iter().collect::<Vec<_>>()[..], failure) {
        ([], _) => Err("it has no number that could be the count".to_owned()),
        ([u128::MAX], _) => Err("its only number is no count".to_owned()),
        (&[count], _) if count != expected && (is_called_result || !has_expected) => Ok(count),
        ([_], Some(word)) => Err(format!("it says {word:?}")),
        (&[count], None) if count == expected && quoted.iter().all(|&quoted| quoted == count) => {
            Ok(count)
        }
        _ => Err("it has several numbers that could be the count".to_owned()),
    }
}

/// The count in the first group of `pattern`, which must be the same wherever that matches.
pub fn matched(outputs: [&str; 2], pattern: &Regex) -> Result<u128, String> {
    let groups = outputs
        .into_iter()
        .flat_map(|output| pattern.captures_iter(output))
        .filter_map(|found| found.get(1));
    let count = |text: &str| {
        let digits = regex(r"^\d{1,3}([,._'\s\u{a0}\u{202f}]\d{3})+$")
            .is_match(text)
            .then(|| text.replace(|c: char| !c.is_ascii_digit(), ""));
        let digits = digits.unwrap_or_else(|| text.strip_suffix(".0").unwrap_or(text).to_owned());
        digits.parse().map_err(|_| format!("--answer matches {text:?}, which is no whole number"))
    };
    let texts: BTreeSet<&str> = groups.map(|group| group.as_str().trim()).collect();
    match texts
        .into_iter()
        .take(3)
        .map(count)
        .collect::<Result<BTreeSet<u128>, _>>()?
        .into_iter()
        .collect::<Vec<_>>()[..]
    {
        [] => Err("--answer matches nothing".to_owned()),
        [count] => Ok(count),
        _ => Err("--answer matches different numbers".to_owned()),
    }
}

/// A value of `--answer` that would pick the number in `output` that looks most like its own result.
pub fn suggestion(output: &str) -> String {
    let own = regex(&format!(r"{QUOTING}\d+")).replace_all(output, "");
    let label = r"(?i)\b((found|total|count|computed|solutions?|models|result|answer) ?[:=] *|(found|is) )\d";
    match regex(label).captures(&own) {
        Some(found) => format!(r"{}(\d+)", &found[1]),
        None if regex(r"\d solutions").is_match(&own) => r"(\d+) solutions".to_owned(),
        None if regex(r"(?mR)^\d+$").is_match(&own) => r"^(\d+)$".to_owned(),
        None => r"WORDS BEFORE IT (\d+)".to_owned(),
    }
}

/// What finds the numbers of a run at one size.
struct Patterns {
    n: u32,
    expected: String,
    /// A size, a time or the like, with its label or its unit. The group `kept` is a number with another
    /// label. It must be matched too, or the label after it would pass for its unit: `count=7 ms=10`.
    labelled: Regex,
    /// The figures of those that follow an `=`, and that follow anything.
    after_label: [Regex; 2],
    number: Regex,
    quoting: [Regex; 2],
}

impl Patterns {
    fn new(n: u32, expected: u128) -> Self {
        let after_label = format!(r"{OTHER_LABELS}[^\w,;(]{{0,4}}\d[\d.:]*");
        let labelled = regex(&format!(
            r#"(?ix) \b(n|size|board|queens)\W{{0,4}}{n}\b | \b{n}\s*(x|×|by)\s*{n}\b | \b{n}\W?queens?\b | \b[a-z]+\({n}\)
        | {after_label} | \b\d+:\d\d(:\d\d)*(\.\d+)?\b
        | (?<kept> (\b[a-z_]+\s*= | \b(solutions?|count|found|result|answer|total)\W?\s*:?)\s*\d+\s | \b(all|by)\s+threads\W+\d+ )
        | \b[\d.]+\s*(%|([nµum]?s|(nano|micro|milli)?sec(ond)?s?|min(ute)?s?|threads?|cores?|cpus?|[kmg]i?b)\b)"#
        ));
        let (number, quoting) = (
            regex(r"(-|[A-Za-z_]+/?)?(\d+)(\.\d+)?([eE][+-]?\d+)?"),
            [&format!("{QUOTING}$"), QUOTING_AFTER].map(regex),
        );
        let after_label = [&format!(r"{OTHER_LABELS}\s*=\s*\d[\d.:]*"), &after_label]
            .map(|pattern| regex(pattern));
        Self { n, expected: expected.to_string(), labelled, after_label, number, quoting }
    }

    /// The whole numbers of `line` that are not plainly something else, and whether each is quoted.
    /// A number that starts the line may be what the `heading` before it is about.
    fn numbers(&self, heading: &str, line: &str) -> Vec<(u128, bool)> {
        let Self { expected, labelled, after_label, .. } = self;
        let groups: Vec<_> =
            expected.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let gaps = [",", "_", "'", " ", "\u{a0}", "\u{202f}"];
        let line = gaps
            .iter()
            .fold(line.to_owned(), |line, gap| line.replace(&groups.join(gap), expected));
        // In `7 threads: 4` the word may be a unit or a label, so the numbers of both readings stand.
        let readings = after_label.iter().map(|first| first.replace_all(&line, " "));
        readings
            .flat_map(|line| self.whole_numbers(heading, &labelled.replace_all(&line, " $kept ")))
            .collect()
    }

    fn whole_numbers(&self, heading: &str, line: &str) -> Vec<(u128, bool)> {
        let Self { n, number, quoting: [before, after], .. } = self;
        let whole = |found: regex_lite::Captures<'_>| {
            let is_fraction =
                found.get(3).is_some_and(|fraction| fraction.as_str().trim_end_matches('0') != ".")
                    && found.get(4).is_none();
            let prefix = found.get(1).map(|prefix| prefix.as_str());
            (!is_fraction && prefix.is_none_or(|prefix| prefix == "-")).then_some(())?;
            // A number that cannot be a count still casts doubt on the others.
            let value =
                found[2].parse().ok().filter(|_| prefix.is_none() && found.get(4).is_none());
            let (start, end) = (&line[..found.get(0)?.start()], &line[found.get(0)?.end()..]);
            let start = if start.trim().is_empty() { heading } else { start };
            Some((value.unwrap_or(u128::MAX), before.is_match(start) || after.is_match(end)))
        };
        let mut numbers: Vec<(u128, bool)> =
            number.captures_iter(line).filter_map(whole).take(9).collect();
        // A row of bare figures has the size beside the count.
        let size = numbers.iter().position(|&(number, _)| number == u128::from(*n));
        if let Some(at) = size.filter(|_| numbers.len() > 1 && !line.contains(char::is_alphabetic))
        {
            numbers.remove(at);
        }
        numbers
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("only digits vary")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_taken_only_where_there_is_no_doubt() {
        let read = |output: &str| {
            evident([output, "n = 12: 3 ms; colour/3, avx2, 1 thread"], 12, 14_200).ok()
        };
        for plain in [
            "14200",
            "n=12: 14,200 solutions.",
            "12,14200,0.3",
            "Total...14 200\r\nbye",
            "12-Queens has 14200 solutions (35 ms, 4 threads)",
            "Q(12) = 14200.0\ntime: 2",
            "Found 14200; expected 14200",
            "n=12 solutions=14200 threads=1 ms=3",
            "N: 12 Solutions: 14200 Threads: 1",
            "solutions 14200 seconds 2",
            "Q(12) = 14200 threads=4",
            r#"{"n": 12, "count": 14200, "seconds": 0.5}"#,
        ] {
            assert_eq!(read(plain), Some(14_200), "{plain}");
        }
        for wrong in [
            "",
            "Found 700 solutions; expected 14200: FAILED",
            "Found 12 solutions of 14200",
            "expected: 14200",
            "14200 is wrong",
            "14200 solutions, but known: 700",
            "1.4e4 14200",
            "-14200",
            "114200",
            "14,200,000",
            "0.14200",
            "14200 ms",
            "threads: 14200",
            "11 2680\n12 14200",
            "n=12 solutions=700 seconds=0.01 other=14200",
            "ways=7 ms=14200",
            "Solutions found by all threads: 700\n14200",
            "OEIS A000170: 14200",
            "expected for n=12: 14200",
            "Expected count is\n\n14200",
            "14200 expected",
            "12 != 14200",
            "Solutions: nan (14200 in the literature)",
        ] {
            assert_ne!(read(wrong), Some(14_200), "{wrong}");
        }
        for unclear in [
            "Total 35 ms, 14200 solutions",
            "7 Threads: 14200",
            "Models: 14200 Threads: 1",
            "A well-known way\n14200\nTook 3",
        ] {
            assert!(evident([unclear, ""], 12, 14_200).is_err(), "{unclear}");
        }
        assert!(evident(["14200", "Found 700 solutions"], 12, 14_200).is_err());
    }

    #[test]
    fn a_pattern_must_give_one_count() {
        let read = |output: &str| matched([output, ""], &regex(r"Found ([\d,]+)"));
        assert_eq!(
            (read("Found 14,200 of 9"), read("Found 7, Found 7").is_err()),
            (Ok(14_200), true)
        );
        assert!(read("nothing").is_err() && read("Found 1 Found 2").is_err());
        assert_eq!(suggestion("Found 700 solutions; expected 724"), r"Found (\d+)");
        assert_eq!(suggestion("Expected solutions: 724\nComputed: 700"), r"Computed: (\d+)");
        assert_eq!(suggestion("Solution 1: a\nTotal 35 ms, 724 solutions"), r"(\d+) solutions");
    }
}
