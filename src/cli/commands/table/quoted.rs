//! The published table, which is quoted and not computed.

use std::io::{self, Write};

use queens::published::Published;
use serde::Serialize;

use crate::cli::output::chart::Chart;
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::grid::{Grid, Kind};
use crate::cli::output::table::{AsText, Column, Table};

/// What a reader must know of these counts.
pub const NOTE: &str =
    "These counts are quoted, not computed. The unique counts are from OEIS A002562.";

/// Some rows of the published table.
pub struct Quoted(pub Vec<Published>);

#[derive(Serialize)]
struct Row {
    n: u32,
    published: AsText<u128>,
    published_unique: Option<AsText<u128>>,
    status: &'static str,
    source: &'static str,
}

impl Results for Quoted {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        let Some(format) = format.by_rows() else {
            let (mut grid, rows) = (Grid::default(), self.0.iter());
            grid.column("n", Kind::Figure, rows.clone().map(|row| Some(row.n.to_string())));
            grid.column(
                "All solutions",
                Kind::Figure,
                rows.clone().map(|row| Some(row.solutions.to_string())),
            );
            grid.column(
                "Unique solutions",
                Kind::Figure,
                rows.clone().map(|row| Some(row.unique?.to_string())),
            );
            let sources = self.0.chunk_by(|a, b| a.source == b.source);
            let sources: String = sources
                .map(|rows| format!(" From n = {}: {}.", rows[0].n, rows[0].source))
                .collect();
            return grid.latex(
                out,
                &format!("Published solutions of the n-queens problem.{sources} {NOTE}"),
            );
        };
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

    /// Nothing was timed, so `--chart` is refused and this has no points.
    fn chart(&self) -> Chart {
        Chart::of_times(&[], &[])
    }
}
