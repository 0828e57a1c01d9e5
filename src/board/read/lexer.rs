//! Cutting text into lists, and lists into tokens. A list is the text up to the next bracket, or up
//! to the end of the line outside brackets.

use std::io::{BufRead, ErrorKind};

/// The length in bytes at which a line or a list is cut into fragments, and the limit for a token.
const FRAGMENT: usize = 1 << 18;
/// The most bytes between two tokens.
const LONGEST_GAP: usize = 1 << 24;
/// The value that any larger number is read as.
pub(super) const LARGEST_NUMBER: u32 = u32::MAX - 1;

/// Input that is not a board, or cannot be read at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
#[non_exhaustive]
pub struct ReadError {
    /// The number of the line that has the error, from 1.
    pub line: u64,
    /// An explanation for the user.
    pub reason: String,
}

pub(super) type Outcome<T> = Result<T, ReadError>;

/// The text between two brackets or line ends, which may have no token.
pub(super) struct List {
    /// The line where the list starts.
    pub(super) line: u64,
    pub(super) text: String,
    /// The number of brackets around the list.
    pub(super) depth: usize,
    /// The identifier that touches the opening bracket, in lower case: `queen` in `queen(1,2)`.
    pub(super) name: String,
    pub(super) end: End,
}

/// What ends a list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Open,
    Close(u8),
    Line,
    Input,
    /// The list is long, and continues in the next [`List`].
    Fragment,
}

impl List {
    /// Returns the line of one of the list's tokens, and the token as a message quotes it.
    pub(super) fn locate(&self, token: &str) -> (u64, String) {
        let offset = self.text.lines().position(|line| tokens(line).any(|other| other == token));
        (self.line + offset.unwrap_or(0) as u64, quote(token))
    }
}

/// Quotes the start of `text`, for a message.
pub(super) fn quote(text: &str) -> String {
    format!("{:?}", format!("{:.40}", text.trim()))
}

pub(super) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b',' | b';' | b'\t' | b'|' | b'"' | b'\'' | b'`' | b'\n')
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && is_separator(c as u8) || c == '\u{a0}')
        .filter(|token| !token.is_empty())
}

/// Splits `text` as a row of a spreadsheet or a table. Unlike tokens, cells may be empty.
pub(super) fn cells(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim_matches(' ');
    let text = text.strip_prefix('|').and_then(|inner| inner.strip_suffix('|')).unwrap_or(text);
    // Beside other separators, tabs are only padding.
    let separators: &[char] =
        if text.contains([',', ';', '|']) { &[',', ';', '|'] } else { &['\t'] };
    text.split(separators).map(|cell| cell.trim_matches([' ', '\t', '\n', '"', '\'']))
}

/// Returns the value of a whole number. Programs may write 12 as `12.0` or `1.2e+01`.
pub(super) fn number(token: &str) -> Option<u32> {
    let value: f64 = token.parse().ok()?;
    // Solvers write a zero that was reached from below as `-0.0`.
    let is_unsigned = token.starts_with(|c: char| c.is_ascii_digit());
    let is_whole = is_unsigned && value.fract() == 0.0 || token.starts_with("-0") && value == 0.0;
    is_whole.then_some(LARGEST_NUMBER.min(value as u32))
}

/// Decodes `bytes`, which start at `line`. Invisible characters are removed, and the variants of
/// spaces, bars and line ends become ASCII. A no-break space stays, since it may group digits.
pub(super) fn decode(bytes: &[u8], line: u64) -> Outcome<String> {
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = text.split('\0').next().unwrap_or_default();
    if text.len() < bytes.len() {
        let line = line + text.matches('\n').count() as u64;
        bail!(
            line,
            "this is not text in UTF-8, or in UTF-16 with a byte-order mark: save it in one of those encodings"
        );
    }
    let replacement = |c: char| match c {
        '\r' => Some('\n'),
        '│' | '┃' | '║' => Some('|'),
        // Tall brackets are drawn with these characters.
        '⎛'..='⎭' => Some(' '),
        '\u{feff}' | '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' | '\u{1a}' => None,
        _ => Some(if c > '\n' && c != '\u{a0}' && c.is_whitespace() { ' ' } else { c }),
    };
    Ok(text.replace("\r\n", "\n").chars().filter_map(replacement).collect())
}

/// A bracket that has not been closed yet.
struct Bracket {
    line: u64,
    name: String,
    closer: u8,
}

/// An iterator over lists, which holds a bounded part of its input in memory. It ends after an error.
pub(super) struct Lexer<R> {
    input: R,
    /// Removes comments and decoration from a line. A lexer with a filter expects prose in its
    /// input, and so also tolerates brackets that do not match.
    filter: Option<fn(String) -> String>,
    /// The number of lines that have ended.
    pub(super) lines: u64,
    /// The number of bytes that have been read.
    pub(super) bytes: u64,
    pub(super) has_ended: bool,
    /// The current line, or a fragment of a long line.
    fragment: String,
    /// The number of bytes of `fragment` that are already in lists.
    used: usize,
    /// Whether `fragment` has no bracket, and nothing to decode or filter.
    is_simple: bool,
    after_carriage_return: bool,
    brackets: Vec<Bracket>,
    /// The number of bytes since the last fragment that had a visible character.
    gap: usize,
}

impl<R: BufRead> Lexer<R> {
    pub(super) fn new(input: R, filter: Option<fn(String) -> String>) -> Self {
        Self {
            input,
            filter,
            lines: 0,
            bytes: 0,
            has_ended: false,
            fragment: String::new(),
            used: 0,
            is_simple: false,
            after_carriage_return: false,
            brackets: Vec::new(),
            gap: 0,
        }
    }

