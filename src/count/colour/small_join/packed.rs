//! The small-board join's other ending, for a heavy colour where few pairs are peaceful.
//!
//! Lanes leave about two thirds of a layer empty. Here what a prefix leaves of every block is packed
//! into full layers, and each peaceful pair is found and paid for, with no branch for any.
//!
//! ```text
//! for each span of probes:
//!     for each probe and layer: AND the table's entries, and mark the words that are not zero
//!     queue the marked words
//!     for each queued word: take one bit off, note its entry, and queue it again if it has more
//!     add up those entries during the next span, once they have come from memory
//! ```
#![expect(clippy::needless_range_loop, reason = "plain loops over registers unroll")]

use super::batch::{Batch, Prefix};
use super::index::{List, Sieve, lane_of_byte};
use super::layers::Layers;
use super::layout::SLOTS;
use super::matrix::{LINE, Matrix};
use super::probe::Format;
use super::sweep::Table;
use crate::count::{Halt, Stop};
use crate::simd::{Backend, Length, Vector, WIDEST_U64S, prefetch, vectorised, with_known};

/// The most layers that a probe is tried against at a time.
const LAYERS: usize = 4;
/// Words that are looked up at a time. It trades loop exits against room in L1.
const SPAN: usize = 1024;
/// The pairs of a span, all of which could be peaceful.
const PAIRS: usize = 64 * SPAN;
/// Marks that are queued between tests for the last.
const BURST: usize = 6;

/// This ending gives up on a batch once it has cost this small a part of the batch more than lanes
/// would have. Giving up sooner would also drop batches that would gain in the end.
const TRIAL: usize = 32;

/// One batch, and what it is summed against.
pub(super) struct Job<'a> {
    pub(super) batch: &'a Batch,
    pub(super) matrix: &'a Matrix,
    /// See [`Limits::pair_cost`](super::limits::Limits::pair_cost).
    pub(super) pair_cost: usize,
    pub(super) stop: &'a Stop,
}

/// What a prefix leaves of a panel, and the buffers to try it.
pub(super) struct Packed {
    masks: Vec<u64>,
    /// For each of those, the number of its group in the panel's lists.
    groups: Vec<u32>,
    len: usize,
    /// For each group, where its lane's entry is in the first row of the matrix.
    entries: Vec<u32>,
    span: Box<Span>,
}

#[repr(C, align(64))]
struct Span {
    /// By probe and then by layer, the placements that are at peace with the probe.
    found: [u64; SPAN],
    /// A bit for each of those words that is not zero. The spare bytes let a whole word be written.
    marks: [u8; SPAN / 8 + 8],
    /// The numbers of the words that are not zero. Each is queued once for every bit that it has.
    queue: Vec<u16>,
    /// For each of those, the entry of that bit.
    entries: Vec<u32>,
    /// How many of those are still to be added up, and their weight.
    pending: usize,
    weight: u32,
}

impl Default for Packed {
    fn default() -> Self {
        let span = Span {
            found: [0; _],
            marks: [0; _],
            queue: vec![0; PAIRS],
            entries: vec![0; PAIRS],
            pending: 0,
            weight: 0,
        };
        Self {
            masks: Vec::new(),
            groups: Vec::new(),
            entries: Vec::new(),
            len: 0,
            span: Box::new(span),
        }
    }
}

