//! Cutting input into lists. A list ends at a bracket, or at a line's end outside brackets.

use std::io::{BufRead, ErrorKind};

use super::{Outcome, unreadable};

/// The bytes after which a line or a list is handed on in pieces, and the most in a word.
const PIECE: usize = 1 << 18;
/// The most bytes between two words.
const LONGEST_GAP: usize = 1 << 24;

/// Words that belong together.
#[derive(Default)]
pub(in crate::board) struct List {
    pub(in crate::board) line: u64,
    pub(in crate::board) text: String,
    /// If it is in brackets, the word just before them, which may be empty.
    pub(in crate::board) name: Option<String>,
    /// A bracket or a line feed, a blank if the list goes on, or a zero at the end of the input.
    pub(in crate::board) end: char,
}

/// The words of a list.
pub(in crate::board) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && is_separator(c as u8) || c == '\u{a0}')
        .filter(|word| !word.is_empty())
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b',' | b';' | b'\t' | b'|' | b'"' | b'\'' | b'`' | b'\n')
}

/// The words of a list as numbers, if they all are.
pub(super) fn numbers(text: &str) -> Option<Vec<u32>> {
    let (mut numbers, mut digits) = (Vec::with_capacity(text.len().min(64) / 2 + 1), None::<u32>);
    for &byte in text.as_bytes() {
        match byte {
            b'0'..=b'9' => {
                digits = Some(
                    digits.unwrap_or(0).saturating_mul(10).saturating_add((byte - b'0').into()),
                )
            }
            _ if is_separator(byte) => {
                digits.take().into_iter().for_each(|number| numbers.push(number))
            }
            _ => return words(text).map(number).collect(),
        }
    }
    numbers.extend(digits);
    Some(numbers)
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The value of a whole number, at most `u32::MAX`. Programs may write 12 as `12.0` or `1.2e+01`.
pub(in crate::board) fn number(word: &str) -> Option<u32> {
    let decimal = || word.parse().ok().filter(|value: &f64| value.fract() == 0.0).map(|v| v as u32);
    // Solvers write a zero that was reached from below as `-0.0`.
    let is_zero = word.starts_with("-0") && word.parse() == Ok(0.0);
    (is_zero || word.starts_with(|c: char| c.is_ascii_digit()))
        .then(|| word.parse().ok().or_else(decimal))?
}

#[derive(Default)]
pub(in crate::board) struct Lexer {
    /// Lines that have ended.
    pub(in crate::board) lines: u64,
    /// Bytes that have been read.
    pub(in crate::board) bytes: u64,
    /// A line or a piece of one, and how much of it has been used.
    piece: String,
    used: usize,
    /// Whether that needed no cleaning, and has no bracket.
    is_bare: bool,
    after_return: bool,
    /// The line of each bracket that is open, and the word before it.
    brackets: Vec<(u64, String)>,
    gap: usize,
}

impl Lexer {
    /// The next list, which may have no word.
    pub(in crate::board) fn next_list(&mut self, input: &mut impl BufRead) -> Outcome<List> {
        let name = self.brackets.last().map(|(_, name)| name.clone());
        let mut list = List { line: self.lines + 1, name, ..List::default() };
        loop {
            if self.used == self.piece.len() && !self.read_piece(input)? {
                return match self.brackets.first() {
                    Some(&(line, _)) => unreadable(line, "a bracket is never closed"),
                    None => Ok(List { end: '\0', ..list }),
                };
            }
            let rest = &self.piece[self.used..];
            let len = if self.is_bare {
                rest.strip_suffix('\n').unwrap_or(rest).len()
            } else {
                rest.bytes().position(|byte| b"[({])}\n".contains(&byte)).unwrap_or(rest.len())
            };
            (list.text, list.end) =
                (list.text + &rest[..len], rest[len..].chars().next().unwrap_or(' '));
            self.used = self.piece.len().min(self.used + len + 1);
            self.lines += u64::from(list.end == '\n');
            match list.end {
                '[' | '(' | '{' if self.brackets.len() < 64 => {
                    let name = list
                        .text
                        .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .next()
                        .unwrap_or_default();
                    self.brackets.push((self.lines + 1, name.to_lowercase()));
                }
                '[' | '(' | '{' => return unreadable(list.line, "brackets are nested too deep"),
                ']' | ')' | '}' if self.brackets.pop().is_some() => {}
                // A bracket that prose leaves open would swallow the boards after it.
                '\n' if self.brackets.is_empty() || is_prose(&list.text) => self.brackets.clear(),
                ' ' | '\n' if list.text.len() >= PIECE => list.end = ' ',
                end => {
                    // One that closes nothing ends a label, as in `3) 2 4 1 3`.
                    list.text += if end > ' ' { ": " } else { " " };
                    continue;
                }
            }
            return Ok(list);
        }
    }

    /// Reads a line, or a piece of a long one that ends between words. False at the end.
    fn read_piece(&mut self, input: &mut impl BufRead) -> Outcome<bool> {
        let (mut piece, line) = (std::mem::take(&mut self.piece).into_bytes(), self.lines + 1);
        piece.clear();
        while piece.len() < 2 * PIECE {
            let bytes = match input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                bytes => bytes.or_else(|error| unreadable(line, error.to_string()))?,
            };
            let start = usize::from(self.after_return && bytes.starts_with(b"\n"));
            let (is_over, bytes) = (bytes.is_empty(), &bytes[start..bytes.len().min(PIECE / 4)]);
            let end = match piece.len() {
                ..PIECE => memchr::memchr2(b'\r', b'\n', bytes),
                _ => bytes.iter().position(|byte| b"\r\n ,;\t".contains(byte)),
            };
            let len = end.map_or(bytes.len(), |at| at + 1);
            piece.extend_from_slice(&bytes[..len]);
            input.consume(start + len);
            self.after_return = piece.ends_with(b"\r");
            if is_over || end.is_some() {
                self.gap =
                    if piece.iter().any(u8::is_ascii_graphic) { 0 } else { self.gap + piece.len() };
                if self.gap > LONGEST_GAP {
                    return unreadable(
                        line,
                        format!("there is no word within the limit of {} MiB", LONGEST_GAP >> 20),
                    );
                }
                let is_bare = |byte: u8| {
                    (b'*'..=b'z').contains(&byte) & !b"/[]".contains(&byte)
                        | (byte == b' ')
                        | (byte == b'\n')
                };
                // With no early exit, this is a few vector instructions.
                self.is_bare = piece.iter().fold(true, |all, &byte| all & is_bare(byte));
                (self.bytes, self.used) = (self.bytes + piece.len() as u64, 0);
                let is_more = !piece.is_empty();
                self.piece = if self.is_bare {
                    String::from_utf8(piece).expect("it is ASCII")
                } else {
                    cleaned(text_of(&piece, line)?)
                };
                return Ok(is_more);
            }
        }
        unreadable(line, format!("a word is longer than the limit of {PIECE} bytes"))
    }
}

