//! The files that `bench` writes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::cli::failure::Outcome;
use crate::cli::output::chart::{Chart, svg_path};
use crate::cli::output::file;
use crate::cli::output::table::Format;

/// The flags that name them.
#[derive(clap::Args)]
pub struct Files {
    /// Also write the results to this file as JSON
    #[arg(long, value_name = "FILE")]
    export_json: Option<PathBuf>,

    /// Also write the results to this file as CSV
    #[arg(long, value_name = "FILE")]
    export_csv: Option<PathBuf>,

    /// Also write the results to this file as Markdown
    #[arg(long, value_name = "FILE")]
    export_markdown: Option<PathBuf>,

    /// Draw the results to this SVG file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_path))]
    chart: Option<PathBuf>,
}

impl Files {
    /// Lets a bad path fail before any timing. None may be one of the `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Outcome {
        file::check(&self.paths(), &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>())
    }

    /// Those that were asked for.
    pub fn paths(&self) -> Vec<&Path> {
        let all = [&self.export_json, &self.export_csv, &self.export_markdown, &self.chart];
        all.into_iter().filter_map(Option::as_deref).collect()
    }

    /// Writes each that was asked for.
    pub fn save(
        &self,
        write: impl Fn(&mut dyn Write, Format) -> io::Result<()>,
        chart: &Chart,
    ) -> Outcome {
        let exports = [
            (&self.export_json, Format::Json),
            (&self.export_csv, Format::Csv),
            (&self.export_markdown, Format::Markdown),
        ];
        for (path, format) in
            exports.into_iter().filter_map(|(path, format)| Some((path.as_ref()?, format)))
        {
            file::write(path, |out| write(out, format))?;
        }
        self.chart.iter().try_for_each(|path| chart.save(path))
    }
}
