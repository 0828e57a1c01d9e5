//! The dense join's stream: groups of one family, and the runs that a pattern's filter leaves.
#![allow(unsafe_code)]

use super::bitsets::{GroupBitsets, Wanted};
use crate::count::colour::family::Group;
use crate::count::colour::leaf::table::{Entries, entry};
use crate::simd::{Backend, Block};

/// The most look-ups in a probe, so the most queens in a streamed placement are twice this.
pub(super) const PROBE_LOOKUPS: usize = 4;
/// What is left of a group is cut into runs of at most this many probes.
pub(super) const LONGEST_RUN: usize = 16;

/// A streamed placement as the offsets of its table entries, in words, 16 bits each. Scaling them
/// here saves a shift for each look-up.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe(u64);

impl Probe {
    #[inline(always)]
    fn new(code: u64) -> Self {
        let bytes = (code & 0xffff) | (code & 0xffff_0000) << 16;
        let bytes = (bytes | bytes << 8) & 0x00ff_00ff_00ff_00ff;
        let tables = (0..PROBE_LOOKUPS).map(|lookup| (entry(lookup, 0) as u64) << (16 * lookup));
        Self((bytes + tables.sum::<u64>()) * Block::WORDS as u64)
    }

    /// The entry for one look-up.
    #[inline(always)]
    pub(super) fn entry<'a>(&self, lookup: usize, entries: &'a Entries) -> &'a Block {
        let offset = usize::from((self.0 >> (16 * lookup)) as u16);
        debug_assert!(offset.is_multiple_of(Block::WORDS) && offset / Block::WORDS < entries.len());
        // SAFETY: every offset is zero or comes from `new`, so it is that of a whole entry.
        unsafe { &*entries.as_ptr().cast::<u64>().add(offset).cast() }
    }
}

/// Consecutive filtered probes of one group.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) start: u32,
    pub(super) group: u16,
}

/// Up to 65,535 groups.
#[derive(Default)]
pub(super) struct Stream {
    probes: Vec<Probe>,
    bitsets: GroupBitsets,
    selected: Vec<u64>,
    /// What the last filter left, with room for every probe and a burst more.
    filtered: Vec<Probe>,
    /// Where each group ends in `filtered`.
    ends: Vec<u32>,
    /// By length.
    runs: [Vec<Run>; LONGEST_RUN + 1],
    sealed: bool,
}

/// The most probes that are copied between tests for the end of a word.
const LONGEST_BURST: usize = 12;
/// Words that are counted to choose the burst. More choose better, and take longer to choose.
const SAMPLED_WORDS: usize = 32;
/// How far past a word's first probe a burst may read. Once the word has no bit left, the position
/// of its lowest bit comes out as 64.
const OVERREAD: usize = 65;

impl Stream {
    pub(super) fn clear(&mut self) {
        self.probes.clear();
        self.bitsets.clear();
        self.ends.clear();
        self.runs.iter_mut().for_each(Vec::clear);
        self.sealed = false;
    }

    /// Adds the next group.
    pub(super) fn push<B: Backend>(&mut self, backend: B, group: Group<'_>) {
        assert!(!self.sealed && group.masks.len() == group.codes.len());
        backend.enable(
            #[inline(always)]
            || {
                self.bitsets.push(group.masks);
                self.probes.extend(group.codes.iter().map(|&code| Probe::new(code)));
            },
        );
        self.ends.push(0);
    }

    /// Ends the list of groups.
    pub(super) fn seal<B: Backend>(&mut self, backend: B) {
        self.bitsets.seal(backend);
        self.probes.extend([Probe::default(); OVERREAD]);
        let room = self.probes.len() + LONGEST_BURST;
        self.filtered.resize(self.filtered.len().max(room), Probe::default());
        self.sealed = true;
    }

    pub(super) fn groups(&self) -> usize {
        self.ends.len()
    }

    /// The runs of one length that the last filter left, and the probes that they point into.
    #[inline(always)]
    pub(super) fn runs(&self, len: usize) -> (&[Run], &[Probe]) {
        (&self.runs[len], &self.filtered)
    }

    /// Keeps the placements that hold no diagonal of `pattern`.
    pub(super) fn filter<B: Backend>(&mut self, backend: B, pattern: u64) {
        assert!(self.sealed);
        backend.enable(
            #[inline(always)]
            || {
                self.bitsets.select(backend, Wanted::HoldingNone, pattern, &mut self.selected);
                let sampled = &self.selected[..self.selected.len().min(SAMPLED_WORDS)];
                let kept: usize = sampled.iter().map(|word| word.count_ones() as usize).sum();
                // A burst of about twice the mean ends most words at the first test.
                match 2 * kept / sampled.len().max(1) {
                    ..3 => self.gather::<3>(),
                    3..7 => self.gather::<5>(),
                    7..13 => self.gather::<8>(),
                    _ => self.gather::<LONGEST_BURST>(),
                }
                self.cut_runs();
            },
        );
    }

    /// Copies the selected probes, `BURST` at a time. Some are junk that is overwritten, which is
    /// cheaper than the missed branches of stopping exactly.
    #[inline(always)]
    fn gather<const BURST: usize>(&mut self) {
        let (from, to) = (self.probes.as_ptr(), self.filtered.as_mut_ptr());
        let (ends, readable, writable) =
            (&mut self.ends[..], self.probes.len(), self.filtered.len());
        let mut len = 0;
        for (&word, &selected) in self.bitsets.words.iter().zip(&self.selected) {
            let (mut bits, mut next) = (selected, len);
            loop {
                for _ in 0..BURST {
                    debug_assert!(word.first as usize + OVERREAD <= readable && next < writable);
                    // SAFETY: `seal` left `OVERREAD` probes from the last word's first on, and
                    // room for every probe and a burst more.
                    unsafe {
                        *to.add(next) =
                            *from.add(word.first as usize).add(bits.trailing_zeros() as usize)
                    };
                    bits &= bits.wrapping_sub(1);
                    next += 1;
                }
                if bits == 0 {
                    break;
                }
            }
            len += selected.count_ones() as usize;
            ends[usize::from(word.group)] = len as u32;
        }
    }

    #[inline(always)]
    fn cut_runs(&mut self) {
        self.runs.iter_mut().for_each(Vec::clear);
        let mut start = 0;
        for (group, &end) in (0..).zip(&self.ends) {
            while (end - start) as usize > LONGEST_RUN {
                self.runs[LONGEST_RUN].push(Run { start, group });
                start += LONGEST_RUN as u32;
            }
            self.runs[(end - start) as usize].push(Run { start, group });
            start = end;
        }
    }
}
