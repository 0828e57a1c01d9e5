//! The journal: an append-only text file with a line for each finished chunk.
//!
//! `docs/journal.md` specifies the format, and `docs/evidence.md` gives the rules by which records
//! make a total. [`Contents`] reads the journals of a count into [`Records`], [`Writer`] appends to
//! one journal, and [`Ledger`] does both for a library call that computes chunks.
//!
//! In this module, a line is *sound* if its checksum is right and it can be parsed. A *torn* line
//! is a last line that was cut short, as by a crash. A *notice* is a small journal of drops or
//! disputed records, which is read together with every other journal in its folder.

mod bookmark;
mod catalogue;
mod contents;
mod damage;
mod header;
mod ledger;
mod line;
mod names;
mod reader;
mod records;
mod splitter;
#[cfg(test)]
mod tests;
mod warning;
mod writer;

pub(crate) use catalogue::counts_in;
pub(crate) use contents::Contents;
pub use contents::Stray;
pub use damage::Damage;
pub(crate) use damage::Loss;
pub(crate) use ledger::Ledger;
pub(crate) use line::{Extent, Line, Mark, Record, Scope};
pub(crate) use names::{Notice, folder_of, has_unique_name, is_growing, is_journal_name};
pub(crate) use records::{ChunkRecords, Records};
pub(crate) use warning::Callback;
pub use warning::Warning;
pub(crate) use writer::{Writer, write_notice};
