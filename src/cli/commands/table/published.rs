//! The output of `table --published`, which quotes the published counts and computes nothing.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use queens::published::{self, Published};
use serde::Serialize;

use crate::cli::output::chart::Chart;
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::grid::{Grid, Kind};
use crate::cli::output::table::{AsText, Column, Table};

/// The note that keeps a reader from taking the quoted counts for computed ones.
pub const NOTE: &str =
    "These counts are quoted, not computed. The unique counts are from OEIS A002562.";

/// The published counts of a range of sizes.
pub struct PublishedTable(Vec<Published>);

#[derive(Serialize)]
struct Row {
    n: u32,
    published: AsText<u128>,
    published_unique: Option<AsText<u128>>,
    status: &'static str,
    source: &'static str,
}

impl PublishedTable {
    pub fn new(sizes: RangeInclusive<u32>) -> Self {
        Self(published::all().filter(|row| sizes.contains(&row.n)).collect())
    }

    fn write_latex(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut grid = Grid::default();
        let mut add = |heading: &str, cell: fn(&Published) -> Option<String>| {
            grid.column(heading, Kind::Figure, self.0.iter().map(cell));
        };
        add("n", |row| Some(row.n.to_string()));
        add("All solutions", |row| Some(row.solutions.to_string()));
        add("Unique solutions", |row| Some(row.unique?.to_string()));

        let mut caption = "Published solutions of the n-queens problem.".to_owned();
        for rows in self.0.chunk_by(|a, b| a.source == b.source) {
            caption += &format!(" From n = {}: {}.", rows[0].n, rows[0].source);
        }
        grid.latex(out, &format!("{caption} {NOTE}"))
    }
}

impl Results for PublishedTable {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        let Some(format) = format.row_format() else { return self.write_latex(out) };
        let rows = self.0.iter().map(|row| Row {
            n: row.n,
            published: AsText(row.solutions),
            published_unique: row.unique.map(AsText),
            status: "not computed",
            source: row.source,
        });
        let columns =
            [("n", 2), ("published", 20), ("published_unique", 17), ("status", 12), ("source", 0)];
        Table::array(out, format, &columns.map(Column::from)).all(rows)
    }

    /// Returns an empty chart. It is never written, because `--published` conflicts with `--chart`.
    fn chart(&self) -> Chart {
        Chart::of_times(&[], &[])
    }
}
