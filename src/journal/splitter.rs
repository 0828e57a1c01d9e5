//! Splits a file into lines that end with LF, CRLF or CR, in bounded memory.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

/// A bound on the length of a sound line, in bytes. The longest sound line is a header with a
/// million blocked squares.
const LONGEST_LINE: usize = 16 << 20;

/// A reader that yields one line at a time.
pub(super) struct LineSplitter<R> {
    source: BufReader<R>,
    /// The current line, or only its start if it is too long.
    text: Vec<u8>,
    /// The current line's number, counting from 1.
    pub(super) number: u64,
    /// The number of bytes that have been read.
    pub(super) bytes: u64,
    /// Whether the current line's end has been read.
    pub(super) ended: bool,
}

impl<R: Read> LineSplitter<R> {
    pub(super) fn new(source: R) -> Self {
        let source = BufReader::with_capacity(1 << 14, source);
        Self { source, text: Vec::new(), number: 0, bytes: 0, ended: false }
    }

    /// Moves to the next line, and returns false at the end of the file. If the line is too long,
    /// it reads little more than [`LONGEST_LINE`] bytes of it.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        let start = self.bytes;
        self.text.clear();
        self.number += 1;
        self.ended = false;
        while !self.ended && !self.is_too_long() && self.read_some()? {}
        Ok(self.bytes > start)
    }

    /// Returns whether the current line is longer than any sound line.
    pub(super) fn is_too_long(&self) -> bool {
        self.text.len() >= LONGEST_LINE
    }

    /// Skips to the end of the current line, if that line is too long.
    pub(super) fn skip_rest(&mut self) -> io::Result<()> {
        while !self.ended && self.is_too_long() && self.read_some()? {}
        Ok(())
    }

    /// Returns the current line without what editors may add: a byte-order mark, and surrounding
    /// white space.
    pub(super) fn text(&self) -> &[u8] {
        self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii()
    }

    /// Reads up to the end of the line or of the buffer, and returns false at the end of the file.
    fn read_some(&mut self) -> io::Result<bool> {
        let has_room = !self.is_too_long();
        let bytes = buffered(&mut self.source)?;
        let len = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        if has_room {
            self.text.extend_from_slice(&bytes[..len]);
        }
        self.ended = len < bytes.len();
        self.bytes += len as u64;
        self.source.consume(len);
        if self.ended {
            // A file that was converted to Windows line ends twice has two carriage returns.
            while self.skip_byte(b'\r')? {}
            self.skip_byte(b'\n')?;
        }
        Ok(len > 0 || self.ended)
    }

    /// Skips the next byte if it is `wanted`, and returns whether it was.
    fn skip_byte(&mut self, wanted: u8) -> io::Result<bool> {
        let is_next = buffered(&mut self.source)?.first() == Some(&wanted);
        self.source.consume(is_next.into());
        self.bytes += u64::from(is_next);
        Ok(is_next)
    }
}

/// Fills the buffer of `source` and returns its contents, which are empty only at the end of the
/// file.
fn buffered<R: Read>(source: &mut BufReader<R>) -> io::Result<&[u8]> {
    while let Err(error) = source.fill_buf() {
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(source.buffer())
}
