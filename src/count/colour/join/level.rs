//! The lists of one level, and making them from those of the level before.
//!
//! ```text
//! for each set of columns, and each column of it:
//!     for each vector of the list of the set without that column:
//!         keep the placements that leave the new queen's square free, and add her to them
//! ```
#![allow(unsafe_code)]

use std::ops::Range;

use super::lattice::{Parent, Rank};
use crate::simd::{Aligned, Backend, Vector, vectorised};

/// A queen's rising and falling diagonal, as a bit each. Diagonals are numbered modulo 32, which no n
/// lines of one colour can confuse, so a shape may lie anywhere.
pub(super) type Queen = [u32; 2];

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

/// Where a list is in its level.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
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
}

/// The vectors of a list that are filtered together. All are read before any is written, since a read
/// may have to wait until the place of each earlier write is known.
const TOGETHER: usize = 2;

/// Lists that are filtered again start at multiples of this.
pub(super) const fn filter_grain<B: Backend>() -> usize {
    TOGETHER * B::INTS
}

/// The adding of one row's queen.
pub(super) struct Growth<'a> {
    pub(super) from: &'a Level,
    /// The sets that are being made.
    pub(super) rank: &'a Rank,
    /// Her, in each column.
    pub(super) queens: &'a [Queen; 32],
    /// The columns that she does not take, since the first rows of the branch have them.
    pub(super) root: u32,
    /// The new lists start at multiples of this power of two, which is at most [`filter_grain`].
    pub(super) grain: usize,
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
        (self.end, self.longest) = (len.next_multiple_of(filter_grain::<B>()), len);
        for (own, held) in self.held.iter_mut().zip(held) {
            own.grow_to(self.end);
            own[..len].copy_from_slice(held);
            own[len..self.end].fill(u32::MAX);
        }
        self.spans.resize(self.spans.len().max(1), Span::default());
        self.spans[0] = Span { start: 0, len: len as u32 };
    }

    /// Makes the lists of `sets` in turn, until it holds `enough` placements. It says how many it made.
    pub(super) fn grow<B: Backend>(
        &mut self,
        backend: B,
        growth: &Growth<'_>,
        sets: &[u16],
        enough: usize,
    ) -> usize {
        let Growth { from, rank, .. } = growth;
        self.spans.resize(self.spans.len().max(rank.sets.len()), Span::default());
        let size = rank.sets[0].count_ones() as usize;
        // The most that making one list can write.
        let room = size * from.longest + 2 * filter_grain::<B>();
        let mut made = 0;
        (self.end, self.longest) = (0, 0);
        while made < sets.len() && self.end < enough {
            self.held.iter_mut().for_each(|held| held.grow_to(self.end + self.end / 8 + 2 * room));
            let limit = enough.min(self.held[0].len().min(self.held[1].len()) - room);
            // SAFETY: each list starts below `limit`, which leaves it `room`.
            made +=
                vectorised!(backend, unsafe { self.append(backend, growth, &sets[made..], limit) });
        }
        made
    }

    /// Adds the lists of `sets` in turn, until the end reaches `limit`. It says how many it made.
    ///
    /// # Safety
    /// Past `limit` there must be room for all the parents of a set, and two grains.
    #[inline(always)]
    unsafe fn append<B: Backend>(
        &mut self,
        backend: B,
        &Growth { from, rank, queens, root, grain }: &Growth<'_>,
        sets: &[u16],
        limit: usize,
    ) -> usize {
        let size = rank.sets[0].count_ones() as usize;
        let sources = [from.held[0].as_ptr(), from.held[1].as_ptr()];
        let targets = [self.held[0].as_mut_ptr(), self.held[1].as_mut_ptr()];
        let (mut end, mut made) = (self.end, 0);
        while made < sets.len() && end < limit {
            let (set, start) = (usize::from(sets[made]), end);
            let parents = &rank.parents[set * size..][..size];
            // SAFETY: the parents were made last in their level, and the caller vouches for the room.
            unsafe {
                end = filter(backend, parents, &from.spans, queens, root, sources, targets, end);
                for past in 0..TOGETHER {
                    debug_assert!(end + (past + 1) * B::INTS <= self.held[0].len());
                    backend.splat(u32::MAX).write(targets[0].add(end + past * B::INTS));
                    backend.splat(u32::MAX).write(targets[1].add(end + past * B::INTS));
                }
            }
            self.spans[set] = Span { start: start as u32, len: (end - start) as u32 };
            self.longest = self.longest.max(end - start);
            end = (end + grain - 1) & !(grain - 1);
            made += 1;
        }
        self.end = end;
        made
    }
}

/// Writes one list from `end` on, and says where it ends.
///
/// # Safety
/// The `spans` of `parents` must be padded lists of `sources`, and `targets` must have room for them.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "as plain values they stay in registers")]
unsafe fn filter<B: Backend>(
    backend: B,
    parents: &[Parent],
    spans: &[Span],
    queens: &[Queen; 32],
    root: u32,
    sources: [*const u32; 2],
    targets: [*mut u32; 2],
    mut end: usize,
) -> usize {
    for parent in parents {
        let column = usize::from(parent.column);
        debug_assert!(column < queens.len() && usize::from(parent.set) < spans.len());
        if root >> column & 1 == 1 {
            continue;
        }
        // SAFETY: the caller vouches for the lists and the room, and a lattice has under 32 columns.
        unsafe {
            let (queen, span) =
                (queens.get_unchecked(column), spans.get_unchecked(usize::from(parent.set)));
            let queen = [backend.splat(queen[0]), backend.splat(queen[1])];
            let (mut at, stop) = (span.start as usize, span.start as usize + span.len as usize);
            while at < stop {
                let mut found = [(queen, 0); TOGETHER];
                for (held, kept) in &mut found {
                    *held = [backend.read(sources[0].add(at)), backend.read(sources[1].add(at))];
                    *kept = (held[0] & queen[0] | held[1] & queen[1]).zero_ints();
                    at += B::INTS;
                }
                for (held, kept) in found {
                    (held[0].keep_ints(kept) | queen[0]).write(targets[0].add(end));
                    (held[1].keep_ints(kept) | queen[1]).write(targets[1].add(end));
                    end += kept.count_ones() as usize;
                }
            }
        }
    }
    end
}
