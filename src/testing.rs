//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests that try the same `cases` on every run, or as many as `PROPTEST_CASES` says.
pub(crate) fn seeded(cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(92), failure_persistence: None, ..Config::default() }
}
