//! A sample of one side of a tile, which tells the joins what a filter would remove.
//! It steers only speed: no count depends on it.

use super::table::Leaf;
use crate::count::colour::family::Family;
use crate::count::colour::lines::members;
use crate::count::colour::side::Side;
use crate::count::{Stop, Stopped};
use crate::simd::{Backend, Block};

/// Row sets sampled. Each costs a listing of its half families.
const ROW_SETS: usize = 4;
/// Groups sampled for each of those row sets.
const GROUPS: usize = 16;
/// One placement in this many of a group is sampled, so that larger groups, whose filters go
/// deeper, still leave a few dozen. It trades the quality of patterns against the time to choose.
const THINNING: usize = 4;
/// The most placements sampled from a group.
const MOST_FROM_A_GROUP: usize = 256;

/// Placements of one sample that are tried against another.
const PAIRED: usize = 512;

/// Placements from all over the side.
pub(super) struct Sample {
    leaves: Vec<Leaf>,
    masks: Vec<u64>,
    /// The mean number of placements in a group.
    pub(super) group_size: f32,
}

/// The part of a [`Sample`] that has passed some filters.
pub(super) struct Passed<'a> {
    sample: &'a Sample,
    blocks: Vec<Block>,
}

impl Sample {
    pub(super) fn new<B: Backend>(
        backend: B,
        side: &Side,
        family: &mut Family,
        stop: &Stop,
    ) -> Result<Self, Stopped> {
        let (mut masks, mut placements) = (Vec::new(), 0);
        for row_set in 0..ROW_SETS {
            family.select(side, side.rows[(2 * row_set + 1) * side.rows.len() / (2 * ROW_SETS)]);
            for group in 0..GROUPS {
                stop.check()?;
                let column =
                    (group * ROW_SETS + row_set) * side.columns.len() / (GROUPS * ROW_SETS);
                let group = family.group(backend, side.columns[column]).masks;
                placements += group.len();
                let wanted = group.len().div_ceil(THINNING).min(MOST_FROM_A_GROUP);
                masks.extend((0..wanted).map(|i| group[(2 * i + 1) * group.len() / (2 * wanted)]));
            }
        }
        Ok(Self {
            leaves: masks.chunks(Block::BITS).map(|masks| Leaf::of(backend, masks)).collect(),
            masks,
            group_size: placements as f32 / (ROW_SETS * GROUPS) as f32,
        })
    }

    /// The mean number of peaceful pairs in a cell, between this side and `other`.
    pub(super) fn peaceful_pairs<B: Backend>(&self, backend: B, other: &Sample) -> f32 {
        let some = other.masks.iter().step_by(other.masks.len().div_ceil(PAIRED).max(1));
        let tried = some.len().max(1);
        let peaceful = backend.enable(
            #[inline(always)]
            || {
                let mut peaceful = 0.0;
                for &mask in some {
                    let mut passed = self.unfiltered();
                    members(mask).for_each(|diagonal| passed.filter(diagonal));
                    peaceful += passed.share_without(mask.trailing_zeros());
                }
                peaceful
            },
        );
        peaceful / tried as f32 * self.group_size * other.group_size
    }

    /// The whole sample, before any filter.
    pub(super) fn unfiltered(&self) -> Passed<'_> {
        // An empty position of a leaf counts as holding every diagonal, so the first filter drops
        // it.
        Passed { sample: self, blocks: vec![Block([u64::MAX; _]); self.leaves.len()] }
    }
}

impl Passed<'_> {
    /// The share of the stream that would pass a further filter on `diagonal`.
    #[inline(always)]
    pub(super) fn share_without(&self, diagonal: u32) -> f32 {
        let mut passing = 0;
        for (passed, leaf) in self.blocks.iter().zip(&self.sample.leaves) {
            for (passed, free) in passed.0.iter().zip(&leaf.free(diagonal).0) {
                passing += (passed & free).count_ones();
            }
        }
        passing as f32 / self.sample.masks.len().max(1) as f32
    }

    /// Drops the holders of `diagonal`.
    #[inline(always)]
    pub(super) fn filter(&mut self, diagonal: u32) {
        for (passed, leaf) in self.blocks.iter_mut().zip(&self.sample.leaves) {
            for (passed, free) in passed.0.iter_mut().zip(&leaf.free(diagonal).0) {
                *passed &= free;
            }
        }
    }
}

/// How many of `masks`, at most 255 of them, hold each diagonal.
#[inline(always)]
pub(super) fn count_by_diagonal(masks: impl Iterator<Item = u64>) -> [u8; 64] {
    // Byte `b` of sum `i` counts bit `8 b + i`.
    let mut sums = [0u64; 8];
    for mask in masks {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum += mask >> i & 0x0101_0101_0101_0101;
        }
    }
    std::array::from_fn(|diagonal| (sums[diagonal % 8] >> (diagonal / 8 * 8)) as u8)
}
