//! The sparse join's stream, filtered again at each level of the tree.
#![allow(unsafe_code)]

use crate::count::colour::leaf::table::MAX_LOOKUPS;
use crate::count::colour::lines::{RowSet, diagonals, members};
use crate::count::colour::side::Side;
use crate::simd::{Backend, Block, Vector};

/// A streamed placement is one word: its code, with the number of its group from this bit up.
pub(super) const GROUP_SHIFT: u32 = 8 * MAX_LOOKUPS as u32;

/// One byte of a streamed placement's code. Loading it takes fewer instructions than shifting.
#[inline(always)]
pub(super) fn code_byte(placement: &u64, lookup: usize) -> u8 {
    // SAFETY: a word is eight initialised bytes.
    let bytes: &[u8; 8] = unsafe { &*std::ptr::from_ref(placement).cast() };
    bytes[if cfg!(target_endian = "little") { lookup } else { 7 - lookup }]
}

/// How to tell from a code whether its placement holds one diagonal.
#[derive(Clone, Copy, Default)]
pub(super) struct Crossings {
    /// The code of queens on the diagonal, in each row that it crosses on the sub-lattice.
    code: u64,
    /// A 1 for each of those rows.
    rows: u64,
}

impl Crossings {
    /// Selects the placements that do not hold the diagonal.
    #[inline(always)]
    fn avoided_by<B: Backend>(self, backend: B, placements: B::Vector) -> u32 {
        // Taking 1 from four bits turns the top one on only if all four were zero.
        let differing = placements ^ backend.splat(self.code);
        let borrowed = differing.sub_words(backend.splat(self.rows)).and_not(differing);
        (borrowed & backend.splat(self.rows << 3)).zero_words()
    }

    /// The crossings of each diagonal with `rows`.
    pub(super) fn all(side: &Side, rows: RowSet) -> [Crossings; 64] {
        let mut all = [Crossings::default(); 64];
        for (rank, row) in members(rows.0).enumerate() {
            for column in members(side.column_parity.lines(side.n)) {
                for diagonal in diagonals(side.n, row, column) {
                    all[diagonal as usize].code |= u64::from(column / 2) << (4 * rank);
                    all[diagonal as usize].rows |= 1 << (4 * rank);
                }
            }
        }
        all
    }
}

/// A stack of streams, each a subset of the one before.
#[derive(Default)]
pub(super) struct Streams {
    placements: Vec<u64>,
    /// Where each depth starts, and then where the deepest ends.
    edges: Vec<usize>,
}

impl Streams {
    pub(super) fn clear(&mut self) {
        self.edges.clear();
        self.edges.extend([0, 0]);
    }

    /// Adds a group to the unfiltered stream.
    pub(super) fn push(&mut self, codes: &[u64], group: u16) {
        let start = self.edges[1];
        self.edges[1] += codes.len();
        self.make_room(self.edges[1]);
        for (placement, code) in self.placements[start..].iter_mut().zip(codes) {
            *placement = code | u64::from(group) << GROUP_SHIFT;
        }
    }

    fn make_room(&mut self, end: usize) {
        if self.placements.len() < end {
            self.placements.resize(end, 0);
        }
    }

    /// The stream after `depth` filters.
    pub(super) fn at(&self, depth: usize) -> &[u64] {
        &self.placements[self.edges[depth]..self.edges[depth + 1]]
    }

    /// Replaces everything deeper than `depth` with that stream less those that hold a diagonal.
    pub(super) fn filter<B: Backend>(&mut self, backend: B, depth: usize, diagonal: Crossings) {
        const UNROLLED: usize = 4;
        self.edges.truncate(depth + 2);
        let (start, end) = (self.edges[depth], self.edges[depth + 1]);
        self.make_room(end + (end - start) + Block::WORDS);
        let (placements, room) = (self.placements.as_mut_ptr(), self.placements.len());
        let kept_end = backend.enable(
            #[inline(always)]
            move || {
                let (mut from, mut to) = (start, end);
                while end - from >= UNROLLED * B::WORDS {
                    for _ in 0..UNROLLED {
                        debug_assert!(from.max(to) + B::WORDS <= room);
                        // SAFETY: these placements are in the stream.
                        let some = unsafe { backend.read(placements.add(from)) };
                        let kept = diagonal.avoided_by(backend, some);
                        // SAFETY: there is room for a copy of the stream after it.
                        unsafe { some.keep_words(kept).write(placements.add(to)) };
                        to += kept.count_ones() as usize;
                        from += B::WORDS;
                    }
                }
                while from < end {
                    debug_assert!(from.max(to) + B::WORDS <= room);
                    // SAFETY: there is room for that copy, and a vector more.
                    let some = unsafe { backend.read(placements.add(from)) };
                    let real = (1 << (end - from).min(B::WORDS)) - 1;
                    let kept = diagonal.avoided_by(backend, some) & real;
                    // SAFETY: as above.
                    unsafe { some.keep_words(kept).write(placements.add(to)) };
                    to += kept.count_ones() as usize;
                    from += B::WORDS;
                }
                to
            },
        );
        self.edges.push(kept_end);
    }
}
