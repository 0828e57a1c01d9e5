//! Facts of answer set programming (ASP), with the meaning that clingo gives them: `#const n=8.` or
//! `board(8).`, `queen(1,1).` and `block(2,1..3;4,(1;n)).`

use std::ops::RangeInclusive;

use super::draft::{Draft, Origin};
use super::scanner::{Language, Scanner, line_len};
use crate::base::MAX_COMPLETION_N;
use crate::board::read::lexer::Outcome;
use crate::board::read::squares::WrittenSquare;

const ASP: Language = Language { comment_len, example: "#const n=8. queen(1,1). block(2,3..5)." };

/// Returns the length of the comment that starts `text`, unless that comment is never closed. Block
/// comments nest. Inside them, as outside, a `%` without a `*` hides the rest of its line.
fn comment_len(text: &str) -> Option<usize> {
    if !text.starts_with("%*") {
        return text.starts_with('%').then(|| line_len(text));
    }
    let mut depth = 1;
    let mut len = 2;
    while depth > 0 {
        let (change, step) = match text.as_bytes()[len..] {
            [] => return None,
            [b'%', b'*', ..] => (1, 2),
            [b'*', b'%', ..] => (-1, 2),
            [b'%', ..] => (0, line_len(&text[len..])),
            _ => (0, 1),
        };
        depth += change;
        len += step;
    }
    Some(len)
}

/// Returns whether `text` starts with a fact, a rule, or an unclosed comment before a fact.
pub(super) fn is_asp(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &ASP);
    match [scanner.take(), scanner.take()] {
        ["#", word] => word.eq_ignore_ascii_case("const"),
        [name, "("] => name.starts_with(char::is_alphabetic),
        [":", "-"] => true,
        ["%", "*"] => text.contains('('),
        _ => false,
    }
}

pub(super) fn read(text: &str) -> Outcome<Draft> {
    // The constant may be defined after the facts that use it, so it takes a pass of its own.
    let scanner = &mut Scanner::new(text, &ASP);
    while !["", "#", "%"].contains(&scanner.peek()) {
        scanner.take();
    }
    if scanner.peek() == "%" {
        return refuse_fact(scanner);
    }
    let n = if scanner.eat("#") { Some(constant(scanner)?) } else { None };

    let scanner = &mut Scanner::new(text, &ASP);
    let mut draft = Draft::new("ASP facts", Origin::UsuallyOne);
    while !scanner.peek().is_empty() {
        let line = scanner.line;
        if scanner.eat("#") {
            draft.state_size(line, constant(scanner)?)?;
        } else if scanner.eat("board") {
            scanner.expect("(")?;
            if !eat_n(scanner)? {
                draft.state_size(line, scanner.number()?)?;
            }
            scanner.expect(")")?;
        } else if scanner.eat("queen") {
            squares(scanner, n, |square| draft.add(false, square))?;
        } else if scanner.eat("block") {
            squares(scanner, n, |square| draft.add(true, square))?;
        } else {
            return refuse_fact(scanner);
        }
        // A solver's answer has no full stops.
        scanner.eat(".");
    }
    Ok(draft)
}

/// Fails because the next token does not start a known fact.
fn refuse_fact<T>(scanner: &Scanner<'_>) -> Outcome<T> {
    if scanner.peek() == "%" {
        bail!(
            scanner.line,
            "this comment is never closed, and may hide a fact; inside it, a `%` hides the rest of its line, even a `*%`"
        );
    }
    scanner.refuse("a fact of board, queen or block")
}

/// Consumes the name `n` if it comes next, and returns whether it did.
fn eat_n(scanner: &mut Scanner<'_>) -> Outcome<bool> {
    if scanner.peek() == "N" {
        bail!(scanner.line, "`N` is a variable in ASP: write the constant as `n`");
    }
    Ok(scanner.eat("n"))
}

/// Reads the `const n=8` after a `#`, and returns the value.
fn constant(scanner: &mut Scanner<'_>) -> Outcome<u32> {
    scanner.expect("const")?;
    if !eat_n(scanner)? {
        return scanner.refuse("`n`");
    }
    scanner.expect("=")?;
    scanner.number()
}

/// Reads the arguments of a fact, such as `(1,2;3,4..n)`, and calls `add` for each square.
fn squares(
    scanner: &mut Scanner<'_>,
    n: Option<u32>,
    mut add: impl FnMut(WrittenSquare) -> Outcome<()>,
) -> Outcome<()> {
    scanner.expect("(")?;
    loop {
        let line = scanner.line;
        let rows = ranges(scanner, n)?;
        scanner.expect(",")?;
        let columns = ranges(scanner, n)?;
        for row in rows.into_iter().flatten() {
            for column in columns.iter().cloned().flatten() {
                add(WrittenSquare::pair(line, row, column))?;
            }
        }
        if !scanner.eat(";") {
            return scanner.expect(")");
        }
    }
}

/// Reads a number, a range, or a pool of numbers and ranges in brackets.
fn ranges(scanner: &mut Scanner<'_>, n: Option<u32>) -> Outcome<Vec<RangeInclusive<u32>>> {
    let is_pool = scanner.eat("(");
    let mut ranges = Vec::new();
    while ranges.is_empty() || is_pool && scanner.eat(";") {
        let first = value(scanner, n)?;
        let last = if scanner.eat("..") { value(scanner, n)? } else { first };
        ranges.push(first..=last);
    }
    if is_pool {
        scanner.expect(")")?;
    }
    Ok(ranges)
}

/// Reads a number, or the constant whose value is `n`.
fn value(scanner: &mut Scanner<'_>, n: Option<u32>) -> Outcome<u32> {
    let line = scanner.line;
    let value = if eat_n(scanner)? { n } else { Some(scanner.number()?) };
    match value {
        Some(value @ ..=MAX_COMPLETION_N) => Ok(value),
        Some(value) => bail!(line, "{value} is too large: the limit is {MAX_COMPLETION_N}"),
        None => bail!(
            line,
            "`n` is not defined, and `board` does not define it: add a line such as `#const n=8.`"
        ),
    }
}
