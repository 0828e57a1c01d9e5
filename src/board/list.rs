//! Listing every solution, by row-by-row backtracking.

use std::iter::FusedIterator;

use super::compact::{COMPACT_ROWS, CompactBoard, OpenSquares, may_be_filled};
use super::remainder::{Remainder, allowed_squares};
use super::{Board, Puzzle};
use crate::base::Error;

/// The largest board that can be traced, or listed with any number of free rows.
pub const MAX_LIST_N: u32 = 64;

/// A lazy iterator over solutions, in lexicographic order.
#[derive(Clone, Debug)]
pub struct Solutions {
    search: Search,
    unique: bool,
}

#[derive(Clone, Debug)]
enum Search {
    Shifting(ShiftingSearch),
    Compact(Box<CompactSearch>),
}

/// The classic search, which shifts 64-bit masks of attacks. It is the fastest on an empty board.
#[derive(Clone, Debug, Default)]
struct ShiftingSearch {
    allowed: Vec<u64>,
    /// The rows from the top down to the one being tried. It is empty once the search is over.
    rows: Vec<Row>,
}

/// A search of few free rows, which also notices a dead end in any row or column below.
#[derive(Clone, Debug)]
struct CompactSearch {
    board: CompactBoard,
    /// For each row down to the one being tried: the squares that the queens above leave open, less
    /// those already tried in this row, and the column of the queen in the row above.
    rows: Vec<(OpenSquares, u32)>,
}

/// A row of the search: the squares that the queens above attack, and those left to try.
#[derive(Clone, Copy, Debug, Default)]
struct Row {
    down: u64,
    left: u64,
    right: u64,
    untried: u64,
}

impl Puzzle {
    /// Returns an iterator over every solution.
    ///
    /// # Errors
    /// Returns [`Error::TooLarge`] or [`Error::TooManyFreeRows`] if the size is above [`MAX_LIST_N`]
    /// and more than 32 rows are free.
    pub fn solutions(&self) -> Result<Solutions, Error> {
        self.check_size(MAX_LIST_N, COMPACT_ROWS as u32)?;
        let is_empty = self.given().is_empty() && self.blocked().is_empty();
        let search = match Remainder::of(self) {
            None => Search::Shifting(ShiftingSearch::default()),
            Some(remainder) if !is_empty && remainder.rows.len() <= COMPACT_ROWS => {
                let board = CompactBoard::new(remainder);
                Search::Compact(Box::new(CompactSearch { rows: vec![(board.open, 0)], board }))
            }
            Some(_) => Search::Shifting(ShiftingSearch::new(self)),
        };
        Ok(Solutions { search, unique: false })
    }
}

/// Lists the least solution of each class under rotation and reflection.
///
/// # Errors
/// Returns [`Error::TooLarge`] if `n` is above [`MAX_LIST_N`].
pub fn unique_solutions(n: u32) -> Result<Solutions, Error> {
    Error::check_size(n, MAX_LIST_N)?;
    let mut search = ShiftingSearch::new(&Puzzle::new(n, &[], &[])?);
    // The mirror image of a solution that starts in the right half comes before it.
    search.rows[0].untried &= (1 << n.div_ceil(2)) - 1;
    Ok(Solutions { search: Search::Shifting(search), unique: true })
}

impl CompactSearch {
    fn next(&mut self) -> Option<Board> {
        loop {
            let row = self.rows.len().checked_sub(1)?;
            if row == self.board.size() {
                let queens = (0..row).map(|row| self.board.square(row, self.rows[row + 1].1));
                let board = self.board.remainder.completed(queens);
                self.rows.pop();
                return Some(board);
            }
            let (open, _) = &mut self.rows[row];
            if open[row] == 0 {
                self.rows.pop();
                continue;
            }
            let column = open[row].trailing_zeros();
            open[row] &= open[row] - 1;
            let left = self.board.after(open, row, column);
            if may_be_filled(&left, self.board.size() - row - 1) {
                self.rows.push((left, column));
            }
        }
    }
}

impl ShiftingSearch {
    fn new(puzzle: &Puzzle) -> Self {
        let allowed = allowed_squares(puzzle);
        let top = Row { untried: allowed.first().copied().unwrap_or(0), ..Row::default() };
        // A row with no square would otherwise be found only after trying everything above it.
        let rows = if allowed.contains(&0) { Vec::new() } else { vec![top] };
        Self { allowed, rows }
    }

    fn next(&mut self) -> Option<Board> {
        let mut row = self.rows.pop()?;
        let Some(last) = self.allowed.len().checked_sub(1) else {
            return Some(Board { columns: Vec::new() });
        };
        loop {
            while row.untried == 0 {
                row = self.rows.pop()?;
            }
            let queen = row.untried & row.untried.wrapping_neg();
            row.untried ^= queen;
            let depth = self.rows.len();
            let down = row.down | queen;
            let left = (row.left | queen) >> 1;
            let right = (row.right | queen) << 1;
            if depth == last {
                self.rows.push(row);
                // Each queen is the column that the next row finds newly taken.
                let below = self.rows[1..].iter().map(|row| row.down).chain([down]);
                let queens = self.rows.iter().zip(below).map(|(row, below)| row.down ^ below);
                return Some(Board { columns: queens.map(u64::trailing_zeros).collect() });
            }
            let untried = self.allowed[depth + 1] & !(down | left | right);
            if untried != 0 {
                self.rows.push(row);
                row = Row { down, left, right, untried };
            }
        }
    }
}

impl Iterator for Solutions {
    type Item = Board;

    fn next(&mut self) -> Option<Board> {
        let unique = self.unique;
        let next = || match &mut self.search {
            Search::Shifting(search) => search.next(),
            Search::Compact(search) => search.next(),
        };
        std::iter::from_fn(next).find(|board| !unique || board.is_least_image())
    }
}

impl FusedIterator for Solutions {}
