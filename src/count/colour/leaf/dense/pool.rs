//! Cutting an indexed side into layers, greedily:
//!
//! ```text
//! while a lane has placements left:
//!     sample the lanes, favouring the fullest
//!     grow a pattern while (lanes that can supply it) / (cost of its stream) rises
//!     take one placement with that pattern from every lane that has one
//! ```

use super::bitsets::{GroupBitsets, Wanted};
use super::layers::{Layers, position_of};
use crate::count::colour::family::Family;
use crate::count::colour::leaf::matrix::STRIP;
use crate::count::colour::leaf::sample::{Sample, count_by_diagonal};
use crate::count::colour::leaf::table::Leaf;
use crate::count::colour::lines::members;
use crate::count::colour::side::Side;
use crate::count::{Stop, Stopped};
use crate::simd::{Backend, Block, prefetch};

/// Lanes sampled for each pattern. More choose better, and take longer to choose.
const SAMPLED_LANES: usize = 48;
/// What a layer costs for each streamed group beyond its probes, in probes: padding, filtering
/// and tables. A lower value gives more and thinner layers.
const GROUP_OVERHEAD: f32 = 12.0;

/// The placements that are not yet in a layer.
#[derive(Default)]
pub(in crate::count::colour::leaf) struct Pool {
    masks: Vec<u64>,
    bitsets: GroupBitsets,
    /// For each lane, its first word in `bitsets`; and then the number of words.
    first_words: Vec<u32>,
    /// For each lane, how many placements are left.
    left: Vec<u32>,
    selected: Vec<u64>,
    /// For each lane, the word that gives it a placement; and then a slot to ignore.
    picks: Vec<u32>,
    /// The placements of the sampled lanes, and where each lane's end.
    sampled_masks: Vec<u64>,
    sample_ends: Vec<usize>,
}

impl Pool {
    /// Fills the pool with the placements of `side`.
    pub(in crate::count::colour::leaf) fn list<B: Backend>(
        &mut self,
        backend: B,
        side: &Side,
        family: &mut Family,
        stop: &Stop,
    ) -> Result<(), Stopped> {
        self.masks.clear();
        self.bitsets.clear();
        self.first_words.clear();
        self.left.clear();
        for &rows in &side.rows {
            stop.check()?;
            family.select(side, rows);
            for &columns in &side.columns {
                self.push(family.group(backend, columns).masks);
            }
            while !self.left.len().is_multiple_of(STRIP) {
                self.push(&[]);
            }
        }
        self.first_words.push(self.bitsets.words.len() as u32);
        self.bitsets.seal(backend);
        Ok(())
    }

    /// Empties the pool into `layers`, to suit a stream like `sample`.
    pub(in crate::count::colour::leaf) fn cut<B: Backend>(
        &mut self,
        backend: B,
        sample: &Sample,
        layers: &mut Layers,
        stop: &Stop,
    ) -> Result<(), Stopped> {
        layers.reset(self.left.len().div_ceil(Block::BITS));
        backend.enable(
            #[inline(always)]
            || {
                while self.sample_lanes(layers.len()) {
                    stop.check()?;
                    let pattern = self.choose_pattern(sample);
                    self.take_layer(backend, pattern, layers);
                }
                Ok(())
            },
        )?;
        layers.seal();
        Ok(())
    }

    fn push(&mut self, masks: &[u64]) {
        self.first_words.push(self.bitsets.words.len() as u32);
        self.left.push(masks.len() as u32);
        self.bitsets.push(masks);
        self.masks.extend_from_slice(masks);
    }

    /// Samples lanes by the square of what they have left, since the fullest decide how many
    /// layers there will be. False when the pool is empty.
    #[inline(always)]
    fn sample_lanes(&mut self, round: usize) -> bool {
        let weight = |left: u32| u64::from(left).pow(2) * SAMPLED_LANES as u64;
        let interval =
            self.left.iter().map(|&left| weight(left)).sum::<u64>() / SAMPLED_LANES as u64;
        if interval == 0 {
            return false;
        }
        self.sampled_masks.clear();
        self.sample_ends.clear();
        // A different phase in each round, so that no lane is served better than the rest.
        let mut reached = (round as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) % interval;
        for lane in 0..self.left.len() {
            reached += weight(self.left[lane]);
            if reached >= interval {
                reached %= interval;
                for word in self.first_words[lane] as usize..self.first_words[lane + 1] as usize {
                    let masks = &self.masks[self.bitsets.words[word].first as usize..];
                    self.sampled_masks
                        .extend(members(*self.bitsets.present(word)).map(|i| masks[i as usize]));
                }
                self.sample_ends.push(self.sampled_masks.len());
            }
        }
        true
    }

