//! The sizes at which a device's work is cut. No count depends on them, and tests lower them so that small
//! boards take the branches of large ones.

use std::time::Duration;

use super::abi::{LARGEST_ARENA, MOST_COUNTS, MOST_LANES, MOST_TABLE_WORDS, WARP};
use crate::gpu::Found;

/// The least memory that is worth counting with.
pub(super) const LEAST_BYTES: u64 = 1 << 30;
/// More memory than this would only make launches that are too long.
const MOST_BYTES: u64 = 20 << 30;
/// The most that is taken of memory that the CPU's threads need too.
const MOST_SHARED_BYTES: u64 = 3 << 30;

/// Every such size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// Placements in the arena. More make larger windows, and so fewer launches.
    pub(super) arena: u32,
    /// Counts of each colour. More make larger slabs and longer stretches.
    pub(super) counts: u32,
    /// Words for the lattices. With more, they are copied to the device less often.
    pub(super) table_words: u32,
    /// Words for a slab's plan at first. The buffer grows if one needs more.
    pub(super) plan_words: u32,
    /// How long a launch should take. A desktop's watchdog allows a hundred times as long.
    pub(super) launch_time: Duration,
    /// The most launches before a report. An overflow wastes a few times so many.
    pub(super) batch: usize,
    /// A list first gets room for this many times its expected length,
    pub(super) list_margin: f64,
    /// and for so many more placements. More waste the arena, and with fewer more lists are made twice.
    pub(super) list_spare: u32,
    /// A window is chosen to fit this many times over. With less, more windows are made twice.
    pub(super) window_margin: f64,
    /// The most own rows of a leaf, and its most lanes. A pass with more has several leaves.
    pub(super) leaf_rows: u32,
    pub(super) leaf_lanes: usize,
    /// The most that a count of the matrices may be.
    pub(super) largest_count: u32,
}

impl Limits {
    /// The limits to try on a device, the largest first. The rest of its memory is for a desktop and the driver.
    pub(super) fn choices(found: &Found) -> Vec<Self> {
        let most = if found.shares_memory { MOST_SHARED_BYTES } else { MOST_BYTES };
        let first = (found.gpu.memory_bytes / 10 * 7).min(most);
        let budgets = std::iter::successors(Some(first), |bytes| Some(bytes / 3 * 2));
        budgets
            .take_while(|&bytes| bytes >= LEAST_BYTES)
            .map(|bytes| Self::new(bytes, found.largest_buffer))
            .collect()
    }

    /// The limits that use about so many `bytes`, with no buffer above `largest_buffer`.
    pub(super) fn new(bytes: u64, largest_buffer: u64) -> Self {
        let tables = (bytes / 10).min(largest_buffer);
        let plan = (bytes / 100).min(largest_buffer);
        let each = ((bytes - tables - plan) / 3).min(largest_buffer);
        let at_most = |wanted: u64, most: u32| wanted.min(most.into()) as u32;
        Self {
            arena: at_most(each / 8, LARGEST_ARENA),
            counts: at_most(each / 4, MOST_COUNTS),
            table_words: at_most(tables / 4, MOST_TABLE_WORDS),
            plan_words: at_most(plan / 4, u32::MAX),
            launch_time: Duration::from_millis(20),
            batch: 128,
            list_margin: 2.0,
            list_spare: 24,
            window_margin: 2.0,
            leaf_rows: WARP,
            leaf_lanes: MOST_LANES,
            largest_count: u32::MAX,
        }
    }
}
