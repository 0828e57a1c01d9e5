//! An empirical fit of how quickly lists grow. It only sizes buffers and launches, so no count
//! depends on it.

/// The number of diagonals in one direction for which one colour's queens compete, as a fraction of n.
const BUSY_DIAGONALS: f64 = 0.75;

/// Estimates the fraction of the placements of `queens` queens that leave a given square of their
/// colour free.
pub(super) fn survival(n: u32, queens: u32) -> f64 {
    let taken = f64::from(queens) / (BUSY_DIAGONALS * f64::from(n));
    (1.0 - taken).max(0.0).powi(2)
}
