//! Detects that a file has been truncated or replaced since it was last read or written.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// An offset in a file, together with the bytes that came just before it.
#[derive(Debug, Default)]
pub(super) struct Bookmark {
    pub(super) offset: u64,
    bytes: Vec<u8>,
}

impl Bookmark {
    /// The number of bytes that are kept, which is enough for a record's run id and checksum.
    const BYTES: usize = 32;

    /// Returns a bookmark at this `offset` of `file`.
    pub(super) fn at(file: &File, offset: u64) -> io::Result<Self> {
        Ok(Self { offset, bytes: bytes_before(file, offset, Self::BYTES)? })
    }

    /// Returns a bookmark that matches any file that starts with `bytes`.
    pub(super) fn after_prefix(bytes: Vec<u8>) -> Self {
        Self { offset: bytes.len() as u64, bytes }
    }

    /// Returns a bookmark at the end of `bytes`, which have just been written to `file`.
    pub(super) fn after_write(mut file: &File, bytes: &[u8]) -> io::Result<Self> {
        Ok(Self {
            offset: file.stream_position()?,
            bytes: bytes[bytes.len().saturating_sub(Self::BYTES)..].to_vec(),
        })
    }

    /// Returns whether `file` has the bookmark's bytes just before its offset.
    pub(super) fn matches(&self, file: &File) -> bool {
        bytes_before(file, self.offset, self.bytes.len()).is_ok_and(|bytes| bytes == self.bytes)
    }
}

/// Reads the `count` bytes of `file` that come before the offset `end`, or as many as exist.
pub(super) fn bytes_before(mut file: &File, end: u64, count: usize) -> io::Result<Vec<u8>> {
    let start = file.seek(SeekFrom::Start(end.saturating_sub(count as u64)))?;
    let mut bytes = Vec::with_capacity(count);
    file.take(end - start).read_to_end(&mut bytes)?;
    Ok(bytes)
}
