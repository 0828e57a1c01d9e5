//! One colour's counts for a stretch of column cuts: a *strip* for each slot and each lifting of the
//! odd columns, with an entry for each set U.
//!
//! An entry is a count times a weight. Its low bits are a short, and the rest is its *spill*. Only the
//! largest boards have any, so spills are kept apart, for the strips that need them.

use std::array::from_fn;
use std::collections::HashMap;

use crate::count::Halt;
use crate::count::colour::join::{Block, LANES_PER_128_BITS};
use crate::simd::{Aligned, Backend, Vector, WIDEST, vectorised};

/// Where one entry of a slot comes from.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// A line of a matrix.
    pub(super) line: u32,
    /// The weight, in both shorts. It is 0 in the entries that pad a strip.
    pub(super) weights: u32,
}

/// The entries of every slot.
#[derive(Default)]
pub(super) struct Counts {
    /// One for each entry of a slot: those of each lifting in turn.
    sources: Vec<Source>,
    /// Entries in a strip, a whole number of vectors.
    width: usize,
    short_bits: u32,
    shorts: Aligned<u16>,
    /// The spills of a whole slot, by its number.
    spills: HashMap<u32, Vec<u16>>,
}

/// The entries of one slot at one lifting.
#[derive(Clone, Copy)]
pub(in crate::count::colour) struct Strip<'a> {
    pub(super) shorts: &'a [u16],
    pub(super) spills: Option<&'a [u16]>,
    pub(super) short_bits: u32,
}

impl Strip<'_> {
    /// The entry of set number `u`.
    pub(in crate::count::colour) fn get(&self, u: usize) -> u64 {
        u64::from(self.shorts[u])
            | self.spills.map_or(0, |spills| u64::from(spills[u]) << self.short_bits)
    }
}

impl Counts {
    /// Starts on so many `slots`, whose entries are unspecified until they are written or cleared.
    pub(super) fn reset(
        &mut self,
        slots: usize,
        sources: Vec<Source>,
        width: usize,
        short_bits: u32,
    ) {
        if self.shorts.len() < slots * sources.len() {
            // The old entries go first, so that both are never held at once.
            self.shorts = Aligned::default();
            self.shorts.grow_to(slots * sources.len() / 8 * 9 + 8);
        }
        self.spills.clear();
        (self.sources, self.width, self.short_bits) = (sources, width, short_bits);
    }

    /// The bytes that it keeps from one stretch to the next.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&*self.shorts)
    }

    #[inline(always)]
    pub(super) fn strip(&self, slot: u32, lifting: usize) -> Strip<'_> {
        let entries = lifting * self.width..(lifting + 1) * self.width;
        let spills = if self.spills.is_empty() { None } else { self.spills.get(&slot) };
        Strip {
            shorts: &self.shorts[slot as usize * self.sources.len()..][entries.clone()],
            spills: spills.map(|spills| &spills[entries]),
            short_bits: self.short_bits,
        }
    }

    /// Sets the entries of the lanes of `block` to zero.
    pub(super) fn clear(&mut self, block: &Block) {
        for &slot in &block.slots {
            self.shorts[slot as usize * self.sources.len()..][..self.sources.len()].fill(0);
        }
    }

    /// Adds `matrix` to the entries of the lanes of `block`, whatever its counts are.
    pub(super) fn add<B: Backend>(&mut self, block: &Block, matrix: &[u16]) -> Result<(), Halt> {
        let (len, bits) = (self.sources.len(), self.short_bits);
        for (lane, &slot) in block.slots.iter().enumerate() {
            let first = lane / LANES_PER_128_BITS * block.copies * LANES_PER_128_BITS
                + lane % LANES_PER_128_BITS;
            let mut spills = self.spills.remove(&slot);
            for (at, source) in self.sources.iter().enumerate() {
                let line = &matrix[source.line as usize * B::U16S + first..];
                let count: u32 =
                    (0..block.copies).map(|copy| u32::from(line[copy * LANES_PER_128_BITS])).sum();
                let short = &mut self.shorts[slot as usize * len + at];
                let sum = u32::from(*short) + count * (source.weights >> 16);
                *short = (sum & ((1 << bits) - 1)) as u16;
                if sum >> bits != 0 {
                    let spill = &mut spills.get_or_insert_with(|| vec![0; len])[at];
                    let sum = i16::try_from(u32::from(*spill) + (sum >> bits));
                    *spill = sum
                        .map_err(|_| Halt::Fault("a colour has too many ways in one cell"))?
                        as u16;
                }
            }
            self.spills.extend(spills.map(|spills| (slot, spills)));
        }
        Ok(())
    }

    /// Sets the entries of the lanes of `block` from `matrix`. None of them may spill.
    pub(super) fn write<B: Backend>(&mut self, backend: B, block: &Block, matrix: &[u16]) {
        match block.copies {
            4 if const { B::LANES128 >= 4 } => self.write_copies::<B, 4>(backend, block, matrix),
            2 if const { B::LANES128 >= 2 } => self.write_copies::<B, 2>(backend, block, matrix),
            _ => self.write_copies::<B, 1>(backend, block, matrix),
        }
    }

    /// Transposes eight lines at a time, which gives eight entries of each lane.
    fn write_copies<B: Backend, const COPIES: usize>(
        &mut self,
        backend: B,
        block: &Block,
        matrix: &[u16],
    ) {
        let (len, shorts) = (self.sources.len(), &mut *self.shorts);
        vectorised!(backend, {
            for (at, sources) in self.sources.as_chunks::<LANES_PER_128_BITS>().0.iter().enumerate()
            {
                let mut lines = [backend.splat(0); LANES_PER_128_BITS];
                for (line, source) in lines.iter_mut().zip(sources) {
                    let counts = backend.load(&matrix[source.line as usize * B::U16S..][..B::U16S]);
                    *line = counts.multiply_u16(backend.splat(source.weights));
                }
                for _ in 0..3 {
                    let before = lines;
                    for pair in 0..4 {
                        [lines[2 * pair], lines[2 * pair + 1]] =
                            before[pair].zip_u16(before[pair + 4]);
                    }
                }
                let mut lanes128 = [[[0u16; LANES_PER_128_BITS]; WIDEST / 16]; LANES_PER_128_BITS];
                for (lanes128, line) in lanes128.iter_mut().zip(lines) {
                    line.store(lanes128.as_flattened_mut());
                }
                for (lane, &slot) in block.slots.iter().take(B::U16S / COPIES).enumerate() {
                    let copies = &lanes128[lane % LANES_PER_128_BITS]
                        [lane / LANES_PER_128_BITS * COPIES..][..COPIES];
                    let entries: [u16; LANES_PER_128_BITS] =
                        from_fn(|u| copies.iter().map(|copy| copy[u]).sum());
                    shorts[slot as usize * len + at * LANES_PER_128_BITS..][..LANES_PER_128_BITS]
                        .copy_from_slice(&entries);
                }
            }
        });
    }
}
