//! Joining consecutive lists into boards, and deciding where each board ends.

use super::chatter::{self, Extent, Item};
use super::judge::{Grid, Judge, MAX_SQUARES, flat_pairs};
use crate::board::read::columns;
use crate::board::read::grid::Row;
use crate::board::read::lexer::{End, List, Outcome, tokens};
use crate::board::read::reading::{Form, Reading};
use crate::board::read::squares::{self, Style, WrittenSquare};

/// The largest board that [`check`](super::check) reads. A board of this size takes about 500 MB.
pub const MAX_CHECK_N: u32 = 100_000_000;

/// The board that is being read.
#[derive(Default)]
enum Pending {
    #[default]
    Nothing,
    /// Numbers that have a line each.
    NumberLines(Vec<u32>),
    /// The fragments of one long list of columns.
    Fragments(Vec<u32>),
    /// Columns that continue on the next line, and the size on the line before them, if any.
    Wrapped(Vec<u32>, Option<u32>),
    /// `1 2 3 4`, which is a heading if a grid follows.
    Consecutive(Vec<u32>),
    /// A grid, and the numbers of its first row, which are columns if no second row follows.
    Grid(Grid, Vec<u32>),
    Squares(Vec<WrittenSquare>),
}

#[derive(Default)]
pub(super) struct Assembler {
    pub(super) judge: Judge,
    pending: Pending,
    /// The line where the pending board starts.
    start: u64,
    /// The number of blank lines since `start`.
    blank_lines: usize,
    /// Whether an earlier list on the current line had a token.
    line_has_tokens: bool,
    /// The number of squares, and of other parts of boards, on the current line.
    line_parts: usize,
    /// Whether a grid has ended since the last blank line.
    after_grid: bool,
    /// The style of the pairs in the current brackets, if those hold a puzzle's squares.
    puzzle_style: Option<Style>,
}

impl Assembler {
    /// Takes the next list of the input, and judges any board that it ends.
    pub(super) fn add(&mut self, list: &List) -> Outcome<()> {
        let item = self.in_chosen_notation(chatter::classify(list)?);
        self.line_parts += match &item {
            Item::Chatter => 0,
            Item::Squares(squares) => squares.len(),
            _ => 1,
        };
        self.add_item(item, list)?;

        let is_empty = tokens(&list.text).next().is_none();
        self.line_has_tokens |= !is_empty;
        if list.end == End::Open && !is_empty {
            self.puzzle_style = chatter::puzzle_style(&list.text);
        }
        let ends_line = matches!(list.end, End::Line | End::Input);
        let is_blank_line = ends_line && !self.line_has_tokens;
        let has_no_part = ends_line && self.line_parts == 0;
        let ends_squares =
            ends_line && self.line_parts > 1 || is_empty && list.end == End::Close(b']');
        self.blank_lines += usize::from(is_blank_line);
        let ends_board = match &self.pending {
            Pending::Grid(..) => false,
            Pending::Fragments(_) => list.end != End::Fragment,
            Pending::Squares(list) if ends_squares => squares::are_complete(list),
            // If every square has been followed by a blank line, the list is double-spaced.
            Pending::Squares(list) if is_blank_line => self.blank_lines < list.len(),
            Pending::Consecutive(_) => is_blank_line,
            // A single number may be the size of a board that comes later.
            Pending::NumberLines(numbers) if numbers.len() == 1 => {
                is_blank_line && chatter::digit_columns(numbers[0]).is_some()
            }
            _ => has_no_part,
        };
        if has_no_part && !is_blank_line && !matches!(self.pending, Pending::Grid(..)) {
            self.judge.skip(list.line);
        }
        if ends_line {
            self.line_has_tokens = false;
            self.line_parts = 0;
            self.puzzle_style = None;
            self.after_grid &= !is_blank_line;
        }
        if ends_board || list.end == End::Input { self.finish() } else { Ok(()) }
    }

    /// Returns a value that changes whenever a board grows or ends.
    pub(super) fn progress(&self) -> (u64, usize) {
        let parts = match &self.pending {
            Pending::NumberLines(it) | Pending::Fragments(it) | Pending::Wrapped(it, _) => it.len(),
            Pending::Squares(squares) => squares.len(),
            Pending::Grid(grid, _) => grid.rows.len(),
            Pending::Nothing | Pending::Consecutive(_) => 0,
        };
        // A single part may still turn out to be chatter.
        (self.judge.boards, parts.saturating_sub(1))
    }

