//! The subcommands, each in a module that has its arguments and its `run` function.

pub mod audit;
pub mod bench;
pub mod check;
pub mod construct;
pub mod count;
pub mod crosscheck;
pub mod drop;
pub mod estimate;
pub mod list;
pub mod manual;
pub mod merge;
pub mod report;
pub mod self_test;
pub mod solve;
pub mod status;
pub mod table;
pub mod trace;