impl Packed {
    /// Adds weight × entry to `total` for the peaceful pairs of a batch's first prefixes, and says how
    /// many prefixes those are. It stops once the pairs have cost clearly more than lanes would have.
    pub(super) fn add_while_it_pays<B: Backend>(
        &mut self,
        backend: B,
        job: &Job<'_>,
        sieves: &mut [Sieve<'_>],
        layers: &mut Layers,
        total: &mut u128,
    ) -> Result<usize, Halt> {
        let lanes = sieves.iter().flat_map(|sieve| {
            (0..B::BYTES).map(|byte| sieve.first_lane() + lane_of_byte::<B>(byte))
        });
        self.entries = lanes.map(|lane| job.matrix.entry_in_first_row(lane) as u32).collect();
        // A batch that was stopped may have left some.
        self.span.pending = 0;
        let mut done = 0;
        let (mut cost, mut budget) = (0, job.batch.len() * sieves.len() / TRIAL);
        for prefix in job.batch.prefixes() {
            job.stop.check()?;
            self.len = 0;
            for (block, sieve) in sieves.iter_mut().enumerate() {
                if let Some(left) = sieve.sift(backend, prefix.queens) {
                    self.push(backend, block, left);
                }
            }
            let (sum, pairs) = self.sum(backend, layers, &prefix, job.matrix);
            (*total, done, cost) = (*total + sum, done + 1, cost + pairs * job.pair_cost);
            budget += prefix.spans().map(|probes| probes.all().len()).sum::<usize>() * sieves.len();
            if cost > budget {
                break;
            }
        }
        *total += self.span.add_up(job.matrix);
        Ok(done)
    }

    /// Adds what is left of the block of this number.
    fn push<B: Backend>(&mut self, backend: B, block: usize, list: List<'_>) {
        // Whole layers are read, whatever they hold.
        let room = self.masks.len().max(self.len + list.len() + LAYERS * 64 * WIDEST_U64S);
        self.masks.resize(room, 0);
        self.groups.resize(room, 0);
        let (kept_masks, groups, start) = (&mut self.masks[..], &mut self.groups[..], self.len);
        vectorised!(backend, move {
            let places = backend.load(&std::array::from_fn::<u32, 16, _>(|at| at as u32));
            let (mut len, mut group) = (start, block * B::BYTES);
            for masks in
                list.padded()[..list.len().next_multiple_of(B::U32S)].chunks_exact(B::U32S)
            {
                let [low, high] = [backend.load(masks), backend.load(&masks[B::U64S..])];
                let [in_low, in_high] = [
                    low.zero_mask_u64() ^ ((1 << B::U64S) - 1),
                    high.zero_mask_u64() ^ ((1 << B::U64S) - 1),
                ];
                low.compress_u64(in_low).store(&mut kept_masks[len..]);
                high.compress_u64(in_high)
                    .store(&mut kept_masks[len + in_low.count_ones() as usize..]);
                // A placement moves up by one place for each group that has ended before it.
                let kept = in_low | in_high << B::U64S;
                let before = places.sub_u32(backend.splat(group as u32));
                places.compress_u32(kept).sub_u32(before).store(&mut groups[len..]);
                len += kept.count_ones() as usize;
                group += B::U32S - kept.count_ones() as usize;
            }
        });
        self.len += list.len() - B::BYTES;
    }

    /// Finds the peaceful pairs with the suffixes of `prefix`. It gives the sum of weight × entry
    /// over the spans that it has added up, and how many pairs it found.
    fn sum<B: Backend>(
        &mut self,
        backend: B,
        layers: &mut Layers,
        prefix: &Prefix<'_>,
        matrix: &Matrix,
    ) -> (u128, usize) {
        let (mut total, mut pairs, layer_len) = (0, 0, SLOTS * B::BYTES);
        for first in (0..self.len).step_by(LAYERS * layer_len) {
            let len = (self.len - first).min(LAYERS * layer_len);
            let count = len.div_ceil(layer_len);
            layers.lay_packed(backend, &self.masks[first..], len, prefix.squares);
            let words = words_of::<B>(count);
            for probes in prefix.spans() {
                for span in probes.all().chunks(SPAN / words) {
                    let (table, format) = (layers.table(), layers.format());
                    let squares = format.squares;
                    with_known!(squares in [3 4] => with_known!(count in [1 2 3 4] => {
                        self.span.find(backend, table, squares, count, span)
                    }));
                    total += self.span.add_up(matrix);
                    let places = (&self.groups[first..], &self.entries[..]);
                    vectorised!(
                        backend,
                        self.span.note_entries(span, format, words, places, matrix.entries())
                    );
                    self.span.weight = probes.weight;
                    pairs += self.span.pending;
                }
            }
        }
        (total, pairs)
    }
}

/// The words of a span that a probe takes for so many layers: a power of two, and whole bytes of marks.
#[inline(always)]
fn words_of<B: Backend>(layers: usize) -> usize {
    (layers * B::U64S).next_power_of_two().max(8)
}

impl Span {
    /// Looks up `probes` in so many layers.
    #[inline(never)]
    fn find<B: Backend>(
        &mut self,
        backend: B,
        table: &Table,
        squares: impl Length,
        layers: impl Length,
        probes: &[u64],
    ) {
        let Self { found, marks, .. } = self;
        vectorised!(backend, move {
            let words = words_of::<B>(layers.get());
            let probes = &probes[..probes.len().min(SPAN / words)];
            for (number, probe) in probes.iter().enumerate() {
                // Every load comes before the first store, so the probe is decoded only once.
                let (mut left, mut zeros) = ([backend.splat(0); LAYERS], 0);
                for layer in 0..layers.get() {
                    left[layer] = table.left_by(backend, squares, layer, probe);
                }
                for layer in 0..layers.get() {
                    left[layer].store(&mut found[number * words + layer * B::U64S..]);
                    zeros |= u64::from(left[layer].zero_mask_u64()) << (layer * B::U64S);
                }
                let nonzero = zeros ^ ((1 << (layers.get() * B::U64S)) - 1);
                marks[number * words / 8..][..8].copy_from_slice(&nonzero.to_le_bytes());
            }
        });
    }

