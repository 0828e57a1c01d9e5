//! The lines of a file, in bounded memory, whatever they end with.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use super::format::LONGEST_LINE;

/// A file, read a line at a time.
pub(super) struct Lines<R> {
    source: BufReader<R>,
    /// The start of the current line.
    text: Vec<u8>,
    /// The current line's number, from 1.
    pub(super) number: u64,
    /// Bytes read so far.
    pub(super) bytes: u64,
    /// Whether the current line's end has been read.
    pub(super) ended: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source: BufReader::new(source), text: Vec::new(), number: 0, bytes: 0, ended: false }
    }

    /// Moves to the next line, and reads no more of it than a sound one has. False at the end of
    /// the file.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        let start = self.bytes;
        self.text.clear();
        self.number += 1;
        self.read_to_line_end(LONGEST_LINE as u64)?;
        Ok(self.bytes > start)
    }

    /// Whether the line is longer than any sound one.
    pub(super) fn is_too_long(&self) -> bool {
        self.text.len() == LONGEST_LINE
    }

    /// Moves to the end of a line that is too long.
    pub(super) fn skip_rest(&mut self) -> io::Result<()> {
        if self.is_too_long() { self.read_to_line_end(u64::MAX) } else { Ok(()) }
    }

    /// The line without what editors add: a byte-order mark, and blanks around it.
    pub(super) fn text(&self) -> &[u8] {
        self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii()
    }

    fn read_to_line_end(&mut self, most: u64) -> io::Result<()> {
        self.ended = false;
        for _ in 0..most {
            match self.take_if(|_| true)? {
                None => break,
                Some(b'\n') => self.ended = true,
                // Each further conversion to Windows line ends adds a carriage return.
                Some(b'\r') => {
                    while self.take_if(|byte| byte == b'\r')?.is_some() {}
                    self.take_if(|byte| byte == b'\n')?;
                    self.ended = true;
                }
                Some(byte) if !self.is_too_long() => self.text.push(byte),
                Some(_) => {}
            }
            if self.ended {
                break;
            }
        }
        Ok(())
    }

    /// The next byte, if there is one and it is `wanted`.
    #[inline]
    fn take_if(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        let byte = loop {
            match self.source.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                bytes => break bytes?.first().copied().filter(|&byte| wanted(byte)),
            }
        };
        if byte.is_some() {
            self.source.consume(1);
            self.bytes += 1;
        }
        Ok(byte)
    }
}
