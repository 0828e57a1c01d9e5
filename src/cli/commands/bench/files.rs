//! The files that `bench` writes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::chart::Chart;
use crate::cli::failure::{Failure, Outcome};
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

    /// Draw the times, and the speed-up if the threads vary, to this SVG file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_path))]
    chart: Option<PathBuf>,
}

impl Files {
    /// Lets a bad path fail before any timing. None may be one of the `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Outcome {
        for path in [&self.export_json, &self.export_csv, &self.export_markdown, &self.chart]
            .into_iter()
            .flatten()
        {
            if inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
                return Err(Failure::Unusable(format!(
                    "{} is being compared; write to another file",
                    path.display()
                )));
            }
            check_writable(path).map_err(|error| cannot_write(path, &error))?;
        }
        Ok(())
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
            let mut bytes = Vec::new();
            write(&mut bytes, format)
                .and_then(|()| fs::write(path, bytes))
                .map_err(|error| cannot_write(path, &error))?;
        }
        self.chart.iter().try_for_each(|path| {
            fs::write(path, chart.svg()).map_err(|error| cannot_write(path, &error))
        })
    }
}

/// `path`, unless its name promises another kind of picture.
fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let ending = path.extension().unwrap_or_default();
    if ["png", "jpg", "jpeg", "gif", "pdf"].iter().any(|other| ending.eq_ignore_ascii_case(other)) {
        return Err("the chart is SVG, so end its name with .svg");
    }
    Ok(path)
}

/// It changes no old file, and leaves no empty one.
fn check_writable(path: &Path) -> io::Result<()> {
    match File::create_new(path) {
        Ok(_) => fs::remove_file(path),
        Err(_) => File::options().append(true).create(true).open(path).map(drop),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Unusable(format!("cannot write {}: {error}", path.display()))
}
