//! Boards that are drawn: n rows of n symbols, of which `Q` or else the rarer is the queen.

use std::collections::BTreeMap;

use super::row::{LABEL, MARKS, QUEENS, Row};
use super::{Findings, Outcome, unreadable};
use crate::base::Square;

/// The rows so far, and how many of their columns are labels.
pub(super) struct Grid(Vec<Row>, usize);

impl Grid {
    pub(super) fn new(row: Row) -> Self {
        let labels = usize::from(row.0[0].0 == LABEL);
        Self(vec![row], labels)
    }

    /// Takes a row that belongs to it or is a rule across it, and gives any other back.
    pub(super) fn add(&mut self, row: Row) -> Option<Row> {
        let first = &self.0[0];
        let are_drawn = || [&row, first].iter().all(|row| row.is_known() && !row.is_uniform());
        if row.width() != first.width()
            || !(row.symbols().any(|symbol| first.symbols().any(|known| known == symbol))
                || are_drawn())
        {
            return (!row.is_uniform() || first.is_uniform()).then_some(row);
        }
        self.1 |= usize::from(row.0[0].0 == LABEL);
        self.0.push(row);
        None
    }

    pub(super) fn rows(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.rows() + self.1 == self.0[0].width()
    }

    /// Judges it. If it lacks rows, it is text unless it looks drawn.
    pub(super) fn finish(&self, line: u64, out: &mut Findings) -> Outcome<()> {
        let (Self(rows, labels), n) = (self, self.0[0].width() - self.1);
        let drawn = || rows.iter().filter(|row| !row.is_uniform());
        if !self.is_whole() && (drawn().count() > 1 || n > 3 && drawn().any(Row::is_known)) {
            let why = format!("the grid is {n} squares wide, but has {} row(s)", rows.len());
            return unreadable(line, why);
        } else if !self.is_whole() {
            return out.pass_over(line);
        }
        let mut totals = BTreeMap::<char, usize>::new();
        rows.iter()
            .flat_map(|row| &row.0)
            .for_each(|&(c, len)| *totals.entry(c).or_default() += len);
        totals.remove(&LABEL);
        let symbols = match totals.len() {
            _ if rows.iter().any(|row| row.has(QUEENS)) => QUEENS.to_owned(),
            2 => totals
                .keys()
                .min_by_key(|&&c| (totals[&c], !MARKS.contains(c)))
                .into_iter()
                .collect(),
            3.. if !rows.iter().all(Row::is_known) => {
                return unreadable(line, "the grid has more than two symbols, and none is Q");
            }
            _ => MARKS.to_owned(),
        };
        let mut queens = Vec::new();
        for (at, row) in (0..).zip(rows) {
            let (mut start, before) = (0, queens.len());
            for &(symbol, len) in &row.0 {
                // Two queens are enough to show that a row is wrong.
                let room = if symbols.contains(symbol) { before + 2 - queens.len() } else { 0 };
                let columns = (start.max(*labels)..start + len).take(room);
                queens.extend(columns.map(|column| Square::new(at, (column - labels) as u32)));
                start += len;
            }
        }
        out.add_queens(line, n as u32, queens)
    }
}
