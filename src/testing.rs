//! Helpers for the unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::board::{Puzzle, Solutions, Square};

/// Configures a property test to try the same `cases` on every run. `PROPTEST_CASES` overrides
/// their number.
pub(crate) fn seeded(cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(92), failure_persistence: None, ..Config::default() }
}

/// Lists the solutions of size `n` that have the `given` queens.
pub(crate) fn solutions(n: u32, given: &[Square]) -> Result<Solutions, crate::Error> {
    Puzzle::new(n, given, &[])?.solutions()
}

/// Describes a GPU that does not exist.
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
