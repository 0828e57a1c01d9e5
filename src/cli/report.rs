//! Rows of named figures, in each output format.

use std::io::{self, Write};

use clap::ValueEnum;
use serde_json::Value;

use super::units;

/// The values of `--format` for figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

/// A field that text and Markdown show, and its least width in text. JSON and CSV have every field.
pub type Column = (&'static str, usize);

/// Writes rows, which are JSON objects with the same fields, as they come.
pub struct Report<'a, W: Write> {
    out: W,
    format: Format,
    /// With none, every field is shown.
    columns: &'a [Column],
    /// Whether JSON is one array, or else an object on each line.
    array: bool,
    rows: u64,
}

impl<'a, W: Write> Report<'a, W> {
    /// A report that is an array in JSON. It needs [`Report::finish`].
    pub fn table(out: W, format: Format, columns: &'a [Column]) -> Self {
        Self { out, format, columns, array: true, rows: 0 }
    }

    /// A report of rows that each stand alone.
    pub fn single(out: W, format: Format) -> Self {
        Self { out, format, columns: &[], array: false, rows: 0 }
    }

    /// Writes `text` if that is the format, and otherwise `row`.
    pub fn row_or_text(&mut self, row: &Value, text: impl std::fmt::Display) -> io::Result<()> {
        if self.format != Format::Text {
            return self.row(row);
        }
        writeln!(self.out, "{text}")?;
        self.out.flush()
    }

    /// Writes a row, after the headings if it is the first.
    pub fn row(&mut self, row: &Value) -> io::Result<()> {
        let first = self.rows == 0;
        self.rows += 1;
        let fields: Vec<(&str, usize)> = match self.format {
            Format::Text | Format::Markdown if !self.columns.is_empty() => {
                self.columns.iter().map(|&(field, width)| (field, width.max(field.len()))).collect()
            }
            _ => row
                .as_object()
                .into_iter()
                .flatten()
                .map(|(field, _)| (field.as_str(), 0))
                .collect(),
        };
        let format = self.format;
        let line = |cell: &dyn Fn(&str) -> String| {
            let cells = fields.iter().map(|&(field, width)| (cell(field), width));
            match format {
                Format::Csv => cells.map(|(cell, _)| csv(&cell)).collect::<Vec<_>>().join(","),
                Format::Markdown => cells.fold("|".to_owned(), |line, (cell, _)| {
                    format!("{line} {} |", cell.replace('|', "\\|"))
                }),
                _ => cells
                    .map(|(cell, width)| format!("{cell:>width$}"))
                    .collect::<Vec<_>>()
                    .join("  "),
            }
        };
        match format {
            Format::Json if self.array => {
                write!(self.out, "{}\n  {row}", if first { "[" } else { "," })?
            }
            Format::Json => writeln!(self.out, "{row}")?,
            _ => {
                if first {
                    writeln!(self.out, "{}", line(&str::to_owned))?;
                }
                if first && format == Format::Markdown {
                    writeln!(self.out, "{}", line(&|_| "--:".to_owned()))?;
                }
                let cell = if format == Format::Csv { plain } else { rounded };
                writeln!(self.out, "{}", line(&|field| cell(&row[field])))?;
            }
        }
        self.out.flush()
    }

    /// Ends a table, however many rows it got.
    pub fn finish(mut self) -> io::Result<()> {
        if self.format == Format::Json {
            writeln!(self.out, "{}", if self.rows == 0 { "[]" } else { "\n]" })?;
        }
        self.out.flush()
    }

    /// Writes all of a table.
    pub fn all(mut self, rows: impl IntoIterator<Item = Value>) -> io::Result<()> {
        rows.into_iter().try_for_each(|row| self.row(&row))?;
        self.finish()
    }
}

/// A value without JSON's quotes.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A value for people to read.
fn rounded(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::Number(number) if number.is_f64() => {
            units::figure(number.as_f64().unwrap_or_default())
        }
        other => plain(other),
    }
}

/// A CSV field. Text that a spreadsheet would run as a formula gets an apostrophe first.
fn csv(text: &str) -> String {
    let text = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    };
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn written(format: Format) -> String {
        let mut out = Vec::new();
        let columns = [("name", 9), ("time", 0)];
        let rows = [
            json!({"name": "=a|\"b\",c", "time": 1.23456, "more": 7}),
            json!({"name": "d", "time": null, "more": 8}),
        ];
        Report::table(&mut out, format, &columns).all(rows).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn text_stays_text_in_every_format() {
        assert_eq!(written(Format::Text), "     name  time\n =a|\"b\",c  1.23\n        d     -\n");
        assert_eq!(written(Format::Csv), "name,time,more\n\"'=a|\"\"b\"\",c\",1.23456,7\nd,,8\n");
        assert_eq!(
            written(Format::Markdown),
            "| name | time |\n| --: | --: |\n| =a\\|\"b\",c | 1.23 |\n| d | - |\n"
        );
        assert_eq!(
            serde_json::from_str::<Value>(&written(Format::Json)).unwrap()[0]["name"],
            "=a|\"b\",c"
        );
    }
}
