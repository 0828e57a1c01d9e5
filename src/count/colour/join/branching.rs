//! Cutting a join so that its levels fit the cache. No count depends on how it is cut.
//!
//! A *branch* has the placements whose first few streamed queens stand on one set of columns, its
//! *root*. Each row of the root divides the levels by about 13, and the lists by about 6. Cutting the
//! group into parts divides both alike, and so serves for the steps in between.

use crate::count::colour::lattice::Lattice;
use crate::count::colour::survival::survival;

/// The most parts of a group that are taken sooner than another row of the root.
const MOST_PARTS: f64 = 3.0;

/// How a join is cut.
#[derive(Clone, Copy)]
pub(super) struct Branching {
    /// Rows in a root.
    pub(super) depth: usize,
    /// Parts of the group.
    pub(super) parts: usize,
}

impl Branching {
    /// The least cutting with which two neighbouring levels are expected to fit in `bytes`, for a group
    /// of so many `placements` of so many `queens`.
    pub(super) fn new(
        n: u32,
        lattice: &Lattice,
        placements: usize,
        queens: u32,
        bytes: usize,
    ) -> Self {
        let (mut list, mut before, mut largest) = (placements as f64, 0.0, 0.0f64);
        // The cores are used as they are made, so they take no room.
        for size in 1..lattice.depth() {
            list *= size as f64 * survival(n, queens + size as u32 - 1);
            let level = 8.0 * list * lattice.by_size[size].sets.len() as f64;
            (before, largest) = (level, largest.max(before + level));
        }
        let parts_at = |depth: usize| largest / (lattice.by_size[depth].sets.len() * bytes) as f64;
        let deepest = lattice.depth().saturating_sub(2);
        let depth = (0..deepest).find(|&depth| parts_at(depth) <= MOST_PARTS).unwrap_or(deepest);
        Self { depth, parts: (parts_at(depth).ceil() as usize).clamp(1, placements.max(1)) }
    }
}
