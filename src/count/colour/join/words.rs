//! Cores, transposed. A *word* has a byte for each diagonal of one direction, with a bit for each of
//! eight cores.
//!
//! Where the back end can pick any byte of a register, a bit says that its core holds the diagonal.
//! Elsewhere it says that the diagonal is free, and the first 16 follow the last again, so that any 16
//! are neighbours.

use std::array::from_fn;

use super::level::Level;
use crate::simd::{Aligned, Backend, vectorised};

/// Cores in a word.
pub(super) const WORD_CORES: usize = 8;

/// How far apart the words of one direction are.
pub(super) const fn word_bytes<B: Backend>() -> usize {
    if B::HAS_BYTE_PERMUTE { 32 } else { 128 }
}

/// Lists of cores start at multiples of this, so that no vector of words has parts of two.
pub(super) const fn word_grain<B: Backend>() -> usize {
    let cores = B::LANES128 * B::POPCOUNT_BITS;
    if cores > WORD_CORES { cores } else { WORD_CORES }
}

/// The words of a level. Those of the two directions lie apart if the back end picks bytes, and
/// otherwise take turns.
#[derive(Default)]
pub(super) struct Words(Aligned<u8>);

impl Words {
    /// Becomes the words of every list of `cores`.
    pub(super) fn transpose<B: Backend>(&mut self, backend: B, cores: &Level) {
        self.0.grow_to(Self::layout::<B>(cores.end).1);
        let [rising, falling] = [0, 1].map(|way| cores.held[way][..cores.end].as_chunks().0);
        let words = &mut *self.0;
        vectorised!(backend, move {
            if B::HAS_BYTE_PERMUTE {
                for (held, words) in [rising, falling].into_iter().zip(words.chunks_mut(size_of_val(rising).max(1))) {
                    for ([first, second], words) in held.as_chunks().0.iter().zip(words.as_chunks_mut::<64>().0) {
                        words.copy_from_slice(backend.transpose([first, second]).as_flattened());
                    }
                }
                return;
            }
            for ((rising, falling), words) in rising.iter().zip(falling).zip(words.as_chunks_mut::<128>().0) {
                for (held, word) in backend.transpose([rising, falling]).iter().zip(words.chunks_exact_mut(64)) {
                    let free: [u8; 32] = from_fn(|at| !held[at]);
                    word[..32].copy_from_slice(&free);
                    word[32..48].copy_from_slice(&free[..16]);
                }
            }
        });
    }

    /// For so many `cores`, where the first falling word is, and where the words end.
    fn layout<B: Backend>(cores: usize) -> (usize, usize) {
        let bytes = cores / WORD_CORES * word_bytes::<B>();
        if B::HAS_BYTE_PERMUTE { (bytes, 2 * bytes) } else { (64, bytes) }
    }

    /// The first rising word and the first falling one. It checks that the words of so many `cores` follow.
    pub(super) fn first<B: Backend>(&self, cores: usize) -> [*const u8; 2] {
        let (falling, end) = Self::layout::<B>(cores);
        let first = self.0[..end].as_ptr();
        [first, first.wrapping_add(falling)]
    }
}
