//! Putting results into words, tables and commands.

pub mod advice;
pub mod chart;
pub mod escape;
pub mod file;
pub mod machine;
pub mod shell;
pub mod spread;
pub mod table;
pub mod units;
pub mod verdict;
