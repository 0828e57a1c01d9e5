//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::board::{Puzzle, Solutions, Square};

/// Property tests that try the same `cases` on every run, or as many as `PROPTEST_CASES` says.
pub(crate) fn seeded(cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(92), failure_persistence: None, ..Config::default() }
}

/// The solutions on a board of size `n` that have the `given` queens.
pub(crate) fn solutions(n: u32, given: &[Square]) -> Result<Solutions, crate::Error> {
    Puzzle::new(n, given, &[])?.solutions()
}

/// A made-up GPU.
pub(crate) fn gpu(number: usize) -> crate::machine::Gpu {
    crate::machine::Gpu {
        number,
        name: "Card".to_owned(),
        driver: "1.0".to_owned(),
        id: format!("{number:08x}"),
        memory_bytes: 4 << 30,
        is_gpu: true,
    }
}
