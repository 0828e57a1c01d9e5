//! CSPLib's parameter files, in Essence. Problem 079 lists given queens as `init`, counting from 0,
//! and problem 080 lists blocked squares as `blocks`, counting from 1.

use super::draft::{Draft, Origin};
use crate::board::read::columns;
use crate::board::read::lexer::{End, Lexer, Outcome, number, quote};
use crate::board::read::squares::WrittenSquare;

const ADVICE: &str = "a form that works is letting n = 8, and then letting init = [[0, 0]] or letting blocks = [[2, 5]]";

pub(super) fn is_essence(text: &str) -> bool {
    regex!(r"(?i)^(\s|\$.*\n)*(language|letting)\b").is_match(text)
}

pub(super) fn read(text: &str) -> Outcome<Draft> {
    let lines = text.lines().map(|line| line.split_once('$').map_or(line, |(code, _)| code));
    let code = lines.collect::<Vec<_>>().join("\n");
    let mut draft = Draft::new("a file of CSPLib", Origin::Unknown);
    // The text outside brackets since the last bracket, and the line where it starts.
    let mut statements = String::new();
    let mut start = 1;
    for list in Lexer::new(code.as_bytes(), None) {
        let list = list?;
        if statements.is_empty() {
            start = list.line;
        }
        match (list.depth, columns::parse(&list.text, &[]).as_deref()) {
            (0, _) if matches!(list.end, End::Open | End::Input) => {
                let text = std::mem::take(&mut statements) + &list.text;
                read_statements(&mut draft, start, &text, list.end == End::Open)?;
            }
            (0, _) => statements += &(list.text + "\n"),
            (1, Some([])) => {}
            (2, Some(&[row, column])) => {
                let is_blocked = draft.origin == Origin::Fixed(1);
                draft.add(is_blocked, WrittenSquare::pair(list.line, row, column))?;
            }
            _ => bail!(list.line, "{} is not a pair: {ADVICE}", quote(&list.text)),
        }
    }
    Ok(draft)
}

/// Reads `text` from outside the brackets, which starts at `line`. If a list follows, `text` must
/// end with that list's name.
fn read_statements(draft: &mut Draft, line: u64, text: &str, precedes_list: bool) -> Outcome<()> {
    let line_at = |at: usize| line + text[..at].matches('\n').count() as u64;
    let size = regex!(r"(?i)^\s*(language\s+essence[\s'\d.]*)?(letting\s+n\s*(=|be)\s*(\d+)\s*)?");
    let found = size.captures(text).expect("every part is optional");
    if let Some(n) = found.get(4) {
        draft.state_size(line_at(n.start()), number(n.as_str()).unwrap_or(u32::MAX))?;
    }
    let rest = &text[found[0].len()..];
    let name = regex!(r"(?i)^letting\s+(init|blocks)\s*(=|be)\s*$").captures(rest);
    match name.map(|name| name[1].to_ascii_lowercase()) {
        None if rest.is_empty() && !precedes_list => {}
        Some(name) if precedes_list && draft.origin == Origin::Unknown => {
            let is_blocked = name == "blocks";
            draft.form = if is_blocked { "CSPLib's problem 080" } else { "CSPLib's problem 079" };
            draft.origin = Origin::Fixed(is_blocked.into());
        }
        _ => bail!(
            line_at(found[0].len()),
            "n, and one list named init or blocks, was expected: {ADVICE}"
        ),
    }
    Ok(())
}
