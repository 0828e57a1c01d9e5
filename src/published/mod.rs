//! The counts that others have published. The library only compares its results with them, and
//! never returns one as if it had been computed.
//!
//! ```
//! let row = queens::published::get(8).unwrap();
//! assert_eq!((row.solutions, row.unique), (92, Some(12)));
//! assert!(queens::published::get(30).is_none());
//! ```

use crate::base::Symmetry;

/// The table of counts. Its columns are n, the OEIS sequences A000170, A002562, A032522 and
/// A033148, and the source of the count of all solutions.
const TABLE: &str = include_str!("counts.csv");
/// Some of the partial sums in ColorSplit's folder `results/` (Sergii Cherepanov, 2026, MIT
/// licence).
const COLORSPLIT: &str = include_str!("colorsplit.csv");

/// The published counts for one board size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Published {
    /// The board's size.
    pub n: u32,
    /// The number of solutions.
    pub solutions: u128,
    /// The number of solutions up to rotation and reflection (OEIS A002562), if it is known.
    pub unique: Option<u128>,
    /// The source of `solutions`, which also says whether the count is self-published.
    pub source: &'static str,
}

/// Returns the counts for every size whose number of solutions is published, from n = 0 up.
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

/// Returns the published counts for size `n`, or `None` if its number of solutions is not
/// published.
pub fn get(n: u32) -> Option<Published> {
    all().find(|row| row.n == n)
}

/// Returns the published number of solutions that `symmetry` leaves unchanged (OEIS A032522 and
/// A033148). The table has these numbers up to n = 32.
pub fn symmetric(n: u32, symmetry: Symmetry) -> Option<u128> {
    let row = rows(TABLE).find(|fields| fields[0].parse() == Ok(n))?;
    let field = match symmetry {
        Symmetry::HalfTurn => 3,
        Symmetry::QuarterTurn => 4,
    };
    row[field].parse().ok()
}

/// Returns the sum that Sergii Cherepanov published for a [chunk of
/// ColorSplit](crate::PeerSum::ColorSplitChunk), if it is among the 162 sums that the library
/// keeps. Those are for n = 25 to 28.
pub fn colorsplit_chunk(n: u32, chunk: u32) -> Option<u128> {
    let row = rows(COLORSPLIT)
        .find(|fields| (fields[0].parse(), fields[1].parse()) == (Ok(n), Ok(chunk)))?;
    row[2].parse().ok()
}

/// Returns the fields of each row of a CSV table, after its header.
fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().skip(1).map(|line| line.split(',').collect())
}
