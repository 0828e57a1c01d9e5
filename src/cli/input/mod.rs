//! Reading journals, text files and stdin.

pub mod journals;
pub mod sizes;
pub mod text;
