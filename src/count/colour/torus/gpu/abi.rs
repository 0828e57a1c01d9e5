//! The constants and structs on which the host and the kernels must agree.
//!
//! Each struct mirrors the struct of the same name in `kernels/`, where its fields are documented
//! and bounded.

use std::ffi::CStr;

use bytemuck::{Pod, Zeroable};

use crate::gpu::REPORT_WORDS;

/// The source of the kernels, in OpenCL C.
pub(super) const SOURCE: &str = concat!(
    include_str!("kernels/warp.cl"),
    include_str!("kernels/status.cl"),
    include_str!("kernels/lists.cl"),
    include_str!("kernels/grow.cl"),
    include_str!("kernels/finish.cl"),
    include_str!("kernels/multiply.cl"),
);

/// The number of threads in a work-group of `grow` or `finish`.
pub(super) const WARP: u32 = 32;
/// The number of threads in a work-group of `clear` or `multiply`.
pub(super) const WORK_GROUP: u32 = 256;
/// The number of sets U that one thread of `multiply` takes.
pub(super) const SETS_PER_THREAD: u32 = 32;
/// The number of pools of a large window. A small window has one pool.
pub(super) const POOLS: u32 = 16;
/// The maximum number of placements in a pool.
pub(super) const MAX_POOL_LENGTH: u32 = 1 << 26;
/// The maximum number of placements in the arena.
pub(super) const MAX_ARENA: u32 = 1 << 30;
/// The maximum number of counts of one colour.
pub(super) const MAX_COUNTS: u32 = 1 << 31;
/// The maximum number of words in the tables buffer, so that an offset into it fits in 27 bits.
pub(super) const MAX_TABLE_WORDS: u32 = 1 << 27;
/// The maximum number of nodes in a window, which is the limit on the number of work-groups along
/// the second dimension of a launch.
pub(super) const MAX_NODES: usize = 65_535;
/// The maximum number of columns that a list of cores leaves free for the last two queens.
pub(super) const MAX_FREE_COLUMNS: u32 = 16;
/// The maximum product of a leaf's distinct lane rows and a list's free columns.
pub(super) const MAX_SQUARES: u32 = 256;
/// The maximum number of lanes in a leaf.
pub(super) const MAX_LANES: usize = 255;
/// The maximum weight of a set U.
pub(super) const MAX_U_WEIGHT: u32 = 1 << 8;
/// The maximum weight of a row pair.
pub(super) const MAX_ROWS_WEIGHT: u32 = 1 << 9;
/// The maximum weight of a set V.
pub(super) const MAX_V_WEIGHT: u32 = 1 << 4;
/// The value of [`Output::part_end`] that stands for the end of a parent list.
pub(super) const WHOLE_PART: u32 = 1 << 31;

/// The fixed start of the arena: the empty placement, the extent of a list that holds only that
/// placement, and padding up to a 32-byte sector.
pub(super) const ARENA_START: [[u32; 2]; 4] = [[0, 0], [0, 1], [0, 0], [0, 0]];
/// The offset of the extent in [`ARENA_START`]. Its list is the root of every tree.
pub(super) const ROOT_EXTENT: u32 = 1;

/// The size of the kernels' `Status`, in words.
pub(super) const STATUS_WORDS: usize = 32 + 2 * POOLS as usize * 32;
/// The size of the slab's sum, which is the first field of `Status`, in words.
pub(super) const SUM_WORDS: usize = 4;

/// The bit of [`Report::errors`] for a work-group that spans several subgroups.
pub(super) const ERROR_SPLIT_WARP: u32 = 1;
/// The bit of [`Report::errors`] for a list that is so long that a count could wrap.
pub(super) const ERROR_LONG_LIST: u32 = 2;
/// The bit of [`Report::errors`] for a count that is too large to be multiplied.
pub(super) const ERROR_LARGE_COUNT: u32 = 4;

