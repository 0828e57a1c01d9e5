//! The row sets that one join counts together.

/// One row set of a star.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    /// The two rows that it does not share, the upper first.
    pub(super) rows: [u8; 2],
    /// Where its counts are kept.
    pub(super) slot: u32,
}

/// A star, with its rows where one cut of the torus puts them.
pub(super) struct Pass {
    /// The rows that its lanes share, in the order that they get their queens.
    pub(super) hub: Vec<u8>,
    /// In order of their rows.
    pub(super) lanes: Vec<Lane>,
    /// The widest central_moment of the colour's rows in any of its lanes.
    pub(super) central_moment: u32,
}
