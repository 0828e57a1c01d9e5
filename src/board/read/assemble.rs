//! Putting boards together from items, and judging them.
//!
//! Some lines mean nothing until later ones are seen. `0 1 0 0` is a row of a grid if three more
//! like it follow, and a lone `4` may be a size, or the first of a column of numbers.

use std::collections::VecDeque;

use super::grid::Row;
use super::item::{self, Item};
use super::lexer::List;
use super::{Checked, Flaw, MAX_CHECK_N, ReadError, unreadable};
use crate::board::board::first_attack;
use crate::board::{Board, Square};

/// The most rows in a grid.
const LARGEST_GRID: u32 = 1 << 16;

#[derive(Default)]
pub(super) struct Assembler {
    ready: VecDeque<Checked>,
    /// The rows so far of a grid.
    rows: Vec<Row>,
    /// The first of those and its line, if it was numbers and so might be a board of its own.
    bits: Option<(u64, Vec<u32>)>,
    /// Numbers that each had a line of their own.
    lone: Vec<u32>,
    /// The cell of its line that the last list began in.
    last_cell: u32,
    /// Where the unfinished grid or column of numbers starts.
    start: u64,
    /// A size that was stated for the next board, and its line.
    stated: Option<(u64, u32)>,
    lists: u64,
    last_line: u64,
    comment_line: u64,
    boards: u64,
    /// The line and size of the last board.
    last_board: (u64, u32),
}

impl Assembler {
    /// The next verdict that is ready.
    pub(super) fn take(&mut self) -> Option<Checked> {
        self.ready.pop_front()
    }

    pub(super) fn add(&mut self, list: List) -> Result<(), ReadError> {
        let line = list.line;
        if line == self.comment_line {
            return Ok(());
        }
        if line > self.last_line + 1 && self.lone.len() > 1 {
            self.end_lone()?;
        }
        // A title may have brackets, which cut it into several lists.
        let first = self.boards == 0 && (self.lists == 0 || line == self.last_line);
        (self.lists, self.last_line) = (self.lists + 1, line);
        let cell = list.layout.cells[0];
        let is_aligned = std::mem::replace(&mut self.last_cell, cell) == cell;
        match item::read(list, first)? {
            Item::Nothing => Ok(()),
            Item::Comment => {
                self.comment_line = line;
                Ok(())
            }
            Item::Lone(value, digits) if digits.len() < 3 || !self.may_be_digits(&digits) => {
                self.add_lone(line, value)
            }
            Item::Lone(_, columns) | Item::Numbers(columns) => self.add_numbers(line, columns),
            Item::LoneOne(_) if is_aligned && !self.lone.is_empty() => self.add_lone(line, 1),
            Item::LoneOne(row) => {
                self.end_lone()?;
                let starts_grid = self.rows.is_empty();
                self.add_row(line, row)?;
                self.bits = starts_grid.then(|| (line, vec![1]));
                Ok(())
            }
            Item::Rows(rows) => {
                self.end_lone()?;
                if self.bits.is_some() && rows.iter().any(|row| row.width != self.rows[0].width) {
                    self.end_grid()?;
                }
                rows.into_iter().try_for_each(|row| self.add_row(line, row))
            }
            Item::Squares(mut queens) => {
                self.end_lone()?;
                self.end_grid()?;
                queens.sort_unstable();
                if let Some(twice) = queens.windows(2).find(|pair| pair[0] == pair[1]) {
                    return unreadable(line, format!("the square {} is named twice", twice[0]));
                }
                self.judge_queens(line, queens.len() as u32, &queens)
            }
        }
    }

    pub(super) fn finish(&mut self) -> Result<(), ReadError> {
        self.end_lone()?;
        self.end_grid()?;
        match self.stated {
            Some((line, n)) => unreadable(line, format!("a lone {n} is not a board")),
            None if self.boards == 0 => {
                unreadable(self.last_line.max(1), "there is no board in the input")
            }
            None => Ok(()),
        }
    }

    /// Whether a lone number could be a board, or a row of a grid, with a digit for each square.
    fn may_be_digits(&self, digits: &[u32]) -> bool {
        let n = digits.len() as u32;
        let follows_its_size = self.lone.is_empty() || self.lone == [n];
        follows_its_size
            && digits.iter().all(|&digit| digit <= n.min(9))
            && (n <= 10 || digits.iter().all(|&digit| digit <= 1))
    }

    fn add_lone(&mut self, line: u64, value: u32) -> Result<(), ReadError> {
        if self.bits.take_if(|(_, numbers)| *numbers == [1]).is_some() {
            // What looked like a grid's first row began a column of numbers.
            self.rows.clear();
            self.lone.push(1);
        }
        self.end_grid()?;
        if self.lone.is_empty() {
            self.start = line;
        }
        if value > MAX_CHECK_N || self.lone.len() == MAX_CHECK_N as usize {
            return unreadable(
                line,
                format!("this is no board within the limit of n = {MAX_CHECK_N}"),
            );
        }
        self.lone.push(value);
        Ok(())
    }

