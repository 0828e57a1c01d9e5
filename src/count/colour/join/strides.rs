//! Listing the *strides* that some new lists are filtered from: two vectors each, of one older list.
#![allow(unsafe_code)]

use std::array::from_fn;

use crate::count::colour::lattice::SetsOfSize;
use crate::simd::{Backend, Vector, WIDEST_U64S, vectorised};

/// Placements in a stride. Lists that are filtered again start at multiples of this.
pub(super) const fn stride<B: Backend>() -> usize {
    2 * B::U32S
}

/// Where a list is in its level.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

/// One stride, and what is done with it.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(super) struct Stride {
    /// Where it starts in the older level. Once it is filtered, where the new list then ended.
    pub(super) at: u32,
    /// The column of the new queen.
    pub(super) column: u16,
    /// If it is the last of its new list, the most padding that the list can need, and otherwise 0.
    pub(super) padding: u16,
}

impl Stride {
    #[inline(always)]
    fn word(self) -> u64 {
        // SAFETY: it is eight bytes of integers.
        unsafe { std::mem::transmute(self) }
    }
}

/// The lists that the sets of one rank are made from.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a> {
    pub(super) rank: &'a SetsOfSize,
    /// Of the sets of the rank below.
    pub(super) spans: &'a [Span],
    /// No list that is read is longer.
    pub(super) longest: usize,
    /// A parent that lacks one of these columns is left out.
    pub(super) root: u32,
}

/// The strides of a batch of sets.
#[derive(Default)]
pub(super) struct Strides {
    /// The first is a blank, which ends every empty list at the head of a batch.
    all: Vec<Stride>,
    len: usize,
    /// For each set, the place of its last stride in `all`.
    lasts: Vec<u32>,
}

impl Strides {
    /// So many follow the last, for a kernel that runs ahead. Each is the first of its level.
    pub(super) const PADDING: usize = 16;

    /// Becomes the strides of the first few of `sets`, up to `enough`, and says how many sets those are. Their lists
    /// are to start at multiples of `grain`.
    ///
    /// # Safety
    /// `parents` must be as its fields say.
    pub(super) unsafe fn list<B: Backend>(
        &mut self,
        backend: B,
        Parents { rank, spans, longest, root }: Parents<'_>,
        sets: &[u16],
        grain: usize,
        enough: usize,
    ) -> usize {
        let size = rank.sets[0].count_ones() as usize;
        let room = 1 + enough + size * longest.div_ceil(stride::<B>()) + Self::PADDING;
        self.all.resize(self.all.len().max(room), Stride::default());
        self.lasts.resize(enough, 0);
        let (first, lasts, parents) =
            (self.all.as_mut_ptr(), &mut self.lasts[..], &rank.parents[..]);
        let (len, made) = vectorised!(backend, move {
            let onward = |strides: usize| Stride { at: (strides * stride::<B>()) as u32, ..Stride::default() }.word();
            let (ramp, mut len, mut made) = (from_fn::<_, WIDEST_U64S, _>(onward), 1, 0);
            for (&set, last) in sets.iter().zip(lasts) {
                for parent in &parents[usize::from(set) * size..][..size] {
                    if root >> parent.column & 1 == 1 {
                        continue;
                    }
                    // SAFETY: the caller vouches for the spans.
                    let span = unsafe { spans.get_unchecked(usize::from(parent.set)) };
                    debug_assert!(span.len as usize <= longest);
                    let end = len + (span.len as usize).div_ceil(stride::<B>());
                    let mut word = Stride { at: span.start, column: parent.column, padding: 0 }.word();
                    // More are written than most lists have, so that the loop seldom repeats.
                    loop {
                        for at in (0..WIDEST_U64S).step_by(B::U64S) {
                            let strides = backend.splat_u64(word).add_u64(backend.load(&ramp[at..]));
                            // SAFETY: there is room for one set past `enough`, and for the padding.
                            unsafe { strides.write(first.add(len + at).cast::<u64>()) };
                        }
                        (word, len) = (word + onward(WIDEST_U64S), len + WIDEST_U64S);
                        if len >= end {
                            break;
                        }
                    }
                    len = end;
                }
                // SAFETY: it is in that room.
                unsafe { (*first.add(len - 1)).padding = grain as u16 - 1 };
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

    /// All of them, and then the padding.
    pub(super) fn padded(&mut self) -> &mut [Stride] {
        &mut self.all[1..self.len + Self::PADDING]
    }

    /// Once they are filtered, where the list of each set ends. An empty list ends no later than it starts.
    #[inline(always)]
    pub(super) fn ends(&self) -> impl Iterator<Item = usize> {
        self.lasts.iter().map(|&last| self.all[last as usize].at as usize)
    }
}
