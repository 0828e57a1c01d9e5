//! Text as people really save it, and the board sizes in it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};

use super::args;
use super::console::Console;
use super::failure::{Failure, Outcome};

/// No size is written with more bytes than this.
const LONGEST_WORD: usize = 4096;

/// `source` as UTF-8. Windows tools often save UTF-16, which starts with a byte-order mark.
pub fn utf8<'a>(mut source: impl BufRead + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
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

/// The sizes on stdin, up to a `0`, a `-1` or the end. None is read before it is asked for.
pub struct Sizes<const MAX: u32> {
    bytes: io::Bytes<Box<dyn BufRead>>,
    line: u64,
    /// The rest of a word with several sizes, and its line.
    pending: (VecDeque<String>, u64),
}

impl<const MAX: u32> Sizes<MAX> {
    pub fn from_stdin(console: Console) -> Outcome<Self> {
        if io::stdin().is_terminal() {
            console.note("Type board sizes, and 0 to end.");
        }
        Ok(Self {
            bytes: utf8(io::stdin().lock()).map_err(unreadable)?.bytes(),
            line: 1,
            pending: Default::default(),
        })
    }

    /// The next size.
    pub fn next(&mut self) -> Outcome<Option<u32>> {
        while self.pending.0.is_empty() {
            if !self.read_word()? {
                return Ok(None);
            }
        }
        let (text, line) = (self.pending.0.pop_front().unwrap_or_default(), self.pending.1);
        match args::size::<MAX>(&text) {
            Ok(0) => Ok(None),
            Ok(n) => Ok(Some(n)),
            Err(_) if text == "-1" => Ok(None),
            Err(why) => Err(Failure::Unusable(format!("line {line}: {}: {why}", shortened(&text)))),
        }
    }

    /// Reads up to the next blank. False at the end of the input.
    fn read_word(&mut self) -> Outcome<bool> {
        let (mut word, line, mut more) = (Vec::new(), self.line, false);
        while let Some(byte) = self.bytes.next().transpose().map_err(unreadable)? {
            more = true;
            self.line += u64::from(byte == b'\n');
            // A run of sizes with no blank between may be cut after any separator but a comma.
            if byte.is_ascii_whitespace() || byte == b';' {
                break;
            }
            word.push(byte);
            if word.len() > LONGEST_WORD {
                return Err(Failure::Unusable(format!(
                    "line {line}: over {LONGEST_WORD} bytes without a blank"
                )));
            }
        }
        let word = String::from_utf8_lossy(&word);
        let word = word.trim_matches(['\u{feff}', '\u{1a}', '"', ',']);
        let parts: Vec<&str> = word
            .split([',', '\u{a0}'])
            .map(|part| part.trim_matches('"'))
            .filter(|part| !part.is_empty())
            .collect();
        if parts.len() > 1 && parts[0].len() <= 3 && parts[1..].iter().all(|part| part.len() == 3) {
            let why = "could be one size or several: write it without commas, or put blanks between sizes";
            return Err(Failure::Unusable(format!("line {line}: {} {why}", shortened(word))));
        }
        self.pending = (parts.into_iter().map(str::to_owned).collect(), line);
        Ok(more)
    }
}

fn unreadable(error: io::Error) -> Failure {
    Failure::Unusable(format!("cannot read the input: {error}"))
}

fn shortened(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
