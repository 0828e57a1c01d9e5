//! The sparse sum, which replaces the [`dense`](super::dense) loop for a heavy colour in which few
//! pairs are compatible.
//!
//! Keeping each group in its lane leaves about two thirds of a layer empty. The sparse sum instead
//! fills whole layers with the survivors of every block, and then visits each compatible pair, with
//! no branch for any one pair. Its cost therefore grows with the number of pairs.
//!
//! ```text
//! for each slice of a head's tails:
//!     for each tail and layer: AND the vectors of the tail's squares, and flag each non-zero u64
//!     queue the flagged u64s
//!     for each queued u64: clear one bit, prefetch that pair's entry, and requeue if non-zero
//!     add up those entries during the next slice, by when they have arrived from memory
//! ```
#![expect(clippy::needless_range_loop, reason = "the compiler unrolls indexed loops over vectors")]

use super::batch::{Batch, Head};
use super::blocks::{BlockFilter, GroupList, lane_of_byte};
use super::dense::SquareTable;
use super::encoding::matrix_row;
use super::layers::Layers;
use super::layout::SLOTS;
use super::matrix::{LINE_ENTRIES, Matrix};
use crate::count::{Halt, Stop};
use crate::simd::{Backend, Length, Vector, WIDEST_U64S, prefetch, vectorised, with_known};

/// The most layers that a tail is tested against at a time.
const LAYERS_AT_ONCE: usize = 4;
/// The number of `u64`s of results for one slice of tails. More mean fewer loop exits, but need
/// more of the L1 cache.
const RESULTS: usize = 1024;
/// The most compatible pairs in one slice, which is one for each bit of the results.
const MAX_PAIRS: usize = 64 * RESULTS;
/// The number of flags that are queued between two tests of whether any flags remain.
const FLAGS_PER_TEST: usize = 6;
/// The sparse sum abandons a batch when its cost exceeds the dense loop's by the dense cost of the
/// whole batch divided by this. Abandoning sooner would also lose batches that gain in the end.
const ALLOWANCE_DIVISOR: usize = 32;

/// The arguments of [`SparseSum::add_while_cheaper`] that it only reads.
pub(super) struct Job<'a> {
    pub(super) batch: &'a Batch,
    pub(super) matrix: &'a Matrix,
    /// See [`Limits::pair_cost`](super::limits::Limits::pair_cost).
    pub(super) pair_cost: usize,
    pub(super) stop: &'a Stop,
}

/// The buffers of the sparse sum.
#[derive(Default)]
pub(super) struct SparseSum {
    /// The placements of every block that survive the current head.
    masks: Vec<u64>,
    /// The number of each survivor's group, counting through the bytes of one block after another.
    groups: Vec<u32>,
    /// The number of survivors.
    len: usize,
    /// For each group, the index of its entry in the first row of the matrix.
    first_entries: Vec<u32>,
    pairs: Box<PairFinder>,
}

/// The buffers that turn one slice of tails into the matrix entries of its compatible pairs.
#[repr(C, align(64))]
struct PairFinder {
    /// A bit for each placement that is compatible with a tail, by tail and then by layer.
    results: [u64; RESULTS],
    /// A bit for each of `results` that is not zero. The extra bytes let a whole `u64` be written.
    flags: [u8; RESULTS / 8 + 8],
    /// Indices into `results`. Each result is queued once for every bit that it has set.
    queue: Vec<u16>,
    /// The index in the matrix of each compatible pair's entry.
    entries: Vec<u32>,
    /// The number of `entries` that have yet to be added up.
    pending: usize,
    /// The weight of the pending entries.
    weight: u32,
}

impl Default for PairFinder {
    fn default() -> Self {
        Self {
            results: [0; _],
            flags: [0; _],
            queue: vec![0; MAX_PAIRS],
            entries: vec![0; MAX_PAIRS],
            pending: 0,
            weight: 0,
        }
    }
}

