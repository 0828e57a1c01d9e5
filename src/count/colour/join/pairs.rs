//! The kernel that adds the last two queens to each core, and counts the results.
//!
//! For the list of one column set, as [bit slices](super::bit_slices), and one block of lanes:
//!
//! ```text
//! for each column a outside the set:
//!     open[a] = for each lane and each of its two rows, the cores that leave that square free
//!     for each earlier column b:
//!         matrix[set + a + b] += popcount(open[a] & (open[b] with each lane's rows swapped)),
//!                                except in the lanes whose two rows are a − b apart
//! ```
//!
//! The exception is for the two new queens themselves, which would share a diagonal.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::bit_slices::{BitSlices, SLICE_CORES, SlicePointers, slice_pitch};
use super::lanes::Block;
use super::level::{Level, diagonals};
use crate::count::colour::lattice::{Lattice, Pair};
use crate::simd::{Backend, LANE128_BYTES, Length, Vector, WIDEST, vectorised, with_known};

/// The most vectors of cores that are counted at once. Each adds at most 8 to a byte of the sum, so
/// the sum cannot overflow.
const MOST_VECTORS: usize = 24;
/// An upper bound on the number of columns in a lattice.
const MOST_COLUMNS: usize = 32;

/// The kernel's lookup tables for one block of lanes in one join.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct BlockTables {
    /// [`Block::row_offsets`], followed by a copy in which the two rows of each lane are swapped.
    row_offsets: [[u8; WIDEST]; 2],
    /// For each distance between two columns, a vector with 0 in the lanes whose two rows are the
    /// same distance apart, and 1 in the other lanes.
    non_attacking: [[u8; WIDEST]; MOST_COLUMNS],
    /// For each column and each direction, the byte permute that takes each row's diagonal from the
    /// bit slices. It is filled in only if the back end has a byte permute.
    permutes: [[[u8; WIDEST]; 2]; MOST_COLUMNS],
    /// The two diagonals of the square in the block's first row and the lattice's first column.
    diagonals: [u32; 2],
    /// The number of copies of the block's lanes in a vector.
    copies: usize,
}

impl Default for BlockTables {
    fn default() -> Self {
        Self {
            row_offsets: [[0; WIDEST]; 2],
            non_attacking: [[1; WIDEST]; MOST_COLUMNS],
            permutes: [[[0; WIDEST]; 2]; MOST_COLUMNS],
            diagonals: [0; 2],
            copies: 1,
        }
    }
}

impl BlockTables {
    /// Fills in the tables for `block`, and for a lattice of `columns` columns that starts at the
    /// board's column `first_column`.
    pub(super) fn prepare<B: Backend>(
        &mut self,
        backend: B,
        block: &Block,
        first_column: u32,
        columns: u32,
    ) {
        self.diagonals = diagonals(block.first_row.into(), first_column);
        self.copies = block.copies;
        vectorised!(backend, {
            self.row_offsets = [block.row_offsets, from_fn(|at| block.row_offsets[at ^ 1])];
            let apart: [u8; WIDEST] =
                from_fn(|at| self.row_offsets[0][at].abs_diff(self.row_offsets[1][at]));
            // The two rows of a lane are always fewer than 16 rows of their parity apart.
            for (distance, factors) in (0..16).zip(&mut self.non_attacking) {
                for (factor, apart) in factors[..B::BYTES].iter_mut().zip(apart) {
                    *factor = u8::from(apart != distance);
                }
            }
            if B::HAS_BYTE_PERMUTE {
                // Each copy of the lanes reads a different bit slice.
                let slice_starts: [u8; WIDEST] =
                    from_fn(|at| (at / LANE128_BYTES * 32) as u8 & (32 * block.copies - 1) as u8);
                // Adding 32 changes nothing modulo 32, and keeps the subtraction from underflowing.
                let [rising, falling] = self.diagonals.map(|diagonal| diagonal as u8 + 32);
                for (column, permutes) in (0..columns as u8).zip(&mut self.permutes) {
                    let first_diagonals = [rising + column, falling - column];
                    for (indices, first) in permutes.iter_mut().zip(first_diagonals) {
                        *indices =
                            from_fn(|at| (block.row_offsets[at] + first) % 32 + slice_starts[at]);
                    }
                }
            }
        });
    }
}

/// A batch of lists of cores, together with their bit slices.
pub(super) struct Batch<'a> {
    pub(super) lattice: &'a Lattice,
    /// The numbers of the column sets whose lists are in the batch.
    pub(super) sets: &'a [u16],
    pub(super) cores: &'a Level,
    pub(super) slices: &'a BitSlices,
    /// The most vectors to count at once, as [`Limits`](crate::count::colour::limits::Limits) has it.
    pub(super) vectors: usize,
}

