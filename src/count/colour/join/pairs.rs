//! The last two queens.
//!
//! Cores are transposed into *words*, in which each diagonal has a byte, with a bit for each core that
//! leaves it free. Then, for the list of one column set and one block of lanes:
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

use super::lanes::Block;
use super::lattice::{Lattice, Pair};
use super::level::{Level, diagonals};
use crate::simd::{Aligned, Backend, Length, Vector, WIDEST, vectorised, with_known};

/// Bytes in a word: the rising diagonals twice over, so that any 16 are neighbours, and the falling ones.
const WORD: usize = 128;
/// Cores in a word.
const WORD_CORES: usize = 8;
/// The most vectors of words that are counted at once. Each adds at most 8 to a byte.
const MOST_VECTORS: usize = 24;
/// The most columns of a lattice.
const MOST_COLUMNS: usize = 32;

/// Lists of cores start at multiples of this, so that no vector of words has parts of two.
pub(super) const fn word_grain<B: Backend>() -> usize {
    let cores = B::PIECES * B::COUNTED_BITS;
    if cores > WORD_CORES { cores } else { WORD_CORES }
}

/// Transposed cores.
#[derive(Default)]
pub(super) struct Words(Aligned<u8>);

impl Words {
    /// Becomes the words of every list of `cores`.
    pub(super) fn transpose<B: Backend>(&mut self, backend: B, cores: &Level) {
        self.0.grow_to(cores.end / WORD_CORES * WORD);
        let [rising, falling] = [0, 1].map(|way| cores.held[way][..cores.end].as_chunks().0);
        let words = self.0.as_chunks_mut::<WORD>().0;
        vectorised!(backend, move {
            for ((rising, falling), word) in rising.iter().zip(falling).zip(words) {
                for (held, twice) in backend.transpose([rising, falling]).iter().zip(word.chunks_exact_mut(WORD / 2)) {
                    let free: [u8; 32] = from_fn(|at| !held[at]);
                    twice[..32].copy_from_slice(&free);
                    twice[32..48].copy_from_slice(&free[..16]);
                }
            }
        });
    }
}

/// A block as the kernel needs it for one join.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Prepared {
    /// [`Block::places`], and the same with each lane's two rows swapped.
    places: [[u8; WIDEST]; 2],
    /// For each distance between two columns, 0 in the lanes whose rows are as far apart, or else 1.
    peaceful: [[u8; WIDEST]; MOST_COLUMNS],
    /// The diagonals of the block's first row in the lattice's first column.
    diagonals: [u32; 2],
    copies: usize,
}

impl Default for Prepared {
    fn default() -> Self {
        let (places, peaceful) = ([[0; WIDEST]; 2], [[1; WIDEST]; MOST_COLUMNS]);
        Self { places, peaceful, diagonals: [0; 2], copies: 1 }
    }
}

