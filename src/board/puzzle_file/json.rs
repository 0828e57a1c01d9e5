//! The form of our own: `{"n": 8, "given": [[1, 1]], "blocked": [[2, 5]]}`, counting from 1.

use super::tokens::{Comments, Tokens};
use super::{Found, Origin, Outcome, Written};

const EXAMPLE: &str = r#"{"n": 8, "given": [[1, 1]], "blocked": [[2, 5]]}"#;

/// `None` unless `text` starts as an object does.
pub(super) fn read(text: &str) -> Option<Outcome<Found>> {
    let mut tokens = Tokens::new(text, Comments::None, EXAMPLE);
    (tokens.eat("{") && ["\"", "}"].contains(&tokens.peek())).then(|| object(&mut tokens))
}

fn object(tokens: &mut Tokens<'_>) -> Outcome<Found> {
    let (mut found, mut keys) =
        (Found::new("JSON", Origin::Always(1)), vec!["n", "given", "blocked"]);
    tokens.list(&["}"], |tokens| {
        tokens.expect(&["\""])?;
        let Some(at) = keys.iter().position(|key| tokens.eat(key)) else {
            return tokens.refuse("each of the keys n, given and blocked at most once");
        };
        tokens.expect(&["\"", ":"])?;
        match keys.remove(at) {
            _ if tokens.eat("null") => Ok(()),
            "n" => found.state_size(tokens.line, tokens.number()?),
            key => {
                tokens.expect(&["["])?;
                tokens.list(&["]"], |tokens| found.add(key == "blocked", pair(tokens)?))?;
                tokens.expect(&["]"])
            }
        }
    })?;
    tokens.expect(&["}"])?;
    if tokens.peek().is_empty() { Ok(found) } else { tokens.refuse("the end") }
}

/// Reads `[row, column]`.
pub(super) fn pair(tokens: &mut Tokens<'_>) -> Outcome<Written> {
    let line = tokens.line;
    tokens.expect(&["["])?;
    let row = tokens.number()?;
    tokens.expect(&[","])?;
    let column = tokens.number()?;
    tokens.expect(&["]"]).map(|()| Written { line, row, column })
}
