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
