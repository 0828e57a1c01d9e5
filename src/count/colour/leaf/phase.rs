//! The two kinds of work in a join, which grow differently with the size of a tile.

/// What a join is doing.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// Work on the indexed side, which takes as long however little is streamed.
    Indexing,
    Streaming,
}

/// Hears of the start of each phase.
pub(super) type PhaseListener<'a> = &'a mut dyn FnMut(Phase);
