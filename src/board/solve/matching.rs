//! Testing whether each free row can have an open column of its own, ignoring diagonals. If some rows
//! have too few columns between them, backtracking would take exponential time to find that out.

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
    let mut owners = vec![0; size];
    let mut columns_of = vec![None; size];
    let mut unowned: Vec<usize> = (0..size).collect();
    for start in 0..size {
        let mut reached_from = vec![None; size];
        let mut queue = VecDeque::from([start]);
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
