//! 512 bits in memory, whatever the register width, and their transposition.

use std::ops::{Deref, DerefMut};

use super::{Backend, Vector};

/// One cache line of bits. Bit `p` is bit `p % 64` of word `p / 64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Block(pub(crate) [u64; Block::WORDS]);

impl Block {
    /// 64-bit words in a block.
    pub(crate) const WORDS: usize = 8;
    /// Bits in a block.
    pub(crate) const BITS: usize = 64 * Self::WORDS;
    /// No bit set.
    pub(crate) const ZERO: Self = Self([0; Self::WORDS]);
}

/// Words that start on a cache line, so that no vector at a whole multiple of its size spans two.
#[derive(Default)]
pub(crate) struct AlignedWords(Vec<Block>);

impl AlignedWords {
    /// Makes it at least `len` words long. New words are zero.
    pub(crate) fn grow_to(&mut self, len: usize) {
        if self.len() < len {
            self.0.resize(len.div_ceil(Block::WORDS), Block::ZERO);
        }
    }
}

impl Deref for AlignedWords {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        // SAFETY: a block is its words, with no padding.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() * Block::WORDS) }
    }
}

impl DerefMut for AlignedWords {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.len()) }
    }
}

/// 512 words of 64 bits, to be turned into 64 blocks with a bit for each word.
#[derive(Clone)]
pub(crate) struct Planes(pub(crate) [Block; 64]);

impl Planes {
    /// No bit set.
    pub(crate) const ZERO: Self = Self([Block::ZERO; 64]);

    /// Stages up to 64 words, at the positions from `64 * word` on.
    #[inline(always)]
    pub(crate) fn stage(&mut self, word: usize, words: impl Iterator<Item = u64>) {
        for (block, staged) in self.0.iter_mut().zip(words) {
            block.0[word % Block::WORDS] = staged;
        }
    }

    /// Afterwards, bit `p` of block `d` is bit `d` of the word staged at position `p`.
    pub(crate) fn transpose<B: Backend>(&mut self, backend: B) {
        backend.enable(
            #[inline(always)]
            || {
                self.exchange::<B, 8>(backend);
                self.exchange::<B, 1>(backend);
            },
        );
    }

    /// Three of the six rounds, on eight blocks `STEP` apart at a time so they stay in registers.
    #[inline(always)]
    fn exchange<B: Backend, const STEP: usize>(&mut self, backend: B) {
        for group in 0..8 {
            let first = group * (8 / STEP);
            for part in 0..B::PARTS {
                let mut rows = [backend.splat(0); 8];
                for (i, row) in rows.iter_mut().enumerate() {
                    *row = backend.part(&self.0[first + i * STEP], part);
                }
                transpose_eight(backend, &mut rows, STEP as u32);
                for (i, row) in rows.iter().enumerate() {
                    row.store_part(&mut self.0[first + i * STEP], part);
                }
            }
        }
    }
}

/// Transposes each 8 × 8 matrix of `field`-bit fields: field `j` of row `i` becomes field `i` of
/// row `j`. `field` is 1 or 8.
#[inline(always)]
pub(crate) fn transpose_eight<B: Backend>(backend: B, rows: &mut [B::Vector; 8], field: u32) {
    swap_halves(backend, rows, 4, field);
    swap_halves(backend, rows, 2, field);
    swap_halves(backend, rows, 1, field);
}

/// Transposes the bits of the first four rows alone, for a third of the work. The high four bits of
/// each byte are then unspecified.
#[inline(always)]
pub(crate) fn transpose_four<B: Backend>(backend: B, rows: &mut [B::Vector; 8]) {
    swap_halves(backend, &mut rows[..4], 2, 1);
    swap_halves(backend, &mut rows[..4], 1, 1);
    for row in 0..4 {
        rows[4 + row] = rows[row].shr_words(4);
    }
}

#[inline(always)]
fn swap_halves<B: Backend>(backend: B, rows: &mut [B::Vector], distance: usize, field: u32) {
    let shift = distance as u32 * field;
    let low_halves = backend.splat(u64::MAX / ((1 << shift) + 1));
    for pair in 0..rows.len() / 2 {
        let i = pair / distance * 2 * distance + pair % distance;
        let differing = (rows[i].shr_words(shift) ^ rows[i + distance]) & low_halves;
        rows[i] = rows[i] ^ differing.shl_words(shift);
        rows[i + distance] = rows[i + distance] ^ differing;
    }
}
