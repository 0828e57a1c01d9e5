//! Reading UTF-16, which Windows tools often save, as UTF-8.

use std::io::{self, BufRead, BufReader, Read};

/// `source`, converted if it starts with UTF-16's byte-order mark.
pub fn to_utf8<'a>(mut source: impl BufRead + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let unit: fn([u8; 2]) -> u16 = match source.fill_buf()? {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Ok(Box::new(source)),
    };
    Ok(Box::new(BufReader::new(Utf16 { source, unit })))
}

struct Utf16<R> {
    source: R,
    unit: fn([u8; 2]) -> u16,
}

impl<R: BufRead> Read for Utf16<R> {
    /// Gives one character, which a buffer has room for. Only a title could need a surrogate pair.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.source.fill_buf()?.is_empty() {
            return Ok(0);
        }
        let mut bytes = [0; 2];
        self.source.read_exact(&mut bytes)?;
        Ok(char::from_u32((self.unit)(bytes).into()).unwrap_or('?').encode_utf8(buffer).len())
    }
}
