//! Facts of answer set programming: `#const n=8.` or `board(8).`, `queen(1,1).` and `block(2,1..3;4,(1;n)).`

use std::ops::RangeInclusive;

use super::tokens::{Comments, Tokens};
use super::{Found, MAX_COMPLETION_N, Origin, Outcome, Written};

const EXAMPLE: &str = "#const n=8. queen(1,1). block(2,3..5).";

/// `None` unless `text` starts as such facts do, or as a rule or a comment among them.
pub(super) fn read(text: &str) -> Option<Outcome<Found>> {
    let mut start = Tokens::new(text, Comments::Asp, EXAMPLE);
    let is_asp = match [start.take(), start.take()] {
        ["#", word] => word.eq_ignore_ascii_case("const"),
        [name, "("] => name.starts_with(char::is_alphabetic),
        [":", "-"] => true,
        // What is left of a comment that never ends.
        ["%", "*"] => text.contains('('),
        _ => false,
    };
    // The constant may come after the facts that use it.
    is_asp
        .then(|| facts(text, None).and_then(|found| facts(text, Some(found.size.map(|(_, n)| n)))))
}

/// Reads the facts. `size` is `None` on a first pass, which only looks for it.
fn facts(text: &str, size: Option<Option<u32>>) -> Outcome<Found> {
    let (tokens, mut found) = (
        &mut Tokens::new(text, Comments::Asp, EXAMPLE),
        Found::new("ASP facts", Origin::UsuallyOne),
    );
    while !tokens.peek().is_empty() {
        let line = tokens.line;
        if tokens.eat("#") {
            tokens.expect(&["const", "n", "="])?;
            found.state_size(line, tokens.number()?)?;
        } else if tokens.eat("board") {
            tokens.expect(&["("])?;
            if !tokens.eat("n") {
                found.state_size(line, tokens.number()?)?;
            }
            tokens.expect(&[")"])?;
        } else {
            let Some(&name) = ["queen", "block"].iter().find(|name| tokens.eat(name)) else {
                return tokens.refuse("a fact of board, queen or block");
            };
            tokens.expect(&["("])?;
            loop {
                let rows = values(tokens, size)?;
                tokens.expect(&[","])?;
                let columns = values(tokens, size)?;
                for row in rows.into_iter().flatten().filter(|_| size.is_some()) {
                    columns.iter().cloned().flatten().try_for_each(|column| {
                        found.add(name == "block", Written { line, row, column })
                    })?;
                }
                if !tokens.eat(";") {
                    break;
                }
            }
            tokens.expect(&[")"])?;
        }
        // A solver's answer has no full stops.
        tokens.eat(".");
    }
    Ok(found)
}

/// Reads a number, a range, or a pool of those in brackets.
fn values(tokens: &mut Tokens<'_>, size: Option<Option<u32>>) -> Outcome<Vec<RangeInclusive<u32>>> {
    let number = |tokens: &mut Tokens<'_>| match size.unwrap_or(Some(0)) {
        Some(n) if tokens.eat("n") => Ok(n.min(MAX_COMPLETION_N)),
        _ if tokens.peek().parse().is_ok_and(|number: u32| number > MAX_COMPLETION_N) => {
            tokens.refuse("a number on the board")
        }
        _ => tokens.number(),
    };
    let (is_pool, mut ranges) = (tokens.eat("("), Vec::new());
    while ranges.is_empty() || is_pool && tokens.eat(";") {
        let first = number(tokens)?;
        ranges.push(first..=if tokens.eat("..") { number(tokens)? } else { first });
    }
    if is_pool {
        tokens.expect(&[")"])?;
    }
    Ok(ranges)
}
