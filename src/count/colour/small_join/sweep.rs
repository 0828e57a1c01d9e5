//! The small-board join's inner loop.
//!
//! ```text
//! for each probe:
//!     for each layer: AND the table's entries for its squares, and count the bits of each lane
//!     shuffle the counts of the spare layers to their lanes
//!     add the counts to the probe's row of the matrix, or add up their products with that row
//! ```
#![allow(unsafe_code)]

use super::layout::{LANES, LAYERS, LAYOUTS, Layout, SHUFFLES, SLOTS};
use super::matrix::{LINE, Matrix};
use super::probe::{AHEAD, Format, ProbeSquare, Probes, square_of};
use crate::simd::{
    Backend, CacheLine, Length, Vector, WIDEST_U64S, prefetch, vectorised, with_known,
};

/// Registers from one layer's entries to the next's. The spare ones spread them over L1's sets.
const STRIDE: usize = ProbeSquare::MOST + 34;

/// For each layer and square, the placements that a queen there leaves.
pub(super) struct Table([CacheLine; LAYERS * STRIDE]);

impl Table {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self([CacheLine::ZERO; _]))
    }

    /// Sets the entry for a queen on the square of this number.
    #[inline(always)]
    pub(super) fn set<B: Backend>(&mut self, layer: usize, square: u8, left: B::Vector) {
        let entry = layer % LAYERS * STRIDE + usize::from(square);
        debug_assert!(entry < self.0.len());
        // SAFETY: the table has a cache line for each square and layer, and a register is no larger.
        unsafe { left.write(self.0.as_mut_ptr().cast::<u8>().add(entry * B::BYTES)) };
    }

    /// The placements of a layer that are at peace with a probe of so many `squares`.
    #[inline(always)]
    pub(super) fn left_by<B: Backend>(
        &self,
        backend: B,
        squares: impl Length,
        layer: usize,
        probe: &u64,
    ) -> B::Vector {
        let mut left = backend.splat_u64(u64::MAX);
        for queen in 0..squares.get() {
            let entry = layer % LAYERS * STRIDE + square_of(probe, queen);
            debug_assert!(entry < self.0.len());
            // SAFETY: the table has a cache line for each square and layer, and a register is no larger.
            left =
                left & unsafe { backend.read(self.0.as_ptr().cast::<u8>().add(entry * B::BYTES)) };
        }
        left
    }
}

/// A table that has been filled by one layout.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub(super) table: &'a Table,
    pub(super) format: Format,
    /// The number of the layout.
    pub(super) layout: usize,
    /// For each lane, where its spare bytes are.
    pub(super) shuffles: &'a [[u8; LANES]; SHUFFLES],
}

impl Sweep<'_> {
    /// Gives `ending` the counts of `probes` for the block of lanes that starts at `first_lane`.
    #[inline(always)]
    pub(super) fn run<B: Backend>(
        self,
        backend: B,
        probes: Probes<'_>,
        first_lane: usize,
        ending: &mut impl Ending,
    ) {
        let Self { table, format: Format { squares }, layout, shuffles } = self;
        with_known!(squares in [3 4] => with_known!(layout in [0 1 2 3 4 5] => {
            ending.take(Counter { backend, table, squares, layout, shuffles }, probes, first_lane)
        }));
    }
}

/// A [`Sweep`] whose loops have known lengths. It counts the placements at peace with a suffix.
#[derive(Clone, Copy)]
pub(super) struct Counter<'a, B, Squares, LayoutNumber> {
    backend: B,
    table: &'a Table,
    squares: Squares,
    layout: LayoutNumber,
    shuffles: &'a [[u8; LANES]; SHUFFLES],
}

impl<B: Backend, Squares: Length, LayoutNumber: Length> Counter<'_, B, Squares, LayoutNumber> {
    #[inline(always)]
    fn format(self) -> Format {
        Format { squares: self.squares.get() }
    }

    #[inline(always)]
    fn layout(self) -> Layout {
        LAYOUTS[self.layout.get()]
    }

    /// The counts of the first half of the block's lanes, and of the second, widened to 16 bits.
    #[inline(always)]
    fn count(self, probe: &u64) -> [B::Vector; 2] {
        let Layout { own, spare, shuffles } = self.layout();
        let mut counts = self.count_layers(0, own, probe);
        let borrowed = self.count_layers(own.div_ceil(SLOTS), spare, probe);
        for shuffle in &self.shuffles[..shuffles] {
            counts = counts.add_bytes(borrowed.shuffle_bytes(self.backend.load(shuffle)));
        }
        counts.split_bytes()
    }

    /// The count of each byte, over so many slots from the layer `first` on.
    #[inline(always)]
    fn count_layers(self, first: usize, slots: usize, probe: &u64) -> B::Vector {
        let mut counts = self.backend.splat(0);
        for layer in 0..slots.div_ceil(SLOTS) {
            let left = self.table.left_by(self.backend, self.squares, first + layer, probe);
            let whole = SLOTS * (layer + 1) <= slots;
            counts = counts.add_bytes(if whole {
                left.popcount_bytes()
            } else {
                left.popcount_nibbles()
            });
        }
        counts
    }
}

/// What becomes of the counts.
pub(super) trait Ending {
    /// The matrix and the total, if only the sum of products is wanted. Pairs can then be found one by one.
    fn as_sum(&mut self) -> Option<(&Matrix, &mut u128)> {
        None
    }

