//! A finished table for people to read, as text, Markdown or LaTeX.

use std::io::{self, Write};

use super::{escape, names};

/// The characters on a line of a terminal, and about those of small type on a line of LaTeX's `article`.
const TERMINAL_LINE: usize = 80;
const LATEX_LINE: usize = 72;
/// A column of names is never cut to fewer characters than this.
const NARROWEST: usize = 8;

/// Whether a column has names or figures.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Set to the left, and shortened if the other columns need the room.
    Name,
    /// Set to the right.
    Figure,
}

/// Columns of plain text, each of which starts with its heading.
#[derive(Default)]
pub struct Grid(Vec<(Kind, Vec<String>)>);

impl Grid {
    /// Adds a column, unless every cell is `None`. In a column that stays, such a cell is a dash.
    pub fn column(
        &mut self,
        heading: &str,
        kind: Kind,
        cells: impl IntoIterator<Item = Option<String>>,
    ) {
        let cells: Vec<Option<String>> = cells.into_iter().collect();
        if cells.iter().any(Option::is_some) {
            let cells = cells.into_iter().map(|cell| cell.unwrap_or("-".to_owned()));
            self.0.push((kind, [heading.to_owned()].into_iter().chain(cells).collect()));
        }
    }

    /// Each line, the headings first, with its cells made by `cell` and joined by `separator`.
    fn lines(&self, separator: &str, cell: impl Fn(usize, &str) -> String) -> Vec<String> {
        let line = |row: usize| {
            let cells = self.0.iter().enumerate().map(|(at, (_, cells))| cell(at, &cells[row]));
            cells.collect::<Vec<_>>().join(separator)
        };
        (0..self.0.first().map_or(0, |(_, cells)| cells.len())).map(line).collect()
    }

    /// The characters that each column needs.
    fn natural_widths(&self) -> Vec<usize> {
        let longest = |cells: &[String]| cells.iter().map(|cell| cell.chars().count()).max();
        self.0.iter().map(|(_, cells)| longest(cells).unwrap_or(0)).collect()
    }

    /// The characters that each column gets on a line of so many, with two between columns. Only names give way.
    fn widths(&self, line: usize) -> Vec<usize> {
        let mut widths = self.natural_widths();
        while widths.iter().map(|width| width + 2).sum::<usize>() > line + 2
            && let Some(widest) = (0..widths.len())
                .filter(|&at| self.0[at].0 == Kind::Name && widths[at] > NARROWEST)
                .max_by_key(|&at| widths[at])
        {
            widths[widest] -= 1;
        }
        widths
    }

    /// Writes it in 80 columns, if shortening its names can make it fit.
    pub fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let widths = self.widths(TERMINAL_LINE);
        let cell = |at: usize, cell: &str| {
            let ((kind, cells), width) = (&self.0[at], widths[at]);
            match kind {
                Kind::Name => {
                    let others = cells[1..].iter().map(String::as_str);
                    format!("{:width$}", escape::line(&names::shortened(cell, others, width)))
                }
                Kind::Figure => format!("{cell:>width$}"),
            }
        };
        self.lines("  ", cell).iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }

    /// Writes it as a table of Markdown.
    pub fn markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut lines = self.lines(" | ", |_, cell| escape::markdown(cell));
        let rules = self.0.iter().map(|(kind, _)| if *kind == Kind::Name { "---" } else { "--:" });
        lines.insert(lines.len().min(1), rules.collect::<Vec<_>>().join(" | "));
        lines.iter().try_for_each(|line| writeln!(out, "| {line} |"))
    }

    /// Writes it as a floating table of LaTeX, with this `caption`.
    pub fn latex(&self, out: &mut dyn Write, caption: &str) -> io::Result<()> {
        let (widths, natural_widths) = (self.widths(LATEX_LINE), self.natural_widths());
        let lines = self.lines(" & ", |at, cell| match cell {
            "n" => "$n$".to_owned(),
            "-" => "--".to_owned(),
            _ if self.0[at].0 == Kind::Figure => latex_figure(cell),
            _ if widths[at] == natural_widths[at] => escape::latex(cell),
            // A name in a paper must be whole, so it is wrapped. A character is about half an em wide.
            _ => format!(
                r"\parbox[t]{{{}em}}{{\raggedright {}\strut}}",
                widths[at] as f64 / 2.0,
                escape::latex(cell)
            ),
        });
        let Some((headings, rows)) = lines.split_first() else { return Ok(()) };
        let alignments: String =
            self.0.iter().map(|(kind, _)| if *kind == Kind::Name { 'l' } else { 'r' }).collect();
        writeln!(out, r"% This table needs \usepackage{{booktabs}}.")?;
        writeln!(out, "\\begin{{table}}\n\\centering\\small")?;
        writeln!(out, "\\caption{{{}}}\n\\smallskip", escape::latex(caption))?;
        writeln!(out, "\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}")?;
        writeln!(out, "\\toprule\n{headings} \\\\\n\\midrule")?;
        rows.iter().try_for_each(|row| writeln!(out, "{row} \\\\"))?;
        writeln!(out, "\\bottomrule\n\\end{{tabular}}\n\\end{{table}}")
    }
}

/// A figure for LaTeX. A whole number of five digits or more has a thin space between its thousands.
fn latex_figure(figure: &str) -> String {
    if figure.len() < 5 || !figure.bytes().all(|byte| byte.is_ascii_digit()) {
        return escape::latex(figure);
    }
    let groups = figure.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(r"\,")
}