/// The kernels. Each one's discriminant is its index in [`KERNEL_NAMES`].
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Grow,
    Finish,
    Clear,
    Multiply,
}

/// The names of the kernels in [`SOURCE`].
pub(super) const KERNEL_NAMES: [&CStr; 4] = [c"grow", c"finish", c"clear", c"multiply"];

/// The device's buffers. Each one's discriminant is its index in the queue.
#[derive(Clone, Copy)]
pub(super) enum Buffer {
    Status,
    /// A slab's trees, columns and terms.
    Job,
    /// The lattices.
    Tables,
    /// The lists and their extents.
    Arena,
    HeavyCounts,
    LightCounts,
}

impl Buffer {
    /// The buffers of counts, indexed by colour.
    pub(super) const COUNTS: [Self; 2] = [Self::HeavyCounts, Self::LightCounts];
}

/// Returns the factor by which the kernels' `quotient` multiplies in order to divide by `divisor`.
pub(super) fn reciprocal(divisor: u32) -> u32 {
    (1 << 20) / divisor + 1
}

/// The first words of the kernels' `Status`, which the host reads after each batch of launches.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Report {
    sum: [u32; SUM_WORDS],
    overflowed: [u32; 2],
    pub(super) errors: u32,
    padding: u32,
}

impl Report {
    pub(super) fn new(words: [u32; REPORT_WORDS]) -> Self {
        bytemuck::cast(words)
    }

    /// Returns the slab's sum so far.
    pub(super) fn sum(&self) -> u128 {
        self.sum.iter().rev().fold(0, |sum, &word| sum << 32 | u128::from(word))
    }

    /// Returns the number of the window that ran out of memory, if there is one.
    pub(super) fn overflowed(&self) -> Option<u32> {
        self.overflowed.into_iter().find(|&window| window != 0)
    }
}

/// A node of a tree of rows. See `lists.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) parent: u32,
    pub(super) row: u32,
    pub(super) central_moment: u32,
    pub(super) first_slot: u32,
    pub(super) lanes: u32,
    pub(super) lanes_reciprocal: u32,
    pub(super) row_count: u32,
    pub(super) rows_start: u32,
}

/// The nodes and lists that one launch of `grow` or `finish` makes. See `lists.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Window {
    pub(super) nodes: u32,
    pub(super) least_central_moment: u32,
    pub(super) first_parent: u32,
    pub(super) parent_extents: u32,
    pub(super) parent_lists: u32,
    pub(super) parents: u32,
    pub(super) parent_table: u32,
    pub(super) columns: u32,
    pub(super) first_list: u32,
    pub(super) end_list: u32,
    pub(super) lists_per_warp: u32,
    pub(super) overflow_index: u32,
}

/// Where `grow` stores the lists of a window. See `grow.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Output {
    pub(super) window_number: u32,
    pub(super) extents: u32,
    pub(super) lists_per_node: u32,
    pub(super) pools_start: u32,
    pub(super) pool_length: u32,
    pub(super) pool_mask: u32,
    pub(super) counter_set: u32,
    pub(super) guess: u32,
    pub(super) spare: u32,
    pub(super) part_start: u32,
    pub(super) part_end: u32,
    pub(super) max_list_length: u32,
}

/// Where `finish` adds its counts. See `finish.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Matrices {
    pub(super) pair_tables: u32,
    pub(super) lines: u32,
}

/// The range of counts that one launch of `clear` zeroes. See `multiply.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Clearing {
    pub(super) first_count: u32,
    pub(super) end_count: u32,
    pub(super) overflow_index: u32,
}

/// A heavy lane and a light lane whose counts are to be multiplied. See `multiply.cl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Term {
    pub(super) heavy_slot: u32,
    pub(super) light_slot: u32,
    pub(super) lanes: u32,
    pub(super) weight: u32,
}

/// The products that one launch of `multiply` adds up. See `multiply.cl`.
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
    pub(super) overflow_index: u32,
}
