//! Putting boards together from items. One board is under way at a time.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::columns::{self, Extent, may_be_numbered};
use super::grid::Grid;
use super::item::{self, Item};
use super::lexer::{List, words};
use super::pairs::{self, Pair};
use super::{Findings, Outcome, Reading};

/// A board that is under way.
#[derive(Default)]
enum Pending {
    #[default]
    Nothing,
    /// Numbers with a line each.
    Lone(Vec<u32>),
    /// A list that goes on, and its stated size.
    Wrapped(Vec<u32>, Option<u32>),
    /// `1 2 3 4`, which is a heading if a grid follows.
    Counting(Vec<u32>),
    /// A grid, and what its first row is if it has no other: columns, or one of a lone run.
    Grid(Grid, Vec<u32>),
    Pairs(Vec<Pair>),
}

#[derive(Default)]
pub(in crate::board) struct Assembler {
    pub(in crate::board) out: Findings,
    pending: Pending,
    /// Where that starts.
    start: u64,
    /// The lists on this line, and the parts of boards.
    lists: usize,
    parts: usize,
    /// Whether a grid has ended since the last blank line.
    after_grid: bool,
}

impl Assembler {
    pub(in crate::board) fn add(&mut self, list: &List) -> Outcome<()> {
        let (is_empty, ends_line) = (words(&list.text).next().is_none(), list.end < ' ');
        let is_wanted = |side| self.out.reading.is_none_or(|it| it.cmp(&Reading::Grid) == side);
        let [lists, grids, squares] = [Less, Equal, Greater].map(is_wanted);
        let (parts, item) = match item::read(list)? {
            Item::Rows(_, all) if !grids && lists && !all.is_empty() => {
                (1, Item::Numbers(all, Extent::Line))
            }
            Item::Numbers(all, _) if !lists && squares && pairs::flat(&all).is_some() => (
                2,
                Item::Pairs(
                    all.chunks(2).map(|pair| Pair::of(pair[0], pair[1], "", ')')).collect(),
                ),
            ),
            Item::Numbers(all, _) if !(lists || squares && all.len() == 2) => (0, Item::Text),
            Item::Rows(..) if !grids => (0, Item::Text),
            Item::Pairs(pairs) if squares => (pairs.len(), Item::Pairs(pairs)),
            Item::Pairs(_) | Item::Text => (0, Item::Text),
            item => (1, item),
        };
        self.parts += parts;
        self.add_item(item, list)?;
        self.lists += usize::from(!is_empty);
        let (is_text, is_blank) = (ends_line && self.parts == 0, ends_line && self.lists == 0);
        let is_over = match &self.pending {
            Pending::Grid(..) => false,
            Pending::Pairs(pairs) if ends_line && self.parts > 1 || is_empty && list.end == ']' => {
                pairs::are_whole(pairs)
            }
            Pending::Counting(_) => is_blank,
            Pending::Lone(lone) if lone.len() == 1 => {
                is_blank && columns::digits(lone[0]).is_some()
            }
            _ => is_text,
        };
        if is_text && !is_blank && !matches!(self.pending, Pending::Grid(..)) {
            self.out.pass_over(list.line)?;
        }
        if ends_line {
            (self.lists, self.parts, self.after_grid) = (0, 0, self.after_grid && !is_blank);
        }
        if is_over || list.end == '\0' { self.end() } else { Ok(()) }
    }

    /// The boards so far, and the numbers or squares of the one that is under way.
    pub(in crate::board) fn progress(&self) -> (u64, usize) {
        let parts = match &self.pending {
            Pending::Lone(numbers) | Pending::Wrapped(numbers, _) => numbers.len(),
            Pending::Pairs(pairs) => pairs.len(),
            Pending::Grid(grid, _) => grid.rows(),
            Pending::Nothing | Pending::Counting(_) => 0,
        };
        // One part by itself may yet be passed over.
        (self.out.boards, parts.saturating_sub(1))
    }

