//! The lists of one level, and how they are made from the lists of the previous level.
//!
//! ```text
//! for each set of columns, and each column of that set:
//!     for each stride of the list of the set without that column:
//!         keep the placements that leave the new queen's square free, and add the queen to them
//! ```
//!
//! Lists are short and vary in length, so the CPU would mispredict the end of most of those inner
//! loops. The strides of a batch of sets are therefore listed first (`strides.rs`), and then filtered
//! in one flat loop (`filter.rs`).
#![allow(unsafe_code)]

use std::ops::Range;

use super::filter::{Filter, Queen};
use super::strides::{Parents, Span, Strides, stride};
use crate::count::colour::lattice::SetsOfSize;
use crate::simd::{Aligned, Backend, vectorised};

/// Returns the numbers, modulo 32, of the rising and the falling diagonal through a square. Only
/// the diagonals of the square's own colour are numbered.
pub(super) fn diagonals(row: u32, column: u32) -> [u32; 2] {
    [(row + column) / 2 % 32, row.wrapping_sub(column) / 2 % 32]
}

/// Returns the queen on `row` for each of `columns`, in order.
pub(super) fn queens_of_row(row: u32, columns: impl Iterator<Item = u32>) -> [Queen; 32] {
    let mut queens = [[0; 2]; 32];
    for (queen, column) in queens.iter_mut().zip(columns) {
        *queen = diagonals(row, column).map(|diagonal| 1 << diagonal);
    }
    queens
}

/// A list of placements for each of some column sets of one size.
///
/// Each list is padded with placements that occupy every diagonal, to which no queen can be added.
#[derive(Default)]
pub(super) struct Level {
    /// For each placement, the bitmask of the rising diagonals that it occupies, and in a parallel
    /// buffer that of the falling diagonals. The two buffers have the same length.
    pub(super) diagonals: [Aligned<u32>; 2],
    /// The location of each set's list, indexed by the number of the set. The span of a set is stale
    /// unless its list has been made since the level was last cleared.
    pub(super) spans: Vec<Span>,
    /// The end of the last list's padding.
    pub(super) end: usize,
    /// The length of the longest list.
    longest: usize,
    /// The strides of the latest batch.
    strides: Strides,
}

/// The inputs for making a level, by adding a queen on the next row to the previous level.
pub(super) struct NextRow<'a> {
    /// The previous level.
    pub(super) from: &'a Level,
    /// The lattice's column sets of the new level's size.
    pub(super) sets: &'a SetsOfSize,
    /// The row's queen for each column of the lattice.
    pub(super) queens: &'a [Queen; 32],
    /// The columns that the new queen cannot take, because the branch's first queens have them.
    pub(super) root: u32,
    /// The power of two, at most a [`stride`], at whose multiples the new lists start.
    pub(super) alignment: usize,
    /// The number of strides at which a batch takes no further set.
    pub(super) batch_strides: usize,
}

impl Level {
    /// Makes this the level of no queens, whose only list has only the empty placement.
    pub(super) fn set_to_empty_board<B: Backend>(&mut self) {
        self.set_to_one_list::<B>([&[0]; 2]);
    }

    /// Makes this a level whose only list is a copy of the placements `part` of `other`.
    pub(super) fn set_to_part_of<B: Backend>(&mut self, other: &Level, part: Range<usize>) {
        self.set_to_one_list::<B>(other.diagonals.each_ref().map(|all| &all[part.clone()]));
    }

    /// Makes `placements` the list of set number 0, padded to at least one whole stride.
    fn set_to_one_list<B: Backend>(&mut self, placements: [&[u32]; 2]) {
        let len = placements[0].len();
        self.end = len.max(1).next_multiple_of(stride::<B>());
        self.longest = len;
        for (buffer, diagonals) in self.diagonals.iter_mut().zip(placements) {
            buffer.grow_to(self.end);
            buffer[..len].copy_from_slice(diagonals);
            buffer[len..self.end].fill(u32::MAX);
        }
        self.spans.resize(self.spans.len().max(1), Span::default());
        self.spans[0] = Span { start: 0, len: len as u32 };
    }

    /// Discards all the lists, and keeps their memory.
    pub(super) fn clear(&mut self) {
        self.end = 0;
        self.longest = 0;
    }

