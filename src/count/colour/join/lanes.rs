//! How the lanes of a pass lie in vectors.

use crate::count::colour::pass::{Lane, Pass};
use crate::simd::{Backend, LANE128_BYTES, WIDEST};

/// Lanes in a 128-bit lane of a vector. Each has a byte for each of its two rows.
pub(in crate::count::colour) const LANES_PER_128_BITS: usize = LANE128_BYTES / 2;

/// A pass, with its lanes laid out in the vectors of one path.
pub(in crate::count::colour) struct PackedPass<'a> {
    /// [`Pass::hub`].
    pub(in crate::count::colour) hub: &'a [u8],
    pub(in crate::count::colour) blocks: Vec<Block>,
}

impl<'a> PackedPass<'a> {
    pub(in crate::count::colour) fn new<B: Backend>(pass: &'a Pass) -> Self {
        Self { hub: &pass.hub, blocks: Block::all::<B>(&mut pass.lanes.clone()) }
    }
}

/// The lanes of one vector. If they need only a half or a quarter of its 128-bit lanes, they have two or
/// four *copies*, which take different cores. Piece p has copy p % copies of the eight lanes from
/// p / copies × 8.
pub(in crate::count::colour) struct Block {
    /// The slot of each lane.
    pub(in crate::count::colour) slots: Vec<u32>,
    pub(in crate::count::colour) copies: usize,
    /// The first of the lanes' own rows. Unless the back end picks bytes, the rest are among the next 15 of
    /// that parity.
    pub(super) first_row: u8,
    /// For each byte of the vector, its row among those.
    pub(super) places: [u8; WIDEST],
}

impl Block {
    /// Cuts `lanes`, which are in order of their rows, into blocks.
    fn all<B: Backend>(lanes: &mut [Lane]) -> Vec<Block> {
        let (mut blocks, mut left) = (Vec::new(), lanes);
        while let Some(&Lane { rows: [first_row, _], .. }) = left.first() {
            let mut taken = 0;
            for at in 0..left.len() {
                let is_near = B::HAS_BYTE_PERMUTE
                    || usize::from(left[at].rows[1] - first_row) < 2 * LANE128_BYTES;
                if is_near && taken < B::LANES128 * LANES_PER_128_BITS {
                    left[taken..=at].rotate_right(1);
                    taken += 1;
                }
            }
            let lanes;
            (lanes, left) = left.split_at_mut(taken);
            let copies = B::LANES128 / taken.div_ceil(LANES_PER_128_BITS).next_power_of_two();
            let mut places = [0; WIDEST];
            for (lane128, places) in places[..B::BYTES].chunks_mut(LANE128_BYTES).enumerate() {
                let lanes = lanes.iter().skip(lane128 / copies * LANES_PER_128_BITS);
                for (places, lane) in places.as_chunks_mut().0.iter_mut().zip(lanes) {
                    *places = lane.rows.map(|row| (row - first_row) / 2);
                }
            }
            blocks.push(Block {
                slots: lanes.iter().map(|lane| lane.slot).collect(),
                copies,
                first_row,
                places,
            });
        }
        blocks
    }
}