    fn end_lone(&mut self) -> Result<(), ReadError> {
        let (line, lone) = (self.start, std::mem::take(&mut self.lone));
        match lone[..] {
            [] => Ok(()),
            [n] if n > 1 => {
                self.stated = Some((line, n));
                Ok(())
            }
            // Each is the one solution for n = 1.
            _ if lone.iter().all(|&column| column == 1) => {
                (line..).zip(lone).try_for_each(|(line, _)| self.judge_columns(line, vec![1]))
            }
            _ => self.judge_columns(line, lone),
        }
    }

    fn add_numbers(&mut self, line: u64, numbers: Vec<u32>) -> Result<(), ReadError> {
        self.end_lone()?;
        let is_bits = numbers.iter().all(|&number| number <= 1);
        let row = is_bits.then(|| Row::of(numbers.iter().map(|&number| number == 1)));
        match (row, self.rows.first()) {
            (Some(row), Some(first)) if row.width == first.width => self.add_row(line, row),
            // Only a row with one queen among blanks is likelier a grid's than a wrong board.
            (Some(row), _)
                if row.queens.len() < row.width as usize
                    && (3..=LARGEST_GRID).contains(&row.width) =>
            {
                self.end_grid()?;
                self.add_row(line, row)?;
                self.bits = Some((line, numbers));
                Ok(())
            }
            _ => {
                self.end_grid()?;
                self.judge_columns(line, numbers)
            }
        }
    }

    fn add_row(&mut self, line: u64, row: Row) -> Result<(), ReadError> {
        self.bits = None;
        let n = self.rows.first().unwrap_or(&row).width;
        if self.rows.is_empty() {
            self.start = line;
        }
        if n > LARGEST_GRID {
            return unreadable(
                line,
                format!("the grid is wider than the limit of {LARGEST_GRID} squares"),
            );
        }
        if row.width != n {
            return unreadable(
                line,
                format!("a row has {} squares, but the first row of its grid has {n}", row.width),
            );
        }
        self.rows.push(row);
        if self.rows.len() < n as usize {
            return Ok(());
        }
        let rows = (0..).zip(std::mem::take(&mut self.rows));
        let queens: Vec<Square> = rows
            .flat_map(|(at, row)| row.queens.into_iter().map(move |column| Square::new(at, column)))
            .collect();
        self.judge_queens(self.start, n, &queens)
    }

    /// Deals with a grid that will get no more rows.
    fn end_grid(&mut self) -> Result<(), ReadError> {
        let rows = std::mem::take(&mut self.rows);
        match (self.bits.take(), rows.first()) {
            (Some((line, columns)), _) => self.judge_columns(line, columns),
            (None, Some(first)) => unreadable(
                self.start,
                format!("the grid is {} squares wide, but has {} rows", first.width, rows.len()),
            ),
            (None, None) => Ok(()),
        }
    }

    /// Columns count from 0 if one of them is 0.
    fn judge_columns(&mut self, line: u64, mut columns: Vec<u32>) -> Result<(), ReadError> {
        let (n, base) = (columns.len() as u32, u32::from(!columns.contains(&0)));
        if let Some(row) = columns.iter().position(|&column| column - base >= n) {
            let (row, last) = (row + 1, n - 1 + base);
            let advice = if n == 2 { "; write a square as row:column, from 1" } else { "" };
            return unreadable(
                line,
                format!(
                    "the queen of row {row} is off the board: with {n} rows, columns run from {base} to {last}{advice}"
                ),
            );
        }
        columns.iter_mut().for_each(|column| *column -= base);
        let board = Board { columns };
        let verdict = board.conflict().map(Flaw::Attack).map_or(Ok(board), Err);
        self.deliver(Checked { line, n, verdict })
    }

    /// `queens` are in order, on different squares.
    fn judge_queens(&mut self, line: u64, n: u32, queens: &[Square]) -> Result<(), ReadError> {
        let empty_row =
            || (0..n).find(|&row| queens.get(row as usize).is_none_or(|queen| queen.row != row));
        let flaw = first_attack(n, queens.iter().copied())
            .map(Flaw::Attack)
            .or_else(|| empty_row().map(Flaw::EmptyRow));
        let verdict = flaw.map_or_else(
            || Ok(Board { columns: queens.iter().map(|queen| queen.column).collect() }),
            Err,
        );
        self.deliver(Checked { line, n, verdict })
    }

    fn deliver(&mut self, checked: Checked) -> Result<(), ReadError> {
        if let Some((line, n)) = self.stated.take().filter(|&(_, n)| n != checked.n) {
            return unreadable(
                line,
                format!(
                    "a lone {n} is not a board, nor the size of the next, which is {}",
                    checked.n
                ),
            );
        }
        let (line, n) = std::mem::replace(&mut self.last_board, (checked.line, checked.n));
        if line == checked.line && n.min(checked.n) == 1 {
            self.ready.retain(|earlier| earlier.line != line);
            return unreadable(line, "brackets hold one square or number: write it without them");
        }
        self.boards += 1;
        self.ready.push_back(checked);
        Ok(())
    }
}
