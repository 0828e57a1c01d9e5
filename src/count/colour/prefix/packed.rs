//! The prefix join's other ending, for a heavy colour where few pairs are peaceful.
//!
//! Lanes leave about two thirds of a layer empty. Here what a prefix leaves of every block is packed
//! into full layers, and each peaceful pair is found and paid for, with no branch for any.
//!
//! ```text
//! for each span of probes:
//!     for each probe and layer: AND the table's entries, and mark the words that are not zero
//!     queue the marked words
//!     for each queued word: take one bit off, note its entry, and queue it again if it has more
//!     add up those entries
//! ```

use super::batch::{Batch, Prefix};
use super::index::{List, Sieve, lane_of_byte};
use super::layers::{Layers, SLOTS};
use super::matrix::{LINE, Matrix};
use super::sweep::{LAYERS, Probe, Table};
use crate::count::{Stop, Stopped};
use crate::simd::{Backend, Block, Length, Vector, prefetch, with_known};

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
    /// See [`Limits::pair_cost`](crate::count::colour::limits::Limits::pair_cost).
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
    /// A bit for each of those words that is not zero.
    marks: [u64; SPAN / 64],
    /// The numbers of the words that are not zero. Each is queued once for every bit that it has.
    queue: Vec<u16>,
    /// For each of those, the entry of that bit.
    entries: Vec<u32>,
}

impl Default for Packed {
    fn default() -> Self {
        let span =
            Span { found: [0; _], marks: [0; _], queue: vec![0; PAIRS], entries: vec![0; PAIRS] };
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
    ) -> Result<usize, Stopped> {
        let lanes = sieves.iter().flat_map(|sieve| {
            (0..B::BYTES).map(|byte| sieve.first_lane() + lane_of_byte::<B>(byte))
        });
        self.entries = lanes.map(|lane| job.matrix.entry_in_first_row(lane) as u32).collect();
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
            budget += prefix.runs().map(|run| run.all().len()).sum::<usize>() * sieves.len();
            if cost > budget {
                break;
            }
        }
        Ok(done)
    }

    /// Adds what is left of the block of this number.
    fn push<B: Backend>(&mut self, backend: B, block: usize, list: List<'_>) {
        // Whole layers are read, whatever they hold.
        let room = self.masks.len().max(self.len + list.len() + LAYERS * Block::BITS);
        self.masks.resize(room, 0);
        self.groups.resize(room, 0);
        let (kept_masks, groups, start) = (&mut self.masks[..], &mut self.groups[..], self.len);
        backend.enable(
            #[inline(always)]
            move || {
                let places = backend.load(&std::array::from_fn::<u32, 16, _>(|at| at as u32));
                let (mut len, mut group) = (start, block * B::BYTES);
                for masks in
                    list.padded()[..list.len().next_multiple_of(B::INTS)].chunks_exact(B::INTS)
                {
                    let [low, high] = [backend.load(masks), backend.load(&masks[B::WORDS..])];
                    let [in_low, in_high] = [
                        low.zero_words() ^ ((1 << B::WORDS) - 1),
                        high.zero_words() ^ ((1 << B::WORDS) - 1),
                    ];
                    low.keep_words(in_low).store(&mut kept_masks[len..]);
                    high.keep_words(in_high)
                        .store(&mut kept_masks[len + in_low.count_ones() as usize..]);
                    // A placement moves up by one place for each group that has ended before it.
                    let kept = in_low | in_high << B::WORDS;
                    let before = places.sub_ints(backend.splat_ints(group as u32));
                    places.keep_ints(kept).sub_ints(before).store(&mut groups[len..]);
                    len += kept.count_ones() as usize;
                    group += B::INTS - kept.count_ones() as usize;
                }
            },
        );
        self.len += list.len() - B::BYTES;
    }

    /// The sum of weight × entry over the peaceful pairs with the suffixes of `prefix`, and how many
    /// those pairs are.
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
            for layer in 0..count {
                let start = first + layer * layer_len;
                layers.lay_packed(
                    backend,
                    &self.masks[start..],
                    (self.len - start).min(layer_len),
                    prefix.squares,
                    layer,
                );
            }
            let words = (count * B::WORDS).next_power_of_two();
            for probes in prefix.runs() {
                for span in probes.all().chunks(SPAN / words) {
                    let (table, queens) = (layers.table(), layers.queens());
                    with_known!(queens in [3 4 5] => with_known!(count in [1 2 3 4] => {
                        self.span.find(backend, table, queens, count, span)
                    }));
                    let (sum, found) = backend.enable(
                        #[inline(always)]
                        || {
                            self.span.settle(
                                span,
                                words,
                                &self.groups[first..],
                                &self.entries,
                                matrix.entries(),
                            )
                        },
                    );
                    total += u128::from(sum) * u128::from(probes.weight);
                    pairs += found;
                }
            }
        }
        (total, pairs)
    }
}

impl Span {
    /// Looks up `probes` in so many layers. Each takes a power of two of words.
    #[inline(never)]
    fn find<B: Backend>(
        &mut self,
        backend: B,
        table: &Table,
        queens: impl Length,
        layers: impl Length,
        probes: &[u64],
    ) {
        backend.enable(
            #[inline(always)]
            || {
                let words = (layers.get() * B::WORDS).next_power_of_two();
                let by_mark = self.found.as_chunks_mut::<64>().0.iter_mut().zip(&mut self.marks);
                for ((found, marks), probes) in by_mark.zip(probes.chunks(64 / words)) {
                    let mut nonzero = 0;
                    for (number, (found, &probe)) in
                        found.chunks_exact_mut(words).zip(probes).enumerate()
                    {
                        let mut zeros = 0;
                        for layer in 0..layers.get() {
                            let left = table.left_by(backend, queens, layer, probe);
                            left.store(&mut found[layer * B::WORDS..]);
                            zeros |= u64::from(left.zero_words()) << (layer * B::WORDS);
                        }
                        nonzero |=
                            (zeros ^ ((1 << (layers.get() * B::WORDS)) - 1)) << (number * words);
                    }
                    *marks = nonzero;
                }
            },
        );
    }

    /// The sum of the entries of what was found, and how many they are. Each probe has so many `words`.
    #[inline(always)]
    fn settle(
        &mut self,
        probes: &[u64],
        words: usize,
        groups: &[u32],
        lanes: &[u32],
        matrix: &[u16],
    ) -> (u64, usize) {
        let (queue, entries, mut len) = (&mut self.queue[..PAIRS], &mut self.entries[..PAIRS], 0);
        for (first, &marks) in
            (0..).step_by(64).zip(&self.marks[..(probes.len() * words).div_ceil(64)])
        {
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
                entries[at] = lane + Probe(probes[word >> shift]).row() as u32 * LINE as u32;
                prefetch(matrix, entries[at] as usize);
                let rest = bits & bits.wrapping_sub(1);
                self.found[word] = rest.to_le();
                // A full queue wraps to its first word, which is done with.
                queue[len % PAIRS] = word as u16;
                len += usize::from(rest != 0);
            }
            start = end;
        }
        (entries[..len].iter().map(|&entry| u64::from(matrix[entry as usize])).sum(), len)
    }
}
