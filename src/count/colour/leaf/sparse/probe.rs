//! Finding the few peaceful pairs between a stream and a leaf, without a branch for each.
//!
//! ```text
//! for each batch of the stream:
//!     while survivors are rare, first drop the placements that nothing survives
//!     look up the survivors of each, and queue their non-zero words
//!     for each queued word: take one bit off, note its cell, and queue it again if it has more
//!     add up those cells' matrix entries
//! ```

use super::stream::{GROUP_SHIFT, code_byte};
use crate::count::colour::leaf::table::{Entries, entry};
use crate::count::colour::lines::members;
use crate::simd::{Backend, Block, Vector, prefetch};

/// Streamed placements in a batch. It trades loop exits against room in L1.
const BATCH: usize = 256;
const WORDS: usize = BATCH * Block::WORDS;
/// The pairs of a batch, all of which could be peaceful.
const PAIRS: usize = BATCH * Block::BITS;
/// Sifting pays while a batch has fewer non-zero words than one for this many placements.
const SIFT_RATIO: usize = 2;

/// Where the matrix entries of the pairs are.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    /// The matrix, from the first streamed group's part of a cell's number on.
    pub(super) matrix: &'a [u16],
    /// What each later group adds to that.
    pub(super) group_stride: u32,
    /// The indexed side's part, for each position of the leaf.
    pub(super) cells: &'a [u32; Block::BITS],
}

/// The buffers of a probe.
#[repr(C, align(64))]
pub(super) struct Prober {
    /// The survivors of each placement of the batch.
    found: [u64; WORDS],
    /// For each of those, a bit for each non-zero word.
    nonzero: [u8; BATCH],
    /// For each of those, the streamed group's part of a cell's number.
    groups: [u32; BATCH],
    /// Numbers of words of `found`, each once for every bit that it has.
    queue: Box<[u16; PAIRS]>,
    /// For each of those, the cell of that bit.
    cells: Box<[u32; PAIRS]>,
    sifting: bool,
}

impl Default for Prober {
    fn default() -> Self {
        Self {
            found: [0; _],
            nonzero: [0; _],
            groups: [0; _],
            queue: zeros(),
            cells: zeros(),
            sifting: true,
        }
    }
}

/// An array of zeros, made on the heap so that the pages that are never used cost nothing.
fn zeros<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("the length is N"))
}

/// For each byte, the positions of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bit, mut len) = (0, 0);
        while bit < 8 {
            table[byte][len] = bit;
            len += (byte >> bit) & 1;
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
        let (mut total, mut words) = (0, 0);
        let mut sifted = [0; BATCH];
        let mut rest = stream;
        while !rest.is_empty() {
            let batch = if self.sifting {
                let len = sift::<B, LOOKUPS>(backend, table, &mut rest, &mut sifted);
                &sifted[..len]
            } else {
                rest.split_off(..rest.len().min(BATCH)).unwrap_or_default()
            };
            // Each step is a function of its own, so that its loops have every register.
            let len = backend.enable(
                #[inline(always)]
                || {
                    self.find::<B, LOOKUPS>(backend, table, batch, weights.group_stride);
                    self.queue_words(batch.len())
                },
            );
            total += u128::from(backend.enable(
                #[inline(always)]
                || self.settle(len, weights),
            ));
            words += len;
        }
        self.sifting = words * SIFT_RATIO < stream.len();
        total
    }

    /// Looks up a batch.
    #[inline(always)]
    fn find<B: Backend, const LOOKUPS: usize>(
        &mut self,
        backend: B,
        table: &Entries,
        batch: &[u64],
        group_stride: u32,
    ) {
        let found = self.found.as_chunks_mut::<{ Block::WORDS }>().0;
        for ((placement, found), nonzero) in batch.iter().zip(found).zip(&mut self.nonzero) {
            let survivors = survivors::<B, LOOKUPS>(backend, table, placement);
            let mut zeros = 0;
            for (part, survivors) in survivors[..B::PARTS].iter().enumerate() {
                survivors.store(&mut found[part * B::WORDS..]);
                zeros |= survivors.zero_words() << (part * B::WORDS);
            }
            *nonzero = !zeros as u8;
        }
        for (group, &placement) in self.groups.iter_mut().zip(batch) {
            *group = (placement >> GROUP_SHIFT) as u32 * group_stride;
        }
    }

    /// Starts the queue with the non-zero words of so many placements, and says how many they are.
    #[inline(always)]
    fn queue_words(&mut self, placements: usize) -> usize {
        const UNROLLED: usize = 4;
        let padded = placements.next_multiple_of(UNROLLED);
        self.nonzero[placements..padded].fill(0);
        let (queue, mut len, mut first) = (&mut *self.queue, 0, 0);
        for some in self.nonzero[..padded].as_chunks::<UNROLLED>().0 {
            // This changes nothing, but spares the checks of bounds below.
            len %= WORDS;
            for &nonzero in some {
                let words = SET_BITS[usize::from(nonzero)].map(|word| first + word);
                queue[len..][..Block::WORDS].copy_from_slice(&words);
                len += nonzero.count_ones() as usize;
                first += Block::WORDS as u16;
            }
        }
        len
    }

    /// The sum for the first `len` words of the queue: below 2^8 × 2^9 × 2^16.
    #[inline(always)]
    fn settle(&mut self, mut len: usize, weights: Weights<'_>) -> u64 {
        let (queue, cells) = (&mut *self.queue, &mut *self.cells);
        let mut start = 0;
        while start < len {
            let end = len.min(PAIRS);
            for at in start..end {
                let number = usize::from(queue[at]) % WORDS;
                let bits = self.found[number];
                let position = (64 * number + bits.trailing_zeros() as usize) % Block::BITS;
                cells[at] = self.groups[number / Block::WORDS] + weights.cells[position];
                prefetch(weights.matrix, cells[at] as usize);
                let rest = bits & bits.wrapping_sub(1);
                self.found[number] = rest;
                // A full queue wraps to its first entry, which is done with.
                queue[len % PAIRS] = number as u16;
                len += usize::from(rest != 0);
            }
            start = end;
        }
        let (fours, rest) = cells[..len].as_chunks::<4>();
        let mut sum = 0;
        for four in fours {
            sum += entries(weights.matrix, four);
        }
        sum + entries(weights.matrix, rest)
    }
}

