//! The limits that several folders enforce.

/// The most rows that a count can have to fill, and so the largest empty board: a row is a 32-bit
/// mask.
pub const MAX_COUNT_N: u32 = 32;

/// The largest board that can be completed from given queens.
pub const MAX_COMPLETION_N: u32 = 10_000;

/// The most threads that a count takes.
pub const MAX_THREADS: usize = 4096;
