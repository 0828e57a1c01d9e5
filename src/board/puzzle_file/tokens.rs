//! The words, numbers and signs of the forms that are languages: JSON, Essence and ASP.

use super::{Outcome, unreadable};

/// How a language writes its comments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    None,
    /// From `$` to the end of the line.
    Essence,
    /// From `%` to the end of the line, and from `%*` to `*%`, which may be nested.
    Asp,
}

/// A text, read a token at a time. A token is a run of letters and digits, `..`, or one other character.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
    comments: Comments,
    /// The line of the next token.
    pub(super) line: u64,
    /// A form that works, for messages.
    example: &'static str,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, comments: Comments, example: &'static str) -> Self {
        let mut tokens = Self { rest: text, comments, line: 1, example };
        tokens.advance(0);
        tokens
    }

    /// Passes `len` bytes, and the blanks and comments after them.
    fn advance(&mut self, len: usize) {
        let mut rest = self.rest[len..].trim_start();
        while let Some(len) = self.comment_at(rest) {
            rest = rest[len..].trim_start();
        }
        self.line +=
            self.rest[..self.rest.len() - rest.len()].bytes().filter(|&byte| byte == b'\n').count()
                as u64;
        self.rest = rest;
    }

    /// The length of the comment that `text` starts with. One that never ends is none.
    fn comment_at(&self, text: &str) -> Option<usize> {
        match (self.comments, text.as_bytes()) {
            (Comments::Asp, bytes @ [b'%', b'*', ..]) => {
                let (mut depth, mut at) = (1, 2);
                while depth > 0 {
                    let pair = bytes.get(at..at + 2)?;
                    depth += i32::from(pair == b"%*") - i32::from(pair == b"*%");
                    at += if pair == b"%*" || pair == b"*%" { 2 } else { 1 };
                }
                Some(at)
            }
            (Comments::Asp, [b'%', ..]) | (Comments::Essence, [b'$', ..]) => {
                Some(text.find('\n').unwrap_or(text.len()))
            }
            _ => None,
        }
    }

    /// The next token, which is empty at the end.
    pub(super) fn peek(&self) -> &'a str {
        let word =
            self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        let sign = if self.rest.starts_with("..") {
            2
        } else {
            self.rest.chars().next().map_or(0, char::len_utf8)
        };
        &self.rest[..word.max(sign)]
    }

    /// Passes the next token, and gives it.
    pub(super) fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.advance(token.len());
        token
    }

    /// Passes the next token if it is `wanted`, in any letter case.
    pub(super) fn eat(&mut self, wanted: &str) -> bool {
        self.peek().eq_ignore_ascii_case(wanted) && !self.take().is_empty()
    }

    /// Passes each of the tokens that are `wanted`, in turn.
    pub(super) fn expect(&mut self, wanted: &[&str]) -> Outcome<()> {
        wanted.iter().try_for_each(|token| {
            if self.eat(token) { Ok(()) } else { self.refuse(&format!("`{token}`")) }
        })
    }

    pub(super) fn number(&mut self) -> Outcome<u32> {
        let Ok(number) = self.peek().parse() else { return self.refuse("a whole number") };
        self.take();
        // JSON has one kind of number, so a program may write a whole one with a point.
        if matches!(self.comments, Comments::None) && self.rest.starts_with(".0") {
            self.take();
            self.expect(&["0"])?;
        }
        Ok(number)
    }

    /// Reads items with commas between them, up to a token among `ends`, which it leaves.
    pub(super) fn list(
        &mut self,
        ends: &[&str],
        mut item: impl FnMut(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        while !ends.contains(&self.peek()) {
            item(self)?;
            if !ends.contains(&self.peek()) {
                self.expect(&[","])?;
            }
        }
        Ok(())
    }

    /// Fails because the next token is not what was `expected`.
    pub(super) fn refuse<T>(&self, expected: &str) -> Outcome<T> {
        let found = match self.rest.lines().next() {
            Some(rest) => format!("{:?}", format!("{rest:.30}")),
            None => "the end".to_owned(),
        };
        unreadable(
            self.line,
            format!("{expected} was expected, not {found}: a form that works is {}", self.example),
        )
    }
}
