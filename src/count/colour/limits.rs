//! The sizes at which the prefix join and the torus cut their work. No count depends on them, and
//! tests lower them so that small boards take the branches of large ones.

/// Every such size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// Bytes for the counts of a slab. A larger slab has larger bands and more lanes.
    pub(super) slab_bytes: usize,
    /// Row sets on each side of a slab, below 256. More lanes share a batch, but crowd the cache.
    pub(super) slab_rows: usize,
    /// Placements after which a panel is closed. Each panel lists the batches anew.
    pub(super) panel: usize,
    /// Probes after which a batch is closed. A long one comes back to each row of the matrix more
    /// often, but is itself read from further away.
    pub(super) batch: usize,
    /// How many probes a band must have for each extra placement that it filters. Fixing the
    /// columns of a prefix's first queens spares the cache, but repeats the first filters.
    pub(super) probes_per_filtered: usize,
    /// The fewest probes for each prefix with suffixes of three queens, and of four. With fewer,
    /// the suffixes take one queen more: that shares the layers' cost, but needs more layers.
    pub(super) fewest_probes: [usize; 2],
    /// The packed ending is tried where the heavy colour has at least this many more queens than
    /// the light one.
    pub(super) packed_lead: u32,
    /// What a peaceful pair costs that ending, as a number of probes of the lanes ending.
    pub(super) pair_cost: usize,
    /// How many probes' products are added up in 32 bits before the sums are widened.
    pub(super) run: usize,
    /// The greatest entry that the heavy colour is summed against. A greater one is spilled.
    pub(super) entry: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            slab_bytes: 400 << 20,
            slab_rows: 64,
            panel: 8 << 20,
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
