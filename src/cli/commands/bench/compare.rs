//! Saved runs in one table, each row against its nearest counterpart in the first.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;

use super::saved::{Saved, SavedRow};
use super::summary::{self, optional};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::chart::{Chart, Point};
use crate::cli::output::table::{Format, Table};
use crate::cli::output::{escape, units};
use crate::cli::terminal::Console;

/// The fields that Markdown shows.
const COLUMNS: &str = "n file series work seconds ratio ratio_low ratio_high baseline note";
const KEY: &str = "ratio is how many times as fast a row is as its baseline in the first file. \
                   ratio_low and ratio_high pair their slowest and fastest runs.";

/// Exports, and how each of their rows stands.
pub struct Comparison<'a> {
    files: &'a [Saved],
    rows: Vec<Row<'a>>,
}

/// `docs/benchmarks.md` says what each field means.
#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    method: &'a str,
    simd: Option<&'a str>,
    threads: usize,
    n: u32,
    plan: Option<&'a str>,
    series: String,
    work: Option<&'a str>,
    seconds: f64,
    spread_percent: f64,
    whole_seconds: f64,
    baseline: Option<String>,
    ratio: Option<f64>,
    ratio_low: Option<f64>,
    ratio_high: Option<f64>,
    same_work: Option<bool>,
    note: Option<Note>,
}

/// Why a ratio is missing, or must be read with care.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
enum Note {
    #[serde(rename = "different work: the first file lacks this n")]
    NoBaseline,
    #[serde(rename = "different work: scaled to the whole count")]
    DifferentWork,
    #[serde(rename = "MISMATCH: the same work gave different values")]
    DifferentValues,
    #[serde(rename = "the first file lacks this method")]
    OtherMethod,
    #[serde(rename = "one run: no uncertainty")]
    OneRun,
    #[serde(rename = "within the noise")]
    WithinNoise,
}

#[derive(Serialize)]
struct Document<'a> {
    files: Vec<File<'a>>,
    results: &'a [Row<'a>],
}

#[derive(Serialize)]
struct File<'a> {
    file: &'a str,
    machine: String,
}

impl<'a> Comparison<'a> {
    /// There must be at least one file.
    pub fn new(files: &'a [Saved]) -> Self {
        let mut rows = Vec::new();
        for (number, file) in files.iter().enumerate() {
            rows.extend(file.rows.iter().map(|row| {
                let baseline =
                    if number == 0 { Some(row) } else { counterpart(row, &files[0].rows) };
                Row::new(&file.file, row, baseline)
            }));
        }
        rows.sort_by_key(|row| row.n);
        Self { files, rows }
    }

    /// Warns of runs that are of different work, and fails if two of the same work disagree.
    pub fn verdict(&self, console: Console) -> Outcome {
        let has =
            |row: &Row<'_>, notes: &[Note]| row.note.is_some_and(|note| notes.contains(&note));
        let first = &self.files[0].file;
        for Saved { file, .. } in &self.files[1..] {
            if self
                .rows
                .iter()
                .any(|row| row.file == file && has(row, &[Note::NoBaseline, Note::DifferentWork]))
            {
                console.note(format_args!(
                    "note: {file} has runs of different work from those of {first}"
                ));
            }
        }
        match self.rows.iter().find(|row| has(row, &[Note::DifferentValues])) {
            Some(Row { n, file, .. }) => Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: {file} and {first} have different digests for the same work"
            ))),
            None => Ok(()),
        }
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        match format {
            Format::Json => {
                let files = self
                    .files
                    .iter()
                    .map(|saved| File { file: &saved.file, machine: saved.origin.to_string() })
                    .collect();
                serde_json::to_writer_pretty(&mut *out, &Document { files, results: &self.rows })?;
                return writeln!(out);
            }
            Format::Csv => {}
            Format::Text => return self.text(out),
            Format::Markdown => self
                .captions()
                .try_for_each(|caption| writeln!(out, "- From {}", escape::markdown(&caption)))?,
        }
        if format != Format::Csv {
            writeln!(out, "\n{KEY}\n")?;
        }
        let columns: Vec<_> = COLUMNS.split(' ').map(|field| (field, 0)).collect();
        Table::array(out, format, &columns).all(&self.rows)
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.captions()
            .try_for_each(|caption| writeln!(out, "{}", units::wrapped(&escape::line(&caption))))?;
        writeln!(
            out,
            "\nratio is how many times as fast a row is as the nearest in the first file.\n"
        )?;
        let notes: BTreeSet<Note> = self.rows.iter().filter_map(|row| row.note).collect();
        let number = |note: Note| notes.range(..=note).count().to_string();
        let cells = self.rows.iter().map(|row| {
            let names = [
                row.n.to_string(),
                row.file.to_owned(),
                row.series.clone(),
                units::seconds(row.seconds),
            ];
            [
                &names[..],
                &[row.ratio, row.ratio_low, row.ratio_high].map(optional),
                &[row.note.map(number).unwrap_or_default()],
            ]
            .concat()
        });
        summary::table(
            out,
            &["n", "file", "series", "time", "ratio", "low", "high", "note"],
            &[1, 2],
            cells,
        )?;
        for &note in &notes {
            writeln!(
                out,
                "{}: {}",
                number(note),
                serde_json::to_value(note)?.as_str().unwrap_or_default()
            )?;
        }
        writeln!(out, "\n{}", summary::winner(&self.points()))
    }

    pub fn chart(&self) -> Chart {
        Chart::of_times(&self.captions().collect::<Vec<_>>(), &self.points())
    }

    fn points(&self) -> Vec<Point> {
        let points = self.files.iter().flat_map(|Saved { file, rows, .. }| {
            let prefix = if self.files.len() > 1 { format!("{file}: ") } else { String::new() };
            rows.iter().map(move |row| Point {
                series: format!("{prefix}{}", row.series()),
                counter: format!("{prefix}{}", row.counter()),
                threads: row.threads,
                n: row.n,
                seconds: row.whole_seconds(),
                is_scaled: row.work.is_some(),
            })
        });
        points.collect()
    }

    fn captions(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|saved| format!("{}: {}", saved.file, saved.origin))
    }
}

