//! Cores, transposed into bit slices. A *bit slice* describes eight cores in one direction of
//! diagonal: it has a byte for each of the 32 diagonals, with a bit for each core.
//!
//! The layout depends on the back end:
//!
//! - With a byte permute, a bit is set if its core occupies the diagonal. A slice is 32 bytes, and
//!   all the rising slices come before all the falling slices.
//! - Without one, a bit is set if its core leaves the diagonal free. The first 16 bytes of a slice
//!   are repeated after its last, so that one load gets any 16 cyclically consecutive diagonals.
//!   Each slice is padded to 64 bytes, and rising and falling slices alternate.

use std::array::from_fn;

use super::level::Level;
use crate::simd::{Aligned, Backend, vectorised};

/// The number of cores in a bit slice.
pub(super) const SLICE_CORES: usize = 8;

/// Returns the distance in bytes between consecutive bit slices of one direction.
pub(super) const fn slice_pitch<B: Backend>() -> usize {
    if B::HAS_BYTE_PERMUTE { 32 } else { 128 }
}

/// Returns the number at whose multiples lists of cores start, so that neither a bit slice nor a
/// vector of them mixes two lists.
pub(super) const fn core_alignment<B: Backend>() -> usize {
    let cores = B::LANES128 * B::POPCOUNT_BITS;
    if cores > SLICE_CORES { cores } else { SLICE_CORES }
}

/// The bit slices of one level of cores.
#[derive(Default)]
pub(super) struct BitSlices(Aligned<u8>);

impl BitSlices {
    /// Replaces the slices with those of every list of `cores`.
    pub(super) fn transpose<B: Backend>(&mut self, backend: B, cores: &Level) {
        self.0.grow_to(Self::total_bytes::<B>(cores.end));
        let [rising, falling] =
            cores.diagonals.each_ref().map(|all| all[..cores.end].as_chunks::<SLICE_CORES>().0);
        let bytes = &mut *self.0;
        vectorised!(backend, move {
            if B::HAS_BYTE_PERMUTE {
                // A slice has as many bytes as the diagonals that it is made from.
                let directions = bytes.chunks_mut(size_of_val(rising).max(1));
                for (diagonals, bytes) in [rising, falling].into_iter().zip(directions) {
                    let targets = bytes.as_chunks_mut::<64>().0;
                    for ([first, second], target) in diagonals.as_chunks().0.iter().zip(targets) {
                        target.copy_from_slice(backend.transpose([first, second]).as_flattened());
                    }
                }
                return;
            }
            let targets = bytes.as_chunks_mut::<128>().0;
            for ((rising, falling), target) in rising.iter().zip(falling).zip(targets) {
                let transposed = backend.transpose([rising, falling]);
                for (occupied, slice) in transposed.iter().zip(target.chunks_exact_mut(64)) {
                    let free: [u8; 32] = from_fn(|at| !occupied[at]);
                    slice[..32].copy_from_slice(&free);
                    slice[32..48].copy_from_slice(&free[..16]);
                }
            }
        });
    }

    /// Returns the size in bytes of the slices of `cores` cores, in both directions.
    fn total_bytes<B: Backend>(cores: usize) -> usize {
        let bytes = cores / SLICE_CORES * slice_pitch::<B>();
        if B::HAS_BYTE_PERMUTE { 2 * bytes } else { bytes }
    }

    /// Returns pointers to the slices of the first `cores` cores, and panics if the buffer is too
    /// short to hold them.
    pub(super) fn pointers<B: Backend>(&self, cores: usize) -> SlicePointers {
        let bytes = &self.0[..Self::total_bytes::<B>(cores)];
        let first_falling = if B::HAS_BYTE_PERMUTE { bytes.len() / 2 } else { 64 };
        let all = bytes.as_ptr_range();
        SlicePointers { starts: [all.start, all.start.wrapping_add(first_falling)], end: all.end }
    }
}

/// Pointers into the bit slices of a level.
#[derive(Clone, Copy)]
pub(super) struct SlicePointers {
    /// A pointer into a rising slice, and one into the falling slice of the same cores.
    pub(super) starts: [*const u8; 2],
    /// The end of all the level's slices. Only the debug assertions read it.
    pub(super) end: *const u8,
}

impl SlicePointers {
    /// Returns whether `len` bytes can be read at `offset` bytes after each of the two pointers.
    #[inline(always)]
    pub(super) fn can_read(self, offset: usize, len: usize) -> bool {
        self.starts[0].max(self.starts[1]).addr() + offset + len <= self.end.addr()
    }
}
