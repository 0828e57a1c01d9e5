//! Passes: the row sets that a join counts together, because they share their cores.

/// One row set of a pass.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    /// The set's two rows outside the hub, in increasing order. A set of fewer than two rows has
    /// none outside the hub, and both are then 0.
    pub(super) rows: [u8; 2],
    /// The number of the slot that stores the set's counts.
    pub(super) slot: u32,
}

/// A star, with its rows at the positions that a cut of the torus gives them.
pub(super) struct Pass {
    /// The rows that the lanes share, in the order in which they get their queens.
    pub(super) hub: Vec<u8>,
    /// The lanes, sorted by their rows.
    pub(super) lanes: Vec<Lane>,
    /// The largest central moment that all the colour's rows have in any one lane.
    pub(super) central_moment: u32,
}
