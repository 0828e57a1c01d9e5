//! The search, one step at a time, for people to follow.

use std::fmt;
use std::iter::FusedIterator;

use super::{MAX_LIST_N, Square};
use crate::base::Error;

/// What happens in a step of the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A queen goes on the first safe square of the next row.
    Place(Square),
    /// The lowest queen moves to the next safe square of its row.
    Move(Square),
    /// This row has no safe square.
    DeadEnd(u32),
    /// The queens below this row have no other square, so they are taken back.
    Back(u32),
    /// Every row has a queen.
    Solution,
    /// No queen has another square, so all are taken back and the search is over.
    End,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::Place(square) => write!(f, "place {square}"),
            Event::Move(square) => write!(f, "move to {square}"),
            Event::DeadEnd(row) => write!(f, "row {} is dead", u64::from(*row) + 1),
            Event::Back(row) => write!(f, "back to row {}", u64::from(*row) + 1),
            Event::Solution => f.write_str("a solution"),
            Event::End => f.write_str("the end"),
        }
    }
}

/// A step, and the board after it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceStep {
    /// What happened.
    pub event: Event,
    /// The queens, top row first.
    pub queens: Vec<Square>,
}

/// An iterator over the steps of a search.
#[derive(Clone, Debug)]
pub struct Trace {
    n: u32,
    queens: Vec<Square>,
    last: Option<Event>,
}

/// Traces the backtracking search on an empty board of size `n`.
///
/// ```
/// let steps: Vec<String> = queens::board::trace(4)?.take(4).map(|step| step.event.to_string()).collect();
/// assert_eq!(steps, ["place 1:1", "place 2:3", "row 3 is dead", "move to 2:4"]);
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// Returns [`Error::TooLarge`] if `n` is above [`MAX_LIST_N`].
pub fn trace(n: u32) -> Result<Trace, Error> {
    Error::check_size(n, MAX_LIST_N)?;
    Ok(Trace { n, queens: Vec::new(), last: None })
}

impl Trace {
    /// Returns the first square of `row`, from `column` on, that no queen above it attacks.
    fn safe_square(&self, row: u32, column: u32) -> Option<Square> {
        let above = &self.queens[..row as usize];
        (column..self.n)
            .map(|column| Square::new(row, column))
            .find(|&square| !above.iter().any(|queen| queen.attacks(square)))
    }

    fn advance(&mut self) -> Event {
        let row = self.queens.len() as u32;
        if row == self.n {
            return Event::Solution;
        }
        let Some(square) = self.safe_square(row, 0) else { return Event::DeadEnd(row) };
        self.queens.push(square);
        Event::Place(square)
    }

    fn retreat(&mut self) -> Event {
        let next_square = |queen: &Square| self.safe_square(queen.row, queen.column + 1);
        let Some(next) = self.queens.iter().rev().find_map(next_square) else {
            self.queens.clear();
            return Event::End;
        };
        let row = next.row as usize;
        if row + 1 < self.queens.len() {
            self.queens.truncate(row + 1);
            return Event::Back(next.row);
        }
        self.queens[row] = next;
        Event::Move(next)
    }
}

impl Iterator for Trace {
    type Item = TraceStep;

    fn next(&mut self) -> Option<TraceStep> {
        let event = match self.last {
            None | Some(Event::Place(_) | Event::Move(_)) => self.advance(),
            Some(Event::DeadEnd(_) | Event::Back(_) | Event::Solution) => self.retreat(),
            Some(Event::End) => return None,
        };
        self.last = Some(event);
        Some(TraceStep { event, queens: self.queens.clone() })
    }
}

impl FusedIterator for Trace {}
