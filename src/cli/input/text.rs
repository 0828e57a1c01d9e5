//! Opening a file or stdin as text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// The most ranges of skipped lines that a note lists.
const RANGES_SHOWN: usize = 10;

/// A file or stdin.
#[derive(Clone, Copy)]
pub struct Source<'a>(Option<&'a Path>);

impl<'a> Source<'a> {
    /// Names the file at `path`, or stdin if `path` is `None` or `-`.
    pub fn new(path: Option<&'a Path>) -> Self {
        Self(path.filter(|path| path.as_os_str() != "-"))
    }

    /// Returns the file's path, or `None` for stdin.
    pub fn path(self) -> Option<&'a Path> {
        self.0
    }

    /// Opens the source as text in UTF-8.
    pub fn open(self) -> Outcome<Box<dyn BufRead + Send>> {
        match self.0 {
            Some(path) => self.text_of(File::open(path).map_err(|error| self.unusable(error))?),
            None => self.text_of(io::stdin()),
        }
    }

    /// Decodes the source's `bytes` to UTF-8.
    pub fn text_of(self, bytes: impl Read + Send + 'static) -> Outcome<Box<dyn BufRead + Send>> {
        let mut bytes = BufReader::with_capacity(1 << 16, bytes);
        // The decoder waits for three bytes, and a typed size may have only two.
        let is_short_line =
            matches!(bytes.fill_buf().map_err(|error| self.unusable(error))?, [..0x80, b'\n']);
        Ok(if is_short_line {
            Box::new(bytes)
        } else {
            Box::new(BufReader::with_capacity(1 << 16, decoded(bytes)))
        })
    }

    /// Returns a failure that names the source and says `why` it cannot be used.
    pub fn unusable(self, why: impl Display) -> Failure {
        Failure::Unusable(format!("{}: {why}", self.name()))
    }

    /// Tells the user which `lines` of the source were skipped because they hold no board.
    pub fn note_passed_over(self, lines: &[u64], console: Console) {
        if lines.is_empty() {
            return;
        }
        let ranges = lines.chunk_by(|a, b| a + 1 == *b);
        let shown: Vec<u64> = ranges.take(RANGES_SHOWN).flatten().copied().collect();
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        let more = if shown.len() < lines.len() { " and more" } else { "" };
        console.note(format_args!(
            "note: {}: skipped {noun} {}{more}, where no board was found",
            self.name(),
            units::ranges(&shown)
        ));
    }

    /// Returns the source's name, for messages.
    pub fn name(self) -> String {
        self.0.map_or("stdin".to_owned(), |path| path.display().to_string())
    }
}

/// Decodes `bytes` to UTF-8 if they have a byte-order mark. Other bytes pass through unchanged, so
/// the caller must still validate them.
pub fn decoded(bytes: impl Read + Send) -> impl Read + Send {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
