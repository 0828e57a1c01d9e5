//! The lines of a file, in bounded memory, whatever they end with.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};

/// No sound line is longer. The longest is a header with a million blocked squares.
const LONGEST_LINE: usize = 16 << 20;

/// A file, read a line at a time.
pub(super) struct LineSplitter<R> {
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

impl<R: Read> LineSplitter<R> {
    pub(super) fn new(source: R) -> Self {
        let source = BufReader::with_capacity(1 << 14, source);
        Self { source, text: Vec::new(), number: 0, bytes: 0, ended: false }
    }

    /// Moves to the next line, and reads little more of it than a sound one has. False at the end
    /// of the file.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        let start = self.bytes;
        self.text.clear();
        (self.number, self.ended) = (self.number + 1, false);
        while !self.ended && !self.is_too_long() && self.read_some()? {}
        Ok(self.bytes > start)
    }

    /// Whether the line is longer than any sound one.
    pub(super) fn is_too_long(&self) -> bool {
        self.text.len() >= LONGEST_LINE
    }

    /// Moves to the end of a line that is too long.
    pub(super) fn skip_rest(&mut self) -> io::Result<()> {
        while !self.ended && self.is_too_long() && self.read_some()? {}
        Ok(())
    }

    /// The line without what editors add: a byte-order mark, and blanks around it.
    pub(super) fn text(&self) -> &[u8] {
        self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii()
    }

    /// Reads to the end of the line or of the buffer. False at the end of the file.
    fn read_some(&mut self) -> io::Result<bool> {
        let keeps = !self.is_too_long();
        let bytes = buffered(&mut self.source)?;
        let len = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        if keeps {
            self.text.extend_from_slice(&bytes[..len]);
        }
        (self.ended, self.bytes) = (len < bytes.len(), self.bytes + len as u64);
        self.source.consume(len);
        if self.ended {
            // Each further conversion to Windows line ends adds a carriage return.
            while self.take(b'\r')? {}
            self.take(b'\n')?;
        }
        Ok(len > 0 || self.ended)
    }

    /// Passes the next byte if it is `wanted`.
    fn take(&mut self, wanted: u8) -> io::Result<bool> {
        let is_next = buffered(&mut self.source)?.first() == Some(&wanted);
        self.source.consume(is_next.into());
        self.bytes += u64::from(is_next);
        Ok(is_next)
    }
}

/// The bytes that are waiting, which are none only at the end of the file.
fn buffered<R: Read>(source: &mut BufReader<R>) -> io::Result<&[u8]> {
    while let Err(error) = source.fill_buf() {
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(source.buffer())
}

/// A place in a file, with the bytes before it. They show whether the file has since been cut or replaced.
#[derive(Debug, Default)]
pub(super) struct Bookmark {
    pub(super) end: u64,
    bytes: Vec<u8>,
}

impl Bookmark {
    /// So many bytes have a line's checksum in them, and its run.
    const BYTES: usize = 32;

    /// The place in `file` that has `end` bytes before it.
    pub(super) fn at(file: &File, end: u64) -> io::Result<Self> {
        Ok(Self { end, bytes: bytes_before(file, end, Self::BYTES)? })
    }

    /// The place after `bytes`, in a file that starts with them.
    pub(super) fn at_start(bytes: Vec<u8>) -> Self {
        Self { end: bytes.len() as u64, bytes }
    }

    /// The place after `bytes`, which have just been written to `file`.
    pub(super) fn behind(mut file: &File, bytes: &[u8]) -> io::Result<Self> {
        Ok(Self {
            end: file.stream_position()?,
            bytes: bytes[bytes.len().saturating_sub(Self::BYTES)..].to_vec(),
        })
    }

    pub(super) fn is_in(&self, file: &File) -> bool {
        bytes_before(file, self.end, self.bytes.len()).is_ok_and(|bytes| bytes == self.bytes)
    }
}

/// Up to so `many` bytes of `file` that come before the offset `end`. They are fewer if the file is shorter.
pub(super) fn bytes_before(mut file: &File, end: u64, many: usize) -> io::Result<Vec<u8>> {
    let start = file.seek(SeekFrom::Start(end.saturating_sub(many as u64)))?;
    let mut bytes = Vec::with_capacity(many);
    file.take(end - start).read_to_end(&mut bytes)?;
    Ok(bytes)
}
