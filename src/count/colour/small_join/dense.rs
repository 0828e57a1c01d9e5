//! The inner loop of the small-board join, which counts every lane of a block for each tail.
//!
//! ```text
//! for each tail:
//!     for each layer: AND the vectors of the tail's squares, and count the bits of each byte
//!     shuffle the counts of the spare layers to their lanes
//!     add the counts to the tail's row of the matrix, or add up their products with that row
//! ```
#![allow(unsafe_code)]

use super::encoding::{
    PREFETCH_DISTANCE, TailSquare, WeightedTails, matrix_row, matrix_row_offset, square_of,
};
use super::layout::{LAYOUTS, Layout, MAX_LANES, MAX_LAYERS, MAX_SHUFFLES, SLOTS};
use super::matrix::{LINE_ENTRIES, Matrix};
use crate::simd::{Backend, CacheLine, Length, Vector, WIDEST_U64S, prefetch, vectorised};

/// The distance, in vectors, from one layer of a [`SquareTable`] to the next. It is more than the
/// number of squares, so that the layers of one square fall into different sets of the L1 cache.
const LAYER_DISTANCE: usize = TailSquare::MOST + 34;

/// A vector for each layer and square, with a bit set for each placement of the layer that a queen
/// on the square does not attack. The vectors are contiguous, so narrow ones use only the front.
pub(super) struct SquareTable([CacheLine; MAX_LAYERS * LAYER_DISTANCE]);

impl SquareTable {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self([CacheLine::ZERO; _]))
    }

    /// Sets the vector of one layer and one square.
    #[inline(always)]
    pub(super) fn set<B: Backend>(&mut self, layer: usize, square: u8, compatible: B::Vector) {
        let entry = layer % MAX_LAYERS * LAYER_DISTANCE + usize::from(square);
        debug_assert!((entry + 1) * B::BYTES <= size_of_val(&self.0));
        // SAFETY: A byte is less than `LAYER_DISTANCE`, so `entry` is less than the table's number
        // of cache lines. A vector is no larger than a cache line.
        unsafe { compatible.write(self.0.as_mut_ptr().cast::<u8>().add(entry * B::BYTES)) };
    }

    /// Returns the placements of a layer that are compatible with an encoded tail, which has this
    /// many `squares`.
    #[inline(always)]
    pub(super) fn compatible_with<B: Backend>(
        &self,
        backend: B,
        squares: impl Length,
        layer: usize,
        tail: &u64,
    ) -> B::Vector {
        let mut compatible = backend.splat_u64(u64::MAX);
        for queen in 0..squares.get() {
            let entry = layer % MAX_LAYERS * LAYER_DISTANCE + square_of(tail, queen);
            debug_assert!((entry + 1) * B::BYTES <= size_of_val(&self.0));
            // SAFETY: A square's number is a byte, which is less than `LAYER_DISTANCE`, so `entry`
            // is less than the table's number of cache lines. A vector is no larger than one.
            compatible = compatible
                & unsafe { backend.read(self.0.as_ptr().cast::<u8>().add(entry * B::BYTES)) };
        }
        compatible
    }
}

/// Counts the placements in each lane that are compatible with a tail. The type parameters let the
/// compiler unroll the loops for each number of squares and each layout.
#[derive(Clone, Copy)]
pub(super) struct LaneCounter<'a, B, Squares, LayoutNumber> {
    pub(super) backend: B,
    pub(super) table: &'a SquareTable,
    /// The number of squares in each encoded tail.
    pub(super) squares: Squares,
    /// The index in [`LAYOUTS`] of the layout by which the table was filled.
    pub(super) layout: LayoutNumber,
    /// The shuffles that move the counts of the spare bytes to their lanes.
    pub(super) shuffles: &'a [[u8; MAX_LANES]; MAX_SHUFFLES],
}

