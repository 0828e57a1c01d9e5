//! Look-up tables that test one streamed placement against 512 indexed ones.
//!
//! Each byte of a streamed placement's code places two of its queens. The table entry for that
//! byte has a bit set for each indexed placement that neither queen attacks, so the AND of one
//! entry for each byte leaves the placements that are at peace with the whole of it.

use crate::count::colour::lines::{RowSet, diagonals, members};
use crate::count::colour::side::Side;
use crate::simd::{Backend, Block, Planes, Vector, prefetch};

/// The most bytes in a code. The moment bound allows one colour 25 queens at n = 32, of which
/// the streamed side has at most 12.
pub(super) const MAX_LOOKUPS: usize = 6;

/// Entries from one byte's table to the next. Narrow boards use only the start of every 16
/// entries, and the extra 5 spread those over the sets of the L1 cache.
const STRIDE: usize = 256 + 5;

/// Where a byte's entry is.
#[inline(always)]
pub(super) const fn entry(lookup: usize, byte: u8) -> usize {
    lookup * STRIDE + byte as usize
}

/// Every entry of every byte.
pub(super) type Entries = [Block; entry(MAX_LOOKUPS, 0)];

/// How many look-ups a placement of `queens` queens takes.
pub(super) fn lookups(queens: u32) -> usize {
    queens.div_ceil(2).max(1) as usize
}

/// 512 indexed placements: for each diagonal, those that leave it free.
#[derive(Clone)]
pub(super) struct Leaf(Planes);

impl Leaf {
    /// Makes a leaf of the first 512 of `masks`. Any missing, or `u64::MAX`, are vacancies.
    #[inline(always)]
    pub(super) fn of<B: Backend>(backend: B, masks: &[u64]) -> Self {
        let mut planes = Planes::ZERO;
        for (word, masks) in masks.chunks(64).take(Block::WORDS).enumerate() {
            planes.stage(word, masks.iter().map(|mask| !mask));
        }
        planes.transpose(backend);
        Self(planes)
    }

    /// Starts to bring the diagonals of a board of size `n` into the cache.
    pub(super) fn prefetch(&self, n: u32) {
        for diagonal in 0..n as usize {
            prefetch(&self.0.0, diagonal);
            prefetch(&self.0.0, 32 + diagonal);
        }
    }

    /// The placements that leave `diagonal` free.
    #[inline(always)]
    pub(super) fn free(&self, diagonal: u32) -> &Block {
        &self.0.0[diagonal as usize % 64]
    }
}

/// The tables for one leaf and one streamed row set.
pub(super) struct Table {
    entries: Box<Entries>,
    /// For the two rows of a byte, the survivors of one queen in each column.
    single: [[Block; 16]; 2],
}

impl Default for Table {
    fn default() -> Self {
        Self { entries: Box::new([Block::ZERO; _]), single: [[Block::ZERO; 16]; 2] }
    }
}

/// The squares that the queens of a filtered stream can stand on.
pub(super) struct Squares {
    /// Each row of the row set, with a bit for each half column number.
    rows: [(u32, u16); 2 * MAX_LOOKUPS],
    queens: usize,
    n: u32,
    column_parity: u32,
}

impl Squares {
    /// The squares of `rows` that are on none of the diagonals `avoided`.
    pub(super) fn new(side: &Side, rows: RowSet, avoided: u64) -> Self {
        let (n, column_parity) = (side.n, side.column_parity as u32);
        let mut squares = Self { rows: [(0, 0); _], queens: 0, n, column_parity };
        // Along a row, rising diagonals count up from the first column's and falling ones down.
        let (rising, falling) = (avoided as u32, ((avoided >> 32) as u32).reverse_bits());
        let columns = (1 << side.column_parity.lines(n).count_ones()) - 1;
        for row in members(rows.0) {
            let [first_rising, first_falling] = diagonals(n, row, column_parity);
            let open = columns & !(rising >> first_rising | falling >> (63 - first_falling));
            squares.rows[squares.queens] = (row, open as u16);
            squares.queens += 1;
        }
        squares
    }
}

impl Table {
    /// All entries, for [`entry`] to index.
    #[inline(always)]
    pub(super) fn entries(&self) -> &Entries {
        &self.entries
    }

    /// Fills the entries for queens on `squares`. The others keep stale values.
    pub(super) fn fill<B: Backend>(&mut self, backend: B, leaf: &Leaf, squares: &Squares) {
        backend.enable(
            #[inline(always)]
            || {
                if squares.queens == 0 {
                    self.fill_for_no_queens(leaf);
                }
                for (lookup, rows) in squares.rows[..squares.queens].chunks(2).enumerate() {
                    for (single, &(row, open)) in self.single.iter_mut().zip(rows) {
                        for column in members(open) {
                            let at = 2 * column + squares.column_parity;
                            let [rising, falling] = diagonals(squares.n, row, at);
                            let out = &mut single[column as usize % 16];
                            and(backend, leaf.free(rising), leaf.free(falling), out);
                        }
                    }
                    self.fill_byte(backend, lookup, rows);
                }
            },
        );
    }

    #[inline(always)]
    fn fill_byte<B: Backend>(&mut self, backend: B, lookup: usize, rows: &[(u32, u16)]) {
        let entries = &mut self.entries[entry(lookup, 0)..][..256];
        let [low, high] = &self.single;
        let Some(&(_, high_open)) = rows.get(1) else {
            for i in members(rows[0].1) {
                entries[i as usize % 16] = low[i as usize % 16];
            }
            return;
        };
        for j in members(high_open) {
            let second = high[j as usize % 16];
            for i in members(rows[0].1) {
                let (i, j) = (i as usize % 16, j as usize % 16);
                and(backend, &low[i], &second, &mut entries[16 * j + i]);
            }
        }
    }

    /// The empty placement is at peace with everything but the vacancies.
    #[cold]
    fn fill_for_no_queens(&mut self, leaf: &Leaf) {
        let occupied = |word| (0..64).fold(0, |any, diagonal| any | leaf.free(diagonal).0[word]);
        self.entries[entry(0, 0)] = Block(std::array::from_fn(occupied));
    }
}

#[inline(always)]
fn and<B: Backend>(backend: B, a: &Block, b: &Block, out: &mut Block) {
    for part in 0..B::PARTS {
        (backend.part(a, part) & backend.part(b, part)).store_part(out, part);
    }
}