    /// Converts `item` to the form that the user has chosen, or else to chatter.
    fn in_chosen_notation(&self, item: Item) -> Item {
        let accepts = |form: Form| form.suits(self.judge.reading);
        match item {
            Item::Rows(_, numbers)
                if !accepts(Form::Grid) && accepts(Form::Columns) && !numbers.is_empty() =>
            {
                Item::Numbers(numbers, Extent::Line)
            }
            Item::Rows(..) if !accepts(Form::Grid) => Item::Chatter,
            Item::Squares(_) if !accepts(Form::Squares) => Item::Chatter,
            Item::Numbers(ref numbers, _) if !accepts(Form::Columns) => {
                let are_pairs = numbers.len() == 2 || flat_pairs(numbers).is_some();
                if are_pairs && accepts(Form::Squares) { item } else { Item::Chatter }
            }
            _ => item,
        }
    }

    fn add_item(&mut self, item: Item, list: &List) -> Outcome<()> {
        let line = list.line;
        match (item, &mut self.pending) {
            (Item::Chatter, _) => {}
            (Item::Size(n), _) => self.judge.size = Some(n),
            // Within a longer list, numbers are columns whatever else they could be.
            (Item::Numbers(more, _) | Item::Rows(_, more), Pending::Fragments(numbers))
                if !more.is_empty() =>
            {
                extend(numbers, &more, line)?;
            }
            (Item::Numbers(more, _) | Item::Rows(_, more), Pending::Wrapped(numbers, size))
                if !more.is_empty() =>
            {
                extend(numbers, &more, line)?;
                let is_complete = match *size {
                    _ if list.end == End::Fragment || self.judge.reading.is_some() => false,
                    Some(n) => numbers.len() >= n as usize,
                    None => columns::fit_board(numbers),
                };
                if is_complete {
                    self.finish()?;
                }
            }
            (Item::Numbers(one, _), Pending::NumberLines(numbers)) if one.len() == 1 => {
                extend(numbers, &one, line)?;
            }
            // `101` is one more number, unless it starts a grid whose size is the only one so far.
            (Item::Rows(rows, one), Pending::NumberLines(numbers))
                if one.len() == 1
                    && !list.text.starts_with([',', ';', '\t'])
                    && (one == [1] || *numbers != [rows[0].width() as u32]) =>
            {
                extend(numbers, &one, line)?;
            }
            // A number that looked like the first row of a grid was the first of several numbers.
            (Item::Numbers(one, _), Pending::Grid(grid, first))
                if one.len() == 1 && first.len() == 1 && grid.rows.len() == 1 =>
            {
                self.pending = Pending::NumberLines(vec![first[0], one[0]]);
            }
            (Item::Numbers(numbers, extent), _) => self.add_numbers(numbers, extent, list)?,
            (Item::Squares(more), _) => self.add_squares(more, line)?,
            (Item::Rows(rows, numbers), _) => {
                rows.into_iter().try_for_each(|row| self.add_row(row, &numbers, line))?;
            }
        }
        Ok(())
    }

    /// Takes `numbers` that do not continue a list of columns.
    fn add_numbers(&mut self, numbers: Vec<u32>, extent: Extent, list: &List) -> Outcome<()> {
        let line = list.line;
        let reading = self.judge.reading;
        let may_continue = extent != Extent::Brackets && reading.is_none();
        let is_consecutive = may_continue
            && extent == Extent::Line
            && numbers.iter().zip(numbers[0].min(1)..).all(|(&a, b)| a == b);
        let pending = match numbers[..] {
            _ if reading == Some(Reading::Wrapped) => Pending::Wrapped(numbers, None),
            [row, column] if Form::Squares.suits(reading) => {
                return self.add_item(chatter::pair(list, row, column), list);
            }
            _ if !Form::Columns.suits(reading) => {
                let pairs = numbers.chunks(2).map(|it| WrittenSquare::pair(line, it[0], it[1]));
                self.line_parts += 1;
                return self.add_squares(pairs.collect(), line);
            }
            _ if list.end == End::Fragment => Pending::Fragments(numbers),
            [_] => Pending::NumberLines(numbers),
            // Under a grid, or after an empty corner cell, consecutive numbers label the columns.
            _ if is_consecutive && (self.after_grid || list.text.starts_with([',', ';'])) => {
                self.judge.skip(line);
                return Ok(());
            }
            _ if is_consecutive => Pending::Consecutive(numbers),
            _ if may_continue
                && !columns::fit_board(&numbers)
                && !chatter::may_be_numbered(&numbers) =>
            {
                let mut size = None;
                if let Pending::NumberLines(before) | Pending::Grid(_, before) = &self.pending
                    && let [n] = before[..]
                    && n as usize > numbers.len()
                {
                    size = Some(n);
                    self.pending = Pending::Nothing;
                }
                Pending::Wrapped(numbers, size)
            }
            _ => {
                self.finish()?;
                return self.judge.columns(line, numbers, extent);
            }
        };
        self.begin(line, pending)
    }

