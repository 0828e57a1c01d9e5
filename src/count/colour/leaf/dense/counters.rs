//! The narrow counters of one block of lanes, and how they are emptied.
//!
//! No count is lost: whatever leaves a counter, by carry or by draining, goes to a [`Sink`].

use super::layers::lane_at;
use super::sink::{Place, Sink};
use super::sweep::{Carry, Counter, PLANES};
use crate::count::colour::lines::members;
use crate::simd::{Backend, Block, Vector, transpose_eight};

/// One block of lanes against each group of a stream.
#[derive(Default)]
pub(super) struct Counters {
    pub(super) by_group: Vec<Counter>,
    pub(super) carries: Vec<Carry>,
    drained: bool,
}

impl Counters {
    /// Starts on a new stream.
    pub(super) fn reset(&mut self, groups: usize) {
        self.by_group.clear();
        self.by_group.resize(groups, [Block::ZERO; PLANES]);
        self.carries.clear();
        self.drained = false;
    }

    /// Whether carries have become so frequent that draining is cheaper than more of them.
    pub(super) fn should_drain(&self) -> bool {
        self.carries.len() >= self.by_group.len()
    }

    /// Moves every count to `sink`, leaving zeros. `origin` is the place of the first group.
    pub(super) fn drain<B: Backend>(&mut self, backend: B, origin: Place, sink: &mut impl Sink) {
        let place = |group: usize| Place { column_set: origin.column_set + group, ..origin };
        let first = !std::mem::replace(&mut self.drained, true);
        backend.enable(
            #[inline(always)]
            || {
                let mut counts = [0; Block::BITS];
                for (group, counter) in self.by_group.iter_mut().enumerate() {
                    unpack(backend, counter, &mut counts);
                    *counter = [Block::ZERO; PLANES];
                    sink.add_block(place(group), counts.as_chunks().0, first);
                }
                for Carry { lanes, group } in self.carries.drain(..) {
                    let mut nonzero = 0xff;
                    for part in 0..B::PARTS {
                        nonzero ^= backend.part(&lanes, part).zero_words() << (part * B::WORDS);
                    }
                    for word in members(nonzero) {
                        for bit in members(lanes.0[word as usize]) {
                            sink.add_lane(
                                place(group),
                                lane_at((64 * word + bit) as usize),
                                1 << PLANES,
                            );
                        }
                    }
                }
            },
        );
    }
}

/// Turns planes into a byte for each lane.
#[inline(always)]
fn unpack<B: Backend>(backend: B, counter: &Counter, counts: &mut [u8; Block::BITS]) {
    for part in 0..B::PARTS {
        let mut rows = [backend.splat(0); 8];
        for (row, plane) in rows.iter_mut().zip(counter) {
            *row = backend.part(plane, part);
        }
        transpose_eight(backend, &mut rows, 1);
        for (bit, row) in rows.iter().enumerate() {
            row.store(&mut counts[64 * bit + 8 * B::WORDS * part..]);
        }
    }
}
