//! The reference implementation of a whole count: short, safe, scalar backtracking. The optimised
//! kernels are checked and timed against it.
//!
//! It runs on one thread, so keep `n` below about 18.
//!
//! ```
//! assert_eq!(queens::reference::count(8)?, 92);
//! # Ok::<(), queens::Error>(())
//! ```

use crate::base::{Error, MAX_COUNT_N};

/// A subtree with fewer rows than this is searched without polling for a stop, so that polling
/// takes no measurable time.
const UNPOLLED_ROWS: u32 = 14;

/// Counts the solutions of size `n` by bitmask backtracking, with mirror symmetry on the first row.
///
/// # Errors
/// Returns [`Error::TooLarge`] if `n` is above [`MAX_COUNT_N`].
pub fn count(n: u32) -> Result<u128, Error> {
    count_until(n, &|| false).map(Option::unwrap_or_default)
}

/// Counts the solutions as [`count`] does, but polls `stop`, and returns `None` once it returns
/// true.
///
/// # Errors
/// Returns [`Error::TooLarge`] if `n` is above [`MAX_COUNT_N`].
pub fn count_until(n: u32, stop: &dyn Fn() -> bool) -> Result<Option<u128>, Error> {
    Error::check_size(n, MAX_COUNT_N)?;
    if n == 0 {
        return Ok(Some(1));
    }
    let empty = PartialBoard { free: u32::MAX >> (32 - n), left: 0, right: 0 };
    let with_first_queen_in = |column: u32| {
        // The mirror image of a solution is counted with it, unless both start in the middle
        // column.
        let weight = if 2 * column + 1 == n { 1 } else { 2 };
        Some(weight * empty.with(1 << column).completions_until(stop)?)
    };
    Ok((0..n.div_ceil(2)).map(with_first_queen_in).sum())
}

/// A board whose first rows have queens: its free columns, and the squares of its next row that are
/// attacked along each diagonal.
#[derive(Clone, Copy)]
struct PartialBoard {
    free: u32,
    left: u32,
    right: u32,
}

impl PartialBoard {
    /// Returns the board with a queen added in the next row. `queen` is the bit of its column.
    fn with(self, queen: u32) -> Self {
        Self {
            free: self.free ^ queen,
            left: (self.left | queen) << 1,
            right: (self.right | queen) >> 1,
        }
    }

    /// Returns the boards that result from each way to add a queen in the next row.
    fn children(self) -> impl Iterator<Item = Self> {
        let mut open = self.free & !(self.left | self.right);
        std::iter::from_fn(move || {
            let queen = open & open.wrapping_neg();
            open ^= queen;
            (queen != 0).then(|| self.with(queen))
        })
    }

    /// Counts the ways to fill the remaining rows.
    fn completions(self) -> u128 {
        if self.free == 0 { 1 } else { self.children().map(Self::completions).sum() }
    }

    /// Counts the ways to fill the remaining rows, or returns `None` once `stop` returns true.
    fn completions_until(self, stop: &dyn Fn() -> bool) -> Option<u128> {
        if self.free.count_ones() < UNPOLLED_ROWS {
            return (!stop()).then(|| self.completions());
        }
        self.children().map(|child| child.completions_until(stop)).sum()
    }
}
