//! Local search, after Sosič and Gu: each free row always has a free column of its own, and two rows
//! swap theirs if that adds no attack.

use super::{Context, Interrupted};
use crate::board::Square;
use crate::board::remainder::Remainder;

/// The number of columns that a row tries at the start, before it accepts an attacked one.
const FIRST_TRIES: usize = 64;
/// The number of swaps that are tried for one attacked queen, before moving to the next.
const SWAP_TRIES: usize = 32;

/// Returns the queens of the free rows, if a solution is found within about `steps` attempted swaps.
pub(super) fn search(
    mut board: Remainder,
    steps: u64,
    context: &mut Context<'_>,
) -> Result<Option<Vec<Square>>, Interrupted> {
    let rows = std::mem::take(&mut board.rows);
    let mut columns = std::mem::take(&mut board.columns);
    let size = rows.len();
    for (at, &row) in rows.iter().enumerate() {
        for _ in 0..FIRST_TRIES {
            columns.swap(at, at + context.random_below(size - at));
            if board.is_open(Square::new(row, columns[at])) {
                break;
            }
        }
        board.add(Square::new(row, columns[at]));
    }
    let mut queens: Vec<Square> =
        rows.into_iter().zip(columns).map(|(row, column)| Square::new(row, column)).collect();
    // A queen counts once on each of its own two diagonals.
    let is_attacked = |board: &Remainder, queen: Square| board.faults(queen) > 2;
    let mut taken = 0;
    while taken < steps {
        context.check()?;
        let attacked: Vec<usize> =
            (0..size).filter(|&at| is_attacked(&board, queens[at])).collect();
        if attacked.is_empty() {
            return Ok(Some(queens));
        }
        // Few attacked queens get more tries each, so that finding them stays a small part of the work.
        let tries = SWAP_TRIES.max(size / attacked.len());
        taken += (tries * attacked.len()) as u64;
        for at in attacked {
            for _ in 0..tries {
                let other = context.random_below(size);
                if other != at
                    && swap_unless_worse(&mut board, &mut queens, [at, other])
                    && !is_attacked(&board, queens[at])
                {
                    break;
                }
            }
        }
    }
    Ok(None)
}

/// Swaps the columns of two queens unless that makes more faults, and returns whether it did.
#[inline]
fn swap_unless_worse(board: &mut Remainder, queens: &mut [Square], [a, b]: [usize; 2]) -> bool {
    let old = [queens[a], queens[b]];
    let new = [Square::new(old[0].row, old[1].column), Square::new(old[1].row, old[0].column)];
    old.into_iter().for_each(|queen| board.remove(queen));
    let faults = |[first, second]: [Square; 2]| {
        board.faults(first) + board.faults(second) + u32::from(first.attacks(second))
    };
    let swaps = faults(new) <= faults(old);
    [queens[a], queens[b]] = if swaps { new } else { old };
    [queens[a], queens[b]].into_iter().for_each(|queen| board.add(queen));
    swaps
}