#[inline(always)]
fn entries(matrix: &[u16], cells: &[u32]) -> u64 {
    cells.iter().map(|&cell| u64::from(matrix[cell as usize])).sum()
}

/// Takes placements off `stream` until `sifted` is nearly full of those that something survives,
/// and says how many it has.
fn sift<B: Backend, const LOOKUPS: usize>(
    backend: B,
    table: &Entries,
    stream: &mut &[u64],
    sifted: &mut [u64; BATCH],
) -> usize {
    backend.enable(
        #[inline(always)]
        || {
            let mut len = 0;
            while !stream.is_empty() && len <= BATCH - 64 {
                let some = stream.split_off(..stream.len().min(64)).unwrap_or_default();
                let (fours, rest) = some.as_chunks::<4>();
                let mut survived = 0;
                for four in fours {
                    survived = mark::<B, LOOKUPS>(backend, table, four, survived);
                }
                for back in members(mark::<B, LOOKUPS>(backend, table, rest, survived)) {
                    sifted[len % BATCH] = some[some.len() - 1 - back as usize];
                    len += 1;
                }
            }
            len
        },
    )
}

/// Shifts a bit into `marks` for each placement: whether something survives it.
#[inline(always)]
fn mark<B: Backend, const LOOKUPS: usize>(
    backend: B,
    table: &Entries,
    placements: &[u64],
    mut marks: u64,
) -> u64 {
    for placement in placements {
        let mut any = backend.splat(0);
        for &survivors in &survivors::<B, LOOKUPS>(backend, table, placement)[..B::PARTS] {
            any = any | survivors;
        }
        marks = 2 * marks + u64::from(any.zero_words() < (1 << B::WORDS) - 1);
    }
    marks
}

/// The leaf's placements that are at peace with `placement`, in the first `B::PARTS` registers.
#[inline(always)]
fn survivors<B: Backend, const LOOKUPS: usize>(
    backend: B,
    table: &Entries,
    placement: &u64,
) -> [B::Vector; 4] {
    let mut survivors = [backend.splat(u64::MAX); 4];
    for lookup in 0..LOOKUPS {
        let entry = &table[entry(lookup, code_byte(placement, lookup))];
        for (part, survivors) in survivors[..B::PARTS].iter_mut().enumerate() {
            *survivors = *survivors & backend.part(entry, part);
        }
    }
    survivors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Kernel, VectorPath};

    /// So many placements, each at peace with the whole of a leaf, in cells of the largest weight.
    struct AllPeaceful(usize);

    impl Kernel for AllPeaceful {
        type Output = [u128; 2];

        fn run<B: Backend>(self, backend: B) -> [u128; 2] {
            let table = Box::new([Block([u64::MAX; _]); _]);
            let weights = Weights { matrix: &[u16::MAX], group_stride: 0, cells: &[0; _] };
            [true, false].map(|sifting| {
                let mut prober = Prober { sifting, ..Prober::default() };
                prober.sum::<B, 4>(backend, &table, &vec![0; self.0], weights)
            })
        }
    }

    #[test]
    fn a_full_queue_loses_no_pair() {
        for path in VectorPath::for_tests() {
            for len in [0, 1, BATCH - 1, BATCH, 2 * BATCH + 3] {
                let expected = (len * Block::BITS) as u128 * u128::from(u16::MAX);
                assert_eq!(path.dispatch(AllPeaceful(len)), [expected; 2], "{len} on {path:?}");
            }
        }
    }
}
