//! Method `colour`: count the two colours apart, and multiply.
//!
//! Queens on black squares and queens on white squares never share a diagonal. Once a *cell* fixes
//! which rows and columns hold the black queens, the colours are independent, and the count is the
//! sum over cells of black ways × white ways. The split is due to Peter Allen Webb and to Sergii
//! Cherepanov (2026).
//!
//! Each colour is in turn two *sub-lattices*, which share no row or column, so its ways are the
//! pairs of *placements*, one on each, with no diagonal in common. A *join* counts those pairs a
//! vector at a time. `docs/methods.md` tells it at more length.
//!
//! | Plan | What it means | How it is computed |
//! |---|---|---|
//! | `colour/1` | [`v1`] | [`leaf`] |
//! | `colour/2` | [`v2`] | [`torus`], by the [`prefix`] join |
//! | Other programs' units | [`peers`] | By the same join |

mod classes;
mod family;
pub(crate) mod leaf;
mod limits;
mod lines;
pub(crate) mod peers;
mod plain;
mod prefix;
mod share;
mod side;
mod spread;
pub(crate) mod torus;
mod v1;
mod v2;

/// The size of part that splits `len` things evenly into the fewest parts of at most `most`.
fn evenly(len: usize, most: usize) -> usize {
    len.div_ceil(len.div_ceil(most))
}

/// The most bytes that a worker of either plan needs. The limits on what it holds at once keep it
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
