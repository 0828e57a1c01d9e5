//! The flags that several commands share, and the messages for bad arguments.

pub mod boards;
pub mod flags;
pub mod parse;
pub mod puzzle;
pub mod usage;