    /// Takes the counts of `probes` for the block of lanes that starts at `first_lane`. The row of
    /// each probe must be in the matrix.
    fn take<B: Backend>(
        &mut self,
        counter: Counter<'_, B, impl Length, impl Length>,
        probes: Probes<'_>,
        first_lane: usize,
    );
}

/// Where a block's entries are in a matrix.
#[derive(Clone, Copy)]
struct Entries {
    /// For each half of the lanes, where its entries of the first row are, in shorts from the
    /// matrix's start.
    halves: [usize; 2],
    rows: usize,
}

impl Entries {
    #[inline(always)]
    fn new<B: Backend>(matrix: &Matrix, first_lane: usize) -> Self {
        let rows = matrix.shape().0;
        let start = |lane: usize| {
            assert!(
                (lane / LINE + 1) * rows <= matrix.entries().len() / LINE
                    && lane % LINE + B::BYTES / 2 <= LINE
            );
            matrix.entry_in_first_row(lane)
        };
        let first = start(first_lane);
        let second = if B::BYTES <= LINE { first + B::BYTES / 2 } else { start(first_lane + LINE) };
        assert!(first_lane.is_multiple_of(B::BYTES));
        Self { halves: [first, second], rows }
    }

    /// The addresses of the entries for `probe`. It also starts to fetch those for `later`.
    #[inline(always)]
    fn of<B: Backend>(
        self,
        lines: *const u16,
        format: Format,
        [probe, later]: [&u64; 2],
    ) -> [*const u16; 2] {
        debug_assert!(format.row(*probe) < self.rows);
        let at = |probe: &u64, half: usize| {
            let first = lines.wrapping_add(self.halves[half]);
            first.wrapping_byte_add(format.row_offset(probe))
        };
        (0..B::BYTES.div_ceil(LINE)).for_each(|half| prefetch(at(later, half)));
        [at(probe, 0), at(probe, 1)]
    }
}

/// Adds the counts to a matrix, saturating.
pub(super) struct Fill<'a>(pub(super) &'a mut Matrix);

impl Ending for Fill<'_> {
    #[inline(never)]
    fn take<B: Backend>(
        &mut self,
        counter: Counter<'_, B, impl Length, impl Length>,
        probes: Probes<'_>,
        first_lane: usize,
    ) {
        let (entries, lines) =
            (Entries::new::<B>(self.0, first_lane), self.0.entries_mut().as_mut_ptr());
        vectorised!(counter.backend, move {
            for (probe, later) in probes.padded.iter().zip(&probes.padded[AHEAD..]) {
                let at = entries.of::<B>(lines, counter.format(), [probe, later]);
                for (at, counts) in at.into_iter().zip(counter.count(probe)) {
                    // SAFETY: the row is in the matrix, and `Entries::new` checked the lanes.
                    unsafe { counter.backend.read(at).add_u16(counts).write(at.cast_mut()) };
                }
            }
        });
    }
}

/// Adds up each count times its entry in a matrix.
pub(super) struct Sum<'a> {
    matrix: &'a Matrix,
    summed: usize,
    pub(super) total: u128,
}

impl<'a> Sum<'a> {
    /// The products of at most `summed` probes at a time are added up in 32 bits.
    pub(super) fn new(matrix: &'a Matrix, summed: usize) -> Self {
        Self { matrix, summed, total: 0 }
    }
}

impl Ending for Sum<'_> {
    fn as_sum(&mut self) -> Option<(&Matrix, &mut u128)> {
        Some((self.matrix, &mut self.total))
    }

    #[inline(never)]
    fn take<B: Backend>(
        &mut self,
        counter: Counter<'_, B, impl Length, impl Length>,
        probes: Probes<'_>,
        first_lane: usize,
    ) {
        let (backend, entries) = (counter.backend, Entries::new::<B>(self.matrix, first_lane));
        // A probe adds two products to each sum, each of a lane's count and an entry below 2^15.
        let most = self.summed.min((1 << (32 - 15)) / (2 * counter.layout().largest_group()));
        let lines = self.matrix.entries().as_ptr();
        let total = vectorised!(backend, move {
            let (mut total, mut rest) = (0, probes.padded);
            while rest.len() > AHEAD {
                let (len, mut sums) = (most.min(rest.len() - AHEAD), [backend.splat(0); 2]);
                for (probe, later) in rest[..len].iter().zip(&rest[AHEAD..]) {
                    let at = entries.of::<B>(lines, counter.format(), [probe, later]);
                    let counts = counter.count(probe);
                    for half in 0..2 {
                        // SAFETY: the row is in the matrix, and `Entries::new` checked the lanes.
                        let entries = unsafe { backend.read(at[half]) };
                        sums[half] = sums[half].add_u32(counts[half].dot_u16(entries));
                    }
                }
                let mut ints = [0u32; 4 * WIDEST_U64S];
                sums[0].store(&mut ints);
                sums[1].store(&mut ints[B::U32S..]);
                total += ints[..2 * B::U32S].iter().map(|&int| u64::from(int)).sum::<u64>();
                rest = &rest[len..];
            }
            total
        });
        self.total += u128::from(total) * u128::from(probes.weight);
    }
}
