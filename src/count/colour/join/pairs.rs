//! The last two queens.
//!
//! For the list of one column set, as [words](super::words), and one block of lanes:
//!
//! ```text
//! for each column a outside the set:
//!     open[a] = for each lane and each of its two rows, the cores that leave that square free
//!     for each earlier column b:
//!         matrix[set + a + b] += the bits of open[a] & (open[b] with each lane's rows swapped),
//!                                but not in lanes whose rows are a − b apart
//! ```
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::lanes::Block;
use super::level::{Level, diagonals};
use super::words::{WORD_CORES, Words, word_bytes};
use crate::count::colour::lattice::{Lattice, Pair};
use crate::simd::{Backend, LANE128_BYTES, Length, Vector, WIDEST, vectorised, with_known};

/// The most vectors of words that are counted at once. Each adds at most 8 to a byte.
const MOST_VECTORS: usize = 24;
/// The most columns of a lattice.
const MOST_COLUMNS: usize = 32;

/// A block as the kernel needs it for one join.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Prepared {
    /// [`Block::places`], and the same with each lane's two rows swapped.
    places: [[u8; WIDEST]; 2],
    /// For each distance between two columns, 0 in the lanes whose rows are as far apart, or else 1.
    peaceful: [[u8; WIDEST]; MOST_COLUMNS],
    /// If the back end picks bytes: for each column, where each byte finds its two diagonals in some words.
    picks: [[[u8; WIDEST]; 2]; MOST_COLUMNS],
    /// The diagonals of the block's first row in the lattice's first column.
    diagonals: [u32; 2],
    copies: usize,
}

impl Default for Prepared {
    fn default() -> Self {
        let (places, peaceful) = ([[0; WIDEST]; 2], [[1; WIDEST]; MOST_COLUMNS]);
        Self { places, peaceful, picks: [places; MOST_COLUMNS], diagonals: [0; 2], copies: 1 }
    }
}

impl Prepared {
    /// Shifts to `block`, in a lattice of so many `columns` from `first_column`.
    pub(super) fn select<B: Backend>(
        &mut self,
        backend: B,
        block: &Block,
        first_column: u32,
        columns: u32,
    ) {
        (self.diagonals, self.copies) =
            (diagonals(block.first_row.into(), first_column), block.copies);
        vectorised!(backend, {
            self.places = [block.places, from_fn(|at| block.places[at ^ 1])];
            let apart: [u8; WIDEST] = from_fn(|at| self.places[0][at].abs_diff(self.places[1][at]));
            for (distance, peaceful) in (0..16).zip(&mut self.peaceful) {
                for (peaceful, apart) in peaceful[..B::BYTES].iter_mut().zip(apart) {
                    *peaceful = u8::from(apart != distance);
                }
            }
            if B::HAS_BYTE_PERMUTE {
                // Each copy of the lanes takes a word of its own.
                let words: [u8; WIDEST] =
                    from_fn(|at| (at / LANE128_BYTES * 32) as u8 & (32 * block.copies - 1) as u8);
                let [rising, falling] = self.diagonals.map(|diagonal| diagonal as u8 + 32);
                for (column, picks) in (0..columns as u8).zip(&mut self.picks) {
                    for (picks, first) in picks.iter_mut().zip([rising + column, falling - column])
                    {
                        *picks = from_fn(|at| (block.places[at] + first) % 32 + words[at]);
                    }
                }
            }
        });
    }
}

/// Some lists of cores, and their words.
pub(super) struct Batch<'a> {
    pub(super) lattice: &'a Lattice,
    pub(super) sets: &'a [u16],
    pub(super) cores: &'a Level,
    pub(super) words: &'a Words,
    /// How many vectors to count at once, an even number, if the registers allow.
    pub(super) vectors: usize,
}

