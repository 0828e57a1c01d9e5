//! The solutions themselves: constructing, listing, tracing, writing and checking them.
//!
//! ```
//! use queens::board::{self, Board};
//!
//! let first = board::solutions(8, &[])?.next().unwrap();
//! assert_eq!(first.to_string(), "1 5 8 6 3 7 2 4");
//!
//! let built = Board::new(board::construct(1000).unwrap().collect()).unwrap();
//! assert_eq!(built.conflict(), None);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! Rows and columns count from 0 in code, and from 1 in text.

mod construct;
mod list;
mod notation;
mod position;
mod read;
mod square;
mod svg;
#[cfg(test)]
mod tests;
mod trace;

pub use construct::{Construction, construct};
pub use list::{MAX_LIST_N, Solutions, solutions, unique_solutions};
pub use notation::Notation;
pub use position::Board;
pub use read::{Checked, Checks, Flaw, MAX_CHECK_N, ReadError, check};
pub use square::Square;
pub(crate) use square::allowed_squares;
pub use svg::write_svg_sheet;
pub use trace::{Event, Step, Trace, trace};
