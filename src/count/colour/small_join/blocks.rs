//! Stores the indexed placements in blocks, and filters a block by the queens of a head.
//!
//! The groups of a block form one list of masks, with a zero after each group. No queen attacks a
//! zero, so the zeros survive every filter, and filtering needs no branch at the end of a group.
#![allow(unsafe_code)]

use std::ops::Range;

use super::groups::GroupBuilder;
use super::moment_bound::MomentBound;
use super::sub_lattice::SubLattice;
use crate::count::{Halt, Stop};
use crate::simd::{Aligned, Backend, Vector, WIDEST_U64S, vectorised};

/// The mask that follows each group.
const END_OF_GROUP: u64 = 0;
/// The masks that follow a list, so that a vector can be read past the list's end. Every queen
/// attacks them.
const PADDING: [u64; PADDING_LEN] = [u64::MAX; _];
pub(super) const PADDING_LEN: usize = 2 * WIDEST_U64S;

/// Returns the lane, within its block, that a byte of a vector stands for. The even bytes have the
/// first half of the lanes and the odd bytes the second, so that splitting the bytes into two
/// vectors of `u16` puts the lanes in order.
#[inline(always)]
pub(super) fn lane_of_byte<B: Backend>(byte: usize) -> usize {
    byte % 2 * (B::BYTES / 2) + byte / 2
}

/// The blocks of an indexed sub-lattice.
#[derive(Default)]
pub(super) struct Blocks {
    builder: GroupBuilder,
    /// The list of each block, followed by its padding.
    masks: Vec<u64>,
    /// The first lane of each block, and its range of `masks` without the padding.
    ranges: Vec<(usize, Range<usize>)>,
}

/// The indexed groups that share one vector of counts.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    first_lane: usize,
    list: GroupList<'a>,
}

/// The placements of a block, or those that survive some queens: a group for each byte of a vector.
#[derive(Clone, Copy)]
pub(super) struct GroupList<'a> {
    padded: &'a [u64],
}

impl<'a> GroupList<'a> {
    /// Returns the number of masks, with the zeros that end the groups but without the padding.
    pub(super) fn len(self) -> usize {
        self.padded.len() - PADDING_LEN
    }

    /// Returns the groups, each followed by a zero, and then the padding.
    pub(super) fn padded(self) -> &'a [u64] {
        self.padded
    }
}

impl Blocks {
    /// Lists the groups of `indexed`. A group that fails `bound` is left empty.
    pub(super) fn build<B: Backend>(
        &mut self,
        backend: B,
        indexed: &SubLattice,
        bound: &MomentBound,
        stop: &Stop,
    ) -> Result<(), Halt> {
        self.masks.clear();
        self.ranges.clear();
        let mut groups = vec![Vec::new(); B::BYTES];
        let mut current_row_set = None;
        for lane in 0..indexed.groups() {
            stop.check()?;
            let row_set = lane / indexed.columns.len();
            let column_set = lane % indexed.columns.len();
            let lane_in_block = lane % B::BYTES;
            if bound.allows_indexed_group(row_set, column_set) {
                if current_row_set != Some(row_set) {
                    current_row_set = Some(row_set);
                    self.builder.set_rows(indexed, indexed.rows[row_set]);
                }
                let group = self.builder.group(backend, indexed.columns[column_set]);
                debug_assert!(!group.contains(&END_OF_GROUP));
                groups[lane_in_block].extend_from_slice(group);
            }
            if lane_in_block + 1 == B::BYTES || lane + 1 == indexed.groups() {
                self.push::<B>(lane - lane_in_block, &mut groups);
            }
        }
        Ok(())
    }

    /// Moves the placements of `groups` into a new block, unless there are none.
    fn push<B: Backend>(&mut self, first_lane: usize, groups: &mut [Vec<u64>]) {
        if groups.iter().all(Vec::is_empty) {
            return;
        }
        let start = self.masks.len();
        for byte in 0..B::BYTES {
            self.masks.append(&mut groups[lane_of_byte::<B>(byte)]);
            self.masks.push(END_OF_GROUP);
        }
        self.ranges.push((first_lane, start..self.masks.len()));
        self.masks.extend(PADDING);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Block<'_>> {
        self.ranges.iter().map(|(first_lane, range)| Block {
            first_lane: *first_lane,
            list: GroupList { padded: &self.masks[range.start..range.end + PADDING_LEN] },
        })
    }
}

/// Filters one block by one head after another. It keeps the survivors of each queen, because
/// consecutive heads mostly begin with the same queens.
pub(super) struct BlockFilter<'a> {
    block: Block<'a>,
    /// A level for each queen of the latest head.
    levels: Vec<Level>,
    /// The number of levels that are up to date.
    depth: usize,
}

/// The placements that survive one queen of a head and all the queens before it.
#[derive(Default)]
struct Level {
    /// The diagonals of the queen.
    queen: u64,
    masks: Aligned<u64>,
    len: usize,
}

impl Level {
    fn list(&self) -> GroupList<'_> {
        GroupList { padded: &self.masks[..self.len + PADDING_LEN] }
    }
}

impl<'a> BlockFilter<'a> {
    pub(super) fn new(block: Block<'a>) -> Self {
        Self { block, levels: Vec::new(), depth: 0 }
    }

    pub(super) fn first_lane(&self) -> usize {
        self.block.first_lane
    }

    /// Returns the block's placements that none of `queens` attacks, or `None` if there are none.
    pub(super) fn survivors<B: Backend>(
        &mut self,
        backend: B,
        queens: &[u64],
    ) -> Option<GroupList<'_>> {
        let block = self.block;
        if self.levels.len() < queens.len() {
            self.levels.resize_with(queens.len(), Level::default);
        }
        for (depth, &queen) in queens.iter().enumerate() {
            let (above, [level, ..]) = self.levels.split_at_mut(depth) else { unreachable!() };
            if depth >= self.depth || level.queen != queen {
                let list = above.last().map_or(block.list, Level::list);
                level.masks.grow_to(list.padded.len());
                level.len = filter(backend, list, queen, &mut level.masks);
                level.queen = queen;
                self.depth = depth + 1;
            }
            // A list of this length has nothing but the zeros that end its groups.
            if level.len == B::BYTES {
                return None;
            }
        }
        Some(self.levels[..queens.len()].last().map_or(block.list, Level::list))
    }
}

/// Copies the masks of `list` that `queen` does not attack to `kept`, and pads them. Returns their
/// number.
fn filter<B: Backend>(backend: B, list: GroupList<'_>, queen: u64, kept: &mut [u64]) -> usize {
    assert!(queen != 0 && kept.len() >= list.padded.len());
    vectorised!(backend, {
        let queen = backend.splat_u64(queen);
        let mut len = 0;
        let whole = list.len().next_multiple_of(2 * B::U64S);
        for masks in list.padded[..whole].chunks_exact(2 * B::U64S) {
            for masks in [backend.load(masks), backend.load(&masks[B::U64S..])] {
                let compatible = (masks & queen).zero_mask_u64();
                debug_assert!(len + B::U64S <= kept.len());
                // SAFETY: `len` is at most the position in `list` from which this vector was read,
                // and the assertion above checked that `kept` is at least as long as `list`.
                unsafe { masks.compress_u64(compatible).write(kept.as_mut_ptr().add(len)) };
                len += compatible.count_ones() as usize;
            }
        }
        kept[len..][..PADDING_LEN].copy_from_slice(&PADDING);
        len
    })
}
