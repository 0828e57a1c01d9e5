//! Giving a verdict on a board whose parts have all been read.
//!
//! A guess about the notation must never make a board invalid. If a board is not a solution and
//! another reading of it is, the result is an error that names the `--notation` to give.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::chatter::{self, Extent, LABEL, MARKS, has_usual_symbols};
use crate::base::Square;
use crate::board::read::columns::{self, is_solution};
use crate::board::read::grid::{QUEENS, Row};
use crate::board::read::lexer::Outcome;
use crate::board::read::reading::Reading;
use crate::board::read::squares::{self, Style, WrittenSquare};
use crate::board::{Board, Checked};

/// The most squares that one board may name.
pub(super) const MAX_SQUARES: usize = 1 << 24;

/// The verdicts so far, and the facts from earlier input that later verdicts depend on.
#[derive(Default)]
pub(super) struct Judge {
    pub(super) reading: Option<Reading>,
    /// The size that the input stated last.
    pub(super) size: Option<u32>,
    /// The number of boards that have been judged.
    pub(super) boards: u64,
    /// The verdicts that the caller has not taken yet. The last may be an error.
    pub(super) verdicts: VecDeque<Outcome<Checked>>,
    /// The first thousand lines that are no part of a board.
    pub(super) skipped: BTreeSet<u64>,
}

impl Judge {
    pub(super) fn skip(&mut self, line: u64) {
        if self.skipped.len() < 1000 {
            self.skipped.insert(line);
        }
    }

    fn add(&mut self, verdict: Checked) {
        self.boards += 1;
        self.verdicts.push_back(Ok(verdict));
    }

    /// Judges a list of columns that starts at `line`.
    pub(super) fn columns(&mut self, line: u64, mut list: Vec<u32>, extent: Extent) -> Outcome<()> {
        list.drain(..usize::from(self.reading == Some(Reading::Numbered)));
        let n = list.len() as u32;
        let origin = columns::origin(&list);
        let is_valid = columns::are_compatible(&list, origin);
        let is_guess = self.reading.is_none();
        if !is_valid {
            if is_guess && let Some(doubt) = other_reading(&list, extent) {
                bail!(line, "{doubt}");
            }
            match columns::first_off_board(&list, origin) {
                Some(_) if is_guess && n < 3 => {
                    self.skip(line);
                    return Ok(());
                }
                Some(queen) => bail!(line, "{}", columns::off_board_message(queen, n, origin)),
                None if is_guess && extent == Extent::Guessed => bail!(
                    line,
                    "a queen is off the board or under attack, unless the list starts or ends elsewhere: --notation columns or wrapped settles it"
                ),
                None => {}
            }
        }
        for column in &mut list {
            *column -= origin;
        }
        let board = Board { columns: list };
        let attack = if is_valid { None } else { board.conflict() };
        self.add(Checked::of_board(line, board, attack));
        Ok(())
    }

    /// Judges `numbers` that have a line each. They are the columns of one board, unless each is a
    /// board with a digit for each row, or the size of such a board.
    pub(super) fn number_lines(&mut self, line: u64, numbers: Vec<u32>) -> Outcome<()> {
        let mut boards = Vec::new();
        for (index, &number) in numbers.iter().enumerate() {
            let next = numbers.get(index + 1).and_then(|&next| chatter::digit_columns(next));
            let board = if number == 1 { Some(vec![1]) } else { chatter::digit_columns(number) };
            match board {
                _ if next.is_some_and(|next| next.len() == number as usize) => {}
                Some(board) => boards.push((line + index as u64, board)),
                None => return self.columns(line, numbers, Extent::Line),
            }
        }
        boards.into_iter().try_for_each(|(line, board)| self.columns(line, board, Extent::Line))
    }

    /// Judges a list of squares that starts at `line`.
    pub(super) fn squares(&mut self, line: u64, list: &[WrittenSquare]) -> Outcome<()> {
        let may_be_board =
            |it: &WrittenSquare| it.style == Style::Bare && it.row.max(it.column) <= 2;
        if self.reading.is_none() && !list.is_empty() && list.iter().all(may_be_board) {
            let mut boards = list.iter().map(|it| (it.line, vec![it.row, it.column]));
            return boards.try_for_each(|(line, board)| self.columns(line, board, Extent::Line));
        }
        let count = list.len() as u32;
        let is_complete = squares::are_complete(list);
        let is_board = match list.first() {
            None => false,
            // A puzzle is a board only if each of its rows has a given queen.
            Some(first) if first.style == Style::Given => {
                self.size.map_or(is_complete && count > 3, |n| n == count)
            }
            // One pair by itself is more likely a time or the shape of an array than a board.
            Some(_) => is_complete || count > 1,
        };
        if !is_board {
            self.skip(line);
            return Ok(());
        }
        let n = self.size.filter(|&n| !is_complete && n as usize <= MAX_SQUARES).unwrap_or(count);
        let origin = self.reading.and_then(Reading::origin).unwrap_or(squares::origin(list));
        let mut queens: Vec<Square> =
            list.iter().map(|square| square.place(n, origin)).collect::<Outcome<_>>()?;
        queens.sort_unstable();
        if let Some(twice) = queens.windows(2).find(|pair| pair[0] == pair[1]) {
            bail!(line, "the square {} is named twice", twice[0]);
        }
        self.add(Checked::of_queens(line, n, &queens));
        Ok(())
    }