impl Prepared {
    /// Turns to `block`, in a lattice that starts at `first_column`.
    pub(super) fn select<B: Backend>(&mut self, backend: B, block: &Block, first_column: u32) {
        vectorised!(backend, {
            self.places = [block.places, from_fn(|at| block.places[at ^ 1])];
            let apart: [u8; WIDEST] = from_fn(|at| self.places[0][at].abs_diff(self.places[1][at]));
            for (distance, peaceful) in (0..16).zip(&mut self.peaceful) {
                for (peaceful, apart) in peaceful[..B::BYTES].iter_mut().zip(apart) {
                    *peaceful = u8::from(apart != distance);
                }
            }
        });
        (self.diagonals, self.copies) =
            (diagonals(block.first_row.into(), first_column), block.copies);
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
        assert!(matrix.len() >= (self.lattice.lines + 1) * B::SHORTS);
        assert!(self.words.0.len() >= self.cores.end / WORD_CORES * WORD);
        match block.copies {
            4 if const { B::PIECES >= 4 } => self.with_copies::<B, 4>(backend, block, matrix),
            2 if const { B::PIECES >= 2 } => self.with_copies::<B, 2>(backend, block, matrix),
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
        let (spans, all_words) = (&cores.spans[..], words.0.as_ptr());
        vectorised!(backend, move {
            let per_vector = COPIES * B::COUNTED_BITS;
            for &set in sets {
                let (span, (free, pairs)) = (spans[usize::from(set)], lattice.ending(set));
                let mut core = span.start as usize;
                let mut left = (span.len as usize).div_ceil(per_vector);
                while left > 0 {
                    let vectors = left.min(most);
                    debug_assert!(core.is_multiple_of(WORD_CORES) && core + vectors * per_vector <= cores.end);
                    let words = all_words.wrapping_add(core / WORD_CORES * WORD);
                    let list = List { words, free, pairs, block, matrix };
                    // SAFETY: a list is padded to whole vectors of words, and `add_pairs` has
                    // checked the lengths.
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
    words: *const u8,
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
            let falling = WORD / 2 + (block.diagonals[1] as usize).wrapping_sub(column.into()) % 32;
            // SAFETY: the caller vouches for the words, the pairs and their lines. `swapped` has room
            // for each column, and only what earlier columns wrote is read.
            unsafe {
                let (words, places) = ([words.add(rising), words.add(falling)], &block.places);
                let places = [backend.load(&places[0]), backend.load(&places[1])];
                if COPIES * B::COUNTED_BITS < WORD_CORES {
                    // One word makes two vectors. Only one side of an AND need be cut to four bits.
                    let low_bits = backend.splat(0x0f0f_0f0f);
                    for at in (0..vectors).step_by(2) {
                        let rows = open_rows::<B, 1, 1>(backend, words, at / 2);
                        let (own, other) =
                            (rows.shuffle_bytes(places[0]), rows.shuffle_bytes(places[1]));
                        open[at] = own & low_bits;
                        end.add(at).write(other);
                        if at + 1 < vectors {
                            open[at + 1] = own.shr_words(4) & low_bits;
                            end.add(at + 1).write(other.shr_words(4));
                        }
                    }
                } else {
                    for (at, open) in open[..vectors].iter_mut().enumerate() {
                        let rows = match (B::COUNTED_BITS, COPIES) {
                            (8, _) => open_rows::<B, COPIES, 1>(backend, words, at),
                            (_, 2) => {
                                backend.nibbles_by_turns(open_rows::<B, 1, 1>(backend, words, at))
                            }
                            _ => backend.nibbles_by_turns(open_rows::<B, 2, 2>(backend, words, at)),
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
                    let line = matrix.add(usize::from(line) * B::SHORTS);
                    backend.read(line).add_shorts(sum.dot_bytes(peaceful)).write(line);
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
    if B::COUNTED_BITS == 8 { cores.count_bits() } else { cores.count_low_bits() }
}

/// For 16 rows of one column, the cores that leave each square free. `diagonals` points to the rising and the
/// falling diagonal of the first square in a list's first word. This takes `WORDS` words, after so many
/// `earlier` takings. Each fills `PIECES` pieces of the vector in turn.
///
/// # Safety
/// The list must have those words.
#[inline(always)]
unsafe fn open_rows<B: Backend, const WORDS: usize, const PIECES: usize>(
    backend: B,
    diagonals: [*const u8; 2],
    earlier: usize,
) -> B::Vector {
    // SAFETY: the caller vouches for the words.
    unsafe {
        let [rising, falling] =
            [diagonals[0].add(earlier * WORDS * WORD), diagonals[1].add(earlier * WORDS * WORD)];
        if WORDS == 1 {
            return backend.splat_piece(rising) & backend.splat_piece(falling);
        }
        let offset = |piece: usize| piece / PIECES % WORDS * WORD;
        backend.gather_pieces(|piece| rising.add(offset(piece)))
            & backend.gather_pieces(|piece| falling.add(offset(piece)))
    }
}
