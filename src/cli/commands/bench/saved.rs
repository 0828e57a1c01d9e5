//! Reading the JSON and CSV exports of this release and of every earlier one, as measurements.

use std::collections::BTreeSet;
use std::error::Error;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::measurement::{Measurement, ScoreFields};
use super::score::Score;
use crate::cli::failure::Outcome;
use crate::cli::input::text::Source;
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// The largest export that is read. Real ones are a thousand times smaller.
const MOST_BYTES: u64 = 64 << 20;
/// The times that are believed, in seconds.
const PLAUSIBLE_SECONDS: Range<f64> = 1e-12..1e18;
/// And the scores.
const PLAUSIBLE_SCORES: Range<f64> = 1e-3..1e12;

/// The build and the machine, as a row of CSV or the `machine` of JSON has them.
#[derive(Deserialize)]
struct Origin {
    version: String,
    compiler: String,
    cpu: String,
    commit: Option<String>,
}

/// Reads an export of times or of scores. Its name in tables is its path from `folder`.
pub fn read(path: &Path, folder: &Path) -> Outcome<Vec<Measurement>> {
    let (source, mut text) = (Source::new(Some(path)), String::new());
    let read = source.open()?.take(MOST_BYTES).read_to_string(&mut text);
    read.map_err(|error| source.unusable(error))?;
    let name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
    parse(&text, &source.name(), &name).map_err(|why| {
        source.unusable(format_args!("this is not a JSON or CSV export of `queens bench`: {why}"))
    })
}

/// The measurements in the `text` of the export `file`, which tables call by this `name`. There is at least one.
pub fn parse(text: &str, file: &str, name: &str) -> Result<Vec<Measurement>, Box<dyn Error>> {
    let text = text.trim();
    let mut rows = if separator(text).is_some() { from_csv(text)? } else { from_json(text)? };
    if let Some(at) = rows.iter().position(|row| !is_plausible(row)) {
        return Err(format!("result {} has an impossible figure", at + 1).into());
    }
    let machines: BTreeSet<String> = rows.iter().map(Measurement::machine).collect();
    for row in &mut rows {
        row.file = Some(file.to_owned());
        let machine =
            if machines.len() == 1 { String::new() } else { format!(": {}", row.machine()) };
        row.origin = Some(format!("{name}{machine}"));
        // The first release's exports have no name for a series.
        if row.series.is_empty() {
            let threads = units::plural(row.threads as u64, "thread");
            let path = row.simd.as_ref().map(|simd| format!(", {simd}, {threads}"));
            row.series = format!("{}{}", row.method, path.unwrap_or_default());
        }
    }
    if rows.is_empty() { Err("it has no results".into()) } else { Ok(rows) }
}

/// The separator of `line`, if that is a heading. A spreadsheet may have saved it with any.
fn separator(line: &str) -> Option<u8> {
    let line = line.trim_start_matches(['\u{feff}', '"']);
    let rest = ["method", "workload"].iter().find_map(|first| line.strip_prefix(first))?;
    let [separator, second @ ..] = rest.trim_start_matches('"').as_bytes() else { return None };
    // A program may be called `method`, but the field after its name is empty.
    let second = String::from_utf8_lossy(second);
    second.trim_start_matches(['"', ' ']).starts_with('s').then_some(*separator)
}

/// Exports may have been put together, so each heading starts a table of its own, with its own fields.
fn from_csv(text: &str) -> csv::Result<Vec<Measurement>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut rows = Vec::new();
    for table in lines.chunk_by(|_, next| separator(next).is_none()) {
        let text = table.join("\n");
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator(table[0]).unwrap_or(b','))
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let heading = reader.headers()?.clone();
        for record in reader.records() {
            let record = record?;
            let row = match &heading[0] {
                "workload" => record.deserialize::<Score>(Some(&heading))?.measurement(),
                _ => record.deserialize(Some(&heading))?,
            };
            rows.push(from_origin(row, record.deserialize(Some(&heading))?));
        }
    }
    Ok(rows)
}

fn from_json(text: &str) -> serde_json::Result<Vec<Measurement>> {
    let document: Value = serde_json::from_str(text)?;
    let rows = match document.get("workload") {
        Some(_) => vec![Score::deserialize(&document)?.measurement()],
        None => Vec::deserialize(&document["results"])?,
    };
    let with_machine = |row: Measurement| {
        if !row.cpu.is_empty() {
            return Ok(row);
        }
        Ok(from_origin(row, Origin::deserialize(&document["machine"])?))
    };
    rows.into_iter().map(with_machine).collect()
}

fn from_origin(row: Measurement, Origin { version, compiler, cpu, commit }: Origin) -> Measurement {
    Measurement { version, compiler, cpu, commit, ..row }
}

fn is_plausible(row: &Measurement) -> bool {
    row.n <= queens::limits::MAX_COUNT_N
        && PLAUSIBLE_SECONDS.contains(&row.seconds)
        && is_within(&(row.threads, row.whole_time()), &PLAUSIBLE_SECONDS)
        && row.score.as_ref().is_none_or(is_plausible_score)
}

fn is_plausible_score(fields: &ScoreFields) -> bool {
    let scores = [Some(fields.score), fields.score_one_thread, fields.gpu_score];
    scores.iter().flatten().all(|score| PLAUSIBLE_SCORES.contains(score))
        && fields.by_threads.is_sorted_by(|a, b| a.0 < b.0)
        && fields.by_threads.iter().all(|step| is_within(step, &PLAUSIBLE_SCORES))
}

/// Whether the number of threads is possible, and the figures on them are in order and within `range`.
fn is_within((threads, spread): &(usize, Spread), range: &Range<f64>) -> bool {
    let figures = [spread.least, spread.median, spread.most];
    (1..=queens::limits::MAX_THREADS).contains(threads)
        && figures.is_sorted()
        && figures.iter().all(|figure| range.contains(figure))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn a_saved_score_with_an_impossible_figure_is_refused() {
        let sound = include_str!("score/references/xeon-16.json");
        assert!(super::parse(sound, "a", "a").is_ok());
        let edits = [
            ("/score", json!(1e13)),
            ("/score_one_thread", json!(-1)),
            ("/gpu_score", json!(0)),
            ("/scaling/0/rounds/0", json!(1e-4)),
            ("/scaling/1/threads", json!(1)),
        ];
        for (field, value) in edits {
            let mut export: Value = serde_json::from_str(sound).unwrap();
            export["gpu_score"] = Value::Null;
            *export.pointer_mut(field).unwrap() = value;
            let error = super::parse(&export.to_string(), "a", "a").err().expect(field);
            assert!(error.to_string().contains("impossible figure"), "{field}: {error}");
        }
    }
}
