//! The prefix join's inner loop.
//!
//! ```text
//! for each probe:
//!     for each layer: AND the table's entries for its squares, and count the bits of each lane
//!     add those counts to the probe's row of the matrix, or add up their products with that row
//! ```
#![allow(unsafe_code)]

use super::bands::LONGEST_SUFFIX;
use super::matrix::{LINE, Matrix};
use crate::count::colour::lines::{diagonals, members};
use crate::count::colour::side::Side;
use crate::simd::{Backend, Block, Length, Line, Vector, prefetch_at, with_known};

/// The most layers in a sweep. More share the matrix's loads, and need more code.
pub(super) const LAYERS: usize = 4;
/// Registers from one layer's entries to the next's. The spare ones spread them over L1's sets.
const STRIDE: usize = Square::MOST + 34;
/// How many probes ahead the matrix is fetched. Fewer wait for memory; more crowd L1.
pub(super) const AHEAD: usize = 32;
/// The most probes whose products fit 32 bits. A probe adds two products to each sum, each of a
/// count of at most 8 × `LAYERS` and an entry below 2^15.
const LONGEST_RUN: usize = 1 << (32 - 15 - (2 * 8 * LAYERS).ilog2());

/// One streamed placement, given its prefix: a byte for each square, and then its row of the matrix.
///
/// A square's byte has its row over two in the high four bits, and its column over two in the low
/// ones. A suffix of few queens repeats the first. The constructors each fill some of these fields
/// and leave the others zero, so a whole probe is the sum of their results.
#[derive(Clone, Copy)]
pub(super) struct Probe(pub(super) u64);

impl Probe {
    const ROW_SHIFT: usize = 8 * LONGEST_SUFFIX;
    /// How many rows a matrix can have.
    pub(super) const ROWS: usize = 1 << (64 - Self::ROW_SHIFT);

    /// Its row of the matrix.
    #[inline(always)]
    pub(super) fn row(self) -> usize {
        (self.0 >> Self::ROW_SHIFT) as usize
    }

    /// The part that comes from a row of the matrix.
    #[inline(always)]
    pub(super) fn in_row(row: u32) -> Self {
        Self(u64::from(row) << Self::ROW_SHIFT)
    }

    /// The part that comes from the suffix rows of a row set, and from its number.
    pub(super) fn in_rows(rows: u32, row_set: usize) -> Self {
        let all = members(rows)
            .chain(std::iter::repeat(rows.trailing_zeros() % u32::BITS))
            .take(LONGEST_SUFFIX);
        let squares: u64 =
            (0..).zip(all).map(|(queen, row)| u64::from(row / 2) << (8 * queen + 4)).sum();
        Self(squares + Self::in_row(row_set as u32).0)
    }

    /// The part that comes from each queen's half column.
    #[inline(always)]
    pub(super) fn in_columns(columns: [usize; LONGEST_SUFFIX]) -> Self {
        Self(columns.iter().rev().fold(0, |squares, &column| squares << 8 | column as u64))
    }
}

/// A square of the streamed sub-lattice.
#[derive(Clone, Copy, Default)]
pub(super) struct Square {
    /// Its byte in a [`Probe`].
    pub(super) number: u8,
    pub(super) diagonals: [u8; 2],
}

impl Square {
    /// The most squares that a sub-lattice has.
    pub(super) const MOST: usize = 256;

    /// The square in `row` and half column `column`.
    pub(super) fn new(side: &Side, row: u32, column: u32) -> Self {
        let diagonals = diagonals(side.n, row, 2 * column + side.column_parity as u32);
        Self {
            number: (row / 2 * 16 + column) as u8,
            diagonals: diagonals.map(|diagonal| diagonal as u8),
        }
    }
}

/// Probes of one weight.
#[derive(Clone, Copy)]
pub(super) struct Probes<'a> {
    pub(super) weight: u32,
    /// The probes, and then [`AHEAD`] words of anything.
    pub(super) padded: &'a [u64],
}

impl<'a> Probes<'a> {
    pub(super) fn all(self) -> &'a [u64] {
        &self.padded[..self.padded.len() - AHEAD]
    }
}

/// For each layer and square, the placements that a queen there leaves.
pub(super) struct Table(Box<[Block; LAYERS * STRIDE]>);

impl Default for Table {
    fn default() -> Self {
        Self(Box::new([Block::ZERO; _]))
    }
}

impl Table {
    /// Sets the entry for a queen on the square of this number.
    #[inline(always)]
    pub(super) fn set<B: Backend>(&mut self, layer: usize, square: u8, left: B::Vector) {
        let entry = layer % LAYERS * STRIDE + usize::from(square);
        debug_assert!(entry < self.0.len());
        // SAFETY: the table has a block for each square and layer, and a register is no larger.
        unsafe { left.write(self.0.as_mut_ptr().cast::<u8>().add(entry * B::BYTES)) };
    }

