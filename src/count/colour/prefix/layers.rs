//! Laying out what a prefix leaves of a block, so that one AND tries a queen against all of it.
//!
//! A *layer* has eight placements of each lane, one to a bit, so a block takes as many layers as
//! its largest group needs.
//!
//! ```text
//! find where each group ends
//! for each layer: transpose its masks into a vector for each diagonal
//!     for each square that the prefix leaves: note the placements that hold neither of its diagonals
//! ```
#![allow(unsafe_code)]
#![expect(clippy::needless_range_loop, reason = "plain loops over registers unroll")]

use super::bands::Band;
use super::batch::Prefix;
use super::index::{List, PADDING_WORDS};
use super::sweep::{Ending, LAYERS, Square, Table};
use crate::count::colour::side::Side;
use crate::simd::{Backend, Block, Vector, transpose_eight};

/// Placements of one lane in a layer.
pub(super) const SLOTS: usize = 8;
/// The most lanes in a block.
const LANES: usize = size_of::<Block>();
const _: () = assert!(SLOTS <= PADDING_WORDS);

/// The buffers for one block and one prefix.
pub(super) struct Layers {
    /// Where each group ends in the list. The first entry is −1, so that every group starts one
    /// past the entry before its own. The spare entries let a whole vector be stored.
    ends: [u32; 1 + LANES + LANES / 4],
    /// Room for a register for each diagonal: the placements that hold it.
    by_diagonal: Box<[Block; 64]>,
    table: Table,
    n: u32,
    /// Queens in a suffix.
    queens: usize,
}

impl Default for Layers {
    fn default() -> Self {
        Self {
            ends: [u32::MAX; _],
            by_diagonal: Box::new([Block::ZERO; _]),
            table: Table::default(),
            n: 0,
            queens: 0,
        }
    }
}

impl Layers {
    /// Prepares for the suffixes of `band`.
    pub(super) fn select(&mut self, side: &Side, band: &Band) {
        (self.n, self.queens) = (side.n, band.suffix_queens());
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
        let largest = backend.enable(
            #[inline(always)]
            || self.find_ends(backend, list),
        );
        for first in (0..largest).step_by(LAYERS * SLOTS) {
            let slots = (largest - first).min(LAYERS * SLOTS);
            for layer in 0..slots.div_ceil(SLOTS) {
                let (first, half) = (first + layer * SLOTS, slots - layer * SLOTS <= SLOTS / 2);
                let groups = |ends: &[u32], byte: usize| {
                    [ends[byte].wrapping_add(1 + first as u32), ends[byte + 1]]
                };
                self.lay(backend, list.padded(), groups, half, prefix.squares, layer);
            }
            for probes in prefix.runs() {
                self.table.sweep(
                    backend,
                    self.queens(),
                    slots.div_ceil(SLOTS / 2),
                    probes,
                    first_lane,
                    ending,
                );
            }
        }
    }

    /// Fills `ends`, and gives the length of the largest group.
    #[inline(always)]
    fn find_ends<B: Backend>(&mut self, backend: B, list: List<'_>) -> usize {
        let mut places = backend.load(&std::array::from_fn::<u32, 16, _>(|at| at as u32));
        let (back, mut found) = (backend.splat_ints((B::INTS as u32).wrapping_neg()), 1);
        for masks in list.padded()[..list.len().next_multiple_of(B::INTS)].chunks_exact(B::INTS) {
            let [low, high] = [backend.load(masks), backend.load(&masks[B::WORDS..])];
            let zeros = low.zero_words() | high.zero_words() << B::WORDS;
            places.keep_ints(zeros).store(&mut self.ends[found..]);
            found += zeros.count_ones() as usize;
            places = places.sub_ints(back);
        }
        assert_eq!(found, 1 + B::BYTES);
        let mut largest = 0;
        for lane in 0..B::BYTES {
            largest = self.ends[lane + 1].wrapping_sub(self.ends[lane]).max(largest);
        }
        largest as usize - 1
    }

