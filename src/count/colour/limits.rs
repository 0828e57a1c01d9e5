//! The sizes at which the join and the torus cut their work. No count depends on them, and tests
//! lower them so that small boards take the branches of large ones.

/// Every such size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// Bytes for two neighbouring levels. More make longer lists, which pays while they stay in the cache.
    pub(super) level_bytes: usize,
    /// Strides that are filtered before their cores are used. More share the cost of a batch, and crowd L1.
    pub(super) batch: usize,
    /// Vectors of cores that are counted at once, if the registers allow.
    pub(super) vectors: usize,
    /// Bytes for the matrices of passes that share levels.
    pub(super) matrix_bytes: usize,
    /// Bytes for one colour's counts at one cut. More let more stars share levels.
    pub(super) slab_bytes: usize,
    /// Bytes for one colour's counts. A stretch that needs more is joined in parts.
    pub(super) count_bytes: usize,
    /// Bits of a count that are kept in a short, at most 15. The rest is its *spill*.
    pub(super) short_bits: u32,
    /// A matrix entry from this up may have saturated, so its group is joined again in halves.
    pub(super) saturated: u16,
}

/// The most bytes for levels or for matrices, however large the cache is.
const MOST_LEVEL_BYTES: usize = 16 << 20;

impl Limits {
    /// The limits for a board of size `n`, on a thread that has so many bytes of `cache` to itself.
    pub(super) fn new(n: u32, cache: usize) -> Self {
        Self {
            level_bytes: (cache / 2).min(MOST_LEVEL_BYTES),
            batch: 400,
            vectors: usize::MAX,
            matrix_bytes: (cache / 4).min(MOST_LEVEL_BYTES),
            slab_bytes: 64 << 20,
            // From n = 31 most counts may spill, which doubles their room.
            count_bytes: if n < 31 { 320 << 20 } else { 160 << 20 },
            short_bits: 15,
            saturated: u16::MAX,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(0, MOST_LEVEL_BYTES)
    }
}
