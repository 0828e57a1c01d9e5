//! Flags that several commands share, and the messages for bad ones.

pub mod boards;
pub mod flags;
pub mod parse;
pub mod puzzle;
pub mod usage;
