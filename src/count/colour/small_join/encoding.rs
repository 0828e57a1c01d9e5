//! Encodes a tail as one `u64`, in the form that the inner loops read fastest.
//!
//! ```text
//! bits  0 to 31    a byte for each square, which is 16 × (row / 2) + column
//! bits 32 to 37    zero
//! bits 38 to 63    the matrix row of the streamed group
//! ```
//!
//! A matrix row is 64 bytes from the next, so the high 32 bits are the row's offset in bytes. Each
//! `encode_` function fills some of the fields, and an encoded tail is the sum of their results.
#![allow(unsafe_code)]

use super::row_split::LONGEST_TAIL;
use super::sub_lattice::SubLattice;
use crate::count::colour::lines::members;
use crate::simd::{Backend, WIDEST};

/// How many tails ahead a row of the matrix is prefetched. A shorter distance leaves the loop
/// waiting for memory, and a longer one needs more of the L1 cache.
pub(super) const PREFETCH_DISTANCE: usize = 32;
/// The fewest squares in an encoded tail. A shorter tail repeats its first square, so that fewer
/// copies of the inner loops are compiled.
const FEWEST_SQUARES: usize = 3;
/// The position of the matrix row in an encoded tail.
const ROW_SHIFT: u32 = 32 + WIDEST.ilog2();
/// The most matrix rows that the encoding can number.
pub(super) const MAX_MATRIX_ROWS: usize = 1 << (u64::BITS - ROW_SHIFT);

/// Returns the number of squares that are encoded for a tail with this many queens.
pub(super) fn squares_per_tail(queens: usize) -> usize {
    queens.max(FEWEST_SQUARES)
}

/// Encodes a row of the matrix.
#[inline(always)]
pub(super) fn encode_matrix_row(row: u32) -> u64 {
    u64::from(row) << ROW_SHIFT
}

/// Encodes the rows of a tail's `squares` squares. `rows` has a bit for each row of the tail.
pub(super) fn encode_rows(squares: usize, rows: u32) -> u64 {
    // The remainder gives row 0 to a tail that has no queens.
    let first = rows.trailing_zeros() % u32::BITS;
    let padded = members(rows).chain(std::iter::repeat(first));
    (0..squares).zip(padded).map(|(queen, row)| u64::from(row / 2) << (8 * queen + 4)).sum()
}

/// Encodes the columns of a tail's `squares` squares.
#[inline(always)]
pub(super) fn encode_columns(squares: usize, columns: [usize; LONGEST_TAIL]) -> u64 {
    let all = columns.iter().rev().fold(0, |bytes, &column| bytes << 8 | column as u64);
    all & ((1 << (8 * squares)) - 1)
}

/// Returns the matrix row of an encoded tail.
#[inline(always)]
pub(super) fn matrix_row(tail: u64) -> usize {
    (tail >> ROW_SHIFT) as usize
}

/// Returns the distance in bytes from the first row of the matrix to the row of an encoded tail.
#[inline(always)]
pub(super) fn matrix_row_offset(tail: &u64) -> usize {
    // SAFETY: A `u64` has the size of two `u32`s and at least their alignment, and any bits are a
    // valid `u32`.
    let halves: &[u32; 2] = unsafe { &*std::ptr::from_ref(tail).cast() };
    halves[usize::from(cfg!(target_endian = "little"))] as usize
}

/// Returns the number of the square of one queen of an encoded tail. Loading the byte by itself
/// takes fewer instructions than a bit shift and a mask.
#[inline(always)]
pub(super) fn square_of(tail: &u64, queen: usize) -> usize {
    // SAFETY: A `u64` is eight initialised bytes.
    let bytes: &[u8; 8] = unsafe { &*std::ptr::from_ref(tail).cast() };
    usize::from(bytes[if cfg!(target_endian = "big") { 7 - queen } else { queen }])
}

/// A square of the streamed sub-lattice that a tail may use.
#[derive(Clone, Copy, Default)]
pub(super) struct TailSquare {
    /// The square's byte in an encoded tail.
    pub(super) number: u8,
    /// Four times the number of each diagonal, which saves a bit shift on AVX2.
    rising: u8,
    falling: u8,
}

impl TailSquare {
    /// The most squares that a sub-lattice has.
    pub(super) const MOST: usize = 256;

    pub(super) fn new(streamed: &SubLattice, row: u32, column: u32) -> Self {
        let diagonals = streamed.diagonal_numbers(row, column);
        let [rising, falling] = diagonals.map(|diagonal| 4 * (diagonal % 64) as u8);
        Self { number: (row / 2 * 16 + column) as u8, rising, falling }
    }

    /// Returns the offsets, in `u64`s, of the square's two diagonals in an array of 64 vectors that
    /// has one for each diagonal. Each offset is the start of one of those vectors.
    #[inline(always)]
    pub(super) fn diagonal_offsets<B: Backend>(&self) -> [usize; 2] {
        [usize::from(self.rising) * B::U64S / 4, usize::from(self.falling) * B::U64S / 4]
    }
}

/// The encoded tails of one head that have the same weight.
#[derive(Clone, Copy)]
pub(super) struct WeightedTails<'a> {
    pub(super) weight: u32,
    /// The tails, followed by [`PREFETCH_DISTANCE`] arbitrary values that are only prefetched.
    pub(super) padded: &'a [u64],
}

impl<'a> WeightedTails<'a> {
    /// Returns the tails without the padding.
    pub(super) fn unpadded(self) -> &'a [u64] {
        &self.padded[..self.padded.len() - PREFETCH_DISTANCE]
    }
}