impl Batch<'_> {
    /// Adds the number of ways to complete each core to `matrix`, with saturation. The matrix has a
    /// vector for each line of the lattice, including the waste line.
    ///
    /// # Safety
    /// For each of `self.sets`, `self.cores` must have a list that is not stale. The lists must be
    /// aligned and padded to a multiple of this back end's
    /// [`core_alignment`](super::bit_slices::core_alignment).
    pub(super) unsafe fn add_pairs<B: Backend>(
        &self,
        backend: B,
        tables: &BlockTables,
        matrix: &mut [u16],
    ) {
        // SAFETY: The caller guarantees the lists, and the guards keep `COPIES` within `LANES128`.
        unsafe {
            match tables.copies {
                4 if const { B::LANES128 >= 4 } => self.add_lists::<B, 4>(backend, tables, matrix),
                2 if const { B::LANES128 >= 2 } => self.add_lists::<B, 2>(backend, tables, matrix),
                _ => self.add_lists::<B, 1>(backend, tables, matrix),
            }
        }
    }

    /// Implements [`Self::add_pairs`] for a block that has `COPIES` copies of its lanes.
    ///
    /// # Safety
    /// The conditions of [`Self::add_pairs`] must hold, and `COPIES` must be at most `B::LANES128`.
    unsafe fn add_lists<B: Backend, const COPIES: usize>(
        &self,
        backend: B,
        tables: &BlockTables,
        matrix: &mut [u16],
    ) {
        let &Self { lattice, sets, cores, slices, .. } = self;
        assert!(matrix.len() >= (lattice.lines + 1) * B::U16S);
        let most = self.vectors.min(if B::REGISTERS < 32 { 12 } else { MOST_VECTORS });
        let matrix = std::ptr::from_mut(matrix);
        let spans = &cores.spans[..];
        let all_slices = slices.pointers::<B>(cores.end);
        vectorised!(backend, move {
            let per_vector = COPIES * B::POPCOUNT_BITS;
            for &set in sets {
                let (span, (free, pairs)) = (spans[usize::from(set)], lattice.completions(set));
                let mut core = span.start as usize;
                let mut left = (span.len as usize).div_ceil(per_vector);
                while left > 0 {
                    let vectors = left.min(most);
                    debug_assert!(core.is_multiple_of(SLICE_CORES));
                    debug_assert!(core + vectors * per_vector <= cores.end);
                    let offset = core / SLICE_CORES * slice_pitch::<B>();
                    let starts = all_slices.starts.map(|first| first.wrapping_add(offset));
                    let slices = SlicePointers { starts, ..all_slices };
                    let part = ListPart { slices, free, pairs, tables, matrix };
                    // SAFETY: The list is padded to whole vectors of cores and ends by `cores.end`,
                    // up to which `pointers` has checked that there are slices. `free` and `pairs`
                    // come from the lattice, and the matrix has been checked to have all its lines.
                    unsafe {
                        if B::REGISTERS < 32 || vectors <= 12 {
                            with_known!(vectors in [1 2 3 4 5 6 7 8 9 10 11 12] =>
                                part.add::<B, COPIES>(backend, vectors));
                        } else {
                            with_known!(vectors in [13 14 15 16 17 18 19 20 21 22 23 24] =>
                                part.add::<B, COPIES>(backend, vectors));
                        }
                    }
                    (core, left) = (core + vectors * per_vector, left - vectors);
                }
            }
        });
    }
}

/// As many cores of one list as are counted at once, and the matrix that their counts go to.
struct ListPart<'a> {
    /// The starts of the first bit slices of these cores.
    slices: SlicePointers,
    /// The columns that can be added to the list's set.
    free: &'a [u8],
    /// Each of the `free` columns paired with each earlier one.
    pairs: &'a [Pair],
    tables: &'a BlockTables,
    matrix: *mut [u16],
}

