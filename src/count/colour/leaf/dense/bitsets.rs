//! Groups as bitsets: for each diagonal, which placements of a group hold it.

use crate::count::colour::lines::members;
use crate::simd::{Backend, Block, Planes, Vector};

/// Up to 64 consecutive placements of one group.
#[derive(Clone, Copy)]
pub(super) struct Word {
    /// The number of the first among all placements.
    pub(super) first: u32,
    pub(super) group: u16,
}

/// Which placements to select by a pattern of diagonals.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    HoldingAll,
    HoldingNone,
}

/// A list of groups. Each takes whole words, and at least one.
#[derive(Default)]
pub(super) struct GroupBitsets {
    pub(super) words: Vec<Word>,
    /// For each word, a bit for each placement that is still in play.
    present: Vec<Block>,
    planes: Vec<Planes>,
    groups: u16,
    placements: u32,
}

impl GroupBitsets {
    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.present.clear();
        self.planes.clear();
        (self.groups, self.placements) = (0, 0);
    }

    /// Adds the next group.
    #[inline(always)]
    pub(super) fn push(&mut self, masks: &[u64]) {
        for masks in masks.chunks(64).chain(masks.is_empty().then_some(masks)) {
            let (block, word) = (self.words.len() / Block::WORDS, self.words.len() % Block::WORDS);
            if word == 0 {
                self.planes.push(Planes::ZERO);
                self.present.push(Block::ZERO);
            }
            self.planes[block].stage(word, masks.iter().copied());
            self.present[block].0[word] = ((1u128 << masks.len()) - 1) as u64;
            let first = self.placements;
            self.placements += masks.len() as u32;
            self.words.push(Word { first, group: self.groups });
        }
        self.groups += 1;
    }

    /// Ends the list. It must come between the last `push` and the first `select`.
    pub(super) fn seal<B: Backend>(&mut self, backend: B) {
        for planes in &mut self.planes {
            planes.transpose(backend);
        }
    }

    /// The placements of one word that are still in play.
    #[inline(always)]
    pub(super) fn present(&mut self, word: usize) -> &mut u64 {
        &mut self.present[word / Block::WORDS].0[word % Block::WORDS]
    }

    /// Sets `selected` to the `wanted` placements of each word, and perhaps some zeros after.
    #[inline(always)]
    pub(super) fn select<B: Backend>(
        &self,
        backend: B,
        wanted: Wanted,
        pattern: u64,
        selected: &mut Vec<u64>,
    ) {
        selected.resize(self.present.len() * Block::WORDS, 0);
        let blocks = selected.chunks_exact_mut(Block::WORDS).zip(&self.present).zip(&self.planes);
        for ((selected, present), planes) in blocks {
            let mut left = *present;
            for diagonal in members(pattern) {
                for part in 0..B::PARTS {
                    let holding = backend.part(&planes.0[diagonal as usize % 64], part);
                    let kept = match wanted {
                        Wanted::HoldingAll => backend.part(&left, part) & holding,
                        Wanted::HoldingNone => backend.part(&left, part).and_not(holding),
                    };
                    kept.store_part(&mut left, part);
                }
            }
            selected.copy_from_slice(&left.0);
        }
    }
}
