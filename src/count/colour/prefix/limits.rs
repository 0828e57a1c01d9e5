//! The sizes at which the prefix join cuts its work. No count depends on them, and
//! tests lower them so that small boards take the branches of large ones.

/// Every such size.
#[derive(Clone, Copy, Debug)]
pub(in crate::count::colour) struct Limits {
    /// Lanes of a slab. More share a batch, but crowd the cache.
    pub(in crate::count::colour) slab_lanes: usize,
    /// Probes after which a batch is closed. A long one comes back to each row of the matrix more
    /// often, but is itself read from further away.
    pub(in crate::count::colour) batch: usize,
    /// How many probes a sheaf must have for each extra placement that it filters. Fixing the
    /// columns of a prefix's first queens spares the cache, but repeats the first filters.
    pub(in crate::count::colour) probes_per_filtered: usize,
    /// The fewest probes for each prefix with suffixes of three queens, and of four. With fewer,
    /// the suffixes take one queen more: that shares the layers' cost, but needs more layers.
    pub(in crate::count::colour) fewest_probes: [usize; 2],
    /// The packed ending is tried where the heavy colour has at least this many more queens than
    /// the light one.
    pub(in crate::count::colour) packed_lead: u32,
    /// What a peaceful pair costs that ending, as a number of probes of the lanes ending.
    pub(in crate::count::colour) pair_cost: usize,
    /// How many probes' products are added up in 32 bits before the sums are widened.
    pub(in crate::count::colour) run: usize,
    /// The greatest entry that the heavy colour is summed against. A greater one leaves the tile to the core join.
    pub(in crate::count::colour) entry: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            slab_lanes: 512,
            batch: 1 << 20,
            probes_per_filtered: 100,
            fewest_probes: [250, 130],
            packed_lead: 4,
            pair_cost: 2,
            run: 1024,
            entry: i16::MAX as u16,
        }
    }
}