    fn next_list(&mut self) -> Outcome<List> {
        let line = self.lines + 1;
        let depth = self.brackets.len();
        let name = self.brackets.last().map(|bracket| bracket.name.clone()).unwrap_or_default();
        let mut text = String::new();
        loop {
            if let Some(end) = self.extend_list(&mut text)? {
                return Ok(List { line, text, depth, name, end });
            }
        }
    }

    /// Appends the input up to the next bracket or line end to `text`. Returns the end of the list,
    /// if it has been reached.
    fn extend_list(&mut self, text: &mut String) -> Outcome<Option<End>> {
        if self.used == self.fragment.len() && !self.read_fragment()? {
            let Some(bracket) = self.brackets.first() else { return Ok(Some(End::Input)) };
            bail!(bracket.line, "a bracket is never closed");
        }
        let rest = &self.fragment[self.used..];
        let len = if self.is_simple {
            rest.strip_suffix('\n').unwrap_or(rest).len()
        } else {
            rest.bytes().position(|byte| b"[({])}\n".contains(&byte)).unwrap_or(rest.len())
        };
        text.push_str(&rest[..len]);
        self.used = self.fragment.len().min(self.used + len + 1);
        let line = self.lines + 1;
        let is_lenient = self.filter.is_some();
        match rest.as_bytes().get(len) {
            Some(b'\n') => {
                self.lines += 1;
                // A bracket that prose leaves open would swallow the boards after it.
                // Only the last line of a long list is tested, which keeps the time linear.
                let recent = if text.len() < 256 { text.as_str() } else { &rest[..len] };
                if self.brackets.is_empty() || is_lenient && is_prose(recent) {
                    self.brackets.clear();
                    return Ok(Some(End::Line));
                }
                text.push('\n');
            }
            Some(&closer @ (b']' | b')' | b'}')) => match self.brackets.pop() {
                Some(open) if is_lenient || open.closer == closer => {
                    return Ok(Some(End::Close(closer)));
                }
                // A bracket that closes nothing ends a label, as in `3) 2 4 1 3`.
                None if is_lenient => text.push_str(": "),
                _ => bail!(line, "this `{}` has no matching bracket", char::from(closer)),
            },
            Some(_) if self.brackets.len() == 64 => bail!(line, "brackets are nested too deep"),
            Some(&opener) => {
                let name = text.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
                let name = name.unwrap_or_default().to_lowercase();
                // In ASCII, `]` and `}` come two places after `[` and `{`.
                let closer = if opener == b'(' { b')' } else { opener + 2 };
                self.brackets.push(Bracket { line, name, closer });
                return Ok(Some(End::Open));
            }
            None => {}
        }
        Ok((text.len() >= FRAGMENT).then_some(End::Fragment))
    }

    /// Reads a line, or a fragment of a long line that ends between tokens. Returns false at the end
    /// of the input.
    fn read_fragment(&mut self) -> Outcome<bool> {
        let line = self.lines + 1;
        let mut bytes = std::mem::take(&mut self.fragment).into_bytes();
        bytes.clear();
        self.used = 0;
        loop {
            let buffer = match self.input.fill_buf() {
                Ok([]) => break,
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => bail!(line, "{error}"),
            };
            let start = usize::from(self.after_carriage_return && buffer[0] == b'\n');
            let buffer = &buffer[start..buffer.len().min(FRAGMENT / 4)];
            let end = match bytes.len() {
                ..FRAGMENT => memchr::memchr2(b'\r', b'\n', buffer),
                _ => buffer.iter().position(|byte| b"\r\n ,;\t".contains(byte)),
            };
            let len = end.map_or(buffer.len(), |at| at + 1);
            bytes.extend_from_slice(&buffer[..len]);
            self.input.consume(start + len);
            self.after_carriage_return = bytes.ends_with(b"\r");
            if end.is_some() {
                break;
            } else if bytes.len() >= 2 * FRAGMENT {
                bail!(line, "a token is longer than the limit of {FRAGMENT} bytes");
            }
        }
        self.bytes += bytes.len() as u64;
        self.gap = if bytes.iter().any(u8::is_ascii_graphic) { 0 } else { self.gap + bytes.len() };
        if self.gap > LONGEST_GAP {
            bail!(line, "there is no token within the limit of {} MiB", LONGEST_GAP >> 20);
        }
        // With no early exit, this test compiles to a few vector instructions.
        let is_simple = |byte| matches!(byte, b'*'..=b'z' | b' ' | b'\n') & !b"/[]".contains(&byte);
        self.is_simple = bytes.iter().fold(true, |all, &byte| all & is_simple(byte));
        let has_read = !bytes.is_empty();
        self.fragment = match self.filter {
            _ if self.is_simple => String::from_utf8(bytes).expect("the bytes are ASCII"),
            Some(filter) => filter(decode(&bytes, line)?),
            None => decode(&bytes, line)?,
        };
        Ok(has_read)
    }
}

impl<R: BufRead> Iterator for Lexer<R> {
    type Item = Outcome<List>;

    fn next(&mut self) -> Option<Outcome<List>> {
        let list = (!self.has_ended).then(|| self.next_list())?;
        self.has_ended = !list.as_ref().is_ok_and(|list| list.end != End::Input);
        Some(list)
    }
}

/// Returns whether `text` reads as the end of a sentence, and not as part of a data structure.
fn is_prose(text: &str) -> bool {
    let words = regex!(r"^[^:]*[a-z]{2,}\s+[a-z\d]+[^:,]*$");
    text.contains(char::is_alphabetic) && words.is_match(text)
}