    fn add_squares(&mut self, mut more: Vec<WrittenSquare>, line: u64) -> Outcome<()> {
        for square in &mut more {
            square.style = self.puzzle_style.unwrap_or(square.style);
        }
        more.retain(|square| square.style != Style::Blocked);
        let Pending::Squares(list) = &mut self.pending else {
            return self.begin(line, Pending::Squares(more));
        };
        // After a complete board, a line starts another if it has several squares or the first row.
        let may_start_board = match (&list[..], &more[..]) {
            ([first, ..], [next]) => {
                let fits_board = next.column as usize <= list.len();
                next.row == first.row && (fits_board || self.blank_lines > 0)
            }
            _ => more.len() > 1,
        };
        if !self.line_has_tokens && may_start_board && squares::are_complete(list) {
            return self.begin(line, Pending::Squares(more));
        }
        list.extend(more);
        if list.len() > MAX_SQUARES {
            bail!(line, "a board of squares is past the limit of n = {MAX_SQUARES}");
        }
        Ok(())
    }

    /// Takes a row of a grid. `numbers` are the tokens of its list, if those are all numbers.
    fn add_row(&mut self, row: Row, numbers: &[u32], line: u64) -> Outcome<()> {
        let first_row = match &mut self.pending {
            Pending::Grid(grid, _) => grid.add(row),
            // A row with a label is one wider than the heading above it.
            Pending::Consecutive(heading) if row.width().wrapping_sub(heading.len()) < 2 => {
                self.pending = Pending::Nothing;
                Some(row)
            }
            _ => Some(row),
        };
        if let Some(row) = first_row {
            self.begin(line, Pending::Grid(Grid::new(row), numbers.to_vec()))?;
        }
        self.after_grid =
            matches!(&self.pending, Pending::Grid(grid, _) if grid.rows.len() == grid.size());
        if self.after_grid { self.finish() } else { Ok(()) }
    }

    /// Judges the pending board, and replaces it with `next`, which starts at `line`.
    fn begin(&mut self, line: u64, next: Pending) -> Outcome<()> {
        self.finish()?;
        self.start = line;
        self.blank_lines = 0;
        self.pending = next;
        Ok(())
    }

    /// Judges the pending board, if there is one.
    fn finish(&mut self) -> Outcome<()> {
        let Self { judge, pending, start, .. } = self;
        match std::mem::take(pending) {
            Pending::Nothing => Ok(()),
            Pending::NumberLines(numbers) => judge.number_lines(*start, numbers),
            Pending::Wrapped(numbers, None) => judge.columns(*start, numbers, Extent::Guessed),
            Pending::Wrapped(it, _) | Pending::Fragments(it) | Pending::Consecutive(it) => {
                judge.columns(*start, it, Extent::Line)
            }
            Pending::Grid(grid, numbers) if grid.rows.len() == 1 && !numbers.is_empty() => {
                judge.columns(*start, numbers, Extent::Line)
            }
            Pending::Grid(grid, _) => judge.grid(*start, &grid),
            Pending::Squares(list) => judge.squares(*start, &list),
        }
    }
}

/// Appends `more` to a `list` of columns, unless the limit or the memory is exceeded at `line`.
fn extend(list: &mut Vec<u32>, more: &[u32], line: u64) -> Outcome<()> {
    let len = list.len() + more.len();
    // The second reservation tests for room to search for attacks, which takes six bits a row.
    let has_room = list.try_reserve(more.len()).is_ok()
        && (more.len() < 99 || Vec::<u8>::new().try_reserve(len).is_ok());
    if len > MAX_CHECK_N as usize || !has_room {
        bail!(line, "the board is past the limit of n = {MAX_CHECK_N}, or of the memory");
    }
    list.extend_from_slice(more);
    Ok(())
}
