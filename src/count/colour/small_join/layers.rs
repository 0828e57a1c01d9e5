//! Transposes the placements that survive a head into layers, so that one AND tests a queen against
//! a whole vector of them.
//!
//! Each byte of a layer holds up to eight placements, one in each bit. A layout says how many
//! layers a block takes, and which bytes each group has.
//!
//! ```text
//! find where each group ends, and choose a layout
//! for each layer:
//!     transpose the masks of its placements into a vector for each diagonal
//!     for each square that the head does not attack:
//!         store the placements that are on neither of the square's diagonals
//! ```
#![allow(unsafe_code)]

use super::batch::Head;
use super::blocks::{GroupList, PADDING_LEN};
use super::dense::{CountSink, LaneCounter, SquareTable};
use super::encoding::{TailSquare, squares_per_tail};
use super::layout::{ByteRanges, LAYOUTS, MAX_LANES, SLOTS, SpareBytes};
use super::row_split::RowSplit;
use super::sub_lattice::SubLattice;
use super::transpose::{transpose_eight, transpose_four, zip_rows};
use crate::simd::{Backend, CacheLine, Vector, vectorised, with_known};

// A byte's placements are read `SLOTS` at a time, even at the end of a list.
const _: () = assert!(SLOTS <= PADDING_LEN);

/// The layers of one head, and the buffers in which they are made.
pub(super) struct Layers {
    /// Space for a vector for each diagonal, whose bits are the placements on that diagonal.
    by_diagonal: Box<[CacheLine; 64]>,
    table: Box<SquareTable>,
    n: u32,
    /// The number of queens in each tail.
    tail_queens: usize,
    /// The number of layouts that are used.
    layouts: usize,
}

/// The inputs from which a head's layers are made.
#[derive(Clone, Copy)]
struct Source<'a> {
    /// The placements that survive the head, followed by at least [`SLOTS`] other masks.
    masks: &'a [u64],
    /// The squares of the tail rows that the head does not attack.
    squares: &'a [TailSquare],
}

impl Layers {
    pub(super) fn new(layouts: usize) -> Self {
        Self {
            by_diagonal: Box::new([CacheLine::ZERO; _]),
            table: SquareTable::new(),
            n: 0,
            tail_queens: 0,
            layouts,
        }
    }

    /// Prepares for the heads and tails of `split`.
    pub(super) fn prepare(&mut self, streamed: &SubLattice, split: &RowSplit) {
        self.n = streamed.n;
        self.tail_queens = split.tail_queens();
    }

    /// Gives `sink` the counts of the compatible pairs between the tails of `head` and `survivors`,
    /// which are from the block that starts at `first_lane`.
    ///
    /// # Safety
    /// Every tail of `head` must be encoded with a row that the sink's matrix has.
    pub(super) unsafe fn count_block<B: Backend>(
        &mut self,
        backend: B,
        survivors: GroupList<'_>,
        head: &Head<'_>,
        first_lane: usize,
        sink: &mut impl CountSink,
    ) {
        let source = Source { masks: survivors.padded(), squares: head.squares };
        let mut groups = ByteRanges::default();
        let mut spare = SpareBytes::default();
        vectorised!(backend, find_groups(backend, survivors, &mut groups));
        loop {
            let cheapest = vectorised!(backend, groups.cheapest_layout(backend));
            let cheapest = cheapest.filter(|&number| number < self.layouts);
            // If no layout holds every placement, the largest takes as many as it can, and the next
            // iteration takes the rest.
            let number = cheapest.unwrap_or(self.layouts - 1);
            let layout = LAYOUTS[number];
            self.fill(backend, source, &groups, layout.own, 0);
            if layout.spare > 0 {
                vectorised!(backend, groups.assign_spare_bytes(backend, layout, &mut spare));
                let first_spare = layout.own.div_ceil(SLOTS);
                self.fill(backend, source, &spare.ranges, layout.spare, first_spare);
            }
            let table = &*self.table;
            let squares = self.squares_per_tail();
            let shuffles = &spare.shuffles;
            head.tails().for_each(|tails| {
                with_known!(squares in [3 4] => with_known!(number in [0 1 2 3 4 5] => {
                    let counter = LaneCounter { backend, table, squares, layout: number, shuffles };
                    // SAFETY: These are tails of `head`, whose rows the caller guarantees.
                    unsafe { sink.add(counter, tails, first_lane) }
                }));
            });
            if cheapest.is_some() {
                return;
            }
            groups.advance::<B>(layout, &spare);
        }
    }

