//! The input of commands: journals, text files and stdin.

mod arrivals;
pub mod journals;
pub mod sizes;
pub mod text;
