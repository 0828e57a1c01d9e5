//! The reference implementation of backtracking, against which audits and tests check the kernel.

use crate::count::{Halt, Stop};

/// The search polls for a stop only while at least this many rows are below the current one.
const POLLED_ROWS: usize = 10;

/// Counts the ways to put non-attacking queens on the `allowed` squares, one in each row.
pub(super) fn count(allowed: &[u32], stop: &Stop) -> Result<u128, Halt> {
    completions(allowed, [0; 3], stop)
}

/// Counts the ways to fill the rows of `allowed`. The three masks are the squares of its first row
/// that earlier queens attack along the columns and along each diagonal.
fn completions(allowed: &[u32], [down, left, right]: [u32; 3], stop: &Stop) -> Result<u128, Halt> {
    let Some((row, below)) = allowed.split_first() else { return Ok(1) };
    if below.len() >= POLLED_ROWS {
        stop.check()?;
    }
    let mut open = row & !(down | left | right);
    let mut total = 0;
    while open != 0 {
        let queen = 1 << open.trailing_zeros();
        total +=
            completions(below, [down | queen, (left | queen) >> 1, (right | queen) << 1], stop)?;
        open ^= queen;
    }
    Ok(total)
}
