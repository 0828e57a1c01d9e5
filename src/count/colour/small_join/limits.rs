//! The sizes at which the small-board join cuts its work. No count depends on them, and
//! tests lower them so that small boards take the branches of large ones.

/// Every such size.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Limits {
    /// Lanes of a slab. More share a batch, but crowd the cache.
    pub(in crate::count::colour) slab_lanes: usize,
    /// Probes after which a batch is closed. A longer one keeps each block of lanes in the cache for longer,
    /// but is itself read from further away.
    pub(in crate::count::colour) batch: usize,
    /// The fewest probes for each prefix with suffixes of three queens. With fewer, the suffixes take
    /// a fourth: that shares the layers' cost, but needs more layers.
    pub(in crate::count::colour) fewest_probes: usize,
    /// How many of the layouts are used. What the last cannot hold takes a further sweep.
    pub(in crate::count::colour) layouts: usize,
    /// The packed ending is tried where the heavy colour has at least this many more queens than
    /// the light one.
    pub(in crate::count::colour) packed_lead: u32,
    /// What a peaceful pair costs that ending, as a number of probes of the lanes ending.
    pub(in crate::count::colour) pair_cost: usize,
    /// How many probes' products are added up in 32 bits before the sums are widened.
    pub(in crate::count::colour) summed: usize,
    /// The greatest entry that the heavy colour is summed against. A greater one leaves the tile to the core join.
    pub(in crate::count::colour) entry: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            slab_lanes: 512,
            batch: 1 << 20,

            fewest_probes: 250,
            layouts: super::layout::LAYOUTS.len(),
            packed_lead: 4,
            pair_cost: 2,
            summed: 1024,
            entry: i16::MAX as u16,
        }
    }
}
