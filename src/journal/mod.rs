//! The journal: an append-only text file with a line for each finished chunk.
//! `docs/journal.md` specifies it.

mod catalogue;
mod doubts;
mod file;
mod folder;
mod header;
mod ledger;
mod line;
mod lock;
mod reader;
mod records;
mod ruling;
mod splitter;
#[cfg(test)]
mod tests;
mod transfer;
mod warning;

pub use catalogue::Stray;
pub(crate) use catalogue::{Catalogue, Contents, refuse_strays};
pub(crate) use file::Opening;
pub(crate) use folder::{Notice, folder_of, is_folder, is_written_once};
pub(crate) use ledger::Ledger;
pub(crate) use line::{Line, Mark, Record, Scope};
pub use reader::Damage;
pub(crate) use reader::Summary;
pub(crate) use records::{ChunkRecords, Records};
pub(crate) use ruling::{Witness, others_against, ruling};
pub(crate) use transfer::{add_lines, copy_records, leave_notice, write_folded};
pub(crate) use warning::Callback;
pub use warning::Warning;