impl ListPart<'_> {
    /// Runs the module's pseudocode on `vectors` vectors of cores.
    ///
    /// # Safety
    /// - `vectors` must be from 1 to [`MOST_VECTORS`].
    /// - `slices` must start the bit slices of at least `vectors * COPIES * B::POPCOUNT_BITS` cores.
    /// - `free` and `pairs` must be the result of one call of [`Lattice::completions`].
    /// - `matrix` must be writable, and have a vector for each line that `pairs` refers to.
    #[inline(always)]
    unsafe fn add<B: Backend, const COPIES: usize>(&self, backend: B, vectors: impl Length) {
        let (&Self { slices, free, tables, matrix, .. }, vectors) = (self, vectors.get());
        debug_assert!((1..=MOST_VECTORS).contains(&vectors));
        debug_assert_eq!(2 * self.pairs.len(), free.len() * free.len().saturating_sub(1));
        // For each earlier column, this holds its `open` vectors with each lane's rows swapped.
        let mut swapped =
            [const { MaybeUninit::<B::Vector>::uninit() }; MOST_COLUMNS * MOST_VECTORS];
        let first = swapped.as_mut_ptr().cast::<B::Vector>();
        let (mut end, mut pair) = (first, self.pairs.as_ptr());
        let mut open = [backend.splat(0); MOST_VECTORS];
        for &column in free {
            let rising = (tables.diagonals[0] as usize + usize::from(column)) % 32;
            let falling = (tables.diagonals[1] as usize).wrapping_sub(column.into()) % 32;
            debug_assert!(
                end.wrapping_add(vectors) <= first.wrapping_add(MOST_COLUMNS * MOST_VECTORS)
            );
            // SAFETY: A lattice has fewer than `MOST_COLUMNS` columns, so each column and each
            // distance is within its table, and `swapped` has room for `vectors` vectors for each
            // column. Only the vectors that earlier columns wrote to `swapped` are read. The inner
            // loop reads one pair for each earlier column, which is how the lattice lists them. The
            // caller guarantees the bit slices and the lines of the matrix.
            unsafe {
                debug_assert!(slices.can_read(0, 32));
                let starts = [slices.starts[0].add(rising), slices.starts[1].add(falling)];
                let first_square = SlicePointers { starts, ..slices };
                let row_offsets =
                    [backend.load(&tables.row_offsets[0]), backend.load(&tables.row_offsets[1])];
                if B::HAS_BYTE_PERMUTE {
                    debug_assert!(usize::from(column) < tables.permutes.len());
                    let permutes = tables.permutes.get_unchecked(usize::from(column));
                    let permutes = [backend.load(&permutes[0]), backend.load(&permutes[1])];
                    let swap = backend
                        .load(&from_fn::<u8, WIDEST, _>(|at| (at % LANE128_BYTES) as u8 ^ 1));
                    // `open` stays in registers only if the loop is unrolled, and the compiler
                    // unrolls twelve iterations but not 24. So the vectors are made in two loops.
                    let half = vectors.min(MOST_VECTORS / 2);
                    let squares = OpenSquares { slices, permutes, swap, swapped: end };
                    squares.find::<B, COPIES>(backend, &mut open, 0..half);
                    squares.find::<B, COPIES>(backend, &mut open, half..vectors);
                } else if COPIES * B::POPCOUNT_BITS < SLICE_CORES {
                    // The popcount takes four cores, so one slice makes two vectors. Only one operand
                    // of the later AND needs its high nibbles cleared.
                    let low_nibbles = backend.splat(0x0f0f_0f0f);
                    for at in (0..vectors).step_by(2) {
                        let rows = open_rows::<B, 1, 1>(backend, first_square, at / 2);
                        let (own, other) = (
                            rows.shuffle_bytes(row_offsets[0]),
                            rows.shuffle_bytes(row_offsets[1]),
                        );
                        open[at] = own & low_nibbles;
                        end.add(at).write(other);
                        if at + 1 < vectors {
                            open[at + 1] = own.shr_u64(4) & low_nibbles;
                            end.add(at + 1).write(other.shr_u64(4));
                        }
                    }
                } else {
                    // Each copy of the lanes takes a whole slice, or one nibble of a slice.
                    for (at, open) in open[..vectors].iter_mut().enumerate() {
                        let rows = match (B::POPCOUNT_BITS, COPIES) {
                            (8, _) => open_rows::<B, COPIES, 1>(backend, first_square, at),
                            (_, 2) => {
                                let rows = open_rows::<B, 1, 1>(backend, first_square, at);
                                backend.alternate_nibbles(rows)
                            }
                            _ => {
                                let rows = open_rows::<B, 2, 2>(backend, first_square, at);
                                backend.alternate_nibbles(rows)
                            }
                        };
                        *open = rows.shuffle_bytes(row_offsets[0]);
                        end.add(at).write(rows.shuffle_bytes(row_offsets[1]));
                    }
                }
                let mut earlier = first;
                while earlier != end {
                    debug_assert!(earlier.wrapping_add(vectors) <= end);
                    let mut sum = popcount::<B>(open[0] & earlier.read());
                    for (at, &open) in open[..vectors].iter().enumerate().skip(1) {
                        sum = sum.add_bytes(popcount::<B>(open & earlier.add(at).read()));
                    }
                    debug_assert!(self.pairs.as_ptr_range().contains(&pair));
                    let Pair { line, distance } = pair.read();
                    let table = &tables.non_attacking;
                    debug_assert!(usize::from(distance) * 8 + B::BYTES <= size_of_val(table));
                    let factors = backend.read(table.as_ptr().cast::<u64>().add(distance.into()));
                    debug_assert!((usize::from(line) + 1) * B::U16S <= matrix.len());
                    let line = matrix.cast::<u16>().add(usize::from(line) * B::U16S);
                    backend.read(line).add_u16(sum.dot_bytes(factors)).write(line);
                    (earlier, pair) = (earlier.add(vectors), pair.add(1));
                }
                end = end.add(vectors);
            }
        }
    }
}

