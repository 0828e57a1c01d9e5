//! Formats results as sentences, tables, charts and shell commands, and writes them to files.

pub mod advice;
pub mod chart;
pub mod escape;
pub mod exports;
pub mod file;
pub mod grid;
pub mod machine;
pub mod names;
pub mod provenance;
pub mod shell;
pub mod spread;
pub mod table;
pub mod units;
pub mod verdict;
