//! Cutting input into lists of words. A list ends at a bracket, or at a line's end outside brackets.

use std::io::{BufRead, ErrorKind};

use super::number::number;
use super::{MAX_CHECK_N, ReadError, unreadable};

/// The most bytes in a word: a row of a grid, or a whole board in FEN.
const LONGEST_WORD: usize = 1 << 16;
/// The most bytes in a list, other than a list of numbers.
const LONGEST_TEXT: usize = 1 << 24;
/// The most bytes between two words.
const LONGEST_GAP: u64 = 1 << 26;
/// A list that starts with this many numbers can hold nothing else, so their text is not kept.
const KEPT_NUMBERS: usize = 1 << 12;
/// The most brackets that are open at once.
const DEEPEST: usize = 64;
/// What ends a word, besides blanks and control characters.
const PUNCTUATION: &[u8] = b",;|\"'`[](){}";

/// Words that belong together.
#[derive(Default)]
pub(super) struct List {
    /// The line of its first word.
    pub(super) line: u64,
    /// The words that are numbers, or `u32::MAX` for any that is too large.
    pub(super) numbers: Vec<u32>,
    /// Its words with a blank after each, unless they are very many numbers.
    pub(super) text: Vec<u8>,
    /// Whether a word is not a number.
    pub(super) mixed: bool,
    /// Whether it names what follows, as `"columns":`, `board =` or `array` does.
    pub(super) is_label: bool,
    pub(super) layout: Layout,
}

/// Where a list's words stand, which matters only for a grid whose empty squares are left blank.
#[derive(Default)]
pub(super) struct Layout {
    /// Commas, semicolons, tabs and bars, which each start a new cell.
    pub(super) separators: u32,
    /// The cells of the first two words, from 0.
    pub(super) cells: [u32; 2],
    /// Whether a bar comes before any word or other separator, as in a drawn table.
    pub(super) ruled: bool,
    /// Spaces outside brackets, and whether one of them comes before the first word.
    pub(super) spaces: u32,
    pub(super) indented: bool,
}

pub(super) struct Lexer<R> {
    input: R,
    state: State,
}

#[derive(Default)]
struct State {
    line: u64,
    list: List,
    word: Vec<u8>,
    /// Words in the list so far.
    words: usize,
    /// The closing bracket that each open one wants, and its line.
    brackets: Vec<(u8, u64)>,
    gap: u64,
    /// The two bytes before this one, the nearer first.
    before: [u8; 2],
}

impl<R: BufRead> Lexer<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, state: State { line: 1, ..State::default() } }
    }

    /// The next list that has a word.
    pub(super) fn next_list(&mut self) -> Result<Option<List>, ReadError> {
        let state = &mut self.state;
        loop {
            let bytes = match self.input.fill_buf() {
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return unreadable(state.line, error.to_string()),
            };
            if bytes.is_empty() {
                state.end_word()?;
                return match state.brackets.first() {
                    Some(&(_, line)) => unreadable(line, "a bracket is never closed"),
                    None => Ok(state.end_list()),
                };
            }
            let (mut used, mut ended) = (0, false);
            while used < bytes.len() && !ended {
                ended = state.take(bytes[used])?;
                used += 1;
            }
            self.input.consume(used);
            if ended && let Some(list) = state.end_list() {
                return Ok(Some(list));
            }
        }
    }
}

