//! The parameter files of CSPLib: problem 079 has `init`, from 0, and problem 080 has `blocks`, from 1.

use super::json::pair;
use super::tokens::{Comments, Tokens};
use super::{Found, Origin, Outcome};

const EXAMPLE: &str =
    "letting n = 8, and then letting init = [[0, 0]] or letting blocks = [[2, 5]]";

/// `None` unless `text` starts as such a file does.
pub(super) fn read(text: &str) -> Option<Outcome<Found>> {
    let mut tokens = Tokens::new(text, Comments::Essence, EXAMPLE);
    ["language", "letting"]
        .iter()
        .any(|word| tokens.clone().eat(word))
        .then(|| statements(&mut tokens))
}

fn statements(tokens: &mut Tokens<'_>) -> Outcome<Found> {
    let mut found = Found::new("a file of CSPLib", Origin::Unknown);
    if tokens.eat("language") {
        tokens.expect(&["essence"])?;
        tokens.eat("'");
        while tokens.number().is_ok() && tokens.eat(".") {}
    }
    while !tokens.peek().is_empty() {
        tokens.expect(&["letting"])?;
        let has_list = found.origin != Origin::Unknown;
        let names: &[&str] = if has_list { &["n"] } else { &["n", "init", "blocks"] };
        let Some(&name) = names.iter().find(|name| tokens.eat(name)) else {
            return tokens.refuse("n, and one of init and blocks,");
        };
        if !tokens.eat("be") {
            tokens.expect(&["="])?;
        }
        if name == "n" {
            found.state_size(tokens.line, tokens.number()?)?;
            continue;
        }
        let is_blocked = name == "blocks";
        found.form = if is_blocked { "CSPLib's problem 080" } else { "CSPLib's problem 079" };
        found.origin = Origin::Always(is_blocked.into());
        tokens.expect(&["["])?;
        tokens.list(&["]"], |tokens| found.add(is_blocked, pair(tokens)?))?;
        tokens.expect(&["]"])?;
    }
    Ok(found)
}
