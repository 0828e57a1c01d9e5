//! Divides a join so that its levels fit in the cache. No count depends on how it is divided.
//!
//! A branch consists of the placements whose first few streamed queens stand on one set of columns,
//! which is the branch's *root*. Each further column in the root makes the levels about 13 times
//! smaller, and the lists about 6 times shorter. Splitting the indexed group into parts shrinks
//! levels and lists by the same factor, so it is used only for the steps in between.

use crate::count::colour::lattice::Lattice;
use crate::count::colour::survival::survival;

/// The most parts that the group is split into before a larger root is preferred.
const MOST_PARTS: f64 = 3.0;
/// The size of a placement in a level: one `u32` for each direction of diagonal.
const PLACEMENT_BYTES: f64 = 8.0;

/// How a join is divided.
#[derive(Clone, Copy)]
pub(super) struct Branching {
    /// The number of columns in each root.
    pub(super) root_size: usize,
    /// The number of parts that the indexed group is split into.
    pub(super) parts: usize,
}

impl Branching {
    /// Returns the coarsest division with which any two consecutive levels are expected to fit in
    /// `bytes`. The indexed group has `placements` placements, each of `queens` queens.
    pub(super) fn new(
        n: u32,
        lattice: &Lattice,
        placements: usize,
        queens: u32,
        bytes: usize,
    ) -> Self {
        let mut list_len = placements as f64;
        let mut previous_level = 0.0;
        let mut largest_pair = 0.0f64;
        // The last level is left out, because its cores are counted as they are made.
        for size in 1..lattice.depth() {
            list_len *= size as f64 * survival(n, queens + size as u32 - 1);
            let level = PLACEMENT_BYTES * list_len * lattice.by_size[size].sets.len() as f64;
            largest_pair = largest_pair.max(previous_level + level);
            previous_level = level;
        }
        let parts_needed = |root_size: usize| {
            largest_pair / (lattice.by_size[root_size].sets.len() * bytes) as f64
        };
        let largest_root = lattice.depth().saturating_sub(2);
        let root_size = (0..largest_root)
            .find(|&root_size| parts_needed(root_size) <= MOST_PARTS)
            .unwrap_or(largest_root);
        let parts = (parts_needed(root_size).ceil() as usize).clamp(1, placements.max(1));
        Self { root_size, parts }
    }
}