impl<B: Backend, Squares: Length, LayoutNumber: Length> LaneCounter<'_, B, Squares, LayoutNumber> {
    #[inline(always)]
    fn layout(self) -> Layout {
        LAYOUTS[self.layout.get()]
    }

    /// Returns the counts for the first and the second half of the block's lanes, as `u16`s.
    #[inline(always)]
    fn count(self, tail: &u64) -> [B::Vector; 2] {
        let Layout { own, spare, shuffles } = self.layout();
        let mut counts = self.count_layers(0, own, tail);
        let borrowed = self.count_layers(own.div_ceil(SLOTS), spare, tail);
        for shuffle in &self.shuffles[..shuffles] {
            counts = counts.add_bytes(borrowed.shuffle_bytes(self.backend.load(shuffle)));
        }
        counts.split_bytes()
    }

    /// Returns the count of each byte, over the layers from `first` on that hold `slots` placements
    /// per byte between them.
    #[inline(always)]
    fn count_layers(self, first: usize, slots: usize, tail: &u64) -> B::Vector {
        let mut counts = self.backend.splat(0);
        for layer in 0..slots.div_ceil(SLOTS) {
            let compatible =
                self.table.compatible_with(self.backend, self.squares, first + layer, tail);
            let is_whole = SLOTS * (layer + 1) <= slots;
            counts = counts.add_bytes(if is_whole {
                compatible.popcount_bytes()
            } else {
                compatible.popcount_nibbles()
            });
        }
        counts
    }
}

/// A consumer of the join's counts, which combines them with a matrix of fixed shape.
pub(super) trait CountSink {
    /// Returns the matrix that [`CountSink::add`] accesses.
    fn matrix(&self) -> &Matrix;

    /// Returns the matrix and the running total, if the sink needs only the sum of the counts times
    /// the entries. The sparse sum can then add to the total directly.
    fn as_dot_product(&mut self) -> Option<(&Matrix, &mut u128)> {
        None
    }

    /// Consumes the counts of `tails` with the block that starts at `first_lane`.
    ///
    /// # Safety
    /// Every tail, apart from the padding, must be encoded with a row that [`CountSink::matrix`]
    /// has.
    unsafe fn add<B: Backend>(
        &mut self,
        counter: LaneCounter<'_, B, impl Length, impl Length>,
        tails: WeightedTails<'_>,
        first_lane: usize,
    );
}

/// The position of one block's entries in a matrix.
#[derive(Clone, Copy)]
struct BlockEntries {
    /// For each half of the block's lanes, the index of its first entry in the first row.
    halves: [usize; 2],
    /// The number of rows in the matrix.
    rows: usize,
}

impl BlockEntries {
    /// Locates the block that starts at `first_lane`.
    ///
    /// # Panics
    /// Panics unless every row of `matrix` has a whole vector of entries for each half of the
    /// block.
    #[inline(always)]
    fn new<B: Backend>(matrix: &Matrix, first_lane: usize) -> Self {
        let rows = matrix.rows();
        let start = |lane: usize| {
            assert!(
                (lane / LINE_ENTRIES + 1) * rows <= matrix.entries().len() / LINE_ENTRIES
                    && lane % LINE_ENTRIES + B::BYTES / 2 <= LINE_ENTRIES
            );
            matrix.index_in_first_row(lane)
        };
        let first = start(first_lane);
        let second = if B::BYTES <= LINE_ENTRIES {
            first + B::BYTES / 2
        } else {
            start(first_lane + LINE_ENTRIES)
        };
        assert!(first_lane.is_multiple_of(B::BYTES));
        Self { halves: [first, second], rows }
    }

    /// Returns the addresses of both halves of the entries for `tail`, and prefetches the entries
    /// for the tail `later`. `base` is the address of the matrix's first entry.
    #[inline(always)]
    fn addresses<B: Backend>(self, base: *const u16, [tail, later]: [&u64; 2]) -> [*const u16; 2] {
        debug_assert!(matrix_row(*tail) < self.rows);
        let at = |tail: &u64, half: usize| {
            let first = base.wrapping_add(self.halves[half]);
            first.wrapping_byte_add(matrix_row_offset(tail))
        };
        (0..B::BYTES.div_ceil(LINE_ENTRIES)).for_each(|half| prefetch(at(later, half)));
        [at(tail, 0), at(tail, 1)]
    }
}

/// Returns whether a vector at the address `at` lies within the `len` entries that start at `base`.
#[inline(always)]
fn is_in_bounds<B: Backend>(at: *const u16, base: *const u16, len: usize) -> bool {
    base <= at && at.wrapping_add(B::U16S) <= base.wrapping_add(len)
}

