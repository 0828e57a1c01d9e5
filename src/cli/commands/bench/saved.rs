//! Reads the JSON and CSV exports of every release, for `--compare`.

use std::collections::BTreeSet;
use std::error::Error;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::measurement::{Measurement, ScoreFields};
use super::score::Score;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::text::Source;
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// The most bytes that are read from an export. Real exports are a thousand times smaller.
const MAX_BYTES: u64 = 64 << 20;
/// An export is refused if one of its times, in seconds, is outside this range.
const PLAUSIBLE_SECONDS: Range<f64> = 1e-12..1e18;
/// An export is refused if one of its scores is outside this range.
const PLAUSIBLE_SCORES: Range<f64> = 1e-3..1e12;

/// The fields that describe the machine and the build. CSV has them in each row, and JSON in its
/// object `machine`.
#[derive(Deserialize)]
struct SavedMachine {
    version: String,
    compiler: String,
    cpu: String,
    commit: Option<String>,
}

impl SavedMachine {
    fn apply_to(self, row: &mut Measurement) {
        row.version = self.version;
        row.compiler = self.compiler;
        row.cpu = self.cpu;
        row.commit = self.commit;
    }
}

/// Reads the rows of the exports at `paths`, of which there must be at least one. Fails unless the
/// rows are all times, or are all scores of one workload.
pub fn read_all(paths: &[PathBuf]) -> Outcome<Vec<Measurement>> {
    let is_shared = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let shared_folder = paths[0].ancestors().skip(1).find(is_shared).unwrap_or(Path::new(""));
    let mut rows = Vec::new();
    for path in paths {
        let source = Source::new(Some(path));
        let mut text = String::new();
        let read = source.open()?.take(MAX_BYTES).read_to_string(&mut text);
        read.map_err(|error| source.unusable(error))?;
        let short_name = path.strip_prefix(shared_folder).unwrap_or(path).display().to_string();
        let parsed = parse(&text, &source.name(), &short_name).map_err(|why| {
            source.unusable(format!("this is not a JSON or CSV export of `queens bench`: {why}"))
        })?;
        rows.extend(parsed);
    }

    let workload = |row: &Measurement| row.score.as_ref().map(|score| score.workload);
    let describe = |row: &Measurement| {
        let file = row.file.as_deref().unwrap_or_default();
        match workload(row) {
            Some(workload) => format!("{file} has a score of workload {workload}"),
            None => format!("{file} has times"),
        }
    };
    if let Some(other) = rows.iter().find(|row| workload(row) != workload(&rows[0])) {
        return Err(Failure::Unusable(format!(
            "{} and {}, which cannot be compared; compare each kind by itself",
            describe(&rows[0]),
            describe(other)
        )));
    }
    Ok(rows)
}

/// Parses the `text` of the export `file`, which tables call `short_name`. Returns at least one
/// measurement.
pub fn parse(text: &str, file: &str, short_name: &str) -> Result<Vec<Measurement>, Box<dyn Error>> {
    let text = text.trim();
    let is_csv = header_delimiter(text).is_some();
    let mut rows = if is_csv { from_csv(text)? } else { from_json(text)? };
    if rows.is_empty() {
        return Err("it has no results".into());
    }
    if let Some(index) = rows.iter().position(|row| !is_plausible(row)) {
        return Err(format!("result {} has an impossible figure", index + 1).into());
    }
    let machines: BTreeSet<String> = rows.iter().map(Measurement::machine).collect();
    for row in &mut rows {
        row.file = Some(file.to_owned());
        row.origin = Some(match machines.len() {
            1 => short_name.to_owned(),
            _ => format!("{short_name}: {}", row.machine()),
        });
        // The first release did not export the name of the series.
        if row.series.is_empty() {
            let threads = units::plural(row.threads as u64, "thread");
            row.series = match &row.simd {
                Some(simd) => format!("{}, {simd}, {threads}", row.method),
                None => row.method.clone(),
            };
        }
    }
    Ok(rows)
}

