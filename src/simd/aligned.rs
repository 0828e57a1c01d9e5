//! Buffers that start on a cache line, so that no vector at a multiple of its size spans two.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use super::backend::{Integer, WIDEST};

/// Room for any register.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u8; WIDEST]);

impl CacheLine {
    pub(crate) const ZERO: Self = Self([0; WIDEST]);
}

/// Integers that start on a cache line. It grows and never shrinks.
#[derive(Default)]
pub(crate) struct Aligned<T>(Vec<CacheLine>, PhantomData<T>);

impl<T: Integer> Aligned<T> {
    /// Makes it at least `len` long. New elements are zero.
    #[inline(always)]
    pub(crate) fn grow_to(&mut self, len: usize) {
        if self.len() < len {
            self.grow((len * size_of::<T>()).div_ceil(WIDEST));
        }
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        // Doubling would hold up to twice the memory that a thread is said to need.
        if lines > self.0.capacity() {
            let mut larger = Vec::with_capacity(lines + lines / 8);
            ask_for_huge_pages(larger.spare_capacity_mut());
            larger.extend_from_slice(&self.0);
            self.0 = larger;
        }
        self.0.resize(lines, CacheLine::ZERO);
    }
}

/// Spares the CPU looking up a page for each list that it reads, where Linux needs asking. It may refuse.
fn ask_for_huge_pages(room: &mut [MaybeUninit<CacheLine>]) {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::mman::{MmapAdvise, madvise};
        #[repr(align(0x20_0000))]
        struct HugePage {
            _bytes: [MaybeUninit<u8>; 0x20_0000],
        }
        // SAFETY: any bytes are a `HugePage`, and the advice changes none of them.
        unsafe {
            let pages = room.align_to_mut::<HugePage>().1;
            let (len, first) = (size_of_val(pages), std::ptr::NonNull::from(pages).cast());
            if len > 0 {
                madvise(first, len, MmapAdvise::MADV_HUGEPAGE).ok();
            }
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = room;
}

impl<T: Integer> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let len = self.0.len() * (WIDEST / size_of::<T>());
        // SAFETY: a cache line is whole integers, aligned for any, and any bits are one.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), len) }
    }
}

impl<T: Integer> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: a cache line is whole integers, aligned for any, and any bits are one.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.len()) }
    }
}
