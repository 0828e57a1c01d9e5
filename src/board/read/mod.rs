//! Reading boards and puzzles from text. `docs/boards.md` states the rules.
//!
//! The [`lexer`] cuts text into lists, and each form has one parser: [`columns`], [`squares`] and
//! [`grid`]. Two readers use them. [`mod@check`] streams whole boards, and skips the text around
//! them. [`puzzle`] reads one partial board, and refuses any text that it does not understand. It
//! also reads the forms that only puzzles have: JSON, ASP and Essence.

/// Compiles a regular expression on its first use.
macro_rules! regex {
    ($pattern:literal) => {{
        use {regex_lite::Regex, std::sync::LazyLock};
        static REGEX: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
        &*REGEX
    }};
}

/// Returns a [`ReadError`] from the enclosing function, given its line and a format string.
macro_rules! bail {
    ($line:expr, $($reason:tt)+) => {
        return Err($crate::board::read::lexer::ReadError { line: $line, reason: format!($($reason)+) })
    };
}

mod check;
mod columns;
mod grid;
mod lexer;
mod puzzle;
mod reading;
mod squares;

pub use check::{Checks, MAX_CHECK_N, check, read_words};
pub use lexer::ReadError;
pub use puzzle::{Marks, PuzzleFile};
pub use reading::Reading;