    /// Replaces the level's lists with the lists of the sets that have these `numbers`.
    ///
    /// # Safety
    /// `row` and `numbers` must meet the conditions of [`Self::add_batch`].
    pub(super) unsafe fn grow<B: Backend>(
        &mut self,
        backend: B,
        row: &NextRow<'_>,
        mut numbers: &[u16],
    ) {
        self.clear();
        while !numbers.is_empty() {
            // SAFETY: The caller guarantees the conditions for all the sets, and so for any of them.
            let made = unsafe { self.add_batch(backend, row, numbers) };
            numbers = &numbers[made..];
        }
    }

    /// Appends the lists of the first few sets of `numbers`, as many as make one batch, and returns
    /// how many lists it has made.
    ///
    /// # Safety
    /// - `row.sets` must belong to a lattice, so that its columns are below 32.
    /// - `row.from` must have been made on this back end with its lists aligned to strides, and must
    ///   have at least one list.
    /// - `row.from` must have a list that is not stale for each parent that is used. Those are the
    ///   sets of `numbers`, each without any one of its columns outside `row.root`.
    /// - `row.alignment` must be a power of two that is at most a [`stride`].
    pub(super) unsafe fn add_batch<B: Backend>(
        &mut self,
        backend: B,
        row: &NextRow<'_>,
        numbers: &[u16],
    ) -> usize {
        let &NextRow { from, sets, queens, root, alignment, batch_strides } = row;
        debug_assert!(alignment.is_power_of_two() && alignment <= stride::<B>());
        self.spans.resize(self.spans.len().max(sets.sets.len()), Span::default());
        let parents = Parents { sets, spans: &from.spans, longest: from.longest, root };
        // SAFETY: The caller guarantees that `from` has a list for each parent that is used, so its
        // span exists and is no longer than `from.longest`.
        let made =
            unsafe { self.strides.list(backend, parents, numbers, alignment, batch_strides) };

        // At worst every placement is kept, and every list needs almost a stride of padding.
        let room = self.end + (self.strides.padded().len() + made) * stride::<B>();
        for buffer in &mut self.diagonals {
            buffer.grow_to(room);
        }
        let filter = Filter {
            queens,
            sources: [from.diagonals[0].as_ptr(), from.diagonals[1].as_ptr()],
            targets: [self.diagonals[0].as_mut_ptr(), self.diagonals[1].as_mut_ptr()],
            end: self.end,
            source_len: from.diagonals[0].len().min(from.diagonals[1].len()),
            target_len: room,
        };
        // SAFETY: Each stride is part of a list of `from`, which is padded to whole strides. A stride
        // of padding is the first stride of `from`. The targets have been grown for the worst case.
        unsafe { filter.run(backend, self.strides.padded()) };
        // SAFETY: The lists have just been filtered, and `room` counts the strides of padding, so
        // more than one stride follows the end of the last list.
        unsafe { self.close_lists(backend, &numbers[..made], alignment) };
        made
    }

    /// Records the spans of the lists of the sets `numbers`, and pads each list to `alignment`.
    ///
    /// # Safety
    /// The filter must have just made these lists from `self.strides`, with the same `alignment`.
    /// The buffers must have room for a whole stride after the padding of the last list.
    unsafe fn close_lists<B: Backend>(&mut self, backend: B, numbers: &[u16], alignment: usize) {
        let target_len = self.diagonals[0].len().min(self.diagonals[1].len());
        let targets = [self.diagonals[0].as_mut_ptr(), self.diagonals[1].as_mut_ptr()];
        let mut start = self.end;
        let mut longest = self.longest;
        let spans = &mut self.spans[..];
        let strides = &self.strides;
        (self.end, self.longest) = vectorised!(backend, move {
            for (&set, end) in numbers.iter().zip(strides.ends()) {
                let end = end.max(start);
                spans[usize::from(set)] = Span { start: start as u32, len: (end - start) as u32 };
                longest = longest.max(end - start);
                start = (end + alignment - 1) & !(alignment - 1);
                debug_assert!(end + stride::<B>() <= target_len);
                // SAFETY: The caller guarantees room for a stride, which is two vectors, after every
                // list. All of the buffers' elements are initialised.
                unsafe {
                    backend.fill_ones([targets[0].add(end), targets[1].add(end)], start - end);
                }
            }
            (start, longest)
        });
    }
}
