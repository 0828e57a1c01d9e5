//! The sizes at which the core join and the torus divide their work. No count depends on them, and
//! tests lower them so that small boards take the branches of large ones.

/// The tuning limits of the CPU's solver.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The bytes for two consecutive levels. More make the lists longer, which is faster as long as
    /// the levels stay in the cache.
    pub(super) level_bytes: usize,
    /// The number of strides that are filtered before their cores are counted. More share the fixed
    /// cost of a batch, but crowd the L1 cache.
    pub(super) batch_strides: usize,
    /// The most vectors of cores that are counted at once, if there are enough registers. A lower
    /// limit than the registers' must be even.
    pub(super) vectors: usize,
    /// The bytes for the matrices of one join. More let more passes share their levels.
    pub(super) matrix_bytes: usize,
    /// The bytes for one colour's counts at one column cut. More let more stars share their levels.
    pub(super) slab_bytes: usize,
    /// The bytes for one colour's counts over a cut range. More let one join serve more cuts.
    pub(super) count_bytes: usize,
    /// The number of bits in the low part of a count, at most 15. Higher bits are stored apart.
    pub(super) low_bits: u32,
    /// The least count in a matrix that may have saturated. The group is then joined again in halves.
    pub(super) saturated: u16,
}

/// The most bytes for levels or for matrices, however large the cache is.
const MOST_LEVEL_BYTES: usize = 16 << 20;

impl Limits {
    /// Returns the limits for a board of size `n`, on a thread that has `cache` bytes of cache to itself.
    pub(super) fn new(n: u32, cache: usize) -> Self {
        Self {
            level_bytes: (cache / 2).min(MOST_LEVEL_BYTES),
            batch_strides: 400,
            vectors: usize::MAX,
            matrix_bytes: (cache / 4).min(MOST_LEVEL_BYTES),
            slab_bytes: 64 << 20,
            // From n = 31 most counts may have a high part, which doubles their size.
            count_bytes: if n < 31 { 320 << 20 } else { 160 << 20 },
            low_bits: 15,
            saturated: u16::MAX,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(0, MOST_LEVEL_BYTES)
    }
}
