//! The form that lists the column of each row's queen: `2 4 1 3`, or `2 _ _ 3` in a puzzle.
//!
//! The origin of a list is the number of its first column, which is 0 or 1.

use super::lexer::{LARGEST_NUMBER, is_separator, number, tokens};
use crate::base::Square;
use crate::board::board::first_attack;

/// The entry of a row that has no queen.
pub(super) const FREE: u32 = LARGEST_NUMBER + 1;

/// Returns the entries of `text`, if each token is a number or one of the `free_marks`.
pub(super) fn parse(text: &str, free_marks: &[&str]) -> Option<Vec<u32>> {
    // Nearly all input is digits and separators, which one pass over the bytes can read.
    let mut entries = Vec::with_capacity(text.len().min(64) / 2 + 1);
    let mut current = None;
    for byte in text.bytes() {
        if byte.is_ascii_digit() {
            let value = u64::from(current.unwrap_or(0)) * 10 + u64::from(byte - b'0');
            current = Some(value.min(LARGEST_NUMBER.into()) as u32);
        } else if !is_separator(byte) {
            let entry =
                |token| if free_marks.contains(&token) { Some(FREE) } else { number(token) };
            return tokens(text).map(entry).collect();
        } else if let Some(entry) = current.take() {
            entries.push(entry);
        }
    }
    entries.extend(current);
    Some(entries)
}

/// Returns the origin of a whole board: 0 if an entry is 0, and otherwise 1.
pub(super) fn origin(entries: &[u32]) -> u32 {
    u32::from(!entries.contains(&0))
}

/// Returns the queens of a list. A row is free if its entry is [`FREE`] or less than `origin`.
pub(super) fn queens(entries: &[u32], origin: u32) -> impl Iterator<Item = Square> + Clone {
    let filled = (0..).zip(entries).filter(move |(_, entry)| (origin..FREE).contains(entry));
    filled.map(move |(row, entry)| Square::new(row, entry - origin))
}

/// Returns the first queen whose column is too large for a board with a row for each entry.
pub(super) fn first_off_board(entries: &[u32], origin: u32) -> Option<Square> {
    queens(entries, origin).find(|queen| queen.column as usize >= entries.len())
}

/// Returns the message for a `queen` that is off a board of size `n`.
pub(super) fn off_board_message(queen: Square, n: u32, origin: u32) -> String {
    let range = format!("with {n} rows, columns run from {origin} to {}", n - 1 + origin);
    format!("the queen of row {} is off the board: {range}", queen.row + 1)
}

/// Returns whether the queens of a list are all on the board and do not attack each other.
pub(super) fn are_compatible(entries: &[u32], origin: u32) -> bool {
    first_off_board(entries, origin).is_none()
        && first_attack(entries.len() as u32, queens(entries, origin)).is_none()
}

/// Returns whether `entries`, as the columns of a whole board, are all on that board.
pub(super) fn fit_board(entries: &[u32]) -> bool {
    first_off_board(entries, origin(entries)).is_none()
}

/// Returns whether `entries` are the columns of a solution.
pub(super) fn is_solution(entries: &[u32]) -> bool {
    are_compatible(entries, origin(entries))
}
