//! Counts the solutions of a board that has blocked squares, or that is larger than 32 and has at
//! most 32 free rows.

use std::time::Duration;

use super::kernel::Counter;
use super::longest_chunk;
use super::v1::prefixes;
use crate::base::MAX_COUNT_N;
use crate::board::compact::{CompactBoard, OpenSquares, may_be_filled};
use crate::board::{Puzzle, Remainder, Square, allowed_squares};
use crate::count::{Chunk, Halt, Hardware, Plan, Stop, Worker};

/// The least fraction of open squares at which the vector kernel is used, if the board is small
/// enough for it. That kernel places queens far faster, but fills the rows in order, and so finds
/// dead ends later.
const VECTOR_DENSITY: f64 = 0.5;

/// Plan `backtrack/1` for a board that has blocked squares or is larger than 32.
pub(crate) struct PuzzlePlan {
    /// The free rows and columns, or `None` if the given queens conflict.
    board: Option<CompactBoard>,
    /// The prefix of each chunk. If there are none, the plan has one chunk, whose value is 0.
    prefixes: Vec<Vec<u8>>,
    /// The mask of the allowed squares of each row, if the vector kernel is to be used.
    allowed: Option<Vec<u32>>,
}

impl PuzzlePlan {
    pub(crate) fn new(puzzle: &Puzzle) -> Self {
        let board = Remainder::of(puzzle).map(CompactBoard::new);
        let is_dense = board.as_ref().is_some_and(|board| {
            let open: u32 = board.open.iter().map(|row| row.count_ones()).sum();
            puzzle.n() <= MAX_COUNT_N
                && f64::from(open) >= VECTOR_DENSITY * board.size().pow(2) as f64
        });
        let allowed =
            is_dense.then(|| allowed_squares(puzzle).into_iter().map(|row| row as u32).collect());
        let prefixes = board.as_ref().map(prefixes).unwrap_or_default();
        Self { board, prefixes, allowed }
    }

    /// Returns the board and the prefix of a chunk, or `None` if the plan has no prefixes.
    fn prefix(&self, chunk: Chunk) -> Option<(&CompactBoard, &[u8])> {
        Some((self.board.as_ref()?, self.prefixes.get(chunk.0 as usize)?))
    }
}

/// Returns the squares of a prefix's queens on the whole board.
fn queens(board: &CompactBoard, prefix: &[u8]) -> Vec<Square> {
    prefix.iter().enumerate().map(|(row, &column)| board.square(row, column.into())).collect()
}

impl Plan for PuzzlePlan {
    fn chunks(&self) -> u64 {
        self.prefixes.len().max(1) as u64
    }

    fn longest_chunk(&self) -> Duration {
        longest_chunk(self.board.as_ref().map_or(0, CompactBoard::size))
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        Box::new(PuzzleWorker { plan: self, counter: Counter::new(hardware.instruction_set) })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let Some((board, prefix)) = self.prefix(chunk) else { return Ok(0) };
        reference_count(&board.remainder, &mut queens(board, prefix), stop)
    }
}

/// The reference implementation, which counts the ways to complete `queens` row by row, by
/// comparing each new queen with all the others.
fn reference_count(board: &Remainder, queens: &mut Vec<Square>, stop: &Stop) -> Result<u128, Halt> {
    stop.check()?;
    let Some(&row) = board.rows.get(queens.len()) else { return Ok(1) };
    let mut total = 0;
    for square in board.columns.iter().map(|&column| Square::new(row, column)) {
        if board.is_open(square) && !queens.iter().any(|queen| queen.attacks(square)) {
            queens.push(square);
            total += reference_count(board, queens, stop)?;
            queens.pop();
        }
    }
    Ok(total)
}

struct PuzzleWorker<'a> {
    plan: &'a PuzzlePlan,
    counter: Counter,
}

impl Worker for PuzzleWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let Some((board, prefix)) = self.plan.prefix(chunk) else { return Ok(0) };
        let Some(mut allowed) = self.plan.allowed.clone() else {
            let open = board.after_prefix(prefix);
            return count_most_constrained_first(board, &open, board.size() - prefix.len(), stop);
        };
        for queen in queens(board, prefix) {
            allowed[queen.row as usize] = 1 << queen.column;
        }
        self.counter.count(&allowed, stop)
    }
}

/// Counts the ways to fill the `unfilled` rows that remain. If a column has only one open square,
/// the search takes that square next. Otherwise it takes the row with the fewest open squares.
fn count_most_constrained_first(
    board: &CompactBoard,
    open: &OpenSquares,
    unfilled: usize,
    stop: &Stop,
) -> Result<u128, Halt> {
    if !may_be_filled(open, unfilled) {
        return Ok(0);
    } else if unfilled <= 1 {
        return Ok(1);
    }
    stop.check()?;
    // These are the columns that are open in at least one row, and in at least two.
    let (once, twice) =
        open.iter().fold((0, 0), |(once, twice), &row| (once | row, twice | once & row));
    let forced_columns = once & !twice;
    let forced = forced_columns & forced_columns.wrapping_neg();
    let squares = open.iter().map(|&row| if forced == 0 { row } else { row & forced }).enumerate();
    // The wrapping subtraction makes a filled row, which has no open square, the last choice.
    let (row, mut squares) =
        squares.min_by_key(|(_, squares)| squares.count_ones().wrapping_sub(1)).unwrap_or_default();
    let mut total = 0;
    while squares != 0 {
        let after = board.after(open, row, squares.trailing_zeros());
        total += count_most_constrained_first(board, &after, unfilled - 1, stop)?;
        squares &= squares - 1;
    }
    Ok(total)
}
