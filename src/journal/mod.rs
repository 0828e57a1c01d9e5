//! The journal: an append-only text file with a line for each finished chunk.
//! `docs/journal.md` specifies it.

mod checkpoint;
mod file;
mod header;
mod line;
mod lock;
mod packed;
mod reader;
mod records;
mod splitter;
#[cfg(test)]
mod tests;
mod transfer;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use file::Opening;
pub(crate) use line::{Dropped, Record};
pub use reader::Damage;
pub(crate) use reader::{Summary, read_all};
pub(crate) use records::{ChunkRecords, Records};
pub(crate) use transfer::copy_records;
