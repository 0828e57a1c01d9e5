//! Reading a puzzle. Any token can change the answer, so a file is refused unless one form accounts
//! for all of it.

mod asp;
mod draft;
mod essence;
mod json;
mod plain;
#[cfg(test)]
mod tests;

use std::io::Read;

pub use self::draft::{Marks, PuzzleFile};
use super::lexer::{ReadError, decode};
use crate::board::Puzzle;

/// The size of the largest file, which has room for the spaced grid of the largest board.
const MAX_MIB: usize = 256;

impl PuzzleFile {
    /// Reads all of `input`, which is UTF-8, as one puzzle. Returns it with the name of its form.
    ///
    /// ```
    /// let text = "board(5). block(1,1..2). queen(2,4).";
    /// let (puzzle, form) = queens::board::PuzzleFile::default().read(text.as_bytes())?;
    /// assert_eq!((puzzle.n(), puzzle.blocked().len(), form), (5, 2, "ASP facts"));
    /// # Ok::<(), queens::board::ReadError>(())
    /// ```
    ///
    /// # Errors
    /// Fails if any part of the input is not understood, or if it could be read in two ways.
    pub fn read(&self, input: impl Read) -> Result<(Puzzle, &'static str), ReadError> {
        let mut bytes = Vec::new();
        if let Err(error) = input.take((MAX_MIB << 20) as u64 + 1).read_to_end(&mut bytes) {
            bail!(1, "{error}");
        }
        let text = decode(&bytes, 1)?.replace('\u{a0}', " ");
        if bytes.len() > MAX_MIB << 20 {
            bail!(1, "a puzzle's file may have at most {MAX_MIB} MiB");
        }
        drop(bytes);
        let draft = if json::is_json(&text) {
            json::read(&text)?
        } else if essence::is_essence(&text) {
            essence::read(&text)?
        } else if asp::is_asp(&text) {
            asp::read(&text)?
        } else {
            return plain::read(&text, self);
        };
        Ok((draft.place(self)?, draft.form))
    }
}
