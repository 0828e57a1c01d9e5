//! The dense join's index: the indexed groups side by side, cut into layers.
//!
//! Each indexed group has a *lane*, one bit of a block. A layer takes at most one placement from
//! each lane, all of them holding the same few diagonals, its *pattern*. Streamed placements that
//! hold any of those need not be tried against it.

use crate::count::colour::leaf::table::Leaf;

/// The share of a layer that lies in one block of lanes.
pub(super) struct Layer {
    pub(super) pattern: u64,
    pub(super) block: usize,
    leaf: usize,
}

/// The bit of a block that stands for a lane. The order is the one in which counters unpack.
#[inline(always)]
pub(super) fn position_of(lane: usize) -> usize {
    lane % 64 * 8 + lane / 64 % 8
}

/// The lane that a bit of a block stands for.
#[inline(always)]
pub(super) fn lane_at(position: usize) -> usize {
    position % 8 * 64 + position / 8
}

/// An indexed side, ready for the dense join.
#[derive(Default)]
pub(in crate::count::colour::leaf) struct Layers {
    layers: Vec<Layer>,
    /// The layers' placements. They are kept apart so that sorting the layers moves little.
    leaves: Vec<Leaf>,
    /// Blocks of lanes. Each indexed row set has whole strips of them.
    blocks: usize,
}

impl Layers {
    /// Starts anew, for so many blocks of lanes.
    pub(super) fn reset(&mut self, blocks: usize) {
        self.layers.clear();
        self.leaves.clear();
        self.blocks = blocks;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, pattern: u64, block: usize, leaf: Leaf) {
        self.layers.push(Layer { pattern, block, leaf: self.leaves.len() });
        self.leaves.push(leaf);
    }

    /// Brings the layers of each pattern together, so that its stream is filtered once.
    pub(super) fn seal(&mut self) {
        self.layers.sort_by_key(|layer| layer.pattern);
    }

    pub(super) fn len(&self) -> usize {
        self.layers.len()
    }

    pub(super) fn blocks(&self) -> usize {
        self.blocks
    }

    /// The layers of each pattern in turn.
    pub(super) fn by_pattern(&self) -> impl Iterator<Item = &[Layer]> {
        self.layers.chunk_by(|a, b| a.pattern == b.pattern)
    }

    pub(super) fn leaf(&self, layer: &Layer) -> &Leaf {
        &self.leaves[layer.leaf]
    }
}