    /// A pattern that at least one sampled lane can supply.
    #[inline(always)]
    fn choose_pattern(&mut self, sample: &Sample) -> u64 {
        let cost = |share: f32| share * sample.group_size + GROUP_OVERHEAD;
        let (mut pattern, mut passed) = (0, sample.unfiltered());
        let mut best = self.sample_ends.len() as f32 / cost(1.0);
        loop {
            let mut start = 0;
            let lanes_holding = count_by_diagonal(self.sample_ends.iter().map(|&end| {
                let sampled_masks = &self.sampled_masks[std::mem::replace(&mut start, end)..end];
                sampled_masks.iter().fold(0, |any, mask| any | mask) & !pattern
            }));
            let mut best_diagonal = None;
            for (diagonal, &lanes_holding) in
                (0..).zip(&lanes_holding).filter(|(_, lanes_holding)| **lanes_holding > 0)
            {
                let value = f32::from(lanes_holding) / cost(passed.share_without(diagonal));
                if value > best {
                    (best, best_diagonal) = (value, Some(diagonal));
                }
            }
            let Some(diagonal) = best_diagonal else { return pattern };
            pattern |= 1 << diagonal;
            passed.filter(diagonal);

            let (mut from, mut to) = (0, 0);
            for end in &mut self.sample_ends {
                for at in std::mem::replace(&mut from, *end)..*end {
                    let mask = self.sampled_masks[at];
                    self.sampled_masks[to] = mask;
                    to += (mask >> diagonal & 1) as usize;
                }
                *end = to;
            }
        }
    }

    #[inline(always)]
    fn take_layer<B: Backend>(&mut self, backend: B, pattern: u64, layers: &mut Layers) {
        const NONE: u32 = u32::MAX;
        self.bitsets.select(backend, Wanted::HoldingAll, pattern, &mut self.selected);
        let lanes = self.left.len();
        self.picks.clear();
        self.picks.resize(lanes.next_multiple_of(Block::BITS) + 1, NONE);
        let ignored = self.picks.len() - 1;
        let picks = &mut self.picks[..];
        for (number, (word, &selected)) in (0..).zip(self.bitsets.words.iter().zip(&self.selected))
        {
            picks[std::hint::select_unpredictable(
                selected != 0,
                usize::from(word.group),
                ignored,
            )] = number;
        }

        let blocks = picks.chunks_exact(Block::BITS).zip(self.left.chunks_mut(Block::BITS));
        for (block, (picks, left)) in blocks.enumerate() {
            let (mut suppliers, mut len) = ([0u16; Block::BITS], 0);
            for (lane, &pick) in (0..).zip(picks) {
                suppliers[len % Block::BITS] = lane;
                len += usize::from(pick != NONE);
            }
            if len == 0 {
                continue;
            }
            // The masks are fetched in a loop of their own, so that the cache misses overlap.
            let mut taken = [0; Block::BITS];
            for (&lane, taken) in suppliers[..len].iter().zip(&mut taken) {
                let word = picks[usize::from(lane)] as usize;
                let bit = self.selected[word].trailing_zeros();
                *self.bitsets.present(word) &= !(1 << bit);
                left[usize::from(lane)] -= 1;
                *taken = self.bitsets.words[word].first + bit;
                prefetch(&self.masks, *taken as usize);
            }
            let mut masks = [u64::MAX; Block::BITS];
            for (&lane, &taken) in suppliers[..len].iter().zip(&taken) {
                masks[position_of(usize::from(lane))] = self.masks[taken as usize];
            }
            layers.push(pattern, block, Leaf::of(backend, &masks));
        }
    }
}
