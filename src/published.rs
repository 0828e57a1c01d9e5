//! The published counts. They are only ever compared against, never returned as computed.
//!
//! ```
//! let row = queens::published::get(8).unwrap();
//! assert_eq!((row.solutions, row.unique), (92, Some(12)));
//! assert!(queens::published::get(30).is_none());
//! ```

/// The columns after `n` are OEIS A000170, A002562, A032522 and A033148.
const TABLE: &str = include_str!("published.csv");

/// What others have found for one board size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Published {
    /// The board's size.
    pub n: u32,
    /// All solutions.
    pub solutions: u128,
    /// Solutions up to rotation and reflection (OEIS A002562), where that is known.
    pub unique: Option<u128>,
    /// Where `solutions` comes from, and whether it is self-published.
    pub source: &'static str,
}

/// Every size with a published count, from 0 up.
pub fn all() -> impl Iterator<Item = Published> {
    rows().filter_map(|fields| {
        Some(Published {
            n: fields.first()?.parse().ok()?,
            solutions: fields.get(1)?.parse().ok()?,
            unique: fields.get(2)?.parse().ok(),
            source: fields.get(5)?,
        })
    })
}

/// What is published for size `n`, if anything is.
pub fn get(n: u32) -> Option<Published> {
    all().find(|row| row.n == n)
}

/// The fields of each size's row.
pub(crate) fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    TABLE.lines().skip(1).map(|line| line.split(',').collect())
}
