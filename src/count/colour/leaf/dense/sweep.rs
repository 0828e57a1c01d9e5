//! The dense join's inner loop: adding up survivors in bit-sliced counters.
//!
//! ```text
//! for each run length, and each run of that length:
//!     look up the survivors of each probe
//!     add them to the group's counter through a tree of full adders
//!     note any carry out of the top plane
//! ```
//!
//! Each length has straight-line code of its own, so a sweep has hardly a branch to miss.
#![allow(unsafe_code)]
#![expect(clippy::needless_range_loop, reason = "plain loops over parts unroll into registers")]

use super::stream::{LONGEST_RUN, Probe, Stream};
use crate::count::colour::leaf::table::{Entries, Table};
use crate::simd::{Backend, Block, Length, Vector, with_known};

/// Bits in each lane's counter.
pub(super) const PLANES: usize = 4;
// A run adds at most 2^PLANES to a lane, so it carries out at most once.
const _: () = assert!(LONGEST_RUN == 1 << PLANES);

/// A count for each of 512 lanes: plane `i` has their bits of value 2^i.
pub(super) type Counter = [Block; PLANES];

/// The lanes of one group's counter that passed 2^[`PLANES`] and started again.
pub(super) struct Carry {
    pub(super) lanes: Block,
    pub(super) group: usize,
}

/// What a sweep reads and writes.
pub(super) struct Sweep<'a> {
    pub(super) table: &'a Table,
    pub(super) stream: &'a Stream,
    /// One for each group of the stream.
    pub(super) counters: &'a mut [Counter],
    pub(super) carries: &'a mut Vec<Carry>,
}

impl Sweep<'_> {
    /// Adds the survivors of the filtered stream to the counters and carries.
    pub(super) fn run<B: Backend>(mut self, backend: B, lookups: usize) {
        assert_eq!(self.counters.len(), self.stream.groups());
        with_known!(lookups in [1 2 3 4] => {
            for len in 1..=LONGEST_RUN {
                with_known!(len in [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16] => self.runs(backend, lookups, len));
            }
        });
    }

    #[inline(always)]
    fn runs<B: Backend>(&mut self, backend: B, lookups: impl Length, len: impl Length) {
        let (runs, probes) = self.stream.runs(len.get());
        self.carries.reserve(runs.len());
        let (carries, counters) = (self.carries.as_mut_ptr(), self.counters.as_mut_ptr());
        let (mut carried, entries) = (self.carries.len(), self.table.entries());
        let (groups, room) = (self.counters.len(), self.carries.capacity());
        carried = backend.enable(
            #[inline(always)]
            move || {
                for run in runs {
                    let group = usize::from(run.group);
                    debug_assert!(run.start as usize + len.get() <= probes.len() && group < groups);
                    // SAFETY: a run lies within the stream's probes and belongs to one of its
                    // groups, each of which has a counter.
                    let (probes, counter) = unsafe {
                        (
                            std::slice::from_raw_parts(
                                probes.as_ptr().add(run.start as usize),
                                len.get(),
                            ),
                            &mut *counters.add(group),
                        )
                    };
                    let adder = Adder { backend, entries, probes, lookups };
                    let carry = adder.add_to(counter);
                    let mut any = carry[0];
                    for part in 1..B::PARTS {
                        any = any | carry[part];
                    }
                    if !any.is_zero() {
                        let mut lanes = Block::ZERO;
                        for part in 0..B::PARTS {
                            carry[part].store_part(&mut lanes, part);
                        }
                        debug_assert!(carried < room);
                        // SAFETY: room was reserved for a carry from every run.
                        unsafe { carries.add(carried).write(Carry { lanes, group }) };
                        carried += 1;
                    }
                }
                carried
            },
        );
        // SAFETY: every carry up to there was written.
        unsafe { self.carries.set_len(carried) };
    }
}

/// A block in registers. Only the first `B::PARTS` are used.
type Registers<B> = [<B as Backend>::Vector; 4];

/// The adder tree for one run. Each level takes the number of its first probe, which is a
/// constant once inlined, and gives its carry; what lies past the run's end folds away.
#[derive(Clone, Copy)]
struct Adder<'a, B, L> {
    backend: B,
    entries: &'a Entries,
    probes: &'a [Probe],
    lookups: L,
}

impl<B: Backend, L: Length> Adder<'_, B, L> {
    #[inline(always)]
    fn add_to(self, counter: &mut Counter) -> Registers<B> {
        let mut planes = [None; PLANES];
        let carries = [self.eights(0, counter, &mut planes), self.eights(8, counter, &mut planes)];
        self.add(3, 0, carries, counter, &mut planes)
    }

    #[inline(always)]
    fn eights(self, first: usize, counter: &mut Counter, planes: &mut Held<B>) -> Registers<B> {
        let carries = [self.fours(first, counter, planes), self.fours(first + 4, counter, planes)];
        self.add(2, first, carries, counter, planes)
    }

    #[inline(always)]
    fn fours(self, first: usize, counter: &mut Counter, planes: &mut Held<B>) -> Registers<B> {
        let carries = [self.twos(first, counter, planes), self.twos(first + 2, counter, planes)];
        self.add(1, first, carries, counter, planes)
    }

    #[inline(always)]
    fn twos(self, first: usize, counter: &mut Counter, planes: &mut Held<B>) -> Registers<B> {
        self.add(0, first, [self.survivors(first), self.survivors(first + 1)], counter, planes)
    }

    /// Adds two inputs to a plane, which is loaded at its first use and stored after its last.
    #[inline(always)]
    fn add(
        self,
        plane: usize,
        first: usize,
        [a, b]: [Registers<B>; 2],
        counter: &mut Counter,
        planes: &mut Held<B>,
    ) -> Registers<B> {
        let (mut carry, len) = ([self.backend.splat(0); 4], self.probes.len());
        if first >= len {
            return carry;
        }
        let mut sum = carry;
        for part in 0..B::PARTS {
            let bits = match planes[plane] {
                Some(held) => held[part],
                None => self.backend.part(&counter[plane], part),
            };
            (sum[part], carry[part]) = if first + (1 << plane) < len {
                bits.full_add(a[part], b[part])
            } else {
                (bits ^ a[part], bits & a[part])
            };
            if first + (2 << plane) >= len {
                sum[part].store_part(&mut counter[plane], part);
            }
        }
        planes[plane] = Some(sum);
        carry
    }

    #[inline(always)]
    fn survivors(self, probe: usize) -> Registers<B> {
        let mut survivors = [self.backend.splat(u64::MAX); 4];
        let Some(probe) = self.probes.get(probe) else { return survivors };
        for lookup in 0..self.lookups.get() {
            let entry = probe.entry(lookup, self.entries);
            for part in 0..B::PARTS {
                survivors[part] = survivors[part] & self.backend.part(entry, part);
            }
        }
        survivors
    }
}

/// The planes of a counter that are in registers.
type Held<B> = [Option<Registers<B>>; PLANES];
