//! Writes a complete table as text, Markdown or LaTeX, with its columns fitted to the page.
//! [`Table`](super::table::Table) is for rows that must be printed as they arrive.

use std::io::{self, Write};

use super::{escape, names};

/// The width of a terminal, in characters.
const TERMINAL_WIDTH: usize = 80;
/// The approximate width of a page of LaTeX's class `article`, in characters of small type.
const LATEX_WIDTH: usize = 72;
/// A column of names is never narrowed to fewer characters than this.
const MIN_NAME_WIDTH: usize = 8;

/// The kind of content in a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Names, which are aligned left, and shortened if the other columns need the room.
    Name,
    /// Figures, which are aligned right and never shortened.
    Figure,
}

/// A table of unescaped text, which is built one column at a time.
#[derive(Default)]
pub struct Grid {
    columns: Vec<Column>,
}

struct Column {
    kind: Kind,
    /// The heading, followed by the cell of each row.
    cells: Vec<String>,
}

impl Grid {
    /// Adds a column, unless all of its cells are `None`. Otherwise a `None` is shown as a dash.
    pub fn column(
        &mut self,
        heading: &str,
        kind: Kind,
        cells: impl IntoIterator<Item = Option<String>>,
    ) {
        let cells: Vec<Option<String>> = cells.into_iter().collect();
        if cells.iter().any(Option::is_some) {
            let cells = cells.into_iter().map(|cell| cell.unwrap_or("-".to_owned()));
            let cells = [heading.to_owned()].into_iter().chain(cells).collect();
            self.columns.push(Column { kind, cells });
        }
    }

    /// Returns the line of headings and a line for each row. `format_cell` is given the index of
    /// the column and the text of the cell.
    fn lines(&self, separator: &str, format_cell: impl Fn(usize, &str) -> String) -> Vec<String> {
        let line = |row: usize| {
            let columns = self.columns.iter().enumerate();
            let cells = columns.map(|(index, column)| format_cell(index, &column.cells[row]));
            cells.collect::<Vec<_>>().join(separator)
        };
        let line_count = self.columns.first().map_or(0, |column| column.cells.len());
        (0..line_count).map(line).collect()
    }

    /// Returns the width of the longest cell in each column.
    fn natural_widths(&self) -> Vec<usize> {
        let longest = |column: &Column| column.cells.iter().map(|cell| cell.chars().count()).max();
        self.columns.iter().map(|column| longest(column).unwrap_or(0)).collect()
    }

    /// Returns the width of each column on a line of `line_width` characters, with two spaces
    /// between columns. The widest column of names is narrowed until the table fits, if it can.
    fn fitted_widths(&self, line_width: usize) -> Vec<usize> {
        let mut widths = self.natural_widths();
        while widths.iter().map(|width| width + 2).sum::<usize>() > line_width + 2 {
            let can_narrow = |&index: &usize| {
                self.columns[index].kind == Kind::Name && widths[index] > MIN_NAME_WIDTH
            };
            let widest = (0..widths.len()).filter(can_narrow).max_by_key(|&index| widths[index]);
            let Some(widest) = widest else { break };
            widths[widest] -= 1;
        }
        widths
    }

    /// Writes the table as text, and shortens names where necessary to fit a terminal.
    pub fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let widths = self.fitted_widths(TERMINAL_WIDTH);
        let lines = self.lines("  ", |index, cell| {
            let Column { kind, cells } = &self.columns[index];
            let width = widths[index];
            match kind {
                Kind::Name => {
                    let others = cells[1..].iter().map(String::as_str);
                    format!("{:width$}", escape::line(&names::shortened(cell, others, width)))
                }
                Kind::Figure => format!("{cell:>width$}"),
            }
        });
        lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }

    /// Writes the table as Markdown.
    pub fn markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut lines = self.lines(" | ", |_, cell| escape::markdown(cell));
        let alignment = |column: &Column| if column.kind == Kind::Name { "---" } else { "--:" };
        let alignments: Vec<&str> = self.columns.iter().map(alignment).collect();
        lines.insert(lines.len().min(1), alignments.join(" | "));
        lines.iter().try_for_each(|line| writeln!(out, "| {line} |"))
    }

    /// Writes the table as a LaTeX float with the given `caption`.
    pub fn latex(&self, out: &mut dyn Write, caption: &str) -> io::Result<()> {
        let widths = self.fitted_widths(LATEX_WIDTH);
        let natural_widths = self.natural_widths();
        let lines = self.lines(" & ", |index, cell| match cell {
            "n" => "$n$".to_owned(),
            "-" => "--".to_owned(),
            _ if self.columns[index].kind == Kind::Figure => latex_figure(cell),
            _ if widths[index] == natural_widths[index] => escape::latex(cell),
            // A paper needs the whole name, so it is wrapped. A character is about half an em wide.
            _ => format!(
                r"\parbox[t]{{{}em}}{{\raggedright {}\strut}}",
                widths[index] as f64 / 2.0,
                escape::latex(cell)
            ),
        });
        let Some((headings, rows)) = lines.split_first() else { return Ok(()) };
        let alignment = |column: &Column| if column.kind == Kind::Name { 'l' } else { 'r' };
        let alignments: String = self.columns.iter().map(alignment).collect();
        writeln!(out, r"% This table needs \usepackage{{booktabs}}.")?;
        writeln!(out, "\\begin{{table}}\n\\centering\\small")?;
        writeln!(out, "\\caption{{{}}}\n\\smallskip", escape::latex(caption))?;
        writeln!(out, "\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}")?;
        writeln!(out, "\\toprule\n{headings} \\\\\n\\midrule")?;
        rows.iter().try_for_each(|row| writeln!(out, "{row} \\\\"))?;
        writeln!(out, "\\bottomrule\n\\end{{tabular}}\n\\end{{table}}")
    }
}

/// Formats a figure for LaTeX. A whole number of five or more digits gets thin spaces as thousands
/// separators.
fn latex_figure(figure: &str) -> String {
    if figure.len() < 5 || !figure.bytes().all(|byte| byte.is_ascii_digit()) {
        return escape::latex(figure);
    }
    let groups = figure.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(r"\,")
}