    /// Fills one layer of the table with the first `len` of `masks`, in order. Whatever `len` is,
    /// `masks` must be as long as a whole layer plus [`SLOTS`].
    pub(super) fn lay_packed<B: Backend>(
        &mut self,
        backend: B,
        masks: &[u64],
        len: usize,
        squares: &[Square],
        layer: usize,
    ) {
        self.lay(
            backend,
            masks,
            |_, byte| [(SLOTS * byte) as u32, len as u32],
            false,
            squares,
            layer,
        );
    }

    pub(super) fn table(&self) -> &Table {
        &self.table
    }

    /// Queens in a probe. A suffix of fewer than three repeats its first.
    pub(super) fn queens(&self) -> usize {
        self.queens.max(3)
    }

    /// Fills one layer of the table. `groups` gives each byte a start and an end in `masks`, and
    /// the byte takes the first eight placements there. In a `half` layer it takes only four.
    #[inline(always)]
    fn lay<B: Backend>(
        &mut self,
        backend: B,
        masks: &[u64],
        groups: impl Fn(&[u32], usize) -> [u32; 2],
        half: bool,
        squares: &[Square],
        layer: usize,
    ) {
        backend.enable(
            #[inline(always)]
            || {
                let (mut starts, mut occupied, mut last) = ([0; LANES], [0u8; LANES], 0);
                for byte in 0..B::BYTES {
                    let [start, end] = groups(&self.ends, byte);
                    starts[byte] = start.min(end);
                    occupied[byte] = ((1u32 << (end - starts[byte]).min(SLOTS as u32)) - 1) as u8;
                    last = starts[byte].max(last);
                }
                assert!(last as usize + SLOTS <= masks.len());
                // SAFETY: that was just checked.
                unsafe { self.transpose(backend, masks, &starts, half) };
                self.note_squares::<B>(backend.load(&occupied), squares, layer);
            },
        );
    }

    /// The placements that hold each diagonal: for each byte of a mask, a register for each bit.
    #[inline(always)]
    fn by_diagonal<B: Backend>(by_diagonal: &mut [Block; 64]) -> &mut [[B::Vector; 8]; 8] {
        const { assert!(size_of::<B::Vector>() <= size_of::<Block>()) };
        // SAFETY: a register is no larger than a block, and any bits are one.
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
                let at = |piece: usize| starts[16 * piece + row] as usize + slot;
                debug_assert!((0..B::WORDS / 2).all(|piece| at(piece) + 2 <= masks.len()));
                // SAFETY: the caller vouches for the slots.
                rows[row] = unsafe { backend.read_pieces(|piece| masks.as_ptr().add(at(piece))) };
            }
            let rows = zip_rows(zip_rows(zip_rows(zip_rows(rows))));
            for row in 0..16 {
                let byte = if cfg!(target_endian = "big") { 7 - row % 8 } else { row % 8 };
                by_diagonal[byte][slot + row / 8] = rows[row];
            }
        }
        for byte in 0..8 {
            if byte % 4 * 8 < self.n as usize {
                transpose_eight(backend, &mut by_diagonal[byte], 1);
            }
        }
    }

    /// Fills one layer of the table from `by_diagonal`.
    #[inline(always)]
    fn note_squares<B: Backend>(&mut self, occupied: B::Vector, squares: &[Square], layer: usize) {
        let by_diagonal = Self::by_diagonal::<B>(&mut self.by_diagonal).as_flattened();
        for &Square { number, diagonals } in squares {
            let [rising, falling] = diagonals.map(|diagonal| usize::from(diagonal) % 64);
            self.table.set::<B>(
                layer,
                number,
                occupied.and_not(by_diagonal[rising] | by_diagonal[falling]),
            );
        }
        if self.queens == 0 {
            self.table.set::<B>(layer, 0, occupied);
        }
    }
}

/// One of the four rounds that transpose the 16 × 16 bytes in each piece.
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
