//! Whether each free row can have an open column of its own, diagonals aside. Where some rows have
//! too few columns between them, a search that places queens would take for ever to see it.

use std::collections::VecDeque;

use super::{Context, Interrupted};
use crate::board::Square;
use crate::board::remainder::Remainder;

/// Looks for a perfect matching of rows and columns, by a shortest augmenting path for each row.
pub(super) fn has_column_for_each_row(
    board: &Remainder,
    context: &Context<'_>,
) -> Result<bool, Interrupted> {
    let size = board.rows.len();
    let is_open = |row: usize, column: usize| {
        board.is_open(Square::new(board.rows[row], board.columns[column]))
    };
    let (mut owners, mut columns_of) = (vec![0; size], vec![None; size]);
    let mut unowned: Vec<usize> = (0..size).collect();
    for start in 0..size {
        let (mut reached_from, mut queue) = (vec![None; size], VecDeque::from([start]));
        let (mut row, mut column) = loop {
            context.check()?;
            let Some(row) = queue.pop_front() else { return Ok(false) };
            if let Some(at) = unowned.iter().position(|&column| is_open(row, column)) {
                break (row, unowned.swap_remove(at));
            }
            for column in (0..size).filter(|&column| is_open(row, column)) {
                if reached_from[column].is_none() {
                    reached_from[column] = Some(row);
                    queue.push_back(owners[column]);
                }
            }
        };
        // Each row of the path takes the next column, and frees its own for the row before.
        loop {
            owners[column] = row;
            let Some(freed) = columns_of[row].replace(column) else { break };
            (row, column) = (reached_from[freed].unwrap_or(start), freed);
        }
    }
    Ok(true)
}