    /// Fills as many layers as the first `len` of `masks` need, in order and without regard to
    /// lanes. At least [`SLOTS`] other masks must follow those.
    pub(super) fn fill_consecutively<B: Backend>(
        &mut self,
        backend: B,
        masks: &[u64],
        len: usize,
        squares: &[TailSquare],
    ) {
        let mut ranges = ByteRanges { starts: [0; _], ends: [len as u32; _] };
        for (layer, first) in (0..len).step_by(SLOTS * B::BYTES).enumerate() {
            for byte in 0..B::BYTES {
                ranges.starts[byte] = (first + SLOTS * byte) as u32;
            }
            self.fill(backend, Source { masks, squares }, &ranges, SLOTS, layer);
        }
    }

    pub(super) fn table(&self) -> &SquareTable {
        &self.table
    }

    /// Returns the number of squares in each encoded tail.
    pub(super) fn squares_per_tail(&self) -> usize {
        squares_per_tail(self.tail_queens)
    }

    /// Fills the layers from `first_layer` on with the first `slots` placements of each of
    /// `ranges`.
    #[inline(never)]
    fn fill<B: Backend>(
        &mut self,
        backend: B,
        Source { masks, squares }: Source<'_>,
        ranges: &ByteRanges,
        slots: usize,
        first_layer: usize,
    ) {
        vectorised!(backend, {
            for (layer, first) in (first_layer..).zip((0..slots).step_by(SLOTS)) {
                let per_byte = (slots - first).min(SLOTS) as u32;
                let mut starts = [0; MAX_LANES];
                let mut occupied = [0u8; MAX_LANES];
                let mut last = 0;
                for byte in 0..B::BYTES {
                    let end = ranges.ends[byte];
                    starts[byte] = end.min(ranges.starts[byte] + first as u32);
                    occupied[byte] = ((1u32 << (end - starts[byte]).min(per_byte)) - 1) as u8;
                    last = starts[byte].max(last);
                }
                assert!(last as usize + SLOTS <= masks.len());
                // SAFETY: The assertion checked that `SLOTS` masks follow the largest of `starts`.
                unsafe { self.transpose(backend, masks, &starts, per_byte < SLOTS as u32) };
                self.store_squares(backend, backend.load(&occupied), squares, layer);
            }
        });
    }

    /// Views the buffer as a vector for each diagonal, indexed by the byte of a mask that has the
    /// diagonal and then by the bit.
    #[inline(always)]
    fn as_vectors<B: Backend>(by_diagonal: &mut [CacheLine; 64]) -> &mut [[B::Vector; 8]; 8] {
        const { assert!(size_of::<B::Vector>() <= size_of::<CacheLine>()) };
        const { assert!(align_of::<B::Vector>() <= align_of::<CacheLine>()) };
        // SAFETY: The assertions show that 64 vectors fit in the buffer and are aligned there, and
        // any bits are a valid vector.
        unsafe { &mut *by_diagonal.as_mut_ptr().cast() }
    }

