//! The layout of a pass's lanes in vectors.
//!
//! A lane is one row set of a star, and takes two bytes of a vector: one for each of its two rows
//! outside the hub. The 16-byte divisions of a register are always called 128-bit lanes.

use crate::count::colour::pass::{Lane, Pass};
use crate::simd::{Backend, LANE128_BYTES, WIDEST};

/// The number of row sets that fit in 128 bits of a vector.
pub(in crate::count::colour) const LANES_PER_128_BITS: usize = LANE128_BYTES / 2;

/// A pass whose lanes are laid out in the vectors of one back end.
pub(in crate::count::colour) struct PackedPass<'a> {
    /// The rows that the lanes share, in the order in which they get their queens.
    pub hub: &'a [u8],
    pub blocks: Vec<Block>,
}

impl<'a> PackedPass<'a> {
    /// Divides the lanes of `pass` into blocks.
    pub fn new<B: Backend>(pass: &'a Pass) -> Self {
        let mut lanes = pass.lanes.clone();
        let mut remaining = &mut lanes[..];
        let mut blocks = Vec::new();
        while !remaining.is_empty() {
            let len = move_block_to_front::<B>(remaining);
            let (block, rest) = remaining.split_at_mut(len);
            blocks.push(Block::new::<B>(block));
            remaining = rest;
        }
        Self { hub: &pass.hub, blocks }
    }
}

/// Moves the first of `lanes` and as many others as can share its vector to the front, and returns
/// their number. `lanes` must be sorted by their rows, and both parts stay sorted.
fn move_block_to_front<B: Backend>(lanes: &mut [Lane]) -> usize {
    let first_row = lanes[0].rows[0];
    let mut len = 0;
    for at in 0..lanes.len() {
        // A byte shuffle reaches only 16 rows of one parity, but a byte permute reaches them all.
        let is_in_reach =
            B::HAS_BYTE_PERMUTE || usize::from(lanes[at].rows[1] - first_row) < 2 * LANE128_BYTES;
        if is_in_reach && len < B::LANES128 * LANES_PER_128_BITS {
            lanes[len..=at].rotate_right(1);
            len += 1;
        }
    }
    len
}

/// The lanes that share one vector.
///
/// If the lanes fill only a half or a quarter of the vector, it holds two or four *copies* of them,
/// and each copy counts different cores. The vector's 128-bit lane `p` holds copy `p % copies` of the
/// eight lanes that start at number `p / copies * 8`.
pub(in crate::count::colour) struct Block {
    /// The slot of each lane.
    pub slots: Vec<u32>,
    /// The number of copies of the lanes: 1, 2 or 4.
    pub copies: usize,
    /// The topmost row that any of the lanes has outside the hub. Unless the back end has a byte
    /// permute, their other rows are among the next 15 rows of the same parity.
    pub(super) first_row: u8,
    /// For each byte of the vector, the row that it stands for, as `(row - first_row) / 2`.
    pub(super) row_offsets: [u8; WIDEST],
}

impl Block {
    /// Lays out `lanes`, which must be sorted by their rows and fit in one vector.
    fn new<B: Backend>(lanes: &[Lane]) -> Self {
        let first_row = lanes[0].rows[0];
        let copies = B::LANES128 / lanes.len().div_ceil(LANES_PER_128_BITS).next_power_of_two();
        let mut row_offsets = [0; WIDEST];
        for (lane128, bytes) in row_offsets[..B::BYTES].chunks_mut(LANE128_BYTES).enumerate() {
            let lanes = lanes.iter().skip(lane128 / copies * LANES_PER_128_BITS);
            for (offsets, lane) in bytes.as_chunks_mut().0.iter_mut().zip(lanes) {
                *offsets = lane.rows.map(|row| (row - first_row) / 2);
            }
        }
        Self { slots: lanes.iter().map(|lane| lane.slot).collect(), copies, first_row, row_offsets }
    }

    /// Returns the index of the `u16` element of a matrix line that holds copy `copy` of `lane`.
    pub fn element(&self, lane: usize, copy: usize) -> usize {
        let lane128 = lane / LANES_PER_128_BITS * self.copies + copy;
        lane128 * LANES_PER_128_BITS + lane % LANES_PER_128_BITS
    }
}