    fn add_item(&mut self, item: Item, list: &List) -> Outcome<()> {
        let (line, is_wrapped) = (list.line, self.out.reading == Some(Reading::Wrapped));
        match (item, &mut self.pending) {
            (Item::Text, _) => Ok(()),
            (Item::Size(n), _) => {
                self.out.size = Some(n);
                Ok(())
            }
            // Within a longer list, numbers are columns whatever else they could be.
            (Item::Numbers(more, _) | Item::Rows(_, more), Pending::Wrapped(numbers, size))
                if !more.is_empty() =>
            {
                columns::extend(numbers, &more, line)?;
                let is_on_board = size.is_none() && columns::off_board(numbers).is_none();
                let is_whole = is_on_board || size.is_some_and(|n| numbers.len() >= n as usize);
                if list.end != ' ' && !is_wrapped && is_whole { self.end() } else { Ok(()) }
            }
            (Item::Numbers(one, _), Pending::Lone(lone)) if one.len() == 1 => {
                columns::extend(lone, &one, line)
            }
            (Item::Rows(rows, one), Pending::Lone(lone))
                if one.len() == 1
                    && !list.text.starts_with([',', ';', '\t'])
                    && (one == [1] || *lone != [rows[0].width() as u32]) =>
            {
                columns::extend(lone, &one, line)
            }
            (Item::Numbers(one, _), Pending::Grid(grid, first))
                if one.len() == 1 && first.len() == 1 && grid.rows() == 1 =>
            {
                self.pending = Pending::Lone(vec![first[0], one[0]]);
                Ok(())
            }
            (Item::Numbers(numbers, extent), _) => self.add_numbers(numbers, extent, list),
            (Item::Pairs(more), Pending::Pairs(pairs))
                if self.lists > 0 || !pairs::start_again(pairs, &more) =>
            {
                pairs::extend(pairs, more, line)
            }
            (Item::Pairs(pairs), _) => self.begin(line, Pending::Pairs(pairs)),
            (Item::Rows(rows, numbers), _) => rows.into_iter().try_for_each(|row| {
                let left_over = match &mut self.pending {
                    Pending::Grid(grid, _) => grid.add(row),
                    Pending::Counting(heading) if row.width().wrapping_sub(heading.len()) < 2 => {
                        self.pending = Pending::Nothing;
                        Some(row)
                    }
                    _ => Some(row),
                };
                if let Some(row) = left_over {
                    self.begin(line, Pending::Grid(Grid::new(row), numbers.clone()))?;
                }
                self.after_grid =
                    matches!(&self.pending, Pending::Grid(grid, _) if grid.is_whole());
                if self.after_grid { self.end() } else { Ok(()) }
            }),
        }
    }

    fn add_numbers(&mut self, numbers: Vec<u32>, extent: Extent, list: &List) -> Outcome<()> {
        let (line, reading) = (list.line, self.out.reading);
        let may_go_on = extent != Extent::Marked && reading.is_none();
        let is_run = numbers.iter().zip(numbers[0].min(1)..).all(|(&a, b)| a == b);
        let counts_up = may_go_on && extent == Extent::Line && numbers.len() > 2 && is_run;
        // Under a grid, or after an empty corner cell, such numbers label columns.
        let is_heading = self.after_grid || list.text.starts_with([',', ';']);
        let is_short = || columns::off_board(&numbers).is_some() && !may_be_numbered(&numbers);
        let pending = match numbers[..] {
            _ if list.end == ' ' => Pending::Wrapped(numbers, Some(0)),
            _ if reading == Some(Reading::Wrapped) => Pending::Wrapped(numbers, None),
            [_] => Pending::Lone(numbers),
            [row, column] if reading.is_none_or(|reading| reading >= Reading::Squares) => {
                return self.add_item(Item::Pairs(vec![Pair::of(row, column, "", ' ')]), list);
            }
            _ if counts_up && is_heading => return self.out.pass_over(line),
            _ if counts_up => Pending::Counting(numbers),
            _ if may_go_on && is_short() => {
                let size = match &self.pending {
                    Pending::Lone(lone) | Pending::Grid(_, lone) if lone.len() == 1 => {
                        Some(lone[0])
                    }
                    _ => None,
                };
                let size = size.filter(|&n| n as usize > numbers.len());
                size.inspect(|_| self.pending = Pending::Nothing);
                Pending::Wrapped(numbers, size)
            }
            _ => {
                self.end()?;
                return columns::finish(line, numbers, extent, &mut self.out);
            }
        };
        self.begin(line, pending)
    }

    fn end(&mut self) -> Outcome<()> {
        self.begin(0, Pending::Nothing)
    }

    /// Judges the board that is under way, and begins the `next` at `line`.
    fn begin(&mut self, line: u64, next: Pending) -> Outcome<()> {
        let (start, out) = (std::mem::replace(&mut self.start, line), &mut self.out);
        match std::mem::replace(&mut self.pending, next) {
            Pending::Nothing => Ok(()),
            Pending::Lone(lone) => columns::finish_lone(start, lone, out),
            Pending::Wrapped(all, None) => columns::finish(start, all, Extent::Guessed, out),
            Pending::Wrapped(all, _) | Pending::Counting(all) => {
                columns::finish(start, all, Extent::Line, out)
            }
            Pending::Grid(grid, first) if grid.rows() == 1 && !first.is_empty() => {
                columns::finish(start, first, Extent::Line, out)
            }
            Pending::Grid(grid, _) => grid.finish(start, out),
            Pending::Pairs(pairs) => pairs::finish(start, pairs, out),
        }
    }
}
