//! The journal: an append-only text file with a line for each finished chunk.
//! `docs/journal.md` specifies it.

mod format;
mod lines;
mod reader;
mod records;
#[cfg(test)]
mod tests;
mod writer;

pub(super) use format::Header;
pub use reader::Damage;
pub(super) use reader::read;
pub(super) use records::{Record, Records};
pub(super) use writer::Writer;