/// If `line` is the header of a CSV export, returns its delimiter. A spreadsheet may have saved the
/// export with any delimiter.
fn header_delimiter(line: &str) -> Option<u8> {
    let line = line.trim_start_matches(['\u{feff}', '"']);
    let rest = line.strip_prefix("method").or_else(|| line.strip_prefix("workload"))?;
    let [delimiter, rest @ ..] = rest.trim_start_matches('"').as_bytes() else { return None };
    // A header's second field is `simd` or `score`. In the row of a program that happens to be
    // named `method`, the second field is empty.
    let rest = String::from_utf8_lossy(rest);
    rest.trim_start_matches(['"', ' ']).starts_with('s').then_some(*delimiter)
}

/// Parses one or more concatenated CSV exports. Each header starts a table with its own fields.
fn from_csv(text: &str) -> csv::Result<Vec<Measurement>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut rows = Vec::new();
    for table in lines.chunk_by(|_, next| header_delimiter(next).is_none()) {
        let text = table.join("\n");
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(header_delimiter(table[0]).unwrap_or(b','))
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let header = reader.headers()?.clone();
        for record in reader.records() {
            let record = record?;
            let mut row = match &header[0] {
                "workload" => record.deserialize::<Score>(Some(&header))?.measurement(),
                _ => record.deserialize(Some(&header))?,
            };
            record.deserialize::<SavedMachine>(Some(&header))?.apply_to(&mut row);
            rows.push(row);
        }
    }
    Ok(rows)
}

fn from_json(text: &str) -> serde_json::Result<Vec<Measurement>> {
    let document: Value = serde_json::from_str(text)?;
    let mut rows = match document.get("workload") {
        Some(_) => vec![Score::deserialize(&document)?.measurement()],
        None => Vec::deserialize(&document["results"])?,
    };
    for row in rows.iter_mut().filter(|row| row.cpu.is_empty()) {
        SavedMachine::deserialize(&document["machine"])?.apply_to(row);
    }
    Ok(rows)
}

/// Returns whether the figures of `row` could have been measured. Others, such as a time of zero,
/// would break the ratios and the charts.
fn is_plausible(row: &Measurement) -> bool {
    row.n <= queens::limits::MAX_COUNT_N
        && PLAUSIBLE_SECONDS.contains(&row.seconds)
        && is_plausible_spread(row.threads, row.whole_time(), PLAUSIBLE_SECONDS)
        && row.score.as_ref().is_none_or(is_plausible_score)
}

fn is_plausible_score(fields: &ScoreFields) -> bool {
    let scores = [Some(fields.score), fields.score_one_thread, fields.gpu_score];
    let steps = &fields.by_threads;
    scores.iter().flatten().all(|score| PLAUSIBLE_SCORES.contains(score))
        && steps.is_sorted_by(|(fewer, _), (more, _)| fewer < more)
        && steps.iter().all(|&(threads, step)| is_plausible_spread(threads, step, PLAUSIBLE_SCORES))
}

/// Returns whether `threads` is a possible thread count, and the figures of `spread` are in order
/// and within `range`.
fn is_plausible_spread(threads: usize, spread: Spread, range: Range<f64>) -> bool {
    let figures = [spread.min, spread.median, spread.max];
    (1..=queens::limits::MAX_THREADS).contains(&threads)
        && figures.is_sorted()
        && figures.iter().all(|figure| range.contains(figure))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn a_saved_score_with_an_impossible_figure_is_refused() {
        let valid = include_str!("score/references/xeon-16.json");
        assert!(super::parse(valid, "a", "a").is_ok());
        let edits = [
            ("/score", json!(1e13)),
            ("/score_one_thread", json!(-1)),
            ("/gpu_score", json!(0)),
            ("/scaling/0/rounds/0", json!(1e-4)),
            ("/scaling/1/threads", json!(1)),
        ];
        for (field, value) in edits {
            let mut export: Value = serde_json::from_str(valid).unwrap();
            export["gpu_score"] = Value::Null;
            *export.pointer_mut(field).unwrap() = value;
            let error = super::parse(&export.to_string(), "a", "a").err().expect(field);
            assert!(error.to_string().contains("impossible figure"), "{field}: {error}");
        }
    }
}
