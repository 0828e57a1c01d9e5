//! Method `colour`: count the two colours apart, and multiply.
//!
//! Queens on black squares and queens on white squares never share a diagonal. Once a *cell* fixes
//! which rows and columns hold the black queens, the colours are independent, and the count is the
//! sum over cells of black ways × white ways. The split is due to Peter Allen Webb and to Sergii
//! Cherepanov (2026).
//!
//! Each colour is in turn two *sub-lattices*, which share no row or column, so its ways are the
//! pairs of *placements*, one on each, with no diagonal in common. `docs/methods.md` tells it at
//! more length.
//!
//! | Part | Job |
//! |---|---|
//! | [`v1`], [`v2`], [`v3`] | What each plan means: the [`tile`]s of its chunks |
//! | [`torus`] | The value of a tile, from the counts of the core [`join`] |
//! | [`small_join`] | The value of a tile of a small board, by another join |
//! | [`reference`] | The value of a tile by scalar search, for audits |
//! | [`peers`] | Other programs' partial sums, by the core join |

mod central_moment;
mod classes;
#[cfg(test)]
mod frozen_tests;
mod join;
mod known_answers;
mod lattice;
mod limits;
mod lines;
mod pass;
pub(crate) mod peers;
mod plan;
mod reference;
mod small_join;
mod stars;
mod survival;
#[cfg(test)]
mod tests;
mod tile;
mod torus;
mod v1;
mod v2;
mod v3;

pub(crate) use known_answers::KnownAnswers;
pub(super) use plan::plan;
pub(crate) use torus::{Build, Device};

/// The most bytes that a worker needs. The limits on what it holds at once keep it
/// within these, as `benches/memory.rs` measures.
fn memory_per_thread(n: u32) -> u64 {
    let mebibytes = match n {
        ..=16 => 16,
        17..=20 => 96,
        21..=22 => 192,
        23..=25 => 512,
        _ => 1024,
    };
    mebibytes << 20
}
