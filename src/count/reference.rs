//! A reference, safe counter: the oracle for the tuned code, and the baseline that it is timed against.
//!
//! It runs on one thread, so keep `n` below about 18.
//!
//! ```
//! assert_eq!(queens::reference::count(8)?, 92);
//! # Ok::<(), queens::Error>(())
//! ```

use crate::base::{Error, MAX_COUNT_N};

/// Rows below which the search no longer asks whether to stop, so that asking costs nothing.
const UNBROKEN_ROWS: u32 = 14;

/// Counts by scalar bitmask backtracking, with mirror symmetry on the first row.
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_COUNT_N`].
pub fn count(n: u32) -> Result<u128, Error> {
    count_until(n, &|| false).map(Option::unwrap_or_default)
}

/// Counts as [`count`] does, but gives `None` once it is told to `stop`.
///
/// # Errors
/// [`Error::TooLarge`] past [`MAX_COUNT_N`].
pub fn count_until(n: u32, stop: &dyn Fn() -> bool) -> Result<Option<u128>, Error> {
    Error::check_size(n, MAX_COUNT_N)?;
    let start = Rows { free: ((1u64 << n) - 1) as u32, left: 0, right: 0 };
    let from_column = |column: u32| {
        let images = if 2 * column + 1 == n { 1 } else { 2 };
        Some(images * start.with(1 << column).completions_until(stop)?)
    };
    Ok(if n == 0 { Some(start.completions()) } else { (0..n.div_ceil(2)).map(from_column).sum() })
}

/// The rows that are left: the free columns, and those that each diagonal attacks in the next row.
#[derive(Clone, Copy)]
struct Rows {
    free: u32,
    left: u32,
    right: u32,
}

impl Rows {
    fn with(self, queen: u32) -> Self {
        Self {
            free: self.free ^ queen,
            left: (self.left | queen) << 1,
            right: (self.right | queen) >> 1,
        }
    }

    /// What is left after each queen that the next row can take.
    fn children(self) -> impl Iterator<Item = Self> {
        let mut open = self.free & !(self.left | self.right);
        std::iter::from_fn(move || {
            let queen = open & open.wrapping_neg();
            open ^= queen;
            (queen != 0).then(|| self.with(queen))
        })
    }

    fn completions(self) -> u128 {
        if self.free == 0 { 1 } else { self.children().map(Self::completions).sum() }
    }

    fn completions_until(self, stop: &dyn Fn() -> bool) -> Option<u128> {
        if self.free.count_ones() < UNBROKEN_ROWS {
            return (!stop()).then(|| self.completions());
        }
        self.children().map(|child| child.completions_until(stop)).sum()
    }
}
