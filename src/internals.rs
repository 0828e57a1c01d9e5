//! What `benches/` needs of the crate's insides. It exists only with the feature `internals`, and
//! is no part of the API.
#![allow(missing_docs)]

pub use crate::run::schedule::simulation::{Machine, Simulation};
