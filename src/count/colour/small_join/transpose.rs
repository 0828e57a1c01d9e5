//! Transposes bits and bytes across vectors.

use crate::simd::{Backend, Vector};

/// Transposes the 8 × 8 matrix of bits at each byte position: bit `j` of a byte of row `i` becomes
/// bit `i` of that byte of row `j`.
#[inline(always)]
pub(super) fn transpose_eight<B: Backend>(backend: B, rows: &mut [B::Vector; 8]) {
    swap_halves(backend, rows, 4);
    swap_halves(backend, rows, 2);
    swap_halves(backend, rows, 1);
}

/// Transposes like [`transpose_eight`], but reads only the first four rows, which takes a third of
/// the work. The high four bits of each byte of the result are unspecified.
#[inline(always)]
pub(super) fn transpose_four<B: Backend>(backend: B, rows: &mut [B::Vector; 8]) {
    swap_halves(backend, &mut rows[..4], 2);
    swap_halves(backend, &mut rows[..4], 1);
    for row in 0..4 {
        rows[4 + row] = rows[row].shr_u64(4);
    }
}

/// Does one round of a bit transposition, on each pair of rows that are `distance` apart.
#[inline(always)]
fn swap_halves<B: Backend>(backend: B, rows: &mut [B::Vector], distance: usize) {
    for pair in 0..rows.len() / 2 {
        let i = pair / distance * 2 * distance + pair % distance;
        [rows[i], rows[i + distance]] =
            backend.swap_bits([rows[i], rows[i + distance]], distance as u32);
    }
}

/// Does one of the four rounds that transpose the 16 × 16 bytes in each 128-bit lane.
#[inline(always)]
pub(super) fn zip_rows<V: Vector>(rows: [V; 16]) -> [V; 16] {
    // The compiler does not unroll a loop here, and would copy the rows through memory.
    macro_rules! zipped {
        ($($row:literal: $low:ident $high:ident),*) => {{
            $(let [$low, $high] = rows[$row].zip_bytes(rows[$row + 8]);)*
            [$($low, $high),*]
        }};
    }
    zipped!(0: a b, 1: c d, 2: e f, 3: g h, 4: i j, 5: k l, 6: m n, 7: o p)
}
