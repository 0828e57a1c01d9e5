//! Chooses the bytes of the layers that hold each group of a block.
//!
//! The largest group is about three times the average, so if every lane had enough layers for the
//! largest, the layers would be mostly empty. Instead, each group has its own byte in the first few
//! layers, and a large group also borrows bytes of some spare layers. Shuffles move the counts of
//! the borrowed bytes back to the group's lane.
//!
//! ```text
//! lane           a b c d
//! own layer      a b c d
//! spare layer    a a a c    a borrows three bytes, and c borrows one
//! ```
#![expect(clippy::needless_range_loop, reason = "the compiler vectorises indexed loops over lanes")]

use crate::simd::{Backend, LANE128_BYTES, NO_BYTE, Vector, WIDEST};

/// The number of placements in one byte of a layer. The last of a layout's own layers, or of its
/// spare layers, may use only half of them.
pub(super) const SLOTS: usize = 8;
/// The most lanes in a block.
pub(super) const MAX_LANES: usize = WIDEST;
/// The most layers in any layout.
pub(super) const MAX_LAYERS: usize = 5;
/// The most bytes that a group borrows. Each costs one shuffle for every tail.
pub(super) const MAX_SHUFFLES: usize = 4;
/// A group size that no layout holds. Sizes are capped at it, which leaves the high bit of their
/// bytes free for comparisons.
const TOO_LARGE: usize = 127;

/// The numbers of own and spare layers that a block is transposed into.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The placements that one byte position holds in all the own layers together.
    pub(super) own: usize,
    /// The placements that one byte position holds in all the spare layers together.
    pub(super) spare: usize,
    /// The most spare bytes that a group may borrow.
    pub(super) shuffles: usize,
}

const fn layout(own: usize, spare: usize, shuffles: usize) -> Layout {
    assert!(own.div_ceil(SLOTS) + spare.div_ceil(SLOTS) <= MAX_LAYERS && shuffles <= MAX_SHUFFLES);
    assert!(own + shuffles * spare < TOO_LARGE);
    Layout { own, spare, shuffles }
}

/// The layouts, cheapest first. The inner loop is compiled for each, so the list has only the few
/// that serve n = 17 to 23 best.
pub(super) const LAYOUTS: [Layout; 6] = [
    layout(4, 0, 0),
    layout(8, 0, 0),
    layout(4, 8, 3),
    layout(8, 8, 3),
    layout(16, 8, 4),
    layout(20, 16, 4),
];

impl Layout {
    /// Returns the most placements that one lane can have.
    #[inline(always)]
    pub(super) fn largest_group(self) -> usize {
        self.own + self.shuffles * self.spare
    }
}

/// A range of a list of placements for each byte of a vector. The entries past [`MAX_LANES`] let
/// [`ByteRanges::assign_spare_bytes`] write a fixed number of entries at a time.
#[derive(Clone, Copy)]
pub(super) struct ByteRanges {
    pub(super) starts: [u32; MAX_LANES + MAX_SHUFFLES],
    pub(super) ends: [u32; MAX_LANES + MAX_SHUFFLES],
}

/// An assignment of a layout's spare bytes to the groups. The inner loop loads the shuffles for
/// every tail, so they are aligned to a cache line.
#[repr(C, align(64))]
pub(super) struct SpareBytes {
    /// For each shuffle and lane, the index of a borrowed byte within the same 128-bit lane of the
    /// vector, or at least [`NO_BYTE`] if there is none.
    pub(super) shuffles: [[u8; MAX_LANES]; MAX_SHUFFLES],
    /// The placements from which each spare byte takes its share.
    pub(super) ranges: ByteRanges,
}

impl Default for ByteRanges {
    fn default() -> Self {
        Self { starts: [0; _], ends: [0; _] }
    }
}

impl Default for SpareBytes {
    fn default() -> Self {
        Self { ranges: ByteRanges::default(), shuffles: [[NO_BYTE; _]; _] }
    }
}

