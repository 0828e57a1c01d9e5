//! One file for each command.

pub mod audit;
pub mod count;
pub mod estimate;
pub mod manual;
pub mod merge;
pub mod self_test;
pub mod status;
pub mod table;