/// `bytes` as text, where they start at `line`.
pub(in crate::board) fn text_of(bytes: &[u8], line: u64) -> Outcome<&str> {
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = text.split('\0').next().unwrap_or_default();
    if text.len() == bytes.len() {
        return Ok(text);
    }
    let why = "this is not text in UTF-8, or in UTF-16 with a byte-order mark: save it in one of those encodings";
    unreadable(line + text.matches('\n').count() as u64, why)
}

/// The plain character that stands for `c`. Invisible ones have none.
pub(in crate::board) fn plain_character(c: char) -> Option<char> {
    match c {
        '\r' => Some('\n'),
        '│' | '┃' | '║' => Some('|'),
        // The pieces of tall brackets.
        '⎛'..='⎭' => Some(' '),
        '\u{feff}' | '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' | '\u{1a}' => None,
        _ => Some(if c > '\n' && c != '\u{a0}' && c.is_whitespace() { ' ' } else { c }),
    }
}

/// A line in plain characters, without its comment, with `[Q]` and `[ ]` as squares, and with its index as a label.
fn cleaned(line: &str) -> String {
    let mut line: String = line.chars().filter_map(plain_character).collect();
    if line.contains('\u{1b}') {
        line = regex!(r"\x1b\[[\d;]*m").replace_all(&line, "").into_owned();
    }
    // `#`, `%` and `$` may be squares too. A comment has a word or a number after them.
    if line.contains(['#', '%', '$', '/']) {
        let comment =
            regex!(r"(^\s*[#%$]+|\s[#%$]\s)(.*[a-pr-wyz][a-z(]|\s*\d+\W+\d).*|(^|\s)//.*");
        line = comment.replace(&line.replace("#const", ""), "").into_owned();
    }
    if line.as_bytes().windows(3).any(|cell| cell[0] == b'[' && cell[2] == b']') {
        line =
            regex!(r"\[([^\[\]])\]").replace_all(&line.replace("[ ]", "[.]"), " $1 ").into_owned();
    }
    // R heads a matrix's columns with `[,1]` and its rows with `[1,]`, or in CSV `"1",`.
    // Python's `print(i, row)` gives `0 [0, 1]`.
    let start = line.trim_start();
    if start.starts_with("[,1]") {
        return line.replace(|c| c != '\n', "");
    }
    let after_index =
        start.trim_start_matches(['[', '"']).trim_start_matches(|c: char| c.is_ascii_digit());
    if after_index.starts_with("\",") {
        line = regex!(r#"^\s*"(\d+)","#).replace(&line, "$1,").into_owned();
    } else if after_index.starts_with(",]")
        || after_index.trim_start().starts_with(['[', '(']) && !start.starts_with(['[', '('])
    {
        line =
            regex!(r"^\s*(?:\[(\d+),\]|(\d+)\s*([\[(]))").replace(&line, "$1$2: $3").into_owned();
    }
    line
}

fn is_prose(text: &str) -> bool {
    text.contains(char::is_alphabetic) && regex!(r"^[^:]*[a-z]{2,} +[a-z\d]+[^:,]*$").is_match(text)
}
