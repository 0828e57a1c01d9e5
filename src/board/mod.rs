//! The solutions themselves: constructing, listing, tracing, writing and checking them.
//!
//! ```
//! use queens::board::{self, Board, Puzzle};
//!
//! let first = Puzzle::new(8, &[], &[])?.solutions()?.next().unwrap();
//! assert_eq!(first.to_string(), "1 5 8 6 3 7 2 4");
//!
//! let built = Board::new(board::construct(1000).unwrap().collect()).unwrap();
//! assert_eq!(built.conflict(), None);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! Rows and columns count from 0 in code, and from 1 in text.

#[expect(clippy::module_inception, reason = "the file is named after what it holds")]
mod board;
pub(crate) mod compact;
mod construct;
mod list;
mod notation;
mod puzzle;
mod read;
mod remainder;
mod solve;
mod svg;
#[cfg(test)]
mod tests;
mod trace;
mod verdict;

pub use board::Board;
pub use construct::{Construction, construct};
pub use list::{MAX_LIST_N, Solutions, unique_solutions};
pub use notation::Notation;
pub use puzzle::Puzzle;
pub use read::{Checks, MAX_CHECK_N, Marks, PuzzleFile, ReadError, Reading, check, read_words};
pub(crate) use remainder::{Remainder, allowed_squares};
pub(crate) use solve::solve;
pub use svg::Picture;
pub use trace::{Event, Trace, TraceStep, trace};
pub use verdict::{Checked, Flaw};

pub use crate::base::Square;
