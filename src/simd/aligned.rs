//! Buffers that start on a cache line, so that an aligned vector never spans two cache lines.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use super::backend::{Integer, WIDEST};

/// One aligned cache line, which is large enough for a register of any back end.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u8; WIDEST]);

impl CacheLine {
    pub(crate) const ZERO: Self = Self([0; WIDEST]);
}

/// A buffer of integers that starts on a cache line. The buffer can grow, but never shrinks.
#[derive(Default)]
pub(crate) struct Aligned<T>(Vec<CacheLine>, PhantomData<T>);

impl<T: Integer> Aligned<T> {
    /// Grows the buffer to at least `len` elements. New elements are zero.
    #[inline(always)]
    pub(crate) fn grow_to(&mut self, len: usize) {
        if self.len() < len {
            self.grow((len * size_of::<T>()).div_ceil(WIDEST));
        }
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        // A `Vec` doubles its capacity, which could take twice a thread's documented memory.
        if lines > self.0.capacity() {
            let mut larger = Vec::with_capacity(lines + lines / 8);
            advise_huge_pages(larger.spare_capacity_mut());
            larger.extend_from_slice(&self.0);
            self.0 = larger;
        }
        self.0.resize(lines, CacheLine::ZERO);
    }
}

/// Advises Linux to back `memory` with huge pages, which saves a TLB miss for each list that a join
/// reads. The advice may be ignored, and other systems are not given it.
fn advise_huge_pages(memory: &mut [MaybeUninit<CacheLine>]) {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::mman::{MmapAdvise, madvise};
        #[repr(align(0x20_0000))]
        struct HugePage {
            _bytes: [MaybeUninit<u8>; 0x20_0000],
        }
        // SAFETY: Any bytes, initialised or not, are a valid `HugePage`.
        let (_, pages, _) = unsafe { memory.align_to_mut::<HugePage>() };
        let len = size_of_val(pages);
        if len > 0 {
            let first = std::ptr::NonNull::from(pages).cast();
            // SAFETY: The range is exactly `pages`, and this advice changes none of its bytes.
            unsafe { madvise(first, len, MmapAdvise::MADV_HUGEPAGE) }.ok();
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = memory;
}

impl<T: Integer> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let len = self.0.len() * (WIDEST / size_of::<T>());
        debug_assert_eq!(len * size_of::<T>(), size_of_val(&self.0[..]));
        // SAFETY: The `len` integers cover exactly the cache lines, which are initialised and are
        // aligned for any integer. Any bits are a valid integer.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), len) }
    }
}

impl<T: Integer> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let len = self.len();
        debug_assert_eq!(len * size_of::<T>(), size_of_val(&self.0[..]));
        // SAFETY: The `len` integers cover exactly the cache lines, which are initialised and are
        // aligned for any integer. Any bits are a valid integer, and a valid cache line.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), len) }
    }
}
