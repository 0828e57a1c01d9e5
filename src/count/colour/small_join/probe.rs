//! One streamed placement, given its prefix, in the form that the sweep reads fastest.
#![allow(unsafe_code)]

use super::sheaves::LONGEST_SUFFIX;
use super::side::{Side, diagonals};
use crate::count::colour::lines::members;
use crate::simd::{Backend, WIDEST};

/// How many probes ahead the matrix is fetched. Fewer wait for memory; more crowd L1.
pub(super) const AHEAD: usize = 32;
/// A suffix of fewer queens than this repeats its first, so that fewer sweeps are compiled.
const FEWEST_SQUARES: usize = 3;
/// How many rows a matrix can have.
pub(super) const ROWS: usize = 1 << (u64::BITS - ROW_SHIFT);
/// Where a probe's row is. The high half of the word is then the row's offset in bytes, ready for use.
const ROW_SHIFT: u32 = 32 + WIDEST.ilog2();

/// How a probe is held in a word: a byte for each square, and above those its row of the matrix.
///
/// A square's byte has its row over two in the high four bits, and its column over two in the low
/// ones. The `in_` methods each fill some of these fields and leave the others zero, so a whole
/// probe is the sum of their results.
#[derive(Clone, Copy, Default)]
pub(super) struct Format {
    pub(super) squares: usize,
}

impl Format {
    /// For suffixes of so many queens.
    pub(super) fn new(queens: usize) -> Self {
        Self { squares: queens.max(FEWEST_SQUARES) }
    }

    /// The part that comes from a row of the matrix.
    #[inline(always)]
    pub(super) fn in_row(self, row: u32) -> u64 {
        u64::from(row) << ROW_SHIFT
    }

    /// The part that comes from the suffix rows of a row set, and from its number.
    pub(super) fn in_rows(self, rows: u32, row_set: usize) -> u64 {
        let all = members(rows).chain(std::iter::repeat(rows.trailing_zeros() % u32::BITS));
        let squares =
            (0..self.squares).zip(all).map(|(queen, row)| u64::from(row / 2) << (8 * queen + 4));
        squares.sum::<u64>() + self.in_row(row_set as u32)
    }

    /// The part that comes from each queen's half column.
    #[inline(always)]
    pub(super) fn in_columns(self, columns: [usize; LONGEST_SUFFIX]) -> u64 {
        let all = columns.iter().rev().fold(0, |squares, &column| squares << 8 | column as u64);
        all & ((1 << (8 * self.squares)) - 1)
    }

    /// The probe's row of the matrix.
    #[inline(always)]
    pub(super) fn row(self, probe: u64) -> usize {
        (probe >> ROW_SHIFT) as usize
    }

    /// How many bytes that row is from the first.
    #[inline(always)]
    pub(super) fn row_offset(self, probe: &u64) -> usize {
        // SAFETY: a word is two plain ints.
        let halves: &[u32; 2] = unsafe { &*std::ptr::from_ref(probe).cast() };
        halves[usize::from(cfg!(target_endian = "little"))] as usize
    }
}

/// The number of one of a probe's squares. Loading each field by itself takes fewer instructions
/// than shifting it out of the word.
#[inline(always)]
pub(super) fn square_of(probe: &u64, queen: usize) -> usize {
    // SAFETY: a word is eight plain bytes.
    let bytes: &[u8; 8] = unsafe { &*std::ptr::from_ref(probe).cast() };
    usize::from(bytes[if cfg!(target_endian = "big") { 7 - queen } else { queen }])
}

/// A square of the streamed sub-lattice.
#[derive(Clone, Copy, Default)]
pub(super) struct ProbeSquare {
    /// Its byte in a probe.
    pub(super) number: u8,
    /// Four times the number of each diagonal, which spares AVX2 a shift.
    rising: u8,
    falling: u8,
}

impl ProbeSquare {
    /// The most squares that a sub-lattice has.
    pub(super) const MOST: usize = 256;

    /// The square in `row` and half column `column`.
    pub(super) fn new(side: &Side, row: u32, column: u32) -> Self {
        let diagonals = diagonals(side.n, row, 2 * column + side.column_parity as u32);
        let [rising, falling] = diagonals.map(|diagonal| 4 * (diagonal % 64) as u8);
        Self { number: (row / 2 * 16 + column) as u8, rising, falling }
    }

    /// Where its diagonals are among 64 registers, in words.
    #[inline(always)]
    pub(super) fn diagonals<B: Backend>(&self) -> [usize; 2] {
        [usize::from(self.rising) * B::U64S / 4, usize::from(self.falling) * B::U64S / 4]
    }
}

/// Probes of one weight.
#[derive(Clone, Copy)]
pub(super) struct Probes<'a> {
    pub(super) weight: u32,
    /// The probes, and then [`AHEAD`] words of anything.
    pub(super) padded: &'a [u64],
}

impl<'a> Probes<'a> {
    pub(super) fn all(self) -> &'a [u64] {
        &self.padded[..self.padded.len() - AHEAD]
    }
}
