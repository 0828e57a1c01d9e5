//! Adding a queen to the placements that leave her square free.
#![allow(unsafe_code)]

use super::strides::{Stride, Strides, stride};
use crate::simd::{Backend, WIDEST, prefetch, vectorised};

/// How many strides ahead placements are fetched into the cache.
const AHEAD: usize = 12;

/// A queen's rising and falling diagonal, as a bit each. Diagonals are numbered modulo 32, which no n
/// lines of one colour can confuse, so a shape may lie anywhere.
pub(super) type Queen = [u32; 2];

/// The placements of a stride, and the queen that they are to take.
type Loaded<V> = ([[V; 2]; 2], [V; 2]);

/// Where placements come from and go to. Each pair has the rising diagonals, and the falling ones.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    /// The queen in each column.
    pub(super) queens: &'a [Queen; 32],
    pub(super) sources: [*const u32; 2],
    pub(super) targets: [*mut u32; 2],
    /// Where the next placement goes.
    pub(super) end: usize,
}

impl Filter<'_> {
    /// Filters `strides`, and notes in each where its new list then ends.
    ///
    /// Each is loaded some shifts before it is filtered, as many as the registers hold, since a load may
    /// have to wait until the place of every earlier write is known.
    ///
    /// # Safety
    /// They must be [padded](Strides::padded) and lie in the sources, with columns under 32. The targets
    /// must have room for all that they hold, and for the padding of each list.
    pub(super) unsafe fn run<B: Backend>(self, backend: B, strides: &mut [Stride]) {
        const { assert!(AHEAD + 4 <= Strides::PADDING) };
        let (first, len) = (strides.as_mut_ptr(), strides.len() - Strides::PADDING);
        // SAFETY: the caller vouches for the strides and the room, and no turn looks past the padding.
        vectorised!(backend, move unsafe {
            let (mut filter, shifts) = (self, if B::REGISTERS < 32 { 2 } else { 4 });
            let (mut a, mut b) = (filter.load(backend, first), filter.load(backend, first.add(1)));
            let (mut c, mut d) = (filter.load(backend, first.add(2)), filter.load(backend, first.add(3)));
            for at in (0..len).step_by(shifts) {
                a = filter.turn(backend, a, first.add(at), shifts);
                b = filter.turn(backend, b, first.add(at + 1), shifts);
                if shifts == 4 {
                    c = filter.turn(backend, c, first.add(at + 2), shifts);
                    d = filter.turn(backend, d, first.add(at + 3), shifts);
                }
            }
        });
    }

    /// Filters the stride `own`, which is loaded, and loads the one so many `shifts` later.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(always)]
    unsafe fn turn<B: Backend>(
        &mut self,
        backend: B,
        (held, queen): Loaded<B::Vector>,
        own: *mut Stride,
        shifts: usize,
    ) -> Loaded<B::Vector> {
        // SAFETY: the caller vouches for the strides and the room.
        unsafe {
            let (far, padding) = ((*own.add(AHEAD)).at as usize, usize::from((*own).padding));
            for line in (0..stride::<B>()).step_by(WIDEST / 4) {
                prefetch(self.sources[0].add(far + line));
                prefetch(self.sources[1].add(far + line));
            }
            let targets = [self.targets[0].add(self.end), self.targets[1].add(self.end)];
            let end = self.end + backend.add_where_free(held, queen, targets);
            let later = self.load(backend, own.add(shifts));
            ((*own).at, self.end) = (end as u32, (end + padding) & !padding);
            later
        }
    }

    /// # Safety
    /// `stride` must lie in the sources, and its column must be under 32.
    #[inline(always)]
    unsafe fn load<B: Backend>(&self, backend: B, stride: *const Stride) -> Loaded<B::Vector> {
        // SAFETY: the caller vouches for both.
        unsafe {
            let (at, column) = ((*stride).at as usize, usize::from((*stride).column));
            let ([rising, falling], queen) = (self.sources, self.queens.get_unchecked(column));
            let held = [
                [backend.read(rising.add(at)), backend.read(rising.add(at + B::U32S))],
                [backend.read(falling.add(at)), backend.read(falling.add(at + B::U32S))],
            ];
            (held, [backend.splat(queen[0]), backend.splat(queen[1])])
        }
    }
}
