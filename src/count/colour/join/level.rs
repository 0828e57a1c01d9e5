//! The lists of one level, and making them from those of the level before.
//!
//! ```text
//! for each set of columns, and each column of it:
//!     for each stride of the list of the set without that column:
//!         keep the placements that leave the new queen's square free, and add her to them
//! ```
//!
//! Lists are short and of any length, so the CPU would guess wrongly where most of those loops end.
//! The strides of many sets are therefore listed first, and then filtered in one flat loop.
#![allow(unsafe_code)]

use std::ops::Range;

use super::filter::{Filter, Queen};
use super::strides::{Parents, Span, Strides, stride};
use crate::count::colour::lattice::SetsOfSize;
use crate::simd::{Aligned, Backend, vectorised};

/// The numbers of the two diagonals through a square.
pub(super) fn diagonals(row: u32, column: u32) -> [u32; 2] {
    [(row + column) / 2 % 32, row.wrapping_sub(column) / 2 % 32]
}

/// The queens of `row`, one for each of `columns`.
pub(super) fn queens_of_row(row: u32, columns: impl Iterator<Item = u32>) -> [Queen; 32] {
    let mut queens = [[0; 2]; 32];
    for (queen, column) in queens.iter_mut().zip(columns) {
        *queen = diagonals(row, column).map(|diagonal| 1 << diagonal);
    }
    queens
}

/// A list of placements for each of some column sets.
///
/// Each list is padded with placements that hold every diagonal, to which no queen can be added.
#[derive(Default)]
pub(super) struct Level {
    /// The rising diagonals that each placement holds, and the falling ones.
    pub(super) held: [Aligned<u32>; 2],
    /// By the number of the set. Only those that were last made mean anything.
    pub(super) spans: Vec<Span>,
    /// Where the last list's padding ends.
    pub(super) end: usize,
    /// No list is longer.
    longest: usize,
    strides: Strides,
}

/// The adding of one row's queen.
pub(super) struct Growth<'a> {
    pub(super) from: &'a Level,
    /// The sets that are being made.
    pub(super) rank: &'a SetsOfSize,
    /// Her, in each column.
    pub(super) queens: &'a [Queen; 32],
    /// The columns that she does not take, since the first rows of the branch have them.
    pub(super) root: u32,
    /// The new lists start at multiples of this power of two, which is at most a [`stride`].
    pub(super) grain: usize,
    /// How many strides make a batch.
    pub(super) batch: usize,
}

impl Level {
    /// Becomes the one list of the empty set, with the placement that has no queen.
    pub(super) fn start<B: Backend>(&mut self) {
        self.set_list::<B>([&[0]; 2]);
    }

    /// Becomes the one list of the empty set, with `part` of the first list of `other`.
    pub(super) fn copy<B: Backend>(&mut self, other: &Level, part: Range<usize>) {
        self.set_list::<B>([0, 1].map(|way| &other.held[way][part.clone()]));
    }

    fn set_list<B: Backend>(&mut self, held: [&[u32]; 2]) {
        let len = held[0].len();
        (self.end, self.longest) = (len.max(1).next_multiple_of(stride::<B>()), len);
        for (own, held) in self.held.iter_mut().zip(held) {
            own.grow_to(self.end);
            own[..len].copy_from_slice(held);
            own[len..self.end].fill(u32::MAX);
        }
        self.spans.resize(self.spans.len().max(1), Span::default());
        self.spans[0] = Span { start: 0, len: len as u32 };
    }

    /// Forgets its lists.
    pub(super) fn clear(&mut self) {
        (self.end, self.longest) = (0, 0);
    }

    /// Becomes the lists of all of `sets`.
    pub(super) fn grow<B: Backend>(&mut self, backend: B, growth: &Growth<'_>, mut sets: &[u16]) {
        self.clear();
        while !sets.is_empty() {
            sets = &sets[self.add_batch(backend, growth, sets)..];
        }
    }

    /// Adds the lists of the first few of `sets`, and says how many those are.
    pub(super) fn add_batch<B: Backend>(
        &mut self,
        backend: B,
        growth: &Growth<'_>,
        sets: &[u16],
    ) -> usize {
        let &Growth { from, rank, queens, root, grain, batch } = growth;
        self.spans.resize(self.spans.len().max(rank.sets.len()), Span::default());
        let parents = Parents { rank, spans: &from.spans, longest: from.longest, root };
        // SAFETY: `from` has a span for each set of the rank below, and knows its longest list.
        let made = unsafe { self.strides.list(backend, parents, sets, grain, batch) };
        let room = self.end + (self.strides.padded().len() + made) * stride::<B>();
        self.held.iter_mut().for_each(|held| held.grow_to(room));
        let filter = Filter {
            queens,
            sources: [from.held[0].as_ptr(), from.held[1].as_ptr()],
            targets: [self.held[0].as_mut_ptr(), self.held[1].as_mut_ptr()],
            end: self.end,
        };
        // SAFETY: the strides are of padded lists of `from`, and there is room for all that they hold.
        unsafe { filter.run(backend, self.strides.padded()) };
        self.close(backend, &sets[..made], grain);
        made
    }

    /// Notes where the lists of `sets` are, which have just been filtered, and pads them.
    fn close<B: Backend>(&mut self, backend: B, sets: &[u16], grain: usize) {
        let targets = [self.held[0].as_mut_ptr(), self.held[1].as_mut_ptr()];
        let (mut start, mut longest, spans, strides) =
            (self.end, self.longest, &mut self.spans[..], &self.strides);
        (self.end, self.longest) = vectorised!(backend, move {
            for (&set, end) in sets.iter().zip(strides.ends()) {
                let end = end.max(start);
                spans[usize::from(set)] = Span { start: start as u32, len: (end - start) as u32 };
                (longest, start) = (longest.max(end - start), (end + grain - 1) & !(grain - 1));
                // SAFETY: the padding is in the room that the lists were made in.
                unsafe { backend.fill_ones([targets[0].add(end), targets[1].add(end)], start - end) };
            }
            (start, longest)
        });
    }
}
