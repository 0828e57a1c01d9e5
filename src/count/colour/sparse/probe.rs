//! Finding the few peaceful pairs between a stream and a leaf, without a branch for each.
//!
//! ```text
//! for each batch of the stream:
//!     while survivors are rare, first drop the placements that nothing survives
//!     look up the survivors of each, and list their non-zero words
//!     until no word is left: take one bit off each, and note its cell
//!     add up those cells' matrix entries
//! ```

use super::stream::GROUP_SHIFT;
use crate::count::colour::lines::members;
use crate::count::colour::table::{Entries, entry};
use crate::simd::{Backend, Block, Vector, prefetch};

/// Streamed placements in a batch. It trades loop exits against room in L1.
const BATCH: usize = 128;
const WORDS: usize = BATCH * Block::WORDS;
/// Sifting pays while a batch has fewer non-zero words than one for this many placements.
const SIFT_RATIO: usize = 3;

/// Where the matrix entries of the pairs are.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    /// The matrix, from the first streamed group's part of a cell's number on.
    pub(super) matrix: &'a [u16],
    /// What each later group adds to that.
    pub(super) odd_column_stride: u32,
    /// The indexed side's part, for each position of the leaf.
    pub(super) cells: &'a [u32; Block::BITS],
}

/// The buffers of a probe.
#[repr(C, align(64))]
pub(super) struct Prober {
    /// The survivors of each placement of the batch.
    found: [u64; WORDS],
    /// For each of those, a bit for each zero word.
    zero_words: [u8; BATCH],
    /// For each of those, the streamed group's part of a cell's number.
    groups: [u32; BATCH],
    /// The numbers of the words of `found` that still have a bit.
    words: [u16; WORDS + Block::WORDS],
    /// For each of those, the cell of its lowest bit, and whether it has another.
    cells: [u32; WORDS],
    more: [u8; WORDS],
    sifting: bool,
}

impl Default for Prober {
    fn default() -> Self {
        Self {
            found: [0; _],
            zero_words: [0; _],
            groups: [0; _],
            words: [0; _],
            cells: [0; _],
            more: [0; _],
            sifting: true,
        }
    }
}

/// For each byte, the positions of its zero bits.
static ZERO_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bit, mut len) = (0, 0);
        while bit < 8 {
            table[byte][len] = bit;
            len += (!byte >> bit) & 1;
            bit += 1;
        }
        byte += 1;
    }
    table
};

impl Prober {
    /// The sum of the matrix entries of all peaceful pairs.
    pub(super) fn sum<B: Backend, const LOOKUPS: usize>(
        &mut self,
        backend: B,
        table: &Entries,
        stream: &[u64],
        weights: Weights<'_>,
    ) -> u128 {
        backend.enable(
            #[inline(always)]
            || {
                let (mut total, mut words) = (0, 0);
                let mut sifted = [0; BATCH];
                let mut rest = stream;
                while !rest.is_empty() {
                    let batch = if self.sifting {
                        let mut len = 0;
                        while !rest.is_empty() && len <= BATCH - 64 {
                            let some = rest.split_off(..rest.len().min(64)).unwrap_or_default();
                            for back in members(sift::<B, LOOKUPS>(backend, table, some)) {
                                sifted[len % BATCH] = some[some.len() - 1 - back as usize];
                                len += 1;
                            }
                        }
                        &sifted[..len]
                    } else {
                        rest.split_off(..rest.len().min(BATCH)).unwrap_or_default()
                    };
                    let len =
                        self.find::<B, LOOKUPS>(backend, table, batch, weights.odd_column_stride);
                    total += u128::from(self.settle(len, weights));
                    words += len;
                }
                self.sifting = words * SIFT_RATIO < stream.len();
                total
            },
        )
    }

    /// Looks up a batch, and returns how many non-zero words it listed.
    #[inline(always)]
    fn find<B: Backend, const LOOKUPS: usize>(
        &mut self,
        backend: B,
        table: &Entries,
        batch: &[u64],
        stride: u32,
    ) -> usize {
        for ((&placement, found), zero_words) in batch
            .iter()
            .zip(self.found.as_chunks_mut::<{ Block::WORDS }>().0)
            .zip(&mut self.zero_words)
        {
            let mut zeros = 0;
            for part in 0..B::PARTS {
                let survivors = survivors::<B, LOOKUPS>(backend, table, placement, part);
                survivors.store(&mut found[part * B::WORDS..]);
                zeros |= survivors.zero_words() << (part * B::WORDS);
            }
            *zero_words = zeros as u8;
        }
        for (group, &placement) in self.groups.iter_mut().zip(batch) {
            *group = (placement >> GROUP_SHIFT) as u32 * stride;
        }
        let mut len = 0;
        for (first, &zeros) in (0..).step_by(Block::WORDS).zip(&self.zero_words[..batch.len()]) {
            let nonzero = ZERO_BITS[usize::from(zeros)].map(|word| first + word);
            self.words[len % WORDS..][..Block::WORDS].copy_from_slice(&nonzero);
            len += zeros.count_zeros() as usize;
        }
        len
    }

    /// The sum for the first `len` listed words: below 2^7 × 2^9 × 2^16.
    #[inline(always)]
    fn settle(&mut self, mut len: usize, weights: Weights<'_>) -> u64 {
        let mut sum = 0;
        while len > 0 {
            let (words, cells, more) =
                (&mut self.words[..len], &mut self.cells[..len], &mut self.more[..len]);
            for ((&number, cell), more) in words.iter().zip(&mut *cells).zip(&mut *more) {
                let number = usize::from(number) % WORDS;
                let bits = self.found[number];
                let position = (64 * number + bits.trailing_zeros() as usize) % Block::BITS;
                *cell = self.groups[number / Block::WORDS] + weights.cells[position];
                prefetch(weights.matrix, *cell as usize);
                self.found[number] = bits & bits.wrapping_sub(1);
                *more = u8::from(self.found[number] != 0);
            }
            len = 0;
            for (at, &more) in more.iter().enumerate() {
                self.words[len % WORDS] = self.words[at % WORDS];
                len += usize::from(more);
            }
            sum += cells.iter().map(|&cell| u64::from(weights.matrix[cell as usize])).sum::<u64>();
        }
        sum
    }
}

/// A bit for each of up to 64 placements that something survives, the last one lowest.
#[inline(always)]
fn sift<B: Backend, const LOOKUPS: usize>(backend: B, table: &Entries, placements: &[u64]) -> u64 {
    let mut survived = 0;
    for &placement in placements {
        let mut any = backend.splat(0);
        for part in 0..B::PARTS {
            any = any | survivors::<B, LOOKUPS>(backend, table, placement, part);
        }
        survived = 2 * survived + u64::from(any.zero_words() < (1 << B::WORDS) - 1);
    }
    survived
}

/// One register's share of the leaf's placements that are at peace with `placement`.
#[inline(always)]
fn survivors<B: Backend, const LOOKUPS: usize>(
    backend: B,
    table: &Entries,
    placement: u64,
    part: usize,
) -> B::Vector {
    let mut survivors = backend.splat(u64::MAX);
    for lookup in 0..LOOKUPS {
        let byte = (placement >> (8 * lookup)) as u8;
        survivors = survivors & backend.part(&table[entry(lookup, byte)], part);
    }
    survivors
}
