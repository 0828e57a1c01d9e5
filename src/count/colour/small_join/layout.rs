//! Choosing the bytes that each group of a block is laid out in.
//!
//! The largest group is about three times the average, so layers deep enough for it would be mostly
//! empty. A group instead has its *own* byte in a few layers, and a large one also borrows bytes of
//! some *spare* layers. Shuffles bring the counts of those bytes back to its lane.
//!
//! ```text
//! lanes    a b c d
//! own      a b c d    a fills its own byte and borrows three
//! spare    a a a c    c borrows one
//! ```
#![expect(clippy::needless_range_loop, reason = "plain loops over lanes become vector code")]

use crate::simd::{Backend, LANE128_BYTES, NO_BYTE, Vector, WIDEST};

/// Placements of one byte in a layer. The last own layer, or the last spare one, may have half.
pub(super) const SLOTS: usize = 8;
/// The most lanes in a block.
pub(super) const LANES: usize = WIDEST;
/// The most layers of any layout.
pub(super) const LAYERS: usize = 5;
/// The most bytes that a group borrows. Each costs every probe a shuffle.
pub(super) const SHUFFLES: usize = 4;
/// No layout holds a group of this size. So a size or a count leaves the high bit of its byte free.
const TOO_LARGE: usize = 127;

/// The layers of one sweep.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Placements in each byte of the own layers together, and of the spare ones.
    pub(super) own: usize,
    pub(super) spare: usize,
    /// How many spare bytes a group may borrow.
    pub(super) shuffles: usize,
}

const fn layout(own: usize, spare: usize, shuffles: usize) -> Layout {
    assert!(own.div_ceil(SLOTS) + spare.div_ceil(SLOTS) <= LAYERS && shuffles <= SHUFFLES);
    assert!(own + shuffles * spare < TOO_LARGE);
    Layout { own, spare, shuffles }
}

/// Cheapest first. Each is compiled by itself, so these are the few that serve n = 17 to 23 best.
pub(super) const LAYOUTS: [Layout; 6] = [
    layout(4, 0, 0),
    layout(8, 0, 0),
    layout(4, 8, 3),
    layout(8, 8, 3),
    layout(16, 8, 4),
    layout(20, 16, 4),
];

impl Layout {
    /// The most placements that one lane can have.
    #[inline(always)]
    pub(super) fn largest_group(self) -> usize {
        self.own + self.shuffles * self.spare
    }
}

/// For each byte of a vector, some placements of a list.
#[derive(Clone, Copy)]
pub(super) struct Groups {
    /// The entries past [`LANES`] let [`Groups::borrow`] write a fixed number at a time.
    pub(super) starts: [u32; LANES + SHUFFLES],
    pub(super) ends: [u32; LANES + SHUFFLES],
}

/// The spare bytes of a layout, shared out. Every probe loads the shuffles, so they start on a cache line,
/// wherever the stack has put them.
#[repr(C, align(64))]
pub(super) struct Borrowed {
    /// For each lane, the places of its spare bytes within its 128-bit lane of the vector.
    pub(super) shuffles: [[u8; LANES]; SHUFFLES],
    /// What each spare byte has.
    pub(super) groups: Groups,
}

impl Default for Groups {
    fn default() -> Self {
        Self { starts: [0; _], ends: [0; _] }
    }
}

impl Default for Borrowed {
    fn default() -> Self {
        Self { groups: Groups::default(), shuffles: [[NO_BYTE; _]; _] }
    }
}

impl Groups {
    /// The number of the quickest layout that holds every group, if any does.
    #[inline(always)]
    pub(super) fn quickest_layout<B: Backend>(&self, backend: B) -> Option<usize> {
        let sizes = self.sizes(backend);
        for (number, &layout) in LAYOUTS.iter().enumerate() {
            let wanted = running_totals(backend, spare_bytes(backend, sizes, layout));
            let too_many = above(backend, sizes, layout.largest_group())
                | above(backend, wanted, LANE128_BYTES);
            if too_many.zero_mask_u32().count_ones() as usize == B::U32S {
                return Some(number);
            }
        }
        None
    }

    /// Shares out the spare bytes of `layout`, as far as they go. A shuffle stays within a 128-bit lane of
    /// the vector, so each 128-bit lane has its own.
    #[inline(always)]
    pub(super) fn borrow<B: Backend>(&self, backend: B, layout: Layout, borrowed: &mut Borrowed) {
        let Borrowed { groups, shuffles } = borrowed;
        let wanted = spare_bytes(backend, self.sizes(backend), layout);
        let first = running_totals(backend, wanted).sub_u64(wanted);
        for nth in 0..SHUFFLES {
            let place = first.add_bytes(splat_bytes(backend, nth as u8));
            let given =
                above(backend, wanted, nth).and_not(above(backend, place, LANE128_BYTES - 1));
            (place | given ^ splat_bytes(backend, NO_BYTE)).store(&mut shuffles[nth]);
        }

        let mut firsts = [0u8; LANES];
        first.store(&mut firsts);
        let offsets: [u32; SHUFFLES] =
            std::array::from_fn(|nth| (layout.own + nth * layout.spare) as u32);
        groups.ends[..B::BYTES].fill(0);
        for lane in 0..B::BYTES {
            // What is written past this lane's bytes is overwritten, or reaches no lane.
            let first =
                lane / LANE128_BYTES * LANE128_BYTES + usize::from(firsts[lane]).min(LANE128_BYTES);
            groups.starts[first..][..SHUFFLES]
                .copy_from_slice(&offsets.map(|offset| self.starts[lane] + offset));
            groups.ends[first..][..SHUFFLES].fill(self.ends[lane]);
        }
    }

