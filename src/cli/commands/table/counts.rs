//! Writes the computed counts of a table in each output format, and as a chart.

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

/// The finished counts of a table, and the fields that its rows show.
pub struct Counts {
    pub finished: Vec<Count>,
    /// The fields that text and Markdown show.
    pub columns: Vec<Column<'static>>,
    /// Whether the rows include the fields that describe GPUs.
    pub with_gpus: bool,
}

/// Returns the columns of a table whose sizes go up to `largest`. If `has_journals` is set, extra
/// columns say where each row came from.
pub fn columns(largest: u32, unique: bool, has_journals: bool) -> Vec<Column<'static>> {
    // Rows are printed as they finish, so the widths must allow for the largest size in advance.
    let last_row = published::get(largest);
    let width = last_row.map_or(23, |row| row.solutions.to_string().len());
    let is_all_published = last_row.is_some_and(|row| row.unique.is_some());
    let check_width = if is_all_published { "mismatch".len() } else { "unpublished".len() };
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
    /// Returns the row for `count`.
    pub fn row(&self, count: &Count) -> CountRow {
        CountRow::new(count, self.with_gpus)
    }

    /// Returns sentences that say where the counts came from. Consecutive sizes with the same
    /// origin share a sentence.
    pub fn notes(&self) -> Vec<String> {
        let origin = |count: &Count| provenance::source(&count.provenance);
        let note = |alike: &[Count]| {
            let first = alike[0].puzzle.n();
            let last = alike[alike.len() - 1].puzzle.n();
            let sizes = if first == last {
                format!("The count of n = {first} was")
            } else {
                format!("The counts of n = {first} to {last} were")
            };
            escape::line(&format!("{sizes} {}.", origin(&alike[0])))
        };
        self.finished.chunk_by(|a, b| origin(a) == origin(b)).map(note).collect()
    }

    /// Returns whether any of the work was read from a journal.
    pub fn any_from_journals(&self) -> bool {
        self.finished.iter().any(|count| count.provenance.source != Source::Computed)
    }

    /// Writes the notes after a Markdown table, if any work was read from a journal. Writes
    /// nothing in the other formats.
    pub fn write_notes(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        if format == Format::Markdown && self.any_from_journals() {
            writeln!(out, "\n{}", escape::markdown(&self.notes().join(" ")))?;
        }
        Ok(())
    }

    /// Writes the table as LaTeX. A page is too narrow for the published counts as well, so the
    /// caption says whether they match.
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
            let gpus = count.provenance.gpus();
            (gpus > 0).then(|| gpus.to_string())
        });

        let mut caption = vec!["Solutions of the n-queens problem.".to_owned()];
        caption.extend(self.describe_checks("count", check_of_all));
        caption.extend(self.describe_checks("unique count", check_of_unique));
        caption.extend(self.notes());
        grid.latex(out, &caption.join(" "))
    }

    /// Returns sentences that say which figures of one column match the published figures. `noun`
    /// is what the sentences call a figure, and `check_of` gives the result for one row.
    fn describe_checks(&self, noun: &str, check_of: fn(&Count) -> Option<Check>) -> Vec<String> {
        let mut sentences = Vec::new();
        for check in [Check::Mismatch, Check::Match, Check::Unpublished] {
            let alike = self.finished.iter().filter(|count| check_of(count) == Some(check));
            let sizes: Vec<u64> = alike.map(|count| count.puzzle.n().into()).collect();
            if sizes.is_empty() {
                continue;
            }
            let listed = units::ranges(&sizes);
            sentences.push(match check {
                Check::Match if sizes.len() == self.finished.len() => {
                    format!("Every {noun} matches the published one.")
                }
                Check::Match => format!("The {noun} matches the published one for n = {listed}."),
                Check::Mismatch => format!("MISMATCH: the {noun} is wrong for n = {listed}."),
                _ => format!("No {noun} is published for n = {listed}."),
            });
        }
        sentences
    }
}

impl Results for Counts {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        let Some(format) = format.row_format() else { return self.write_latex(out) };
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
                // The time axis is logarithmic, so a time must not be zero.
                seconds: Spread::of([elapsed.as_secs_f64().max(1e-6)]),
                is_estimate: false,
            }
        };
        Chart::of_times(&self.notes(), &self.finished.iter().map(point).collect::<Vec<_>>())
    }
}
