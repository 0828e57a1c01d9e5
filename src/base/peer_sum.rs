//! The parts that other counters cut a count into.

/// A part of a count as another program defines it, so that its published sums can be checked.
///
/// Rows count from 0, and a set of rows is the number with bit x set for row x. A square is black
/// when its row and column add up to an even number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PeerSum {
    /// The solutions whose queens on black squares stand in exactly these rows: a record of Peter
    /// Allen Webb's pnqueens.
    RowSet(u32),
    /// One of the 4,096 weighted sums of Sergii Cherepanov's ColorSplit, from n = 12. They add up
    /// to the count, and `docs/evidence.md` defines them.
    ColorSplitChunk(u32),
}