impl SparseSum {
    /// Adds weight × matrix entry to `total` for each compatible pair of the batch, head by head,
    /// until the pairs have cost clearly more than the dense loop would have. Returns the number of
    /// heads that are done.
    pub(super) fn add_while_cheaper<B: Backend>(
        &mut self,
        backend: B,
        job: &Job<'_>,
        filters: &mut [BlockFilter<'_>],
        layers: &mut Layers,
        total: &mut u128,
    ) -> Result<usize, Halt> {
        let lanes = filters.iter().flat_map(|filter| {
            (0..B::BYTES).map(|byte| filter.first_lane() + lane_of_byte::<B>(byte))
        });
        self.first_entries = lanes.map(|lane| job.matrix.index_in_first_row(lane) as u32).collect();
        // A batch that was stopped may have left pending entries.
        self.pairs.pending = 0;
        let mut heads_done = 0;
        let mut cost = 0;
        let mut budget = job.batch.tail_count() * filters.len() / ALLOWANCE_DIVISOR;
        for head in job.batch.heads() {
            job.stop.check()?;
            self.len = 0;
            for (block, filter) in filters.iter_mut().enumerate() {
                if let Some(survivors) = filter.survivors(backend, head.queens) {
                    self.append(backend, block, survivors);
                }
            }
            let (sum, pairs) = self.sum_head(backend, layers, &head, job.matrix);
            *total += sum;
            heads_done += 1;
            cost += pairs * job.pair_cost;
            let tails: usize = head.tails().map(|tails| tails.unpadded().len()).sum();
            budget += tails * filters.len();
            if cost > budget {
                break;
            }
        }
        *total += self.pairs.add_pending(job.matrix);
        Ok(heads_done)
    }

    /// Appends the survivors of block number `block`, without the zeros that end their groups.
    fn append<B: Backend>(&mut self, backend: B, block: usize, list: GroupList<'_>) {
        // Whole layers are read, even past the last survivor.
        let needed = self.len + list.len() + LAYERS_AT_ONCE * 64 * WIDEST_U64S;
        let capacity = self.masks.len().max(needed);
        self.masks.resize(capacity, 0);
        self.groups.resize(capacity, 0);
        let kept_masks = &mut self.masks[..];
        let groups = &mut self.groups[..];
        let start = self.len;
        vectorised!(backend, move {
            let positions = backend.load(&std::array::from_fn::<u32, 16, _>(|at| at as u32));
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
                // Compression moves a placement down by one position for each group that has ended
                // before it, so the distance that it moves gives its group.
                let kept = in_low | in_high << B::U64S;
                let before = positions.sub_u32(backend.splat(group as u32));
                positions.compress_u32(kept).sub_u32(before).store(&mut groups[len..]);
                len += kept.count_ones() as usize;
                group += B::U32S - kept.count_ones() as usize;
            }
        });
        self.len += list.len() - B::BYTES;
    }

    /// Finds the compatible pairs between the survivors and the tails of `head`. Returns the sum of
    /// weight × entry over the pairs that were added up, and the number of pairs that were found.
    /// The sum lags by one slice of tails, whose pairs stay pending.
    fn sum_head<B: Backend>(
        &mut self,
        backend: B,
        layers: &mut Layers,
        head: &Head<'_>,
        matrix: &Matrix,
    ) -> (u128, usize) {
        let layer_len = SLOTS * B::BYTES;
        let mut total = 0;
        let mut pairs = 0;
        for first in (0..self.len).step_by(LAYERS_AT_ONCE * layer_len) {
            let len = (self.len - first).min(LAYERS_AT_ONCE * layer_len);
            let layer_count = len.div_ceil(layer_len);
            layers.fill_consecutively(backend, &self.masks[first..], len, head.squares);
            let per_tail = results_per_tail::<B>(layer_count);
            for tails in head.tails() {
                for slice in tails.unpadded().chunks(RESULTS / per_tail) {
                    let table = layers.table();
                    let squares = layers.squares_per_tail();
                    with_known!(squares in [3 4] => with_known!(layer_count in [1 2 3 4] => {
                        self.pairs.test_tails(backend, table, squares, layer_count, slice)
                    }));
                    total += self.pairs.add_pending(matrix);
                    let lookup = (&self.groups[first..], &self.first_entries[..]);
                    vectorised!(
                        backend,
                        self.pairs.list_entries(slice, per_tail, lookup, matrix.entries())
                    );
                    self.pairs.weight = tails.weight;
                    pairs += self.pairs.pending;
                }
            }
        }
        (total, pairs)
    }
}

/// Returns the number of results that are set aside for each tail when there are this many layers.
/// It is a power of two, and at least 8 so that each tail has whole bytes of flags.
#[inline(always)]
fn results_per_tail<B: Backend>(layers: usize) -> usize {
    (layers * B::U64S).next_power_of_two().max(8)
}

