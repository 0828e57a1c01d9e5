//! Putting results into words, tables and commands.

pub mod escape;
pub mod machine;
pub mod shell;
pub mod table;
pub mod units;
pub mod verdict;
