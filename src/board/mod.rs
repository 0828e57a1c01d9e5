//! The solutions themselves.

mod square;

pub use square::Square;
pub(crate) use square::allowed_squares;