/// Whether two rows of one size timed the same thing. Each plan has shards of its own.
fn is_same_work(a: &SavedRow, b: &SavedRow) -> bool {
    a.work == b.work && (a.work.is_none() || a.plan == b.plan)
}

/// The row of the same size in `first` that is most like `row`. One thread is matched with one and
/// many with many, since two machines seldom have the same number.
fn counterpart<'a>(row: &SavedRow, first: &'a [SavedRow]) -> Option<&'a SavedRow> {
    let unlikeness = |other: &&SavedRow| {
        (
            other.method != row.method,
            !is_same_work(other, row),
            (other.threads == 1) != (row.threads == 1),
            other.plan != row.plan,
            other.simd != row.simd,
            other.threads.abs_diff(row.threads),
        )
    };
    first.iter().filter(|other| other.n == row.n).min_by_key(unlikeness)
}

impl<'a> Row<'a> {
    fn new(file: &'a str, row: &'a SavedRow, baseline: Option<&SavedRow>) -> Self {
        let ratio =
            baseline.map(|baseline| row.whole_seconds().speedup_over(baseline.whole_seconds()));
        let is_itself = baseline.is_some_and(|baseline| std::ptr::eq(baseline, row));
        let range = ratio.filter(|_| {
            !is_itself && baseline.is_some_and(|baseline| baseline.repeats.min(row.repeats) > 1)
        });
        let note = match (baseline, range) {
            _ if is_itself => None,
            (None, _) => Some(Note::NoBaseline),
            (Some(baseline), _) if !is_same_work(row, baseline) => Some(Note::DifferentWork),
            (Some(baseline), _) if baseline.digest != row.digest => Some(Note::DifferentValues),
            (Some(baseline), _) if baseline.method != row.method => Some(Note::OtherMethod),
            (_, None) => Some(Note::OneRun),
            (_, Some(range)) => {
                (range.least..=range.most).contains(&1.0).then_some(Note::WithinNoise)
            }
        };
        Self {
            file,
            method: &row.method,
            simd: row.simd.as_deref(),
            threads: row.threads,
            n: row.n,
            plan: row.plan.as_deref(),
            series: row.series(),
            work: row.work.as_deref(),
            seconds: row.seconds().median,
            spread_percent: row.seconds().percent(),
            whole_seconds: row.whole_seconds().median,
            baseline: baseline.map(SavedRow::series),
            ratio: ratio.map(|ratio| ratio.median),
            ratio_low: range.map(|range| range.least),
            ratio_high: range.map(|range| range.most),
            same_work: baseline.map(|baseline| is_same_work(row, baseline)),
            note,
        }
    }
}
