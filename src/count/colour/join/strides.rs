//! The kernel that lists the strides from which a batch of new lists is filtered. A stride is two
//! vectors of placements from one list of the previous level.
//!
//! ```text
//! for each set of the batch:
//!     for each parent of the set, which is the set without one column:
//!         append each stride of the parent's list, together with that column
//!     mark the latest stride as the last of the set's list
//! ```
#![allow(unsafe_code)]

use std::array::from_fn;

use crate::count::colour::lattice::SetsOfSize;
use crate::simd::{Backend, Vector, WIDEST_U64S, vectorised};

/// Returns the number of placements in a stride. Every list that will be filtered starts at a
/// multiple of this number.
pub(super) const fn stride<B: Backend>() -> usize {
    2 * B::U32S
}

/// The location of a list in its level, without the list's padding.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

/// The filter's instructions for one stride.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(super) struct Stride {
    /// The index of the stride's first placement in the previous level. The filter overwrites it
    /// with the index at which the new list ends after this stride.
    pub(super) at: u32,
    /// The lattice's column of the new queen.
    pub(super) column: u16,
    /// The lists' alignment minus one if this is the last stride of a new list, and otherwise 0.
    pub(super) padding: u16,
}

impl Stride {
    /// Returns the bits of the stride, so that a vector can hold several strides.
    #[inline(always)]
    fn to_bits(self) -> u64 {
        // SAFETY: A stride is eight bytes of integers with no padding between them.
        unsafe { std::mem::transmute(self) }
    }
}

/// The lists of the previous level, and how the new sets are made from them.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a> {
    /// The sets of the new level's size, with the parents of each.
    pub(super) sets: &'a SetsOfSize,
    /// The spans of the previous level, indexed by the number of a parent.
    pub(super) spans: &'a [Span],
    /// The length of the longest list of the previous level.
    pub(super) longest: usize,
    /// The root of the branch. A parent that lacks one of these columns is not used.
    pub(super) root: u32,
}

/// The strides of one batch of sets.
#[derive(Default)]
pub(super) struct Strides {
    /// A blank stride, and then the strides of the batch. The blank one serves as the last stride of
    /// any sets at the start of the batch that have no strides of their own.
    all: Vec<Stride>,
    /// The number of items of `all` that are in use, including the blank one but not the padding.
    len: usize,
    /// For each set, the index in `all` of its last stride.
    last_strides: Vec<u32>,
}

impl Strides {
    /// The number of blank strides after the batch, which let the filter read ahead. A blank stride
    /// refers to the start of the previous level.
    pub(super) const PADDING: usize = 16;

    /// Replaces the batch with the strides of the first few sets of `numbers`, and returns how many
    /// sets it has taken. It stops once it has `enough` strides or `enough` sets. The new lists will
    /// start at multiples of `alignment`.
    ///
    /// # Safety
    /// For each parent of those sets that `root` does not exclude, `spans` must have a span that is
    /// no longer than `longest`.
    pub(super) unsafe fn list<B: Backend>(
        &mut self,
        backend: B,
        Parents { sets, spans, longest, root }: Parents<'_>,
        numbers: &[u16],
        alignment: usize,
        enough: usize,
    ) -> usize {
        // The last set starts within `enough` strides, and has one parent for each of its columns.
        let size = sets.sets[0].count_ones() as usize;
        let room = 1 + enough + size * longest.div_ceil(stride::<B>()) + Self::PADDING;
        self.all.resize(self.all.len().max(room), Stride::default());
        self.last_strides.resize(enough, 0);
        let first = self.all.as_mut_ptr();
        let last_strides = &mut self.last_strides[..];
        let parents = &sets.parents[..];
        let (len, made) = vectorised!(backend, move {
            // Adding `advance(k)` to the bits of a stride gives the stride that is k later.
            let advance = |strides: usize| {
                Stride { at: (strides * stride::<B>()) as u32, ..Stride::default() }.to_bits()
            };
            let (ramp, mut len, mut made) = (from_fn::<_, WIDEST_U64S, _>(advance), 1, 0);
            for (&set, last) in numbers.iter().zip(last_strides) {
                for parent in &parents[usize::from(set) * size..][..size] {
                    if root >> parent.column & 1 == 1 {
                        continue;
                    }
                    debug_assert!(usize::from(parent.set) < spans.len());
                    // SAFETY: The caller guarantees a span for each parent that is used.
                    let span = unsafe { spans.get_unchecked(usize::from(parent.set)) };
                    debug_assert!(span.len as usize <= longest);
                    let end = len + (span.len as usize).div_ceil(stride::<B>());
                    let mut bits =
                        Stride { at: span.start, column: parent.column, padding: 0 }.to_bits();
                    // An iteration writes more strides than most lists have, so that the loop seldom
                    // repeats. The next parent overwrites the surplus.
                    loop {
                        for at in (0..WIDEST_U64S).step_by(B::U64S) {
                            let strides =
                                backend.splat_u64(bits).add_u64(backend.load(&ramp[at..]));
                            debug_assert!(len + at + B::U64S <= room);
                            // SAFETY: `room` allows for the largest possible set after `enough`
                            // strides, and its padding is longer than the surplus.
                            unsafe { strides.write(first.add(len + at).cast::<u64>()) };
                        }
                        (bits, len) = (bits + advance(WIDEST_U64S), len + WIDEST_U64S);
                        if len >= end {
                            break;
                        }
                    }
                    len = end;
                }
                debug_assert!((1..=room).contains(&len));
                // SAFETY: Stride `len - 1` is either the blank one or one that has been written.
                unsafe { (*first.add(len - 1)).padding = alignment as u16 - 1 };
                (*last, made) = (len as u32 - 1, made + 1);
                if len > enough {
                    break;
                }
            }
            (len, made)
        });
        self.len = len;
        self.all[len..][..Self::PADDING].fill(Stride::default());
        made
    }

    /// Returns the strides of the batch, followed by the padding.
    pub(super) fn padded(&mut self) -> &mut [Stride] {
        &mut self.all[1..self.len + Self::PADDING]
    }

    /// Returns the index at which each set's list ends, once the strides have been filtered. For a
    /// set with no strides, that index may be before the start of its list.
    #[inline(always)]
    pub(super) fn ends(&self) -> impl Iterator<Item = usize> {
        self.last_strides.iter().map(|&last| self.all[last as usize].at as usize)
    }
}