impl PairFinder {
    /// Tests each of `tails` against the first `layers` layers, and fills `results` and `flags`.
    #[inline(never)]
    fn test_tails<B: Backend>(
        &mut self,
        backend: B,
        table: &SquareTable,
        squares: impl Length,
        layers: impl Length,
        tails: &[u64],
    ) {
        let Self { results, flags, .. } = self;
        vectorised!(backend, move {
            let per_tail = results_per_tail::<B>(layers.get());
            let tails = &tails[..tails.len().min(RESULTS / per_tail)];
            for (number, tail) in tails.iter().enumerate() {
                // Every load comes before the first store, so the tail is decoded only once.
                let (mut compatible, mut zeros) = ([backend.splat(0); LAYERS_AT_ONCE], 0);
                for layer in 0..layers.get() {
                    compatible[layer] = table.compatible_with(backend, squares, layer, tail);
                }
                for layer in 0..layers.get() {
                    compatible[layer].store(&mut results[number * per_tail + layer * B::U64S..]);
                    zeros |= u64::from(compatible[layer].zero_mask_u64()) << (layer * B::U64S);
                }
                let nonzero = zeros ^ ((1 << (layers.get() * B::U64S)) - 1);
                flags[number * per_tail / 8..][..8].copy_from_slice(&nonzero.to_le_bytes());
            }
        });
    }

    /// Returns the sum of weight × entry over the pending entries, and leaves none pending.
    fn add_pending(&mut self, matrix: &Matrix) -> u128 {
        let pending = &self.entries[..std::mem::take(&mut self.pending)];
        let matrix = matrix.entries();
        let sum: u64 = pending.iter().map(|&entry| u64::from(matrix[entry as usize])).sum();
        u128::from(sum) * u128::from(self.weight)
    }

    /// Lists the matrix entry of each pair that [`Self::test_tails`] found, makes those entries
    /// pending, and prefetches them. `groups` gives the group of each placement in the layers, and
    /// `first_entries` gives each group's entry in the first row of `matrix`.
    #[inline(always)]
    fn list_entries(
        &mut self,
        tails: &[u64],
        per_tail: usize,
        (groups, first_entries): (&[u32], &[u32]),
        matrix: &[u16],
    ) {
        // The remainders and minimums by constants below let the compiler omit bounds checks.
        let queue = &mut self.queue[..MAX_PAIRS];
        let entries = &mut self.entries[..MAX_PAIRS];
        let mut len = 0;
        let flags = &self.flags.as_chunks().0[..(tails.len() * per_tail).div_ceil(64)];
        for (first, &flags) in (0..).step_by(64).zip(flags) {
            let flags = u64::from_le_bytes(flags);
            let (mut rest, mut next) = (flags, len % (2 * RESULTS));
            loop {
                // Whatever is written past the last flag is overwritten or never read.
                for result in &mut queue[next..][..FLAGS_PER_TEST] {
                    *result = first + rest.trailing_zeros() as u16;
                    rest &= rest.wrapping_sub(1);
                }
                next += FLAGS_PER_TEST;
                if rest == 0 {
                    break;
                }
            }
            len += flags.count_ones() as usize;
        }

        let (shift, mut start) = (per_tail.trailing_zeros(), 0);
        while start < len {
            let end = len.min(MAX_PAIRS);
            for at in start..end {
                let result = usize::from(queue[at]) % RESULTS;
                // A layer's bits are numbered byte by byte, whatever the machine's byte order.
                let bits = u64::from_le(self.results[result]);
                let placement = 64 * (result & (per_tail - 1)) + bits.trailing_zeros() as usize;
                let first_entry = first_entries[groups[placement] as usize];
                entries[at] =
                    first_entry + matrix_row(tails[result >> shift]) as u32 * LINE_ENTRIES as u32;
                prefetch(matrix.as_ptr().wrapping_add(entries[at] as usize));
                let rest = bits & bits.wrapping_sub(1);
                self.results[result] = rest.to_le();
                // A full queue wraps round to its first element, which has been processed.
                queue[len % MAX_PAIRS] = result as u16;
                len += usize::from(rest != 0);
            }
            start = end;
        }
        self.pending = len;
    }
}
