//! Rows of named figures, in each output format.

use std::fmt::Display;
use std::io::{self, Write};

use clap::ValueEnum;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{escape, units};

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

/// A field that text and Markdown show. JSON and CSV have every field.
#[derive(Clone, Copy)]
pub struct Column {
    field: &'static str,
    heading: &'static str,
    /// The least width in text.
    width: usize,
}

impl Column {
    /// A column that is headed by the name of its `field`.
    pub fn new(field: &'static str, width: usize) -> Self {
        Self { field, heading: field, width }
    }

    /// The same column under another `heading`.
    pub fn headed(self, heading: &'static str) -> Self {
        Self { heading, ..self }
    }
}

impl From<(&'static str, usize)> for Column {
    fn from((field, width): (&'static str, usize)) -> Self {
        Self::new(field, width)
    }
}

/// A field that is written as a string. Exact counts are, because they pass 2^53.
#[derive(Clone, Copy)]
pub struct AsText<T>(pub T);

impl<T: Display> Serialize for AsText<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Writes rows, which are structs of one type, as they come.
pub struct Table<'a, W: Write> {
    out: W,
    format: Format,
    /// With none, every field is shown.
    columns: &'a [Column],
    /// Whether JSON is one array, or else an object on each line.
    array: bool,
    rows: u64,
}

impl<'a, W: Write> Table<'a, W> {
    /// A table that is an array in JSON. It needs [`Table::finish`].
    pub fn array(out: W, format: Format, columns: &'a [Column]) -> Self {
        Self { out, format, columns, array: true, rows: 0 }
    }

    /// A table of rows that each stand alone.
    pub fn single(out: W, format: Format) -> Self {
        Self { out, format, columns: &[], array: false, rows: 0 }
    }

    /// Writes `text` if that is the format, and otherwise `row`.
    pub fn row_or_text(&mut self, row: &impl Serialize, text: impl Display) -> io::Result<()> {
        if self.format != Format::Text {
            return self.row(row);
        }
        writeln!(self.out, "{text}")?;
        self.out.flush()
    }

    /// Writes a row, after the headings if it is the first.
    pub fn row(&mut self, row: &impl Serialize) -> io::Result<()> {
        let (row, is_first) = (serde_json::to_value(row)?, self.rows == 0);
        self.rows += 1;
        // Each has its name, its heading and its width.
        let fields: Vec<(&str, &str, usize)> = match self.format {
            Format::Text | Format::Markdown if !self.columns.is_empty() => self
                .columns
                .iter()
                .map(|column| {
                    (column.field, column.heading, column.width.max(column.heading.len()))
                })
                .collect(),
            _ => {
                let names = row.as_object().into_iter().flat_map(|fields| fields.keys());
                names.map(|name| (name.as_str(), name.as_str(), 0)).collect()
            }
        };
        let cells = |cell: &dyn Fn(&Value) -> String| {
            fields.iter().map(|(field, ..)| cell(&row[field])).collect()
        };
        let mut lines: Vec<Vec<String>> = Vec::new();
        if is_first {
            lines.push(fields.iter().map(|(_, heading, _)| heading.to_string()).collect());
        }
        match self.format {
            Format::Json if self.array => {
                write!(self.out, "{}\n  {row}", if is_first { "[" } else { "," })?
            }
            Format::Json => writeln!(self.out, "{row}")?,
            Format::Csv => {
                lines.push(cells(&|value| escape::csv(&plain(value))));
                // The crate's own error would hide a closed pipe, so it writes to memory.
                let mut csv = csv::Writer::from_writer(Vec::new());
                lines.iter().try_for_each(|line| csv.write_record(line))?;
                self.out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)?;
            }
            Format::Markdown => {
                lines.extend(is_first.then(|| cells(&|_| "--:".to_owned())));
                lines.push(cells(&|value| escape::markdown(&rounded(value))));
                lines.iter().try_for_each(|line| writeln!(self.out, "| {} |", line.join(" | ")))?;
            }
            Format::Text => {
                lines.push(cells(&|value| escape::line(&rounded(value))));
                for line in lines {
                    let padded = line
                        .iter()
                        .zip(&fields)
                        .map(|(cell, (.., width))| format!("{cell:>width$}"));
                    writeln!(self.out, "{}", padded.collect::<Vec<_>>().join("  "))?;
                }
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
    pub fn all(mut self, rows: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
        rows.into_iter().try_for_each(|row| self.row(&row))?;
        self.finish()
    }
}

/// A value without JSON's quotes.
fn plain(value: &Value) -> String {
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn written(format: Format) -> String {
        let mut out = Vec::new();
        let columns = [("name", 9), ("time", 0)].map(Column::from);
        let rows = [
            json!({"name": "=a|\"b\",c", "time": 1.23456, "more": 7}),
            json!({"name": "d", "time": null, "more": 8}),
        ];
        Table::array(&mut out, format, &columns).all(rows).unwrap();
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
