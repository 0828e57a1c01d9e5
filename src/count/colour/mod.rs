//! Method `colour`: count the queens on the two colours of square separately, and multiply.
//!
//! A queen on a black square and a queen on a white square never share a diagonal. A *cell* fixes
//! which rows and columns hold the black queens. Within a cell the colours are independent, so the
//! count is the sum over all cells of black ways × white ways. The split is due to Peter Allen Webb
//! and to Sergii Cherepanov (2026).
//!
//! Each colour consists of two *sub-lattices*, which share no row or column. A colour's ways are
//! therefore the pairs of *placements*, one on each sub-lattice, that have no diagonal in common.
//! `docs/methods.md` explains the method, and `docs/plans.md` specifies its chunks.
//!
//! | Module | Job |
//! |---|---|
//! | [`v1`], [`v2`], [`v3`] | Define each plan, by giving the [`tile`] of each chunk |
//! | [`torus`] | Computes a tile from the counts of the core [`join`] |
//! | [`small_join`] | Computes a tile of a small board, by the small-board join |
//! | [`mod@reference`] | Computes a tile by scalar search, for audits |
//! | [`known_answers`] | Tests a build and a machine on parts of large chunks |
//! | [`peers`] | Computes other programs' partial sums, by the core join |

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
mod segments;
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

/// Returns the most bytes that one worker needs on a board of size `n`. The joins' limits keep a
/// worker within this, as `benches/memory.rs` measures.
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
