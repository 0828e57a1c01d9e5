//! How much of a tile's work is done: all of it for a count, and a sample for an estimate.

use crate::count::Stopped;

/// Decides which work is done. Anything less than all of it gives no exact value.
pub(super) trait Share {
    /// Whether to count at this turn of the rows.
    fn has_turn(&self, turn: u32) -> bool;

    /// Does or skips the work on one batch of prefixes.
    fn batch(&mut self, work: &mut dyn FnMut() -> Result<(), Stopped>) -> Result<(), Stopped>;
}

/// All of the work.
pub(super) struct Whole;

impl Share for Whole {
    fn has_turn(&self, _turn: u32) -> bool {
        true
    }

    fn batch(&mut self, work: &mut dyn FnMut() -> Result<(), Stopped>) -> Result<(), Stopped> {
        work()
    }
}
