//! Opening a file or stdin as text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::units;
use crate::cli::terminal::Console;

/// Runs of lines that are named as passed over.
const RUNS_SHOWN: usize = 10;

/// A file, or stdin if there is none or it is `-`.
#[derive(Clone, Copy)]
pub struct Source<'a>(Option<&'a Path>);

impl<'a> Source<'a> {
    pub fn new(path: Option<&'a Path>) -> Self {
        Self(path.filter(|path| path.as_os_str() != "-"))
    }

    /// The file, if it is one.
    pub fn path(self) -> Option<&'a Path> {
        self.0
    }

    /// Its text in UTF-8.
    pub fn open(self) -> Outcome<Box<dyn BufRead + Send>> {
        match self.0 {
            Some(path) => self.text_of(File::open(path).map_err(|error| self.unusable(error))?),
            None => self.text_of(io::stdin()),
        }
    }

    /// Its text in UTF-8, given its `bytes`.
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

    /// The failure for something that is wrong with it.
    pub fn unusable(self, why: impl Display) -> Failure {
        Failure::Unusable(format!("{}: {why}", self.name()))
    }

    /// Says which of its `lines` were taken for text.
    pub fn note_passed_over(self, lines: &[u64], console: Console) {
        let runs = lines.chunk_by(|a, b| a + 1 == *b);
        let shown: Vec<u64> = runs.take(RUNS_SHOWN).flatten().copied().collect();
        let (noun, more) = (
            if lines.len() == 1 { "line" } else { "lines" },
            if shown.len() < lines.len() { " and more" } else { "" },
        );
        if !lines.is_empty() {
            console.note(format_args!(
                "note: {}: passed over {noun} {}{more}, as no part of a board",
                self.name(),
                units::ranges(&shown)
            ));
        }
    }

    /// Its name in messages.
    pub fn name(self) -> String {
        self.0.map_or("stdin".to_owned(), |path| path.display().to_string())
    }
}

/// `bytes` in UTF-8, by their byte-order mark if they have one. Others pass as they are, for the reader to refuse.
pub fn decoded(bytes: impl Read + Send) -> impl Read + Send {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
