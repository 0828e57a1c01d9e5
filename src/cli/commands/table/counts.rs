//! The counts of a table, in each format.

use std::io::{self, Write};

use queens::runs::{Common, Source};
use queens::{Check, Count, published};

use crate::cli::output::chart::{Chart, Point};
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::grid::{Grid, Kind};
use crate::cli::output::spread::Spread;
use crate::cli::output::table::{Column, Format, Table};
use crate::cli::output::verdict::{CountRow, check_of_all, check_of_unique};
use crate::cli::output::{escape, provenance, units};

/// The sizes of a table that are finished, and what its rows show.
pub struct Counts {
    pub finished: Vec<Count>,
    /// The fields that text and Markdown show.
    pub columns: Vec<Column>,
    /// Whether every row has the fields of GPUs.
    pub with_gpus: bool,
}

/// The columns of a table up to size `largest`. One that `has_journals` says where each row came from.
pub fn columns(largest: u32, unique: bool, has_journals: bool) -> Vec<Column> {
    let width = published::get(largest).map_or(23, |row| row.solutions.to_string().len());
    let check_width =
        if published::get(largest).is_some_and(|row| row.unique.is_some()) { 8 } else { 11 };
    let mut columns = vec![Column::new("n", 2)];
    if unique {
        columns.extend([
            Column::new("all_solutions", width).headed("all"),
            Column::new("all_published", width).headed("published"),
            Column::new("all_check", check_width).headed("check"),
            Column::new("solutions", width).headed("unique"),
            Column::new("published", width),
            Column::new("unique_check", check_width).headed("check"),
        ]);
    } else {
        columns
            .extend([("solutions", width), ("published", width), ("check", 11)].map(Column::from));
    }
    columns.push(Column::new("seconds", 9));
    if has_journals {
        columns.extend([("source", 8), ("simd", 8), ("threads", 0)].map(Column::from));
    }
    columns
}

impl Counts {
    /// The fields of one count.
    pub fn row(&self, count: &Count) -> CountRow {
        CountRow::new(count, self.with_gpus)
    }

    /// A sentence on where each stretch of sizes came from.
    pub fn notes(&self) -> Vec<String> {
        let origin = |count: &Count| provenance::source(&count.provenance);
        let note = |alike: &[Count]| {
            let (first, last) = (alike[0].puzzle.n(), alike[alike.len() - 1].puzzle.n());
            let sizes = if first == last {
                format!("The count of n = {first} was")
            } else {
                format!("The counts of n = {first} to {last} were")
            };
            escape::line(&format!("{sizes} {}.", origin(&alike[0])))
        };
        self.finished.chunk_by(|a, b| origin(a) == origin(b)).map(note).collect()
    }

    /// Whether any of the work was read from a journal.
    pub fn is_any_read(&self) -> bool {
        self.finished.iter().any(|count| count.provenance.source != Source::Computed)
    }

    /// Writes what follows the rows of a table in `format`.
    pub fn write_notes(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        if format == Format::Markdown && self.is_any_read() {
            writeln!(out, "\n{}", escape::markdown(&self.notes().join(" ")))?;
        }
        Ok(())
    }

    /// A page is too narrow to repeat each count, so the caption says how they compare with the published ones.
    fn write_latex(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut grid = Grid::default();
        let mut add = |heading: &str, cell: &dyn Fn(&Count) -> Option<String>| {
            grid.column(heading, Kind::Figure, self.finished.iter().map(cell));
        };
        let has_unique = self.finished.iter().any(|count| count.unique.is_some());
        add("n", &|count| Some(count.puzzle.n().to_string()));
        add(if has_unique { "All solutions" } else { "Solutions" }, &|count| {
            Some(count.solutions.to_string())
        });
        add("Unique solutions", &|count| count.unique.map(|unique| unique.to_string()));
        add("Time", &|count| Some(units::duration(count.elapsed)));
        add("Threads", &|count| {
            Some(match count.provenance.threads() {
                Common::Same(threads) => threads.to_string(),
                Common::Mixed => "mixed".to_owned(),
                Common::Unknown => "-".to_owned(),
            })
        });
        add("GPUs", &|count| {
            Some(count.provenance.gpus()).filter(|&gpus| gpus > 0).map(|gpus| gpus.to_string())
        });

        let mut caption = vec!["Solutions of the n-queens problem.".to_owned()];
        caption.extend(self.checks("count", check_of_all));
        caption.extend(self.checks("unique count", check_of_unique));
        caption.extend(self.notes());
        grid.latex(out, &caption.join(" "))
    }

    /// Sentences on how the figures of one column, each of which is called a `noun`, compare with the published ones.
    fn checks(&self, noun: &str, check_of: fn(&Count) -> Option<Check>) -> Vec<String> {
        let sentence = |check: Check| {
            let alike = self.finished.iter().filter(|count| check_of(count) == Some(check));
            let sizes: Vec<u64> = alike.map(|count| count.puzzle.n().into()).collect();
            let listed = units::ranges(&sizes);
            let words = match check {
                Check::Match if sizes.len() == self.finished.len() => {
                    format!("Every {noun} matches the published one.")
                }
                Check::Match => format!("The {noun} matches the published one for n = {listed}."),
                Check::Mismatch => format!("MISMATCH: the {noun} is wrong for n = {listed}."),
                _ => format!("No {noun} is published for n = {listed}."),
            };
            (!sizes.is_empty()).then_some(words)
        };
        [Check::Mismatch, Check::Match, Check::Unpublished]
            .into_iter()
            .filter_map(sentence)
            .collect()
    }
}

impl Results for Counts {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        let Some(format) = format.by_rows() else { return self.write_latex(out) };
        let rows = self.finished.iter().map(|count| self.row(count));
        Table::array(&mut *out, format, &self.columns).all(rows)?;
        self.write_notes(out, format)
    }

    fn chart(&self) -> Chart {
        let point = |count: &Count| {
            let Count { plan, provenance, elapsed, .. } = count;
            let counter = match provenance.source {
                Source::Computed => plan.method().to_string(),
                _ => format!(
                    "{}, from journals of {}",
                    plan.method(),
                    provenance::hardware(provenance)
                ),
            };
            let threads = match provenance.threads() {
                Common::Same(threads) => threads as usize,
                _ => 0,
            };
            Point {
                series: format!("{counter}, {}", provenance::processors(provenance)),
                counter,
                threads,
                n: count.puzzle.n(),
                seconds: Spread::of([elapsed.as_secs_f64().max(1e-6)]),
                is_scaled: false,
            }
        };
        Chart::of_times(&self.notes(), &self.finished.iter().map(point).collect::<Vec<_>>())
    }
}