impl Batch<'_> {
    /// Adds the ways to complete each core to `matrix`, which has a vector for each line of the lattice
    /// and one to waste. Its shorts saturate.
    pub(super) fn add_pairs<B: Backend>(&self, backend: B, block: &Prepared, matrix: &mut [u16]) {
        assert!(matrix.len() >= (self.lattice.lines + 1) * B::U16S);

        match block.copies {
            4 if const { B::LANES128 >= 4 } => self.with_copies::<B, 4>(backend, block, matrix),
            2 if const { B::LANES128 >= 2 } => self.with_copies::<B, 2>(backend, block, matrix),
            _ => self.with_copies::<B, 1>(backend, block, matrix),
        }
    }

    fn with_copies<B: Backend, const COPIES: usize>(
        &self,
        backend: B,
        block: &Prepared,
        matrix: &mut [u16],
    ) {
        let most = self.vectors.min(if B::REGISTERS < 32 { 12 } else { MOST_VECTORS });
        let matrix = matrix.as_mut_ptr();
        let &Self { lattice, sets, cores, words, .. } = self;
        let (spans, all_words) = (&cores.spans[..], words.first::<B>(cores.end));
        vectorised!(backend, move {
            let per_vector = COPIES * B::POPCOUNT_BITS;
            for &set in sets {
                let (span, (free, pairs)) = (spans[usize::from(set)], lattice.ending(set));
                let mut core = span.start as usize;
                let mut left = (span.len as usize).div_ceil(per_vector);
                while left > 0 {
                    let vectors = left.min(most);
                    debug_assert!(core.is_multiple_of(WORD_CORES) && core + vectors * per_vector <= cores.end);
                    let words = all_words.map(|first| first.wrapping_add(core / WORD_CORES * word_bytes::<B>()));
                    let list = List { words, free, pairs, block, matrix };
                    // SAFETY: a list is padded to whole vectors of words, and the lengths have been checked.
                    unsafe {
                        if B::REGISTERS < 32 || vectors <= 12 {
                            with_known!(vectors in [1 2 3 4 5 6 7 8 9 10 11 12] =>
                                list.add::<B, COPIES>(backend, vectors));
                        } else {
                            with_known!(vectors in [13 14 15 16 17 18 19 20 21 22 23 24] =>
                                list.add::<B, COPIES>(backend, vectors));
                        }
                    }
                    (core, left) = (core + vectors * per_vector, left - vectors);
                }
            }
        });
    }
}

/// Some words of one list, and where their counts go.
struct List<'a> {
    /// Of the rising diagonals, and of the falling ones.
    words: [*const u8; 2],
    free: &'a [u8],
    pairs: &'a [Pair],
    block: &'a Prepared,
    matrix: *mut u16,
}

impl List<'_> {
    /// # Safety
    /// There must be `COPIES` words for each of `vectors`, and a vector of the matrix for each line
    /// that `pairs` names. `free` and `pairs` must be an ending of a lattice.
    #[inline(always)]
    unsafe fn add<B: Backend, const COPIES: usize>(&self, backend: B, vectors: impl Length) {
        let (&Self { words, free, block, matrix, .. }, vectors) = (self, vectors.get());
        debug_assert!(free.len() <= MOST_COLUMNS && vectors <= MOST_VECTORS);
        debug_assert_eq!(2 * self.pairs.len(), free.len() * free.len().saturating_sub(1));
        let mut swapped =
            [const { MaybeUninit::<B::Vector>::uninit() }; MOST_COLUMNS * MOST_VECTORS];
        let first = swapped.as_mut_ptr().cast::<B::Vector>();
        let (mut end, mut pair) = (first, self.pairs.as_ptr());
        let mut open = [backend.splat(0); MOST_VECTORS];
        for &column in free {
            let rising = (block.diagonals[0] as usize + usize::from(column)) % 32;
            let falling = (block.diagonals[1] as usize).wrapping_sub(column.into()) % 32;
            // SAFETY: the caller vouches for the words, the pairs and their lines. `swapped` has room
            // for each column, and only what earlier columns wrote is read.
            unsafe {
                let (whole_words, places) = (words, &block.places);
                let words = [words[0].add(rising), words[1].add(falling)];
                let places = [backend.load(&places[0]), backend.load(&places[1])];
                if B::HAS_BYTE_PERMUTE {
                    let picks = block.picks.get_unchecked(usize::from(column));
                    let picks = [backend.load(&picks[0]), backend.load(&picks[1])];
                    let swap = backend
                        .load(&from_fn::<u8, WIDEST, _>(|at| (at % LANE128_BYTES) as u8 ^ 1));
                    // The compiler unrolls a loop of twelve, and only then keeps `open` in registers.
                    let half = vectors.min(MOST_VECTORS / 2);
                    let open_some = Opening { words: whole_words, picks, swap, swapped: end };
                    open_some.open::<B, COPIES>(backend, &mut open, 0..half);
                    open_some.open::<B, COPIES>(backend, &mut open, half..vectors);
                } else if COPIES * B::POPCOUNT_BITS < WORD_CORES {
                    // One word makes two vectors. Only one side of an AND need be cut to four bits.
                    let low_bits = backend.splat(0x0f0f_0f0f);
                    for at in (0..vectors).step_by(2) {
                        let rows = open_rows::<B, 1, 1>(backend, words, at / 2);
                        let (own, other) =
                            (rows.shuffle_bytes(places[0]), rows.shuffle_bytes(places[1]));
                        open[at] = own & low_bits;
                        end.add(at).write(other);
                        if at + 1 < vectors {
                            open[at + 1] = own.shr_u64(4) & low_bits;
                            end.add(at + 1).write(other.shr_u64(4));
                        }
                    }
                } else {
                    for (at, open) in open[..vectors].iter_mut().enumerate() {
                        let rows =
                            match (B::POPCOUNT_BITS, COPIES) {
                                (8, _) => open_rows::<B, COPIES, 1>(backend, words, at),
                                (_, 2) => backend
                                    .alternate_nibbles(open_rows::<B, 1, 1>(backend, words, at)),
                                _ => backend
                                    .alternate_nibbles(open_rows::<B, 2, 2>(backend, words, at)),
                            };
                        *open = rows.shuffle_bytes(places[0]);
                        end.add(at).write(rows.shuffle_bytes(places[1]));
                    }
                }
                let mut earlier = first;
                while earlier != end {
                    let mut sum = count::<B>(open[0] & earlier.read());
                    for (at, &open) in open[..vectors].iter().enumerate().skip(1) {
                        sum = sum.add_bytes(count::<B>(open & earlier.add(at).read()));
                    }
                    let Pair { line, distance } = pair.read();
                    debug_assert!(usize::from(distance) < MOST_COLUMNS * WIDEST / 8);
                    let peaceful =
                        backend.read(block.peaceful.as_ptr().cast::<u64>().add(distance.into()));
                    let line = matrix.add(usize::from(line) * B::U16S);
                    backend.read(line).add_u16(sum.dot_bytes(peaceful)).write(line);
                    (earlier, pair) = (earlier.add(vectors), pair.add(1));
                }
                end = end.add(vectors);
            }
        }
    }
}