/// A sink that adds each count to its entry of a matrix, saturating. It ignores the tails' weights.
pub(super) struct AddToMatrix<'a>(pub(super) &'a mut Matrix);

impl CountSink for AddToMatrix<'_> {
    fn matrix(&self) -> &Matrix {
        self.0
    }

    #[inline(never)]
    unsafe fn add<B: Backend>(
        &mut self,
        counter: LaneCounter<'_, B, impl Length, impl Length>,
        tails: WeightedTails<'_>,
        first_lane: usize,
    ) {
        let block = BlockEntries::new::<B>(self.0, first_lane);
        let matrix_len = self.0.entries().len();
        let base = self.0.entries_mut().as_mut_ptr();
        vectorised!(counter.backend, move {
            for (tail, later) in tails.padded.iter().zip(&tails.padded[PREFETCH_DISTANCE..]) {
                let at = block.addresses::<B>(base, [tail, later]);
                for (at, counts) in at.into_iter().zip(counter.count(tail)) {
                    debug_assert!(is_in_bounds::<B>(at, base, matrix_len));
                    // SAFETY: The caller guarantees that the matrix has the tail's row, and
                    // `BlockEntries::new` checked that every row has the block's lanes.
                    unsafe { counter.backend.read(at).add_u16(counts).write(at.cast_mut()) };
                }
            }
        });
    }
}

/// A sink that adds up each count times its entry of a matrix and its tail's weight.
pub(super) struct DotProduct<'a> {
    matrix: &'a Matrix,
    /// The most tails whose products are added up in 32 bits before the sums are widened.
    tails_per_sum: usize,
    pub(super) total: u128,
}

impl<'a> DotProduct<'a> {
    pub(super) fn new(matrix: &'a Matrix, tails_per_sum: usize) -> Self {
        Self { matrix, tails_per_sum, total: 0 }
    }
}

impl CountSink for DotProduct<'_> {
    fn matrix(&self) -> &Matrix {
        self.matrix
    }

    fn as_dot_product(&mut self) -> Option<(&Matrix, &mut u128)> {
        Some((self.matrix, &mut self.total))
    }

    #[inline(never)]
    unsafe fn add<B: Backend>(
        &mut self,
        counter: LaneCounter<'_, B, impl Length, impl Length>,
        tails: WeightedTails<'_>,
        first_lane: usize,
    ) {
        let backend = counter.backend;
        let block = BlockEntries::new::<B>(self.matrix, first_lane);
        // A tail adds two products to each 32-bit sum. Each is a lane's count times an entry below
        // 2^15, so this many tails cannot overflow the sum.
        let without_overflow = (1 << (32 - 15)) / (2 * counter.layout().largest_group());
        let most = self.tails_per_sum.min(without_overflow);
        let matrix_len = self.matrix.entries().len();
        let base = self.matrix.entries().as_ptr();
        let total = vectorised!(backend, move {
            let (mut total, mut rest) = (0, tails.padded);
            while rest.len() > PREFETCH_DISTANCE {
                let len = most.min(rest.len() - PREFETCH_DISTANCE);
                let mut sums = [backend.splat(0); 2];
                for (tail, later) in rest[..len].iter().zip(&rest[PREFETCH_DISTANCE..]) {
                    let at = block.addresses::<B>(base, [tail, later]);
                    let counts = counter.count(tail);
                    for half in 0..2 {
                        debug_assert!(is_in_bounds::<B>(at[half], base, matrix_len));
                        // SAFETY: The caller guarantees that the matrix has the tail's row, and
                        // `BlockEntries::new` checked that every row has the block's lanes.
                        let entries = unsafe { backend.read(at[half]) };
                        sums[half] = sums[half].add_u32(counts[half].dot_u16(entries));
                    }
                }
                let mut stored = [0u32; 4 * WIDEST_U64S];
                sums[0].store(&mut stored);
                sums[1].store(&mut stored[B::U32S..]);
                total += stored[..2 * B::U32S].iter().map(|&sum| u64::from(sum)).sum::<u64>();
                rest = &rest[len..];
            }
            total
        });
        self.total += u128::from(total) * u128::from(tails.weight);
    }
}
