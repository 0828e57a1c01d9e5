//! A cursor for the two forms that are programming languages, Essence and ASP.

use crate::board::read::lexer::Outcome;

/// What the scanner needs to know of a language.
pub(super) struct Language {
    /// Returns the length of the comment at the start of a text, if there is one.
    pub(super) comment_len: fn(&str) -> Option<usize>,
    /// A puzzle in the language, for messages.
    pub(super) example: &'static str,
}

/// A position in a text. A token is a run of letters and digits, `..`, or one other character.
pub(super) struct Scanner<'a> {
    rest: &'a str,
    language: &'a Language,
    /// The line of the next token.
    pub(super) line: u64,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, language: &'a Language) -> Self {
        let mut scanner = Self { rest: text, language, line: 1 };
        scanner.advance(0);
        scanner
    }

    /// Skips `len` bytes, and the blanks and comments after them.
    fn advance(&mut self, len: usize) {
        let mut rest = self.rest[len..].trim_start();
        while let Some(len) = (self.language.comment_len)(rest) {
            rest = rest[len..].trim_start();
        }
        let skipped = &self.rest[..self.rest.len() - rest.len()];
        self.line += skipped.bytes().filter(|&byte| byte == b'\n').count() as u64;
        self.rest = rest;
    }

    /// Returns the next token, which is empty at the end of the text.
    pub(super) fn peek(&self) -> &'a str {
        let len = match self.rest.find(|c: char| !c.is_alphanumeric() && c != '_') {
            Some(0) if self.rest.starts_with("..") => 2,
            Some(0) => self.rest.ceil_char_boundary(1),
            len => len.unwrap_or(self.rest.len()),
        };
        &self.rest[..len]
    }

    /// Consumes and returns the next token.
    pub(super) fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.advance(token.len());
        token
    }

    /// Consumes the next token if it is `wanted`, in any letter case, and returns whether it was.
    pub(super) fn eat(&mut self, wanted: &str) -> bool {
        self.peek().eq_ignore_ascii_case(wanted) && !self.take().is_empty()
    }

    /// Consumes the token `wanted`, or fails.
    pub(super) fn expect(&mut self, wanted: &str) -> Outcome<()> {
        if self.eat(wanted) { Ok(()) } else { self.refuse(&format!("`{wanted}`")) }
    }

    pub(super) fn number(&mut self) -> Outcome<u32> {
        let Ok(number) = self.peek().parse() else { return self.refuse("a whole number") };
        self.take();
        Ok(number)
    }

    /// Fails because the next token is not what was `expected`.
    pub(super) fn refuse<T>(&self, expected: &str) -> Outcome<T> {
        let found = match self.rest.lines().next() {
            Some(rest) => format!("{:?}", format!("{rest:.30}")),
            None => "the end".to_owned(),
        };
        let example = self.language.example;
        bail!(self.line, "{expected} was expected, not {found}: a form that works is {example}")
    }
}

/// Returns the length of the first line of `text`.
pub(super) fn line_len(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}
