//! The scalar search that audits and tests hold the kernel to.

use crate::count::{Halt, Stop};

/// A search with fewer rows than this left is too short to look for a stop.
const WATCHED_ROWS: usize = 10;

/// The ways to put a peaceful queen on one of the `allowed` squares of each row.
pub(super) fn count(allowed: &[u32], stop: &Stop) -> Result<u128, Halt> {
    completions(allowed, [0; 3], stop)
}

fn completions(allowed: &[u32], [down, left, right]: [u32; 3], stop: &Stop) -> Result<u128, Halt> {
    let Some((row, below)) = allowed.split_first() else { return Ok(1) };
    if below.len() >= WATCHED_ROWS {
        stop.check()?;
    }
    let (mut open, mut total) = (row & !(down | left | right), 0);
    while open != 0 {
        let queen = 1 << open.trailing_zeros();
        total +=
            completions(below, [down | queen, (left | queen) >> 1, (right | queen) << 1], stop)?;
        open ^= queen;
    }
    Ok(total)
}