    /// Drops the placements that `layout` has taken, with the spare bytes that it `borrowed`.
    pub(super) fn advance<B: Backend>(&mut self, layout: Layout, borrowed: &Borrowed) {
        for lane in 0..B::BYTES {
            let bytes = borrowed.shuffles.iter().filter(|places| places[lane] < NO_BYTE).count();
            let taken = layout.own + bytes * layout.spare;
            self.starts[lane] = self.ends[lane].min(self.starts[lane] + taken as u32);
        }
    }

    /// The size of each group in its byte, or [`TOO_LARGE`].
    #[inline(always)]
    fn sizes<B: Backend>(&self, backend: B) -> B::Vector {
        let mut sizes = [0; LANES];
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

/// Sets the high bit of each byte that is above `limit`, and no other. None is above [`TOO_LARGE`].
#[inline(always)]
fn above<B: Backend>(backend: B, bytes: B::Vector, limit: usize) -> B::Vector {
    bytes.add_bytes(splat_bytes(backend, (TOO_LARGE - limit) as u8)) & splat_bytes(backend, 0x80)
}

/// How many spare bytes each group wants, up to the most that it may have.
#[inline(always)]
fn spare_bytes<B: Backend>(backend: B, sizes: B::Vector, layout: Layout) -> B::Vector {
    let mut wanted = backend.splat(0);
    for nth in 0..layout.shuffles {
        let needs_more = above(backend, sizes, layout.own + nth * layout.spare);
        wanted = wanted.add_bytes(needs_more.shr_u64(7));
    }
    wanted
}

/// Adds to each byte those before it in its 128-bit lane.
#[inline(always)]
fn running_totals<B: Backend>(backend: B, mut bytes: B::Vector) -> B::Vector {
    const fn from_before(distance: usize) -> [u8; LANES] {
        let (mut places, mut byte) = ([NO_BYTE; LANES], 0);
        while byte < LANES {
            if byte % LANE128_BYTES >= distance {
                places[byte] = (byte % LANE128_BYTES - distance) as u8;
            }
            byte += 1;
        }
        places
    }
    for places in &const { [from_before(1), from_before(2), from_before(4), from_before(8)] } {
        bytes = bytes.add_bytes(bytes.shuffle_bytes(backend.load(places)));
    }
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::{InstructionSet, Kernel};
    use crate::testing::seeded;

    /// Lays out groups of these sizes, and checks that each lane gets its own placements, once each.
    struct LayOut<'a>(&'a [u32]);

    impl Kernel for LayOut<'_> {
        type Output = ();

        fn run<B: Backend>(self, backend: B) {
            let (mut groups, mut borrowed, mut next) = (Groups::default(), Borrowed::default(), 0);
            for (lane, size) in self.0[..B::BYTES].iter().enumerate() {
                (groups.starts[lane], groups.ends[lane]) = (next, next + size);
                next += size + 1;
            }
            let first = |groups: &Groups, byte: usize, slots: usize| {
                (groups.starts[byte]..groups.ends[byte]).take(slots)
            };
            let (all, mut laid) = (groups, vec![Vec::new(); B::BYTES]);
            loop {
                let quickest = groups.quickest_layout(backend);
                let layout = LAYOUTS[quickest.unwrap_or(LAYOUTS.len() - 1)];
                groups.borrow(backend, layout, &mut borrowed);
                for (lane, laid) in laid.iter_mut().enumerate() {
                    laid.extend(first(&groups, lane, layout.own));
                    let places = borrowed.shuffles[..layout.shuffles].iter().map(|all| all[lane]);
                    for place in places.filter(|&place| place < NO_BYTE) {
                        assert!(usize::from(place) < LANE128_BYTES);
                        let byte = lane / LANE128_BYTES * LANE128_BYTES + usize::from(place);
                        laid.extend(first(&borrowed.groups, byte, layout.spare));
                    }
                }
                if quickest.is_some() {
                    break;
                }
                groups.advance::<B>(layout, &borrowed);
            }
            for (lane, laid) in laid.into_iter().enumerate() {
                assert_eq!(laid, Vec::from_iter(all.starts[lane]..all.ends[lane]));
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_placement_reaches_its_own_lane_once(
            sizes in prop::collection::vec(0..1000u32, LANES),
            largest in prop_oneof![1..40u32, 1..400u32],
            skew in 1..5u32,
        ) {
            let skewed = |&size: &u32| (f64::from(size) / 999.0).powi(skew as i32);
            let sizes: Vec<u32> =
                sizes.iter().map(|size| (skewed(size) * f64::from(largest)) as u32).collect();
            for path in InstructionSet::for_tests() {
                path.dispatch(LayOut(&sizes));
            }
        }
    }
}
