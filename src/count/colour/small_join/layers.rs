//! Laying out what a prefix leaves of a block, so that one AND tries a queen against all of it.
//!
//! A *layer* has eight placements in each byte, one to a bit. A layout says how many layers a
//! block takes, and which bytes each group has.
//!
//! ```text
//! find where each group ends, and choose a layout
//! for each layer: transpose its masks into a vector for each diagonal
//!     for each square that the prefix leaves: note the placements that hold neither of its diagonals
//! ```
#![allow(unsafe_code)]

use super::batch::Prefix;
use super::index::{List, PADDING_WORDS};
use super::layout::{Borrowed, Groups, LANES, LAYOUTS, SLOTS};
use super::probe::{Format, ProbeSquare};
use super::sheaves::Sheaf;
use super::side::Side;
use super::sweep::{Ending, Sweep, Table};
use super::transpose::{transpose_eight, transpose_four};
use crate::simd::{Backend, CacheLine, Vector, vectorised};

const _: () = assert!(SLOTS <= PADDING_WORDS);

/// The buffers for one block and one prefix.
pub(super) struct Layers {
    /// Room for a register for each diagonal: the placements that hold it.
    by_diagonal: Box<[CacheLine; 64]>,
    table: Box<Table>,
    n: u32,
    /// Queens in a suffix.
    queens: usize,
    /// How many of the layouts are used.
    layouts: usize,
}

/// What stays the same while a prefix is tried against one block.
#[derive(Clone, Copy)]
struct Source<'a> {
    /// The placements, and at least [`SLOTS`] more words.
    masks: &'a [u64],
    /// The squares that the prefix leaves.
    squares: &'a [ProbeSquare],
}

impl Layers {
    pub(super) fn new(layouts: usize) -> Self {
        Self {
            by_diagonal: Box::new([CacheLine::ZERO; _]),
            table: Table::new(),
            n: 0,
            queens: 0,
            layouts,
        }
    }

    /// Prepares for the suffixes of `sheaf`.
    pub(super) fn select(&mut self, side: &Side, sheaf: &Sheaf) {
        (self.n, self.queens) = (side.n, sheaf.suffix_queens());
    }

    /// Gives `ending` the peaceful pairs between `list`, whose lanes start at `first_lane`, and the
    /// suffixes of `prefix`.
    pub(super) fn sweep<B: Backend>(
        &mut self,
        backend: B,
        list: List<'_>,
        prefix: &Prefix<'_>,
        first_lane: usize,
        ending: &mut impl Ending,
    ) {
        let source = Source { masks: list.padded(), squares: prefix.squares };
        let (mut groups, mut borrowed) = (Groups::default(), Borrowed::default());
        vectorised!(backend, find_groups(backend, list, &mut groups));
        loop {
            let quickest = vectorised!(backend, groups.quickest_layout(backend));
            let quickest = quickest.filter(|&number| number < self.layouts);
            // If no layout holds them all, the largest takes what it can, and the rest comes next.
            let number = quickest.unwrap_or(self.layouts - 1);
            let layout = LAYOUTS[number];
            self.lay(backend, source, &groups, layout.own, 0);
            if layout.spare > 0 {
                vectorised!(backend, groups.borrow(backend, layout, &mut borrowed));
                let first_spare = layout.own.div_ceil(SLOTS);
                self.lay(backend, source, &borrowed.groups, layout.spare, first_spare);
            }
            let (table, format, shuffles) = (&*self.table, self.format(), &borrowed.shuffles);
            let sweep = Sweep { table, format, layout: number, shuffles };
            prefix.spans().for_each(|probes| sweep.run(backend, probes, first_lane, ending));
            if quickest.is_some() {
                return;
            }
            groups.advance::<B>(layout, &borrowed);
        }
    }

    /// Fills as many layers as the first `len` of `masks` need, in order. `masks` must have
    /// [`SLOTS`] words more.
    pub(super) fn lay_packed<B: Backend>(
        &mut self,
        backend: B,
        masks: &[u64],
        len: usize,
        squares: &[ProbeSquare],
    ) {
        let mut groups = Groups { starts: [0; _], ends: [len as u32; _] };
        for (layer, first) in (0..len).step_by(SLOTS * B::BYTES).enumerate() {
            for byte in 0..B::BYTES {
                groups.starts[byte] = (first + SLOTS * byte) as u32;
            }
            self.lay(backend, Source { masks, squares }, &groups, SLOTS, layer);
        }
    }

    pub(super) fn table(&self) -> &Table {
        &self.table
    }

    /// That of the sheaf's probes.
    pub(super) fn format(&self) -> Format {
        Format::new(self.queens)
    }

    /// Fills the table from the layer `first_layer` on, with so many `slots` of each group.
    #[inline(never)]
    fn lay<B: Backend>(
        &mut self,
        backend: B,
        Source { masks, squares }: Source<'_>,
        groups: &Groups,
        slots: usize,
        first_layer: usize,
    ) {
        vectorised!(backend, {
            for (layer, first) in (first_layer..).zip((0..slots).step_by(SLOTS)) {
                let room = (slots - first).min(SLOTS) as u32;
                let (mut starts, mut occupied, mut last) = ([0; LANES], [0u8; LANES], 0);
                for byte in 0..B::BYTES {
                    let end = groups.ends[byte];
                    starts[byte] = end.min(groups.starts[byte] + first as u32);
                    occupied[byte] = ((1u32 << (end - starts[byte]).min(room)) - 1) as u8;
                    last = starts[byte].max(last);
                }
                assert!(last as usize + SLOTS <= masks.len());
                // SAFETY: that was just checked.
                unsafe { self.transpose(backend, masks, &starts, room < SLOTS as u32) };
                self.note_squares(backend, backend.load(&occupied), squares, layer);
            }
        });
    }

