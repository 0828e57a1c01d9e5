//! One colour's counts for a cut range. There is a *strip* for each slot and each lifting of the odd
//! columns, and a strip has an entry for each set U.
//!
//! An entry is a count times a weight. It is stored as a low part and a high part, each of at most 15
//! bits, which vector code can multiply. Only the largest boards have non-zero high parts, so those
//! are stored only for the slots that need them.

use std::array::from_fn;
use std::collections::HashMap;

use crate::count::Halt;
use crate::count::colour::join::{Block, LANES_PER_128_BITS};
use crate::count::colour::torus::schedule::CutRange;
use crate::simd::{Aligned, Backend, LANE128_BYTES, Vector, WIDEST, vectorised};

/// The origin of one entry of a slot. The entries that pad a strip have the default, of weight 0.
#[derive(Clone, Copy, Default)]
struct Source {
    /// The line of the matrix that has the count.
    line: u32,
    /// The weight, repeated in both 16-bit halves so that it can be broadcast to a vector.
    weights: u32,
}

/// The entries of every slot.
#[derive(Default)]
pub(super) struct Counts {
    /// The source of each entry of a slot, one strip after another.
    sources: Vec<Source>,
    /// The number of entries in a strip, which is padded to whole vectors.
    width: usize,
    /// The number of bits in a low part.
    low_bits: u32,
    /// The low parts of the entries, one slot after another.
    low: Aligned<u16>,
    /// The high parts of the entries of each slot that has any.
    high: HashMap<u32, Vec<u16>>,
}

/// The entries of one slot at one lifting.
#[derive(Clone, Copy)]
pub(in crate::count::colour) struct Strip<'a> {
    pub(super) low: &'a [u16],
    /// The high parts, or `None` if they are all zero.
    pub(super) high: Option<&'a [u16]>,
    /// The number of bits in a low part.
    pub(super) low_bits: u32,
}

impl Strip<'_> {
    /// Returns the entry of the set U with the index `u`.
    pub fn get(&self, u: usize) -> u64 {
        u64::from(self.low[u]) | self.high.map_or(0, |high| u64::from(high[u]) << self.low_bits)
    }
}

impl Counts {
    /// Makes room for `slots` slots with the columns of `range`. The entries of a slot are
    /// unspecified until they are written or cleared.
    pub(super) fn reset<B: Backend>(&mut self, slots: usize, range: &CutRange, low_bits: u32) {
        self.low_bits = low_bits;
        self.width = range.column_sets.next_multiple_of(B::U16S);
        self.sources.clear();
        for entries in range.entries.chunks(range.column_sets) {
            self.sources.extend(entries.iter().map(|entry| Source {
                line: entry.line.into(),
                weights: u32::from(entry.weight) << 16 | u32::from(entry.weight),
            }));
            self.sources.resize(self.sources.len().next_multiple_of(self.width), Source::default());
        }
        let len = slots * self.sources.len();
        if self.low.len() < len {
            // The old buffer is freed first, so that the two are never held at once. The new one has
            // an eighth to spare, so that a slightly larger slab does not replace it again.
            self.low = Aligned::default();
            self.low.grow_to(len / 8 * 9 + 8);
        }
        self.high.clear();
    }

    /// Returns the size in bytes of the buffer that is reused from one cut range to the next.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&*self.low)
    }

    /// Returns the entries of `slot` at one `lifting`, and panics if the slot is out of bounds.
    #[inline(always)]
    pub(super) fn strip(&self, slot: u32, lifting: usize) -> Strip<'_> {
        let entries = lifting * self.width..(lifting + 1) * self.width;
        let high = if self.high.is_empty() { None } else { self.high.get(&slot) };
        Strip {
            low: &self.low[slot as usize * self.sources.len()..][entries.clone()],
            high: high.map(|high| &high[entries]),
            low_bits: self.low_bits,
        }
    }

    /// Sets the entries of the lanes of `blocks` to zero. They must have no high parts yet.
    pub(super) fn clear<'a>(&mut self, blocks: impl IntoIterator<Item = &'a Block>) {
        for &slot in blocks.into_iter().flat_map(|block| &block.slots) {
            self.low[slot as usize * self.sources.len()..][..self.sources.len()].fill(0);
        }
    }

    /// Adds `matrix` to the entries of the lanes of `block`, and carries into their high parts.
    pub(super) fn add<B: Backend>(&mut self, block: &Block, matrix: &[u16]) -> Result<(), Halt> {
        let len = self.sources.len();
        for (lane, &slot) in block.slots.iter().enumerate() {
            let mut high_parts = self.high.remove(&slot);
            for (at, source) in self.sources.iter().enumerate() {
                let line = &matrix[source.line as usize * B::U16S..];
                let count: u32 =
                    (0..block.copies).map(|copy| u32::from(line[block.element(lane, copy)])).sum();
                let low = &mut self.low[slot as usize * len + at];
                let sum = u32::from(*low) + count * (source.weights >> 16);
                *low = (sum & ((1 << self.low_bits) - 1)) as u16;
                let carry = sum >> self.low_bits;
                if carry != 0 {
                    let high = &mut high_parts.get_or_insert_with(|| vec![0; len])[at];
                    let sum = u32::from(*high) + carry;
                    if sum >= 1 << 15 {
                        return Err(Halt::Fault("a colour has too many ways in one cell"));
                    }
                    *high = sum as u16;
                }
            }
            if let Some(high_parts) = high_parts {
                self.high.insert(slot, high_parts);
            }
        }
        Ok(())
    }

    /// Sets the entries of the lanes of `block` from `matrix`. Each must fit in its low part.
    pub(super) fn write<B: Backend>(&mut self, backend: B, block: &Block, matrix: &[u16]) {
        match block.copies {
            4 if const { B::LANES128 >= 4 } => self.write_copies::<B, 4>(backend, block, matrix),
            2 if const { B::LANES128 >= 2 } => self.write_copies::<B, 2>(backend, block, matrix),
            _ => self.write_copies::<B, 1>(backend, block, matrix),
        }
    }

    /// Implements [`Self::write`] for a block that has `COPIES` copies of its lanes.
    ///
    /// ```text
    /// for each eight entries of a slot:
    ///     load their eight lines of the matrix, and multiply each by its weight
    ///     transpose the 8 × 8 counts in each 128-bit lane, by three rounds of interleaving
    ///     for each lane: add up its copies, and store the eight entries in its slot
    /// ```
    fn write_copies<B: Backend, const COPIES: usize>(
        &mut self,
        backend: B,
        block: &Block,
        matrix: &[u16],
    ) {
        let len = self.sources.len();
        let low = &mut *self.low;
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
                let mut lanes128 =
                    [[[0u16; LANES_PER_128_BITS]; WIDEST / LANE128_BYTES]; LANES_PER_128_BITS];
                for (lanes128, line) in lanes128.iter_mut().zip(lines) {
                    line.store(lanes128.as_flattened_mut());
                }
                for (lane, &slot) in block.slots.iter().take(B::U16S / COPIES).enumerate() {
                    let copies = &lanes128[lane % LANES_PER_128_BITS]
                        [lane / LANES_PER_128_BITS * COPIES..][..COPIES];
                    let entries: [u16; LANES_PER_128_BITS] =
                        from_fn(|u| copies.iter().map(|copy| copy[u]).sum());
                    low[slot as usize * len + at * LANES_PER_128_BITS..][..LANES_PER_128_BITS]
                        .copy_from_slice(&entries);
                }
            }
        });
    }
}
