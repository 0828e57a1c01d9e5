//! Transposing bits across registers.

use crate::simd::{Backend, Vector};

/// Transposes each 8 × 8 matrix of bits: bit `j` of a byte of row `i` becomes bit `i` of it in row `j`.
#[inline(always)]
pub(super) fn transpose_eight<B: Backend>(backend: B, rows: &mut [B::Vector; 8]) {
    swap_halves(backend, rows, 4);
    swap_halves(backend, rows, 2);
    swap_halves(backend, rows, 1);
}

/// Transposes the bits of the first four rows alone, for a third of the work. The high four bits of
/// each byte are then unspecified.
#[inline(always)]
pub(super) fn transpose_four<B: Backend>(backend: B, rows: &mut [B::Vector; 8]) {
    swap_halves(backend, &mut rows[..4], 2);
    swap_halves(backend, &mut rows[..4], 1);
    for row in 0..4 {
        rows[4 + row] = rows[row].shr_u64(4);
    }
}

#[inline(always)]
fn swap_halves<B: Backend>(backend: B, rows: &mut [B::Vector], distance: usize) {
    for pair in 0..rows.len() / 2 {
        let i = pair / distance * 2 * distance + pair % distance;
        [rows[i], rows[i + distance]] =
            backend.swap_bits([rows[i], rows[i + distance]], distance as u32);
    }
}
