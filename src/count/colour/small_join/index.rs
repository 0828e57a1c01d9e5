//! The indexed placements, and what is left of them after each queen of a prefix.
//!
//! A block's groups are one list of masks, with a zero after each group. No queen attacks a zero,
//! so filtering needs no branch at a group's end.
#![allow(unsafe_code)]

use std::ops::Range;

use super::family::Family;
use super::room::Room;
use super::side::Side;
use crate::count::{Halt, Stop};
use crate::simd::{Aligned, Backend, Vector, WIDEST_U64S, vectorised};

/// What follows each group.
const END_OF_GROUP: u64 = 0;
/// What follows a list, for vectors to read past its end. Every queen attacks it.
const PADDING: [u64; PADDING_WORDS] = [u64::MAX; _];
pub(super) const PADDING_WORDS: usize = 2 * WIDEST_U64S;

/// The lane that a byte of a vector stands for. The even bytes have the first half of the lanes and
/// the odd bytes the second, so that widening each to 16 bits puts the lanes in order.
#[inline(always)]
pub(super) fn lane_of_byte<B: Backend>(byte: usize) -> usize {
    byte % 2 * (B::BYTES / 2) + byte / 2
}

/// The lanes of an indexed side, in blocks of one vector.
#[derive(Default)]
pub(super) struct Panel {
    family: Family,
    masks: Vec<u64>,
    /// Each block's first lane, and its list without the padding.
    blocks: Vec<(usize, Range<usize>)>,
}

/// The groups of one vector's lanes, in the order of its bytes.
#[derive(Clone, Copy)]
pub(super) struct LaneGroups<'a> {
    first_lane: usize,
    list: List<'a>,
}

/// A group for each byte of a vector.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    /// The groups, each with its end, and then the padding.
    padded: &'a [u64],
}

impl<'a> List<'a> {
    pub(super) fn len(self) -> usize {
        self.padded.len() - PADDING_WORDS
    }

    pub(super) fn padded(self) -> &'a [u64] {
        self.padded
    }
}

impl Panel {
    /// Lists the indexed groups that have room for their queens.
    pub(super) fn list<B: Backend>(
        &mut self,
        backend: B,
        side: &Side,
        room: &Room,
        stop: &Stop,
    ) -> Result<(), Halt> {
        self.masks.clear();
        self.blocks.clear();
        let (mut groups, mut selected) = (vec![Vec::new(); B::BYTES], None);
        for lane in 0..side.groups() {
            stop.check()?;
            let (row_set, column_set) = (lane / side.columns.len(), lane % side.columns.len());
            let place = lane % B::BYTES;
            if room.fits_group(row_set, column_set) {
                if selected.replace(row_set) != Some(row_set) {
                    self.family.select(side, side.rows[row_set]);
                }
                groups[place]
                    .extend_from_slice(self.family.group(backend, side.columns[column_set]));
                debug_assert!(!groups[place].contains(&END_OF_GROUP));
            }
            if place + 1 == B::BYTES || lane + 1 == side.groups() {
                self.push::<B>(lane - place, &mut groups);
            }
        }
        Ok(())
    }

    fn push<B: Backend>(&mut self, first_lane: usize, groups: &mut [Vec<u64>]) {
        let start = self.masks.len();
        if groups.iter().all(Vec::is_empty) {
            return;
        }
        for byte in 0..B::BYTES {
            self.masks.append(&mut groups[lane_of_byte::<B>(byte)]);
            self.masks.push(END_OF_GROUP);
        }
        self.blocks.push((first_lane, start..self.masks.len()));
        self.masks.extend(PADDING);
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = LaneGroups<'_>> {
        self.blocks.iter().map(|(first_lane, list)| LaneGroups {
            first_lane: *first_lane,
            list: List { padded: &self.masks[list.start..list.end + PADDING_WORDS] },
        })
    }
}

/// What is left of one block after each queen of the latest prefix.
pub(super) struct Sieve<'a> {
    block: LaneGroups<'a>,
    levels: Vec<Level>,
    /// How many of the levels are up to date for that prefix.
    depth: usize,
}

#[derive(Default)]
struct Level {
    /// The diagonals of its queen.
    queen: u64,
    masks: Aligned<u64>,
    len: usize,
}

impl Level {
    fn list(&self) -> List<'_> {
        List { padded: &self.masks[..self.len + PADDING_WORDS] }
    }
}

impl<'a> Sieve<'a> {
    pub(super) fn new(block: LaneGroups<'a>) -> Self {
        Self { block, levels: Vec::new(), depth: 0 }
    }

    pub(super) fn first_lane(&self) -> usize {
        self.block.first_lane
    }

    /// The placements that none of `queens` attacks, if there are any. The first queens cost
    /// nothing where they are those of the call before.
    pub(super) fn sift<B: Backend>(&mut self, backend: B, queens: &[u64]) -> Option<List<'_>> {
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
                (level.queen, self.depth) = (queen, depth + 1);
            }
            if level.len == B::BYTES {
                return None;
            }
        }
        Some(self.levels[..queens.len()].last().map_or(block.list, Level::list))
    }
}

/// Copies what `queen` does not attack of `list`, with padding, and gives its length.
fn filter<B: Backend>(backend: B, list: List<'_>, queen: u64, kept: &mut [u64]) -> usize {
    assert!(queen != 0 && kept.len() >= list.padded.len());
    vectorised!(backend, {
        let (queen, mut len) = (backend.splat_u64(queen), 0);
        let whole = list.len().next_multiple_of(2 * B::U64S);
        for masks in list.padded[..whole].chunks_exact(2 * B::U64S) {
            for masks in [backend.load(masks), backend.load(&masks[B::U64S..])] {
                let peaceful = (masks & queen).zero_mask_u64();
                debug_assert!(len + B::U64S <= kept.len());
                // SAFETY: no more has been kept than read, and `kept` is as long as the list.
                unsafe { masks.compress_u64(peaceful).write(kept.as_mut_ptr().add(len)) };
                len += peaceful.count_ones() as usize;
            }
        }
        kept[len..][..PADDING_WORDS].copy_from_slice(&PADDING);
        len
    })
}