impl State {
    /// Takes one byte, and says whether it ends a list.
    #[inline]
    fn take(&mut self, byte: u8) -> Result<bool, ReadError> {
        let before = self.before;
        self.before = [byte, before[0]];
        if byte.is_ascii_digit() || (byte > b' ' && !PUNCTUATION.contains(&byte)) {
            self.word.push(byte);
            if self.word.len() > LONGEST_WORD {
                return unreadable(
                    self.line,
                    format!("a word is longer than the limit of {LONGEST_WORD} bytes"),
                );
            }
            return Ok(false);
        }
        self.end_word()?;
        self.gap += 1;
        match byte {
            _ if self.gap > LONGEST_GAP => {
                unreadable(self.line, format!("over {LONGEST_GAP} bytes pass without a word"))
            }
            b'\n' | b'\r' => {
                self.line += u64::from(byte == b'\r' || before[0] != b'\r');
                Ok(self.brackets.is_empty())
            }
            b'[' | b'(' | b'{' if self.brackets.len() == DEEPEST => {
                unreadable(self.line, "brackets are nested too deep")
            }
            b'[' | b'(' | b'{' => {
                self.brackets.push((if byte == b'(' { b')' } else { byte + 2 }, self.line));
                let is_call = self.words == 1 && self.list.mixed && before[0].is_ascii_alphabetic();
                self.list.is_label =
                    is_call || self.list.text.ends_with(b": ") || self.list.text.ends_with(b"= ");
                Ok(true)
            }
            b']' | b')' | b'}' => match self.brackets.pop() {
                Some((wanted, _)) if wanted == byte => {
                    if before == *b" [" {
                        self.add(b".")?;
                    }
                    // The other named fields of a JSON object say nothing about the board.
                    let text = &self.list.text;
                    self.list.is_label = byte == b'}'
                        && text.contains(&b':')
                        && text.iter().any(u8::is_ascii_alphabetic);
                    Ok(true)
                }
                _ => unreadable(self.line, format!("`{}` closes no bracket", char::from(byte))),
            },
            b',' | b';' | b'\t' | b'|' => {
                let layout = &mut self.list.layout;
                layout.ruled |= byte == b'|' && layout.separators == 0 && self.words == 0;
                layout.separators = layout.separators.saturating_add(1);
                Ok(false)
            }
            b' ' if self.brackets.is_empty() => {
                let layout = &mut self.list.layout;
                layout.indented |= self.words == 0;
                layout.spaces = layout.spaces.saturating_add(1);
                Ok(false)
            }
            // Control-Z ends some files from Windows.
            ..b' ' if !byte.is_ascii_whitespace() && byte != 0x1a => {
                unreadable(self.line, "this is not text")
            }
            _ => Ok(false),
        }
    }

    #[inline]
    fn end_word(&mut self) -> Result<(), ReadError> {
        if self.word.is_empty() {
            return Ok(());
        }
        self.gap = 0;
        let word = std::mem::take(&mut self.word);
        let added = if word.is_ascii() {
            self.add(&word)
        } else {
            // A byte-order mark, and the blanks that word processors and web pages use.
            let text = String::from_utf8_lossy(&word);
            let mut words = text
                .split(|c: char| c.is_whitespace() || c == '\u{feff}')
                .filter(|word| !word.is_empty());
            words.try_for_each(|word| self.add(word.as_bytes()))
        };
        self.word = word;
        self.word.clear();
        added
    }

    #[inline]
    fn add(&mut self, word: &[u8]) -> Result<(), ReadError> {
        let list = &mut self.list;
        if list.text.is_empty() {
            list.line = self.line;
        }
        if let Some(cell) = list.layout.cells.get_mut(self.words) {
            *cell = list.layout.separators;
        }
        self.words += 1;
        let keeps_text = list.mixed || list.numbers.len() < KEPT_NUMBERS;
        match number(word) {
            Some(number)
                if !keeps_text
                    && (number > MAX_CHECK_N || list.numbers.len() == MAX_CHECK_N as usize) =>
            {
                return unreadable(
                    list.line,
                    format!("the board is larger than the limit of n = {MAX_CHECK_N}"),
                );
            }
            Some(number) => list.numbers.push(number),
            None if keeps_text => list.mixed = true,
            None => return unreadable(self.line, format!("{} is not a column", shown(word))),
        }
        if keeps_text {
            list.text.extend_from_slice(word);
            list.text.push(b' ');
            if list.text.len() > LONGEST_TEXT {
                return unreadable(
                    list.line,
                    format!("the board is longer than the limit of {LONGEST_TEXT} bytes"),
                );
            }
        }
        Ok(())
    }

    fn end_list(&mut self) -> Option<List> {
        self.words = 0;
        Some(std::mem::take(&mut self.list)).filter(|list| !list.text.is_empty())
    }
}

/// The start of a word, quoted for a message.
pub(super) fn shown(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(word).chars().take(40).collect::<String>())
}