/// How many cores each byte of a word has.
#[inline(always)]
fn count<B: Backend>(cores: B::Vector) -> B::Vector {
    if B::POPCOUNT_BITS == 8 { cores.popcount_bytes() } else { cores.popcount_nibbles() }
}

/// For 16 rows of one column, the cores that leave each square free. `diagonals` points to the rising and the
/// falling diagonal of the first square in a list's first word. This takes `U64S` words, after so many
/// `earlier` takings. Each fills `LANES128` 128-bit lanes of the vector in turn.
///
/// # Safety
/// The list must have those words.
#[inline(always)]
unsafe fn open_rows<B: Backend, const U64S: usize, const LANES128: usize>(
    backend: B,
    diagonals: [*const u8; 2],
    earlier: usize,
) -> B::Vector {
    // SAFETY: the caller vouches for the words.
    unsafe {
        let word = word_bytes::<B>();
        let [rising, falling] =
            [diagonals[0].add(earlier * U64S * word), diagonals[1].add(earlier * U64S * word)];
        if U64S == 1 {
            return backend.splat_lane128(rising) & backend.splat_lane128(falling);
        }
        let offset = |lane128: usize| lane128 / LANES128 % U64S * word;
        backend.gather_lanes128(|lane128| rising.add(offset(lane128)))
            & backend.gather_lanes128(|lane128| falling.add(offset(lane128)))
    }
}

/// Finds the open squares of one column, by picking bytes.
struct Opening<V> {
    /// A list's first rising word, and its first falling one.
    words: [*const u8; 2],
    /// Where each byte finds its diagonal in those.
    picks: [V; 2],
    /// The shuffle that swaps each lane's rows.
    swap: V,
    /// Where the vectors go with their rows swapped.
    swapped: *mut V,
}

impl<V: Vector> Opening<V> {
    /// Makes these `vectors` of `open`, from `U64S` words each.
    ///
    /// # Safety
    /// The list must have those words, and `swapped` room for them.
    #[inline(always)]
    unsafe fn open<B: Backend<Vector = V>, const U64S: usize>(
        &self,
        backend: B,
        open: &mut [V],
        vectors: Range<usize>,
    ) {
        for at in vectors {
            let mut held = backend.splat(0);
            // SAFETY: the caller vouches for the words and the room.
            unsafe {
                for (first, places) in self.words.into_iter().zip(self.picks) {
                    let words = first.add(at * U64S * word_bytes::<B>());
                    held = held
                        | match U64S {
                            1 => backend.permute_bytes::<32>(words, places),
                            2 => backend.permute_bytes::<64>(words, places),
                            _ => backend.permute_bytes::<128>(words, places),
                        };
                }
                open[at] = backend.splat(u32::MAX).and_not(held);
                self.swapped.add(at).write(open[at].shuffle_bytes(self.swap));
            }
        }
    }
}
