//! The thresholds at which the small-board join divides its work or changes its strategy. No count
//! depends on them, and tests change them so that small boards take the branches of large ones.

/// The tuning parameters of the small-board join.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Limits {
    /// The number of lanes in a slab. More lanes share the cost of a batch, but need more cache.
    pub(super) slab_lanes: usize,
    /// The number of tails at which a batch is full. A longer batch uses each block for longer
    /// while the block is in the cache, but is itself read from a slower cache.
    pub(super) batch_tails: usize,
    /// The fewest tails per head at which tails have three queens. Below it they have four, so that
    /// more tails share the cost of a head's layers, but the shorter head needs more layers.
    pub(super) fewest_tails: usize,
    /// The number of layouts that are used. A block that is too large for the last of them is
    /// counted in several rounds.
    pub(super) layouts: usize,
    /// The sparse sum is tried if the heavy colour has at least this many more queens than the
    /// light colour.
    pub(super) sparse_lead: u32,
    /// The cost of one compatible pair in the sparse sum, where the dense loop's cost for one tail
    /// and one block is 1.
    pub(super) pair_cost: usize,
    /// The most tails whose products are added up in 32 bits before the sums are widened.
    pub(super) tails_per_sum: usize,
    /// The largest weighted count of the light colour. A tile that may have a larger count is left
    /// to the core join.
    pub(super) largest_entry: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            slab_lanes: 512,
            batch_tails: 1 << 20,
            fewest_tails: 250,
            layouts: super::layout::LAYOUTS.len(),
            sparse_lead: 4,
            pair_cost: 2,
            tails_per_sum: 1024,
            largest_entry: i16::MAX as u16,
        }
    }
}
