//! Facts of answer set programming (ASP), with the meaning that clingo gives them: `#const n=8.` or
//! `board(8).`, `queen(1,1).` and `block(2,1..3;4,(1;n)).`

use std::ops::RangeInclusive;

use super::draft::{Draft, Origin};
use crate::base::MAX_COMPLETION_N;
use crate::board::read::lexer::{End, Lexer, Outcome, quote};
use crate::board::read::squares::WrittenSquare;

const ADVICE: &str = "a form that works is #const n=8. queen(1,1). block(2,3..5).";

/// Returns whether `text` starts with a fact, a rule, or an unclosed comment before a fact.
pub(super) fn is_asp(text: &str) -> bool {
    let mut rest = text.trim_start();
    while let Some(len) = comment_len(rest) {
        rest = rest[len..].trim_start();
    }
    regex!(r"(?i)^(#const\b|[a-z]\w*\s*\(|:-)").is_match(rest)
        || rest.starts_with("%*") && rest.contains('(')
}

pub(super) fn read(text: &str) -> Outcome<Draft> {
    let mut draft = Draft::new("ASP facts", Origin::UsuallyOne);
    let (facts, n) = preprocess(text, &mut draft)?;
    let mut name = String::new();
    let mut arguments = String::new();
    let mut line = 1;
    for list in Lexer::new(facts.as_bytes(), None) {
        let list = list?;
        if list.depth == 0 {
            // The full stop is optional, since a solver's answer has none.
            let text = list.text.trim();
            name = text.strip_prefix('.').unwrap_or(text).trim().to_lowercase();
            line = list.line;
            let names: &[&str] =
                if list.end == End::Open { &["board", "queen", "block"] } else { &[""] };
            if !names.contains(&name.as_str()) {
                let text = quote(text);
                bail!(line, "a fact of board, queen or block was expected, not {text}: {ADVICE}");
            }
            continue;
        }
        // The `;` of a pool in brackets becomes `|`, to tell it from the `;` between squares.
        arguments += &if list.depth > 1 { list.text.replace(';', "|") } else { list.text };
        match list.end {
            End::Close(b')') if list.depth == 1 => {
                add_fact(&mut draft, line, &name, &std::mem::take(&mut arguments), n)?;
            }
            End::Close(b')') => arguments.push(')'),
            End::Close(_) => bail!(list.line, "a fact has only round brackets: {ADVICE}"),
            End::Open => arguments.push('('),
            _ => {}
        }
    }
    Ok(draft)
}

/// Blanks out the comments and any `#const`. Returns the rest of `text`, and the value of `n`, which
/// may be defined after the facts that use it.
fn preprocess(mut text: &str, draft: &mut Draft) -> Outcome<(String, Option<u32>)> {
    let constant = regex!(r"^#(?i:const)\s+n\s*=\s*(\d+)\s*\.?");
    let mut facts = String::new();
    let mut n = None;
    let mut line = 1;
    while let Some(at) = text.find(['%', '#']) {
        let (before, rest) = text.split_at(at);
        line += before.matches('\n').count() as u64;
        let len = if let Some(len) = comment_len(rest) {
            len
        } else if let Some(found) = constant.captures(rest) {
            let size = value(line, &found[1], None)?;
            draft.state_size(line, size)?;
            n = Some(size);
            found[0].len()
        } else if rest.starts_with('#') {
            bail!(line, "`#const n=` was expected, not {}: {ADVICE}", quote(rest));
        } else {
            bail!(
                line,
                "this comment is never closed; inside it, a `%` hides the rest of its line"
            );
        };
        let line_ends = rest[..len].matches('\n').count();
        facts.extend([before, " ", &"\n".repeat(line_ends)]);
        line += line_ends as u64;
        text = &rest[len..];
    }
    Ok((facts + text, n))
}

/// Returns the length of the comment that starts `text`, unless that comment is never closed. Block
/// comments nest. Inside them, as outside, a `%` without a `*` hides the rest of its line.
fn comment_len(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut len = 0;
    while len == 0 || depth > 0 {
        let (change, step) = match text.as_bytes()[len..] {
            [b'%', b'*', ..] => (1, 2),
            [b'%', ..] => (0, text[len..].find('\n').unwrap_or(text.len() - len)),
            [b'*', b'%', ..] if depth > 0 => (-1, 2),
            [_, ..] if depth > 0 => (0, 1),
            _ => return None,
        };
        depth += change;
        len += step;
    }
    Some(len)
}

/// Adds the fact `name(arguments)`, which starts at `line`, to `draft`.
fn add_fact(
    draft: &mut Draft,
    mut line: u64,
    name: &str,
    arguments: &str,
    n: Option<u32>,
) -> Outcome<()> {
    if name == "board" && arguments.trim() == "n" {
        return Ok(());
    } else if name == "board" {
        return draft.state_size(line, value(line, arguments, n)?);
    }
    for pair in arguments.split(';') {
        line += pair.trim_end().matches('\n').count() as u64;
        let (rows, columns) = pair.split_once(',').unwrap_or((pair, ""));
        let (rows, columns) = (ranges(line, rows, n)?, ranges(line, columns, n)?);
        for row in rows.into_iter().flatten() {
            for column in columns.iter().cloned().flatten() {
                draft.add(name == "block", WrittenSquare::pair(line, row, column))?;
            }
        }
    }
    Ok(())
}

/// Parses a number, a range, or a pool of numbers and ranges in brackets.
fn ranges(line: u64, text: &str, n: Option<u32>) -> Outcome<Vec<RangeInclusive<u32>>> {
    let range = |text: &str| {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        Ok(value(line, first, n)?..=value(line, last, n)?)
    };
    match text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(pool) => pool.split('|').map(range).collect(),
        None => Ok(vec![range(text)?]),
    }
}

/// Parses a number, or the constant whose value is `n`.
fn value(line: u64, text: &str, n: Option<u32>) -> Outcome<u32> {
    match (text.trim(), text.trim().parse(), n) {
        (_, Ok(value @ ..=MAX_COMPLETION_N), _) | ("n", _, Some(value)) => Ok(value),
        (_, Ok(value), _) => bail!(line, "{value} is too large: the limit is {MAX_COMPLETION_N}"),
        ("n", ..) => {
            bail!(line, "`n` is not defined, not even by `board`: add `#const n=8.` or the like")
        }
        ("N", ..) => bail!(line, "`N` is a variable in ASP: write the constant as `n`"),
        _ => bail!(line, "a number or `n` was expected, not {}: {ADVICE}", quote(text)),
    }
}
