//! The sparse join's index: leaves of 512 placements that have diagonals in common.
//!
//! ```text
//! split(placements):
//!     while a busy diagonal is held by at least a leaf of them:
//!         filter the stream on it, and split(those that hold it)
//!         take back the few that did not fill a leaf
//!     make whole leaves of the rest
//! ```

use crate::count::colour::leaf::sample::{Sample, count_by_diagonal};
use crate::count::colour::leaf::table::Leaf;
use crate::count::{Stop, Stopped};
use crate::simd::{Backend, Block, prefetch};

/// Placements sampled for each split. More choose better, and take longer to choose.
const SAMPLED_PLACEMENTS: usize = 128;
/// What filtering a streamed placement costs, in probes. A split must save more than that.
const FILTER_COST: f32 = 0.2;

/// One instruction of a walk over the tree. `depth` is the number of filters that apply.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Make the stream of the next depth from this one, without those that hold `diagonal`.
    Filter { depth: usize, diagonal: u32 },
    /// Probe the next leaf with the stream of this depth, which holds nothing of `pattern`.
    Probe { depth: usize, pattern: u64 },
}

/// Some or all of an indexed side.
#[derive(Default)]
pub(super) struct Tree {
    masks: Vec<u64>,
    /// For each placement, the indexed side's part of its cell's number.
    cells: Vec<u32>,
    /// Leaf `i` has the placements from `512 i` on.
    pub(super) leaves: Vec<Leaf>,
    pub(super) steps: Vec<Step>,
}

impl Tree {
    pub(super) fn clear(&mut self) {
        self.masks.clear();
        self.cells.clear();
        self.leaves.clear();
        self.steps.clear();
    }

    /// Placements so far.
    pub(super) fn len(&self) -> usize {
        self.masks.len()
    }

    /// Adds a group.
    pub(super) fn push(&mut self, masks: &[u64], cell: usize) {
        self.masks.extend_from_slice(masks);
        self.cells.resize(self.masks.len(), cell as u32);
    }

    /// Arranges the placements into leaves, to suit a stream like `sample`.
    pub(super) fn grow<B: Backend>(
        &mut self,
        backend: B,
        sample: &Sample,
        stop: &Stop,
    ) -> Result<(), Stopped> {
        let all = sample.unfiltered();
        let busy = std::array::from_fn(|diagonal| 1.0 - all.share_without(diagonal as u32));
        self.split(backend, self.len(), 0, &busy, stop)?;
        if self.placed() < self.len() {
            self.add_leaf(backend, 0);
            self.cells.resize(self.placed(), 0);
        }
        Ok(())
    }

    /// The indexed side's part of the cell's number, for each position of a leaf.
    pub(super) fn cells(&self, leaf: usize) -> &[u32; Block::BITS] {
        &self.cells.as_chunks().0[leaf]
    }

    /// Starts to bring a leaf and its cells into the cache, if there is such a leaf.
    pub(super) fn prefetch(&self, leaf: usize, n: u32) {
        let Some(diagonals) = self.leaves.get(leaf) else { return };
        diagonals.prefetch(n);
        for position in (0..Block::BITS).step_by(size_of::<Block>() / size_of::<u32>()) {
            prefetch(self.cells(leaf), position);
        }
    }

    fn placed(&self) -> usize {
        self.leaves.len() * Block::BITS
    }

    /// Makes as many whole leaves as the unplaced placements before `end` allow. All of those hold
    /// `pattern`, and `busy` is the share of the stream that holds each diagonal.
    fn split<B: Backend>(
        &mut self,
        backend: B,
        end: usize,
        pattern: u64,
        busy: &[f32; 64],
        stop: &Stop,
    ) -> Result<(), Stopped> {
        stop.check()?;
        let mut tried = pattern;
        while let Some(diagonal) = backend.enable(
            #[inline(always)]
            || self.choose_diagonal(end, tried, busy),
        ) {
            tried |= 1 << diagonal;
            let holding_end = self.bring_forward(end, diagonal);
            if holding_end - self.placed() >= Block::BITS {
                self.steps.push(Step::Filter { depth: pattern.count_ones() as usize, diagonal });
                self.split(backend, holding_end, pattern | 1 << diagonal, busy, stop)?;
            }
        }
        while end - self.placed() >= Block::BITS {
            self.add_leaf(backend, pattern);
        }
        Ok(())
    }

    #[inline(always)]
    fn choose_diagonal(&self, end: usize, tried: u64, busy: &[f32; 64]) -> Option<u32> {
        let masks = &self.masks[self.placed()..end];
        if masks.len() < Block::BITS {
            return None;
        }
        let holding = count_by_diagonal(
            (0..SAMPLED_PLACEMENTS)
                .map(|nth| masks[nth * masks.len() / SAMPLED_PLACEMENTS] & !tried),
        );
        let (mut best, mut best_diagonal) = (0.0, None);
        for (diagonal, (&holding, &busy)) in (0..).zip(holding.iter().zip(busy)) {
            let leaves = usize::from(holding) * masks.len() / (SAMPLED_PLACEMENTS * Block::BITS);
            let value = f32::from(holding) * busy;
            if leaves as f32 * busy > FILTER_COST && value > best {
                (best, best_diagonal) = (value, Some(diagonal));
            }
        }
        best_diagonal
    }

    /// Moves those that hold `diagonal` before the other unplaced placements, and says where they end.
    fn bring_forward(&mut self, end: usize, diagonal: u32) -> usize {
        let start = self.placed();
        let (masks, cells) = (&mut self.masks[start..end], &mut self.cells[start..end]);
        let mut moved = 0;
        for at in 0..masks.len() {
            let holds = masks[at] >> diagonal & 1;
            masks.swap(at, moved);
            cells.swap(at, moved);
            moved += holds as usize;
        }
        start + moved
    }

    fn add_leaf<B: Backend>(&mut self, backend: B, pattern: u64) {
        let masks = &self.masks[self.placed()..];
        self.leaves.push(Leaf::of(backend, masks));
        self.steps.push(Step::Probe { depth: pattern.count_ones() as usize, pattern });
    }
}
