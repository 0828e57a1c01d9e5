//! The outputs of `table` and `bench`: stdout, the exports and the chart.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::chart::{Chart, svg_path};
use super::file::{self, Destination};
use super::table::Format;
use crate::cli::failure::Outcome;

/// The values of `--format` for results that may go into a paper.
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
    /// The same format as one that is written row by row. LaTeX is written only whole.
    pub fn by_rows(self) -> Option<Format> {
        match self {
            Self::Text => Some(Format::Text),
            Self::Json => Some(Format::Json),
            Self::Csv => Some(Format::Csv),
            Self::Markdown => Some(Format::Markdown),
            Self::Latex => None,
        }
    }
}

/// Results that can be written in every format, and drawn.
pub trait Results {
    /// Writes all of them.
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()>;

    /// Draws them.
    fn chart(&self) -> Chart;
}

/// The flags that say where results go.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Exports {
    /// Format of stdout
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

    /// Draw the results to this SVG file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_path))]
    chart: Option<PathBuf>,
}

impl Exports {
    /// Each file that was asked for, with its format. The chart has none.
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

    /// The paths of the files that were asked for.
    pub fn paths(&self) -> Vec<&Path> {
        self.files().map(|(path, _)| path).collect()
    }

    /// Lets a bad path fail before any work is done. No output may be one of the `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Outcome {
        file::check(&self.paths(), inputs)
    }

    /// The format of stdout. An export to stdout takes the place of the text, so that a program can read it.
    pub fn stdout_format(&self) -> Option<ExportFormat> {
        let is_taken = self.files().any(|(path, _)| Destination::of(path) == Destination::Stdout);
        Some(self.format).filter(|&format| !is_taken || format != ExportFormat::Text)
    }

    /// Writes the files, and stdout in the format that is still `to_print`. Hours may have gone into the results, so
    /// no output's failure keeps them from the others. Pipes come last, since they may have no reader.
    pub fn save(&self, results: &dyn Results, to_print: Option<ExportFormat>) -> Outcome {
        let save = |(path, format): (&Path, Option<ExportFormat>)| {
            file::write(path, |out| match format {
                Some(format) => results.write(out, format),
                None => out.write_all(results.chart().svg().as_bytes()),
            })
        };
        let (files, streams): (Vec<_>, Vec<_>) =
            self.files().partition(|(path, _)| Destination::of(path) == Destination::File);
        let printed = to_print.map(|format| (Path::new("-"), Some(format)));
        let outcomes: Vec<Outcome> =
            files.into_iter().chain(printed).chain(streams).map(save).collect();
        outcomes.into_iter().collect()
    }
}