impl ByteRanges {
    /// Returns the index in [`LAYOUTS`] of the cheapest layout that holds every group, if any does.
    #[inline(always)]
    pub(super) fn cheapest_layout<B: Backend>(&self, backend: B) -> Option<usize> {
        let sizes = self.sizes(backend);
        for (number, &layout) in LAYOUTS.iter().enumerate() {
            let wanted = running_totals(backend, spare_bytes_needed(backend, sizes, layout));
            let too_many = above(backend, sizes, layout.largest_group())
                | above(backend, wanted, LANE128_BYTES);
            if too_many.zero_mask_u32().count_ones() as usize == B::U32S {
                return Some(number);
            }
        }
        None
    }

    /// Assigns the spare bytes of `layout` to the groups that need them, until the bytes run out. A
    /// shuffle cannot cross a 128-bit lane, so a group borrows only from its own 128-bit lane.
    #[inline(always)]
    pub(super) fn assign_spare_bytes<B: Backend>(
        &self,
        backend: B,
        layout: Layout,
        spare: &mut SpareBytes,
    ) {
        let SpareBytes { ranges, shuffles } = spare;
        let wanted = spare_bytes_needed(backend, self.sizes(backend), layout);
        let first = running_totals(backend, wanted).sub_u64(wanted);
        for nth in 0..MAX_SHUFFLES {
            let index = first.add_bytes(splat_bytes(backend, nth as u8));
            let given =
                above(backend, wanted, nth).and_not(above(backend, index, LANE128_BYTES - 1));
            (index | given ^ splat_bytes(backend, NO_BYTE)).store(&mut shuffles[nth]);
        }

        let mut firsts = [0u8; MAX_LANES];
        first.store(&mut firsts);
        let offsets: [u32; MAX_SHUFFLES] =
            std::array::from_fn(|nth| (layout.own + nth * layout.spare) as u32);
        ranges.ends[..B::BYTES].fill(0);
        for lane in 0..B::BYTES {
            // Entries past this lane's share are overwritten later, or no shuffle selects them.
            let first =
                lane / LANE128_BYTES * LANE128_BYTES + usize::from(firsts[lane]).min(LANE128_BYTES);
            ranges.starts[first..][..MAX_SHUFFLES]
                .copy_from_slice(&offsets.map(|offset| self.starts[lane] + offset));
            ranges.ends[first..][..MAX_SHUFFLES].fill(self.ends[lane]);
        }
    }

    /// Removes from each range the placements that `layout` holds with this assignment of `spare`.
    pub(super) fn advance<B: Backend>(&mut self, layout: Layout, spare: &SpareBytes) {
        for lane in 0..B::BYTES {
            let bytes = spare.shuffles.iter().filter(|indices| indices[lane] < NO_BYTE).count();
            let taken = layout.own + bytes * layout.spare;
            self.starts[lane] = self.ends[lane].min(self.starts[lane] + taken as u32);
        }
    }

    /// Returns the size of each group in its byte, capped at [`TOO_LARGE`].
    #[inline(always)]
    fn sizes<B: Backend>(&self, backend: B) -> B::Vector {
        let mut sizes = [0; MAX_LANES];
        for lane in 0..B::BYTES {
            sizes[lane] = (self.ends[lane] - self.starts[lane]).min(TOO_LARGE as u32) as u8;
        }
        backend.load(&sizes)
    }
}

#[inline(always)]
fn splat_bytes<B: Backend>(backend: B, byte: u8) -> B::Vector {
    backend.splat_u64(u64::from_ne_bytes([byte; 8]))
}

/// Returns 0x80 in each byte that is above `limit`, and zero in the others. No byte may be above
/// [`TOO_LARGE`].
#[inline(always)]
fn above<B: Backend>(backend: B, bytes: B::Vector, limit: usize) -> B::Vector {
    bytes.add_bytes(splat_bytes(backend, (TOO_LARGE - limit) as u8)) & splat_bytes(backend, 0x80)
}