    /// The placements of a layer that are at peace with a probe of so many `queens`.
    #[inline(always)]
    pub(super) fn left_by<B: Backend>(
        &self,
        backend: B,
        queens: impl Length,
        layer: usize,
        probe: u64,
    ) -> B::Vector {
        let mut left = backend.splat(u64::MAX);
        for queen in 0..queens.get() {
            let entry = layer % LAYERS * STRIDE + usize::from((probe >> (8 * queen)) as u8);
            debug_assert!(entry < self.0.len());
            // SAFETY: the table has a block for each square and layer, and a register is no larger.
            left =
                left & unsafe { backend.read(self.0.as_ptr().cast::<u8>().add(entry * B::BYTES)) };
        }
        left
    }

    /// Gives `ending` the counts of `probes` of so many queens, in so many half layers.
    #[inline(always)]
    pub(super) fn sweep<B: Backend>(
        &self,
        backend: B,
        queens: usize,
        half_layers: usize,
        probes: Probes<'_>,
        first_lane: usize,
        ending: &mut impl Ending,
    ) {
        with_known!(queens in [3 4 5] => with_known!(half_layers in [1 2 3 4 5 6 7 8] => {
            ending.take(Counter { backend, table: self, queens, half_layers }, probes, first_lane)
        }));
    }
}

/// Counts the placements of a table that are at peace with a suffix.
#[derive(Clone, Copy)]
pub(super) struct Counter<'a, B, Queens, HalfLayers> {
    backend: B,
    table: &'a Table,
    queens: Queens,
    half_layers: HalfLayers,
}

impl<B: Backend, Queens: Length, HalfLayers: Length> Counter<'_, B, Queens, HalfLayers> {
    /// The counts of the first half of the block's lanes, and of the second, widened to 16 bits.
    #[inline(always)]
    fn count(self, probe: u64) -> [B::Vector; 2] {
        let mut counts = self.backend.splat(0);
        for layer in 0..self.half_layers.get().div_ceil(2) {
            let left = self.table.left_by(self.backend, self.queens, layer, probe);
            let whole = 2 * layer + 1 < self.half_layers.get();
            counts =
                counts.add_bytes(if whole { left.count_bits() } else { left.count_low_bits() });
        }
        counts.split_bytes()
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
                (lane / LINE + 1) * rows <= matrix.lines().len()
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
    fn of<B: Backend>(self, lines: *const Line, probe: u64, later: u64) -> [*const u16; 2] {
        debug_assert!(Probe(probe).row() < self.rows);
        let at = |probe: u64, half: usize| {
            lines
                .cast::<u16>()
                .wrapping_add(self.halves[half])
                .wrapping_add(Probe(probe).row() * LINE)
        };
        (0..B::BYTES.div_ceil(LINE)).for_each(|half| prefetch_at(at(later, half)));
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
            (Entries::new::<B>(self.0, first_lane), self.0.lines_mut().as_mut_ptr());
        counter.backend.enable(
            #[inline(always)]
            move || {
                for (&probe, &later) in probes.padded.iter().zip(&probes.padded[AHEAD..]) {
                    for (at, counts) in
                        entries.of::<B>(lines, probe, later).into_iter().zip(counter.count(probe))
                    {
                        // SAFETY: the row is in the matrix, and `Entries::new` checked the lanes.
                        unsafe { counter.backend.read(at).add_shorts(counts).write(at.cast_mut()) };
                    }
                }
            },
        );
    }
}

/// Adds up each count times its entry in a matrix.
pub(super) struct Sum<'a> {
    matrix: &'a Matrix,
    run: usize,
    pub(super) total: u128,
}

impl<'a> Sum<'a> {
    /// The products of `run` probes at a time are added up in 32 bits.
    pub(super) fn new(matrix: &'a Matrix, run: usize) -> Self {
        Self { matrix, run: run.min(LONGEST_RUN), total: 0 }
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
        let (lines, run) = (self.matrix.lines().as_ptr(), self.run);
        let total = backend.enable(
            #[inline(always)]
            move || {
                let (mut total, mut rest) = (0, probes.padded);
                while rest.len() > AHEAD {
                    let (len, mut sums) = (run.min(rest.len() - AHEAD), [backend.splat(0); 2]);
                    for (&probe, &later) in rest[..len].iter().zip(&rest[AHEAD..]) {
                        let (at, counts) =
                            (entries.of::<B>(lines, probe, later), counter.count(probe));
                        for half in 0..2 {
                            // SAFETY: the row is in the matrix, and `Entries::new` checked the lanes.
                            sums[half] = sums[half]
                                .add_products(counts[half], unsafe { backend.read(at[half]) });
                        }
                    }
                    let mut ints = [0u32; 4 * Block::WORDS];
                    sums[0].store(&mut ints);
                    sums[1].store(&mut ints[B::INTS..]);
                    total += ints[..2 * B::INTS].iter().map(|&int| u64::from(int)).sum::<u64>();
                    rest = &rest[len..];
                }
                total
            },
        );
        self.total += u128::from(total) * u128::from(probes.weight);
    }
}
