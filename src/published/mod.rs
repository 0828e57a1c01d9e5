//! The published counts. They are only ever compared against, never returned as computed.
//!
//! ```
//! let row = queens::published::get(8).unwrap();
//! assert_eq!((row.solutions, row.unique), (92, Some(12)));
//! assert!(queens::published::get(30).is_none());
//! ```

use crate::base::Symmetry;

/// The columns after `n` are OEIS A000170, A002562, A032522 and A033148.
const TABLE: &str = include_str!("counts.csv");
/// Some of the partial sums in ColorSplit's folder `results/` (Sergii Cherepanov, 2026, MIT licence).
const COLORSPLIT: &str = include_str!("colorsplit.csv");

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
    rows(TABLE).filter_map(|fields| {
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

/// The published number of solutions that `symmetry` leaves unchanged (OEIS A032522 and A033148).
/// They are known to n = 32.
pub fn symmetric(n: u32, symmetry: Symmetry) -> Option<u128> {
    let row = rows(TABLE).find(|fields| fields[0].parse() == Ok(n))?;
    let field = match symmetry {
        Symmetry::HalfTurn => 3,
        Symmetry::QuarterTurn => 4,
    };
    row[field].parse().ok()
}

/// The sum that Sergii Cherepanov published for a [chunk of ColorSplit](crate::PeerSum::ColorSplitChunk),
/// if it is among the 162 that are kept here, from n = 25 to 28.
pub fn colorsplit_chunk(n: u32, chunk: u32) -> Option<u128> {
    let row = rows(COLORSPLIT)
        .find(|fields| (fields[0].parse(), fields[1].parse()) == (Ok(n), Ok(chunk)))?;
    row[2].parse().ok()
}

/// The fields of each row of a table.
fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().skip(1).map(|line| line.split(',').collect())
}
