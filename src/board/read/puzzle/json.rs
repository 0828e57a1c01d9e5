//! Puzzles in JSON, counting from 1: `{"n": 8, "given": [[1, 1]], "blocked": [[2, 5]]}`.

use serde::Deserialize;

use super::draft::{Draft, EXAMPLE, Origin};
use crate::board::read::lexer::{Outcome, number};
use crate::board::read::squares::WrittenSquare;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Object {
    n: Option<Whole>,
    given: Option<Vec<[Whole; 2]>>,
    blocked: Option<Vec<[Whole; 2]>>,
}

/// A whole number. JSON has only one kind of number, so a program may write 2 as `2.0`.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Whole(u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        number(&value.to_string()).map(Self).ok_or_else(|| format!("{value} is not a whole number"))
    }
}

pub(super) fn is_json(text: &str) -> bool {
    regex!(r#"^\s*\{\s*["}]"#).is_match(text)
}

pub(super) fn read(text: &str) -> Outcome<Draft> {
    let text = text.to_ascii_lowercase();
    let object: Object = serde_json::from_str(&text).or_else(|error| {
        let message = error.to_string();
        let (why, _) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
        bail!(
            error.line() as u64,
            "this is not a JSON object with the keys n, given and blocked ({why:.100}): {EXAMPLE}"
        )
    })?;
    // Serde does not say where a value is, so messages find their lines from the keys and brackets.
    let lines_from = |key: &str| {
        let (before, after) = text.split_at(text.find(key).unwrap_or(0));
        (1 + before.matches('\n').count() as u64..).zip(after.lines())
    };
    let mut draft = Draft::new("JSON", Origin::Fixed(1));
    if let Some(Whole(n)) = object.n {
        draft.state_size(lines_from("\"n\"").next().map_or(1, |(line, _)| line), n)?;
    }
    for (key, pairs) in [("given", object.given), ("blocked", object.blocked)] {
        let brackets =
            lines_from(key).flat_map(|(line, text)| text.matches('[').map(move |_| line));
        let mut lines = brackets.skip(1);
        for [Whole(row), Whole(column)] in pairs.unwrap_or_default() {
            draft.add(
                key == "blocked",
                WrittenSquare::pair(lines.next().unwrap_or(1), row, column),
            )?;
        }
    }
    Ok(draft)
}