/// Returns the number of spare bytes that each group needs, up to the most that `layout` allows.
#[inline(always)]
fn spare_bytes_needed<B: Backend>(backend: B, sizes: B::Vector, layout: Layout) -> B::Vector {
    let mut wanted = backend.splat(0);
    for nth in 0..layout.shuffles {
        let needs_more = above(backend, sizes, layout.own + nth * layout.spare);
        wanted = wanted.add_bytes(needs_more.shr_u64(7));
    }
    wanted
}

/// Returns the running totals of `bytes`, inclusive, which start afresh in each 128-bit lane.
#[inline(always)]
fn running_totals<B: Backend>(backend: B, mut bytes: B::Vector) -> B::Vector {
    /// Returns the shuffle that moves each byte up by `distance` within its 128-bit lane.
    const fn from_before(distance: usize) -> [u8; MAX_LANES] {
        let mut indices = [NO_BYTE; MAX_LANES];
        let mut byte = 0;
        while byte < MAX_LANES {
            if byte % LANE128_BYTES >= distance {
                indices[byte] = (byte % LANE128_BYTES - distance) as u8;
            }
            byte += 1;
        }
        indices
    }
    for indices in &const { [from_before(1), from_before(2), from_before(4), from_before(8)] } {
        bytes = bytes.add_bytes(bytes.shuffle_bytes(backend.load(indices)));
    }
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::{InstructionSet, Kernel};
    use crate::testing::seeded;

    /// A kernel that lays out groups of these sizes, and checks that each lane gets each of its own
    /// placements once.
    struct LayOut<'a>(&'a [u32]);

    impl Kernel for LayOut<'_> {
        type Output = ();

        fn run<B: Backend>(self, backend: B) {
            let mut groups = ByteRanges::default();
            let mut spare = SpareBytes::default();
            let mut next = 0;
            for (lane, size) in self.0[..B::BYTES].iter().enumerate() {
                groups.starts[lane] = next;
                groups.ends[lane] = next + size;
                next += size + 1;
            }
            let first = |groups: &ByteRanges, byte: usize, slots: usize| {
                (groups.starts[byte]..groups.ends[byte]).take(slots)
            };
            let all = groups;
            let mut assigned = vec![Vec::new(); B::BYTES];
            loop {
                let cheapest = groups.cheapest_layout(backend);
                let layout = LAYOUTS[cheapest.unwrap_or(LAYOUTS.len() - 1)];
                groups.assign_spare_bytes(backend, layout, &mut spare);
                for (lane, assigned) in assigned.iter_mut().enumerate() {
                    assigned.extend(first(&groups, lane, layout.own));
                    let indices = spare.shuffles[..layout.shuffles].iter().map(|all| all[lane]);
                    for index in indices.filter(|&index| index < NO_BYTE) {
                        assert!(usize::from(index) < LANE128_BYTES);
                        let byte = lane / LANE128_BYTES * LANE128_BYTES + usize::from(index);
                        assigned.extend(first(&spare.ranges, byte, layout.spare));
                    }
                }
                if cheapest.is_some() {
                    break;
                }
                groups.advance::<B>(layout, &spare);
            }
            for (lane, assigned) in assigned.into_iter().enumerate() {
                assert_eq!(assigned, Vec::from_iter(all.starts[lane]..all.ends[lane]));
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_placement_reaches_its_own_lane_once(
            sizes in prop::collection::vec(0..1000u32, MAX_LANES),
            largest in prop_oneof![1..40u32, 1..400u32],
            skew in 1..5u32,
        ) {
            let skewed = |&size: &u32| (f64::from(size) / 999.0).powi(skew as i32);
            let sizes: Vec<u32> =
                sizes.iter().map(|size| (skewed(size) * f64::from(largest)) as u32).collect();
            for instruction_set in InstructionSet::for_tests() {
                instruction_set.dispatch(LayOut(&sizes));
            }
        }
    }
}
