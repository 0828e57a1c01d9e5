//! Writes the results of `table` and `bench` to stdout, to export files and as a chart.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::chart::{Chart, svg_path};
use super::file::{self, Destination};
use super::table::Format;
use crate::cli::failure::Outcome;

/// The values of `--format` for `table` and `bench`, which add LaTeX to those of [`Format`].
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
}

impl ExportFormat {
    /// Returns the equivalent format for writing row by row, or `None` for LaTeX, which can only
    /// be written as a complete table.
    pub fn row_format(self) -> Option<Format> {
        match self {
            Self::Text => Some(Format::Text),
            Self::Json => Some(Format::Json),
            Self::Csv => Some(Format::Csv),
            Self::Markdown => Some(Format::Markdown),
            Self::Latex => None,
        }
    }
}

/// Results that can be written in every format, and drawn as a chart.
pub trait Results {
    /// Writes the results to `out` in `format`.
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()>;

    /// Draws the results as a chart.
    fn chart(&self) -> Chart;
}

/// The flags that say where results go.
#[derive(clap::Args)]
pub struct Exports {
    /// Print the results in this format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ExportFormat,

    /// Also write the results to this file as JSON. For any of these files, - means stdout
    #[arg(long, value_name = "FILE")]
    export_json: Option<PathBuf>,

    /// Also write the results to this file as CSV
    #[arg(long, value_name = "FILE")]
    export_csv: Option<PathBuf>,

    /// Also write the results to this file as Markdown
    #[arg(long, value_name = "FILE")]
    export_markdown: Option<PathBuf>,

    /// Also write the results to this file as a LaTeX table
    #[arg(long, value_name = "FILE")]
    export_latex: Option<PathBuf>,

    /// Draw the results as a chart in this SVG file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_path))]
    chart: Option<PathBuf>,
}

impl Exports {
    /// Yields the path of each requested file and its format, which is `None` for the chart.
    fn files(&self) -> impl Iterator<Item = (&Path, Option<ExportFormat>)> {
        let all = [
            (&self.export_json, Some(ExportFormat::Json)),
            (&self.export_csv, Some(ExportFormat::Csv)),
            (&self.export_markdown, Some(ExportFormat::Markdown)),
            (&self.export_latex, Some(ExportFormat::Latex)),
            (&self.chart, None),
        ];
        all.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// Returns the paths of the requested files.
    pub fn paths(&self) -> Vec<&Path> {
        self.files().map(|(path, _)| path).collect()
    }

    /// Fails if a requested file cannot be written, or is one of `inputs`. Commands call this
    /// before they do any work.
    pub fn check(&self, inputs: &[PathBuf]) -> Outcome {
        file::check(&self.paths(), inputs)
    }

    /// Returns the format in which to print the results. Returns `None` in place of text if an
    /// export goes to stdout, so that another program can parse that export.
    pub fn stdout_format(&self) -> Option<ExportFormat> {
        let is_taken = self.files().any(|(path, _)| Destination::of(path) == Destination::Stdout);
        if is_taken && self.format == ExportFormat::Text { None } else { Some(self.format) }
    }

    /// Writes the requested files, and prints the results if `to_print` gives a format.
    ///
    /// The results may have taken hours, so every output is attempted before the first failure is
    /// returned. Pipes come last, because a pipe without a reader blocks.
    pub fn save(&self, results: &dyn Results, to_print: Option<ExportFormat>) -> Outcome {
        let (files, streams): (Vec<_>, Vec<_>) =
            self.files().partition(|(path, _)| Destination::of(path) == Destination::File);
        let stdout = to_print.map(|format| (Path::new("-"), Some(format)));
        let mut outcome = Ok(());
        for (path, format) in files.into_iter().chain(stdout).chain(streams) {
            let written = file::write(path, |out| match format {
                Some(format) => results.write(out, format),
                None => out.write_all(results.chart().svg().as_bytes()),
            });
            outcome = outcome.and(written);
        }
        outcome
    }
}
