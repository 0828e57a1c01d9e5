//! Board sizes on stdin, as people really save them.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal, Read};

use super::utf16;
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::terminal::Console;

/// No size is written with more bytes than this.
const LONGEST_WORD: usize = 4096;

/// The sizes on stdin, up to a `0`, a `-1` or the end. None is read before it is asked for.
pub struct Sizes<const MAX: u32> {
    console: Console,
    /// Whether a size has been read.
    begun: bool,
    bytes: io::Bytes<Box<dyn BufRead>>,
    line: u64,
    after_return: bool,
    /// The rest of a word with several sizes, and its line.
    pending: VecDeque<String>,
    pending_line: u64,
}

impl<const MAX: u32> Sizes<MAX> {
    pub fn from_stdin(console: Console) -> Outcome<Self> {
        if io::stdin().is_terminal() {
            console.note("Type board sizes, and 0 to end.");
        }
        Ok(Self {
            console,
            begun: false,
            bytes: utf16::to_utf8(io::stdin().lock()).map_err(unreadable)?.bytes(),
            line: 1,
            after_return: false,
            pending: VecDeque::new(),
            pending_line: 1,
        })
    }

    /// The next size.
    pub fn next(&mut self) -> Outcome<Option<u32>> {
        while self.pending.is_empty() {
            if !self.read_word()? {
                return Ok(None);
            }
        }
        let (text, line) = (self.pending.pop_front().unwrap_or_default(), self.pending_line);
        let is_first = !std::mem::replace(&mut self.begun, true);
        match parse::size::<MAX>(&text) {
            Ok(0) if is_first => {
                self.console.note("note: a 0 ends the input; n = 0 must be given as an argument");
                Ok(None)
            }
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
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && !after_return));
            // A comma does not end a word, as it may be a thousands separator.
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
        (self.pending, self.pending_line) = (parts.into_iter().map(str::to_owned).collect(), line);
        Ok(more)
    }
}

fn unreadable(error: io::Error) -> Failure {
    Failure::Unusable(format!("cannot read the input: {error}"))
}

fn shortened(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
