//! What the host and the kernels must agree on. The kernels' sources say what each field means, and bound it.

use std::ffi::CStr;

use bytemuck::{Pod, Zeroable};

use crate::gpu::REPORT_WORDS;

/// The kernels, in OpenCL C.
pub(super) const SOURCE: &str = concat!(
    include_str!("kernels/warp.cl"),
    include_str!("kernels/status.cl"),
    include_str!("kernels/lists.cl"),
    include_str!("kernels/grow.cl"),
    include_str!("kernels/finish.cl"),
    include_str!("kernels/multiply.cl"),
);

/// The threads of a work-group of `grow` and `finish`.
pub(super) const WARP: u32 = 32;
/// The threads of a work-group of `clear` and `multiply`.
pub(super) const GROUP: u32 = 256;
/// The sets U that a thread of `multiply` takes.
pub(super) const SETS_PER_THREAD: u32 = 32;
/// The most stripes of a window.
pub(super) const STRIPES: u32 = 16;
/// The most placements of a stripe.
pub(super) const LONGEST_STRIPE: u32 = 1 << 26;
/// The most placements of the arena.
pub(super) const LARGEST_ARENA: u32 = 1 << 30;
/// The most counts of one colour.
pub(super) const MOST_COUNTS: u32 = 1 << 31;
/// The most words of the tables, so that a place in them leaves five bits of a word free.
pub(super) const MOST_TABLE_WORDS: u32 = 1 << 27;
/// The most work-groups along the second dimension of a launch.
pub(super) const MOST_NODES: usize = 65_535;
/// The most free columns of a set of cores.
pub(super) const MOST_FREE_COLUMNS: u32 = 16;
/// The most own rows of a leaf, times its free columns.
pub(super) const SQUARES: u32 = 256;
/// The most lanes of a leaf.
pub(super) const MOST_LANES: usize = 255;
/// The most that the weights of a set U, of two row sets and of a set V may be.
pub(super) const MOST_WEIGHTS: [u32; 3] = [1 << 8, 1 << 9, 1 << 4];
/// The whole of a parent, as [`Room::part_end`].
pub(super) const WHOLE_PART: u32 = 1 << 31;

/// The arena starts with the placement that has no queen, and then the span of the list with just that. Lists
/// start after the padding.
pub(super) const ARENA_START: [[u32; 2]; 4] = [[0, 0], [0, 1], [0, 0], [0, 0]];
/// Where that span is, which is the parent of every tree.
pub(super) const ROOT_SPAN: u32 = 1;

/// The words of the kernels' `Status`.
pub(super) const STATUS_WORDS: usize = 32 + 2 * STRIPES as usize * 32;
/// The first of those are the slab's sum.
pub(super) const SUM_WORDS: usize = 4;

/// The bits of [`Report::faults`].
pub(super) const FAULT_SPLIT_WARP: u32 = 1;
pub(super) const FAULT_LONG_LIST: u32 = 2;
pub(super) const FAULT_LARGE_COUNT: u32 = 4;

/// The kernels, by number.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Grow,
    Finish,
    Clear,
    Multiply,
}

/// Their names, in that order.
pub(super) const KERNEL_NAMES: [&CStr; 4] = [c"grow", c"finish", c"clear", c"multiply"];

/// The buffers, by number.
#[derive(Clone, Copy)]
pub(super) enum Buffer {
    Status,
    /// A slab's trees, columns and terms.
    Plan,
    /// The lattices.
    Tables,
    /// The lists and their spans.
    Arena,
    HeavyCounts,
    LightCounts,
}

impl Buffer {
    /// The counts of each colour.
    pub(super) const COUNTS: [Self; 2] = [Self::HeavyCounts, Self::LightCounts];
}

/// What the kernels' `quotient` multiplies by, to divide by `divisor`.
pub(super) fn over(divisor: u32) -> u32 {
    (1 << 20) / divisor + 1
}

/// The start of the kernels' `Status`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Report {
    sum: [u32; SUM_WORDS],
    overflowed: [u32; 2],
    pub(super) faults: u32,
    padding: u32,
}

impl Report {
    pub(super) fn new(words: [u32; REPORT_WORDS]) -> Self {
        bytemuck::cast(words)
    }

    pub(super) fn sum(&self) -> u128 {
        self.sum.iter().rev().fold(0, |sum, &word| sum << 32 | u128::from(word))
    }

    /// The number of the window that ran out of room, if one did.
    pub(super) fn overflowed(&self) -> Option<u32> {
        self.overflowed.into_iter().find(|&window| window != 0)
    }
}

/// As in `lists.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) parent: u32,
    pub(super) row: u32,
    pub(super) central_moment: u32,
    pub(super) first_slot: u32,
    pub(super) lanes: u32,
    pub(super) over_lanes: u32,
    pub(super) rows: u32,
    pub(super) first_row: u32,
}

/// As in `lists.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Window {
    pub(super) nodes: u32,
    pub(super) least_central_moment: u32,
    pub(super) first_parent: u32,
    pub(super) parent_spans: u32,
    pub(super) parent_lists: u32,
    pub(super) parents: u32,
    pub(super) parent_table: u32,
    pub(super) columns: u32,
    pub(super) first_list: u32,
    pub(super) end_list: u32,
    pub(super) lists_per_warp: u32,
    pub(super) parity: u32,
}

/// As in `grow.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Room {
    pub(super) number: u32,
    pub(super) spans: u32,
    pub(super) lists: u32,
    pub(super) stripes: u32,
    pub(super) stripe_length: u32,
    pub(super) stripe_mask: u32,
    pub(super) counters: u32,
    pub(super) guess: u32,
    pub(super) spare: u32,
    pub(super) part_start: u32,
    pub(super) part_end: u32,
    pub(super) longest_list: u32,
}

/// As in `finish.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Matrices {
    pub(super) endings: u32,
    pub(super) lines: u32,
}

/// As in `multiply.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Clearing {
    pub(super) first_count: u32,
    pub(super) end_count: u32,
    pub(super) parity: u32,
}

/// As in `multiply.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Term {
    pub(super) heavy_slot: u32,
    pub(super) light_slot: u32,
    pub(super) lanes: u32,
    pub(super) weight: u32,
}

/// As in `multiply.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Product {
    pub(super) terms: u32,
    pub(super) term_count: u32,
    pub(super) first_set: u32,
    pub(super) end_set: u32,
    pub(super) heavy_entries: u32,
    pub(super) light_entries: u32,
    pub(super) heavy_lines: u32,
    pub(super) light_lines: u32,
    pub(super) weight: u32,
    pub(super) parity: u32,
}