    /// The placements that hold each diagonal: for each byte of a mask, a register for each bit.
    #[inline(always)]
    fn by_diagonal<B: Backend>(by_diagonal: &mut [CacheLine; 64]) -> &mut [[B::Vector; 8]; 8] {
        const { assert!(size_of::<B::Vector>() <= size_of::<CacheLine>()) };
        // SAFETY: a register is no larger than a cache line, and any bits are one.
        unsafe { &mut *by_diagonal.as_mut_ptr().cast() }
    }

    /// Fills `by_diagonal`.
    ///
    /// # Safety
    /// `masks` must have [`SLOTS`] words from each of `starts` on.
    #[inline(always)]
    unsafe fn transpose<B: Backend>(
        &mut self,
        backend: B,
        masks: &[u64],
        starts: &[u32; LANES],
        half: bool,
    ) {
        let by_diagonal = Self::by_diagonal::<B>(&mut self.by_diagonal);
        // First, row `slot` of entry `byte` gets that byte of that slot's mask, for every lane.
        for slot in (0..if half { SLOTS / 2 } else { SLOTS }).step_by(2) {
            let mut rows = [backend.splat(0); 16];
            for row in 0..16 {
                let at = |lane128: usize| starts[16 * lane128 + row] as usize + slot;
                debug_assert!((0..B::U64S / 2).all(|lane128| at(lane128) + 2 <= masks.len()));
                // SAFETY: the caller vouches for the slots.
                rows[row] =
                    unsafe { backend.gather_lanes128(|lane128| masks.as_ptr().add(at(lane128))) };
            }
            let rows = zip_rows(zip_rows(zip_rows(zip_rows(rows))));
            for row in 0..16 {
                let byte = if cfg!(target_endian = "big") { 7 - row % 8 } else { row % 8 };
                by_diagonal[byte][slot + row / 8] = rows[row];
            }
        }
        for (byte, rows) in by_diagonal.iter_mut().enumerate() {
            match (byte % 4 * 8 < self.n as usize, half) {
                (false, _) => {}
                (true, false) => transpose_eight(backend, rows),
                (true, true) => transpose_four(backend, rows),
            }
        }
    }

    /// Fills one layer of the table from `by_diagonal`.
    #[inline(always)]
    fn note_squares<B: Backend>(
        &mut self,
        backend: B,
        occupied: B::Vector,
        squares: &[ProbeSquare],
        layer: usize,
    ) {
        let (by_diagonal, table) = (self.by_diagonal.as_ptr().cast::<u64>(), &mut *self.table);
        for square in squares {
            let [rising, falling] = square.diagonals::<B>().map(
                #[inline(always)]
                // SAFETY: there is a register for each diagonal.
                |words| unsafe { backend.read(by_diagonal.add(words)) },
            );
            table.set::<B>(layer, square.number, occupied.and_not(rising | falling));
        }
        if self.queens == 0 {
            self.table.set::<B>(layer, 0, occupied);
        }
    }
}

/// Finds where each group of `list` starts and ends.
#[inline(always)]
fn find_groups<B: Backend>(backend: B, list: List<'_>, groups: &mut Groups) {
    // The first entry is −1, so that every group starts one past the entry before its own. The
    // spare entries let a whole vector be stored.
    let mut ends = [u32::MAX; 1 + LANES + LANES / 4];
    let mut places = backend.load(&std::array::from_fn::<u32, 16, _>(|at| at as u32));
    let (back, mut found) = (backend.splat((B::U32S as u32).wrapping_neg()), 1);
    for masks in list.padded()[..list.len().next_multiple_of(B::U32S)].chunks_exact(B::U32S) {
        let [low, high] = [backend.load(masks), backend.load(&masks[B::U64S..])];
        let zeros = low.zero_mask_u64() | high.zero_mask_u64() << B::U64S;
        places.compress_u32(zeros).store(&mut ends[found..]);
        found += zeros.count_ones() as usize;
        places = places.sub_u32(back);
    }
    assert_eq!(found, 1 + B::BYTES);
    for byte in 0..B::BYTES {
        (groups.starts[byte], groups.ends[byte]) = (ends[byte].wrapping_add(1), ends[byte + 1]);
    }
}

/// One of the four rounds that transpose the 16 × 16 bytes in each 128-bit lane.
#[inline(always)]
fn zip_rows<V: Vector>(rows: [V; 16]) -> [V; 16] {
    // It is written out because the compiler kept a loop here, and copied the rows through memory.
    macro_rules! zipped {
        ($($row:literal: $low:ident $high:ident),*) => {{
            $(let [$low, $high] = rows[$row].zip_bytes(rows[$row + 8]);)*
            [$($low, $high),*]
        }};
    }
    zipped!(0: a b, 1: c d, 2: e f, 3: g h, 4: i j, 5: k l, 6: m n, 7: o p)
}
