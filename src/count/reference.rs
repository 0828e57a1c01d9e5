//! A plain, safe counter: the oracle for the tuned code, and the baseline that it is timed against.
//!
//! It runs on one thread and cannot be cancelled, so keep `n` below about 18.
//!
//! ```
//! assert_eq!(queens::reference::count(8)?, 92);
//! # Ok::<(), queens::Error>(())
//! ```

use crate::base::{Error, MAX_COUNT_N};

/// Counts by scalar bitmask backtracking, with mirror symmetry on the first row.
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_COUNT_N`].
pub fn count(n: u32) -> Result<u128, Error> {
    fn completions(free: u32, left: u32, right: u32) -> u128 {
        if free == 0 {
            return 1;
        }
        let (mut open, mut total) = (free & !(left | right), 0);
        while open != 0 {
            let queen = open & open.wrapping_neg();
            total += completions(free ^ queen, (left | queen) << 1, (right | queen) >> 1);
            open ^= queen;
        }
        total
    }
    Error::check_size(n, MAX_COUNT_N)?;
    let columns = ((1u64 << n) - 1) as u32;
    let from_column = |column: u32| {
        let (queen, images) = (1 << column, if 2 * column + 1 == n { 1 } else { 2 });
        images * completions(columns ^ queen, queen << 1, queen >> 1)
    };
    Ok(if n == 0 { completions(0, 0, 0) } else { (0..n.div_ceil(2)).map(from_column).sum() })
}
