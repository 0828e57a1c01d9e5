//! Counting a board that has blocked squares, or is larger than 32 with few free rows.

use std::time::Duration;

use super::kernel::{Search, Stacks};
use super::v1::prefixes;
use crate::base::MAX_COUNT_N;
use crate::board::compact::{CompactBoard, OpenSquares, may_be_filled};
use crate::board::{Puzzle, Remainder, Square, allowed_squares};
use crate::count::{Chunk, Halt, Hardware, Plan, Stop, Worker};
use crate::simd::InstructionSet;

/// The share of open squares from which the vector kernel is used, if the board is small enough.
/// It is far quicker for each queen, but goes row by row, and so sees a dead end later.
const VECTOR_DENSITY: f64 = 0.5;

/// Plan `backtrack/1` on such a board.
pub(crate) struct PuzzlePlan {
    /// The board and its chunks, unless the given queens clash. With none, there is one empty chunk.
    chunks: Option<(CompactBoard, Vec<Vec<u8>>)>,
    /// Each row's squares, if the vector kernel is to be used.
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
        Self { chunks: board.map(|board| (board.clone(), prefixes(&board))), allowed }
    }

    /// The board and the queens of a chunk, unless it is the empty one.
    fn prefix(&self, chunk: Chunk) -> Option<(&CompactBoard, &[u8])> {
        let (board, prefixes) = self.chunks.as_ref()?;
        Some((board, prefixes.get(chunk.0 as usize)?))
    }
}

fn queens(board: &CompactBoard, prefix: &[u8]) -> Vec<Square> {
    prefix.iter().enumerate().map(|(row, &column)| board.square(row, column.into())).collect()
}

impl Plan for PuzzlePlan {
    fn chunks(&self) -> u64 {
        self.chunks.as_ref().map_or(0, |(_, prefixes)| prefixes.len() as u64).max(1)
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(if self.chunks.as_ref().is_some_and(|(board, _)| board.size() >= 22) {
            60
        } else {
            3
        })
    }

    fn worker(&self, Hardware { path, .. }: Hardware) -> Box<dyn Worker + '_> {
        Box::new(PuzzleWorker { plan: self, path, stacks: Stacks::default() })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        self.prefix(chunk).map_or(Ok(0), |(board, prefix)| {
            plain_count(&board.remainder, &mut queens(board, prefix), stop)
        })
    }
}

/// The ways to go on from `queens`, row by row, comparing each new one with them all.
fn plain_count(board: &Remainder, queens: &mut Vec<Square>, stop: &Stop) -> Result<u128, Halt> {
    stop.check()?;
    let Some(&row) = board.rows.get(queens.len()) else { return Ok(1) };
    let mut total = 0;
    for square in board.columns.iter().map(|&column| Square::new(row, column)) {
        if board.is_open(square) && !queens.iter().any(|queen| queen.attacks(square)) {
            queens.push(square);
            total += plain_count(board, queens, stop)?;
            queens.pop();
        }
    }
    Ok(total)
}

struct PuzzleWorker<'a> {
    plan: &'a PuzzlePlan,
    path: InstructionSet,
    stacks: Stacks,
}

impl Worker for PuzzleWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let Some((board, prefix)) = self.plan.prefix(chunk) else { return Ok(0) };
        let Some(mut allowed) = self.plan.allowed.clone() else {
            return tightest_first(
                board,
                &board.after_prefix(prefix),
                board.size() - prefix.len(),
                stop,
            );
        };
        queens(board, prefix)
            .into_iter()
            .for_each(|queen| allowed[queen.row as usize] = 1 << queen.column);
        self.path.dispatch(Search { stacks: &mut self.stacks, allowed: &allowed, stop })
    }
}

/// The ways to fill so many `unfilled` rows. A column with one open square goes first, and otherwise
/// the row with the fewest.
fn tightest_first(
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
    let (once, twice) =
        open.iter().fold((0, 0), |(once, twice), &row| (once | row, twice | once & row));
    let lone = (once & !twice) & (once & !twice).wrapping_neg();
    let squares = open.iter().map(|&row| if lone == 0 { row } else { row & lone }).enumerate();
    // Taking one away makes a filled row, with no square, the last choice.
    let (row, mut squares) =
        squares.min_by_key(|(_, squares)| squares.count_ones().wrapping_sub(1)).unwrap_or_default();
    let mut total = 0;
    while squares != 0 {
        total += tightest_first(
            board,
            &board.after(open, row, squares.trailing_zeros()),
            unfilled - 1,
            stop,
        )?;
        squares &= squares - 1;
    }
    Ok(total)
}