    /// Judges a grid that starts at `line`. If it lacks rows, it is chatter unless it looks drawn.
    pub(super) fn grid(&mut self, line: u64, grid: &Grid) -> Outcome<()> {
        let rows = &grid.rows;
        let n = grid.size();
        if rows.len() != n {
            let drawn = || rows.iter().filter(|row| !is_uniform(row));
            if drawn().count() > 1 || n > 3 && drawn().any(has_usual_symbols) {
                bail!(line, "the grid is {n} squares wide, but has {} row(s)", rows.len());
            }
            self.skip(line);
            return Ok(());
        }
        let Some(symbols) = grid.queen_symbols() else {
            bail!(line, "the grid has more than two symbols, and none is Q");
        };
        let mut queens = Vec::new();
        for (index, row) in (0..).zip(rows) {
            let marked = row.squares(|symbol| symbols.contains(symbol)).into_iter();
            let columns =
                marked.filter_map(|(column, _)| column.checked_sub(grid.has_labels.into()));
            // Two queens are enough to show that a row is wrong.
            queens.extend(columns.take(2).map(|column| Square::new(index, column)));
        }
        self.add(Checked::of_queens(line, n as u32, &queens));
        Ok(())
    }
}

/// Describes another reading that makes solutions of `numbers`, if there is one.
fn other_reading(numbers: &[u32], extent: Extent) -> Option<&'static str> {
    if extent != Extent::Brackets && chatter::may_be_numbered(numbers) {
        Some(
            "the first number may be a label, since the rest are a solution: --notation numbered or columns settles it",
        )
    } else if flat_pairs(numbers).is_some_and(|columns| is_solution(&columns)) {
        Some(
            "as columns these are no solution, but as rows and columns alternately they are: --notation columns or squares settles it",
        )
    } else if are_several_solutions(numbers) {
        Some(
            "as one board these are no solution, but as several, with or without their sizes, they are: put each on a line of its own, or give --notation columns",
        )
    } else {
        None
    }
}

/// Returns each row's column, if `numbers` are a row and a column for each of at least four rows.
pub(super) fn flat_pairs(numbers: &[u32]) -> Option<Vec<u32>> {
    let (pairs @ [_, _, _, _, ..], []) = numbers.as_chunks() else { return None };
    let origin = columns::origin(numbers);
    let mut columns = vec![None; pairs.len()];
    for &[row, column] in pairs {
        *columns.get_mut((row - origin) as usize)? = Some(column);
    }
    columns.into_iter().collect()
}

/// Returns whether `numbers` are consecutive solutions: each after its size, or all of one size.
fn are_several_solutions(numbers: &[u32]) -> bool {
    let mut rest = numbers;
    while let [size, after @ ..] = rest
        && let Some((board, after)) = after.split_at_checked(*size as usize)
        && is_solution(board)
    {
        rest = after;
    }
    let largest = numbers.iter().max().map_or(0, |&largest| largest as usize);
    let size = largest + 1 - columns::origin(numbers) as usize;
    let have_one_size =
        size >= 4 && numbers.len().is_multiple_of(size) && numbers.chunks(size).all(is_solution);
    largest >= 4 && rest.is_empty() || have_one_size
}

/// The rows of a grid that have been read so far. There is at least one.
pub(super) struct Grid {
    pub(super) rows: Vec<Row>,
    /// Whether the first column holds labels.
    has_labels: bool,
}

impl Grid {
    pub(super) fn new(row: Row) -> Self {
        Self { has_labels: row.starts_with(LABEL), rows: vec![row] }
    }

    /// Adds `row` to the grid, or drops it if it is a line drawn across the grid. Returns the row if
    /// it starts something else.
    pub(super) fn add(&mut self, row: Row) -> Option<Row> {
        let first = &self.rows[0];
        let shares_symbol = row.symbols().any(|symbol| first.symbols().any(|it| it == symbol));
        let is_drawn = |row| has_usual_symbols(row) && !is_uniform(row);
        if row.width() != first.width() || !(shares_symbol || is_drawn(&row) && is_drawn(first)) {
            return (!is_uniform(&row) || is_uniform(first)).then_some(row);
        }
        self.has_labels |= row.starts_with(LABEL);
        self.rows.push(row);
        None
    }

    /// Returns the number of rows that the whole grid must have.
    pub(super) fn size(&self) -> usize {
        self.rows[0].width() - usize::from(self.has_labels)
    }

    /// Returns the symbols that stand for queens: [`QUEENS`] if the grid has any, and otherwise the
    /// rarer of two symbols. Returns `None` if there are more than two, and some are unusual.
    fn queen_symbols(&self) -> Option<String> {
        if self.rows.iter().any(|row| row.has_any(QUEENS)) {
            return Some(QUEENS.to_owned());
        }
        let mut totals = BTreeMap::<char, u64>::new();
        for &(symbol, len) in self.rows.iter().flat_map(|row| &row.runs) {
            *totals.entry(symbol).or_default() += u64::from(len);
        }
        totals.remove(&LABEL);
        match totals.len() {
            2 => {
                totals.keys().min_by_key(|&c| (totals[c], !MARKS.contains(*c))).map(char::to_string)
            }
            3.. if !self.rows.iter().all(has_usual_symbols) => None,
            _ => Some(MARKS.to_owned()),
        }
    }
}

/// Returns whether `row` repeats one symbol that is not a queen, as a border or a separator does.
fn is_uniform(row: &Row) -> bool {
    row.runs.len() == 1 && !row.has_any(QUEENS) && !row.has_any("1")
}