    /// Fills `by_diagonal` so that each byte has the [`SLOTS`] placements from its entry of
    /// `starts` on. If `is_half`, only the low four bits of each byte are meaningful.
    ///
    /// # Safety
    /// `masks` must have at least [`SLOTS`] elements from each of the first `B::BYTES` `starts` on.
    #[inline(always)]
    unsafe fn transpose<B: Backend>(
        &mut self,
        backend: B,
        masks: &[u64],
        starts: &[u32; MAX_LANES],
        is_half: bool,
    ) {
        let by_diagonal = Self::as_vectors::<B>(&mut self.by_diagonal);
        // The bytes are transposed first, two slots at a time: `by_diagonal[byte][slot]` receives
        // that byte of that slot's mask, for every lane.
        for slot in (0..if is_half { SLOTS / 2 } else { SLOTS }).step_by(2) {
            let mut rows = [backend.splat(0); 16];
            for row in 0..16 {
                let at = |lane128: usize| starts[16 * lane128 + row] as usize + slot;
                debug_assert!((0..B::LANES128).all(|lane128| at(lane128) + 2 <= masks.len()));
                // SAFETY: Each read takes two masks, and `slot + 2` is at most `SLOTS`. The caller
                // guarantees that many masks from each start on.
                rows[row] =
                    unsafe { backend.gather_lanes128(|lane128| masks.as_ptr().add(at(lane128))) };
            }
            let rows = zip_rows(zip_rows(zip_rows(zip_rows(rows))));
            for row in 0..16 {
                let byte = if cfg!(target_endian = "big") { 7 - row % 8 } else { row % 8 };
                by_diagonal[byte][slot + row / 8] = rows[row];
            }
        }
        // The bits are transposed next. A colour has at most n diagonals in each direction, so the
        // bytes past those are skipped.
        for (byte, rows) in by_diagonal.iter_mut().enumerate() {
            match (byte % 4 * 8 < self.n as usize, is_half) {
                (false, _) => {}
                (true, false) => transpose_eight(backend, rows),
                (true, true) => transpose_four(backend, rows),
            }
        }
    }

    /// Fills one layer of the table from `by_diagonal`. `occupied` has the bits that stand for a
    /// placement.
    #[inline(always)]
    fn store_squares<B: Backend>(
        &mut self,
        backend: B,
        occupied: B::Vector,
        squares: &[TailSquare],
        layer: usize,
    ) {
        let by_diagonal = self.by_diagonal.as_ptr().cast::<u64>();
        let buffer_bytes = size_of_val(&*self.by_diagonal);
        let table = &mut *self.table;
        for square in squares {
            let [rising, falling] = square.diagonal_offsets::<B>().map(
                #[inline(always)]
                |offset| {
                    debug_assert!(offset * size_of::<u64>() + B::BYTES <= buffer_bytes);
                    // SAFETY: `diagonal_offsets` returns the start of one of 64 vectors, and the
                    // buffer has space for 64 vectors.
                    unsafe { backend.read(by_diagonal.add(offset)) }
                },
            );
            table.set::<B>(layer, square.number, occupied.and_not(rising | falling));
        }
        // A tail of no queens is encoded with square 0, and is compatible with every placement.
        if self.tail_queens == 0 {
            self.table.set::<B>(layer, 0, occupied);
        }
    }
}

/// Finds where each group of `list` starts and ends, from the positions of the zeros.
#[inline(always)]
fn find_groups<B: Backend>(backend: B, list: GroupList<'_>, groups: &mut ByteRanges) {
    // The first entry is −1, so that every group starts one past the entry before its own. The
    // extra entries at the end let a whole vector be stored.
    let mut ends = [u32::MAX; 1 + MAX_LANES + MAX_LANES / 4];
    let mut positions = backend.load(&std::array::from_fn::<u32, 16, _>(|at| at as u32));
    let minus_step = backend.splat((B::U32S as u32).wrapping_neg());
    let mut found = 1;
    for masks in list.padded()[..list.len().next_multiple_of(B::U32S)].chunks_exact(B::U32S) {
        let [low, high] = [backend.load(masks), backend.load(&masks[B::U64S..])];
        let zeros = low.zero_mask_u64() | high.zero_mask_u64() << B::U64S;
        positions.compress_u32(zeros).store(&mut ends[found..]);
        found += zeros.count_ones() as usize;
        positions = positions.sub_u32(minus_step);
    }
    assert_eq!(found, 1 + B::BYTES);
    for byte in 0..B::BYTES {
        (groups.starts[byte], groups.ends[byte]) = (ends[byte].wrapping_add(1), ends[byte + 1]);
    }
}
