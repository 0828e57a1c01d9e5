//! The sizes at which a device's work is cut.
//!
//! No count depends on them. Tests lower them, so that small boards exercise the code that large
//! boards need.

use std::time::Duration;

use super::abi::{MAX_ARENA, MAX_COUNTS, MAX_LANES, MAX_TABLE_WORDS, WARP};
use crate::gpu::Found;

/// The least device memory with which it is worth counting.
pub(super) const MIN_BYTES: u64 = 1 << 30;
/// The most device memory to use. More would only make launches that are too long.
const MAX_BYTES: u64 = 20 << 30;
/// The most to use if the device shares the host's memory, which the CPU's threads also need.
const MAX_SHARED_BYTES: u64 = 3 << 30;

/// The sizes of a device's buffers, launches and leaves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The number of placements in the arena. More allow larger windows, and so fewer launches.
    pub(super) arena: u32,
    /// The number of counts of each colour. More allow larger slabs, and more cuts for each join.
    pub(super) counts: u32,
    /// The size of the tables buffer. With more words, lattices are copied to the device less
    /// often.
    pub(super) table_words: u32,
    /// The initial size of the job buffer, which grows if a job needs more.
    pub(super) job_words: u32,
    /// How long a launch should take. A desktop's watchdog allows a hundred times the default.
    pub(super) launch_time: Duration,
    /// The maximum number of launches between two reports. An overflow wastes a few batches.
    pub(super) batch: usize,
    /// A list is first allocated this multiple of its expected length, plus `list_spare`. Larger
    /// values waste the arena, and with smaller ones more lists are made twice.
    pub(super) list_margin: f64,
    /// The number of placements that are added to each list's first allocation.
    pub(super) list_spare: u32,
    /// A window is chosen so that this multiple of its expected size fits in its region. With a
    /// smaller margin, more windows are made twice.
    pub(super) window_margin: f64,
    /// The maximum number of distinct rows in a leaf's lanes. A pass with more gets several leaves.
    pub(super) leaf_rows: u32,
    /// The maximum number of lanes in a leaf. A pass with more gets several leaves.
    pub(super) leaf_lanes: usize,
    /// The largest count that a matrix may hold.
    pub(super) max_count: u32,
}

impl Limits {
    /// Returns the limits to try on the device `found`, from the most memory to the least. Even the
    /// first leaves some memory for a desktop and the driver.
    pub(super) fn choices(found: &Found) -> Vec<Self> {
        let most = if found.shares_memory { MAX_SHARED_BYTES } else { MAX_BYTES };
        let first = (found.gpu.memory_bytes / 10 * 7).min(most);
        let budgets = std::iter::successors(Some(first), |bytes| Some(bytes / 3 * 2));
        budgets
            .take_while(|&bytes| bytes >= MIN_BYTES)
            .map(|bytes| Self::new(bytes, found.largest_buffer))
            .collect()
    }

    /// Returns limits that use about `bytes` of memory, with no buffer above `largest_buffer`
    /// bytes.
    pub(super) fn new(bytes: u64, largest_buffer: u64) -> Self {
        let tables = (bytes / 10).min(largest_buffer);
        let job = (bytes / 100).min(largest_buffer);
        let each = ((bytes - tables - job) / 3).min(largest_buffer);
        let at_most = |wanted: u64, most: u32| wanted.min(most.into()) as u32;
        Self {
            arena: at_most(each / 8, MAX_ARENA),
            counts: at_most(each / 4, MAX_COUNTS),
            table_words: at_most(tables / 4, MAX_TABLE_WORDS),
            job_words: at_most(job / 4, u32::MAX),
            launch_time: Duration::from_millis(20),
            batch: 128,
            list_margin: 2.0,
            list_spare: 24,
            window_margin: 2.0,
            leaf_rows: WARP,
            leaf_lanes: MAX_LANES,
            max_count: u32::MAX,
        }
    }
}
