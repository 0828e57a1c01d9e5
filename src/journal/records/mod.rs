//! The merged contents of any number of journals of one count, and what follows from them.
//!
//! Each file imports only the files that are listed before it:
//!
//! | File | Job |
//! |---|---|
//! | `packed` | The compact form of a record in memory |
//! | `store` | Keeping records sorted and free of copies |
//! | `votes` | Which value wins when the records of a chunk differ |
//! | `trust` | Which hardware is distrusted, and what its records are worth |
//! | `collection` | [`Records`], which holds the records, runs, marks and drops |
//! | `chunk` | The records of one chunk, and whether that chunk is done |
//! | `refresh` | Deriving the trust from the records |
//! | `check` | The disputes and the damage that block a total |
//! | `lines` | Turning the records back into the lines of a journal |

mod check;
mod chunk;
mod collection;
mod lines;
mod packed;
mod refresh;
mod store;
mod trust;
mod votes;

pub(crate) use self::chunk::ChunkRecords;
pub(crate) use self::collection::Records;
