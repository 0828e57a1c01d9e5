//! CSPLib's parameter files, in Essence. Problem 079 lists given queens as `init`, counting from 0,
//! and problem 080 lists blocked squares as `blocks`, counting from 1.

use super::draft::{Draft, Origin};
use super::scanner::{Language, Scanner, line_len};
use crate::board::read::lexer::Outcome;
use crate::board::read::squares::WrittenSquare;

const ESSENCE: Language = Language {
    comment_len: |text| text.starts_with('$').then(|| line_len(text)),
    example: "letting n = 8, and then letting init = [[0, 0]] or letting blocks = [[2, 5]]",
};

pub(super) fn is_essence(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &ESSENCE);
    scanner.eat("language") || scanner.eat("letting")
}

pub(super) fn read(text: &str) -> Outcome<Draft> {
    let mut scanner = Scanner::new(text, &ESSENCE);
    let mut draft = Draft::new("a file of CSPLib", Origin::Unknown);
    // The optional first line is `language ESSENCE' 1.0`.
    if scanner.eat("language") {
        scanner.expect("essence")?;
        scanner.eat("'");
        while scanner.number().is_ok() && scanner.eat(".") {}
    }
    while !scanner.peek().is_empty() {
        scanner.expect("letting")?;
        let has_list = draft.origin != Origin::Unknown;
        let names: &[&str] = if has_list { &["n"] } else { &["n", "init", "blocks"] };
        let Some(&name) = names.iter().find(|name| scanner.eat(name)) else {
            return scanner.refuse("n, and one of init and blocks,");
        };
        if !scanner.eat("be") {
            scanner.expect("=")?;
        }
        if name == "n" {
            draft.state_size(scanner.line, scanner.number()?)?;
            continue;
        }
        let is_blocked = name == "blocks";
        draft.form = if is_blocked { "CSPLib's problem 080" } else { "CSPLib's problem 079" };
        draft.origin = Origin::Fixed(is_blocked.into());
        scanner.expect("[")?;
        while !scanner.eat("]") {
            let line = scanner.line;
            scanner.expect("[")?;
            let row = scanner.number()?;
            scanner.expect(",")?;
            draft.add(is_blocked, WrittenSquare::pair(line, row, scanner.number()?))?;
            scanner.expect("]")?;
            if scanner.peek() != "]" {
                scanner.expect(",")?;
            }
        }
    }
    Ok(draft)
}
