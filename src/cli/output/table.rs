//! Writes rows of named fields as text, JSON, CSV or Markdown, one row at a time.

use std::fmt::Display;
use std::io::{self, Write};

use clap::ValueEnum;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{escape, units};

/// The values of `--format` for the commands that print rows of figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

/// A field to show in text and Markdown. JSON and CSV always have every field.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    field: &'a str,
    heading: &'a str,
    /// The minimum width of the column in text.
    width: usize,
}

impl<'a> Column<'a> {
    /// Creates a column whose heading is the name of its `field`.
    pub fn new(field: &'a str, width: usize) -> Self {
        Self { field, heading: field, width }
    }

    /// Replaces the column's heading.
    pub fn headed(self, heading: &'a str) -> Self {
        Self { heading, ..self }
    }
}

impl<'a> From<(&'a str, usize)> for Column<'a> {
    fn from((field, width): (&'a str, usize)) -> Self {
        Self::new(field, width)
    }
}

/// A field that is serialised as a string. Exact counts use it because they can exceed 2^53, above
/// which many JSON parsers round.
#[derive(Clone, Copy)]
pub struct AsText<T>(pub T);

impl<T: Display> Serialize for AsText<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// A writer that prints each row at once. All of its rows must have the same fields.
pub struct Table<'a, W: Write> {
    out: W,
    format: Format,
    /// The columns of text and Markdown. If there are none, every field is shown.
    columns: &'a [Column<'a>],
    /// Whether JSON is written as one array, rather than as an object on each line.
    is_array: bool,
    /// Whether no row has been written yet.
    is_empty: bool,
}

impl<'a, W: Write> Table<'a, W> {
    /// Creates a table that is one array in JSON. [`Table::finish`] closes the array.
    pub fn array(out: W, format: Format, columns: &'a [Column<'a>]) -> Self {
        Self { out, format, columns, is_array: true, is_empty: true }
    }

    /// Creates a table in which each row of JSON is a separate object on its own line.
    pub fn single(out: W, format: Format) -> Self {
        Self { out, format, columns: &[], is_array: false, is_empty: true }
    }

    /// Writes `text` if the format is text, and otherwise writes `row`.
    pub fn row_or_text(&mut self, row: &impl Serialize, text: impl Display) -> io::Result<()> {
        if self.format != Format::Text {
            return self.row(row);
        }
        writeln!(self.out, "{text}")?;
        self.out.flush()
    }

    /// Writes a row. The first row is preceded by the headings.
    pub fn row(&mut self, row: &impl Serialize) -> io::Result<()> {
        let row = serde_json::to_value(row)?;
        let is_first = self.is_empty;
        self.is_empty = false;
        let columns = self.columns_of(&row);
        let cells = |format: fn(&Value) -> String| {
            columns.iter().map(|column| format(&row[column.field])).collect()
        };
        let mut lines: Vec<Vec<String>> = Vec::new();
        if is_first {
            lines.push(columns.iter().map(|column| column.heading.to_owned()).collect());
        }
        match self.format {
            Format::Json if self.is_array => {
                write!(self.out, "{}\n  {row}", if is_first { "[" } else { "," })?
            }
            Format::Json => writeln!(self.out, "{row}")?,
            Format::Csv => {
                lines.push(cells(|value| escape::csv(&unquoted(value))));
                // The crate's error type would hide a closed pipe, so the crate writes to memory.
                let mut csv = csv::Writer::from_writer(Vec::new());
                lines.iter().try_for_each(|line| csv.write_record(line))?;
                self.out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)?;
            }
            Format::Markdown => {
                if is_first {
                    lines.push(vec!["--:".to_owned(); columns.len()]);
                }
                lines.push(cells(|value| escape::markdown(&rounded(value))));
                lines.iter().try_for_each(|line| writeln!(self.out, "| {} |", line.join(" | ")))?;
            }
            Format::Text => {
                lines.push(cells(|value| escape::line(&rounded(value))));
                let pad = |(cell, column): (&String, &Column<'_>)| {
                    format!("{cell:>width$}", width = column.width)
                };
                for line in lines {
                    let padded: Vec<String> = line.iter().zip(&columns).map(pad).collect();
                    writeln!(self.out, "{}", padded.join("  "))?;
                }
            }
        }
        self.out.flush()
    }

    /// Returns the columns in which `row` is written in the table's format.
    fn columns_of<'row>(&self, row: &'row Value) -> Vec<Column<'row>>
    where
        'a: 'row,
    {
        if matches!(self.format, Format::Text | Format::Markdown) && !self.columns.is_empty() {
            let fit_heading = |&column: &Column<'a>| Column {
                width: column.width.max(column.heading.len()),
                ..column
            };
            return self.columns.iter().map(fit_heading).collect();
        }
        let names = row.as_object().into_iter().flat_map(|fields| fields.keys());
        names.map(|name| Column::new(name, 0)).collect()
    }

    /// Ends a table that [`Table::array`] created, which may have no rows.
    pub fn finish(mut self) -> io::Result<()> {
        if self.format == Format::Json {
            writeln!(self.out, "{}", if self.is_empty { "[]" } else { "\n]" })?;
        }
        self.out.flush()
    }

    /// Writes all of `rows`, and ends the table.
    pub fn all(mut self, rows: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
        rows.into_iter().try_for_each(|row| self.row(&row))?;
        self.finish()
    }
}

/// Formats `value` for CSV. A string has no quotes, and null is empty.
fn unquoted(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Formats `value` for people to read. A float is rounded, and null is a dash.
fn rounded(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::Number(number) if number.is_f64() => {
            units::figure(number.as_f64().unwrap_or_default())
        }
        other => unquoted(other),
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
    fn a_name_is_escaped_in_every_format() {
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
