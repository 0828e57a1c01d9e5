//! How quickly lists grow. It is a fit that only sizes buffers and launches, so no count depends on it.

/// The share of a board's diagonals that queens of one colour compete for.
const BUSY_DIAGONALS: f64 = 0.75;

/// Roughly the share of the placements of so many `queens` that leave a further square of their colour free.
pub(super) fn survival(n: u32, queens: u32) -> f64 {
    let taken = f64::from(queens) / (BUSY_DIAGONALS * f64::from(n));
    (1.0 - taken).max(0.0).powi(2)
}