    /// The sum of weight × entry over the pending entries.
    fn add_up(&mut self, matrix: &Matrix) -> u128 {
        let (pending, matrix) =
            (&self.entries[..std::mem::take(&mut self.pending)], matrix.entries());
        let sum: u64 = pending.iter().map(|&entry| u64::from(matrix[entry as usize])).sum();
        u128::from(sum) * u128::from(self.weight)
    }

    /// Makes the entries of what was found pending, and starts to fetch them. Each probe has so
    /// many `words`.
    #[inline(always)]
    fn note_entries(
        &mut self,
        probes: &[u64],
        format: Format,
        words: usize,
        (groups, lanes): (&[u32], &[u32]),
        matrix: &[u16],
    ) {
        let (queue, entries, mut len) = (&mut self.queue[..PAIRS], &mut self.entries[..PAIRS], 0);
        let marks = &self.marks.as_chunks().0[..(probes.len() * words).div_ceil(64)];
        for (first, &marks) in (0..).step_by(64).zip(marks) {
            let marks = u64::from_le_bytes(marks);
            let (mut rest, mut next) = (marks, len % (2 * SPAN));
            loop {
                for word in &mut queue[next..][..BURST] {
                    *word = first + rest.trailing_zeros() as u16;
                    rest &= rest.wrapping_sub(1);
                }
                next += BURST;
                if rest == 0 {
                    break;
                }
            }
            len += marks.count_ones() as usize;
        }

        let (shift, mut start) = (words.trailing_zeros(), 0);
        while start < len {
            let end = len.min(PAIRS);
            for at in start..end {
                let word = usize::from(queue[at]) % SPAN;
                // A layer's bits go by bytes, whatever the machine's order.
                let bits = u64::from_le(self.found[word]);
                let lane = lanes
                    [groups[64 * (word & (words - 1)) + bits.trailing_zeros() as usize] as usize];
                entries[at] = lane + format.row(probes[word >> shift]) as u32 * LINE as u32;
                prefetch(matrix.as_ptr().wrapping_add(entries[at] as usize));
                let rest = bits & bits.wrapping_sub(1);
                self.found[word] = rest.to_le();
                // A full queue wraps to its first word, which is done with.
                queue[len % PAIRS] = word as u16;
                len += usize::from(rest != 0);
            }
            start = end;
        }
        self.pending = len;
    }
}
