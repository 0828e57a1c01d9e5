//! Finding one solution of a puzzle, or proving that it has none.
//!
//! Two searches alternate, with budgets that double. [`local`] search is quick where solutions are
//! many. [`exhaustive`] search copes with tight puzzles, and alone can say that there is none.
//! Budgets are counted in steps and not in time, so a seed gives the same board on every machine.

mod exhaustive;
mod local;
mod matching;

use self::exhaustive::Answer;
use super::remainder::Remainder;
use super::{Board, Puzzle};
use crate::base::random;

/// The first budget, in steps for each free row. It lets local search finish a large board at once.
const FIRST_STEPS: u64 = 400;
/// Exhaustive search tests squares about this many times as fast as local search tries swaps.
const SQUARES_PER_STEP: u64 = 16;

/// The search was told to stop.
pub(crate) struct Interrupted;

/// The random numbers of a search, and its means of being interrupted.
struct Context<'a> {
    seed: u64,
    drawn: u64,
    must_stop: &'a dyn Fn() -> bool,
}

impl Context<'_> {
    /// Draws a random number below `limit`.
    #[inline]
    fn random_below(&mut self, limit: usize) -> usize {
        self.drawn += 1;
        (((random(self.seed, self.drawn) >> 32) * limit as u64) >> 32) as usize
    }

    fn check(&self) -> Result<(), Interrupted> {
        if (self.must_stop)() { Err(Interrupted) } else { Ok(()) }
    }
}

/// Returns a solution, or `None` if there is none. It polls `must_stop` many times a second.
pub(crate) fn solve(
    puzzle: &Puzzle,
    seed: u64,
    must_stop: &dyn Fn() -> bool,
) -> Result<Option<Board>, Interrupted> {
    let Some(remainder) = Remainder::of(puzzle) else { return Ok(None) };
    let context = &mut Context { seed, drawn: 0, must_stop };
    if !matching::has_column_for_each_row(&remainder, context)? {
        return Ok(None);
    }
    let size = remainder.rows.len() as u64;
    let mut steps = FIRST_STEPS * size.max(1);
    loop {
        if let Some(queens) = local::search(remainder.clone(), steps, context)? {
            return Ok(Some(remainder.completed(queens)));
        }
        // An early mistake can cost any time, so half of the budget goes to short searches. The
        // other half goes to a long one, which eventually covers the whole tree.
        let placements = steps.saturating_mul(SQUARES_PER_STEP) / size;
        let short = 2 * size + placements.isqrt();
        let long = (placements > size).then_some(placements);
        for limit in std::iter::repeat_n(short, (placements / short) as usize).chain(long) {
            match exhaustive::search(remainder.clone(), limit, context)? {
                Answer::Solution(queens) => return Ok(Some(remainder.completed(queens))),
                Answer::Impossible => return Ok(None),
                Answer::OutOfBudget => {}
            }
        }
        steps = steps.saturating_mul(2);
    }
}
