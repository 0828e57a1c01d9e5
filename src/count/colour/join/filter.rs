//! The kernel that adds a queen to the placements that leave its square free.
//!
//! ```text
//! for each stride:
//!     append the placements that use neither diagonal of the stride's queen, with the queen added
//!     record in the stride where the new list now ends
//!     if the stride is the last of its new list: round the end up to the lists' alignment
//! ```
#![allow(unsafe_code)]

use super::strides::{Stride, Strides, stride};
use crate::simd::{Backend, WIDEST, prefetch, vectorised};

/// How many strides ahead of the current one the placements are prefetched.
const PREFETCH_DISTANCE: usize = 12;

/// A queen, as the bit of its rising diagonal and the bit of its falling diagonal.
///
/// Diagonals are numbered modulo 32. The diagonals of one colour within n consecutive rows and
/// columns are distinct under that numbering, so a shape may lie anywhere on the endless board.
pub(super) type Queen = [u32; 2];

/// A stride in registers: two vectors of rising and two of falling diagonals, and then the queen
/// that is to be added, in every element.
type Loaded<V> = ([[V; 2]; 2], [V; 2]);

/// The input and output of the kernel. In each pair of pointers, the first is to the rising
/// diagonals of the placements and the second to their falling diagonals.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    /// The new row's queen for each column of the lattice.
    pub(super) queens: &'a [Queen; 32],
    pub(super) sources: [*const u32; 2],
    pub(super) targets: [*mut u32; 2],
    /// The index in the targets at which the next placement is written.
    pub(super) end: usize,
    /// The number of elements in each source. Only the debug assertions read it.
    pub(super) source_len: usize,
    /// The number of elements in each target. Only the debug assertions read it.
    pub(super) target_len: usize,
}

impl Filter<'_> {
    /// Filters `strides`, and records in each stride where its new list ends after it.
    ///
    /// The loop is software-pipelined: a stride is loaded two or four strides before it is filtered,
    /// as the registers allow, because a load may have to wait until the address of every earlier
    /// store is known.
    ///
    /// # Safety
    /// `strides` must end with [`Strides::PADDING`] strides of padding. Every stride, including the
    /// padding, must lie within the sources and have a column below 32. From `end` on, the targets
    /// must have room for the placements of all the strides and for the padding of each new list.
    pub(super) unsafe fn run<B: Backend>(self, backend: B, strides: &mut [Stride]) {
        const { assert!(PREFETCH_DISTANCE + 4 <= Strides::PADDING) };
        debug_assert!(strides.len() >= Strides::PADDING);
        let (first, len) = (strides.as_mut_ptr(), strides.len() - Strides::PADDING);
        // SAFETY: An iteration starts before the padding and reads at most `PREFETCH_DISTANCE + 3`
        // strides further, so it stays within `strides`. The caller guarantees that each stride is
        // within the sources, and that the targets have room.
        vectorised!(backend, move unsafe {
            let (mut filter, depth) = (self, if B::REGISTERS < 32 { 2 } else { 4 });
            let mut a = filter.load(backend, first);
            let mut b = filter.load(backend, first.add(1));
            let mut c = filter.load(backend, first.add(2));
            let mut d = filter.load(backend, first.add(3));
            for at in (0..len).step_by(depth) {
                debug_assert!(at + depth + PREFETCH_DISTANCE.max(depth) <= len + Strides::PADDING);
                a = filter.step(backend, a, first.add(at), depth);
                b = filter.step(backend, b, first.add(at + 1), depth);
                if depth == 4 {
                    c = filter.step(backend, c, first.add(at + 2), depth);
                    d = filter.step(backend, d, first.add(at + 3), depth);
                }
            }
        });
    }

    /// Filters the stride at `current`, whose placements are already loaded. Returns the loaded
    /// placements of the stride that is `depth` strides later.
    ///
    /// # Safety
    /// `current` must be followed by at least `depth` and at least `PREFETCH_DISTANCE` strides that
    /// lie within the sources and have columns below 32. The targets must have room for a whole
    /// stride at `self.end`.
    #[inline(always)]
    unsafe fn step<B: Backend>(
        &mut self,
        backend: B,
        (diagonals, queen): Loaded<B::Vector>,
        current: *mut Stride,
        depth: usize,
    ) -> Loaded<B::Vector> {
        // SAFETY: The caller guarantees that the two later strides exist and lie within the sources,
        // and that the targets have room for the two vectors that `add_where_free` writes.
        unsafe {
            let upcoming = (*current.add(PREFETCH_DISTANCE)).at as usize;
            let padding = usize::from((*current).padding);
            debug_assert!(upcoming + stride::<B>() <= self.source_len);
            for cache_line in (0..stride::<B>()).step_by(WIDEST / 4) {
                prefetch(self.sources[0].add(upcoming + cache_line));
                prefetch(self.sources[1].add(upcoming + cache_line));
            }
            debug_assert!(self.end + stride::<B>() <= self.target_len);
            let targets = [self.targets[0].add(self.end), self.targets[1].add(self.end)];
            let end = self.end + backend.add_where_free(diagonals, queen, targets);
            let later = self.load(backend, current.add(depth));
            (*current).at = end as u32;
            self.end = (end + padding) & !padding;
            later
        }
    }

    /// Loads the placements and the queen of the stride at `from`.
    ///
    /// # Safety
    /// `from` must point to a stride that lies within the sources and has a column below 32.
    #[inline(always)]
    unsafe fn load<B: Backend>(&self, backend: B, from: *const Stride) -> Loaded<B::Vector> {
        // SAFETY: The caller guarantees that the stride's two vectors are within each source, and
        // that its column is an index of `queens`.
        unsafe {
            let (at, column) = ((*from).at as usize, usize::from((*from).column));
            debug_assert!(column < self.queens.len());
            let ([rising, falling], queen) = (self.sources, self.queens.get_unchecked(column));
            debug_assert!(at + stride::<B>() <= self.source_len);
            let diagonals = [
                [backend.read(rising.add(at)), backend.read(rising.add(at + B::U32S))],
                [backend.read(falling.add(at)), backend.read(falling.add(at + B::U32S))],
            ];
            (diagonals, [backend.splat(queen[0]), backend.splat(queen[1])])
        }
    }
}