/// Counts the cores in each byte of `cores`, which uses only the low `B::POPCOUNT_BITS` bits of each.
#[inline(always)]
fn popcount<B: Backend>(cores: B::Vector) -> B::Vector {
    if B::POPCOUNT_BITS == 8 { cores.popcount_bytes() } else { cores.popcount_nibbles() }
}

/// Returns, for 16 rows of one column, the cores that leave each square free. This is for back ends
/// without a byte permute.
///
/// `first_square` points to the two diagonals of the top square, in the first bit slices of the
/// cores. The result is made from the `SLICES` slices that start at number `index * SLICES`. Each of
/// them fills `REPEATS` consecutive 128-bit lanes, and that pattern repeats across the vector.
///
/// # Safety
/// The cores must have at least `(index + 1) * SLICES` bit slices in each direction.
#[inline(always)]
unsafe fn open_rows<B: Backend, const SLICES: usize, const REPEATS: usize>(
    backend: B,
    first_square: SlicePointers,
    index: usize,
) -> B::Vector {
    let pitch = slice_pitch::<B>();
    debug_assert!(first_square.can_read(((index + 1) * SLICES - 1) * pitch, LANE128_BYTES));
    // SAFETY: The caller guarantees that the slices exist. Each has 48 bytes, so 16 bytes can be read
    // from any of its 32 diagonals.
    unsafe {
        let [rising, falling] = first_square.starts;
        let [rising, falling] =
            [rising.add(index * SLICES * pitch), falling.add(index * SLICES * pitch)];
        if SLICES == 1 {
            return backend.splat_lane128(rising) & backend.splat_lane128(falling);
        }
        let offset = |lane128: usize| lane128 / REPEATS % SLICES * pitch;
        backend.gather_lanes128(|lane128| rising.add(offset(lane128)))
            & backend.gather_lanes128(|lane128| falling.add(offset(lane128)))
    }
}

/// The inputs for finding the open squares of one column, on back ends with a byte permute.
struct OpenSquares<V> {
    /// The starts of the first bit slices of the cores.
    slices: SlicePointers,
    /// For each direction, the byte permute that takes each row's diagonal from the bit slices.
    permutes: [V; 2],
    /// The shuffle that swaps the two rows of each lane.
    swap: V,
    /// The buffer that receives each vector with its rows swapped.
    swapped: *mut V,
}

impl<V: Vector> OpenSquares<V> {
    /// Computes the range `vectors` of `open`, and writes each vector to the same index of
    /// `self.swapped` with its rows swapped. Each vector is made from `SLICES` bit slices.
    ///
    /// # Safety
    /// `SLICES` must be 1, 2 or 4. The cores must have at least `vectors.end * SLICES` bit slices in
    /// each direction, and `self.swapped` must have room for `vectors.end` vectors.
    #[inline(always)]
    unsafe fn find<B: Backend<Vector = V>, const SLICES: usize>(
        &self,
        backend: B,
        open: &mut [V],
        vectors: Range<usize>,
    ) {
        let bytes_per_vector = SLICES * slice_pitch::<B>();
        for at in vectors {
            let mut occupied = backend.splat(0);
            debug_assert!(self.slices.can_read(at * bytes_per_vector, bytes_per_vector));
            // SAFETY: Each permute reads the `SLICES` slices of vector `at`. The caller guarantees
            // those slices, and room for vector `at` in `swapped`.
            unsafe {
                for (first, indices) in self.slices.starts.into_iter().zip(self.permutes) {
                    let slices = first.add(at * bytes_per_vector);
                    occupied = occupied
                        | match SLICES {
                            1 => backend.permute_bytes::<32>(slices, indices),
                            2 => backend.permute_bytes::<64>(slices, indices),
                            _ => backend.permute_bytes::<128>(slices, indices),
                        };
                }
                open[at] = backend.splat(u32::MAX).and_not(occupied);
                self.swapped.add(at).write(open[at].shuffle_bytes(self.swap));
            }
        }
    }
}
