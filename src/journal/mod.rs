//! The journal: an append-only text file with a line for each finished chunk.
//! `docs/journal.md` specifies it, and `docs/evidence.md` has the rules by which records make a total.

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
pub(crate) use names::{Notice, folder_of, is_growing, is_journal_name, is_written_once};
pub(crate) use records::{ChunkRecords, Records};
pub(crate) use warning::Callback;
pub use warning::Warning;
pub(crate) use writer::{Writer, leave_notice};
